//! Makes terms in a normal form, so that the two sides of most rules become one term and no solver is needed.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed as _, Zero};

use super::Operator::{self, *};
use super::{FALSE, Node, Operands, Range, Sort, TRUE, Term, Terms, power};

/// The exponent of a power of two.
pub(super) fn exponent_of(number: &BigInt) -> Option<u32> {
    (number.is_positive() && number.magnitude().count_ones() == 1).then(|| number.bits() as u32 - 1)
}

impl Terms {
    pub fn not(&mut self, formula: Term) -> Term {
        match formula {
            TRUE | FALSE => (formula == FALSE).into(),
            _ => self.parts(formula, Not).map_or_else(|| self.plain(Not, &[formula]), |[inner]| inner),
        }
    }

    pub fn and(&mut self, one: Term, other: Term) -> Term {
        match (one.min(other), one.max(other)) {
            (FALSE, _) => FALSE,
            (first, second) if first == TRUE || first == second => second,
            (first, second) if self.parts(second, Not) == Some([first]) => FALSE,
            (first, second) => self.plain(And, &[first, second]),
        }
    }

    pub fn or(&mut self, one: Term, other: Term) -> Term {
        let (one, other) = (self.not(one), self.not(other));
        let neither = self.and(one, other);
        self.not(neither)
    }

    /// `one && !other`.
    pub fn unless(&mut self, one: Term, other: Term) -> Term {
        let other = self.not(other);
        self.and(one, other)
    }

    pub fn differ(&mut self, one: Term, other: Term) -> Term {
        let agree = self.apply(Equal, &[one, other]);
        self.not(agree)
    }

    /// A truth value as an integer of one bit, with its sign.
    pub fn bit(&mut self, truth: Term) -> Term {
        let [set, clear] = [-1, 0].map(|own| self.number(own));
        self.apply(If, &[truth, set, clear])
    }

    pub fn all(&mut self, formulas: impl IntoIterator<Item = Term>) -> Term {
        formulas.into_iter().fold(TRUE, |all, formula| self.and(all, formula))
    }

    pub fn with_number(&mut self, operator: Operator, term: Term, number: impl Into<BigInt>) -> Term {
        let number = self.number(number);
        self.apply(operator, &[term, number])
    }

    pub fn apply(&mut self, operator: Operator, operands: &[Term]) -> Term {
        let mut operands = Operands::from(operands);
        if matches!(
            operator,
            Equal | Add | Multiply | BitAnd | BitOr | BitXor | Min | Max | Float("fp.add RNE" | "fp.mul RNE")
        ) {
            operands.sort_by_key(|&operand| (self.known(operand).is_some(), operand));
        }
        (self.computed(operator, &operands))
            .or_else(|| self.simpler(operator, &operands))
            .or_else(|| self.by_cases(operator, &operands))
            .unwrap_or_else(|| self.plain(operator, &operands))
    }

    fn computed(&mut self, operator: Operator, operands: &[Term]) -> Option<Term> {
        let (a, b) = (self.known(operands[0])?, self.known(operands[operands.len() - 1])?);
        let number = match operator {
            Equal => return Some((a == b).into()),
            Less => return Some((a < b).into()),
            IsPowerOfTwo => return Some(exponent_of(a).is_some().into()),
            Divide | Modulo if b.is_zero() => BigInt::ZERO,
            Divide => a.div_floor(b),
            Modulo => a.mod_floor(b),
            BitAnd => a & b,
            BitOr => a | b,
            BitXor => a ^ b,
            Unsigned(width) => a.mod_floor(&power(width)),
            Signed(width) => (a - Range::signed(width).low).mod_floor(&power(width)) + Range::signed(width).low,
            Log2 => if a.is_positive() { a.bits() - 1 } else { 0 }.into(),
            Ones => a.magnitude().count_ones().into(),
            // The ranges of these are exact.
            Add | Subtract | Multiply | Min | Max | ShiftLeft | ShiftRight => {
                return Some(self.plain(operator, operands));
            }
            _ => return None,
        };
        Some(self.number(number))
    }

