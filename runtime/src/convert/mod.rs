//! What types become, the values that stand for others while a pass changes types, and the casts at the borders.
//!
//! A result whose type changes is cast back for its users. Those look through the cast when they are converted, so
//! casts between two converted ops end up unused and go.

pub mod flow;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::mlir::{Location, Name, Op, Place, Type, Value};
use crate::rewrite::Rewriter;
use crate::value::{Done, LazySet, fault};

pub type Types = SmallVec<[Type; 2]>;
pub type Values = SmallVec<[Value; 4]>;

/// What the type rules make of a type.
#[derive(Clone, Copy)]
pub enum Conversion {
    One(Type),
    /// The types at this index of the converter's lists.
    Several(usize),
    /// The reason at this index.
    Declined(usize),
}

const RECENT: usize = 32;

#[derive(Default)]
pub struct Converter {
    /// The latest, each in the one slot that its type leads to.
    recent: [Option<(Type, Conversion)>; RECENT],
    types: FxHashMap<Type, Conversion>,
    lists: Vec<Types>,
    reasons: Vec<String>,
    /// The first value that stands for an old one: a result of its cast, or under `retype` its replacement too.
    pub stand_ins: FxHashMap<Value, Value>,
    /// The casts that were made, which go at the end if nothing uses them.
    pub casts: LazySet<Op>,
    /// Under `retype`, the values of the groups that change.
    pub changing: Option<FxHashSet<Value>>,
    /// Under `retype`, the values that the rule being tried has tied.
    pub ties: Vec<Vec<Value>>,
    /// The last op that was made with all its new types.
    pub finished: Option<Op>,
    /// That of the casts, once there is one.
    cast_name: Option<Name>,
}

/// The cast that gives just this value, from values of these types.
#[inline]
fn cast_from(rewriter: &Rewriter, value: Value, types: impl ExactSizeIterator<Item = Type>) -> Option<Op> {
    let fits = |op: &Op| rewriter.is_cast(*op) && op.result_count() == 1 && op.operand_count() == types.len();
    value.definition().filter(fits).filter(|cast| cast.operands().map(Value::ty).eq(types))
}

impl Converter {
    #[inline(always)]
    pub fn known(&mut self, ty: Type) -> Option<Conversion> {
        let slot = &mut self.recent[(ty.identity().wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 59) as usize];
        match *slot {
            Some((own, conversion)) if own == ty => Some(conversion),
            _ => self.types.get(&ty).copied().inspect(|&conversion| *slot = Some((ty, conversion))),
        }
    }

    pub fn learn(&mut self, ty: Type, outcome: Result<Types, String>) -> Conversion {
        let conversion = match outcome {
            Ok(types) if types.len() == 1 => Conversion::One(types[0]),
            Ok(types) => (Conversion::Several(self.lists.len()), self.lists.push(types)).0,
            Err(reason) => (Conversion::Declined(self.reasons.len()), self.reasons.push(reason)).0,
        };
        self.types.insert(ty, conversion);
        conversion
    }

