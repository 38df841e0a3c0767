//! Runs the identity that stands above a rule of `--simplify-arith`: its left side, its right
//! side, and what the pass makes of its left side, on every pair of `i8` values and on some third ones.

use std::iter::Peekable;
use std::vec::IntoIter;

use meliorate::Observer;
use rand::prelude::*;

use crate::support::*;

/// Turns `(x ^ y) + select(slt(x, y), 1, z)` into ops. A side has at most one operator outside brackets.
struct Writer {
    tokens: Peekable<IntoIter<String>>,
    ops: Vec<String>,
}

impl Writer {
    fn function(name: &str, side: &str) -> String {
        let spaced = side.replace('(', " ( ").replace(')', " ) ").replace(',', " , ");
        let mut writer = Writer {
            tokens: Vec::from_iter(spaced.split_whitespace().map(String::from)).into_iter().peekable(),
            ops: Vec::new(),
        };
        let result = writer.expression();
        assert_eq!(writer.tokens.next(), None, "{side}");
        format!(
            "func.func @{name}(%x: i8, %y: i8, %z: i8) -> i8 {{\n{}\nreturn {result} : i8\n}}\n",
            writer.ops.join("\n")
        )
    }

    fn op(&mut self, text: String) -> String {
        self.ops.push(format!("%{} = arith.{text}", self.ops.len()));
        format!("%{}", self.ops.len() - 1)
    }

    fn expression(&mut self) -> String {
        const OPERATORS: [(&str, &str); 7] =
            [("+", "addi"), ("-", "subi"), ("*", "muli"), ("&", "andi"), ("|", "ori"), ("^", "xori"), ("<<", "shli")];
        let left = self.term();
        let Some((_, op)) = OPERATORS.iter().find(|(sign, _)| self.tokens.next_if_eq(sign).is_some()) else {
            return left;
        };
        let right = self.term();
        self.op(format!("{op} {left}, {right} : i8"))
    }

    fn term(&mut self) -> String {
        let token = self.tokens.next().unwrap();
        match (token.as_str(), token.parse::<i64>()) {
            (_, Ok(number)) => self.op(format!("constant {} : i8", number as i8)),
            ("true", _) => self.op("constant true".into()),
            ("x" | "y" | "z", _) => format!("%{token}"),
            ("(", _) => (self.expression(), self.tokens.next()).0,
            (name, _) => {
                let mut arguments = Vec::new();
                while self.tokens.next().unwrap() != ")" {
                    arguments.push(self.expression());
                }
                let op = if ["eq", "slt", "sle"].contains(&name) { format!("cmpi {name},") } else { name.into() };
                self.op(format!("{op} {} : i8", arguments.join(", ")))
            }
        }
    }
}

/// A function that prints on how many inputs `@left<n>`, `@right<n>` and `@ours<n>` do not all agree.
fn comparison(n: usize, third_values: usize) -> String {
    let calls = ["left", "right", "ours"]
        .map(|side| format!("%{side} = func.call @{side}{n}(%x, %y, %z) : (i8, i8, i8) -> i8\n"));
    format!(
        "func.func @case{n}() {{
            {}%c256 = arith.constant 256 : index
            %count = arith.constant {third_values} : index
            %thirds = memref.get_global @thirds : memref<16xi8>
            %wrong = memref.alloca() : memref<index>
            memref.store %c0, %wrong[] : memref<index>
            {}%total = memref.load %wrong[] : memref<index>
            vector.print %total : index
            return
        }}",
        constants(2),
        loops(
            &["%c256".into(), "%c256".into(), "%count".into()],
            &format!(
                "%x = arith.index_cast %i0 : index to i8
                %y = arith.index_cast %i1 : index to i8
                %z = memref.load %thirds[%i2] : memref<16xi8>
                {}%stated = arith.cmpi ne, %left, %right : i8
                %applied = arith.cmpi ne, %left, %ours : i8
                %differs = arith.ori %stated, %applied : i1
                scf.if %differs {{
                    %before = memref.load %wrong[] : memref<index>
                    %after = arith.addi %before, %c1 : index
                    memref.store %after, %wrong[] : memref<index>
                }}",
                calls.concat()
            )
        ),
    )
}

