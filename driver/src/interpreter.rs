//! Runs the core form without compiling it. It calls the same built-ins as generated code does.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use meliorate::__private::{self as rt, Code, Cx, Outcome, Stop, Val};
use meliorate::Rules;
use meliorate_dsl::Compilation;
use meliorate_dsl::core::{Expr, Function, Label, Program};
use meliorate_dsl::tables::{Check, FunctionId, RuleId};
use smallvec::{SmallVec, smallvec};

/// The rules of a file, ready to be interpreted.
#[derive(Clone)]
pub struct Interpreted {
    /// Its passes.
    pub rules: Rules,
    /// The checker's warnings, rendered.
    pub warnings: String,
    machine: Arc<Machine>,
}

impl Interpreted {
    /// Checks a rule file and its imports. The error is the checker's report, rendered.
    pub fn from_file(path: &Path) -> Result<Interpreted, String> {
        Interpreted::new(meliorate_dsl::compile_file(path))
    }

    /// As [`Interpreted::from_file`], as if `text` were the content of the file.
    pub fn from_text(path: &Path, text: &str) -> Result<Interpreted, String> {
        Interpreted::new(meliorate_dsl::compile_text(path, text))
    }

    fn new(Compilation { program, report, .. }: Compilation) -> Result<Interpreted, String> {
        let Program { tables, functions, branches } = program.ok_or_else(|| report.to_string())?;
        let builtins = BUILTINS.iter().copied().collect();
        let routine = |function: Function| Routine::new(&function, &builtins);
        let machine = Arc::new(Machine {
            routines: functions
                .into_iter()
                .map(|function| function.map(routine).transpose())
                .collect::<Result<_, _>>()?,
            entries: tables.rules.iter().map(|rule| rule.function).collect(),
            branches: branches.into_iter().map(|branch| (branch, AtomicBool::new(false))).collect(),
        });
        Ok(Interpreted { rules: rt::with_code(tables, machine.clone()), warnings: report.to_string(), machine })
    }

    /// Each branch of an `if` or a `match` in the rules, and whether it has run.
    pub fn branches(&self) -> impl Iterator<Item = (&Check, bool)> {
        self.machine.branches.iter().map(|(branch, is_reached)| (branch, is_reached.load(Ordering::Relaxed)))
    }
}

struct Machine {
    routines: Vec<Option<Routine>>,
    entries: Vec<FunctionId>,
    branches: Vec<(Check, AtomicBool)>,
}

impl Code for Machine {
    fn run(&self, rule: RuleId, subject: Val, cx: &mut Cx) -> Outcome {
        self.call(self.entries[rule], &[subject], cx)
    }
}

impl Machine {
    fn call(&self, id: FunctionId, arguments: &[Val], cx: &mut Cx) -> Outcome {
        let routine = self.routines[id].as_ref().expect("a function that is called is present");
        let mut run = |cx: &mut Cx| {
            let mut frame = Frame { machine: self, locals: smallvec![Val::None; routine.locals], exit: None };
            frame.locals[..arguments.len()].copy_from_slice(arguments);
            with_stack(|| (routine.body)(&mut frame, cx))
        };
        let mut watched = |cx: &mut Cx| match routine.is_recursive {
            true => rt::deeper(cx, &mut run),
            false => cx.spend(routine.makes_calls.into()).and_then(|()| run(cx)),
        };
        match routine {
            Routine { is_cached: true, .. } => rt::cached(id, arguments, cx, &mut watched),
            Routine { is_shared: true, .. } => rt::shared(id, arguments, cx, &mut watched),
            _ => watched(cx),
        }
    }
}

/// How many levels of code run between two looks at the stack.
const LEVELS: usize = 64;

fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, work)
}

struct Frame<'a> {
    machine: &'a Machine,
    locals: SmallVec<[Val; 24]>,
    /// The label that the code is leaving, with its value.
    exit: Option<(Label, Val)>,
}

/// An expression, with its names resolved.
type Step = Box<dyn Fn(&mut Frame, &mut Cx) -> Outcome + Send + Sync>;

struct Routine {
    body: Step,
    locals: usize,
    is_cached: bool,
    is_shared: bool,
    is_recursive: bool,
    makes_calls: bool,
}

impl Routine {
    fn new(function: &Function, builtins: &HashMap<&str, Builtin>) -> Result<Routine, String> {
        let mut makes_calls = false;
        function.body.walk(&mut |code| makes_calls |= matches!(code, Expr::Call(..)));
        let body = Translator { function, builtins }.step(&function.body, 1)?;
        let Function { is_cached, is_shared, is_recursive, .. } = *function;
        Ok(Routine { body, locals: function.locals.len(), is_cached, is_shared, is_recursive, makes_calls })
    }
}

fn values(steps: &[Step], frame: &mut Frame, cx: &mut Cx) -> Result<SmallVec<[Val; 8]>, Stop> {
    let mut values = SmallVec::new();
    for step in steps {
        values.push(step(frame, cx)?);
    }
    Ok(values)
}

struct Translator<'a> {
    function: &'a Function,
    builtins: &'a HashMap<&'a str, Builtin>,
}

