//! The rules that are to be proved, and all that their proofs rest on.

use std::collections::BTreeSet;
use std::path::Path;

use meliorate_dsl::base::Span;
use meliorate_dsl::ods::cache::hash;
use meliorate_dsl::resolve::RuleId;
use meliorate_dsl::syntax::ast::RuleKind;
use meliorate_dsl::typed::{OpId, Pass, Rule, Stage};
use meliorate_dsl::{Checked, Files};
use rustc_hash::FxHashMap;

use super::Options;
use super::run::Setting;

/// These files, and the library's meanings for the dialects that a file uses.
pub fn with_meanings(files: &Files, path: &Path) -> Result<Files, String> {
    let files = Files { only_reads: true, parsed: Some(Default::default()), ..files.clone() };
    let checked = files.check(path);
    if checked.report.has_errors() {
        return Err(checked.report.to_string());
    }
    let dialects = BTreeSet::from_iter(
        checked.program.ops.values().filter(|op| !op.is_declared).filter_map(|op| op.name.split('.').next()),
    );
    let is_installed = |name: &&str| checked.program.own_dialects.iter().all(|own| own.name != *name);
    let folder = files.libraries.get("meliorate_patterns");
    let meanings = dialects
        .into_iter()
        .filter(is_installed)
        .filter_map(|name| Some(folder?.join(format!("meanings/{name}.rules"))));
    Ok(Files { others: meanings.filter(|path| files.buffers.contains_key(path)).collect(), ..files.clone() })
}

pub struct Subject<'p> {
    pub checked: &'p Checked,
    pub options: &'p Options,
    meanings: FxHashMap<OpId, &'p Rule>,
}

impl<'p> Subject<'p> {
    pub fn new(checked: &'p Checked, options: &'p Options) -> Subject<'p> {
        let mut meanings = FxHashMap::default();
        for meaning in &checked.program.meanings {
            for op in meaning.pattern.roots().iter().flat_map(|roots| checked.program.members(roots)) {
                meanings.entry(op).or_insert(meaning);
            }
        }
        Subject { checked, options, meanings }
    }

    pub fn chosen(&self) -> Result<Vec<RuleId>, String> {
        let (wanted, all) = (&self.options.rules, self.checked.items.rules.iter());
        let rewrites = Vec::from_iter(all.filter(|(_, rule)| rule.is_own && rule.syntax.kind == RuleKind::Rewrite));
        if let Some(name) = wanted.iter().find(|name| rewrites.iter().all(|(_, rule)| rule.syntax.name.text != **name))
        {
            return Err(format!("error: there is no rule `{name}`"));
        }
        let is_wanted = |name: &String| wanted.is_empty() || wanted.contains(name);
        Ok(rewrites.into_iter().filter(|(_, rule)| is_wanted(&rule.syntax.name.text)).map(|(id, _)| id).collect())
    }

    /// A rule's name, with its row if it has a table.
    pub fn name(&self, rule: RuleId) -> String {
        let item = &self.checked.items.rules[rule];
        match (&item.syntax.table, item.row) {
            (Some(table), Some(row)) => {
                let cells = table.rows[row].iter().map(|cell| self.checked.report.sources.excerpt(cell.span));
                format!("{} ({})", item.syntax.name.text, Vec::from_iter(cells).join(", "))
            }
            _ => item.syntax.name.text.clone(),
        }
    }

    /// The first pass that has a rule, by its name.
    pub fn stage(&self, rule: RuleId) -> Option<(&'p str, &'p Stage)> {
        self.checked.program.passes.iter().find_map(|(id, pass)| match pass {
            Pass::Stage(stage) if stage.rules.contains(&rule) => {
                Some((self.checked.items.passes[id].syntax.name.text.as_str(), stage))
            }
            _ => None,
        })
    }

    pub fn setting(&self, rule: RuleId) -> Setting<'_> {
        let (program, type_rules) =
            (&self.checked.program, self.stage(rule).map_or(&[][..], |(_, own)| &own.type_rules));
        let has_wide_indices = self.options.wide_indices;
        Setting { program, rule: &program.rules[rule], meanings: &self.meanings, type_rules, has_wide_indices }
    }

    pub fn span(&self, rule: RuleId) -> Span {
        let syntax = &self.checked.items.rules[rule].syntax;
        syntax.span()
    }

    /// For each rule, a hash of all that its proof can follow from: all text but that of the other rewrite rules.
    pub fn keys(&self, rules: &[RuleId]) -> Vec<u64> {
        let (sources, items) = (&self.checked.report.sources, &self.checked.items);
        let rewrites = items.rules.iter().filter(|(_, rule)| rule.syntax.kind == RuleKind::Rewrite);
        let mut cuts = BTreeSet::from_iter(rewrites.map(|(id, _)| self.span(id))).into_iter().peekable();
        let mut rest = Vec::new();
        for (file, source) in sources.all().iter().enumerate() {
            let mut start = 0;
            while let Some(cut) = cuts.next_if(|cut| cut.file == file) {
                rest.push(&source.text[start..cut.start]);
                start = cut.end;
            }
            rest.push(&source.text[start..]);
        }
        let is_rules =
            |path: &&std::path::PathBuf| sources.all().iter().any(|source| source.path.file_name() == path.file_name());
        let definitions = Vec::from_iter(
            self.checked.inputs.iter().filter(|path| !is_rules(path)).map(|path| std::fs::read(path).ok()),
        );
        let shared = hash((rest, definitions, env!("PROVER_HASH"), &self.options.solver, self.options.wide_indices));
        let key = |&rule: &RuleId| {
            hash((shared, sources.text(self.span(rule)), items.rules[rule].row, self.stage(rule).map(|(name, _)| name)))
        };
        rules.iter().map(key).collect()
    }
}
