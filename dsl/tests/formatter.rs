//! The formatter's style, and what it keeps.

use std::path::Path;

use meliorate_dsl::syntax::tokens::{Kind, lex};
use rand::prelude::*;

fn format(text: &str) -> Result<String, String> {
    meliorate_dsl::format(Path::new("sample.rules"), text).map_err(|report| report.to_string())
}

const UNTIDY: &str = r#"

// Head.
use dialect arith,scf ;import"x.rules"as x;


record R{a:Int,b:{Str:[Int?]},}enum E{a,b}
private fn f<T>(x:T,body:fn(T)->T)->T{ // opens
let [a,..b]=0..-1;/* inline */body(x)

// closes
}
fn g()=match (1,){(1,)=>{f(.a)},_ if!x=>r with(a=1)}
pass "p"=walk(g,){option n:Int=1;illegal a.b,c;

/// Short.
rule r benefit 2:op@arith.addi(x:i32,-1,..)->t in scf.for(..)if a&&b=>x;
rule long for(First,Second)in[(arith.addi,llvm.add),(arith.subi,llvm.sub),(arith.muli,llvm.mul),(arith.shli,llvm.shl),(arith.andi,llvm.and)]:First(x,y)if is_power_of_two(x)else"no" let z=1=>{scf.if(x)->t do{y}do{z};scf.for(x)do|i:index|{}}
rule arrow:arith.addi(a_long_name_for_the_left_side,a_long_name_for_the_right_side)=>arith.subi(a_long_name_for_the_left_side,
x, // why
"two
  lines");
};
"#;

#[test]
fn the_style() {
    insta::with_settings!({snapshot_path => ".", prepend_module_to_snapshot => false, omit_expression => true}, {
        insta::assert_snapshot!("formatted", format(UNTIDY).unwrap());
    });
    assert_eq!([format(""), format("\n// only  \n\n")], [Ok("".into()), Ok("// only\n".into())]);
}

#[test]
fn comments_stay_wherever_they_stand_and_a_second_run_changes_nothing() {
    let mut random = SmallRng::seed_from_u64(4);
    let tidy = format(UNTIDY).unwrap();
    let places =
        Vec::from_iter(lex(&tidy).map(|(_, token)| token.start).filter(|&at| tidy[..at].ends_with([' ', '('])));
    let gaps = ["\n", "\n\n\n", " // a\n", "\n// b\n", "/* c */", "\n/* d */ ", " /* e\n f */\n", "\n\n/// 規則\n\n"];
    for _ in 0..400 {
        let (mut text, mut chosen) = (tidy.clone(), Vec::from_iter(places.choose_multiple(&mut random, 4)));
        chosen.sort();
        chosen.into_iter().rev().for_each(|&at| text.insert_str(at, gaps.choose(&mut random).unwrap()));
        let once = format(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
        let kept =
            |text: &str| Vec::from_iter(lex(text).filter(|own| own.0 != Kind::Sign).map(|own| text[own.1].to_owned()));
        assert_eq!(kept(&once), kept(&text));
        assert_eq!(format(&once).unwrap(), once, "{text}");
    }
}

#[test]
fn the_formatted_text_expands_to_the_same_code() {
    let text = include_str!("../../examples/lowerings/scalars.rules");
    let untidy =
        String::from_iter(text.lines().map(|line| line.trim().replace(", ", ",").replace(" => ", "\n=>") + "\n"));
    let expand = |text: &str| {
        let code = meliorate_dsl::to_rust(&meliorate_dsl::compile_text(Path::new("a.rules"), text).program.unwrap());
        code.split("static TABLES").next().unwrap().to_owned()
    };
    assert_ne!(untidy, text);
    assert_eq!(expand(&format(&untidy).unwrap()), expand(text));
}
