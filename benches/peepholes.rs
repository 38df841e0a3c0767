//! The rules that the benchmarks time. The build script writes them out, and the inputs are made from them.

/// A tree of arith ops over variables and constants.
pub enum Term {
    Variable(String),
    Constant(i64),
    Op(String, Box<[Term; 2]>),
}

impl Term {
    /// Reads prefix notation, such as `addi x 1`.
    fn parse(text: &str) -> Term {
        fn next<'a>(words: &mut impl Iterator<Item = &'a str>) -> Term {
            let word = words.next().expect("each op has two operands");
            match word.parse() {
                Ok(number) => Term::Constant(number),
                Err(_) if word.len() == 1 => Term::Variable(word.into()),
                Err(_) => Term::Op(word.into(), Box::new([next(words), next(words)])),
            }
        }
        next(&mut text.split(' '))
    }
}

/// Identities that MLIR's folders do not know, so that the rules do all the work.
pub fn identities() -> Vec<[Term; 2]> {
    let pairs = [
        ["addi xori x y andi x y", "ori x y"],
        ["addi ori x y andi x y", "addi x y"],
        ["addi muli x y muli x z", "muli x addi y z"],
        ["addi subi x y subi y z", "subi x z"],
        ["addi minsi x y maxsi x y", "addi x y"],
        ["addi minui x y maxui x y", "addi x y"],
        ["subi ori x y andi x y", "xori x y"],
        ["subi ori x y xori x y", "andi x y"],
        ["subi addi x y ori x y", "andi x y"],
        ["subi addi x y andi x y", "ori x y"],
        ["subi muli x y muli x z", "muli x subi y z"],
        ["subi subi x z subi y z", "subi x y"],
        ["xori ori x y andi x y", "xori x y"],
        ["xori andi x y andi x z", "andi x xori y z"],
        ["xori minsi x y maxsi x y", "xori x y"],
        ["ori andi x y andi x z", "andi x ori y z"],
        ["ori xori x y andi x y", "ori x y"],
        ["ori shli x z shli y z", "shli ori x y z"],
        ["andi ori x y ori x z", "ori x andi y z"],
        ["andi ori x y xori x y", "xori x y"],
        ["andi shrui x z shrui y z", "shrui andi x y z"],
        ["muli minsi x y maxsi x y", "muli x y"],
        ["maxsi minsi x y minsi x z", "minsi x maxsi y z"],
        ["minui maxui x y maxui x z", "maxui x minui y z"],
    ];
    pairs.map(|pair| pair.map(Term::parse)).into()
}

/// Made-up rules on four root ops, which differ in an inner op and a constant.
pub fn generated(count: usize) -> Vec<[Term; 2]> {
    let (roots, inner) = (["addi", "subi", "muli", "xori"], ["andi", "shli", "divui", "remui", "maxsi"]);
    let rule =
        |n: usize| [&format!("{} {} x {} y", roots[n % 4], inner[n % 5], n / 20 + 2), "ori x y"].map(Term::parse);
    (0..count).map(rule).collect()
}
