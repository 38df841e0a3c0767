//! From the typed tree to the core form. Only what the rules reach is lowered.

mod building;
mod calls;
mod control;
mod expressions;
mod functions;
mod matching;
mod patterns;
mod plan;
mod reprs;
mod tables;

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use bumpalo::Bump;
use indexmap::IndexSet;
use meliorate_tables::Builder;
use self_cell::MutBorrow;

use crate::analyze::Analysis;
use crate::base::{Sources, Span};
use crate::core::{self, Branch, BuildSite, Code, Label, Local, OwnedTables, Repr};
use crate::resolve::{FunctionId, Items, RecordId, RuleId};
use crate::typed::{FunctionBody, LocalId, Program};

/// Lowers a program that has no errors.
pub fn lower(items: &Items, program: &Program, analysis: &Analysis, sources: &Sources) -> core::Program {
    let mut parts = None;
    let tables = OwnedTables::new(MutBorrow::new(Bump::new()), |memory| {
        let builtins = program.functions.iter().filter_map(|(id, function)| match &function.body {
            FunctionBody::Builtin(_, name, _) => Some((name.as_str(), id)),
            _ => None,
        });
        let (builtins, memory, (used, frame)) = (builtins.collect(), &*memory.borrow_mut(), Default::default());
        let mut lowerer = Lowerer { items, program, analysis, sources, memory, builtins, used, frame };
        let passes = items.passes.iter().filter(|(_, pass)| pass.is_offered).flat_map(|(id, _)| program.stages(id));
        let listed = passes.flat_map(|(_, stage)| stage.rules.iter().chain(&stage.type_rules)).copied();
        let own = items.rules.iter().filter(|(_, rule)| rule.is_own).map(|(id, _)| id);
        let hooks = program.own_dialects.iter().flat_map(|own| own.canonical.iter().chain(&own.verifiers)).copied();
        lowerer.used.rules = BTreeSet::from_iter(listed.chain(own).chain(hooks)).into_iter().collect();
        lowerer.used.dialects.extend(program.own_dialects.iter().map(|own| own.name.clone()));
        let functions = lowerer.functions();
        let (records, tables) = (lowerer.records(), lowerer.tables());
        parts = Some((functions, records, lowerer.used.sites, lowerer.used.branches));
        tables
    });
    let (functions, records, sites, branches) = parts.unwrap_or_default();
    core::Program {
        tables,
        functions,
        records,
        sites: sites.into_iter().collect(),
        branches,
        library: program.library.clone(),
    }
}

struct Lowerer<'a, 'm> {
    items: &'a Items,
    program: &'a Program,
    analysis: &'a Analysis,
    sources: &'a Sources,
    memory: &'m Bump,
    /// By their names in the runtime.
    builtins: HashMap<&'a str, FunctionId>,
    used: Used<'m>,
    frame: Frame,
}

/// What the code so far refers to, by position.
#[derive(Default)]
struct Used<'m> {
    rules: IndexSet<RuleId>,
    /// In the core form, they come after the rules.
    functions: IndexSet<FunctionId>,
    records: IndexSet<RecordId>,
    builders: IndexSet<Builder<'m>>,
    sites: IndexSet<BuildSite>,
    traits: IndexSet<String>,
    dialects: BTreeSet<String>,
    branches: Vec<Branch>,
    /// How many functions are computed once.
    constants: usize,
}

/// The function being lowered.
#[derive(Default)]
struct Frame {
    generics: Rc<[Rc<str>]>,
    locals: Vec<(String, Repr)>,
    variables: HashMap<LocalId, Local>,
    labels: usize,
    checks: usize,
    makes_calls: bool,
}

impl Lowerer<'_, '_> {
    fn local(&mut self, name: &str, repr: Repr) -> Local {
        self.frame.locals.push((name.into(), repr));
        self.frame.locals.len() - 1
    }

    /// A new local for a variable of the source.
    fn variable(&mut self, id: LocalId) -> Local {
        let variable = &self.program.locals[id];
        let repr = self.repr(&variable.ty);
        let local = self.local(&variable.name, repr);
        self.frame.variables.insert(id, local);
        local
    }

    /// Code for a value that can be read many times. `setup` computes it.
    fn hold(&mut self, name: &str, value: Code, repr: Repr, setup: &mut Vec<impl From<Code>>) -> Code {
        if let Code::Get(_) | Code::Int(_) | Code::Lambda(..) = value {
            return value;
        }
        let local = self.local(name, repr);
        setup.push(Code::bind(local, value).into());
        Code::Get(local)
    }

    fn label(&mut self) -> Label {
        self.frame.labels += 1;
        self.frame.labels
    }

    /// How a message names a part of the source.
    fn check(&self, text: &str, span: Span) -> String {
        format!("`{text}` ({})", self.sources.place(span))
    }
}