    fn simpler(&mut self, operator: Operator, operands: &[Term]) -> Option<Term> {
        let (a, b) = (operands[0], operands[operands.len() - 1]);
        let number = self.known(b).cloned();
        let is = |own: i32| number == Some(own.into());
        let exponent = number.as_ref().and_then(exponent_of);
        Some(match operator {
            Not => self.not(a),
            And => self.and(a, b),
            If => self.choice(a, operands[1], b)?,
            Equal => self.equality(a, b)?,
            Less if a == b || self.range(a).low >= self.range(b).high => FALSE,
            Less if self.range(a).high < self.range(b).low => TRUE,
            Less if is(0) => {
                let [one, other] = self.parts(a, BitXor)?.map(|own| self.apply(Less, &[own, b]));
                self.differ(one, other)
            }
            Add | Subtract | BitOr | BitXor if is(0) => a,
            Multiply | Divide if is(1) => a,
            Multiply if number.is_some() => {
                let [inner, factor] = self.parts(a, Multiply).filter(|own| self.known(own[1]).is_some())?;
                let both = self.apply(Multiply, &[factor, b]);
                self.apply(Multiply, &[inner, both])
            }
            Subtract | BitXor if a == b => self.number(0),
            BitAnd | BitOr | Min | Max if a == b => a,
            BitAnd | BitOr | BitXor if [a, b].iter().all(|&own| self.range(own).signed_width() == 1) => {
                let [one, other] = [a, b].map(|own| self.with_number(Less, own, 0));
                let is_set = match operator {
                    BitAnd => self.and(one, other),
                    BitOr => self.or(one, other),
                    _ => self.differ(one, other),
                };
                self.bit(is_set)
            }
            BitAnd if is(-1) => a,
            BitAnd => self.apply(Unsigned(exponent_of(&(number? + 1))?), &[a]),
            Divide => self.cofactor(a, b)?,
            Modulo if self.cofactor(a, b).is_some() => self.number(0),
            Modulo => self.apply(Unsigned(exponent?), &[a]),
            ShiftLeft | ShiftRight if number.is_none() => {
                let [inner, first] = self.parts(a, operator)?;
                let both = self.apply(Add, &[first, b]);
                self.apply(operator, &[inner, both])
            }
            ShiftLeft => self.with_number(Multiply, a, power(u32::try_from(number?).ok()?)),
            ShiftRight => self.with_number(Divide, a, power(u32::try_from(number?).ok()?)),
            Min | Max => {
                let is_below = |one: Term, other: Term| self.range(one).high <= self.range(other).low;
                let (low, high) = [(a, b), (b, a)].into_iter().find(|&(one, other)| is_below(one, other))?;
                if operator == Min { low } else { high }
            }
            Signed(0) | Unsigned(0) => self.number(0),
            Signed(width) | Unsigned(width) => {
                let fits = |range: &Range| match operator {
                    Signed(_) => range.signed_width() <= width,
                    _ => !range.is_signed() && range.width() <= width,
                };
                if fits(self.range(a)) {
                    return Some(a);
                }
                let low = Some(self.congruent(a, width, 8)).filter(|&low| low != a)?;
                self.apply(operator, &[low])
            }
            Bits => {
                let format = self.format(a);
                let bits = self.parts::<1>(a, FromBits(format))?;
                self.apply(Unsigned(format.width()), &bits)
            }
            FromBits(format) if self.parts(a, Bits).is_some_and(|[float]| self.format(float) == format) => {
                self.parts::<1>(a, Bits)?[0]
            }
            FromBits(format) => {
                let low = self.apply(Unsigned(format.width()), &[a]);
                self.plain(operator, &[low])
            }
            Convert(..) | Float(_) | Test(_) => self.simpler_float(operator, a, b)?,
            _ => return None,
        })
    }

    /// The other factor of a product.
    fn cofactor(&self, product: Term, factor: Term) -> Option<Term> {
        let [one, other] = self.parts(product, Multiply)?;
        if one == factor { Some(other) } else { (other == factor).then_some(one) }
    }

