//! Turns TableGen's records into op schemas.

use std::collections::HashMap;
use std::sync::Arc;

use serde_json::Value;
use serde_json::value::RawValue;

use super::{Dialect, OpDefinition};
use crate::tables::{
    Absence, Arity, Attribute, Case, Codec, Enum, Field, FieldKind, OpSchema, Part, Results, TypeKind,
};

/// Adds the ops of the dialect `name` that the JSON dump holds.
pub fn read(json: &[u8], name: &str, dialect: &mut Dialect) -> Result<(), String> {
    let raw: HashMap<String, &RawValue> =
        serde_json::from_slice(json).map_err(|error| format!("cannot read TableGen's output: {error}"))?;
    let records = Records(raw.into_iter().map(|(name, text)| (name, (text, Default::default()))).collect());
    let ops: Vec<Record> = (records.named("!instanceof").value["Op"].as_array().into_iter().flatten())
        .map(|op| records.named(op.as_str().unwrap_or_default()))
        .filter(|op| op.record("opDialect").text("name") == name)
        .collect();
    let full_name = |op: Record| format!("{name}.{}", op.text("opName"));
    for &op in &ops {
        let mut traits = Vec::new();
        flatten_traits(op.list("traits"), &mut traits);
        let has = |wanted: &str| traits.iter().any(|found| found.names().any(|name| name == wanted));
        let schema = OpSchema {
            name: full_name(op),
            fields: fields(op, name, &mut dialect.enums),
            has_operand_segments: has("AttrSizedOperandSegments"),
            has_result_segments: has("AttrSizedResultSegments"),
        };
        let terminator = traits.iter().find_map(|found| {
            let class = found.text("trait").strip_prefix("SingleBlockImplicitTerminator<")?.split('>').next()?;
            let class = class.rsplit("::").next()?;
            let has_class =
                |op: &&Record| op.text("!name").split_once('_').map_or(op.text("!name"), |name| name.1) == class;
            ops.iter().find(has_class).map(|&op| full_name(op))
        });
        let results = results(op, &schema, &traits);
        let traits = traits.iter().flat_map(|found| found.names()).map(String::from).collect();
        dialect.ops.insert(full_name(op), Arc::new(OpDefinition { schema, traits, results, terminator }));
    }
    Ok(())
}

/// Every record of a dump. Most are never looked at, so each is parsed on first use.
struct Records<'a>(HashMap<String, (&'a RawValue, std::cell::OnceCell<Value>)>);

/// One record. A record that does not exist reads as one without fields.
#[derive(Clone, Copy)]
struct Record<'a> {
    value: &'a Value,
    all: &'a Records<'a>,
}

impl<'a> Records<'a> {
    fn named(&'a self, name: &str) -> Record<'a> {
        let value = match self.0.get(name) {
            Some((text, parsed)) => parsed.get_or_init(|| serde_json::from_str(text.get()).unwrap_or_default()),
            None => &Value::Null,
        };
        Record { value, all: self }
    }
}

impl<'a> Record<'a> {
    fn text(self, field: &str) -> &'a str {
        self.value[field].as_str().unwrap_or_default().trim()
    }

    fn number(self, field: &str) -> i64 {
        self.value[field].as_i64().unwrap_or_default()
    }

    fn follow(self, reference: &Value) -> Record<'a> {
        self.all.named(reference["def"].as_str().unwrap_or_default())
    }

    fn record(self, field: &str) -> Record<'a> {
        self.follow(&self.value[field])
    }

    fn list(self, field: &str) -> Vec<Record<'a>> {
        self.value[field].as_array().into_iter().flatten().map(|item| self.follow(item)).collect()
    }

    /// The constraints of a dag such as `(ins A:$a, B)`, with their names.
    fn dag(self, field: &str) -> impl Iterator<Item = (Record<'a>, Option<&'a str>)> {
        self.value[field]["args"].as_array().into_iter().flatten().map(move |argument| {
            let record = self.follow(&argument[0]);
            (if record.is("OpVariable") { record.record("constraint") } else { record }, argument[1].as_str())
        })
    }

    fn is(self, class: &str) -> bool {
        self.value["!superclasses"].as_array().is_some_and(|classes| classes.iter().any(|own| own == class))
    }

    /// The names by which a trait or an interface is known.
    fn names(self) -> impl Iterator<Item = &'a str> {
        let own = if self.value["!anonymous"] == true { "" } else { self.text("!name") };
        [own, self.text("trait"), self.text("cppInterfaceName")].into_iter().filter(|name| !name.is_empty())
    }
}

