//! A rule that is wrong gets a diagnostic that names it and the op, and its pass fails.

use meliorate::melior::ir::Module;
use meliorate::melior::{GreedyRewriteDriverConfig, RewritePatternSet, apply_patterns_and_fold_greedily};
use meliorate_cli::Interpreted;

use crate::support::{both_back_ends, try_apply};

mod wrong {
    meliorate::include_rules!("faults.rules");
}

mod panicking {
    meliorate::rules! {
        use dialect arith;
        op my.root(input: Value, body: [Block]) -> Value;
        extern fn explode(n: Int) -> Int;
        pass "panic" = walk {
            rule explosive: my.root(x) => arith.addi(arith.muli(x, x), constant(explode(3), i32));
        }
    }

    fn explode(n: i64) -> i64 {
        panic!("{n} is too much")
    }
}

const PROGRAM: &str = r#"func.func @f(%x: i32) -> i32 {
  %root = "my.root"(%x) ({
  ^bb0(%inner: i32):
    "my.end"() : () -> ()
  }) : (i32) -> i32
  %user = arith.muli %root, %x : i32
  return %user : i32
}"#;

#[test]
fn both_back_ends_report_each_fault() {
    let [compiled, interpreted] = both_back_ends(wrong::rules(), "suite/faults.rules").map(|rules| {
        let report = |pass: &str| {
            let errors = try_apply(std::slice::from_ref(&rules), &format!("--{pass}"), PROGRAM).expect_err(pass);
            assert!(errors.starts_with("// input.mlir:2:11: error: ") && errors.contains(" 'my."), "{pass}: {errors}");
            errors.trim_start_matches("// input.mlir:2:11: error: ").trim_end_matches("// The run fails.\n").to_owned()
        };
        rules.passes().map(report).collect::<String>()
    });
    assert_eq!(compiled, interpreted);
    insta::assert_snapshot!(compiled);
}

#[test]
fn rules_on_a_function_and_in_its_body_that_undo_each_other_are_stopped() {
    let text = r#"use dialect func;
        op my.mark();
        pass "see-saw" = fixpoint {
            rule marks: op @ func.func(body = [block(_, [func.return()])]) => {
                func.func(op.sym_name, op.function_type) do { my.mark(); func.return(); };
            }
            rule unmarks: my.mark() => {}
        }"#;
    let rules = Interpreted::from_text("see_saw.rules".as_ref(), text).unwrap().rules;
    let errors = try_apply(&[rules], "--see-saw", "func.func @f() { return }").unwrap_err();
    assert!(errors.contains("do not settle") && errors.contains("`marks` (see_saw.rules:4:18)"), "{errors}");
}

#[test]
fn a_panic_in_an_extern_fn_is_a_fault() {
    let errors = try_apply(&[panicking::rules()], "--panic", PROGRAM).unwrap_err();
    assert!(errors.contains("the rule `explosive` (faults.rs:"), "{errors}");
    assert!(errors.contains("failed on 'my.root': the extern fn `explode` panicked: 3 is too much"), "{errors}");
}

#[test]
fn under_the_greedy_driver_a_fault_leaves_the_op_as_it_was() {
    let context = meliorate::context();
    context.set_allow_unregistered_dialects(true);
    let (sender, errors) = std::sync::mpsc::channel();
    context.attach_diagnostic_handler(move |diagnostic| sender.send(diagnostic.to_string()).is_ok());
    let module = Module::parse(&context, PROGRAM).unwrap();
    let before = module.as_operation().to_string();

    let patterns = RewritePatternSet::new(&context);
    panicking::rules().add_patterns(&context, &patterns).unwrap();
    apply_patterns_and_fold_greedily(&module, patterns.freeze(), &GreedyRewriteDriverConfig::new()).unwrap();
    assert_eq!(module.as_operation().to_string(), before);
    assert!(errors.try_recv().unwrap().contains("`explode` panicked"));
}