    /// Signs move outward, and a conversion that loses nothing is looked through.
    fn simpler_float(&mut self, operator: Operator, a: Term, b: Term) -> Option<Term> {
        const NEGATE: Operator = Float("fp.neg");
        let unsigned = |term: Term| self.parts(term, NEGATE).map(|[inner]| inner);
        let narrow = match &self[a] {
            Node::Apply(Convert(wide, _), inner) => Some(inner[0]).filter(|&own| {
                wide.exponent >= self.format(own).exponent && wide.precision >= self.format(own).precision
            }),
            _ => None,
        };
        Some(match operator {
            NEGATE => unsigned(a)?,
            Convert(format, _) if self.format(a) == format => a,
            Convert(..) => self.apply(operator, &[narrow?]),
            Test("fp.isNaN" | "fp.isInfinite") => self.apply(operator, &[unsigned(a).or(narrow)?]),
            Test("fp.leq") if a == b => {
                let is_nan = self.apply(Test("fp.isNaN"), &[a]);
                self.not(is_nan)
            }
            Float("fp.sub RNE") => {
                let negated = self.apply(NEGATE, &[b]);
                self.apply(Float("fp.add RNE"), &[a, negated])
            }
            Float("fp.mul RNE" | "fp.div RNE") => {
                let operands = unsigned(a).map(|a| [a, b]).or(unsigned(b).map(|b| [a, b]))?;
                let size = self.apply(operator, &operands);
                self.apply(NEGATE, &[size])
            }
            _ => return None,
        })
    }

    fn choice(&mut self, condition: Term, yes: Term, no: Term) -> Option<Term> {
        Some(match (condition, yes, no) {
            (TRUE, ..) => yes,
            (FALSE, ..) => no,
            _ if yes == no => yes,
            _ if matches!(self.sort(yes), Sort::Bool) => {
                let (yes, no) = (self.and(condition, yes), self.unless(no, condition));
                self.or(yes, no)
            }
            _ => {
                let [opposite] = self.parts(condition, Not)?;
                self.apply(If, &[opposite, no, yes])
            }
        })
    }

    fn equality(&mut self, a: Term, b: Term) -> Option<Term> {
        Some(match (self.sort(a), self.sort(b)) {
            _ if a == b => TRUE,
            (Sort::Bool, _) if a == TRUE => b,
            (Sort::Bool, _) if a == FALSE => self.not(b),
            (Sort::Int(one), Sort::Int(other)) if one.high < other.low || other.high < one.low => FALSE,
            // Reading bits without their sign loses nothing.
            (Sort::Int(_), _) => {
                let Node::Apply(Unsigned(width), inner) = &self[a] else { return None };
                let (width, inner) = (*width, inner[0]);
                self.known(b).filter(|_| self.range(inner).signed_width() <= width)?;
                let signed = self.apply(Signed(width), &[b]);
                self.apply(Equal, &[inner, signed])
            }
            _ => return None,
        })
    }

    /// An operation on numbers and on one choice between numbers is a choice between numbers.
    fn by_cases(&mut self, operator: Operator, operands: &[Term]) -> Option<Term> {
        let mut open = (0..operands.len()).filter(|&position| self.known(operands[position]).is_none());
        let position = open.next().filter(|_| open.next().is_none())?;
        let [condition, yes, no] = self.parts(operands[position], If)?;
        self.known(yes).and(self.known(no))?;
        let [yes, no] = [yes, no].map(|number| {
            let mut own = Operands::from(operands);
            own[position] = number;
            self.apply(operator, &own)
        });
        Some(self.apply(If, &[condition, yes, no]))
    }

    /// A term with the same low bits, without the wrapping that does not reach those.
    fn congruent(&mut self, term: Term, width: u32, depth: u32) -> Term {
        let (Node::Apply(operator, mut operands), 1..) = (self[term].clone(), depth) else { return term };
        let (positions, width) = match operator {
            Signed(own) | Unsigned(own) if own >= width => return self.congruent(operands[0], width, depth - 1),
            Add | Subtract | Multiply | BitAnd | BitOr | BitXor => (0..2, width),
            ShiftLeft => (0..1, width),
            If => (1..3, width),
            Divide => match self.known(operands[1]).filter(|own| !own.is_one()).and_then(exponent_of) {
                Some(distance) => (0..1, width + distance),
                None => return term,
            },
            _ => return term,
        };
        let before = operands.clone();
        positions.for_each(|position| operands[position] = self.congruent(operands[position], width, depth - 1));
        if operands == before { term } else { self.apply(operator, &operands) }
    }
}
