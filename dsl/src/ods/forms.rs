//! Turns TableGen's records into the parameters of types and attributes.

use meliorate_tables::{Absence, Sort};

use super::dump::{Record, Records};
use super::records::enumeration;
use super::{Dialect, Enum, FormDefinition, FormParameter};

const CLASSES: [(&str, char); 2] = [("TypeDef", '!'), ("AttrDef", '#')];

/// Adds the types and attributes of the dialect `name` that a dump holds.
pub fn read<'a>(records: &'a Records<'a>, name: &str, dialect: &mut Dialect) {
    for (class, sigil) in CLASSES {
        for form in records.instances(class, "dialect", name).into_iter().filter(|own| !own.text("mnemonic").is_empty())
        {
            let arguments = form.value["parameters"]["args"].as_array().into_iter().flatten();
            let (mut parameters, mut suffix) = (Vec::new(), String::new());
            for (declared, own) in arguments.map(|argument| (&argument[0], argument[1].as_str().unwrap_or_default())) {
                let record = form.follow(declared);
                if record.is("AttributeSelfTypeParameter") && !form.text("assemblyFormat").contains(&format!("${own}"))
                {
                    suffix = format!(" (`:` ${own}^)?");
                }
                let code = declared.as_str().unwrap_or(record.text("cppType"));
                parameters.push(parameter(own, code, record, name, &mut dialect.enums));
            }
            let format = match (form.text("assemblyFormat"), parameters.len() - usize::from(!suffix.is_empty())) {
                ("", 0) => Some(suffix),
                // One parameter cannot be taken for another.
                ("", 1) if suffix.is_empty() => Some("`<` params `>`".into()),
                ("", _) => None,
                (format, _) => is_plain(format).then(|| format!("{format}{suffix}")),
            };
            let name = format!("{sigil}{name}.{}", form.text("mnemonic"));
            match dialect.forms.iter_mut().find(|known| known.name == name) {
                // Another file may not have included the enum of a parameter.
                Some(known) => {
                    let pairs = known.parameters.iter_mut().zip(parameters);
                    pairs.filter(|(_, new)| matches!(new.sort, Sort::Case(_))).for_each(|(old, new)| *old = new);
                }
                None => dialect.forms.push(FormDefinition { name, parameters, format }),
            }
        }
    }
}

/// Whether no piece of C++ in a format prints more than one parameter.
fn is_plain(format: &str) -> bool {
    let is_plain = |rest: &str| {
        let arguments = rest.split(')').next().unwrap_or_default();
        arguments.matches('$').count() == 1 && !arguments.contains("ref(")
    };
    format.split("custom<").skip(1).all(is_plain)
}

/// `code` is its type in C++.
fn parameter(name: &str, code: &str, record: Record, dialect: &str, enums: &mut Vec<Enum>) -> FormParameter {
    let inside = |code: &'_ str, wrappers: &[&str]| {
        let (wrapper, rest) = code.split_once('<')?;
        wrappers.iter().any(|own| wrapper.ends_with(own)).then(|| rest.trim_end().strip_suffix('>'))?.map(String::from)
    };
    let code = inside(code, &["optional"]).unwrap_or(code.into());
    let item = inside(&code, &["ArrayRef", "SmallVector", "vector"]);
    let (is_list, code) = (item.is_some(), item.unwrap_or(code));
    let code = code.trim().trim_start_matches("const ").trim_start_matches("::");
    let is_named = |own: &Record, class: &str| {
        format!("::{}::{}", own.text("cppNamespace"), own.text(class)).ends_with(&format!("::{code}"))
    };
    let form = CLASSES.into_iter().find_map(|(class, sigil)| {
        let is_same = |own: &Record| format!("::{}", own.text("cppType")).ends_with(&format!("::{code}"));
        let form = record.all.all(class).find(|own| is_same(own) && !own.text("mnemonic").is_empty())?;
        Some(format!("{sigil}{}.{}", form.record("dialect").text("name"), form.text("mnemonic")))
    });
    let sort = match (record.all.all("EnumInfo").find(|own| is_named(own, "className")), code.rsplit("::").next()) {
        (Some(own), _) => Sort::Case(enumeration(own, Default::default(), dialect, enums)),
        (_, Some("bool")) => Sort::Truth,
        (_, Some("float" | "double" | "APFloat")) => Sort::Real,
        (_, Some("StringRef" | "string")) => Sort::Quoted,
        (_, Some("AffineMap")) => Sort::OfMap,
        (_, Some("unsigned" | "int" | "long" | "unsigned int" | "APInt")) => Sort::Integer,
        (_, Some(own)) if own.ends_with("_t") => Sort::Integer,
        (_, Some(own)) if own.ends_with("Attr") || own.ends_with("Attribute") => Sort::OfAttr,
        (_, Some(own)) if own.ends_with("Type") => Sort::OfType,
        _ => Sort::Raw,
    };
    let default = record.text("defaultValue");
    let known_default = match sort {
        Sort::Truth => default.parse::<bool>().ok().map(i64::from),
        Sort::Integer => default.parse().ok(),
        Sort::Case(id) => {
            let symbol = default.rsplit("::").next().unwrap_or_default();
            enums[id].cases.iter().find(|case| case.name.eq_ignore_ascii_case(symbol)).map(|case| case.value)
        }
        _ => None,
    };
    let absence = match known_default.filter(|_| !is_list) {
        _ if default.is_empty() => Absence::Required,
        Some(value) => Absence::Defaults(value),
        // The default of an `OptionalParameter` is C++'s own, such as `unsigned()`.
        None if is_list && default.ends_with("()") => Absence::Filled,
        None if matches!(sort, Sort::Integer | Sort::Truth) && default == format!("{code}()") => Absence::Defaults(0),
        None => Absence::Optional,
    };
    FormParameter { name: name.into(), sort, is_list, absence, kind: form.unwrap_or_default() }
}
