//! The built-ins on types, attributes, values and lists that a proof follows.

use meliorate_tables::Part;

use super::graph::{Shape, ValueId};
use super::types::TypeId;
use super::{Done, Run, Scalar, Stop, Val, outside};
use crate::prove::logic::{FALSE, Operator, Range, Sort, Term};

fn list<'p>(items: impl IntoIterator<Item = Val<'p>>) -> Val<'p> {
    Val::List(items.into_iter().collect())
}

impl<'p> Run<'p> {
    pub(super) fn builtin(&mut self, name: &str, arguments: &[Val<'p>]) -> Done<Val<'p>> {
        Ok(match (name, arguments) {
            ("parse_type", [Val::Text(text)]) => self.type_named(text)?,
            ("integer", [width]) => self.type_named(&format!("i{}", self.small(width)?))?,
            ("type_element", [ty]) => ty.clone(),
            ("type_shape", _) => return self.fault("it takes the shape of a scalar"),
            ("bits_of", &[Val::Type(ty)]) => {
                let scalar = self.scalar(ty)?;
                let width = self.width(scalar);
                Val::Int(self.terms.number(width))
            }
            ("int_attr", &[Val::Int(number), Val::Type(ty)]) => {
                let width = match self.scalar(ty)? {
                    Scalar::Int(width) => width,
                    Scalar::Index => 64,
                    Scalar::Float(_) => return self.fault("it makes an integer of a float type"),
                };
                self.must_fit(number, width)?;
                Val::Attr(self.graph.attribute(ty, Some(self.terms.apply(Operator::Signed(width), &[number]))))
            }
            ("float_attr", [_, _]) => {
                let float = self.builtin("rounded", arguments)?;
                self.builtin("ieee_attr", &[float])?
            }
            ("zero_attr", [ty @ Val::Type(own)]) => {
                let (zero, scalar) = (self.terms.number(0), self.scalar(*own)?);
                let zero = if scalar.is_float() {
                    self.builtin("ieee_from_bits", &[Val::Int(zero), ty.clone()])?.term()?
                } else {
                    zero
                };
                Val::Attr(self.graph.attribute(*own, Some(zero)))
            }
            ("ieee_type", &[Val::Float(float)]) => Val::Type(self.types.of(Scalar::Float(self.terms.format(float)))),
            ("ieee_attr", &[Val::Float(float)]) => {
                Val::Attr(self.graph.attribute(self.types.of(Scalar::Float(self.terms.format(float))), Some(float)))
            }
            ("attr_type", &[Val::Attr(attribute)]) => Val::Type(self.graph.attributes[attribute].0),
            ("attr_type", _) => Val::None,
            ("value_type", &[Val::Value(value)]) => Val::Type(self.type_of(value)),
            ("value_is_poison", &[Val::Value(value)]) => Val::Bool(self.held(value)?.poison),
            ("value_users", &[Val::Value(value)]) => Val::Users(self.uses(value)),
            ("len", &[Val::Users(count)]) => Val::Int(count),
            ("op_op_name", &[Val::Op(node)]) => Val::Text(self.definition(node).name.as_str().into()),
            ("op_operands", &[Val::Op(node)]) => {
                self.settle(node);
                list(self.listed(node, Part::Operand).into_iter().map(Val::Value))
            }
            ("op_results", &[Val::Op(node)]) => list(self.listed(node, Part::Result).into_iter().map(Val::Value)),
            ("op_types", [_]) => {
                let results = self.builtin("op_results", arguments)?;
                self.builtin("types_of", &[results])?
            }
            ("op_type", [_]) => match self.builtin("op_types", arguments)?.items() {
                [only] => only.clone(),
                _ => return self.fault("it takes the type of an op that does not have one result"),
            },
            ("types_of", [values]) => self.map("value_type", values)?,
            ("convert", &[Val::Type(ty)]) => Val::Type(self.converted_type(ty)?),
            ("convert_all", [types]) => self.map("convert", types)?,
            ("converted", &[Val::Value(value)]) => Val::Value(self.converted(value)?),
            ("converted_all", [values]) => self.map("converted", values)?,
            _ => match self.numeric(name, arguments)? {
                Some(value) => value,
                None => self.on_lists(name, arguments)?,
            },
        })
    }

    fn map(&mut self, name: &str, items: &Val<'p>) -> Done<Val<'p>> {
        let each = items.items().iter().map(|item| self.builtin(name, std::slice::from_ref(item)));
        each.collect::<Done<_>>().map(Val::List)
    }

    fn on_lists(&mut self, name: &str, arguments: &[Val<'p>]) -> Done<Val<'p>> {
        const NO_ITEM: &str = "it takes an item that a list does not have";
        let items = arguments.first().map_or(Ok(&[][..]), |first| self.list(first))?;
        Ok(match (name, arguments) {
            ("len", _) => Val::Int(self.terms.number(items.len())),
            ("first", _) => items.first().cloned().unwrap_or(Val::None),
            ("item", [_, position]) => match items.get(self.small(position)? as usize) {
                Some(item) => item.clone(),
                None => return self.fault(NO_ITEM),
            },
            ("slice", [_, start, end]) => match items.get(self.small(start)? as usize..self.small(end)? as usize) {
                Some(part) => Val::List(part.into()),
                None => return self.fault(NO_ITEM),
            },
            ("reverse", _) => list(items.iter().rev().cloned()),
            ("flatten", _) => list(items.iter().flat_map(Val::items).cloned()),
            ("repeat", [item, count]) => list((0..self.small(count)?).map(|_| item.clone())),
            ("zip", [_, others]) if items.len() != others.items().len() => return self.fault(NO_ITEM),
            ("zip", [_, others]) => list(items.iter().zip(others.items()).map(|(a, b)| list([a.clone(), b.clone()]))),
            ("enumerate", _) => {
                list((0..).zip(items).map(|(place, item)| list([Val::Int(self.terms.number(place)), item.clone()])))
            }
            ("known", _) if items.iter().any(|item| matches!(item, Val::None)) => Val::None,
            ("known", [all]) => all.clone(),
            ("all", _) => Val::Bool(self.every(items, |_, item| item.term())?),
            ("any", _) => Val::Bool(items.iter().try_fold(FALSE, |any, item| Ok(self.terms.or(any, item.term()?)))?),
            ("contains", [_, wanted]) => {
                let each = items.iter().map(|item| self.equal(item, wanted).map(Val::Bool)).collect::<Done<_>>()?;
                self.on_lists("any", &[Val::List(each)])?
            }
            _ => {
                let field =
                    ["value", "op", "block", "type"].iter().find_map(|own| name.strip_prefix(own)?.strip_prefix('_'));
                return outside(format!("it uses `{}`", field.unwrap_or(name)));
            }
        })
    }

    /// How many uses a value has.
    pub(super) fn uses(&mut self, value: ValueId) -> Term {
        let value = self.graph.resolved(value);
        *self.graph.values[value].uses.get_or_insert_with(|| self.terms.variable(Sort::Int(Range::unsigned(16))))
    }

    pub(super) fn converted_type(&mut self, ty: TypeId) -> Done<TypeId> {
        for &rule in self.setting.type_rules {
            let rule = &self.setting.program.rules[rule];
            let found = self.framed(|own| {
                let matches = own.matches(&rule.pattern, Val::Type(ty))?;
                let passes = own.decide(matches) && {
                    let passes = own.clauses(&rule.clauses)?;
                    own.decide(passes)
                };
                passes.then(|| own.evaluate(&rule.body)).transpose()
            })?;
            if let Some(found) = found {
                return found.as_type();
            }
        }
        Ok(ty)
    }

    /// Whether two types hold the same numbers, as `index` does with the integer of its width.
    pub(super) fn are_alike(&mut self, one: TypeId, other: TypeId) -> Done<bool> {
        let (one, other) = (self.scalar(one)?, self.scalar(other)?);
        Ok(one == other || !one.is_float() && !other.is_float() && self.width(one) == self.width(other))
    }

    fn converted(&mut self, value: ValueId) -> Done<ValueId> {
        let (old, new) = (self.type_of(value), self.converted_type(self.type_of(value))?);
        if self.scalar(old)? == self.scalar(new)? {
            return Ok(value);
        } else if !self.are_alike(old, new)? {
            return Err(Stop::Outside("its pass changes what a type holds".into()));
        }
        let (held, converted) = (self.held(value)?, self.graph.value(new, Shape::Open));
        self.graph.values[converted].held = Some(held);
        self.graph.values[converted].name = self.graph.values[self.graph.resolved(value)].name.clone();
        Ok(converted)
    }
}
