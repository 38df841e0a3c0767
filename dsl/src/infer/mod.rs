//! From syntax to the typed tree, one body at a time.
//!
//! A mistake is reported once. What it spoils gets the type `Error`, which fits everywhere.

mod building;
mod calls;
mod control;
mod dialects;
mod expressions;
mod families;
mod forms;
mod frame;
mod items;
mod meanings;
mod op_patterns;
mod operators;
mod own_dialects;
mod passes;
mod patterns;
mod text;
mod types;
mod views;

use std::path::PathBuf;

use la_arena::ArenaMap;

use self::dialects::Dialects;
use self::families::Need;
use self::frame::Frame;
use crate::base::{Diagnostic, Report, Span};
use crate::resolve::{Def, EnumItemId, FamilyId, Items, Place, Reference, Space, Target};
use crate::typed::{EnumId, Program, Ty};

/// Checks all items. Each `.td` file of the user's that this reads is added to `inputs`.
pub fn infer(items: &Items, report: &mut Report, inputs: &mut Vec<PathBuf>) -> Program {
    let (program, dialects, enums, needs, frame) = Default::default();
    let mut inferrer = Inferrer { items, report, program, dialects, enums, needs, frame };
    inferrer.load_dialects(inputs);
    inferrer.declare_items();
    inferrer.check_bodies();
    inferrer.close_families();
    inferrer.check_passes();
    inferrer.check_hooks();
    inferrer.program
}

struct Inferrer<'a> {
    items: &'a Items,
    report: &'a mut Report,
    program: Program,
    dialects: Dialects,
    enums: ArenaMap<EnumItemId, EnumId>,
    /// What the rules ask of the ops of families by trait.
    needs: Vec<(FamilyId, Need)>,
    frame: Frame<'a>,
}

impl Inferrer<'_> {
    fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report.error(span, message);
    }

    fn show(&self, ty: &Ty) -> String {
        self.program.show(ty)
    }

    fn in_prelude(&self, span: Span) -> bool {
        self.report.sources.is_prelude(span)
    }

    fn refer(&mut self, span: Span, target: Target) {
        self.program.references.push(Reference { span, target });
    }

    /// What a name means where it stands.
    fn lookup(&mut self, space: Space, name: &str, span: Span) -> Option<Def> {
        let (def, definition) =
            self.items.scopes.lookup(space, name, Place { file: span.file, pass: self.frame.pass })?;
        if def == Def::Ambiguous {
            let error = Diagnostic::error(span, format!("several passes or groups have a `{name}` of their own"));
            self.report.add(error.help("to use it outside them, define it outside"));
            return Some(Def::Broken);
        }
        self.refer(span, Target::Item(def, definition));
        Some(def)
    }

    /// Reports a name that means nothing, unless a broken item may have defined it.
    fn unknown(&mut self, (name, span): (&str, Span), message: String, spaces: &[Space], others: Vec<String>) {
        if self.items.is_partial {
            return;
        }
        let (scopes, place) = (&self.items.scopes, Place { file: span.file, pass: self.frame.pass });
        let known = spaces.iter().flat_map(|&space| scopes.visible(space, name, place)).chain(others);
        let error = Diagnostic::error(span, message).suggest(name, known);
        self.report.add(match spaces.iter().find_map(|&space| scopes.hidden(space, name)) {
            Some(definition) => error.related(definition, "this one is private to its file"),
            None => error,
        });
    }
}