fn flatten_traits<'a>(traits: Vec<Record<'a>>, flat: &mut Vec<Record<'a>>) {
    for found in traits {
        flat.push(found);
        flatten_traits(found.list("traits"), flat);
        flatten_traits(found.list("baseInterfaces"), flat);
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
                FieldKind::Attribute(attribute(constraint, dialect, enums))
            } else {
                FieldKind::Part(part, arity(constraint))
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
            fields.push(Field { name, kind, kinds: is_unguarded.then_some(kinds) });
        }
    }
    fields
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

fn arity(constraint: Record) -> Arity {
    if constraint.is("VariadicOfVariadic") {
        Arity::Groups(constraint.text("segmentAttrName").into())
    } else if ["Variadic", "VariadicRegion", "VariadicSuccessor"].iter().any(|class| constraint.is(class)) {
        Arity::Variadic
    } else if constraint.is("Optional") {
        Arity::Optional
    } else {
        Arity::One
    }
}

/// How the result types follow from the rest, by the rules that MLIR's own generator has.
fn results(op: Record, schema: &OpSchema, traits: &[Record]) -> Results {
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
    let results: Vec<(usize, &Arity)> = schema.parts(Part::Result).collect();
    if let [(result, Arity::One)] = results[..] {
        let tied = tied_names(&schema.fields[result].name);
        let mut leading = schema.parts(Part::Operand).take_while(|(_, arity)| **arity == Arity::One);
        let is_tied = |(field, _): (usize, &Arity)| {
            has("SameOperandsAndResultType") || tied.contains(&&*schema.fields[field].name)
        };
        if let Some(position) = leading.position(is_tied) {
            return Results::LikeOperand(position);
        }
    }
    let fixed: Option<Vec<String>> = op.dag("results").map(|(constraint, _)| scalar_type(constraint)).collect();
    if let Some(types) = fixed.filter(|types| !types.is_empty()) {
        return Results::Fixed(types);
    }
    let is_known = |(constraint, name): (Record, Option<&str>)| {
        let name = name.unwrap_or_default();
        let is_derived = traits.iter().any(|found| found.is("TypesMatchWith") && found.text("rhs") == name);
        arity(constraint) == Arity::One
            && (!constraint.text("builderCall").is_empty() || is_derived || !tied_names(name).is_empty())
    };
    let has_regions = schema.parts(Part::Region).next().is_some();
    let is_declared = has("InferTypeOpInterface");
    // MLIR's generator writes the inference only in files that include the interface.
    let is_generated = op.all.0.contains_key("InferTypeOpInterface")
        && !has("SameOperandsAndResultType")
        && op.dag("results").all(is_known);
    match () {
        () if results.is_empty() => Results::Given,
        () if is_declared && !has_regions => Results::Computed,
        () if is_generated && !is_declared => Results::Derived,
        () => Results::Given,
    }
}

/// The text of a constraint that only one integer, index or float type meets.
fn scalar_type(constraint: Record) -> Option<String> {
    let kinds = [("I", "i"), ("SI", "si"), ("UI", "ui"), ("F", "f")];
    let prefix = kinds.into_iter().find(|(class, _)| constraint.is(class));
    let sized = prefix.map(|(_, prefix)| format!("{prefix}{}", constraint.number("bitwidth")));
    sized.or((constraint.text("!name") == "Index").then(|| "index".into()))
}

