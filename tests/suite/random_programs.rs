//! `--lower-to-llvm` beside MLIR's own passes, on seeded programs that hold each line of `random_ops.txt`.

use std::collections::BTreeMap;

use meliorate::melior::ir::Module;
use meliorate::melior::pass::PassManager;
use rand::prelude::*;

use crate::support::*;

const MLIRS_CHAIN: &str = "--scf-forall-to-for --affine-expand-index-ops --lower-affine \
    --convert-vector-to-scf=full-unroll --lower-affine --convert-vector-to-llvm \
    --convert-complex-to-standard --convert-math-to-funcs --finalize-memref-to-llvm --convert-scf-to-cf \
    --convert-complex-to-llvm --convert-math-to-llvm --convert-math-to-libm --convert-vector-to-llvm --convert-to-llvm \
    --reconcile-unrealized-casts";

fn lowered_by_mlir(program: &str) -> String {
    meliorate::melior::utility::register_all_passes();
    let context = meliorate::context();
    let (manager, mut module) = (PassManager::new(&context), Module::parse(&context, program).unwrap());
    let first = "builtin.module(func.func(lower-vector-mask, lower-vector-multi-reduction))";
    meliorate::melior::utility::parse_pass_pipeline(manager.as_operation_pass_manager(), first).unwrap();
    manager.run(&mut module).unwrap();
    apply(MLIRS_CHAIN, &module.as_operation().to_string())
}

const ALIASES: &str = "!z = complex<f32> !v = vector<4xf32> !w = vector<3x4xf32> !mask = vector<3x4xi1>
    !m = memref<6x7xf32> !i1 = i1 !i32 = i32 !f32 = f32 !index = index\n";

/// With the number of scalars in each.
const TYPES: [(&str, usize); 8] =
    [("i1", 1), ("i32", 1), ("index", 1), ("f32", 1), ("z", 2), ("v", 4), ("w", 12), ("mask", 12)];

/// All choices of a line go in step, so that a type can follow an op.
fn lines() -> Vec<(String, String)> {
    let mut lines = Vec::new();
    for line in include_str!("random_ops.txt").lines().filter(|line| !line.starts_with('#')) {
        let parts = Vec::from_iter(line.split(['«', '»']));
        for choice in 0..parts.get(1).map_or(1, |own| own.split('|').count()) {
            let part = |(n, part): (usize, &&str)| part.split('|').nth(choice * (n % 2)).unwrap().to_owned();
            let text = String::from_iter(parts.iter().enumerate().map(part));
            lines.push(text.split_once(' ').map(|(ty, ops)| (ty.into(), ops.into())).unwrap());
        }
    }
    lines
}

type Values = BTreeMap<String, Vec<String>>;

struct Writer {
    rng: SmallRng,
    lines: Vec<(String, String)>,
    count: usize,
}

impl Writer {
    /// The ops of a line and those that print its result, and the name of that.
    fn write(&mut self, (ty, ops): &(String, String), values: &mut Values, depth: usize) -> (String, String) {
        self.count += 1;
        let own = format!("%n{}", self.count);
        let ops = ops.replace('%', &own).replace(&format!("{own}MEMORY"), "%m").replace(&format!("{own}ZERO"), "%c0");
        let (ops, mut text) = (ops.replace(&format!("{own}ONE"), "%c1"), String::new());
        let (mut words, mut renames) = (ops.split(' ').peekable(), Vec::new());
        while let Some(word) = words.next() {
            if word == "BODY" {
                let (head, name) = text.trim_end().trim_end_matches(" =").rsplit_once(' ').unwrap();
                let (head, name, wanted) = (head.to_owned(), name.to_owned(), words.next().unwrap());
                // Affine's symbols are not valid in other regions.
                let fits = |(ty, ops): &&(String, String)| {
                    ty == wanted && !ops.contains("affine") && (depth < 2 || !ops.contains("BODY"))
                };
                let line = self.lines.iter().filter(fits).choose(&mut self.rng).unwrap().clone();
                let (body, result) = self.write(&line, &mut values.clone(), depth + 1);
                renames.push((name, result));
                text = format!("{head}\n{body}");
                continue;
            }
            let mut pieces = word.split('$');
            text.extend(pieces.next());
            for piece in pieces {
                let (ty, rest) = piece.split_at(piece.find(|own: char| !own.is_alphanumeric()).unwrap_or(piece.len()));
                text += &format!("{}{rest}", values[ty].choose(&mut self.rng).unwrap());
            }
            text += " ";
        }
        let (result, text) = (format!("{own}r"), renames.iter().fold(text, |text, (old, new)| text.replace(old, new)));
        values.entry(ty.clone()).or_default().push(result.clone());
        let printing = match ty.trim_start_matches('~') {
            "z" => join(
                ["re", "im"].map(|part| {
                    format!("{result}{part} = complex.{part} {result} : !z vector.print {result}{part} : f32\n")
                }),
                "",
            ),
            ty => format!("vector.print {result} : !{ty}\n"),
        };
        (format!("{text}\n{printing}"), result)
    }

