//! Terms. Equal ones are one term, and each integer has a range that holds all its values.

use std::ops::Index;

use indexmap::IndexMap;
use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{One, Signed, Zero};
use rustc_hash::{FxBuildHasher, FxHashMap};
use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Term(u32);

pub const FALSE: Term = Term(0);
pub const TRUE: Term = Term(1);

/// An IEEE format. The precision counts the hidden bit.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Format {
    pub exponent: u32,
    pub precision: u32,
}

impl Format {
    pub fn width(self) -> u32 {
        self.exponent + self.precision
    }
}

#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Operator {
    Not,
    And,
    If,
    /// All NaNs are equal, and the two zeros are not.
    Equal,
    Less,
    IsPowerOfTwo,
    Add,
    Subtract,
    Multiply,
    /// It rounds down. By 0 it may give anything, as `Modulo` may.
    Divide,
    Modulo,
    /// The range of a distance has no negative number.
    ShiftLeft,
    ShiftRight,
    BitAnd,
    BitOr,
    BitXor,
    Min,
    Max,
    /// Some low bits, read as a signed number.
    Signed(u32),
    Unsigned(u32),
    /// Of a number below 1, it is 0.
    Log2,
    /// Its operand's range has no negative number.
    Ones,
    FromBits(Format),
    /// A NaN that was computed has the bits of the usual quiet one.
    Bits,
    FromInt(Format),
    /// Toward zero. Of an infinity or a NaN it may give anything.
    ToInt,
    /// By one of SMT-LIB's rounding modes.
    Convert(Format, &'static str),
    /// A function of SMT-LIB from floats to a float.
    Float(&'static str),
    /// A predicate of SMT-LIB on floats.
    Test(&'static str),
}

pub type Operands = SmallVec<[Term; 3]>;

#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Node {
    Truth(bool),
    Number(BigInt),
    Variable(usize),
    Apply(Operator, Operands),
}

#[derive(Clone, Debug)]
pub enum Sort {
    Bool,
    Int(Range),
    Float(Format),
}

/// Both ends are in it.
#[derive(Clone, Debug)]
pub struct Range {
    pub low: BigInt,
    pub high: BigInt,
}

pub fn power(exponent: impl Into<u64>) -> BigInt {
    BigInt::one() << exponent.into()
}

impl Range {
    pub fn signed(width: u32) -> Range {
        let half = power(width) >> 1u8;
        Range { low: -&half, high: (half - 1u8).max(BigInt::ZERO) }
    }

    pub fn unsigned(width: u32) -> Range {
        Range { low: BigInt::ZERO, high: power(width) - 1 }
    }

    fn around<const N: usize>(mut points: [BigInt; N]) -> Range {
        points.sort();
        Range { high: points[N - 1].clone(), low: std::mem::take(&mut points[0]) }
    }

    pub fn is_signed(&self) -> bool {
        self.low.is_negative()
    }

    /// How many bits hold each of its numbers, with a sign.
    pub fn signed_width(&self) -> u32 {
        let bits = |end: &BigInt| if end.is_negative() { (!end).bits() } else { end.bits() };
        bits(&self.low).max(bits(&self.high)) as u32 + 1
    }

    /// The same, with a sign only if one of them is negative.
    pub fn width(&self) -> u32 {
        if self.is_signed() { self.signed_width() } else { (self.high.bits() as u32).max(1) }
    }

    pub fn union(&self, other: &Range) -> Range {
        Range { low: (&self.low).min(&other.low).clone(), high: (&self.high).max(&other.high).clone() }
    }

    fn corners(&self, other: &Range, of: impl Fn(&BigInt, &BigInt) -> BigInt) -> Range {
        let (a, b) = (self, other);
        Range::around([of(&a.low, &b.low), of(&a.low, &b.high), of(&a.high, &b.low), of(&a.high, &b.high)])
    }
}

pub struct Terms {
    nodes: IndexMap<Node, Sort, FxBuildHasher>,
    pub variables: Vec<Term>,
}

impl Default for Terms {
    fn default() -> Terms {
        let mut nodes = IndexMap::with_capacity_and_hasher(100, FxBuildHasher);
        nodes.extend([false, true].map(|truth| (Node::Truth(truth), Sort::Bool)));
        Terms { nodes, variables: Vec::new() }
    }
}

impl Index<Term> for Terms {
    type Output = Node;

    fn index(&self, term: Term) -> &Node {
        self.nodes.get_index(term.0 as usize).expect("a term belongs to its table").0
    }
}

impl From<bool> for Term {
    fn from(truth: bool) -> Term {
        Term(truth.into())
    }
}

impl Terms {
    pub fn sort(&self, term: Term) -> &Sort {
        &self.nodes[term.0 as usize]
    }

    pub fn range(&self, term: Term) -> &Range {
        let Sort::Int(range) = self.sort(term) else { unreachable!("the checker has seen that it is an integer") };
        range
    }

    pub fn format(&self, term: Term) -> Format {
        let Sort::Float(format) = self.sort(term) else { unreachable!("the checker has seen that it is a float") };
        *format
    }

    pub fn known(&self, term: Term) -> Option<&BigInt> {
        if let Node::Number(number) = &self[term] { Some(number) } else { None }
    }

    /// The operands of a term, if it has this operator.
    pub fn parts<const N: usize>(&self, term: Term, operator: Operator) -> Option<[Term; N]> {
        match &self[term] {
            Node::Apply(own, operands) if *own == operator => operands[..].try_into().ok(),
            _ => None,
        }
    }

    pub fn number(&mut self, number: impl Into<BigInt>) -> Term {
        let node = Node::Number(number.into());
        match (self.nodes.get_index_of(&node), &node) {
            (None, Node::Number(own)) => self.insert(Sort::Int(Range { low: own.clone(), high: own.clone() }), node),
            (found, _) => Term(found.unwrap_or_default() as u32),
        }
    }

    /// An integer's range must be that of some number of bits.
    pub fn variable(&mut self, sort: Sort) -> Term {
        let variable = self.insert(sort, Node::Variable(self.variables.len()));
        self.variables.push(variable);
        variable
    }

    fn insert(&mut self, sort: Sort, node: Node) -> Term {
        Term(self.nodes.insert_full(node, sort).0 as u32)
    }

    /// The term as it is given, or a number if its range has only one.
    pub(super) fn plain(&mut self, operator: Operator, operands: &[Term]) -> Term {
        let node = Node::Apply(operator, operands.into());
        if let Some(found) = self.nodes.get_index_of(&node) {
            return Term(found as u32);
        }
        match self.sort_of(operator, operands) {
            Sort::Int(Range { low, high }) if low == high => self.number(low),
            sort => self.insert(sort, node),
        }
    }

    fn sort_of(&self, operator: Operator, operands: &[Term]) -> Sort {
        use Operator::*;
        let range = |position: usize| self.range(operands[position]);
        let distance = |number: &BigInt| u32::try_from(number).unwrap_or(u32::MAX);
        Sort::Int(match operator {
            Not | And | Equal | Less | IsPowerOfTwo | Test(_) => return Sort::Bool,
            FromBits(format) | FromInt(format) | Convert(format, _) => return Sort::Float(format),
            Float(_) => return self.sort(operands[0]).clone(),
            If => match self.sort(operands[1]) {
                Sort::Int(own) => own.union(range(2)),
                sort => return sort.clone(),
            },
            Add => Range { low: &range(0).low + &range(1).low, high: &range(0).high + &range(1).high },
            Subtract => Range { low: &range(0).low - &range(1).high, high: &range(0).high - &range(1).low },
            Multiply => range(0).corners(range(1), |a, b| a * b),
            Min => range(0).corners(range(1), |a, b| a.min(b).clone()),
            Max => range(0).corners(range(1), |a, b| a.max(b).clone()),
            ShiftLeft => range(0).corners(range(1), |a, b| a << distance(b)),
            ShiftRight => range(0).corners(range(1), |a, b| a >> distance(b)),
            Divide if range(1).low.is_positive() => range(0).corners(range(1), Integer::div_floor),
            Divide if !range(1).is_signed() => Range::around([range(0).low.clone(), range(0).high.clone(), 0.into()]),
            Divide => Range::around([-&range(0).low, -&range(0).high, range(0).low.clone(), range(0).high.clone()]),
            Modulo => Range {
                low: (&range(1).low + 1u8).min(BigInt::zero()),
                high: (&range(1).high - 1u8).max(BigInt::zero()),
            },
            BitAnd | BitOr | BitXor => {
                let natural = [range(0), range(1)].into_iter().filter(|own| operator == BitAnd && !own.is_signed());
                match (natural.map(|own| &own.high).min(), range(0).union(range(1))) {
                    (Some(high), _) => Range { low: BigInt::ZERO, high: high.clone() },
                    (None, both) if both.is_signed() => Range::signed(both.width()),
                    (None, both) => Range::unsigned(both.width()),
                }
            }
            Signed(width) => Range::signed(width),
            Unsigned(width) => Range::unsigned(width),
            Log2 => Range { low: BigInt::ZERO, high: range(0).high.bits().saturating_sub(1).into() },
            Ones => Range { low: BigInt::ZERO, high: range(0).high.bits().into() },
            Bits => Range::unsigned(self.format(operands[0]).width()),
            ToInt => Range::signed((1 << (self.format(operands[0]).exponent - 1)) + 1),
        })
    }

    /// The terms whose conjunction a formula is.
    pub fn conjuncts(&self, formula: Term) -> Vec<Term> {
        let (mut found, mut pending) = (Vec::new(), vec![formula]);
        while let Some(term) = pending.pop() {
            match self.parts::<2>(term, Operator::And) {
                Some(both) => pending.extend(both),
                None if term == TRUE || found.contains(&term) => {}
                None => found.push(term),
            }
        }
        found
    }

    /// A term with some of its parts replaced. `changes` also collects what the others became.
    pub fn replace(&mut self, term: Term, changes: &mut FxHashMap<Term, Term>) -> Term {
        changes.get(&term).copied().unwrap_or_else(|| {
            let changed = self.replace_inside(term, changes);
            changes.insert(term, changed);
            changed
        })
    }

    pub(super) fn replace_inside(&mut self, term: Term, changes: &mut FxHashMap<Term, Term>) -> Term {
        let Node::Apply(operator, operands) = self[term].clone() else { return term };
        let mut changed = Operands::from_iter(operands.iter().map(|&operand| self.replace(operand, changes)));
        if matches!(operator, Operator::ShiftLeft | Operator::ShiftRight | Operator::Ones) {
            // These rely on the range of their last operand.
            let last = operands.len() - 1;
            let (old, new) = (self.range(operands[last]), self.range(changed[last]));
            if new.low < old.low || new.high > old.high {
                changed[last] = operands[last];
            }
        }
        if changed == operands { term } else { self.apply(operator, &changed) }
    }
}
