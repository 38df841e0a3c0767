//! The library's snapshots, on both back ends.

use crate::support::{files_in, path};

#[test]
fn compiled_rules_give_the_snapshots() {
    meliorate::testing::snapshot_folder(&meliorate_patterns::all(), path("../patterns/tests"));
}

#[test]
fn interpreted_rules_give_the_same_snapshots_and_every_rule_fires() {
    let summary =
        meliorate_cli::cases::run(&path("../patterns/tests"), &files_in("../patterns/rules", "rules"), &[], false)
            .unwrap();
    assert_eq!((summary.failures, summary.unfired), (0, Vec::new()), "{}", summary.text);
}

#[test]
fn the_library_has_no_warnings() {
    for file in files_in("../patterns/rules", "rules") {
        assert_eq!(meliorate_dsl::compile_file(&file).report.to_string(), "");
    }
}
