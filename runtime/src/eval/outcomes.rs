//! What every driver does with a rewrite that is built: check it, and replace the root.

use std::fmt::Write;

use meliorate_tables::Driver;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use super::Cx;
use crate::mlir::{Op, Trait, Value};
use crate::value::{Done, Val, fault};

impl Cx<'_> {
    /// Checks a rewrite. It is true if the root is to be replaced.
    #[inline]
    pub(crate) fn finish(&mut self, outcome: Val) -> Done<bool> {
        let is_replaced = self.rewriter.take_outcome(outcome, |op| self.converter.forget(op))?;
        self.shares.clear();
        let (results, values) = (self.rewriter.root.results(), &self.rewriter.edit.values);
        if is_replaced
            && (self.setup.is(Driver::Retype) || !results.map(Value::ty).eq(values.iter().map(|value| value.ty())))
        {
            self.share_out()?;
        }
        self.rewriter.settle(is_replaced, |ghost| _ = self.converter.stand_ins.remove(&ghost))?;
        if self.reporter.observer.is_some() && (is_replaced || self.rewriter.edit.is_change()) {
            self.trace(is_replaced);
        }
        Ok(is_replaced)
    }

    /// Finds which values go to which result: those of its new types, or else one of its own.
    fn share_out(&mut self) -> Done {
        let (root, given, mut taken) = (self.rewriter.root, self.rewriter.edit.values.len(), 0);
        let (converts, may_stay) = (self.setup.is(Driver::Conversion), !self.setup.is(Driver::Retype));
        let is_plain = given == root.result_count();
        for result in root.results().filter(|result| given > 0 || result.newest_use().is_some()) {
            let stays = self.rewriter.edit.values.get(taken).is_some_and(|value| value.ty() == result.ty());
            let types = match converts {
                true if !(stays && is_plain) => self.types_for(result.ty())?,
                false if !may_stay => [self.converted_type(result)?].into_iter().collect(),
                _ => [result.ty()].into_iter().collect(),
            };
            let rest = &self.rewriter.edit.values[taken..];
            let fits = rest.iter().take(types.len()).map(|value| value.ty()).eq(types.iter().copied());
            let share = match rest.first() {
                _ if fits => types.len(),
                _ if stays && may_stay => 1,
                _ if given == 0 => return fault("it gives no replacement, but the op's result is used"),
                Some(found) if is_plain || types.len() != 1 => {
                    let (old, new) =
                        (result.ty(), Vec::from_iter(types.iter().map(|ty| format!("`{ty}`"))).join(" and "));
                    let change = if types[..] == [old] { String::new() } else { format!(", which becomes {new},") };
                    return fault(format_args!(
                        "it replaces a result of type `{old}`{change} with a value of type `{}`",
                        found.ty()
                    ));
                }
                _ => usize::MAX - taken,
            };
            taken += share;
            self.shares.push(share);
            if taken > given {
                break;
            }
        }
        if taken != given {
            return fault(format_args!("it gives {given} values, but the op has {} results", root.result_count()));
        }
        if given == 0 {
            self.shares = vec![0; root.result_count()];
        }
        Ok(())
    }

    /// Replaces the root if it is to be, and erases what the rule has doomed. `notice` sees each op before it goes.
    #[inline]
    pub(crate) fn conclude(&mut self, is_replaced: bool, mut notice: impl FnMut(Op)) {
        let mut values = SmallVec::<[Option<Value>; 2]>::new();
        if is_replaced && self.shares.is_empty() {
            self.rewriter.edit.values.iter().for_each(|&value| values.push(Some(value)));
        } else if is_replaced {
            self.cast_shares(&mut values);
        }
        if self.rewriter.driver.is_some() {
            self.rewriter.announce(self.rewriter.edit.created.iter().copied().chain(self.converter.casts.iter()));
        }
        let is_plain = self.selector.treatment(self.rewriter.root).is_plain;
        let mut notice = |op: Op| {
            self.converter.forget(op);
            notice(op);
        };
        if is_replaced {
            self.rewriter.replace_root(values.iter().copied(), is_plain, &mut notice);
        }
        self.rewriter.erase_doomed(notice);
    }

    /// The value for each result, cast back to its type.
    fn cast_shares(&mut self, out: &mut SmallVec<[Option<Value>; 2]>) {
        let (root, values) = (self.rewriter.root, std::mem::take(&mut self.rewriter.edit.values));
        // MLIR's drivers take a value for every result, or for none.
        let is_needed = self.rewriter.driver.is_some() && root.results().any(|result| result.newest_use().is_some());
        let mut rest = &values[..];
        for (result, &share) in root.results().zip(&self.shares) {
            let own = rest.split_off(..share).unwrap_or_default();
            out.push(match (own, root.block()) {
                ([only], _) if only.ty() == result.ty() && (is_needed || self.rewriter.driver.is_none()) => Some(*only),
                (_, Some(block)) if is_needed || result.newest_use().is_some() => {
                    Some(self.converter.cast_back(&mut self.rewriter, own, result, (block, Some(root))))
                }
                _ => None,
            });
        }
        self.rewriter.edit.values = values;
    }

    /// Logs a rewrite that is built and checked, while its root is still there.
    #[cold]
    fn trace(&self, is_replaced: bool) {
        let Some(observer) = self.reporter.observer.filter(|observer| observer.traces()) else { return };
        let (root, edit) = (self.rewriter.root, &self.rewriter.edit);
        let Some(rule) = self.setup.tables.rules.get(self.rule) else { return };
        let is_new: FxHashSet<&Op> = edit.created.iter().collect();
        let scope = root.ancestors().skip(1).find(|op| op.has(Trait::IsolatedFromAbove)).unwrap_or(self.setup.anchor);
        let is_outermost = |op: &Op| op.parent().is_some_and(|parent| !is_new.contains(&parent)) && op.is_within(scope);
        let ops = Vec::from_iter(
            is_replaced.then_some(root).into_iter().chain(edit.created.iter().copied().filter(is_outermost)),
        );
        let (texts, names) = Op::print_within(scope, &ops, &edit.values);
        let mut diff = format!("{}: {} ({})\n", root.location(), rule.name, rule.place);
        for (op, text) in ops.iter().zip(texts) {
            diff.extend(text.lines().map(|line| format!("{} {line}\n", if *op == root { '-' } else { '+' })));
        }
        if !names.is_empty() {
            let _ = writeln!(diff, "= {}", names.join(", "));
        }
        observer.write(&diff);
    }
}
