//! Keeps matching and building apart, by following what each function may do.

use std::collections::{BTreeMap, BTreeSet};

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};

use super::locality;
use crate::base::{Diagnostic, Report, Span};
use crate::resolve::{FunctionId, OptionId, RuleId};
use crate::syntax::ast::{Role, RuleKind};
use crate::typed::{ExprKind, FunctionBody, Node, PatternKind, Program, Ty};

bitflags::bitflags! {
    /// The prelude names these in lowercase.
    #[derive(Clone, Copy, Default, PartialEq)]
    pub struct Effects: u16 {
        const EMITS = 1;
        const DECLINES = 1 << 1;
        const REPORTS = 1 << 2;
        /// Its result depends on more than its arguments and the pass's options.
        const READS = 1 << 3;
        /// Worth remembering the result of.
        const COSTLY = 1 << 4;
        const CONVERTS = 1 << 5;
        /// It depends on, or changes, more than the root's own fields and the place before it.
        const REACHES = 1 << 6;
        /// It can tell one value from another of its type, or looks at the ops of a block.
        const INSPECTS = 1 << 7;
        /// It calls a `shared fn`.
        const SHARES = 1 << 8;
        /// It speaks of the running program, as only a meaning can.
        const MEANS = 1 << 9;
        /// It goes from an op to those around it, or to a symbol.
        const ESCAPES = 1 << 10;
    }
}

#[derive(Clone, Copy, Eq, Ord, PartialEq, PartialOrd)]
pub enum Owner {
    Function(FunctionId),
    Rule(RuleId),
}

/// A place that has an effect, or calls a function that may have one.
struct Use {
    span: Span,
    effects: Effects,
    callee: Option<FunctionId>,
}

#[derive(Default)]
struct Summary {
    uses: Vec<Use>,
    options: BTreeSet<OptionId>,
    effects: Effects,
    /// How deep the calls below it go, unless they may go on for ever.
    height: Option<usize>,
    is_on_cycle: bool,
}

/// What each function and each rule may do, itself or through its calls.
pub struct Behaviour(BTreeMap<Owner, Summary>);

fn uses<'a>(nodes: impl IntoIterator<Item = Node<'a>>) -> impl Iterator<Item = Use> {
    Node::all(nodes).filter_map(|node| {
        let own = |span: Span, effects: Effects| Some(Use { span, effects, callee: None });
        let call = |span: Span, callee: FunctionId| Some(Use { span, effects: Effects::empty(), callee: Some(callee) });
        match node {
            Node::Let(binding) if binding.reason.is_some() => own(binding.span, Effects::DECLINES),
            Node::Let(_) | Node::Clause(_) => None,
            Node::Pattern(pattern) => match pattern.kind {
                PatternKind::View(view, _) => call(pattern.span, view),
                PatternKind::Template(..) => own(pattern.span, Effects::COSTLY),
                _ => None,
            },
            Node::Expr(expression) => match expression.kind {
                ExprKind::Call(callee, ..) => call(expression.span, callee),
                ExprKind::Caveat(..) => own(expression.span, Effects::MEANS),
                ExprKind::Decline(_) => own(expression.span, Effects::DECLINES),
                ExprKind::Build(_) | ExprKind::At(_) | ExprKind::Declare(_) | ExprKind::Branches(..) => {
                    own(expression.span, Effects::EMITS)
                }
                ExprKind::Parse(_) | ExprKind::For(_) | ExprKind::Fold(_) => own(expression.span, Effects::COSTLY),
                ExprKind::Operator(..) if expression.ty == Ty::AffineExpr => own(expression.span, Effects::COSTLY),
                _ => None,
            },
        }
    })
}

impl Summary {
    fn of(nodes: Vec<Node>, effects: Effects, program: &Program) -> Summary {
        let effects = effects | locality::effects(nodes.clone(), program);
        let option = |node: Node| {
            if let Node::Expr(own) = node
                && let ExprKind::Option(id) = own.kind
            {
                Some(id)
            } else {
                None
            }
        };
        let (options, uses) = (Node::all(nodes.clone()).filter_map(option).collect(), Vec::from_iter(uses(nodes)));
        Summary {
            effects: uses.iter().fold(effects, |all, found| all | found.effects),
            uses,
            options,
            ..Summary::default()
        }
    }

    fn callees(&self) -> impl Iterator<Item = Owner> {
        self.uses.iter().filter_map(|found| found.callee.map(Owner::Function))
    }
}

impl Behaviour {
    pub(super) fn of(program: &Program) -> Behaviour {
        let functions = program.functions.iter().map(|(id, function)| {
            let effects = match &function.body {
                FunctionBody::Builtin(.., words) => {
                    words.iter().filter_map(|word| Effects::from_name(&word.to_uppercase())).collect()
                }
                FunctionBody::Extern(..) => Effects::READS | Effects::REACHES | Effects::INSPECTS | Effects::ESCAPES,
                FunctionBody::Form(_) => Effects::COSTLY,
                _ if function.is_shared => Effects::SHARES,
                _ => Effects::empty(),
            };
            (Owner::Function(id), Summary::of(function.body.nodes(), effects, program))
        });
        let rules = program
            .rules
            .iter()
            .map(|(id, rule)| (Owner::Rule(id), Summary::of(rule.nodes().collect(), Effects::empty(), program)));
        let mut all = BTreeMap::from_iter(functions.chain(rules));

        let mut graph = DiGraph::<Owner, ()>::new();
        let nodes: BTreeMap<Owner, NodeIndex> = all.keys().map(|&owner| (owner, graph.add_node(owner))).collect();
        for (owner, own) in &all {
            own.callees().for_each(|callee| _ = graph.add_edge(nodes[owner], nodes[&callee], ()));
        }
        // Callees come before their callers.
        for component in kosaraju_scc(&graph) {
            let members = Vec::from_iter(component.iter().map(|&node| graph[node]));
            let callees = || members.iter().flat_map(|member| all[member].callees());
            let effects = callees().chain(members.iter().copied()).map(|owner| all[&owner].effects).collect();
            let height = callees().try_fold(0, |most: usize, callee| Some(most.max(all[&callee].height? + 1)));
            let is_on_cycle = members.len() > 1 || callees().any(|callee| callee == members[0]);
            for member in &members {
                all.entry(*member)
                    .and_modify(|own| (own.effects, own.height, own.is_on_cycle) = (effects, height, is_on_cycle));
            }
        }
        Behaviour(all)
    }