fn attribute(record: Record, dialect: &str, enums: &mut Vec<Enum>) -> Attribute {
    let is_native = record.is("Property");
    let codec = if is_native { property_codec(record, dialect, enums) } else { codec(record, dialect, enums) };
    let default = record.text("defaultValue");
    let known_default = match &codec {
        Codec::Unit => Some(0),
        Codec::Bool => default.parse::<bool>().ok().map(i64::from),
        Codec::Int(_) => default.parse().ok(),
        Codec::IntEnum(id, _) | Codec::TextEnum(id, ..) => {
            let symbol = default.rsplit("::").next().unwrap_or_default();
            enums[*id].cases.iter().find(|case| case.name.eq_ignore_ascii_case(symbol)).map(|case| case.value)
        }
        _ => None,
    };
    let absence = match known_default {
        Some(value) => Absence::Default(value),
        None if record.number("isOptional") == 1 => Absence::Optional,
        None if default.is_empty() => Absence::Required,
        None => Absence::Filled,
    };
    Attribute { codec, absence, is_native }
}

fn property_codec(record: Record, dialect: &str, enums: &mut Vec<Enum>) -> Codec {
    match record.text("storageType") {
        _ if record.number("storeInCustomAttribute") == 1 => codec(record.record("attrForm"), dialect, enums),
        _ if record.is("EnumProp") => int_enum(record.record("enum"), dialect, enums),
        _ if record.is("_cls_UnitProp") => Codec::Unit,
        "bool" => Codec::Bool,
        "int32_t" => Codec::Int("i32".into()),
        "int64_t" => Codec::Int("i64".into()),
        "std::string" => Codec::Str,
        _ => Codec::Any,
    }
}

fn codec(mut record: Record, dialect: &str, enums: &mut Vec<Enum>) -> Codec {
    while record.record("baseAttr").is("Attr") {
        record = record.record("baseAttr");
    }
    if record.is("EnumAttr") {
        // Between backticks are literal tokens; `$value` stands outside them.
        let tokens = record.text("assemblyFormat").replace(['`', ' '], "");
        let Some((before, after)) = tokens.split_once("$value") else { return Codec::Any };
        let before = format!("#{}<{} {before}", record.record("dialect").text("name"), record.text("mnemonic"));
        return Codec::TextEnum(enumeration(record.record("enum"), dialect, enums), before, format!("{after}>"));
    }
    if record.is("EnumInfo") {
        return int_enum(record, dialect, enums);
    }
    let scalar = record.record("valueType");
    match (record.text("storageType").rsplit("::").next().unwrap_or_default(), scalar_type(scalar)) {
        ("UnitAttr", _) => Codec::Unit,
        ("BoolAttr", _) => Codec::Bool,
        ("IntegerAttr", Some(ty)) if ty == "i1" => Codec::Bool,
        ("IntegerAttr", Some(ty)) => Codec::Int(ty),
        ("FloatAttr", Some(ty)) => Codec::Float(ty),
        ("StringAttr", _) => Codec::Str,
        ("FlatSymbolRefAttr", _) => Codec::Symbol,
        ("TypeAttr", _) => Codec::Type,
        ("AffineMapAttr", _) => Codec::Map,
        ("DenseI32ArrayAttr", _) => Codec::I32Array,
        ("DenseI64ArrayAttr", _) => Codec::I64Array,
        ("ArrayAttr", _) => Codec::Array(Box::new(codec(record.record("elementAttr"), dialect, enums))),
        _ => Codec::Any,
    }
}

fn int_enum(record: Record, dialect: &str, enums: &mut Vec<Enum>) -> Codec {
    Codec::IntEnum(enumeration(record, dialect, enums), format!("i{}", record.number("bitwidth")))
}

fn enumeration(record: Record, dialect: &str, enums: &mut Vec<Enum>) -> usize {
    // Dialects share enums, such as `arith.FastMathFlags`, so one is named after its home.
    let home = record.text("cppNamespace").rsplit("::").next().unwrap_or_default().to_lowercase();
    let home = if super::installed_dialects().contains(&home.as_str()) { &home } else { dialect };
    let name = format!("{home}.{}", record.text("className"));
    if let Some(known) = enums.iter().position(|known| known.name == name) {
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
    enums.push(Enum { name, cases: record.list("enumerants").into_iter().map(case).collect(), separator });
    enums.len() - 1
}
