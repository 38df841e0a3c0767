//! A question in SMT-LIB, while it is written.

use std::fmt::Write;

/// What a solver must know to answer.
#[derive(Clone, Copy, Default, Eq, Hash, PartialEq)]
pub enum Theory {
    #[default]
    Bits,
    Floats,
    Integers,
}

#[derive(Default, Hash)]
pub struct Script {
    pub theory: Theory,
    /// Each unknown, with its sort.
    pub unknowns: Vec<(String, String)>,
    facts: Vec<String>,
    bindings: String,
    count: usize,
}

impl Script {
    pub fn unknown(&mut self, sort: String) -> String {
        let name = format!("u{}", self.unknowns.len());
        self.unknowns.push((name.clone(), sort));
        name
    }

    /// A name for an expression, so that it is written once.
    pub fn name(&mut self, expression: String) -> String {
        if !expression.starts_with('(') {
            return expression;
        }
        self.count += 1;
        _ = write!(self.bindings, "(let ((t{} {expression})) ", self.count);
        format!("t{}", self.count)
    }

    pub fn require(&mut self, fact: String) {
        self.facts.push(fact);
    }

    pub fn formula(&self) -> String {
        format!("{}(and true {}){}", self.bindings, self.facts.join(" "), ")".repeat(self.count))
    }
}
