//! Which rules do the same for all ops of one name, attributes and types, and which functions do for all values of one
//! type, so that the runtime can replay them.
//!
//! A built-in that touches the IR is taken to reach and to inspect anything, unless the prelude marks it `local` (it does
//! neither) or `blind` (it does not inspect).

use meliorate_tables::Locality;

use super::{Analysis, Effects, Owner};
use crate::resolve::{FunctionId, RuleId};
use crate::typed::{ExprKind, FunctionBody, Node, PatternKind, Program, Ty};

const ANYTHING: Effects = Effects::REACHES.union(Effects::INSPECTS);

/// What some nodes do themselves, without the functions of the rules that they call.
pub(super) fn effects(nodes: Vec<Node>, program: &Program) -> Effects {
    let holds_ir = |ty: &Ty| {
        program.holds(ty, |own| {
            matches!(own, Ty::Value | Ty::Values | Ty::Outcome | Ty::Op(_) | Ty::Block | Ty::Generic(_))
        })
    };
    let anything_if = |holds: bool| if holds { ANYTHING } else { Effects::empty() };
    let call = |id: FunctionId, generics: &[Ty]| {
        let function = &program.functions[id];
        let FunctionBody::Builtin(_, _, words) = &function.body else { return Effects::empty() };
        let has = |wanted: &[&str]| words.iter().any(|word| wanted.contains(&word.as_str()));
        let types = function.parameters.iter().map(|(_, ty)| ty).chain([&function.result]);
        let touches_ir = has(&["emits", "reads", "reports"])
            || types.map(|ty| ty.substitute(&function.generics, generics)).any(|ty| holds_ir(&ty));
        if has(&["blind"]) { Effects::REACHES } else { anything_if(touches_ir && !has(&["local"])) }
    };
    let own = |node: Node| match node {
        Node::Let(_) | Node::Clause(_) => Effects::empty(),
        Node::Pattern(pattern) => match &pattern.kind {
            PatternKind::View(view, _) => call(*view, &[]),
            PatternKind::Op(_) => anything_if(!matches!(pattern.ty.required(), Ty::Op(_))),
            PatternKind::Same(..) | PatternKind::Equal(_) => anything_if(holds_ir(&pattern.ty)),
            _ => Effects::empty(),
        },
        Node::Expr(expression) => match &expression.kind {
            ExprKind::Call(callee, generics, _) => call(*callee, generics),
            // A comparison with `none` or `[]` looks at no value.
            ExprKind::Operator(_, operands) => anything_if(operands.iter().all(|own| holds_ir(&own.uncoerced().ty))),
            ExprKind::Template(parts) | ExprKind::Parse(parts) => {
                anything_if(parts.iter().any(|own| holds_ir(&own.ty)))
            }
            ExprKind::Build(build) if build.original.is_some() => ANYTHING,
            ExprKind::Build(build) if !build.regions.is_empty() => Effects::REACHES,
            ExprKind::At(_) => Effects::REACHES,
            ExprKind::Declare(_) => Effects::REACHES | Effects::ESCAPES,
            _ => Effects::empty(),
        },
    };
    Node::all(nodes).map(own).collect()
}

/// A function that builds and calls less often than this is as quick to run as to replay.
const WORTH_REPLAYING: usize = 3;

impl Analysis {
    /// Whether a function builds several ops, and the same for all values of one type.
    pub fn is_replayed(&self, id: FunctionId, program: &Program) -> bool {
        let (function, effects) =
            (&program.functions[id], |id: FunctionId| self.behaviour.effects(Owner::Function(id)));
        let FunctionBody::Code(_, body) = &function.body else { return false };
        let has_no_key = |ty: &Ty| matches!(ty, Ty::Op(_) | Ty::Block | Ty::Body(_) | Ty::Generic(_));
        let weight = |node: Node| match node {
            Node::Expr(expression) => match expression.kind {
                ExprKind::Build(_) => 1,
                ExprKind::Call(callee, ..) => usize::from(effects(callee).contains(Effects::EMITS)),
                ExprKind::For(_) | ExprKind::Fold(_) => WORTH_REPLAYING - 1,
                _ => 0,
            },
            _ => 0,
        };
        effects(id).contains(Effects::EMITS)
            && !effects(id).intersects(ANYTHING | Effects::SHARES)
            && (function.result == Ty::Value || function.result == Ty::List(Ty::Value.into()))
            && !function.parameters.iter().any(|(_, ty)| program.holds(ty, has_no_key))
            && Node::all([Node::Expr(body)]).map(weight).sum::<usize>() >= WORTH_REPLAYING
    }

    pub fn locality(&self, id: RuleId, program: &Program) -> Locality {
        let rule = &program.rules[id];
        let head = self.behaviour.effects_of(rule.head().collect(), program);
        let body = self.behaviour.effects_of(vec![Node::Expr(&rule.body)], program);
        let matches_locally = rule.parent.is_none() && !head.intersects(ANYTHING);
        Locality {
            matches_locally,
            is_local: matches_locally && !body.intersects(ANYTHING),
            shares: body.contains(Effects::SHARES),
            may_fuse: !body.intersects(Effects::INSPECTS | Effects::SHARES),
            escapes: rule.parent.is_some() || (head | body).contains(Effects::ESCAPES),
        }
    }
}
