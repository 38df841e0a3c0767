//! Compiles the rules.

fn main() -> Result<(), meliorate_dsl::build::Error> {
    meliorate_dsl::build::compile("rules/toy.rules")
}
