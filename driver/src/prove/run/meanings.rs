//! What the ops of the graph compute, by their meanings.

use meliorate_dsl::syntax::ast::Caveat;
use meliorate_dsl::typed::{Build, Label};
use meliorate_tables::Part;

use super::graph::{Held, NodeId, Shape, ValueId};
use super::{Done, Run, Scalar, Val, outside};
use crate::prove::logic::{FALSE, Operator, Sort, TRUE, Term};

/// When an op does not give the value that its meaning computes.
#[derive(Clone, Copy)]
pub struct Caveats {
    pub undefined: Term,
    pub poison: Term,
    pub unspecified: Term,
}

impl Caveats {
    pub const NONE: Caveats = Caveats { undefined: FALSE, poison: FALSE, unspecified: FALSE };
}

impl<'p> Run<'p> {
    pub(super) fn caveat(&mut self, caveat: Caveat, condition: Term) {
        let Some((caveats, _)) = &mut self.meaning else { return };
        let own = match caveat {
            Caveat::Undefined => &mut caveats.undefined,
            Caveat::Poison => &mut caveats.poison,
            Caveat::Unspecified => &mut caveats.unspecified,
        };
        let here = self.terms.and(self.guard, condition);
        *own = self.terms.or(*own, here);
    }

    pub(super) fn held(&mut self, value: ValueId) -> Done<Held> {
        let value = self.graph.resolved(value);
        if let Shape::Result(node) = self.graph.values[value].shape {
            self.run_op(node)?;
        }
        if let Some(held) = self.graph.values[value].held {
            return Ok(held);
        }
        let scalar = self.scalar(self.type_of(value))?;
        let width = self.width(scalar);
        let held = match self.graph.values[value].shape {
            Shape::Constant(Some(attribute)) => {
                let term = self.content(attribute)?;
                let term = if scalar.is_float() { term } else { self.terms.apply(Operator::Signed(width), &[term]) };
                Held { term, poison: FALSE }
            }
            Shape::Constant(None) => Held { term: self.unknown(scalar, width), poison: TRUE },
            Shape::Open => Held { term: self.unknown(scalar, width), poison: self.terms.variable(Sort::Bool) },
            _ => return outside("a meaning reads the result of its own op"),
        };
        Ok(*self.graph.values[value].held.insert(held))
    }

    /// Runs the meaning of an op, once, after those of its operands.
    pub(super) fn run_op(&mut self, node: NodeId) -> Done<()> {
        if std::mem::replace(&mut self.graph.nodes[node].is_run, true) {
            return Ok(());
        }
        for operand in self.listed(node, Part::Operand) {
            if let Shape::Result(inner) = self.graph.values[operand].shape {
                self.run_op(inner)?;
            }
        }
        let (is_built, span) = (self.graph.nodes[node].is_built, self.span);
        let outer = self.meaning.replace((Caveats::NONE, is_built));
        let results = self.framed(|own| own.results_of(node));
        let (caveats, _) = std::mem::replace(&mut self.meaning, outer).unwrap_or((Caveats::NONE, false));
        self.span = span;
        for (result, Held { term, poison }) in results? {
            self.graph.values[result].held = Some(Held { term, poison: self.terms.or(poison, caveats.poison) });
        }
        let side = &mut self.sides[usize::from(is_built)];
        side.undefined = self.terms.or(side.undefined, caveats.undefined);
        let unspecified = self.terms.unless(caveats.unspecified, caveats.poison);
        side.unspecified = self.terms.or(side.unspecified, unspecified);
        Ok(())
    }

    fn results_of(&mut self, node: NodeId) -> Done<Vec<(ValueId, Held)>> {
        let meaning = self.setting.meanings[&self.graph.nodes[node].op];
        if !self.is_well_typed(node) {
            self.decline_if(TRUE)?;
        }
        self.head(meaning, Val::Op(node))?;
        let given = match self.evaluate(&meaning.body)? {
            Val::List(items) => items.to_vec(),
            one => vec![one],
        };
        let results = self.listed(node, Part::Result);
        if results.len() != given.len() {
            return outside(format!("the meaning of `{}` gives a wrong number of results", self.definition(node).name));
        }
        results.into_iter().zip(given).map(|(result, value)| Ok((result, self.result(result, value)?))).collect()
    }

    /// What a meaning gave, in the type of its op's result.
    fn result(&mut self, result: ValueId, given: Val<'p>) -> Done<Held> {
        let (ty, mut poison) = (self.type_of(result), FALSE);
        let (fits, term) = match given {
            Val::Value(value) => {
                let held = self.held(value)?;
                poison = held.poison;
                (self.types.unify(ty, self.type_of(value)), held.term)
            }
            Val::Bool(truth) => {
                let bit = self.types.of(Scalar::Int(1));
                (self.types.unify(ty, bit), self.terms.bit(truth))
            }
            Val::Float(float) => {
                let own = self.types.of(Scalar::Float(self.terms.format(float)));
                (self.types.unify(ty, own), float)
            }
            Val::Int(number) => {
                let scalar = self.scalar(ty)?;
                let operator = match scalar {
                    Scalar::Float(format) => Operator::FromBits(format),
                    _ => Operator::Signed(self.width(scalar)),
                };
                (true, self.terms.apply(operator, &[number]))
            }
            _ => (false, FALSE),
        };
        self.decline_if((!fits).into())?;
        Ok(Held { term, poison })
    }

    /// Builds an op, and runs it.
    pub(super) fn build(&mut self, build: &'p Build) -> Done<NodeId> {
        let (span, mut types) = (self.span, None);
        let (op, mut fields) = match &build.original {
            Some(original) => {
                let Val::Op(node) = self.evaluate(original)? else { return outside("it copies an unknown op") };
                self.settle(node);
                types = Some(Vec::from_iter(self.listed(node, Part::Result).iter().map(|&own| self.type_of(own))));
                let kept = self.definition(node).fields.iter().map(|field| match field.kind {
                    meliorate_tables::FieldKind::Listed(Part::Result, _) => Ok(None),
                    _ => self.field(node, &field.name).map(Some),
                });
                let kept = kept.collect::<Done<_>>()?;
                (self.graph.nodes[node].op, kept)
            }
            None => (build.ops.ops[0], vec![None; self.setting.program.ops[build.ops.ops[0]].fields.len()]),
        };
        let definition = &self.setting.program.ops[op];
        if !self.setting.meanings.contains_key(&op) {
            return outside(format!("`{}` has no meaning", definition.name));
        }
        for (label, argument) in &build.arguments {
            if let Label::Field(name) = label
                && let Some(position) = definition.field_index(name)
            {
                fields[position] = Some(self.evaluate(argument)?).filter(|value| !matches!(value, Val::None));
            }
        }
        if let Some(given) = &build.results {
            let given = self.evaluate(given)?;
            types = Some(given.items().iter().map(Val::as_type).collect::<Done<_>>()?);
        }
        let node = self.node(op, fields, true)?;
        (self.span, self.graph.building) = (span, span);
        if let (Some(types), results) = (types, self.listed(node, Part::Result)) {
            self.fault_if((types.len() != results.len()).into(), "it gives an op a wrong number of results")?;
            results.into_iter().zip(types).for_each(|(result, ty)| self.graph.values[result].ty = ty);
        }
        self.run_op(node).map(|()| node)
    }
}
