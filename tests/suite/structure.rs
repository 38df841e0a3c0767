//! Each folder of the compiler and of the runtime imports only from those before it.

use crate::support::path;

/// Each import that runs against the order, as `file: folder`.
fn imports_against(source: &str, order: &str) -> Vec<String> {
    let order = Vec::from_iter(order.split(' '));
    let mut found = Vec::new();
    for entry in walkdir::WalkDir::new(path(source)).min_depth(2) {
        let file = entry.unwrap().into_path();
        let Some(text) = file.extension().filter(|own| *own == "rs").map(|_| std::fs::read_to_string(&file).unwrap())
        else {
            continue;
        };
        let folder = file.strip_prefix(path(source)).unwrap().iter().next().unwrap().to_str().unwrap();
        let own =
            order.iter().position(|name| *name == folder).unwrap_or_else(|| panic!("{folder} is not in the order"));
        let code = String::from_iter(text.lines().filter(|line| !line.trim_start().starts_with("//")));
        for rest in code.split("crate::").skip(1) {
            let named = rest
                .strip_prefix('{')
                .map_or(rest.split(|letter: char| !letter.is_alphanumeric()).next(), |list| list.split('}').next());
            let later = named.unwrap().split(',').map(str::trim).filter(|name| order[own + 1..].contains(name));
            found.extend(later.map(|name| format!("{}: {name}", file.display())));
        }
    }
    found
}

const COMPILER: &str = "base syntax format ods native resolve typed infer analyze core lower rust entry";
const RUNTIME: &str = "mlir value program report access rewrite convert eval drivers api tool";

#[test]
fn no_import_runs_against_the_order_of_the_folders() {
    assert_eq!(imports_against("../dsl/src", COMPILER), [""; 0]);
    assert_eq!(imports_against("../runtime/src", RUNTIME), [""; 0]);
    assert!(!imports_against("../runtime/src", &RUNTIME.replace("mlir value", "value mlir")).is_empty());
}

#[test]
fn the_runtime_does_not_depend_on_the_compiler() {
    assert!(!std::fs::read_to_string(path("../runtime/Cargo.toml")).unwrap().contains("meliorate-dsl"));
}
