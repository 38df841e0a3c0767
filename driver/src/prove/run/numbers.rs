//! Operators, and the built-ins on integers and floats.

use num_bigint::BigInt;

use super::claims::Failure;
use super::{Done, Run, Scalar, Val, outside};
use crate::prove::logic::Operator::{self, *};
use crate::prove::logic::{FALSE, Format, Term, power};

/// The longest list and the longest shift that a proof follows.
const LONGEST: u32 = 1024;

/// In the order of the prelude's `Rounding`.
const ROUNDINGS: [(&str, &str); 5] = [
    ("RNE", "fp.roundToIntegral RNE"),
    ("RNA", "fp.roundToIntegral RNA"),
    ("RTP", "fp.roundToIntegral RTP"),
    ("RTN", "fp.roundToIntegral RTN"),
    ("RTZ", "fp.roundToIntegral RTZ"),
];

impl<'p> Run<'p> {
    pub(super) fn equal(&mut self, one: &Val<'p>, other: &Val<'p>) -> Done<Term> {
        Ok(match (one, other) {
            (&Val::Bool(one), &Val::Bool(other)) | (&Val::Int(one), &Val::Int(other)) => {
                self.terms.apply(Equal, &[one, other])
            }
            (&Val::Float(one), &Val::Float(other)) if self.terms.format(one) == self.terms.format(other) => {
                let bits = [one, other].map(|own| self.terms.apply(Bits, &[own]));
                self.terms.apply(Equal, &bits)
            }
            (Val::Flags(one), Val::Flags(other)) => {
                self.every(one.iter().zip(other.iter()), |own, (&a, &b)| Ok(own.terms.apply(Equal, &[a, b])))?
            }
            (Val::List(one), Val::List(other)) if one.len() == other.len() => {
                self.every(one.iter().zip(other.iter()), |own, (a, b)| own.equal(a, b))?
            }
            (&Val::Attr(one), &Val::Attr(other)) => {
                let types = [one, other].map(|own| self.graph.attributes[own].0);
                if !self.same_type(types[0], types[1])? {
                    return Ok(FALSE);
                }
                let (one, other) = (self.content(one)?, self.content(other)?);
                let value = if self.scalar(types[0])?.is_float() { Val::Float } else { Val::Int };
                self.equal(&value(one), &value(other))?
            }
            (&Val::Users(count), list) | (list, &Val::Users(count)) => match self.list(list)? {
                [] => self.terms.with_number(Equal, count, 0),
                _ => return outside("it looks at the users of a value"),
            },
            (&Val::Type(one), &Val::Type(other)) => self.same_type(one, other)?.into(),
            (&Val::Value(one), &Val::Value(other)) => self.same_value(one, other)?.into(),
            (&Val::Op(one), &Val::Op(other)) if one != other => return outside("it compares ops"),
            (Val::Text(one), Val::Text(other)) => (one == other).into(),
            (Val::Case(one), Val::Case(other)) => (one == other).into(),
            _ => matches!((one, other), (Val::None, Val::None) | (Val::Poison, Val::Poison) | (Val::Op(_), Val::Op(_)))
                .into(),
        })
    }

