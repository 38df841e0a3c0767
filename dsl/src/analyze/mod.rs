//! Effects, exhaustiveness, overlap and lints. It only reads the typed tree.

mod effects;
mod exhaustive;
mod lints;
mod locality;
mod overlap;
pub mod shape;

use la_arena::ArenaMap;

pub use self::effects::{Behaviour, Effects, Owner};
use self::shape::Shape;
use crate::base::Report;
use crate::resolve::{Items, RuleId};
use crate::typed::Program;

/// What the analyses found, for the phases after them.
pub struct Analysis {
    pub behaviour: Behaviour,
    /// What each rule's pattern accepts.
    pub shapes: ArenaMap<RuleId, Shape>,
}

pub fn analyze(items: &Items, program: &Program, report: &mut Report) -> Analysis {
    let behaviour = Behaviour::of(program);
    behaviour.report_forbidden(program, report);
    let shapes = program.rules.iter().map(|(id, rule)| (id, Shape::of(&rule.pattern, program))).collect();
    let analysis = Analysis { behaviour, shapes };
    exhaustive::check(program, report);
    lints::check(items, program, &analysis, report);
    if !report.has_errors() {
        overlap::check(items, program, &analysis, report);
    }
    analysis
}
