//! Writes the timed rules in Meliorate and in PDLL, and compiles the former.

mod peepholes;

use std::error::Error;
use std::path::Path;
use std::{env, fs};

use peepholes::Term;

fn main() -> Result<(), Box<dyn Error>> {
    let folder = env::var("OUT_DIR")?;
    let sets = [
        ("identities", peepholes::identities()),
        ("few", peepholes::generated(20)),
        ("many", peepholes::generated(500)),
    ];
    for (name, rules) in sets {
        let rules = rules
            .iter()
            .enumerate()
            .map(|(n, [left, right])| format!("rule r{n} benefit {n}: {} => {};\n", call(left), call(right)));
        let text = format!("use dialect arith;\npass \"{name}\" = fixpoint {{\n{}}}\n", rules.collect::<String>());
        let path = Path::new(&folder).join(name).with_extension("rules");
        // The file is an input of this script too, so it is written only when it changes.
        if !fs::read_to_string(&path).is_ok_and(|old| old == text) {
            fs::write(&path, text)?;
        }
        meliorate_dsl::build::compile(path)?;
    }
    let patterns: String = peepholes::identities().iter().map(pattern).collect();
    Ok(fs::write(
        Path::new(&folder).join("identities.pdll"),
        format!("#include \"mlir/Dialect/Arith/IR/ArithOps.td\"\n{patterns}"),
    )?)
}

fn call(term: &Term) -> String {
    match term {
        Term::Variable(name) => name.clone(),
        Term::Constant(number) => format!("constant({number})"),
        Term::Op(name, operands) => format!("arith.{name}({}, {})", call(&operands[0]), call(&operands[1])),
    }
}

fn pattern([left, right]: &[Term; 2]) -> String {
    let mut bound = Vec::new();
    format!("Pattern => replace {} with {};\n", pdll(left, &mut bound), pdll(right, &mut bound))
}

fn pdll<'a>(term: &'a Term, bound: &mut Vec<&'a String>) -> String {
    match term {
        Term::Variable(name) if bound.contains(&name) => name.clone(),
        Term::Variable(name) => {
            bound.push(name);
            format!("{name}: Value")
        }
        Term::Constant(_) => unreachable!("the identities have no constants"),
        Term::Op(name, operands) => {
            format!("op<arith.{name}>({}, {})", pdll(&operands[0], bound), pdll(&operands[1], bound))
        }
    }
}
