//! Between values of the language and the attributes that ops store them in.

use meliorate_dsl::tables::{Codec, Enum};

use crate::cx::{Cx, Done};
use crate::memo::cached;
use crate::raw::{Attr, Type};
use crate::val::Val;

pub fn default_value(codec: &Codec, number: i64) -> Val {
    if let Codec::Unit | Codec::Bool = codec { Val::truth(number != 0) } else { Val::Int(number) }
}

pub fn noun(codec: &Codec) -> &'static str {
    match codec {
        Codec::Any => "present",
        Codec::Unit | Codec::Bool => "a truth value",
        Codec::Int(_) => "an integer",
        Codec::Float(_) => "a float",
        Codec::Str => "a string",
        Codec::Symbol => "a symbol",
        Codec::Type => "a type",
        Codec::Map => "an affine map",
        Codec::I32Array | Codec::I64Array => "an array of integers",
        Codec::Array(item) if matches!(**item, Codec::Map) => "an array of affine maps",
        Codec::Array(_) => "an array of the items that the op defines",
        Codec::IntEnum(..) | Codec::TextEnum(..) => "a case of its enum",
    }
}

/// How MLIR spells a case, or a set of flags.
pub fn case_text(of: &Enum, value: i64) -> String {
    if let Some(case) = of.cases.iter().find(|case| case.value == value) {
        return case.text.clone();
    }
    let flags = of.cases.iter().filter(|case| case.value.count_ones() == 1 && value & case.value != 0);
    flags.map(|case| case.text.as_str()).collect::<Vec<_>>().join(of.separator.as_deref().unwrap_or_default())
}

/// Keys of the memo that no function has.
const SCALAR_TYPES: usize = usize::MAX;
const ENUM_CASES: usize = usize::MAX - 1;

impl Cx<'_> {
    /// The value in an attribute, or nothing if the attribute is not of the codec's kind.
    pub(crate) fn decode(&mut self, codec: &Codec, stored: Attr) -> Done<Option<Val>> {
        Ok(match codec {
            Codec::Any => Some(stored.into()),
            Codec::Unit if stored.is_unit() => Some(Val::True),
            Codec::Unit | Codec::Bool => stored.int().map(|number| Val::truth(number != 0)),
            Codec::Int(_) => stored.int().map(Val::Int),
            Codec::Float(_) => stored.float().map(Val::float),
            Codec::Str => stored.string().map(|text| self.text(text)).transpose()?,
            Codec::Symbol => stored.symbol().map(|text| self.text(text)).transpose()?,
            Codec::Type => stored.held_type().map(Val::Type),
            Codec::Map => stored.map().map(Val::Map),
            Codec::I32Array => stored.i32_array().map(|items| self.list(items.map(i64::from))).transpose()?,
            Codec::I64Array => stored.i64_array().map(|items| self.list(items)).transpose()?,
            Codec::Array(item) => {
                let Some(items) = stored.items() else { return Ok(None) };
                let items: Option<smallvec::SmallVec<[Val; 8]>> =
                    items.map(|stored| self.decode(item, stored)).collect::<Done<_>>()?;
                items.map(|items| self.list(items)).transpose()?
            }
            Codec::IntEnum(_, ty) => {
                stored.int().map(|number| Val::Int(if ty == "i32" { (number as u32).into() } else { number }))
            }
            Codec::TextEnum(id, before, _) => cached(ENUM_CASES, &[(*id).into(), stored.into()], self, &mut |cx| {
                Ok(read_case(&cx.tables.enums[*id], before, stored).into())
            })?
            .some(),
        })
    }

    pub(crate) fn encode(&mut self, codec: &Codec, value: Val) -> Done<Attr> {
        let context = self.setup.context;
        let made = match codec {
            Codec::Any => Ok(value.attr()),
            Codec::Unit => Ok(context.unit_attr()),
            Codec::Bool => Ok(context.bool_attr(value.is_true())),
            Codec::Int(ty) | Codec::IntEnum(_, ty) => Attr::of_int(value.int(), self.scalar_type(ty)?),
            Codec::Float(ty) => Attr::of_float(value.number(), self.scalar_type(ty)?),
            Codec::Str => Ok(context.string_attr(&value.text())),
            Codec::Symbol => Ok(context.symbol_attr(&value.text())),
            Codec::Type => Ok(value.ty().to_attr()),
            Codec::Map => Ok(value.map().to_attr()),
            Codec::I32Array => {
                let narrow =
                    |item: &Val| i32::try_from(item.int()).map_err(|_| format!("{} does not fit in `i32`", item.int()));
                value
                    .items()
                    .iter()
                    .map(narrow)
                    .collect::<Result<Vec<_>, _>>()
                    .map(|items| context.i32_array_attr(&items))
            }
            Codec::I64Array => Ok(context.i64_array_attr(&Vec::from_iter(value.items().iter().map(|item| item.int())))),
            Codec::Array(item) => {
                Ok(context
                    .array_attr(&value.items().iter().map(|&own| self.encode(item, own)).collect::<Done<Vec<_>>>()?))
            }
            Codec::TextEnum(id, before, after) => context
                .parse_attr(format!("{before}{}{after}", case_text(&self.tables.enums[*id], value.int())).as_bytes()),
        };
        self.or_fault("make an attribute", made)
    }

    pub(crate) fn scalar_type(&mut self, name: &str) -> Done<Type> {
        let key = self.text(name.as_bytes())?;
        let parse =
            &mut |cx: &mut Cx| cx.or_fault("make a type", cx.setup.context.parse_type(name.as_bytes())).map(Val::Type);
        cached(SCALAR_TYPES, &[key], self, parse).map(Val::ty)
    }
}

/// The case that a dialect attribute holds. `before` starts with its dialect and its mnemonic.
fn read_case(of: &Enum, before: &str, stored: Attr) -> Option<i64> {
    let words = |text: &str| -> Vec<String> {
        text.split(|letter: char| "#<>.,| \"()=".contains(letter))
            .filter(|word| !word.is_empty())
            .map(String::from)
            .collect()
    };
    let found = words(&stored.to_string());
    let cases = found.strip_prefix(&words(before)[..])?;
    match of.separator {
        Some(_) => {
            cases.iter().try_fold(0, |flags, word| Some(flags | of.cases.iter().find(|case| case.text == *word)?.value))
        }
        None => of.cases.iter().find(|case| words(&case.text) == cases).map(|case| case.value),
    }
}
