//! Families of ops.
//!
//! Rules are checked against the members from the dialects in use. A family by trait also has every other op with the
//! trait, if that op has all that the rules ask of the family.

use std::collections::BTreeSet;

use super::Inferrer;
use crate::base::Diagnostic;
use crate::ods;
use crate::resolve::FamilyId;
use crate::syntax::ast::{Member, Text};
use crate::typed::{OpId, OpSet, Ty};

/// What a rule takes for granted of a family's ops.
pub enum Need {
    /// A field that can be read as this type.
    Field(String, Ty),
    /// A field of just this type.
    Argument(String, Ty),
    OneResult,
    /// Two operands that commute.
    Commutes,
    /// A definition, to copy it by.
    Definition,
    /// That it is one of the known members.
    Closed,
}

impl Inferrer<'_> {
    pub(super) fn need(&mut self, set: &OpSet, need: impl Fn() -> Need) {
        self.needs.extend(set.open.iter().map(|&family| (family, need())));
    }

    pub(super) fn family(&mut self, family: FamilyId) -> Option<OpSet> {
        let mut set = OpSet::default();
        for member in &self.items.families[family].members {
            set = set.union(&match member {
                Member::Op(name) if name.text.contains('.') => OpSet::of(self.resolve_op(&name.text, name.span)?),
                Member::Op(name) => match self.item_type(&name.text, name.span) {
                    Some(Ty::Op(Some(members))) => members,
                    Some(Ty::Error) => return None,
                    _ => {
                        self.error(name.span, format!("no family of ops named `{}` stands before this one", name.text));
                        return None;
                    }
                },
                Member::Trait(name) => OpSet { ops: self.having(name)?.into(), open: [family].into() },
            });
        }
        Some(set)
    }

    /// The ops with a trait among those in use, or else among those of the first dialect that has any.
    fn having(&mut self, name: &Text) -> Option<Vec<OpId>> {
        let known =
            Vec::from_iter(self.dialects.known().filter(|op| op.has_trait(&name.text)).map(|op| op.name.clone()));
        if !known.is_empty() {
            return known.iter().map(|op| self.resolve_op(op, name.span)).collect();
        }
        let others = self.others_having(&name.text, 1);
        if others.is_empty() && !self.items.is_partial {
            let known: BTreeSet<&String> = self.dialects.known().flat_map(|op| &op.traits).collect();
            let message = format!("no op has the trait or interface `{}`", name.text);
            self.report.add(Diagnostic::error(name.span, message).suggest(&name.text, known));
        }
        Some(others).filter(|others| !others.is_empty())
    }

    /// The ops with a trait in that many of the installed dialects that are not in use.
    fn others_having(&mut self, name: &str, dialects: usize) -> Vec<OpId> {
        let holders = ods::holders_of(name).into_iter().flat_map(|(holders, _)| holders);
        let holders = Vec::from_iter(holders.filter(|holder| !self.dialects.used.contains(holder)).take(dialects));
        let mut ops = Vec::new();
        for dialect in holders.iter().filter_map(|holder| ods::installed(holder).ok()?) {
            ops.extend(
                dialect.ops.values().filter(|op| op.has_trait(name)).map(|op| self.intern_op(op, &dialect.enums)),
            );
        }
        ops
    }

    /// Adds the ops of other dialects, now that all that the rules ask is known.
    pub(super) fn close_families(&mut self) {
        let needs = std::mem::take(&mut self.needs);
        for (family, item) in self.items.families.iter().filter(|_| !self.report.has_errors()).collect::<Vec<_>>() {
            let needs = Vec::from_iter(needs.iter().filter(|(own, _)| *own == family).map(|(_, need)| need));
            for name in item
                .members
                .iter()
                .filter_map(|member| if let Member::Trait(name) = member { Some(&name.text) } else { None })
            {
                let in_use =
                    self.dialects.loaded.values().flatten().find_map(|dialect| dialect.traits.get(name).cloned());
                match in_use.unwrap_or_else(|| ods::holders_of(name)?.1) {
                    Some(test) if needs.is_empty() => self.program.families[family].tests.push(test),
                    _ => {
                        let mut others = self.others_having(name, usize::MAX);
                        others.retain(|&op| needs.iter().all(|need| self.meets(op, need)));
                        self.program.families[family].others.extend(others);
                    }
                }
            }
        }
    }

    fn meets(&self, op: OpId, need: &Need) -> bool {
        match need {
            Need::Field(name, ty) => self.program.field_type(op, name).is_some_and(|own| own.fits(ty)),
            Need::Argument(name, ty) => self.program.field_type(op, name).as_ref() == Some(ty),
            Need::OneResult => self.program.ops[op].has_one_result(),
            Need::Commutes => self.program.ops[op].commutes(),
            Need::Definition => true,
            Need::Closed => false,
        }
    }
}
