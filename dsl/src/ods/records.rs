//! Turns TableGen's records into op schemas.

use std::sync::Arc;

use meliorate_tables::{Absence, Arity, Codec, FieldKind, Part, Results, Scalar, TypeKind};
use serde_json::Value;

use super::dump::{Record, Records};
use super::{Case, Dialect, Enum, Field, OpDefinition, OpDoc};

/// Adds the ops, types and attributes of the dialect `name` that a dump holds.
pub fn read<'a>(records: &'a Records<'a>, name: &str, dialect: &mut Dialect) {
    super::forms::read(records, name, dialect);
    let ops = records.instances("Op", "opDialect", name);
    let own = records.all("Dialect").find(|own| own.text("name") == name);
    let kinds = [
        ("TypeDef", "useDefaultTypePrinterParser", &mut dialect.types),
        ("AttrDef", "useDefaultAttributePrinterParser", &mut dialect.attributes),
    ];
    for (class, flag, mnemonics) in kinds {
        let found = records.instances(class, "dialect", name);
        if !found.is_empty() && (own.is_some_and(|own| own.number(flag) == 1) || (name, class) == ("llvm", "TypeDef")) {
            mnemonics.get_or_insert_default().extend(found.iter().map(|found| found.text("mnemonic").to_owned()));
            // LLVM has these types in C++ alone.
            mnemonics.get_or_insert_default().extend(
                ["label", "metadata", "token", "void"].into_iter().filter(|_| name == "llvm").map(String::from),
            );
        }
    }
    let full_name = |op: Record| format!("{name}.{}", op.text("opName"));
    for &op in &ops {
        let traits = op.traits();
        let has = |wanted: &str| traits.iter().any(|found| found.names().any(|name| name == wanted));
        let segments = [("AttrSizedOperandSegments", Part::Operand), ("AttrSizedResultSegments", Part::Result)];
        let segmented = segments.into_iter().filter(|(name, _)| has(name)).map(|(_, part)| part).collect();
        let terminator = traits.iter().find_map(|found| {
            let class = found.text("trait").strip_prefix("SingleBlockImplicitTerminator<")?.split('>').next()?;
            let class = class.rsplit("::").next()?;
            ops.iter().find(|op| op.class() == class).map(|&op| full_name(op))
        });
        let mut definition = OpDefinition {
            name: full_name(op),
            fields: fields(op, name, &mut dialect.enums),
            segmented,
            traits: traits.iter().flat_map(|found| found.names()).map(String::from).collect(),
            results: Results::Given,
            terminator,
            is_declared: false,
            doc: Arc::new(OpDoc {
                summary: op.text("summary").into(),
                description: op.value["description"].as_str().unwrap_or_default().into(),
                file: op.file().into(),
                line: op.place().1.parse().unwrap_or(1),
            }),
        };
        definition.results = results(op, &definition, &traits);
        dialect
            .traits
            .extend(traits.iter().flat_map(|found| found.names().map(|name| (name.to_owned(), found.identity(name)))));
        dialect.ops.insert(full_name(op), Arc::new(definition));
    }
}

fn fields(op: Record, dialect: &str, enums: &mut Vec<Enum>) -> Vec<Field> {
    let dags = [
        ("arguments", Part::Operand, "operands"),
        ("results", Part::Result, "result"),
        ("regions", Part::Region, "region"),
        ("successors", Part::Successor, "successor"),
    ];
    let mut fields: Vec<Field> = Vec::new();
    for (dag, part, unnamed) in dags {
        for (position, (constraint, name)) in op.dag(dag).enumerate() {
            let kind = if constraint.is("Attr") || constraint.is("Property") {
                attribute(constraint, dialect, enums)
            } else {
                FieldKind::Listed(part, arity(op, constraint))
            };
            let name = match name {
                Some(name) => name.to_owned(),
                None if position == 0 => unnamed.to_owned(),
                None => format!("{unnamed}{position}"),
            };
            let (kinds, is_unguarded) = type_kinds(
                if constraint.is("Optional") || constraint.is("Variadic") {
                    constraint.record("baseType")
                } else {
                    constraint
                }
                .record("predicate"),
            );
            fields.push(Field { name, kind, guard: is_unguarded.then_some(kinds), default: default(constraint, kind) });
        }
    }
    fields
}

