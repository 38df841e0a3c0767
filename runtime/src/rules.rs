//! A program of rules, and the passes made from it.

use std::fmt;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use melior::pass::Pass;
use meliorate_dsl::tables::{RuleId, Tables};

use crate::cx::{Cx, Outcome};
use crate::observe::Observer;
use crate::options::{self, OptionValue};
use crate::raw::{self, Context, Op, OptionInfo, OptionTexts, PassCode};
use crate::setup::Setup;
use crate::symbols::Surroundings;
use crate::val::Val;

/// The rules and passes of one rule file with its imports, or of one `rules!`. It is cheap to clone.
#[derive(Clone)]
pub struct Rules {
    tables: Arc<Tables>,
    code: Arc<dyn Code>,
    observer: Option<Observer>,
}

/// Why a pass or a pattern could not be made.
#[derive(Debug)]
pub struct Error(pub(crate) String);

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

impl std::error::Error for Error {}

impl Rules {
    /// The names of the passes.
    pub fn passes(&self) -> impl Iterator<Item = &str> {
        self.tables.passes.iter().map(|pass| pass.name.as_str())
    }

    /// A pass for a melior `PassManager`. The options are written as for `mlir-opt`: `"a=1 b=true"`.
    pub fn pass(&self, name: &str, options: &str) -> Result<Pass, Error> {
        let Some(index) = self.passes().position(|own| own == name) else {
            return Err(Error(format!(
                "no pass is named `{name}`; there are: {}",
                self.passes().collect::<Vec<_>>().join(", ")
            )));
        };
        raw::make_pass(self.pass_code(index), options).map_err(Error)
    }

    /// Makes the passes known to MLIR by their names, for textual pipelines. Call it once.
    pub fn register_passes(&self) -> Result<(), Error> {
        self.passes().try_for_each(|name| self.register_pass(name))
    }

    pub(crate) fn register_pass(&self, name: &str) -> Result<(), Error> {
        let is_registered =
            self.passes().position(|own| own == name).is_some_and(|index| raw::register_pass(self.pass_code(index)));
        is_registered.then_some(()).ok_or_else(|| Error(format!("the name `{name}` is taken by another pass or flag")))
    }

    /// These rules, with what they do told to an observer. An observed pass runs on one thread.
    pub fn observed(&self, observer: &Observer) -> Rules {
        Rules { observer: Some(observer.clone()), ..self.clone() }
    }

    fn pass_code(&self, index: usize) -> RulePass {
        let own = self.tables.passes[index]
            .options
            .iter()
            .map(|&option| options::info(&self.tables.options[option], &self.tables));
        RulePass { rules: self.clone(), index, options: own.chain([options::remarks()]).collect() }
    }

    #[inline]
    pub(crate) fn tables(&self) -> &Tables {
        &self.tables
    }

    #[inline]
    pub(crate) fn code(&self) -> &dyn Code {
        &*self.code
    }

    #[inline]
    pub(crate) fn observer(&self) -> Option<&Observer> {
        self.observer.as_ref()
    }

    pub(crate) fn load_dialects(&self, context: Context) {
        self.tables.dialects.iter().for_each(|dialect| context.load_dialect(dialect));
    }
}

struct RulePass {
    rules: Rules,
    index: usize,
    options: Vec<OptionInfo>,
}

impl RulePass {
    fn values(&self, texts: &OptionTexts) -> Result<Vec<OptionValue>, String> {
        let own = &self.rules.tables.passes[self.index].options;
        let given = texts.iter().filter_map(|(position, text)| Some((*own.get(*position)?, text.as_str())));
        OptionValue::all(&self.rules.tables, &Vec::from_iter(given))
    }
}

impl PassCode for RulePass {
    type Memory = Surroundings;

    fn name(&self) -> &str {
        &self.rules.tables.passes[self.index].name
    }

    fn doc(&self) -> &str {
        &self.rules.tables.passes[self.index].doc
    }

    fn options(&self) -> &[OptionInfo] {
        &self.options
    }

    fn dialects(&self) -> &[String] {
        &self.rules.tables.dialects
    }

    fn check(&self, values: &OptionTexts) -> Result<(), String> {
        self.values(values).map(drop).map_err(|message| message + "\n")
    }

    fn run(&self, memory: &Mutex<Surroundings>, op: Op, values: &OptionTexts) -> bool {
        let remarks = values.last().is_some_and(|(_, remarks)| remarks == "true");
        self.values(values).is_ok_and(|values| {
            let mut setup = Setup::new(self.rules.clone(), Some(self.index), op, values, remarks);
            setup.outer_table = memory.lock().unwrap_or_else(PoisonError::into_inner).visit(op);
            crate::drivers::run(&setup)
        })
    }
}

/// A back end: it runs the code of a rule on an op or a type.
pub trait Code: Send + Sync {
    /// Runs the rule at this index of the tables.
    fn run(&self, rule: RuleId, subject: Val, cx: &mut Cx) -> Outcome;
}

/// Rules from their tables and a back end.
pub fn with_code(tables: Tables, code: Arc<dyn Code>) -> Rules {
    Rules { tables: Arc::new(tables), code, observer: None }
}

type Entries = &'static [fn(Val, &mut Cx) -> Outcome];

impl Code for Entries {
    fn run(&self, rule: RuleId, subject: Val, cx: &mut Cx) -> Outcome {
        self[rule](subject, cx)
    }
}

/// Generated code: a function for each rule, and the tables, which are decoded on first use.
pub struct Compiled {
    entries: Entries,
    tables: &'static str,
    rules: OnceLock<Rules>,
}

impl Compiled {
    /// What the generator writes.
    pub const fn new(entries: Entries, tables: &'static str) -> Compiled {
        Compiled { entries, tables, rules: OnceLock::new() }
    }

    /// The rules.
    pub fn rules(&self) -> Rules {
        let decode = || Tables::decode(self.tables).expect("the generator and the runtime are of one version");
        self.rules.get_or_init(|| with_code(decode(), Arc::new(self.entries))).clone()
    }
}

/// A pass that the checker has seen, with the defaults that it has checked.
pub fn default_pass(rules: &Rules, name: &str) -> Pass {
    rules.pass(name, "").expect("the pass and its defaults are checked")
}
