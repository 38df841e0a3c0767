//! The values of pass options, from their text.

use meliorate_tables::{OptionKind, PassOption, Tables};

use crate::mlir::{Heap, OptionInfo};
use crate::value::Val;

#[derive(Clone)]
pub enum OptionValue {
    Bool(bool),
    Int(i64),
    Str(String),
    List(Vec<OptionValue>),
}

impl OptionValue {
    fn parse(option: &PassOption, text: &str, tables: &Tables) -> Result<OptionValue, String> {
        let (value, wanted) = match option.kind {
            OptionKind::Text => return Ok(OptionValue::Str(text.into())),
            OptionKind::Flag => (text.parse().ok().map(OptionValue::Bool), "true or false".into()),
            OptionKind::Number => (text.parse().ok().map(OptionValue::Int), "an integer".into()),
            OptionKind::Choice(id) => {
                let case = tables.enums[id].cases.iter().find(|(name, spelling, _)| *spelling == text || *name == text);
                (case.map(|case| OptionValue::Int(case.2)), format!("one of {}", cases(tables, id)))
            }
        };
        value.ok_or_else(|| format!("the option `{}` is {wanted}, not `{text}`", option.name))
    }

    /// A value for each option: from the texts given with its index, or else its default.
    pub fn all(tables: &Tables, given: &[(usize, &str)]) -> Result<Vec<OptionValue>, String> {
        let value = |(index, option): (usize, &PassOption)| {
            let mut texts = given.iter().filter(|(own, _)| *own == index).map(|(_, text)| *text);
            if !option.is_list {
                return OptionValue::parse(option, texts.next().unwrap_or(option.default), tables);
            }
            let items = texts.filter(|text| !text.is_empty()).map(|text| OptionValue::parse(option, text, tables));
            items.collect::<Result<_, _>>().map(OptionValue::List)
        };
        tables.options.iter().enumerate().map(value).collect()
    }

    pub fn to_val(&self, heap: &Heap) -> Val {
        match self {
            OptionValue::Bool(truth) => (*truth).into(),
            OptionValue::Int(number) => Val::Int(*number),
            OptionValue::Str(text) => Val::Str(heap.run(text.bytes())),
            OptionValue::List(items) => Val::List(heap.run(items.iter().map(|item| item.to_val(heap)))),
        }
    }
}

fn cases(tables: &Tables, id: usize) -> String {
    tables.enums[id].cases.iter().map(|(_, spelling, _)| *spelling).collect::<Vec<_>>().join(", ")
}

/// How `--help` shows an option.
pub fn info(option: &PassOption, tables: &Tables) -> OptionInfo {
    let (mut doc, mut default) = (option.doc.to_owned(), option.default);
    if let OptionKind::Choice(id) = option.kind {
        doc = format!("{doc} One of {}.", cases(tables, id)).trim().into();
        default = tables.enums[id]
            .cases
            .iter()
            .find(|(name, ..)| *name == default)
            .map_or(default, |(_, spelling, _)| spelling);
    }
    OptionInfo {
        name: option.name.into(),
        doc,
        default: default.into(),
        is_flag: option.kind == OptionKind::Flag,
        is_list: option.is_list,
    }
}

/// The option that every pass has. It comes after the pass's own.
pub fn remarks() -> OptionInfo {
    let doc = "Say in a remark why an op was left alone, where a rule gives a reason.".into();
    OptionInfo { name: "remarks".into(), doc, default: "false".into(), is_flag: true, is_list: false }
}
