//! Running type rules, and converting values.

use meliorate_tables::Driver;

use super::Cx;
use super::calls::deeper;
use super::replay::Deed;
use crate::convert::{Conversion, Types, Values};
use crate::mlir::{Block, Op, Type, Value};
use crate::value::{Done, Stop, Val, fault};

impl Cx<'_> {
    #[inline(always)]
    pub(crate) fn conversion(&mut self, ty: Type) -> Done<Conversion> {
        self.converter.known(ty).map_or_else(|| self.run_type_rules(ty), Ok)
    }

    /// The types that the first matching rule gives. If none matches, but one has given a reason, the
    /// type is declined. Otherwise it stays.
    #[cold]
    fn run_type_rules(&mut self, ty: Type) -> Done<Conversion> {
        let outer = (
            self.rule,
            self.has_matched,
            self.reporter.wants_reasons,
            self.reporter.miss.take(),
            self.store.collected.len(),
        );
        (self.has_matched, self.reporter.wants_reasons) = (false, true);
        let was_brief = std::mem::replace(&mut self.reporter.is_brief, true);
        let mut reason = None;
        let outcome = deeper(self, |cx| {
            for &rule in cx.setup.stage.map_or(&[][..], |stage| stage.type_rules) {
                cx.rule = rule;
                let outcome = cx.job.code.run(rule, Val::Type(ty), cx);
                let gives_reason = cx.reporter.miss.as_ref().is_some_and(|miss| miss.reason.is_some());
                cx.reporter.count(&cx.setup.tables.rules[rule], outcome.is_ok() || gives_reason);
                match outcome {
                    Err(stop) if !stop.is_fault() => {
                        reason = reason.take().or(cx.reporter.miss.take().and_then(|miss| miss.reason))
                    }
                    _ => return outcome.map(|types| types.spread().iter().map(|ty| ty.to()).collect::<Types>()),
                }
            }
            match (&reason, ty.function_parts()) {
                (None, Some((inputs, results))) => {
                    let new = (cx.convert_signature(&inputs)?, cx.convert_signature(&results)?);
                    let stays = new.0[..] == inputs && new.1[..] == results;
                    Ok([if stays { ty } else { Type::function(cx.setup.context, &new.0, &new.1) }]
                        .into_iter()
                        .collect())
                }
                (None, None) => Ok([ty].into_iter().collect()),
                (Some(_), _) => Err(Stop::DECLINE),
            }
        });
        let outcome = match outcome {
            Err(stop) if stop.is_fault() => return Err(stop),
            Ok(types) if types.len() != 1 && self.setup.is(Driver::Retype) => {
                return fault("under `retype`, a type rule gives one type");
            }
            _ => outcome
                .map_err(|_| reason.or(self.reporter.miss.take().and_then(|miss| miss.reason)).unwrap_or_default()),
        };
        (self.rule, self.has_matched, self.reporter.wants_reasons, self.reporter.miss) =
            (outer.0, outer.1, outer.2, outer.3);
        self.reporter.is_brief = was_brief;
        self.store.collected.truncate(outer.4);
        Ok(self.converter.learn(ty, outcome))
    }

    /// Under `retype`, a declined type stays, in a function type as anywhere else.
    fn convert_signature(&mut self, types: &[Type]) -> Done<Types> {
        let mut all = Types::new();
        for &ty in types {
            let stays = self.setup.is(Driver::Retype) && self.obstacle(ty)?.is_some();
            if stays { all.push(ty) } else { all.extend(self.types_for(ty)?) }
        }
        Ok(all)
    }

    /// Why the type rules decline a type, if they do.
    #[inline]
    pub(crate) fn obstacle(&mut self, ty: Type) -> Done<Option<String>> {
        let conversion = self.conversion(ty)?;
        Ok(self.converter.types(&conversion).err().map(String::from))
    }

    /// Why the type rules decline the type of an operand or a result, if they do.
    #[inline]
    pub(crate) fn obstacle_of(&mut self, op: Op) -> Done<Option<String>> {
        let mut last = None;
        for ty in op.operands().chain(op.results()).map(Value::ty) {
            if last.replace(ty) != Some(ty)
                && let Conversion::Declined(_) = self.conversion(ty)?
            {
                return self.obstacle(ty);
            }
        }
        Ok(None)
    }

    /// Whether the type rules make something else of a type.
    #[inline]
    pub(crate) fn changes(&mut self, ty: Type) -> Done<bool> {
        let conversion = self.conversion(ty)?;
        Ok(self.converter.types(&conversion).is_ok_and(|types| types != [ty]))
    }

    /// Whether the type rules leave the arguments of a block as they are.
    #[inline]
    pub(super) fn is_converted(&mut self, block: Block) -> Done<bool> {
        for ty in block.arguments().map(Value::ty) {
            if !matches!(self.conversion(ty)?, Conversion::One(new) if new == ty) {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The rule declines, or has a fault if it is too late for that.
    #[cold]
    pub(super) fn refuse<T>(&mut self, reason: String) -> Done<T> {
        if self.has_matched && !self.setup.is(Driver::Verify) {
            return fault(reason);
        }
        self.reporter.note_reason(None, || reason);
        Err(Stop::DECLINE)
    }

    #[inline]
    pub(super) fn types_for(&mut self, ty: Type) -> Done<Types> {
        let conversion = self.conversion(ty)?;
        self.converter
            .types(&conversion)
            .map(Types::from_slice)
            .map_err(String::from)
            .or_else(|reason| self.refuse(reason))
    }

    #[inline]
    pub(crate) fn convert(&mut self, ty: Type) -> Done<Type> {
        if let Conversion::One(new) = self.conversion(ty)? {
            return Ok(new);
        }
        let count = self.types_for(ty)?.len();
        self.refuse(format!("`{ty}` becomes {count} types, which only `convert_all` and `converted_all` can give"))
    }

    #[inline]
    pub(crate) fn converted_type(&mut self, value: Value) -> Done<Type> {
        match &self.converter.changing {
            Some(changing) if !changing.contains(&value) => Ok(value.ty()),
            _ => self.convert(value.ty()),
        }
    }

    #[inline]
    pub(super) fn converted(&mut self, value: Value) -> Done<Value> {
        let ty = self.converted_type(value)?;
        if ty == value.ty() { Ok(value) } else { self.converted_to(value, ty) }
    }

    #[inline(always)]
    pub(super) fn converted_to(&mut self, value: Value, ty: Type) -> Done<Value> {
        let new = self.converter.converted(&mut self.rewriter, value, ty)?;
        self.record(|| Deed::Converted(value, new));
        Ok(new)
    }

    /// A value under another type, by a cast at the current place.
    pub(super) fn cast_here(&mut self, value: Value, ty: Type) -> Value {
        let (location, place) = (self.rewriter.edit.location, self.rewriter.place());
        let cast = self.converter.cast_to(&mut self.rewriter, &[value], ty, location, place);
        self.record(|| Deed::Cast(value, cast));
        cast
    }

    /// A value of an old type, for those that it becomes.
    pub(super) fn unconverted(&mut self, parts: &[Value], ty: Type) -> Done<Value> {
        let fits = match (parts, self.conversion(ty)?) {
            (&[only], _) if only.ty() == ty => return Ok(only),
            (&[only], Conversion::One(new)) => only.ty() == new,
            _ => parts.iter().map(|part| part.ty()).eq(self.types_for(ty)?),
        };
        if !fits {
            return fault(format_args!("`unconverted` is given other values than `{ty}` becomes"));
        }
        super::builtins::require_own_order("unconverted", self)?;
        self.rewriter.check_operands("unconverted", parts, &[])?;
        self.store.spend(16 + parts.len())?;
        if let &[only] = parts {
            return Ok(self.cast_here(only, ty));
        }
        self.give_up_recording();
        let (location, place) = (self.rewriter.edit.location, self.rewriter.place());
        Ok(self.converter.cast_to(&mut self.rewriter, parts, ty, location, place))
    }

    /// Adds the values that stand for one.
    #[inline]
    pub(super) fn push_converted(&mut self, value: Value, out: &mut Values) -> Done {
        match self.conversion(value.ty())? {
            Conversion::One(ty) if ty == value.ty() => out.push(value),
            Conversion::Several(_) => {
                let types = self.types_for(value.ty())?;
                self.give_up_recording();
                self.converter.push_converted(&mut self.rewriter, value, &types, out)?;
            }
            _ => out.push(self.converted(value)?),
        }
        Ok(())
    }
}