    pub fn effects(&self, owner: Owner) -> Effects {
        self.0[&owner].effects
    }

    /// What some parts of a rule may do, themselves or through their calls.
    pub fn effects_of(&self, nodes: Vec<Node>, program: &Program) -> Effects {
        let own = Summary::of(nodes, Effects::empty(), program);
        own.callees().fold(own.effects, |all, callee| all | self.effects(callee))
    }

    /// Whether the calls below a function can go deep: through a cycle, or a long chain.
    pub fn may_go_deep(&self, function: FunctionId) -> bool {
        const SHALLOW: usize = 12;
        let own = &self.0[&Owner::Function(function)];
        own.is_on_cycle || own.height.is_none_or(|height| height > SHALLOW)
    }

    /// The options that some rules read.
    pub fn options(&self, rules: impl IntoIterator<Item = RuleId>) -> BTreeSet<OptionId> {
        let mut pending = Vec::from_iter(rules.into_iter().map(Owner::Rule));
        let mut seen = BTreeSet::from_iter(pending.clone());
        while let Some(owner) = pending.pop() {
            pending.extend(self.0[&owner].callees().filter(|&callee| seen.insert(callee)));
        }
        seen.iter().flat_map(|owner| &self.0[owner].options).copied().collect()
    }

    pub(super) fn report_forbidden(&self, program: &Program, report: &mut Report) {
        const MATCHING: Phase = Phase(
            "matching",
            Effects::EMITS.union(Effects::REPORTS),
            "patterns, guards and type rules only look; a rule builds after its `=>`",
        );
        const BUILDING: Phase = Phase("building", Effects::DECLINES, "decide before the `=>`, in an `if` or a `let`");
        const VERIFYING: Phase = Phase("a verify rule", Effects::EMITS, "");
        const CONSTANT: Phase = Phase("a constant", MATCHING.1.union(Effects::DECLINES), "");
        const MEANING: Phase = Phase("a meaning", Effects::REPORTS.union(Effects::DECLINES), "");
        const RUNNING: Phase =
            Phase("a rule", Effects::MEANS, "that is for a `meaning`; to match a constant, write `constant(n)`");
        for function in program.functions.values() {
            match function.role {
                Role::Constant => self.forbid(function.body.nodes(), CONSTANT, report),
                Role::Pattern => self.forbid(function.body.nodes(), MATCHING, report),
                _ => {}
            }
        }
        program.rules.values().for_each(|rule| self.forbid(rule.nodes(), RUNNING, report));
        for rule in program.rules.values().chain(&program.meanings) {
            self.forbid(rule.head(), MATCHING, report);
            let phase = match rule.kind {
                RuleKind::Rewrite => BUILDING,
                RuleKind::Verify => VERIFYING,
                RuleKind::Type => MATCHING,
                RuleKind::Meaning => MEANING,
            };
            self.forbid([Node::Expr(&rule.body)], phase, report);
        }
    }

    fn forbid<'a>(
        &self,
        nodes: impl IntoIterator<Item = Node<'a>>,
        Phase(place, forbidden, help): Phase,
        report: &mut Report,
    ) {
        let effects_of =
            |found: &Use| found.callee.map_or(found.effects, |callee| self.effects(Owner::Function(callee)));
        let mut reported: Option<Span> = None;
        for found in uses(nodes) {
            let is_within =
                reported.is_some_and(|outer| outer.start <= found.span.start && found.span.end <= outer.end);
            let Some(effect) =
                (effects_of(&found) & forbidden).iter().next().filter(|_| !report.is_full() && !is_within)
            else {
                continue;
            };
            let action = match effect {
                Effects::EMITS => "emit ops",
                Effects::DECLINES => "decline",
                Effects::MEANS => "speak of the values of the running program",
                _ => "report findings",
            };
            let mut error = Diagnostic::error(found.span, format!("{place} cannot {action}"));
            let (mut cause, mut seen) = (&found, BTreeSet::new());
            while let Some(callee) = cause.callee.filter(|&callee| seen.insert(callee)) {
                let inner =
                    self.0[&Owner::Function(callee)].uses.iter().filter(|inner| effects_of(inner).contains(effect));
                match inner
                    .min_by_key(|inner| inner.callee.is_some())
                    .filter(|inner| !report.sources.is_prelude(inner.span))
                {
                    Some(inner) => cause = inner,
                    None => break,
                }
            }
            if cause.span != found.span {
                error = error.related(cause.span, "it does so here");
            }
            report.add(if help.is_empty() { error } else { error.help(help) });
            reported = Some(found.span);
        }
    }
}

/// A part of a rule: its name in messages, what it may not do, and the remedy.
struct Phase(&'static str, Effects, &'static str);