/// The default of an attribute as MLIR spells it, if C++ spells it as a float, a string or a list of integers.
fn default(constraint: Record, kind: FieldKind) -> Option<String> {
    let code = constraint.text("defaultValue");
    let items = code.strip_prefix('{').and_then(|rest| rest.strip_suffix('}')).map(str::trim);
    let items = items.filter(|items| items.chars().all(|letter| "0123456789-, ".contains(letter)));
    let array =
        |element: &str| Some(format!("array<{element}{}{}>", if items?.is_empty() { "" } else { ": " }, items?));
    match kind.attribute()? {
        (Codec::FloatAttr(Scalar::F(width)), 0, _) => {
            Some(format!("{:.17e} : f{width}", code.trim_end_matches('f').parse::<f64>().ok()?))
        }
        (Codec::StrAttr, 0, _) => (code.starts_with('"') && code.ends_with('"')).then(|| code.into()),
        (Codec::I32Array, 0, _) => array("i32"),
        (Codec::I64Array, 0, _) => array("i64"),
        (Codec::IntAttr(_), 1, _) => Some(format!("[{}]", items?)),
        _ => None,
    }
}

/// The kinds of type that a predicate may hold for, and whether MLIR's code for it takes any type for a vector.
fn type_kinds(predicate: Record) -> (u8, bool) {
    let (parts, code) = (predicate.list("children").into_iter().map(type_kinds), predicate.text("predExpr"));
    let leaves = [
        ("isScalableVectorType($_self)", TypeKind::Vector),
        ("isSignlessInteger", TypeKind::Integer),
        ("FloatingPointType($_self)", TypeKind::Float),
        ("LLVMPointerType>($_self)", TypeKind::Pointer),
    ];
    match leaves.into_iter().find(|(sign, _)| code.contains(sign)) {
        Some((_, kind)) => (kind as u8, matches!(kind, TypeKind::Vector)),
        None if predicate.is("Or") => parts.fold((0, false), |all, part| (all.0 | part.0, all.1 || part.1)),
        None if predicate.is("And") => parts.fold((u8::MAX, false), |all, part| (all.0 & part.0, all.1 || part.1)),
        None => (u8::MAX, false),
    }
}

fn arity(op: Record, constraint: Record) -> Arity {
    if constraint.is("VariadicOfVariadic") {
        op.dag("arguments")
            .position(|(_, name)| name == Some(constraint.text("segmentAttrName")))
            .map_or(Arity::Variadic, Arity::Groups)
    } else if ["Variadic", "VariadicRegion", "VariadicSuccessor"].iter().any(|class| constraint.is(class)) {
        Arity::Variadic
    } else if constraint.is("Optional") {
        Arity::AtMostOne
    } else {
        Arity::One
    }
}

