//! The types and attributes of dialects by their parameters. MLIR has no other way to reach those than their text.

use meliorate_tables::{Absence, Form, Parameter, Sort};

use super::text::{Subject, find_outside, read_hole};
use super::*;
use crate::access::{case_text, cases_in};
use crate::program::formats::{Element, elements};

/// A type or an attribute from its parameters.
pub fn write_form<T: Data>(form: Int, parameters: List<T>, cx: &mut Cx) -> Done<T> {
    let form = &cx.setup.tables.forms[form.index()];
    let (dialect, mnemonic) = form.name.split_once('.').unwrap_or_default();
    let (mut elements, mut parts) = (elements(form), Vec::new());
    let suffix = elements.pop_if(|last| is_type_suffix(last));
    let mut writer = Writer { form, values: parameters.0.items(), parts: &mut parts };
    writer.word(&format!("{dialect}<{mnemonic}"), cx)?;
    elements.iter().chain([&Element::Word(">")]).chain(&suffix).try_for_each(|element| writer.element(element, cx))?;
    let parts: List<Val> = cx.store.list(parts)?;
    let made = if form.name.starts_with('!') {
        Val::Type(type_template(parts, cx)?)
    } else {
        Val::Attr(attr_template(parts, cx)?)
    };
    Ok(made.to())
}

/// Whether an element is the `: type` that may follow an attribute.
fn is_type_suffix(element: &Element) -> bool {
    matches!(element, Element::Either(own, _) if matches!(own[..], [Element::Word(":"), Element::Hole(_)]))
}

struct Writer<'a> {
    form: &'a Form<'a>,
    values: &'a [Val],
    parts: &'a mut Vec<Val>,
}

impl Writer<'_> {
    fn word(&mut self, word: &str, cx: &mut Cx) -> Done {
        self.parts.push(Val::Str(cx.store.text(format!("{word} ").as_bytes())?));
        Ok(())
    }

    fn is_present(&self, element: &Element) -> bool {
        element.holds(&|position| match (self.values[position], self.form.parameters[position].absence) {
            (Val::None, _) => false,
            (Val::List(items), Absence::Filled) => !items.items().is_empty(),
            _ => true,
        })
    }

    fn element(&mut self, element: &Element, cx: &mut Cx) -> Done {
        match element {
            Element::Word(word) => self.word(word, cx),
            Element::Hole(position) => {
                let (parameter, value) = (&self.form.parameters[*position], self.values[*position]);
                let items = match (value, parameter.absence) {
                    (Val::List(items), _) => items.items().to_vec(),
                    (Val::None, Absence::Defaults(number)) => vec![default(parameter, number)],
                    (Val::None, _) => Vec::new(),
                    _ => vec![value],
                };
                let items =
                    items.into_iter().map(|item| spelled(parameter.sort, item, cx)).collect::<Done<Vec<Val>>>()?;
                self.parts.push(Val::List(cx.store.list(items)?.0));
                self.word("", cx)
            }
            Element::Either(present, absent) => {
                let chosen = if self.is_present(element) { present } else { absent };
                chosen.iter().try_for_each(|own| self.element(own, cx))
            }
            Element::Joined(members) => {
                let present = Vec::from_iter(members.iter().filter(|own| self.is_present(own)));
                present.into_iter().enumerate().try_for_each(|(position, own)| {
                    self.word(if position > 0 { "," } else { "" }, cx)?;
                    self.element(own, cx)
                })
            }
        }
    }
}

fn default(parameter: &Parameter, number: i64) -> Val {
    if parameter.sort == Sort::Truth { (number != 0).into() } else { Val::Int(number) }
}

/// A value that a template writes as MLIR reads it.
fn spelled(sort: Sort, value: Val, cx: &mut Cx) -> Done<Val> {
    let text = match (sort, value) {
        (Sort::Quoted, Val::Str(text)) => cx.setup.context.string_attr(text.items()).to_string(),
        (Sort::Case(of), Val::Int(case)) => case_text(&cx.setup.tables.enums[of], case),
        (Sort::Real, Val::Float(bits)) if f64::from_bits(bits).is_finite() => format!("{:.17e}", f64::from_bits(bits)),
        (Sort::Real, Val::Float(bits)) => format!("{bits:#x}"),
        _ => return Ok(value),
    };
    cx.store.text(text.as_bytes()).map(Val::Str)
}