impl Translator<'_> {
    fn step(&self, code: &Expr, depth: usize) -> Result<Step, String> {
        let step = with_stack(|| self.translate(code, depth + 1))?;
        Ok(if depth.is_multiple_of(LEVELS) { Box::new(move |frame, cx| with_stack(|| step(frame, cx))) } else { step })
    }

    fn translate(&self, code: &Expr, depth: usize) -> Result<Step, String> {
        let step = |code: &Expr| self.step(code, depth);
        let steps = |items: &[Expr]| items.iter().map(step).collect::<Result<Vec<Step>, String>>();
        Ok(match *code {
            Expr::None => Box::new(|_, _| Ok(Val::None)),
            Expr::Keep => Box::new(|_, _| Ok(Val::Keep)),
            Expr::Bool(truth) => Box::new(move |_, _| Ok(Val::truth(truth))),
            Expr::Int(number) => Box::new(move |_, _| Ok(Val::Int(number))),
            Expr::Float(number) => Box::new(move |_, _| Ok(Val::float(number))),
            Expr::Str(index) => Box::new(move |_, cx| Ok(cx.string(index))),
            Expr::Get(local) => Box::new(move |frame, _| Ok(frame.locals[local])),
            Expr::Set(local, ref value) => {
                let value = step(value)?;
                Box::new(move |frame, cx| {
                    frame.locals[local] = value(frame, cx)?;
                    Ok(Val::None)
                })
            }
            Expr::List(ref items) => {
                let items = steps(items)?;
                Box::new(move |frame, cx| rt::list(&values(&items, frame, cx)?, cx))
            }
            Expr::Sequence(ref items) => {
                let items = steps(items)?;
                Box::new(move |frame, cx| items.iter().try_fold(Val::None, |_, item| item(frame, cx)))
            }
            Expr::If(ref parts) => {
                let (condition, then, otherwise) = (step(&parts[0])?, step(&parts[1])?, step(&parts[2])?);
                Box::new(
                    move |frame, cx| {
                        if condition(frame, cx)?.is_true() { then(frame, cx) } else { otherwise(frame, cx) }
                    },
                )
            }
            Expr::Label(label, ref body) => {
                let body = step(body)?;
                Box::new(move |frame, cx| {
                    body(frame, cx)
                        .or_else(|stop| frame.exit.take_if(|exit| exit.0 == label).map(|exit| exit.1).ok_or(stop))
                })
            }
            Expr::Exit(label, ref value) => {
                let value = step(value)?;
                Box::new(move |frame, cx| {
                    frame.exit = Some((label, value(frame, cx)?));
                    Err(Stop)
                })
            }
            Expr::ForEach(local, ref parts) => {
                let (list, body) = (step(&parts[0])?, step(&parts[1])?);
                Box::new(move |frame, cx| {
                    let items = rt::each(list(frame, cx)?, cx)?;
                    run_loop(items.iter().copied(), local, &body, frame, cx)
                })
            }
            Expr::Choose(local, count, ref body) => {
                let body = step(body)?;
                Box::new(move |frame, cx| run_loop(rt::ways(count, cx)?, local, &body, frame, cx))
            }
            Expr::Call(id, ref arguments) => {
                let arguments = steps(arguments)?;
                Box::new(move |frame, cx| frame.machine.call(id, &values(&arguments, frame, cx)?, cx))
            }
            Expr::Build(builder, ref arguments) => {
                let arguments = steps(arguments)?;
                Box::new(move |frame, cx| rt::build(builder, &values(&arguments, frame, cx)?, cx))
            }
            Expr::Builtin(ref name, ref arguments) => call_builtin(self.builtins[name.as_str()], steps(arguments)?),
            Expr::Reached(branch) => Box::new(move |frame, _| {
                // Threads that only read the flag do not fight over its cache line.
                let is_reached = &frame.machine.branches[branch].1;
                if !is_reached.load(Ordering::Relaxed) {
                    is_reached.store(true, Ordering::Relaxed);
                }
                Ok(Val::None)
            }),
            Expr::Extern(ref signature, _) => {
                let (Function { place, name, .. }, callee) = (self.function, &signature.name);
                return Err(format!(
                    "{place}: error: `{name}` calls the extern fn `{callee}`, and the interpreter cannot run Rust; \
                     build these rules into a crate with `include_rules!`"
                ));
            }
        })
    }
}

fn run_loop(items: impl Iterator<Item = Val>, local: usize, body: &Step, frame: &mut Frame, cx: &mut Cx) -> Outcome {
    for item in items {
        frame.locals[local] = item;
        body(frame, cx)?;
    }
    Ok(Val::None)
}

#[derive(Clone, Copy)]
enum Builtin {
    Takes0(fn(&mut Cx) -> Outcome),
    Takes1(fn(Val, &mut Cx) -> Outcome),
    Takes2(fn(Val, Val, &mut Cx) -> Outcome),
    Takes3(fn(Val, Val, Val, &mut Cx) -> Outcome),
    Takes4(fn(Val, Val, Val, Val, &mut Cx) -> Outcome),
}

const BUILTINS: &[(&str, Builtin)] = include!(concat!(env!("OUT_DIR"), "/builtins.rs"));

fn call_builtin(builtin: Builtin, arguments: Vec<Step>) -> Step {
    let mut arguments = arguments.into_iter();
    macro_rules! taking {
        ($function:ident: $($argument:ident)*) => {{
            $(let $argument = arguments.next().expect("the checker counts arguments");)*
            Box::new(move |_frame, cx| $function($($argument(_frame, cx)?,)* cx))
        }};
    }
    match builtin {
        Builtin::Takes0(function) => taking!(function:),
        Builtin::Takes1(function) => taking!(function: a),
        Builtin::Takes2(function) => taking!(function: a b),
        Builtin::Takes3(function) => taking!(function: a b c),
        Builtin::Takes4(function) => taking!(function: a b c d),
    }
}
