//! Runs the core form without compiling it. It calls the same built-ins as generated code does.

mod builtins;
mod steps;

use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use meliorate::__private::types::{Cx, Done, Val};
use meliorate::__private::{self as rt, Code};
use meliorate::Rules;
use meliorate_dsl::Compilation;
use meliorate_dsl::core::{Branch, Function, Label, OwnedTables, Program};
use meliorate_tables::{Protocol, RuleId, Tables};
use smallvec::{SmallVec, smallvec};

use self::steps::Translator;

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
        Interpreted::new(crate::files().compile_file(path))
    }

    /// As [`Interpreted::from_file`], as if `text` were the content of the file.
    pub fn from_text(path: &Path, text: &str) -> Result<Interpreted, String> {
        Interpreted::new(crate::files().compile_text(path, text))
    }

    fn new(compilation: Compilation) -> Result<Interpreted, String> {
        let (program, report) = (compilation.program, compilation.report);
        let Program { tables, functions, sites, branches, library, .. } = program.ok_or_else(|| report.to_string())?;
        let mut bodies = Vec::new();
        let routine = |function: &Function| {
            let body = Translator { function, sites: &sites, bodies: &mut bodies }.step(&function.body, 1)?;
            Ok(Routine { body, locals: function.locals.len(), protocols: function.protocols.clone() })
        };
        let routines = functions.iter().map(routine).collect::<Result<_, String>>()?;
        let branches = branches.into_iter().map(|branch| (branch, AtomicBool::new(false))).collect();
        let machine = Arc::new(Machine { tables, library, routines, bodies, branches });
        Ok(Interpreted { rules: rt::with_code(machine.clone()), warnings: report.to_string(), machine })
    }

    /// Each branch of an `if` or a `match` in the rules, and whether it has run.
    pub fn branches(&self) -> impl Iterator<Item = (&Branch, bool)> {
        self.machine.branches.iter().map(|(branch, is_reached)| (branch, is_reached.load(Ordering::Relaxed)))
    }
}

struct Machine {
    tables: OwnedTables,
    library: Vec<u8>,
    routines: Vec<Routine>,
    /// The parameters and the code of each body that is given to a function.
    bodies: Vec<(Vec<usize>, Step)>,
    branches: Vec<(Branch, AtomicBool)>,
}

struct Routine {
    body: Step,
    locals: usize,
    protocols: Vec<Protocol>,
}

/// Code, with its names resolved.
type Step = Box<dyn Fn(&mut Frame, &mut Cx) -> Done<Val> + Send + Sync>;

struct Frame<'a> {
    machine: &'a Machine,
    locals: SmallVec<[Val; 24]>,
    /// The label that the code is leaving, with its value.
    exit: Option<(Label, Val)>,
}

/// The labels of a function's end, and of the end of a loop's trip.
const RETURN: Label = Label::MAX;
const NEXT: Label = Label::MAX - 1;

impl Frame<'_> {
    /// Runs code that may leave a label.
    #[inline]
    fn run(&mut self, label: Label, code: &Step, cx: &mut Cx) -> Done<Val> {
        code(self, cx).or_else(|stop| self.exit.take_if(|exit| exit.0 == label).map(|exit| exit.1).ok_or(stop))
    }
}

impl Code for Machine {
    fn tables(&self) -> &Tables<'_> {
        self.tables.borrow_dependent()
    }

    fn library(&self) -> &[u8] {
        &self.library
    }

    fn run(&self, rule: RuleId, subject: Val, cx: &mut Cx) -> Done<Val> {
        self.call(rule, &[subject], cx)
    }
}

impl Machine {
    fn call(&self, function: usize, arguments: &[Val], cx: &mut Cx) -> Done<Val> {
        self.enter(&self.routines[function], &self.routines[function].protocols, arguments, cx)
    }

    fn enter(&self, routine: &Routine, protocols: &[Protocol], arguments: &[Val], cx: &mut Cx) -> Done<Val> {
        if let Some((&outer, inner)) = protocols.split_last() {
            return rt::call(outer, arguments, cx, |cx| self.enter(routine, inner, arguments, cx));
        }
        let mut frame = Frame { machine: self, locals: smallvec![Val::None; routine.locals], exit: None };
        frame.locals[..arguments.len()].copy_from_slice(arguments);
        with_stack(|| frame.run(RETURN, &routine.body, cx))
    }
}

fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(256 << 10, 4 << 20, work)
}
