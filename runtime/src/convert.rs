//! Type rules, and the values that stand for others while a pass changes types.

use meliorate_dsl::tables::Driver;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::builtins::deeper;
use crate::cx::{Cx, Done, Outcome, Stop};
use crate::edit::Place;
use crate::raw::{Block, Description, Op, Owned, Type, Value};
use crate::val::Val;

pub const CAST: &str = "builtin.unrealized_conversion_cast";

#[derive(Default)]
pub struct Converter {
    /// What each type becomes. It is `None` for one that a type rule declines.
    types: FxHashMap<Type, Option<Type>>,
    reasons: FxHashMap<Type, String>,
    /// The value that stands for an old one: a cast of it, or under `retype` its replacement too.
    pub stand_ins: FxHashMap<Value, Value>,
    /// The casts that were made, which go at the end if nothing uses them.
    pub casts: FxHashSet<Op>,
    cast_prototypes: FxHashMap<Type, Owned>,
    /// Under `retype`, the values of the groups that change.
    pub changing: Option<FxHashSet<Value>>,
    /// Under `retype`, the values that the rule being tried has tied.
    pub ties: Vec<Vec<Value>>,
}

impl Converter {
    pub fn forget_types(&mut self) {
        self.types.clear();
        self.reasons.clear();
    }

    /// Erases the casts of the values that a new op defines. Nothing else may use them.
    pub fn erase_casts_of(&mut self, op: Op) {
        for value in op.results().chain(op.blocks().flat_map(Block::arguments)) {
            let chain = std::iter::successors(Some(value), |value| self.stand_ins.remove(value));
            for cast in Vec::from_iter(chain.skip(1).filter_map(Value::definition)).into_iter().rev() {
                self.casts.remove(&cast);
                cast.erase();
            }
        }
    }
}