    pub(super) fn operator(&mut self, name: &str, operands: &[Val<'p>]) -> Done<Val<'p>> {
        match (name, operands) {
            ("equal", [one, other]) => self.equal(one, other).map(Val::Bool),
            ("greater", [a, b]) => self.operator("less", &[b.clone(), a.clone()]),
            ("greater_or_equal", [a, b]) => self.operator("less_or_equal", &[b.clone(), a.clone()]),
            ("range", [start, end]) => {
                let (start, end) = (self.small(start)?, self.small(end)?);
                Ok(Val::List((start..end).map(|number| Val::Int(self.terms.number(number))).collect()))
            }
            ("negate", &[Val::Int(number)]) => {
                let zero = self.terms.number(0);
                self.on_integers("subtract", zero, number)
            }
            ("negate", &[Val::Float(float)]) => Ok(Val::Float(self.terms.apply(Float("fp.neg"), &[float]))),
            (_, &[Val::Int(a), Val::Int(b)]) => self.on_integers(name, a, b),
            (_, &[Val::Float(a), Val::Float(b)]) => self.on_floats(name, a, b),
            (_, [Val::Flags(one), Val::Flags(other)]) => {
                let flag = |(&a, &b): (&Term, &Term)| match name {
                    "bit_and" => self.terms.and(a, b),
                    "bit_or" => self.terms.or(a, b),
                    _ => self.terms.differ(a, b),
                };
                Ok(Val::Flags(one.iter().zip(other.iter()).map(flag).collect()))
            }
            _ => outside("it computes with more than numbers"),
        }
    }

    /// A width, a length or a position, which must be known.
    pub(super) fn small(&self, number: &Val<'p>) -> Done<i32> {
        let known = self.terms.known(number.term()?).filter(|number| *number.magnitude() <= LONGEST.into());
        known
            .and_then(|number| number.try_into().ok())
            .map_or_else(|| outside("it takes a width or a length from a constant"), Ok)
    }

    fn on_integers(&mut self, name: &str, a: Term, mut b: Term) -> Done<Val<'p>> {
        let operator = match name {
            "less" => return Ok(Val::Bool(self.terms.apply(Less, &[a, b]))),
            "less_or_equal" => {
                let is_greater = self.terms.apply(Less, &[b, a]);
                return Ok(Val::Bool(self.terms.not(is_greater)));
            }
            "add" => Add,
            "subtract" => Subtract,
            "multiply" => Multiply,
            "divide" => Divide,
            "remainder" => Modulo,
            "shift_left" => ShiftLeft,
            "shift_right" => ShiftRight,
            "bit_and" => BitAnd,
            "bit_or" => BitOr,
            "min" => Min,
            "max" => Max,
            _ => BitXor,
        };
        if matches!(operator, Divide | Modulo) {
            let is_zero = self.terms.with_number(Equal, b, 0);
            self.fault_if(is_zero, "it divides by zero")?;
        } else if matches!(operator, ShiftLeft | ShiftRight) {
            b = self.distance(b, (operator == ShiftRight).then_some(a))?;
        }
        let result = self.terms.apply(operator, &[a, b]);
        if self.terms.range(result).width() > 8 * LONGEST {
            return outside("its numbers grow past 8,192 bits");
        }
        Ok(Val::Int(result))
    }

    /// The distance of a shift, in the narrowest range that what is known here allows.
    fn distance(&mut self, distance: Term, shifted_right: Option<Term>) -> Done<Term> {
        let is_negative = self.terms.with_number(Less, distance, 0);
        self.fault_if(is_negative, "it shifts by a negative distance")?;
        let excused = self.meaning.map_or(FALSE, |(caveats, _)| self.terms.or(caveats.poison, caveats.undefined));
        let (here, terms) = (self.terms.and(self.path, self.guard), &mut self.terms);
        let facts = terms.unless(here, excused);
        let bound = |fact: Term| match (
            terms.parts(fact, Less),
            terms.parts(fact, Not).and_then(|[own]| terms.parts(own, Less)),
        ) {
            (Some([own, limit]), _) if own == distance => Some(&terms.range(limit).high - 1),
            (_, Some([limit, own])) if own == distance => Some(terms.range(limit).high.clone()),
            _ => None,
        };
        let bounds = terms.conjuncts(facts).into_iter().filter_map(bound);
        let bounds = bounds.chain(shifted_right.map(|number| terms.range(number).signed_width().into()));
        let mut most = bounds.fold(terms.range(distance).high.clone(), BigInt::min);
        if most > LONGEST.into() {
            most = LONGEST.into();
            let is_near = terms.with_number(Less, distance, LONGEST + 1);
            let is_far = terms.not(is_near);
            let is_far = terms.unless(is_far, excused);
            self.forbid(is_far, || Failure::Outside("it can shift by more than 1,024 bits"))?;
        }
        let capped = self.terms.with_number(Min, distance, most);
        Ok(self.terms.with_number(Max, capped, 0))
    }

    fn on_floats(&mut self, name: &str, a: Term, b: Term) -> Done<Val<'p>> {
        if self.terms.format(a) != self.terms.format(b) {
            return self.fault("it computes with floats of two types");
        }
        let terms = &mut self.terms;
        Ok(Val::Float(match name {
            "less" => return Ok(Val::Bool(terms.apply(Test("fp.lt"), &[a, b]))),
            "less_or_equal" => return Ok(Val::Bool(terms.apply(Test("fp.leq"), &[a, b]))),
            "add" => terms.apply(Float("fp.add RNE"), &[a, b]),
            "subtract" => terms.apply(Float("fp.sub RNE"), &[a, b]),
            "multiply" => terms.apply(Float("fp.mul RNE"), &[a, b]),
            "divide" => terms.apply(Float("fp.div RNE"), &[a, b]),
            // SMT-LIB's remainder is that of the nearest quotient, and C's that of the one toward zero.
            _ => {
                let [size, divisor] = [a, b].map(|own| terms.apply(Float("fp.abs"), &[own]));
                let nearest = terms.apply(Float("fp.rem"), &[size, divisor]);
                let [is_over, is_negative] = [nearest, a].map(|own| terms.apply(Test("fp.isNegative"), &[own]));
                let raised = terms.apply(Float("fp.add RNE"), &[nearest, divisor]);
                let size = terms.apply(If, &[is_over, raised, nearest]);
                let negated = terms.apply(Float("fp.neg"), &[size]);
                terms.apply(If, &[is_negative, negated, size])
            }
        }))
    }

