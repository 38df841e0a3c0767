//! Between values of the language and the attributes that ops store them in.

use meliorate_tables::{Codec, Enum};
use smallvec::SmallVec;

use super::Reader;
use crate::mlir::Attr;
use crate::program::Setup;
use crate::value::{Data, Done, Int, List, Store, Str, Val, or_fault};

pub fn noun(codec: Codec, depth: u8) -> &'static str {
    match codec {
        Codec::MapAttr if depth == 1 => "an array of affine maps",
        _ if depth > 0 => "an array of the items that the op defines",
        Codec::AnyAttr => "present",
        Codec::UnitAttr | Codec::BoolAttr => "a truth value",
        Codec::IntAttr(_) => "an integer",
        Codec::FloatAttr(_) => "a float",
        Codec::StrAttr => "a string",
        Codec::SymbolAttr => "a symbol",
        Codec::TypeAttr => "a type",
        Codec::MapAttr => "an affine map",
        Codec::I32Array | Codec::I64Array => "an array of integers",
        Codec::IntEnum(..) | Codec::TextEnum(..) => "a case of its enum",
    }
}

/// How MLIR spells a case, or a set of flags.
pub fn case_text(of: &Enum, value: i64) -> String {
    if let Some((_, text, _)) = of.cases.iter().find(|case| case.2 == value) {
        return (*text).into();
    }
    let flags = of.cases.iter().filter(|(.., own)| own.count_ones() == 1 && value & own != 0);
    Vec::from_iter(flags.map(|(_, text, _)| *text)).join(of.separator.unwrap_or_default())
}

impl Reader<'_> {
    /// The value in an attribute, or nothing if the attribute is not of the codec's kind.
    pub(super) fn decode(&mut self, codec: Codec, depth: u8, stored: Attr, store: &mut Store) -> Done<Option<Val>> {
        fn list<T: Data>(
            items: Option<impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>>,
            store: &mut Store,
        ) -> Done<Option<Val>> {
            items.map(|items| Ok(Val::List(store.list(items)?.0))).transpose()
        }
        Ok(match codec {
            _ if depth > 0 => {
                let Some(items) = stored.items() else { return Ok(None) };
                list(
                    items
                        .map(|stored| self.decode(codec, depth - 1, stored, store))
                        .collect::<Done<Option<SmallVec<[Val; 8]>>>>()?,
                    store,
                )?
            }
            Codec::AnyAttr => Some(Val::Attr(stored)),
            Codec::UnitAttr if stored.is_unit() => Some(Val::True),
            Codec::UnitAttr | Codec::BoolAttr => stored.int().map(|number| (number != 0).into()),
            Codec::IntAttr(_) => store.int_in(stored)?.map(|number| number.pack(&store.heap)),
            Codec::FloatAttr(_) => stored.float().map(|number| number.pack(&store.heap)),
            Codec::StrAttr => stored.string().map(|text| store.text(text)).transpose()?.map(Val::Str),
            Codec::SymbolAttr => stored.symbol().map(|text| store.text(text)).transpose()?.map(Val::Str),
            Codec::TypeAttr => stored.held_type().map(Val::Type),
            Codec::MapAttr => stored.map().map(Val::Map),
            Codec::I32Array => list(stored.i32_array().map(|items| items.map(|item| Val::Int(item.into()))), store)?,
            Codec::I64Array => list(stored.i64_array().map(|items| items.map(Val::Int)), store)?,
            Codec::IntEnum(_, meliorate_tables::Scalar::I(32)) => {
                stored.int().map(|number| Val::Int((number as u32).into()))
            }
            Codec::IntEnum(..) => stored.int().map(Val::Int),
            Codec::TextEnum(id) => {
                cases_in(&self.tables.enums[id], &stored.to_string(), self.tables.enums[id].spelling.0).map(Val::Int)
            }
        })
    }
}

pub fn encode(setup: &Setup, codec: Codec, depth: u8, value: Val) -> Done<Attr> {
    let context = setup.context;
    let numbers = || value.to::<List<Int>>().iter().map(Int::small).collect::<Done<Vec<i64>>>();
    let made = match codec {
        _ if depth > 0 => Ok(context.array_attr(
            &value.items().iter().map(|&own| encode(setup, codec, depth - 1, own)).collect::<Done<Vec<_>>>()?,
        )),
        Codec::AnyAttr => Ok(value.to()),
        Codec::UnitAttr => Ok(context.unit_attr()),
        Codec::BoolAttr => Ok(context.bool_attr(value.to())),
        Codec::IntAttr(ty) | Codec::IntEnum(_, ty) => context.scalar(ty).and_then(|ty| value.to::<Int>().attr(ty)),
        Codec::FloatAttr(ty) => context.scalar(ty).and_then(|ty| Attr::of_float(value.to(), ty)),
        Codec::StrAttr => Ok(context.string_attr(value.to::<Str>().items())),
        Codec::SymbolAttr => Ok(context.symbol_attr(value.to::<Str>().items())),
        Codec::TypeAttr => Ok(value.to::<crate::mlir::Type>().to_attr()),
        Codec::MapAttr => Ok(value.to::<crate::mlir::AffineMap>().to_attr()),
        Codec::I32Array => {
            let narrow = |number: i64| i32::try_from(number).map_err(|_| format!("{number} does not fit in `i32`"));
            numbers()?
                .into_iter()
                .map(narrow)
                .collect::<Result<Vec<_>, _>>()
                .map(|items| context.i32_array_attr(&items))
        }
        Codec::I64Array => Ok(context.i64_array_attr(&numbers()?)),
        Codec::TextEnum(id) => {
            let of = &setup.tables.enums[id];
            context.parse_attr(
                format!("{}{}{}", of.spelling.0, case_text(of, value.to::<Int>().small()?), of.spelling.1).as_bytes(),
            )
        }
    };
    or_fault("make an attribute", made)
}

/// The case or the flags that a text spells after the words of `head`.
pub fn cases_in(of: &Enum, text: &str, head: &str) -> Option<i64> {
    let words = |text: &str| -> Vec<String> {
        text.split(|letter: char| "#<>.,| \"()=".contains(letter))
            .filter(|word| !word.is_empty())
            .map(String::from)
            .collect()
    };
    let found = words(text);
    let cases = found.strip_prefix(&words(head)[..])?;
    match of.separator {
        Some(_) => {
            cases.iter().try_fold(0, |flags, word| Some(flags | of.cases.iter().find(|(_, text, _)| text == word)?.2))
        }
        None => of.cases.iter().find(|(_, text, _)| words(text) == cases).map(|case| case.2),
    }
}