impl Cx<'_> {
    /// What a type becomes, unless a type rule declines it.
    #[inline]
    pub(crate) fn convert(&mut self, ty: Type) -> Done<Option<Type>> {
        match self.converter.types.get(&ty) {
            Some(&known) => Ok(known),
            None => {
                let new = self.run_type_rules(ty)?.map_err(|reason| self.converter.reasons.insert(ty, reason)).ok();
                self.converter.types.insert(ty, new);
                Ok(new)
            }
        }
    }

    /// The type that the first matching rule gives. If none matches, but one has given a reason, the
    /// type is declined. Otherwise it stays.
    #[cold]
    fn run_type_rules(&mut self, ty: Type) -> Done<Result<Type, String>> {
        let outer = (self.rule, self.has_matched, self.wants_reasons, self.miss.take(), self.collected.len());
        (self.has_matched, self.wants_reasons) = (false, true);
        let mut reason = None;
        let outcome = deeper(self, &mut |cx| {
            for &rule in cx.setup.pass().map_or(&[][..], |pass| &pass.type_rules) {
                cx.rule = rule;
                let outcome = cx.setup.rules.code().run(rule, ty.into(), cx);
                cx.count(rule, matches!(outcome, Ok(Val::Type(_))));
                if cx.fault.is_some() || matches!(outcome, Ok(Val::Type(_))) {
                    return outcome;
                }
                reason = reason.take().or(cx.miss.take().and_then(|miss| miss.reason));
            }
            match (&reason, ty.function_parts()) {
                (None, Some((inputs, results))) => cx.convert_signature(&inputs, &results),
                (None, None) => Ok(ty.into()),
                (Some(_), _) => Err(Stop),
            }
        });
        if self.fault.is_some() {
            return Err(Stop);
        }
        let reason = reason.or(self.miss.take().and_then(|miss| miss.reason));
        (self.rule, self.has_matched, self.wants_reasons, self.miss) = (outer.0, outer.1, outer.2, outer.3);
        self.collected.truncate(outer.4);
        Ok(outcome.map(Val::ty).map_err(|Stop| reason.unwrap_or_default()))
    }

    /// Under `retype`, a declined type stays, in a function type as anywhere else.
    fn convert_signature(&mut self, inputs: &[Type], results: &[Type]) -> Outcome {
        let may_stay = self.setup.pass().is_some_and(|pass| pass.driver == Driver::Retype);
        let mut convert =
            |ty: Type| if may_stay { Ok(self.convert(ty)?.unwrap_or(ty)) } else { self.convert_or_decline(ty) };
        let types: Vec<Type> = inputs.iter().chain(results).map(|&ty| convert(ty)).collect::<Done<_>>()?;
        Ok(Type::function(self.setup.context, &types[..inputs.len()], &types[inputs.len()..]).into())
    }

    /// Why the type rules decline a type that `convert` has been asked for.
    pub(crate) fn why_unconvertible(&self, ty: Type) -> String {
        self.converter.reasons.get(&ty).cloned().unwrap_or_default()
    }

    #[inline]
    pub(crate) fn convert_or_decline(&mut self, ty: Type) -> Done<Type> {
        match self.convert(ty)? {
            Some(new) => Ok(new),
            None if self.has_matched => self.fault(self.why_unconvertible(ty)),
            None if self.wants_reasons => {
                self.note_reason(self.why_unconvertible(ty));
                Err(Stop)
            }
            None => Err(Stop),
        }
    }

    #[inline]
    pub(crate) fn converted_type(&mut self, value: Value) -> Done<Type> {
        match &self.converter.changing {
            Some(changing) if !changing.contains(&value) => Ok(value.ty()),
            _ => self.convert_or_decline(value.ty()),
        }
    }

    /// Whether a value of this type can replace a result.
    #[inline]
    pub(crate) fn may_replace(&mut self, result: Value, ty: Type) -> Done<bool> {
        Ok(match self.setup.pass().map(|pass| pass.driver) {
            Some(Driver::Conversion) => ty == result.ty() || ty == self.converted_type(result)?,
            Some(Driver::Retype) => ty == self.converted_type(result)?,
            _ => ty == result.ty(),
        })
    }

    #[inline]
    pub(crate) fn converted(&mut self, value: Value) -> Done<Value> {
        if let Some(&known) = self.converter.stand_ins.get(&value) {
            return Ok(known);
        }
        let ty = self.converted_type(value)?;
        if ty == value.ty() {
            return Ok(value);
        }
        let definition = value.definition();
        if let Some(cast) = definition
            .filter(|op| op.name().bytes() == CAST.as_bytes() && op.operand_count() == 1 && op.result_count() == 1)
            && let Some(input) = cast.operand(0).filter(|input| input.ty() == ty && self.converter.changing.is_none())
        {
            return Ok(input);
        }
        let Some(block) = value.block() else { return self.fault("it converts a value that is in no block") };
        block.parent().map_or(Ok(()), |parent| self.require_own(parent))?;
        let stand_in = self.cast(value, ty, (block, definition.map_or(block.first(), Op::next)))?;
        self.converter.stand_ins.insert(value, stand_in);
        Ok(stand_in)
    }

    /// As `look_into`, for a change that the driver makes itself.
    fn require_own(&mut self, op: Op) -> Done {
        let reach = self.edit.reach;
        let allowed = if self.edit.may_stray() { self.look_into(op) } else { Ok(()) };
        self.edit.reach = reach;
        allowed
    }

    pub(crate) fn cast(&mut self, value: Value, ty: Type, place: Place) -> Done<Value> {
        if !self.converter.cast_prototypes.contains_key(&ty) {
            let results = [ty];
            let description = Description {
                name: CAST.into(),
                settings: [][..].into(),
                original: None,
                results: results[..].into(),
                operands: [][..].into(),
                regions: 0,
            };
            let prototype = self.or_fault("make a cast", Owned::make(value.location(), &description))?;
            self.converter.cast_prototypes.insert(ty, prototype);
        }
        let cast = self.converter.cast_prototypes[&ty].0.instantiate(value.location(), &[value], &[], place);
        self.converter.casts.insert(cast);
        Ok(cast.result(0).expect("the cast has a result"))
    }

    pub(crate) fn erase_unused_casts(&mut self) {
        self.converter.stand_ins.clear();
        // A cast of a cast is rare, so a second round nearly always finds nothing.
        while self
            .converter
            .casts
            .extract_if(|cast| cast.results().all(|result| result.newest_use().is_none()))
            .map(Op::erase)
            .count()
            > 0
        {}
        self.converter.casts.clear();
        // Clearing takes time for all the room that a table has, so one long function must not leave it large.
        self.converter.casts.shrink_to(1024);
        self.converter.stand_ins.shrink_to(1024);
    }
}