/// The parameters of a type or an attribute, as a pattern gives them, or `none` if it is of another kind.
pub fn read_form<T: Data>(form: Int, subject: List<T>, cx: &mut Cx) -> Done<T> {
    let form = &cx.setup.tables.forms[form.index()];
    let (text, whole) = match subject.0.items()[0] {
        Val::Type(ty) => (ty.to_string(), ty.to_attr()),
        attribute => (attribute.to::<Attr>().to_string(), attribute.to()),
    };
    let Some(body) = body_of(form.name, &text) else { return Ok(Val::None.to()) };
    let absent = |own: &Parameter| match own.absence {
        Absence::Defaults(number) => Ok(default(own, number)),
        Absence::Filled | Absence::Required if own.is_list => cx.store.list::<Val>([]).map(|list| Val::List(list.0)),
        _ => Ok(Val::None),
    };
    let values = form.parameters.iter().map(absent).collect::<Done<Vec<Val>>>()?;
    let mut reader = Reader { form, subject: Subject::new(text.as_bytes(), Some(whole)), values };
    let is_whole = |values: &[Val]| {
        form.parameters
            .iter()
            .zip(values)
            .all(|(own, value)| own.absence == Absence::Optional || !matches!(value, Val::None))
    };
    if !reader.read(&Vec::from_iter(&elements(form)), &body, cx)? || !is_whole(&reader.values) {
        return fault(format_args!(
            "cannot read the parameters of `{text}`, whose syntax is written in C++; match its text"
        ));
    }
    Ok(match (form.parameters, reader.values) {
        ([], _) => Val::True,
        ([only], values) if only.absence != Absence::Optional => values[0],
        (_, values) => Val::List(cx.store.list(values)?.0),
    }
    .to())
}

/// What follows the name in `#a.b<c> : d` or `#a<b c> : d`, if that is the name.
fn body_of(name: &str, text: &str) -> Option<String> {
    let (dialect, mnemonic) = name.split_once('.')?;
    let rest = text.strip_prefix(dialect)?;
    let whole = match rest.strip_prefix('<') {
        Some(inner) => {
            let end = find_outside(inner.as_bytes(), b">")?;
            format!("{}{}", &inner[..end], &inner[end + 1..])
        }
        None => rest.strip_prefix('.')?.into(),
    };
    let goes_on = |letter: char| letter.is_alphanumeric() || "_.$".contains(letter);
    whole.strip_prefix(mnemonic).filter(|body| !body.starts_with(goes_on)).map(String::from)
}

struct Reader<'a> {
    form: &'a Form<'a>,
    subject: Subject<'a>,
    values: Vec<Val>,
}

/// A member of a list of parameters, and the comma that may follow it.
fn with_comma<'a>(member: &Element<'a>) -> Element<'a> {
    let Element::Either(own, _) = member else { return member.clone() };
    Element::Either([&own[..], &[Element::Either(vec![Element::Word(",")], Vec::new())]].concat(), Vec::new())
}