    fn format_of(&mut self, ty: &Val<'p>) -> Done<Format> {
        match self.scalar(ty.as_type()?)? {
            Scalar::Float(format) => Ok(format),
            _ => self.fault("it makes a float of a type that is none"),
        }
    }

    /// Faults unless a number fits some bits, with or without a sign.
    pub(super) fn must_fit(&mut self, number: Term, width: u32) -> Done<()> {
        let is_low = self.terms.with_number(Less, number, -(power(width) >> 1u8));
        let is_in = self.terms.with_number(Less, number, power(width));
        let fits = self.terms.unless(is_in, is_low);
        let misfits = self.terms.not(fits);
        self.fault_if(misfits, "it makes a constant that does not fit its type")
    }

    /// The built-ins on numbers.
    pub(super) fn numeric(&mut self, name: &str, arguments: &[Val<'p>]) -> Done<Option<Val<'p>>> {
        let (value, operator, count): (fn(Term) -> Val<'p>, Operator, usize) = match (name, arguments) {
            ("min" | "max", _) => return self.operator(name, arguments).map(Some),
            ("log2", &[Val::Int(number)]) => {
                let is_low = self.terms.with_number(Less, number, 1);
                self.fault_if(is_low, "it takes the logarithm of a number that is not positive")?;
                (Val::Int, Log2, 1)
            }
            ("is_power_of_two", _) => (Val::Bool, IsPowerOfTwo, 1),
            ("ones_in", &[Val::Int(number)]) if !self.terms.range(number).is_signed() => (Val::Int, Ones, 1),
            ("wrap", [_, width]) => match self.small(width)?.try_into() {
                Ok(width) => (Val::Int, Signed(width), 1),
                Err(_) => return self.fault("it wraps to a negative width"),
            },
            ("ieee_bits", _) => (Val::Int, Bits, 1),
            ("ieee_from_bits", [bits, ty]) => {
                let format = self.format_of(ty)?;
                self.must_fit(bits.term()?, format.width())?;
                (Val::Float, FromBits(format), 1)
            }
            ("ieee_from_int", [_, ty]) => (Val::Float, FromInt(self.format_of(ty)?), 1),
            ("rounded", [_, ty]) => (Val::Float, Convert(self.format_of(ty)?, "RNE"), 1),
            ("rounded_by", [_, ty, Val::Case(mode)]) => {
                (Val::Float, Convert(self.format_of(ty)?, ROUNDINGS[*mode as usize].0), 1)
            }
            ("integral", [_, Val::Case(mode)]) => (Val::Float, Float(ROUNDINGS[*mode as usize].1), 1),
            ("truncated", &[Val::Float(float)]) => {
                let [is_nan, is_infinite] =
                    ["fp.isNaN", "fp.isInfinite"].map(|test| self.terms.apply(Test(test), &[float]));
                let has_none = self.terms.or(is_nan, is_infinite);
                if self.decide(has_none) {
                    return Ok(Some(Val::None));
                }
                (Val::Int, ToInt, 1)
            }
            ("is_infinite", _) => (Val::Bool, Test("fp.isInfinite"), 1),
            ("sqrt", _) => (Val::Float, Float("fp.sqrt RNE"), 1),
            ("multiply_add", _) => (Val::Float, Float("fp.fma RNE"), 3),
            _ => return Ok(None),
        };
        let operands = arguments[..count].iter().map(Val::term).collect::<Done<Vec<_>>>()?;
        Ok(Some(value(self.terms.apply(operator, &operands))))
    }
}