    fn function(&mut self, number: usize, lines: &[(String, String)]) -> String {
        let (mut text, mut values) =
            (constants(5), Values::from([("small".into(), Vec::from_iter((0..5).map(|n| format!("%c{n}"))))]));
        for (n, (ty, count)) in TYPES.into_iter().cycle().take(24).enumerate() {
            let mut item = || match ty {
                "i1" | "mask" => self.rng.random::<bool>().to_string(),
                "i32" | "index" => (self.rng.random::<i32>() >> self.rng.random_range(1..32)).to_string(),
                _ => format!("{:?}", f64::from(self.rng.random_range(-12..12)) / 4.0 + 0.25),
            };
            let items = Vec::from_iter((0..count).map(|_| item()));
            let rows = join(items.chunks(4).map(|row| format!("[{}]", row.join(", "))), ", ");
            text += &match ty {
                "i1" => format!("%j{n} = arith.constant {}\n", items[0]),
                "z" => format!("%j{n} = complex.constant [{} : f32, {} : f32] : !z\n", items[0], items[1]),
                "v" => format!("%j{n} = arith.constant dense<{rows}> : !v\n"),
                "w" | "mask" => format!("%j{n} = arith.constant dense<[{rows}]> : !{ty}\n"),
                _ => format!("%j{n} = arith.constant {} : {ty}\n", items[0]),
            };
            // Behind a call, MLIR's passes cannot fold it.
            text += &format!("%k{n} = func.call @same_{ty}(%j{n}) : (!{ty}) -> !{ty}\n");
            values.entry(ty.into()).or_default().push(format!("%k{n}"));
        }
        text += "%m = memref.alloca() : !m\naffine.for %i = 0 to 6 { affine.for %j = 0 to 7 {
            %p = affine.apply affine_map<(i, j) -> (i * 7 + j)>(%i, %j)
            %q = arith.index_cast %p : index to i32 %x = arith.sitofp %q : i32 to f32 affine.store %x, %m[%i, %j] : !m } }\n";
        text.extend(lines.iter().map(|line| self.write(line, &mut values, 0).0));
        format!("func.func @case{number}() {{\n{text}return }}")
    }
}

pub fn program(seed: u64) -> String {
    ALIASES.to_owned() + &functions(seed, lines())
}

/// Three modules of all the lines.
pub fn modules(seed: u64) -> String {
    ALIASES.to_owned() + &join((0..3).map(|n| format!("module {{ {} }}", functions(seed + 10 * n, lines()))), "\n")
}

fn functions(seed: u64, lines: Vec<(String, String)>) -> String {
    let mut writer = Writer { rng: SmallRng::seed_from_u64(seed), lines, count: 0 };
    let mut lines = writer.lines.clone();
    lines.shuffle(&mut writer.rng);
    let same = |(ty, _)| format!("func.func @same_{ty}(%x: !{ty}) -> !{ty} {{ return %x : !{ty} }}\n");
    String::from_iter(TYPES.map(same))
        + "func.func @swap(%a: i32, %b: !z) -> (!z, i32) { return %b, %a : !z, i32 }\n"
        + &program_of(&Vec::from_iter(lines.chunks(40).enumerate().map(|(n, own)| writer.function(n, own))))
}

fn assert_alike(ours: &str, theirs: &str, seed: u64) {
    let number = |word: &str| word.trim_end_matches(',').parse::<f64>().ok();
    let is_alike = |(a, b): &(&str, &str)| match number(a).zip(number(b)) {
        Some((x, y)) if x.is_nan() => y.is_nan(),
        Some((x, y)) if [a, b].iter().any(|word| word.contains('.')) => (x - y).abs() <= 1e-4 * y.abs().max(0.1),
        Some((0.0, 0.0)) => true,
        _ => a == b,
    };
    let first = ours.split(' ').zip(theirs.split(' ')).enumerate().find(|(_, pair)| !is_alike(pair));
    assert_eq!((first, ours.split(' ').count()), (None, theirs.split(' ').count()), "seed {seed}");
}

#[test]
fn they_print_what_they_do_under_mlirs_passes() {
    for seed in 0..3 {
        let program = program(seed);
        let (ours, theirs) = (apply("--lower-to-llvm", &program), lowered_by_mlir(&program));
        let expected = execute("-O0", &theirs);
        assert!(expected.len() > 3000);
        assert_alike(&execute(["-O0", "-O3"][seed as usize % 2], &ours), &expected, seed);
        let in_steps = lowered_by_mlir(&apply("--affine-to-scf --scf-to-cf", &program));
        assert_alike(&execute("-O0", &in_steps), &expected, seed);
    }
}

#[test]
fn scalar_code_has_fewer_ops_than_under_mlirs_passes() {
    let is_scalar = |(ty, ops): &(String, String)| !ty.contains(['v', 'w', 'm']) && !ops.contains("vector");
    let program = ALIASES.to_owned() + &functions(7, lines().into_iter().filter(is_scalar).collect());
    // MLIR needs its vector pass to print, and that also folds and drops dead ops. So both sides get the same.
    let lowered = [apply("--lower-to-llvm", &program), lowered_by_mlir(&program)];
    let [ours, theirs] = lowered.map(|own| apply("--convert-vector-to-llvm", &own).lines().count());
    assert!(1000 < ours && ours < theirs, "{ours} {theirs}");
}
