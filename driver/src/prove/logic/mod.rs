//! Formulas over unbounded integers and floats, and the solver that decides them. Nothing here knows of rules.

mod bits;
mod integers;
mod script;
mod simplify;
mod solver;
mod tactics;
mod terms;
#[cfg(test)]
mod tests;

pub use self::solver::Solver;
pub use self::tactics::{Answer, Model};
pub use self::terms::*;
