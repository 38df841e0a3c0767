//! The values of pass options, from their text.

use meliorate_dsl::tables::{OptionKind, PassOption, Tables};

use crate::raw::{Heap, OptionInfo};
use crate::val::Val;

pub enum OptionValue {
    Bool(bool),
    Int(i64),
    Str(String),
    List(Vec<OptionValue>),
}

impl OptionValue {
    pub fn parse(option: &PassOption, text: &str, tables: &Tables) -> Result<OptionValue, String> {
        let item = |text: &str| {
            let (value, wanted) = match option.kind {
                OptionKind::Str => return Ok(OptionValue::Str(text.into())),
                OptionKind::Bool => (text.parse().ok().map(OptionValue::Bool), "true or false".into()),
                OptionKind::Int => (text.parse().ok().map(OptionValue::Int), "an integer".into()),
                OptionKind::Enum(id) => {
                    let case = tables.enums[id].cases.iter().find(|case| case.text == text || case.name == text);
                    (case.map(|case| OptionValue::Int(case.value)), format!("one of {}", cases(tables, id)))
                }
            };
            value.ok_or_else(|| format!("the option `{}` is {wanted}, not `{text}`", option.name))
        };
        match option.is_list {
            true => text
                .split(',')
                .map(str::trim)
                .filter(|text| !text.is_empty())
                .map(item)
                .collect::<Result<_, _>>()
                .map(OptionValue::List),
            false => item(text),
        }
    }

    /// A value for each option: the one given by its index, or else its default.
    pub fn all<'a>(
        tables: &Tables,
        given: impl Iterator<Item = (&'a usize, &'a String)> + Clone,
    ) -> Result<Vec<OptionValue>, String> {
        let text = |index: usize| given.clone().find(|(own, _)| **own == index).map(|(_, text)| text);
        tables
            .options
            .iter()
            .enumerate()
            .map(|(index, option)| OptionValue::parse(option, text(index).unwrap_or(&option.default), tables))
            .collect()
    }

    pub fn to_val(&self, heap: &Heap) -> Val {
        match self {
            OptionValue::Bool(truth) => Val::truth(*truth),
            OptionValue::Int(number) => Val::Int(*number),
            OptionValue::Str(text) => heap.text(text.as_bytes()).into(),
            OptionValue::List(items) => heap.list(items.iter().map(|item| item.to_val(heap))).into(),
        }
    }
}

fn cases(tables: &Tables, id: usize) -> String {
    tables.enums[id].cases.iter().map(|case| case.text.as_str()).collect::<Vec<_>>().join(", ")
}

/// How `--help` shows an option.
pub fn info(option: &PassOption, tables: &Tables) -> OptionInfo {
    let (mut doc, mut default) = (option.doc.clone(), option.default.clone());
    if let OptionKind::Enum(id) = option.kind {
        doc = format!("{doc} One of {}.", cases(tables, id)).trim().into();
        default =
            tables.enums[id].cases.iter().find(|case| case.name == default).map_or(default, |case| case.text.clone());
    }
    OptionInfo { name: option.name.clone(), doc, default, is_flag: option.kind == OptionKind::Bool && !option.is_list }
}

/// The option that every pass has. It comes after the pass's own.
pub fn remarks() -> OptionInfo {
    let doc = "Say in a remark why an op was left alone, where a rule gives a reason.".into();
    OptionInfo { name: "remarks".into(), doc, default: "false".into(), is_flag: true }
}
