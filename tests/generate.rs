//! Random rules that are well typed. They may decline or fault.

use rand::prelude::*;

const PASSES: usize = 24;

/// Each type, a value of it, and its other forms. `<Type>` is a hole, and `«name:Type»` binds a name for the rest.
const FORMS: [(&str, &[&str], &[&str]); 9] = [
    (
        "Int",
        &["0", "1", "-3", "7", "0x7fffffffffffffff"],
        &[
            "<Int> + <Int>",
            "<Int> - <Int>",
            "<Int> * <Int>",
            "<Int> / (<Int> | 1)",
            "<Int> % 5",
            "<Int> ^ <Int>",
            "<Int> & <Int>",
            "<Int> << (<Int> & 63)",
            "<Int> >> 2",
            "-<Int>",
            "min(<Int>, <Int>)",
            "wrap(<Int>, 9)",
            "len(<[Int]>)",
            "<Int?> ?? <Int>",
            "<Pair>.left",
            "byte_count(<Str>)",
            "[<Int>, ..<[Int]>][0]",
            "twice(<Int>)",
            "{ let _from = <Int>; let list = <[Int]>; fold «a:Int» = _from for «b:Int» in list if <Bool> { <Int> } }",
            "match <[Int]> { [] => <Int>, [«a:Int», ..«b:[Int]»] => <Int> }",
            "match <Side> { .left => <Int>, .right => <Int> }",
            "match <Pair> { Pair(_, none) => <Int>, Pair(«a:Int», «b:Int?») => <Int> }",
            "applied(<Int>) do |«a:Int»| { <Int> }",
            "down(<Int> & 7)",
        ],
    ),
    (
        "Bool",
        &["true", "false"],
        &[
            "<Int> < <Int>",
            "<Int> == <Int>",
            "<[Int]> == <[Int]>",
            "<Pair> != <Pair>",
            "<Str> == <Str>",
            "!<Bool>",
            "<Bool> && <Bool>",
            "<Bool> || <Bool>",
            "<Int> is 0 | 1 | 7",
            "contains(<[Int]>, <Int>)",
            "<Int?> == none",
            "<Int?> is some(«a:Int») && <Bool>",
            "<[Int]> is [_, «a:Int», ..] && <Bool>",
            "<Int> is even(«a:Int») && <Bool>",
        ],
    ),
    (
        "[Int]",
        &["(0..3)", "[4]", "(1..1)"],
        &[
            "[<Int>, <Int>]",
            "[..<[Int]>, <Int>]",
            "reverse(<[Int]>)",
            "unique(<[Int]>)",
            "0..(<Int> & 3)",
            "{ let list = <[Int]>; for «a:Int» in list if <Bool> { <Int> } }",
            "flatten([<[Int]>, <[Int]>])",
            "for some(a) in [<Int?>, <Int?>] { a }",
        ],
    ),
    ("Int?", &["first([2])", "first(0..0)"], &["first(<[Int]>)", "position(<[Int]>, <Int>)", "<Pair>.right"]),
    ("Str", &["\"\"", "\"é{{\""], &["{ let a = <Int?>; let b = <[Int]>; let c = <Side>; \"{a} {b} {c}\" }"]),
    ("Pair", &["Pair(1)"], &["Pair(<Int>, <Int?>)", "<Pair> with (left = <Int>)"]),
    ("Side", &["side(true)", "side(false)"], &["side(<Bool>)"]),
    (
        "Value",
        &["x", "y"],
        &[
            "arith.subi(<Value>, <Value>)",
            "arith.xori(<Value>, <Value>)",
            "constant(wrap(<Int>, 32), i32)",
            "arith.select(arith.cmpi(.slt, <Value>, y), <Value>, x)",
            "[<Value>, <Value>][<Int> & 1]",
            "kept(<Int> & 3)",
            "{ let list = <[Int]>; fold «v:Value» = x for «a:Int» in list { <Value> } }",
            "scf.if(arith.cmpi(.eq, x, y)) -> i32 do { <Value> } do { <Value> }",
        ],
    ),
    ("Guard", &["true"], &["<Bool> || <Bool>", "checked(<Int>) < 6", "100 / <Int> != 3"]),
];