/// How the result types follow from the rest, by the rules that MLIR's own generator has.
fn results(op: Record, schema: &OpDefinition, traits: &[Record]) -> Results {
    let has = |wanted: &str| traits.iter().any(|found| found.names().any(|name| name == wanted));
    let tied_names = |result: &str| {
        let lists = traits
            .iter()
            .filter(|found| found.is("AllTypesMatch"))
            .filter_map(|found| found.value["values"].as_array());
        lists
            .filter(|names| names.iter().any(|name| name == result))
            .flatten()
            .filter_map(Value::as_str)
            .collect::<Vec<_>>()
    };
    let results: Vec<(usize, Arity)> = schema.parts(Part::Result).collect();
    if let [(result, Arity::One)] = results[..] {
        let tied = tied_names(&schema.fields[result].name);
        let mut leading = schema.parts(Part::Operand).take_while(|(_, arity)| *arity == Arity::One);
        let is_tied = |(field, _): (usize, Arity)| {
            has("SameOperandsAndResultType") || tied.contains(&&*schema.fields[field].name)
        };
        if let Some(position) = leading.position(is_tied) {
            return Results::LikeOperand(position);
        }
        let is_tied_attribute = |field: &Field| {
            matches!(field.kind, FieldKind::Stored(Codec::AnyAttr, 0, Absence::Required))
                && tied.contains(&&*field.name)
        };
        if let Some(field) = schema.fields.iter().position(is_tied_attribute) {
            return Results::LikeAttribute(field);
        }
    }
    if let ([_], Some(ty)) = (&results[..], op.dag("results").find_map(|(constraint, _)| scalar_type(constraint))) {
        return Results::Fixed(ty);
    }
    let is_known = |(constraint, name): (Record, Option<&str>)| {
        let name = name.unwrap_or_default();
        let is_derived = traits.iter().any(|found| found.is("TypesMatchWith") && found.text("rhs") == name);
        arity(op, constraint) == Arity::One
            && (!constraint.text("builderCall").is_empty() || is_derived || !tied_names(name).is_empty())
    };
    let has_regions = schema.parts(Part::Region).next().is_some();
    let is_declared = has("InferTypeOpInterface");
    // MLIR's generator writes the inference only in files that include the interface.
    let is_generated = op.all.named("InferTypeOpInterface").is("Trait")
        && !has("SameOperandsAndResultType")
        && op.dag("results").all(is_known);
    match () {
        () if results.is_empty() => Results::Given,
        () if is_declared && !has_regions => Results::Computed,
        () if is_generated && !is_declared => Results::Derived,
        () => Results::Given,
    }
}

/// The type of a constraint that only one integer, index or float type meets.
fn scalar_type(constraint: Record) -> Option<Scalar> {
    let width = constraint.number("bitwidth") as u32;
    let kinds =
        [("I", Scalar::I(width)), ("SI", Scalar::Si(width)), ("UI", Scalar::Ui(width)), ("F", Scalar::F(width))];
    let sized = kinds.into_iter().find(|(class, _)| constraint.is(class)).map(|(_, ty)| ty);
    sized.or((constraint.text("!name") == "Index").then_some(Scalar::Index))
}

fn attribute(record: Record, dialect: &str, enums: &mut Vec<Enum>) -> FieldKind {
    let is_native = record.is("Property");
    let (codec, depth) =
        if is_native { (property_codec(record, dialect, enums), 0) } else { codec(record, dialect, enums) };
    let default = record.text("defaultValue");
    let known_default = match codec {
        _ if depth > 0 => None,
        Codec::UnitAttr => Some(0),
        Codec::BoolAttr => default.parse::<bool>().ok().map(i64::from),
        Codec::IntAttr(_) => default.parse().ok(),
        Codec::TextEnum(id) if default == "{}" && enums[id].separator.is_some() => Some(0),
        Codec::IntEnum(id, _) | Codec::TextEnum(id) => {
            let symbol = default.rsplit("::").next().unwrap_or_default();
            enums[id].cases.iter().find(|case| case.name.eq_ignore_ascii_case(symbol)).map(|case| case.value)
        }
        _ => None,
    };
    let absence = match known_default {
        Some(value) => Absence::Defaults(value),
        None if record.number("isOptional") == 1 => Absence::Optional,
        None if default.is_empty() => Absence::Required,
        None => Absence::Filled,
    };
    if is_native { FieldKind::Native(codec, absence) } else { FieldKind::Stored(codec, depth, absence) }
}