impl Reader<'_> {
    /// Whether some elements make up a text. If so, their values are set.
    fn read(&mut self, elements: &[&Element], text: &str, cx: &mut Cx) -> Done<bool> {
        cx.store.spend(1 + text.len() / 16)?;
        let (Some((first, rest)), text) = (elements.split_first(), text.trim_start()) else {
            return Ok(text.trim().is_empty());
        };
        let before = |own: &'_ [Element<'_>], reader: &mut Self, cx: &mut Cx| {
            reader.read(&Vec::from_iter(own.iter().chain(rest.iter().copied())), text, cx)
        };
        match first {
            Element::Word(word) => text.strip_prefix(word).map_or(Ok(false), |text| self.read(rest, text, cx)),
            Element::Either(present, absent) => Ok(before(present, self, cx)? || before(absent, self, cx)?),
            Element::Joined(members) => before(&Vec::from_iter(members.iter().map(with_comma)), self, cx),
            Element::Hole(position) => {
                let parameter = &self.form.parameters[*position];
                for end in ends(text).into_iter().filter(|&end| end > 0 || parameter.is_list) {
                    let known = self.values.clone();
                    if self.read(rest, &text[end..], cx)?
                        && let Some(value) = self.parameter(parameter, text[..end].trim(), cx)?
                    {
                        self.values[*position] = value;
                        return Ok(true);
                    }
                    self.values = known;
                }
                Ok(false)
            }
        }
    }

    fn parameter(&self, parameter: &Parameter, mut text: &str, cx: &mut Cx) -> Done<Option<Val>> {
        if !parameter.is_list {
            return self.item(parameter, text, cx);
        }
        let mut items = Vec::new();
        while !text.is_empty() {
            let end = find_outside(text.as_bytes(), b",").unwrap_or(text.len());
            let Some(item) = self.item(parameter, text[..end].trim(), cx)?.filter(|_| end + 1 != text.len()) else {
                return Ok(None);
            };
            items.push(item);
            text = text.get(end + 1..).unwrap_or_default();
        }
        Ok(Some(Val::List(cx.store.list(items)?.0)))
    }

    fn item(&self, parameter: &Parameter, text: &str, cx: &mut Cx) -> Done<Option<Val>> {
        let context = cx.setup.context;
        let attribute = |text: &str| context.parse_attr(text.as_bytes()).ok();
        let whole = match parameter.kind.split_once('.').filter(|_| !text.starts_with(['!', '#'])) {
            Some((dialect, mnemonic)) if !text.starts_with(mnemonic) || dialect != "!llvm" => {
                format!("{dialect}<{mnemonic} {text}>")
            }
            _ => text.into(),
        };
        match parameter.sort {
            Sort::Integer => read_hole(text.as_bytes(), b'i', &self.subject, cx),
            Sort::OfType => read_hole(whole.as_bytes(), b't', &self.subject, cx),
            Sort::OfAttr => read_hole(whole.as_bytes(), b'a', &self.subject, cx),
            Sort::Raw => read_hole(text.as_bytes(), b's', &self.subject, cx),
            Sort::Truth => Ok(text.parse::<bool>().ok().map(Val::from)),
            Sort::Real => {
                let bits = text.strip_prefix("0x").and_then(|digits| u32::from_str_radix(digits, 16).ok());
                let narrow = bits.map(|bits| f64::from(f32::from_bits(bits)));
                Ok(narrow.or_else(|| attribute(&format!("{text} : f64"))?.float()).map(|own| Val::Float(own.to_bits())))
            }
            Sort::Quoted => {
                attribute(text).and_then(Attr::string).map(|own| cx.store.text(own).map(Val::Str)).transpose()
            }
            Sort::OfMap => Ok(attribute(&format!("affine_map<{text}>"))
                .or_else(|| attribute(text))
                .and_then(Attr::map)
                .map(Val::Map)),
            Sort::Case(of) => Ok(cases_in(&cx.setup.tables.enums[of], text, "").map(Val::Int)),
        }
    }
}

/// Where a parameter may end: between two tokens, outside any brackets or quotes.
fn ends(text: &str) -> Vec<usize> {
    let (mut ends, mut at) = (vec![0], 0);
    let is_word = |letter: char| letter.is_alphanumeric() || "_.$".contains(letter);
    while let Some(first) = text[at..].chars().next().filter(|first| !")]}>".contains(*first)) {
        let (rest, closer) = (&text[at..], "([{<".find(first).map(|kind| &b")]}>"[kind..=kind]));
        at += match closer {
            Some(closer) => find_outside(&rest.as_bytes()[1..], closer).map_or(rest.len(), |end| end + 2),
            None if first == '"' => {
                (1..rest.len()).find(|&end| rest.as_bytes()[end] == b'"').map_or(rest.len(), |end| end + 1)
            }
            None if rest.starts_with("->") => 2,
            // In `4xf32`, the number ends before the `x`.
            None if first.is_ascii_digit() => rest.find(|own: char| !own.is_ascii_digit()).unwrap_or(rest.len()),
            None if is_word(first) => rest.find(|own| !is_word(own)).unwrap_or(rest.len()),
            None => first.len_utf8(),
        };
        ends.push(at);
    }
    ends
}
