//! Formulas as bit vectors. This is exact: each integer gets as many bits as its range needs, or only the low ones if
//! nothing reads the others.

use num_bigint::BigInt;
use num_integer::Integer;
use rustc_hash::FxHashMap;

use super::Operator::{self, *};
use super::script::{Script, Theory};
use super::simplify::exponent_of;
use super::{Format, Node, Sort, Term, Terms, power};

/// The question whether a formula can hold, and an unknown for each term whose value is wanted.
pub fn encode(terms: &Terms, formula: Term, wanted: &[Term]) -> (Script, Vec<String>) {
    let mut encoder = Encoder { terms, script: Script::default(), written: FxHashMap::default() };
    let formula = encoder.whole(formula);
    encoder.script.require(formula);
    let names = wanted.iter().map(|&term| {
        let (sort, value) = match terms.sort(term) {
            Sort::Int(range) => (vector(range.signed_width()), encoder.low(term, range.signed_width())),
            _ => ("Bool".into(), encoder.whole(term)),
        };
        let name = encoder.script.unknown(sort);
        encoder.script.require(format!("(= {name} {value})"));
        name
    });
    let names = names.collect();
    (encoder.script, names)
}

struct Encoder<'a> {
    terms: &'a Terms,
    script: Script,
    /// By term and width. That of a truth value or a float is 0.
    written: FxHashMap<(Term, u32), String>,
}

fn vector(width: u32) -> String {
    format!("(_ BitVec {width})")
}

fn literal(number: impl Into<BigInt>, width: u32) -> String {
    format!("(_ bv{} {width})", number.into().mod_floor(&power(width)))
}

fn to_float(Format { exponent, precision }: Format) -> String {
    format!("(_ to_fp {exponent} {precision})")
}

fn resized(bits: &str, from: u32, to: u32, is_signed: bool) -> String {
    match to.cmp(&from) {
        std::cmp::Ordering::Less => format!("((_ extract {} 0) {bits})", to - 1),
        std::cmp::Ordering::Equal => bits.into(),
        _ => format!("((_ {}_extend {}) {bits})", if is_signed { "sign" } else { "zero" }, to - from),
    }
}

