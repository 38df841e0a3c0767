//! Giving new types to what an op or a block passes on.

use super::Cx;
use crate::convert::flow::{controls_of, passes_values_on};
use crate::convert::{Conversion, Values};
use crate::mlir::{Block, Op, Trait, Type, Value};
use crate::value::{Done, Val};

impl Cx<'_> {
    /// Converts the operands at the positions that pass a test.
    fn convert_operands(&mut self, op: Op, is_passed: impl Fn(usize) -> bool) -> Done<Vec<usize>> {
        let (mut counts, mut values) = (Vec::new(), Values::new());
        for (position, operand) in op.operands().enumerate() {
            let before = values.len();
            if is_passed(position) {
                self.push_converted(operand, &mut values)?
            } else {
                values.push(operand)
            }
            counts.push(values.len() - before);
        }
        op.expand_operands(&counts, &values);
        Ok(counts)
    }

    /// Converts the arguments of a block, other than its counters. It is true if any changes.
    fn convert_arguments(&mut self, block: Block, counters: &[Value]) -> Done<bool> {
        let arguments = self.rewriter.live_arguments(block);
        let types = |&own: &Value| {
            Ok(if counters.contains(&own) { vec![own.ty()] } else { self.types_for(own.ty())?.into_vec() })
        };
        let (types, start) = (arguments.iter().map(types).collect::<Done<Vec<_>>>()?, block.first());
        self.rewriter.retype_arguments(block, &types, |rewriter, parts, old| {
            self.converter.cast_back(rewriter, parts, old, (block, start))
        });
        Ok(arguments.iter().zip(&types).any(|(old, types)| types[..] != [old.ty()]))
    }

    pub(super) fn convert_block(&mut self, block: Block) -> Done {
        if self.convert_arguments(block, &[])? {
            for branch in indexmap::IndexSet::<Op>::from_iter(block.predecessors()) {
                let passed = branch.passed_operands(Some(block));
                self.convert_operands(branch, |position| passed.contains(&position))?;
            }
        }
        Ok(())
    }

    /// A loop's bounds and counters change together, if the loop can count in the new type.
    fn can_count_converted(&mut self, op: Op, controls: &[usize]) -> Done<bool> {
        let old = Vec::from_iter(op.operands());
        for &position in controls {
            if let Conversion::One(_) = self.conversion(old[position].ty())? {
                op.set_operand(position, self.converted(old[position])?);
            }
        }
        let can_count = !op.operands().eq(old.iter().copied()) && op.quietly_verifies(false);
        controls.iter().for_each(|&position| op.set_operand(position, old[position]));
        Ok(can_count)
    }

    /// Builds the root with the new types, and gives the results. It gives nothing if the op cannot have them.
    pub(super) fn retype_root(&mut self) -> Done<Option<Values>> {
        let root = self.rewriter.root;
        let (mut controls, mut counters) = controls_of(root);
        if root.has(Trait::Loop) && !counters.is_empty() && self.can_count_converted(root, &controls)? {
            (controls, counters) = Default::default();
        }
        let results = root.results().map(|result| self.types_for(result.ty())).collect::<Done<Vec<_>>>()?;
        if let (true, [types]) = (root.has(Trait::Select), &results[..])
            && types.len() != 1
        {
            return self.select_each(root, types).map(Some);
        }
        let signature = root.signature().map(|old| self.convert(old).map(|new| (old, new))).transpose()?;
        if signature.is_some_and(|(old, new)| !(root.set_signature(new) && root.set_signature(old))) {
            return Ok(None);
        }
        let op = self.rewriter.reshape_root(&Vec::from_iter(results.iter().flatten().copied()))?;
        let call = op.call_arguments().unwrap_or_default();
        let operands = self.convert_operands(op, |position| !controls.contains(&position))?;
        let mut counts = (operands[call].to_vec(), Vec::from_iter(results.iter().map(|types| types.len())));
        if let Some((old, new)) = signature
            && let Some((inputs, results)) = old.function_parts()
        {
            let mut count =
                |types: Vec<Type>| types.into_iter().map(|ty| Ok(self.types_for(ty)?.len())).collect::<Done<Vec<_>>>();
            counts = (count(inputs)?, count(results)?);
            op.set_signature(new);
        }
        op.expand_attributes(&counts.0, &counts.1);
        op.blocks().try_for_each(|block| self.convert_arguments(block, &counters).map(drop))?;
        self.converter.finished = Some(op);
        Ok(Some(op.results().collect()))
    }

    /// A choice between values of several parts is one for each part.
    fn select_each(&mut self, select: Op, types: &[Type]) -> Done<Values> {
        let mut operands = Values::from_iter(select.operand(0));
        select.operands().skip(1).try_for_each(|choice| self.push_converted(choice, &mut operands))?;
        let part = |(position, &ty): (usize, &Type)| {
            let own = [operands[0], operands[1 + position], operands[1 + types.len() + position]];
            Ok(self.rewriter.copy(select, &own, &[ty], &mut self.store)?.results().collect::<Values>())
        };
        Ok(types.iter().enumerate().map(part).collect::<Done<Vec<_>>>()?.concat().into())
    }

    /// A type of an op that cannot stay as it is, and why it cannot change either if that is so.
    pub(crate) fn outdated_type(&mut self, op: Op) -> Done<Option<(Type, Option<String>)>> {
        let mut outdated = None;
        for ty in op.operands().chain(op.defined_values()).map(Value::ty).chain(op.signature()) {
            match self.conversion(ty)? {
                Conversion::One(new) if new == ty => {}
                _ if self.rewriter.is_cast(op) => break,
                Conversion::Declined(_) => return Ok(Some((ty, self.obstacle(ty)?))),
                _ => outdated = Some((ty, None)),
            }
        }
        Ok(outdated)
    }

    /// Does what `signatures;` does for an op. It is false if that is nothing.
    pub(crate) fn pass_new_types(&mut self, op: Op) -> Done<bool> {
        self.begin(op);
        self.rewriter.start();
        // No rule is to blame for a fault.
        (self.rule, self.has_matched) = (usize::MAX, true);
        let Some(values) = passes_values_on(op).then(|| self.retype_root()).transpose()?.flatten() else {
            return Ok(false);
        };
        let outcome = Val::List(self.store.list(values)?.0);
        self.finish(outcome).inspect(|&is_replaced| self.conclude(is_replaced, drop))
    }

    /// Whether `signatures;` would change anything but what controls an op.
    pub(crate) fn passes_outdated_values(&mut self, op: Op) -> Done<bool> {
        let (controls, counters) = controls_of(op);
        let operands =
            op.operands().enumerate().filter(|(position, _)| !controls.contains(position)).map(|(_, value)| value);
        let mut types = operands
            .chain(op.defined_values().filter(|value| !counters.contains(value)))
            .map(Value::ty)
            .chain(op.signature());
        types.try_fold(false, |any, ty| Ok(any || self.changes(ty)?))
    }
}