const HEAD: &str = "use dialect arith, scf;
record Pair { left: Int, right: Int? }
enum Side { left, right }
pattern even(half: Int) on Int = n if n % 2 == 0 let half = n / 2;
fn side(is_left: Bool) -> Side = if is_left { .left } else { .right };
fn twice(n: Int) -> Int = 2 * n;
fn down(n: Int) -> Int = if n == 0 { 1 } else { 1 + down(n - 1) };
fn applied(n: Int, body: fn(Int) -> Int) -> Int = body(n) - body(1);
fn checked(n: Int) -> Int = if n % 3 == 1 { decline \"{n}\" } else { n };
shared fn kept(n: Int) -> Value = constant(n, i32);
";

const PATTERNS: [&str; 4] = [
    "arith.addi(x, y @ constant(n))",
    "arith.addi(arith.muli(x, constant(n)), y)",
    "arith.addi(x @ constant(n), y) | arith.muli(y, x @ constant(n))",
    "arith.muli(x: integer(n), y)",
];

fn expression(ty: &str, names: &[(String, &str)], depth: usize, random: &mut SmallRng) -> String {
    let (_, values, forms) = FORMS.iter().find(|own| own.0 == ty).expect("each hole has a type of the table");
    if depth == 0 {
        let named = names.iter().filter(|own| own.1 == ty).flat_map(|own| [own.0.as_str(); 3]);
        return values.iter().copied().chain(named).choose(random).unwrap_or_default().into();
    }
    let general = ["if <Bool> { <T> } else { <T> }", "{ let «a:Int» = twice(n); <T> }"]
        .map(|form| form.replace("<T>", &format!("<{ty}>")));
    let form = forms.iter().copied().chain(general.iter().map(String::as_str)).choose(random).unwrap_or_default();
    let (mut names, mut text, mut rest) = (names.to_vec(), String::new(), form);
    while let Some(letter) = rest.chars().next() {
        let hole = rest
            .strip_prefix('<')
            .and_then(|own| own.split_once('>'))
            .filter(|own| FORMS.iter().any(|form| form.0 == own.0));
        let binding = rest.strip_prefix('«').and_then(|own| own.split_once('»'));
        rest = if let Some((ty, after)) = hole {
            text += &expression(ty, &names, random.random_range(depth / 2..=depth).min(depth - 1), random);
            after
        } else if let Some(((name, ty), after)) = binding.and_then(|(own, after)| Some((own.split_once(':')?, after))) {
            names.push((format!("_{name}{}", random.random::<u32>()), ty));
            text += &names[names.len() - 1].0;
            after
        } else {
            text.push(letter);
            &rest[letter.len_utf8()..]
        };
    }
    format!("({text})")
}

/// Passes `p0`, `p1` and so on.
pub fn rule_file(seed: u64) -> String {
    let (mut random, mut text) = (SmallRng::seed_from_u64(seed), String::from(HEAD));
    for pass in 0..PASSES {
        text += &format!("pass \"p{pass}\" = {} {{\n", ["walk", "conversion"][pass % 2]);
        for rule in 0..3 {
            let [guard, number, value] =
                ["Guard", "Int", "Value"].map(|ty| expression(ty, &[("n".into(), "Int")], 4, &mut random));
            let pattern = PATTERNS.choose(&mut random).unwrap_or(&"");
            text += &format!(
                "rule r{rule}: {pattern} if {guard} let m = {number} => arith.ori({value}, arith.subi(arith.xori(x, y), constant(wrap(m + n, 32), i32)));\n"
            );
        }
        text += "}\n";
    }
    text
}
