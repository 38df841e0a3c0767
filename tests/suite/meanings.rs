//! The shipped meanings and the constant folder, against what `mlir-runner` computes on edge and random values.

use meliorate_cli::prove::{Options, Outcome};
use rand::prelude::*;

use crate::proofs::verdicts_on;
use crate::support::*;

/// An op on some types. A field is given as a rule writes it, and as MLIR does.
struct Use {
    op: String,
    operands: Vec<&'static str>,
    results: Vec<&'static str>,
    field: Option<(String, String)>,
}

fn uses() -> Vec<Use> {
    let mut all = Vec::new();
    let mut add = |dialect: &str,
                   ops: &str,
                   operands: &[&'static str],
                   results: &[&'static str],
                   field: Option<(String, String)>| {
        for op in ops.split(' ') {
            all.push(Use {
                op: format!("{dialect}.{op}"),
                operands: operands.into(),
                results: results.into(),
                field: field.clone(),
            });
        }
    };
    let predicates = |name: &'static str, cases: &'static str, first: usize| {
        cases
            .split(' ')
            .zip(first..)
            .map(move |(case, n)| Some((format!("{name} = .{case}"), format!("{name} = {n} : i64"))))
    };
    let flag = |name: &str| Some((format!("{name} = false"), format!("{name} = false")));
    const ORDERS: &str = "eq ne slt sle sgt sge ult ule ugt uge";
    for t in ["i1", "i13", "i64"] {
        let ops =
            "addi subi muli divsi divui ceildivsi ceildivui floordivsi remsi remui andi ori xori shli shrsi shrui";
        add("arith", &format!("{ops} minsi maxsi minui maxui"), &[t, t], &[t], None);
        add("arith", "mulsi_extended mului_extended", &[t, t], &[t, t], None);
        add("arith", "addui_extended", &[t, t], &[t, "i1"], None);
        add("math", "absi ctlz cttz ctpop", &[t], &[t], None);
        let ops = "add sub mul sdiv udiv srem urem and or xor shl ashr lshr intr.smin intr.smax intr.umin intr.umax";
        add("llvm", ops, &[t, t], &[t], None);
        add("llvm", "intr.ctpop", &[t], &[t], None);
        add("llvm", "intr.ctlz intr.cttz", &[t], &[t], flag("is_zero_poison"));
        add("llvm", "intr.abs", &[t], &[t], flag("is_int_min_poison"));
        for (dialect, ops) in [("arith", "index_cast index_castui"), ("index", "casts castu")] {
            add(dialect, ops, &[t], &["index"], None);
            add(dialect, ops, &["index"], &[t], None);
        }
    }
    let ops =
        "add sub mul divs divu ceildivs ceildivu floordivs rems remu and or xor shl shrs shru mins maxs minu maxu";
    add("index", ops, &["index"; 2], &["index"], None);
    for case in ORDERS.split(' ') {
        let field = (format!("pred = .{case}"), format!("pred = #index<cmp_predicate {case}>"));
        add("index", "cmp", &["index"; 2], &["i1"], Some(field));
    }
    for (dialect, [compare, compare_floats, widen, cut, widen_float, round]) in [
        ("arith", ["cmpi", "cmpf", "extsi extui", "trunci", "extf", "truncf"]),
        ("llvm", ["icmp", "fcmp", "sext zext", "trunc", "fpext", "fptrunc"]),
    ] {
        predicates("predicate", ORDERS, 0).for_each(|own| add(dialect, compare, &["i13"; 2], &["i1"], own));
        let cases = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno";
        predicates("predicate", cases, 1).for_each(|own| add(dialect, compare_floats, &["f32"; 2], &["i1"], own));
        add(dialect, "select", &["i1", "i13", "i13"], &["i13"], None);
        add(dialect, widen, &["i13"], &["i64"], None);
        add(dialect, cut, &["i64"], &["i13"], None);
        add(dialect, widen_float, &["f16"], &["f64"], None);
        add(dialect, round, &["f64"], &["f32"], None);
        add(dialect, "bitcast", &["f32"], &["i32"], None);
        for t in ["f32", "f64"] {
            add(dialect, "sitofp uitofp", &["i64"], &[t], None);
            add(dialect, "fptosi fptoui", &[t], &["i64"], None);
        }
    }
    for (n, mode) in ["to_nearest_even", "downward", "upward", "toward_zero", "to_nearest_away"].into_iter().enumerate()
    {
        add(
            "arith",
            "truncf",
            &["f64"],
            &["f32"],
            Some((format!("roundingmode = .{mode}"), format!("roundingmode = {n} : i32"))),
        );
    }
    for t in ["f16", "f32", "f64"] {
        add("arith", "addf subf mulf divf remf minimumf maximumf minnumf maxnumf", &[t, t], &[t], None);
        add("arith", "negf", &[t], &[t], None);
        add("math", "absf sqrt floor ceil trunc round roundeven", &[t], &[t], None);
        add("math", "isnan isinf isfinite isnormal", &[t], &["i1"], None);
        add("math", "copysign", &[t, t], &[t], None);
    }
    let t = "f32";
    add("math", "fma clampf", &[t; 3], &[t], None);
    add("llvm", "intr.fma", &[t; 3], &[t], None);
    add(
        "llvm",
        "fadd fsub fmul fdiv frem intr.minimum intr.maximum intr.minnum intr.maxnum intr.copysign",
        &[t, t],
        &[t],
        None,
    );
    add("llvm", "fneg intr.fabs intr.sqrt intr.floor intr.ceil intr.trunc intr.round intr.roundeven", &[t], &[t], None);
    for classes in [0x3, 0x0f0, 0x254, 0x18c] {
        add(
            "llvm",
            "intr.is.fpclass",
            &[t],
            &["i1"],
            Some((format!("bit = {classes}"), format!("bit = {classes} : i32"))),
        );
    }
    all
}

fn width(ty: &str) -> u32 {
    ty[1..].parse().unwrap_or(64)
}

/// The bits of a value, with their sign.
fn sample(ty: &str, random: &mut SmallRng) -> i64 {
    let (width, edge) = (width(ty), random.random_ratio(2, 3));
    let bits = if ty.starts_with('f') {
        let (fraction, one): (u32, i64) = [(10, 15), (23, 127), (52, 1023)][width as usize / 32];
        let (half, infinite) = (1 << (fraction - 1), (2 * one + 1) << fraction);
        let edges =
            [0, 1, one << fraction, (one - 1) << fraction, one << fraction | half, (one + 1) << fraction | (half / 2)];
        let edges = [&edges[..], &[infinite - 1, infinite, infinite | half]].concat();
        let usual = (one + random.random_range(-4..12)) << fraction | random.random_range(0..2 * half);
        (if edge { *edges.choose(random).unwrap() } else { usual }) | i64::from(random.random::<bool>()) << (width - 1)
    } else if edge {
        *[0, 1, -1, 2, 7, -3, 1 << (width - 1), !(-1 << (width - 1))].choose(random).unwrap()
    } else {
        random.random::<i64>() >> random.random_range(0..60)
    };
    bits << (64 - width) >> (64 - width)
}

impl Use {
    /// Operands for which it has one defined result.
    fn operands(&self, random: &mut SmallRng) -> Vec<i64> {
        loop {
            let own = Vec::from_iter(self.operands.iter().map(|ty| sample(ty, random)));
            let (name, width, b) = (self.op.split_once('.').unwrap().1, width(self.operands[0]), own[own.len() - 1]);
            let float = if width == 32 { f32::from_bits(b as u32).into() } else { f64::from_bits(b as u64) };
            let is_fine = match name {
                _ if self.operands[0].starts_with('i') && (name.contains("div") || name.contains("rem")) => {
                    b != 0 && (b != -1 || own[0] != -1 << (width - 1))
                }
                _ if name.contains("shl") || name.contains("shr") => (0..width.into()).contains(&b),
                _ if name.contains("num") => own[0] ^ b != -1 << (width - 1),
                "fptosi" => float.abs() < 1e18,
                "fptoui" => float > -1.0 && float < 1e18,
                _ => true,
            };
            if is_fine {
                return own;
            }
        }
    }

    /// The op on `%a0`, `%a1`…, and ops that print the bits of its results.
    fn printing(&self) -> String {
        let properties = self.field.as_ref().map_or(String::new(), |(_, own)| format!("<{{{own}}}>"));
        let (results, operands) = (names("%r", self.results.len()), names("%a", self.operands.len()));
        let types = format!("({}) -> ({})", self.operands.join(", "), self.results.join(", "));
        let print = |(n, &ty): (usize, &&str)| {
            let (word, cast) = (format!("i{}", width(ty)), if ty == "index" { "index_cast" } else { "bitcast" });
            format!(
                "%b{n} = arith.{cast} %r{n} : {ty} to {word}\n%w{n} = arith.index_cast %b{n} : {word} to index\nvector.print %w{n} : index\n"
            )
        };
        format!(
            "{results} = \"{}\"({operands}) {properties} : {types}\n{}",
            self.op,
            join(self.results.iter().enumerate().map(print), "")
        )
    }

    fn constants(&self, values: &[i64]) -> String {
        let constant = |(n, (ty, bits)): (usize, (&&str, &i64))| match ty.starts_with('f') {
            true => format!("%a{n} = arith.constant {:#x} : {ty}\n", *bits as u64 & u64::MAX >> (64 - width(ty))),
            false => format!("%a{n} = arith.constant {bits} : {ty}\n"),
        };
        join(self.operands.iter().zip(values).enumerate().map(constant), "")
    }
}

/// Each use with some operands, and the results that the runner gives for those.
fn samples(uses: &[Use]) -> Vec<(&Use, Vec<i64>, Vec<i64>)> {
    let (mut random, mut program, mut cases, mut all) =
        (SmallRng::seed_from_u64(21), String::new(), Vec::new(), Vec::new());
    for (n, own) in uses.iter().enumerate() {
        let parameters = join(own.operands.iter().enumerate().map(|(n, ty)| format!("%a{n}: {ty}")), ", ");
        program += &format!("func.func @op{n}({parameters}) {{\n{}return\n}}\n", own.printing());
        for _ in 0..if own.operands[0] == "i1" { 3 } else { 10 } {
            let values = own.operands(&mut random);
            let call = format!("call @op{n}({}) : ({}) -> ()", names("%a", values.len()), own.operands.join(", "));
            cases.push(format!("func.func @case{}() {{\n{}{call}\nreturn\n}}", cases.len(), own.constants(&values)));
            all.push((own, values));
        }
    }
    let printed = execute("-O0", &apply("--lower-to-llvm", &(program + &program_of(&cases))));
    let mut printed = printed.split(' ').map(|word| word.parse::<u64>().unwrap() as i64);
    all.into_iter().map(|(own, values)| (own, values, printed.by_ref().take(own.results.len()).collect())).collect()
}

/// A rule that replaces a result by the op that gave it is proved only if the op is defined there, and gives just that.
#[test]
fn every_meaning_gives_what_the_runner_does() {
    let (uses, mut text, mut cases) = (uses(), String::new(), Vec::new());
    for (own, values, results) in samples(&uses) {
        let value = |(ty, bits): (&&str, &i64)| match ty.starts_with('f') {
            true => format!("arith.constant(ieee_from_bits(unsigned({bits}, {}), {ty}).attr)", width(ty)),
            false => format!("constant({bits}, type(\"{ty}\"))"),
        };
        let operands = own.operands.iter().zip(&values).map(value);
        let arguments = match &own.field {
            Some((field, _)) if field.starts_with("pred") => {
                format!("{}, {}", field.split_once("= ").unwrap().1, join(operands, ", "))
            }
            field => join(operands.chain(field.iter().map(|own| own.0.clone())), ", "),
        };
        let types = join(own.results.iter().map(|ty| format!("type(\"{ty}\")")), ", ");
        for (n, (ty, bits)) in own.results.iter().zip(&results).enumerate() {
            let matched = if ty.starts_with('f') {
                format!("arith.bitcast(constant({bits}))")
            } else {
                format!("arith.constant(int_attr({bits}))")
            };
            let guard = format!("if found == type(\"{ty}\") && bits_of(index) == 64");
            let op = format!("{}({arguments})", own.op);
            let result =
                if results.len() == 1 { format!("{op} -> {types}") } else { format!("({op} -> [{types}])[{n}]") };
            text +=
                &format!("pass \"p{}\" = walk {{ rule r: {matched} -> found {guard} => {result}; }}\n", cases.len());
            cases.push(format!("{}({arguments}) = {bits}", own.op));
        }
    }
    let verdicts = verdicts_on(&text, &Options::default());
    let wrong = verdicts.iter().zip(&cases).filter(|(verdict, _)| !matches!(verdict.outcome, Outcome::Proved(_)));
    assert_eq!(
        (join(wrong.map(|(verdict, case)| format!("{case}\n{verdict}\n")), ""), verdicts.len()),
        (String::new(), cases.len())
    );
}

#[test]
fn flags_and_ranges_give_poison_just_past_their_bounds() {
    let bounds = [
        ("arith.addi(#, 27, overflowFlags = .nsw)", 100, 101),
        ("arith.addi(#, 27, overflowFlags = .nuw)", -28, -27),
        ("arith.subi(#, 27, overflowFlags = .nuw)", 27, 26),
        ("llvm.sub(#, 27, overflowFlags = .nsw)", -101, -102),
        ("arith.muli(#, 2, overflowFlags = .nsw)", -64, 64),
        ("llvm.mul(#, 3, overflowFlags = .nuw)", 85, 86),
        ("arith.shli(1, #)", 7, 8),
        ("llvm.shl(1, #, overflowFlags = .nsw)", 6, 7),
        ("arith.shrui(12, #, isExact = true)", 2, 3),
        ("llvm.sdiv(12, #, isExact = true)", -4, -5),
        ("llvm.or(12, #, isDisjoint = true)", 3, 4),
        ("llvm.intr.abs(#, true) -> i8", -127, -128),
        ("llvm.intr.cttz(#, true)", 1, 0),
        ("arith.extsi(arith.trunci(#, overflowFlags = .nsw) -> integer(4)) -> i8", -8, 8),
        ("arith.fptoui(arith.sitofp(#) -> f32) -> i8", 0, -1),
    ];
    for (op, last, beyond) in bounds {
        let rule = |n: i32| {
            let text = op.replace('#', &n.to_string());
            let parts = text.split_inclusive(['(', ')', ',']).map(|part| {
                match part.trim_end_matches([')', ',']).trim().parse::<i32>() {
                    Ok(n) if !text.contains(&format!("integer({n})")) => {
                        format!("constant({n}, i8){}", &part[part.len() - 1..])
                    }
                    _ => part.into(),
                }
            });
            format!("arith.constant(int_attr(0)) -> i8 => arith.andi({}, constant(0, i8));", join(parts, ""))
        };
        let verdicts = verdicts_on(
            &format!(
                "pass \"a\" = walk {{ rule last: {} }} pass \"b\" = walk {{ rule beyond: {} }}",
                rule(last),
                rule(beyond)
            ),
            &Options::default(),
        );
        let said = join(verdicts, "\n");
        assert!(said.starts_with("last: proved") && said.contains("the new result is poison"), "{op}\n{said}");
    }
}

#[test]
fn the_folder_gives_what_the_runner_does() {
    let uses = Vec::from_iter(uses().into_iter().filter(|own| own.op.starts_with("arith.")));
    let samples = samples(&uses);
    let case = |(n, (own, values, _)): (usize, &(&Use, Vec<i64>, _))| {
        format!("func.func @case{n}() {{\n{}{}return\n}}", own.constants(values), own.printing())
    };
    let folded = apply("--simplify-arith", &program_of(&Vec::from_iter(samples.iter().enumerate().map(case))));
    let printed = execute("-O0", &apply("--lower-to-llvm", &folded));
    let mut printed = printed.split(' ').map(|word| word.parse::<u64>().unwrap() as i64);
    for (own, values, results) in &samples {
        for (&ty, &wanted) in own.results.iter().zip(results) {
            let (found, size) = (printed.next().unwrap(), |bits: i64| bits & i64::MAX >> (64 - width(ty)));
            let infinite = [0x7c00, 0x7f80_0000, 0x7ff << 52][width(ty) as usize / 32];
            let are_nan = ty.starts_with('f') && size(found).min(size(wanted)) > infinite;
            assert!(found == wanted || are_nan, "{} of {values:?} in {ty}: {found}, not {wanted}", own.op);
        }
    }
    let left = folded.lines().filter(|line| line.contains("= arith.") && !line.contains("arith.constant")).count();
    assert!(left < samples.len() / 10, "{left} ops are left");
}
