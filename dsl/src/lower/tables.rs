//! The tables that the runtime reads.

use std::collections::HashMap;

use indexmap::IndexMap;
use meliorate_tables::{
    Enum, Form, OpId, OpSchema, OpSet, OwnDialect, Parameter, Pass, PassOption, Plan, Rule, Stage, Tables,
};

use super::Lowerer;
use super::plan::Planner;
use crate::resolve::{PassId, RuleId};
use crate::syntax::ast::Text;
use crate::typed::{self, ExprKind, Ty};

pub fn op_id(op: typed::OpId) -> OpId {
    OpId(op.into_raw().into_u32() as usize)
}

impl<'m> Lowerer<'_, 'm> {
    fn text(&self, text: &str) -> &'m str {
        self.memory.alloc_str(text)
    }

    fn all<T: Copy>(&self, items: impl IntoIterator<Item = T>) -> &'m [T] {
        self.memory.alloc_slice_copy(&Vec::from_iter(items))
    }

    fn indices(&self, rules: &[RuleId]) -> &'m [usize] {
        self.all(rules.iter().filter_map(|rule| self.used.rules.get_index_of(rule)))
    }

    /// The indices of the traits that a running MLIR is asked for, to tell an op of a set.
    pub(super) fn traits_of(&mut self, ops: &typed::OpSet) -> Vec<usize> {
        let tests = ops.open.iter().flat_map(|&family| &self.program.families[family].tests);
        tests.map(|test| self.used.traits.insert_full(test.clone()).0).collect()
    }

    pub(super) fn tables(&mut self) -> Tables<'m> {
        let (program, rules) =
            (self.program, Vec::from_iter(self.used.rules.clone().into_iter().map(|rule| self.rule_entry(rule))));
        let ops = program.ops.values().map(|op| OpSchema {
            name: self.text(&op.name),
            fields: self.all(op.fields.iter().map(|field| (self.text(&field.name), field.kind))),
            segmented: self.all(op.segmented.iter().copied()),
            is_plain: op.is_plain(),
            is_pure: op.has_trait("NoMemoryEffect"),
            defaults: self.all(
                op.fields.iter().enumerate().filter_map(|(index, own)| Some((index, self.text(own.default.as_ref()?)))),
            ),
        });
        let forms = program.forms.iter().map(|form| Form {
            name: self.text(&form.name),
            parameters: self.all(form.parameters.iter().map(|own| Parameter {
                name: self.text(&own.name),
                sort: own.sort,
                is_list: own.is_list,
                absence: own.absence,
                kind: self.text(&own.kind),
            })),
            format: self.text(form.format.as_deref().unwrap_or_default()),
        });
        let own_dialects = program.own_dialects.iter().filter(|own| own.is_built).map(|own| OwnDialect {
            name: self.text(&own.name),
            canonical: self.indices(&own.canonical),
            verifiers: self.indices(&own.verifiers),
        });
        let enums = program.enums.values().map(|own| Enum {
            cases: self.all(own.cases.iter().map(|case| (self.text(&case.name), self.text(&case.text), case.value))),
            separator: own.separator.as_ref().map(|text| self.text(text)),
            spelling: (self.text(&own.spelling.0), self.text(&own.spelling.1)),
        });
        let options = program.options.iter().map(|(id, option)| PassOption {
            name: self.text(&option.name.text.replace('_', "-")),
            doc: self.text(&self.items.options[id].doc),
            kind: option.kind,
            is_list: matches!(option.ty, Ty::List(_)),
            default: self.text(&option.default),
        });
        Tables {
            dialects: self.all(self.used.dialects.iter().map(|name| self.text(name))),
            own_dialects: self.all(own_dialects),
            forms: self.all(forms),
            ops: self.all(ops),
            traits: self.all(self.used.traits.iter().map(|name| self.text(name))),
            builders: self.all(self.used.builders.iter().copied()),
            enums: self.all(enums),
            rules: self.all(rules),
            passes: self.all(self.items.passes.iter().filter(|(_, pass)| pass.is_offered).map(|(id, _)| self.pass(id))),
            options: self.all(options),
        }
    }

    fn rule_entry(&mut self, id: RuleId) -> Rule<'m> {
        let rule = &self.program.rules[id];
        let roots = rule.pattern.roots().map(|set| {
            let traits = self.traits_of(&set);
            OpSet { ops: self.all(self.program.members(&set).into_iter().map(op_id)), traits: self.all(traits) }
        });
        Rule {
            name: self.text(&rule.name.text),
            place: self.text(&self.sources.place(rule.name.span)),
            benefit: rule.benefit,
            roots,
            stands_alone: self.analysis.stands_alone(id, self.items, self.program),
            keeps: matches!(rule.body.kind, ExprKind::Keep),
            locality: self.analysis.locality(id, self.program),
        }
    }

    fn pass(&self, id: PassId) -> Pass<'m> {
        let rules = self.program.stages(id).flat_map(|(_, stage)| stage.rules.iter().chain(&stage.type_rules)).copied();
        Pass {
            name: self.text(&self.items.passes[id].syntax.name.text),
            doc: self.text(&self.items.passes[id].doc),
            options: self.all(
                self.analysis.behaviour.options(rules).into_iter().map(|option| option.into_raw().into_u32() as usize),
            ),
            stages: self.all(self.program.stages(id).map(|(id, stage)| self.stage(id, stage))),
        }
    }

    fn stage(&self, id: PassId, stage: &typed::Stage) -> Stage<'m> {
        let indices = |rules: &[RuleId]| self.indices(rules);
        let names = |names: &[Text]| self.all(names.iter().map(|name| self.text(&name.text)));
        let (mut lists, mut plans) = (self.program.by_root(&stage.rules), IndexMap::<Plan, Vec<OpId>>::new());
        let (open_rules, mut shared) = (indices(&lists.remove(&None).unwrap_or_default()), HashMap::new());
        for (root, rules) in lists.iter().filter_map(|(root, rules)| Some(((*root)?, rules))) {
            let planner = Planner { root, constant: self.builtins["match_constant"], memory: self.memory };
            let nodes = planner.nodes(&Vec::from_iter(rules.iter().map(|&rule| &self.analysis.shapes[rule])));
            plans
                .entry(Plan { rules: shared.entry(rules).or_insert_with(|| indices(rules)), nodes })
                .or_default()
                .push(op_id(root));
        }
        Stage {
            driver: stage.driver,
            rules: indices(&stage.rules),
            type_rules: indices(&stage.type_rules),
            plans: self.all(plans.into_iter().map(|(plan, roots)| (self.all(roots), plan))),
            open_rules,
            illegal: names(&self.items.passes[id].illegal),
            legal: names(&self.items.passes[id].legal),
            legal_within: names(&self.items.passes[id].legal_within),
            signatures: stage.signatures,
            sequential: stage.sequential,
        }
    }
}
