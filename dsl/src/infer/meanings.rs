//! What ops mean, for the prover.

use std::collections::HashMap;

use super::Inferrer;
use crate::base::Diagnostic;
use crate::typed::Ty;

impl Inferrer<'_> {
    pub(super) fn check_meanings(&mut self) {
        let mut given = HashMap::new();
        for item in &self.items.meanings {
            let meaning = self.rule(item);
            let is_result = |ty: &Ty| matches!(ty, Ty::Int | Ty::Bool | Ty::Ieee | Ty::Value | Ty::Never | Ty::Error);
            let fits = match &meaning.body.ty {
                ty @ (Ty::Tuple(_) | Ty::List(_)) => ty.children().iter().all(is_result),
                ty => is_result(ty),
            };
            if !fits {
                let error =
                    Diagnostic::error(meaning.body.span, format!("an op cannot give {}", self.show(&meaning.body.ty)));
                self.report
                    .add(error.help("a result is an `Int`, a `Bool`, an `Ieee` or a `Value`; several are a tuple"));
            }
            let (roots, span) = (meaning.pattern.roots(), meaning.pattern.span);
            if roots.is_none() && !self.report.has_errors() {
                self.error(span, "a meaning starts with the pattern of an op");
            }
            for &op in roots.iter().filter(|_| item.is_own).flat_map(|roots| roots.ops.iter()) {
                if let Some(first) = given.insert(op, span) {
                    let error = Diagnostic::error(span, format!("`{}` has two meanings", self.program.ops[op].name));
                    self.report.add(error.related(first, "the first is here"));
                }
            }
            self.program.meanings.push(meaning);
        }
    }
}