fn property_codec(record: Record, dialect: &str, enums: &mut Vec<Enum>) -> Codec {
    match record.text("storageType") {
        _ if record.number("storeInCustomAttribute") == 1 => codec(record.record("attrForm"), dialect, enums).0,
        _ if record.is("EnumProp") => int_enum(record.record("enum"), dialect, enums),
        _ if record.is("_cls_UnitProp") => Codec::UnitAttr,
        "bool" => Codec::BoolAttr,
        "int32_t" => Codec::IntAttr(Scalar::I(32)),
        "int64_t" => Codec::IntAttr(Scalar::I(64)),
        "std::string" => Codec::StrAttr,
        _ => Codec::AnyAttr,
    }
}

/// The codec of an attribute's items, and how many levels of arrays are around them.
fn codec(mut record: Record, dialect: &str, enums: &mut Vec<Enum>) -> (Codec, u8) {
    while record.record("baseAttr").is("Attr") {
        record = record.record("baseAttr");
    }
    if record.is("EnumAttr") {
        // Between backticks are literal tokens; `$value` stands outside them.
        let tokens = record.text("assemblyFormat").replace(['`', ' '], "");
        let Some((before, after)) = tokens.split_once("$value") else { return (Codec::AnyAttr, 0) };
        let before = format!("#{}<{} {before}", record.record("dialect").text("name"), record.text("mnemonic"));
        return (Codec::TextEnum(enumeration(record.record("enum"), (before, format!("{after}>")), dialect, enums)), 0);
    }
    let storage = record.text("storageType").rsplit("::").next().unwrap_or_default();
    let codec = match (storage, scalar_type(record.record("valueType"))) {
        _ if record.is("EnumInfo") => int_enum(record, dialect, enums),
        ("UnitAttr", _) => Codec::UnitAttr,
        ("BoolAttr", _) | ("IntegerAttr", Some(Scalar::I(1))) => Codec::BoolAttr,
        ("IntegerAttr", Some(ty)) => Codec::IntAttr(ty),
        ("FloatAttr", Some(ty)) => Codec::FloatAttr(ty),
        ("StringAttr", _) => Codec::StrAttr,
        ("FlatSymbolRefAttr", _) => Codec::SymbolAttr,
        ("TypeAttr", _) => Codec::TypeAttr,
        ("AffineMapAttr", _) => Codec::MapAttr,
        ("DenseI32ArrayAttr", _) => Codec::I32Array,
        ("DenseI64ArrayAttr", _) => Codec::I64Array,
        ("ArrayAttr", _) => {
            let (item, depth) = codec(record.record("elementAttr"), dialect, enums);
            return (item, depth + 1);
        }
        _ => Codec::AnyAttr,
    };
    (codec, 0)
}

fn int_enum(record: Record, dialect: &str, enums: &mut Vec<Enum>) -> Codec {
    Codec::IntEnum(enumeration(record, Default::default(), dialect, enums), Scalar::I(record.number("bitwidth") as u32))
}

pub fn enumeration(record: Record, spelling: (String, String), dialect: &str, enums: &mut Vec<Enum>) -> usize {
    // Dialects share enums, such as `arith.FastMathFlags`, so one is named after its home.
    let home = record.text("cppNamespace").rsplit("::").next().unwrap_or_default().to_lowercase();
    let home = if super::installed_dialects().contains(&home.as_str()) { &home } else { dialect };
    let name = format!("{home}.{}", record.text("className"));
    if let Some(known) = enums.iter().position(|known| known.name == name && known.spelling == spelling) {
        return known;
    }
    let case = |case: Record| {
        let text = case.text("str");
        let is_word = text.starts_with(|letter: char| !letter.is_ascii_digit())
            && text.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
        let name = if is_word { text } else { case.text("symbol") };
        Case { name: name.into(), text: text.into(), value: case.number("value") }
    };
    let separator = record.is("BitEnumBase").then(|| record.text("separator").into());
    enums.push(Enum { name, cases: record.list("enumerants").into_iter().map(case).collect(), separator, spelling });
    enums.len() - 1
}
