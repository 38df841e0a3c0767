//! Formulas over the integers, where solvers settle division far sooner. Of a float or a bitwise operation only the range
//! is kept, so a model may be false, while a proof is one.

use num_bigint::BigInt;
use num_traits::Signed as _;
use rustc_hash::FxHashMap;

use super::Operator::{self, *};
use super::script::{Script, Theory};
use super::{Node, Sort, Term, Terms, power};

/// The question whether a formula can hold, and the unknown of each variable in it.
pub fn encode(terms: &Terms, formula: Term, is_linear: bool) -> (Script, Vec<(Term, String)>) {
    let (script, written, divisions, multiples) = Default::default();
    let mut encoder = Encoder { terms, is_linear, script, written, divisions, multiples };
    encoder.script.theory = Theory::Integers;
    let formula = encoder.term(formula);
    encoder.script.require(formula);
    let variables = terms.variables.iter().filter_map(|variable| encoder.written.remove_entry(variable)).collect();
    (encoder.script, variables)
}

struct Encoder<'a> {
    terms: &'a Terms,
    is_linear: bool,
    script: Script,
    written: FxHashMap<Term, String>,
    divisions: FxHashMap<[String; 2], [String; 2]>,
    /// By one factor, each other factor with the product.
    multiples: FxHashMap<String, Vec<(String, String)>>,
}

fn literal(number: &BigInt) -> String {
    if number.is_negative() { format!("(- {})", number.magnitude()) } else { number.to_string() }
}

impl Encoder<'_> {
    fn term(&mut self, term: Term) -> String {
        if let Some(name) = self.written.get(&term) {
            return name.clone();
        }
        let terms = self.terms;
        let is_float = |operand: &Term| matches!(terms.sort(*operand), Sort::Float(_));
        let exact = match &terms[term] {
            Node::Truth(truth) => Some(truth.to_string()),
            Node::Number(number) => Some(literal(number)),
            Node::Apply(operator, operands) if !operands.iter().any(is_float) => self.exact(term, *operator, operands),
            _ => None,
        };
        let expression = exact.unwrap_or_else(|| self.unknown(term));
        let name = self.script.name(expression);
        self.written.insert(term, name.clone());
        name
    }

    fn unknown(&mut self, term: Term) -> String {
        let Sort::Int(range) = self.terms.sort(term) else { return self.script.unknown("Bool".into()) };
        let name = self.script.unknown("Int".into());
        self.script.require(format!("(<= {} {name} {})", literal(&range.low), literal(&range.high)));
        name
    }

    /// A quotient and its remainder.
    fn divided(&mut self, a: &str, b: &str) -> &[String; 2] {
        let key = [a.to_owned(), b.to_owned()];
        if !self.divisions.contains_key(&key) {
            let [quotient, rest] = [0; 2].map(|_| self.script.unknown("Int".into()));
            let product = self.multiple(b, &quotient);
            self.script.require(format!("(= {a} (+ {product} {rest}))"));
            self.script.require(format!("(<= (ite (< {a} 0) {a} (- {a})) {quotient} (ite (< {a} 0) (- {a}) {a}))"));
            self.script.require(format!("(=> (> {b} 0) (and (<= 0 {rest}) (< {rest} {b})))"));
            self.script.require(format!("(=> (< {b} 0) (and (>= 0 {rest}) (> {rest} {b})))"));
            self.divisions.insert(key.clone(), [quotient, rest]);
        }
        &self.divisions[&key]
    }

    /// `b * x`. In a linear question it is only known by how it lies to the other multiples of `b`.
    fn multiple(&mut self, b: &str, x: &str) -> String {
        if !self.is_linear || b.parse::<BigInt>().is_ok() {
            return format!("(* {b} {x})");
        }
        let own = (x.to_owned(), self.script.unknown("Int".into()));
        let others = self.multiples.entry(b.into()).or_insert_with(|| vec![("0".into(), "0".into())]);
        for ((x, p), (y, q)) in others.iter().flat_map(|other| [(&own, other), (other, &own)]) {
            for apart in 0..=2 {
                let (y, q) = (format!("(+ {y} {apart})"), format!("(+ {q} (* {apart} {b}))"));
                self.script.require(format!("(=> (= {x} {y}) (= {p} {q}))"));
                self.script.require(format!("(=> (>= {x} {y}) (ite (> {b} 0) (>= {p} {q}) (<= {p} {q})))"));
            }
        }
        others.push(own.clone());
        own.1
    }

    fn exact(&mut self, term: Term, operator: Operator, operands: &[Term]) -> Option<String> {
        if matches!(operator, BitAnd | BitOr | BitXor | Ones | Log2) {
            return None;
        }
        let names = Vec::from_iter(operands.iter().map(|&operand| self.term(operand)));
        let (a, b, last) = (&names[0], &names[names.len() - 1], operands[operands.len() - 1]);
        let head = match operator {
            Not => "not",
            And => "and",
            If => "ite",
            Equal => "=",
            Less => "<",
            Add => "+",
            Subtract => "-",
            Multiply if self.terms.known(last).is_some() => "*",
            Multiply if self.multiples.contains_key(b) => return Some(self.multiple(b, a)),
            Multiply => return Some(self.multiple(a, b)),
            Min => return Some(format!("(ite (< {a} {b}) {a} {b})")),
            Max => return Some(format!("(ite (< {a} {b}) {b} {a})")),
            Divide | Modulo => return Some(self.divided(a, b)[usize::from(operator == Modulo)].clone()),
            Signed(width) | Unsigned(width) => {
                let (own, given, size) = (self.terms.range(term), self.terms.range(last), power(width));
                let (low, high) = (literal(&own.low), literal(&own.high));
                return Some(if given.low >= &own.low - &size && given.high <= &own.high + &size {
                    format!("(ite (< {a} {low}) (+ {a} {size}) (ite (> {a} {high}) (- {a} {size}) {a}))")
                } else {
                    format!("(+ (mod (- {a} {low}) {size}) {low})")
                });
            }
            IsPowerOfTwo => {
                let powers = (0..self.terms.range(last).high.bits()).map(|bit| format!(" (= {a} {})", power(bit)));
                return Some(format!("(or false false{})", String::from_iter(powers)));
            }
            _ => {
                let most = u32::try_from(&self.terms.range(last).high).ok()?;
                let head = if operator == ShiftLeft { "*" } else { "div" };
                let case = |rest: String, by: u32| format!("(ite (= {b} {by}) ({head} {a} {}) {rest})", power(by));
                return Some((1..=most).fold(a.clone(), case));
            }
        };
        Some(format!("({head} {})", names.join(" ")))
    }
}
