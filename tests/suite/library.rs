//! The library's snapshots, on both back ends.

use crate::support::{files_in, path, try_apply};

#[test]
fn compiled_rules_give_the_snapshots() {
    meliorate::testing::snapshot_folder(&meliorate_patterns::all(), path("../patterns/tests"));
}

#[test]
fn interpreted_rules_give_the_same_snapshots_and_every_rule_fires() {
    let summary =
        meliorate_cli::cases::run(&path("../patterns/tests"), &files_in("../patterns/rules", "rules"), &[], false)
            .unwrap();
    let observer = meliorate::Observer::new();
    let rules = Vec::from_iter(meliorate_patterns::all().iter().map(|rules| rules.observed(&observer)));
    let programs =
        crate::programs::all().filter(|own| own.runs.contains(&"--lower-to-llvm".into())).map(|own| own.text);
    for program in programs.chain([crate::random_programs::program(0)]) {
        try_apply(&rules, "--lower-to-llvm", &program).unwrap();
    }
    let fired =
        observer.counts().into_iter().filter(|own| own.hits > 0).map(|own| format!("{} ({})", own.name, own.place));
    let (fired, mut unfired) = (Vec::from_iter(fired), summary.unfired);
    unfired.retain(|rule| !fired.contains(rule));
    assert_eq!((summary.failures, unfired), (0, Vec::new()), "{}", summary.text);
}

#[test]
fn the_library_has_no_warnings() {
    for file in files_in("../patterns/rules", "rules") {
        assert_eq!(meliorate_dsl::compile_file(&file).report.to_string(), "");
    }
}