impl Encoder<'_> {
    fn once(&mut self, key: (Term, u32), write: impl FnOnce(&mut Self) -> String) -> String {
        self.written.get(&key).cloned().unwrap_or_else(|| {
            let expression = write(self);
            let name = self.script.name(expression);
            self.written.insert(key, name.clone());
            name
        })
    }

    /// Two integers at a width that holds both, that width, and whether they have signs.
    fn alike(&mut self, operands: &[Term], spare: u32) -> (String, String, u32, bool) {
        let both = self.terms.range(operands[0]).union(self.terms.range(operands[1]));
        let width = both.width() + if both.is_signed() { spare } else { 0 };
        (self.low(operands[0], width), self.low(operands[1], width), width, both.is_signed())
    }

    /// A truth value or a float.
    fn whole(&mut self, term: Term) -> String {
        let terms = self.terms;
        if matches!(terms.sort(term), Sort::Float(_)) {
            self.script.theory = Theory::Floats;
        }
        self.once((term, 0), |own| match &terms[term] {
            Node::Truth(truth) => truth.to_string(),
            Node::Apply(operator, operands) => own.whole_of(*operator, operands),
            _ => own.script.unknown("Bool".into()),
        })
    }

    fn whole_of(&mut self, operator: Operator, operands: &[Term]) -> String {
        let head = match (operator, self.terms.sort(operands[0])) {
            (Equal | Less, Sort::Int(_)) => {
                let (a, b, _, is_signed) = self.alike(operands, 0);
                return format!(
                    "({} {a} {b})",
                    if operator == Equal { "=" } else { ["bvult", "bvslt"][usize::from(is_signed)] }
                );
            }
            (IsPowerOfTwo, Sort::Int(range)) => {
                let (n, width) = (self.low(operands[0], range.signed_width()), range.signed_width());
                let (zero, one) = (literal(0, width), literal(1, width));
                return format!("(and (bvsgt {n} {zero}) (= (bvand {n} (bvsub {n} {one})) {zero}))");
            }
            (FromBits(format), _) => {
                return format!("({} {})", to_float(format), self.low(operands[0], format.width()));
            }
            (FromInt(format), Sort::Int(range)) => {
                return format!("({} RNE {})", to_float(format), self.low(operands[0], range.signed_width().max(2)));
            }
            (Convert(format, mode), _) => format!("{} {mode}", to_float(format)),
            (Float(head) | Test(head), _) => head.into(),
            (Not, _) => "not".into(),
            (And, _) => "and".into(),
            (If, _) => "ite".into(),
            _ => "=".into(),
        };
        format!("({head} {})", Vec::from_iter(operands.iter().map(|&operand| self.whole(operand))).join(" "))
    }

    /// The low bits of an integer.
    fn low(&mut self, term: Term, width: u32) -> String {
        let (terms, range) = (self.terms, self.terms.range(term));
        let own_width = range.width();
        self.once((term, width), |own| match &terms[term] {
            Node::Number(number) => literal(number.clone(), width),
            Node::Apply(operator, operands) if width <= own_width => {
                own.modular(*operator, operands, width).unwrap_or_else(|| match width < own_width {
                    true => resized(&own.low(term, own_width), own_width, width, false),
                    false => own.exact(*operator, operands, width),
                })
            }
            _ if width == own_width => own.script.unknown(vector(width)),
            _ => resized(&own.low(term, own_width), own_width, width, range.is_signed()),
        })
    }

    /// The operations whose low bits follow from low bits.
    fn modular(&mut self, operator: Operator, operands: &[Term], width: u32) -> Option<String> {
        let head = match operator {
            Add => "bvadd",
            Subtract => "bvsub",
            Multiply => "bvmul",
            BitAnd => "bvand",
            BitOr => "bvor",
            BitXor => "bvxor",
            Signed(_) | Unsigned(_) => return Some(self.low(operands[0], width)),
            If => {
                let (condition, yes) = (self.whole(operands[0]), self.low(operands[1], width));
                return Some(format!("(ite {condition} {yes} {})", self.low(operands[2], width)));
            }
            ShiftLeft => {
                let wide = width.max(self.terms.range(operands[1]).width());
                let shifted = format!("(bvshl {} {})", self.low(operands[0], wide), self.low(operands[1], wide));
                return Some(resized(&shifted, wide, width, false));
            }
            Divide => {
                let distance = exponent_of(self.terms.known(operands[1])?)?;
                let wide = self.low(operands[0], width + distance);
                return Some(format!("((_ extract {} {distance}) {wide})", width + distance - 1));
            }
            _ => return None,
        };
        Some(format!("({head} {} {})", self.low(operands[0], width), self.low(operands[1], width)))
    }

    /// The others, at the width of their range.
    fn exact(&mut self, operator: Operator, operands: &[Term], width: u32) -> String {
        match (operator, self.terms.sort(operands[0])) {
            (Bits, &Sort::Float(format)) => {
                let (float, bits) = (self.whole(operands[0]), self.script.unknown(vector(width)));
                let quiet = literal((power(format.exponent + 1) - 1) << (format.precision - 2), width);
                self.script.require(format!("(= ({} {bits}) {float})", to_float(format)));
                self.script.require(format!("(=> (fp.isNaN {float}) (= {bits} {quiet}))"));
                bits
            }
            (ToInt, &Sort::Float(format)) => self.integer_part(operands[0], format, width),
            (Log2 | Ones, Sort::Int(range)) => {
                let (own, is_signed) = (range.width(), range.is_signed());
                let n = self.low(operands[0], own);
                (0..own).fold(literal(0, width), |below, bit| {
                    let is_set = format!("(= ((_ extract {bit} {bit}) {n}) #b1)");
                    let place = literal(if is_signed && bit + 1 == own { 0 } else { bit }, width);
                    self.script.name(match operator {
                        Log2 => format!("(ite {is_set} {place} {below})"),
                        _ => format!("(bvadd {below} (ite {is_set} {} {}))", literal(1, width), literal(0, width)),
                    })
                })
            }
            _ => {
                let (a, b, wide, is_signed) = self.alike(operands, u32::from(operator == Divide));
                let result = match (operator, is_signed) {
                    (Min, _) => format!("(ite ({} {a} {b}) {a} {b})", if is_signed { "bvslt" } else { "bvult" }),
                    (Max, _) => format!("(ite ({} {a} {b}) {b} {a})", if is_signed { "bvslt" } else { "bvult" }),
                    (ShiftRight, true) => format!("(bvashr {a} {b})"),
                    (ShiftRight, false) => format!("(bvlshr {a} {b})"),
                    (Modulo, true) => format!("(bvsmod {a} {b})"),
                    (Modulo, false) => format!("(bvurem {a} {b})"),
                    (_, false) => format!("(bvudiv {a} {b})"),
                    (_, true) => {
                        let (zero, one) = (literal(0, wide), literal(1, wide));
                        let is_cut = format!("(and (distinct (bvsrem {a} {b}) {zero}) (bvslt (bvxor {a} {b}) {zero}))");
                        format!("(bvsub (bvsdiv {a} {b}) (ite {is_cut} {one} {zero}))")
                    }
                };
                resized(&result, wide, width, is_signed)
            }
        }
    }

    /// It shifts the significand. `fp.to_sbv` is slower, and wrong for some widths in z3 4.8.
    fn integer_part(&mut self, float: Term, format: Format, width: u32) -> String {
        let (float, bits) = (self.whole(float), self.script.unknown(vector(format.width())));
        self.script.require(format!("(= ({} {bits}) {float})", to_float(format)));
        let (Format { exponent, precision }, wide) = (format, width + format.precision);
        let significand =
            resized(&format!("(concat #b1 ((_ extract {} 0) {bits}))", precision - 2), precision, wide, false);
        let biased = format!("((_ extract {} {}) {bits})", format.width() - 2, precision - 1);
        let distance =
            format!("(bvsub {} {})", resized(&biased, exponent, wide, false), literal(power(exponent - 1) - 1, wide));
        // A negative distance is a huge one, which gives 0.
        let size =
            self.script.name(format!("((_ extract {} {}) (bvshl {significand} {distance}))", wide - 2, precision - 1));
        format!("(ite (fp.isNegative {float}) (bvneg {size}) {size})")
    }
}