    /// The new types, or why there are none.
    #[inline]
    pub fn types<'c>(&'c self, conversion: &'c Conversion) -> Result<&'c [Type], &'c str> {
        match conversion {
            Conversion::One(ty) => Ok(std::slice::from_ref(ty)),
            Conversion::Several(index) => Ok(&self.lists[*index]),
            Conversion::Declined(index) => Err(&self.reasons[*index]),
        }
    }

    pub fn forget_types(&mut self) {
        self.types.clear();
        self.recent = Default::default();
    }

    /// To be called for each op that is erased.
    #[inline(always)]
    pub fn forget(&mut self, op: Op) {
        if !self.stand_ins.is_empty() && op.result_count() + op.region_count() > 0 || Some(op.name()) == self.cast_name
        {
            self.forget_values(op);
        }
    }

    fn forget_values(&mut self, op: Op) {
        if !self.stand_ins.is_empty() {
            op.results().for_each(|value| _ = self.stand_ins.remove(&value));
            if op.region_count() > 0 {
                op.blocks().for_each(|block| block.arguments().for_each(|value| _ = self.stand_ins.remove(&value)));
            }
        }
        if Some(op.name()) == self.cast_name && self.casts.remove(op) {
            op.operands().for_each(|input| _ = self.stand_ins.remove(&input));
        }
    }

    #[inline(always)]
    fn cast(
        &mut self,
        rewriter: &mut Rewriter,
        values: &[Value],
        types: &[Type],
        location: Location,
        place: Place,
    ) -> Op {
        let cast = rewriter.cast(values, types, location, place);
        self.casts.insert(cast);
        self.cast_name = Some(cast.name());
        cast
    }

    /// Takes over casts that another converter has made.
    pub fn adopt(&mut self, casts: &[Op]) {
        casts.iter().for_each(|&cast| self.casts.insert(cast));
        self.cast_name = casts.first().map(|cast| cast.name()).or(self.cast_name);
    }

    /// What stands for some values under one type.
    pub fn cast_to(
        &mut self,
        rewriter: &mut Rewriter,
        values: &[Value],
        ty: Type,
        at: Location,
        place: Place,
    ) -> Value {
        let cast = match values {
            &[only] => self.cast(rewriter, &[only], &[ty], at, place),
            _ => self.cast(rewriter, values, &[ty], at, place),
        };
        cast.result(0).expect("the cast has a result")
    }

    /// What stands for new values under the type of an old one.
    #[inline]
    pub fn cast_back(&mut self, rewriter: &mut Rewriter, values: &[Value], old: Value, place: Place) -> Value {
        self.cast_to(rewriter, values, old.ty(), old.location(), place)
    }

    /// Lets a value of a new type stand for a result of the root.
    #[inline(never)]
    pub fn replace(&mut self, rewriter: &mut Rewriter, old: Value, new: Value) {
        // Often all that uses it is its own cast to that type, which is then left unused.
        let user =
            old.only_user().filter(|&op| rewriter.is_cast(op) && op.result_count() == 1).and_then(|op| op.result(0));
        if let Some(cast) = user.filter(|own| own.ty() == new.ty() && self.stand_ins.get(&old) == Some(own)) {
            cast.replace_with(new);
            old.replace_with(new);
        } else {
            let place = (rewriter.root.block().expect("a root is in a block"), Some(rewriter.root));
            old.replace_with(self.cast_back(rewriter, &[new], old, place));
        }
    }

    /// The value that stands for one under another type.
    #[inline(always)]
    pub fn converted(&mut self, rewriter: &mut Rewriter, value: Value, ty: Type) -> Done<Value> {
        if let Some(own) = cast_from(rewriter, value, [ty].into_iter())
            .filter(|_| self.changing.is_none())
            .and_then(|cast| cast.operand(0))
        {
            return Ok(own);
        }
        self.converted_by_cast(rewriter, value, ty)
    }

    #[inline(never)]
    fn converted_by_cast(&mut self, rewriter: &mut Rewriter, value: Value, ty: Type) -> Done<Value> {
        let mut values = Values::new();
        self.push_converted(rewriter, value, &[ty], &mut values).map(|()| values[0])
    }

    /// Adds the values that stand for one under other types.
    #[inline]
    pub fn push_converted(&mut self, rewriter: &mut Rewriter, value: Value, types: &[Type], out: &mut Values) -> Done {
        let value = rewriter.successor_of(value);
        if let Some(cast) = cast_from(rewriter, value, types.iter().copied()).filter(|_| self.changing.is_none()) {
            out.extend(cast.operands());
        } else if let Some(&first) = self.stand_ins.get(&value) {
            out.push(first);
            out.extend(first.definition().into_iter().flat_map(Op::results).take(types.len()).skip(1));
        } else if !types.is_empty() {
            let Some(block) = value.block() else { return fault("it converts a value that is in no block") };
            block.parent().filter(|_| rewriter.may_stray()).map_or(Ok(()), |parent| rewriter.require_own(parent))?;
            let cast = self.cast(
                rewriter,
                &[value],
                types,
                value.location(),
                (block, value.definition().map_or(block.first(), Op::next)),
            );
            self.stand_ins.extend(cast.result(0).map(|first| (value, first)));
            out.extend(cast.results());
        }
        Ok(())
    }

    /// Lets each cast of a cast back be the values that it stands for, and erases the casts that nothing uses.
    pub fn reconcile(&mut self, rewriter: &mut Rewriter) {
        self.stand_ins.clear();
        let is_unused = |cast: Op| cast.results().all(|result| result.newest_use().is_none());
        // Most are unused already.
        self.casts.retain(|cast| is_unused(cast).then(|| rewriter.erase_cast(cast)).is_none());
        let mut pending = Vec::from_iter(self.casts.iter());
        while let Some(cast) = pending.pop() {
            if !self.casts.contains(cast) {
                continue;
            }
            let input = cast.operand(0).filter(|_| !is_unused(cast) && cast.operand_count() == 1);
            if let Some(back) = input.and_then(|input| cast_from(rewriter, input, cast.results().map(Value::ty))) {
                pending.extend(cast.results().flat_map(Value::users));
                cast.results().zip(back.operands()).for_each(|(result, value)| result.replace_with(value));
            }
            if is_unused(cast) {
                pending.extend(cast.operands().filter_map(Value::definition).filter(|op| op.name() == cast.name()));
                self.casts.remove(cast);
                rewriter.erase_cast(cast);
            }
        }
        self.casts.clear();
        // Clearing takes time for all the room that a table has, so one long function must not leave it large.
        self.stand_ins.shrink_to(1024);
    }
}