#[test]
fn every_identity_holds_and_its_rule_applies_it() {
    let read = |name| std::fs::read_to_string(path(&format!("../patterns/rules/arith/{name}.rules"))).unwrap();
    let text = join(["additive", "bitwise", "multiplicative"].map(read), "");
    let lines: Vec<&str> = text.lines().map(str::trim).collect();
    let (mut cases, mut names) = (Vec::new(), Vec::new());
    for pair in lines
        .windows(2)
        .filter(|pair| pair[1].starts_with("rule ") && pair[0].starts_with("///") && !pair[0].contains(", if"))
    {
        let name = pair[1].split([' ', ':']).nth(1).unwrap();
        let (left, right) = pair[0].strip_prefix("/// ").and_then(|identity| identity.split_once(" = ")).expect(name);
        let (n, observer) = (cases.len(), Observer::new());
        let rules = meliorate_patterns::simplify_arith::rules().observed(&observer);
        let ours = try_apply(&[rules], "--simplify-arith", &Writer::function(&format!("ours{n}"), left)).unwrap();
        assert!(
            observer.counts().iter().any(|count| count.name.split('(').next() == Some(name) && count.hits > 0),
            "{name} does not fire"
        );
        let ours = ours.trim().strip_prefix("module {").unwrap().strip_suffix('}').unwrap();
        let sides = Writer::function(&format!("left{n}"), left) + &Writer::function(&format!("right{n}"), right);
        cases.push(format!("{sides}{ours}{}", comparison(n, if left.contains('z') { 16 } else { 1 })));
        names.push(name);
    }
    assert!(names.len() >= 40);

    let mut random = SmallRng::seed_from_u64(8);
    let thirds = join([0, 1, -1, 2, i8::MAX, i8::MIN].into_iter().chain((0..10).map(|_| random.random())), ", ");
    let program = format!("memref.global constant @thirds : memref<16xi8> = dense<[{thirds}]>\n{}", program_of(&cases));
    let printed = execute("-O0", &apply(&format!("--memref-to-llvm {MLIR_REST}"), &program));
    let verdicts: Vec<(&str, &str)> = names.iter().copied().zip(printed.split(' ')).collect();
    assert_eq!(verdicts, Vec::from_iter(names.iter().map(|&name| (name, "0"))));
}

/// The comments state one op and one predicate of each family. This runs the others.
#[test]
fn every_member_of_a_family_keeps_its_value() {
    let binary = ["andi", "ori", "minsi", "maxsi", "minui", "maxui"].map(|op| format!("{op}(x, x)"));
    let by_constant = [
        ("divui", 1),
        ("divsi", 1),
        ("remui", 1),
        ("remsi", 1),
        ("shrsi", 0),
        ("shrui", 0),
        ("divui", 64),
        ("remui", 64),
    ];
    let mut lefts: Vec<String> = binary
        .into_iter()
        .chain(by_constant.map(|(op, n)| format!("{op}(x, {n})")))
        .map(|left| Writer::function("NAME", &left))
        .collect();
    for predicate in ["eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge"] {
        for left in ["select(slt(x, y), x, y)", "select(slt(x, x), x, y)", "select(slt(x - y, 0), x, z)"] {
            lefts.push(Writer::function("NAME", left).replace("slt", predicate));
        }
    }
    let named =
        |side: &str| join(lefts.iter().enumerate().map(|(n, left)| left.replace("NAME", &format!("{side}{n}"))), "");
    let ours = apply("--simplify-arith", &named("ours"));
    let ours = ours.trim().strip_prefix("module {").unwrap().strip_suffix('}').unwrap();
    let cases = program_of(&Vec::from_iter((0..lefts.len()).map(|n| comparison(n, 1))));
    let program = format!(
        "memref.global constant @thirds : memref<16xi8> = dense<77>\n{}{}{ours}{cases}",
        named("left"),
        named("right")
    );
    assert_eq!(
        execute("-O0", &apply(&format!("--memref-to-llvm {MLIR_REST}"), &program)),
        join(vec![0; lefts.len()], " ")
    );
}
