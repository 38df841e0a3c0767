//! Dialects from the user's own `.td` files, and the rules that stand in for their C++.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use super::Inferrer;
use crate::base::Diagnostic;
use crate::native::{self, Sources, Unit};
use crate::ods::{self, Dialect};
use crate::resolve::RuleId;
use crate::syntax::ast::{RuleKind, Text, UseDialect};
use crate::typed::OwnDialect;

impl<'a> Inferrer<'a> {
    /// Its C++ is added to `units`, unless something else registers it.
    pub(super) fn read_own_dialect(
        &self,
        name: &'a Text,
        file: &Text,
        item: &UseDialect,
        units: &mut Vec<(&'a Text, Unit)>,
        inputs: &mut Vec<PathBuf>,
    ) -> Result<Arc<Dialect>, Box<Diagnostic>> {
        let path = |path: &Text| self.report.sources.get(path.span.file).path.with_file_name("").join(&path.text);
        let is_extern = item.is_extern || ods::installed_dialects().contains(&name.text.as_str());
        let [includes, code] = [&item.includes, &item.code].map(|paths| paths.iter().map(path).collect());
        let sources = Sources { name: &name.text, file: path(file), includes, code, is_extern };
        let (dialect, unit) =
            native::read(&sources, inputs).map_err(|message| Diagnostic::error(file.span, message))?;
        units.extend((!is_extern).then_some((name, unit)));
        Ok(Arc::new(dialect))
    }

    pub(super) fn build_own_dialects(&mut self, mut units: Vec<(&Text, Unit)>, inputs: &mut Vec<PathBuf>) {
        let names = units.iter().map(|(name, _)| name.text.clone());
        self.program.own_dialects = names.map(|name| OwnDialect { name, ..OwnDialect::default() }).collect();
        let mut build =
            |units: &[(&Text, Unit)]| native::library(&Vec::from_iter(units.iter().map(|own| &own.1)), inputs);
        while !units.is_empty() && !self.items.only_reads && !self.report.has_errors() {
            let problem = match build(&units) {
                Ok(library) => {
                    self.program.library = library;
                    let is_built = |name: &str| units.iter().any(|(own, _)| own.text == name);
                    return self.program.own_dialects.iter_mut().for_each(|own| own.is_built = is_built(&own.name));
                }
                Err(problem) => problem,
            };
            // The first dialect that spoils the library is left out.
            let spoiler = (1..units.len()).find_map(|count| Some((count - 1, build(&units[..count]).err()?)));
            let (position, problem) = spoiler.unwrap_or((units.len() - 1, problem));
            let name = units.remove(position).0;
            let warning =
                Diagnostic::warning(name.span, format!("the dialect `{}` stays unregistered: {problem}", name.text));
            self.report.add(warning.help(
                "add C++ to this `use`, as `with \"file.h\", \"file.cpp\"`; or end it in `extern` if a plugin has the dialect",
            ));
        }
    }

    pub(super) fn check_hooks(&mut self) {
        for item in self.items.dialects.iter().filter(|item| item.file.is_some()) {
            let name = &item.names[0].text;
            let canonical = Vec::from_iter(self.listed_rules(&item.canonical).into_iter().map(|(rule, _)| rule));
            let is_own = |op: &crate::typed::OpId| self.program.ops[*op].name.split('.').next() == Some(name);
            let verifiers = self.program.rules.iter().filter(|(_, rule)| {
                let roots = rule.pattern.roots().filter(|_| rule.kind == RuleKind::Verify);
                roots.is_some_and(|roots| self.program.members(&roots).iter().any(is_own))
            });
            let verifiers: Vec<RuleId> = verifiers.map(|(id, _)| id).collect();
            if let Some(own) = self.program.own_dialects.iter_mut().find(|own| own.name == *name) {
                own.canonical =
                    BTreeSet::from_iter(own.canonical.iter().copied().chain(canonical)).into_iter().collect();
                own.verifiers = verifiers;
            }
        }
    }
}
