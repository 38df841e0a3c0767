//! What ODS says of a dialect.

use std::collections::BTreeMap;
use std::sync::Arc;

use meliorate_tables::{Absence, Arity, Codec, FieldKind, Part, Results, Sort};
use serde::{Deserialize, Serialize};

/// The ops, enums, types and attributes of one dialect.
#[derive(Default, Deserialize, Serialize)]
pub struct Dialect {
    pub ops: BTreeMap<String, Arc<OpDefinition>>,
    pub forms: Vec<FormDefinition>,
    /// The enums that the ops' codecs refer to by index.
    pub enums: Vec<Enum>,
    /// The traits and interfaces of its ops, each with the C++ name by which a running MLIR can be asked for it.
    pub traits: BTreeMap<String, Option<String>>,
    /// The mnemonics of its types, if its parser takes no others.
    pub types: Option<Vec<String>>,
    /// The same for its attributes.
    pub attributes: Option<Vec<String>>,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct OpDefinition {
    pub name: String,
    /// Operands and attributes in their declared order, then results, regions and successors.
    pub fields: Vec<Field>,
    /// The lists that an attribute of segment sizes divides.
    pub segmented: Vec<Part>,
    /// The ODS and C++ names of its traits and interfaces.
    pub traits: Vec<String>,
    /// [`Results::Given`] if they cannot be inferred.
    pub results: Results,
    /// The op that ends its regions implicitly.
    pub terminator: Option<String>,
    /// Whether it is declared in the rules, so that no verifier has counted its operands.
    pub is_declared: bool,
    pub doc: Arc<OpDoc>,
}

/// What an editor shows of an op.
#[derive(Default, Deserialize, Serialize)]
pub struct OpDoc {
    pub summary: String,
    pub description: String,
    /// The name of its `.td` file, without the folder.
    pub file: String,
    pub line: u32,
}

#[derive(Clone, Deserialize, Serialize)]
pub struct Field {
    pub name: String,
    pub kind: FieldKind,
    /// The bits of each kind of type that its constraint allows, where MLIR's own check would crash on another.
    pub guard: Option<u8>,
    /// The text of the attribute that it stands for when it is left out, unless its kind has that.
    pub default: Option<String>,
}

/// A type or an attribute of a dialect.
#[derive(Clone, Deserialize, Serialize)]
pub struct FormDefinition {
    /// With its sigil, as in `!llvm.array`.
    pub name: String,
    pub parameters: Vec<FormParameter>,
    /// Its assembly format, unless that is written in C++.
    pub format: Option<String>,
}

/// As [`meliorate_tables::Parameter`].
#[derive(Clone, Deserialize, Serialize)]
pub struct FormParameter {
    pub name: String,
    pub sort: Sort,
    pub is_list: bool,
    pub absence: Absence,
    pub kind: String,
}

/// An enum, or a set of flags.
#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Enum {
    pub name: String,
    pub cases: Vec<Case>,
    /// What MLIR prints between two flags. It is absent for an enum whose cases do not combine.
    pub separator: Option<String>,
    /// The text of its attribute, before and after the case.
    pub spelling: (String, String),
}

#[derive(Clone, Deserialize, PartialEq, Serialize)]
pub struct Case {
    pub name: String,
    /// How MLIR, or a pass option, spells it.
    pub text: String,
    pub value: i64,
}

impl OpDefinition {
    pub fn has_trait(&self, name: &str) -> bool {
        self.traits.iter().any(|own| own == name)
    }

    /// The fields of one kind of part, with their indices.
    pub fn parts(&self, wanted: Part) -> impl Iterator<Item = (usize, Arity)> {
        meliorate_tables::parts(self.fields.iter().map(|field| field.kind), wanted)
    }

    pub fn field_index(&self, name: &str) -> Option<usize> {
        self.fields.iter().position(|field| field.name == name)
    }

    /// Whether it always has exactly one result.
    pub fn has_one_result(&self) -> bool {
        self.parts(Part::Result).map(|(_, arity)| arity).eq([Arity::One])
    }

    /// Whether its properties are plain bytes, which own no memory.
    pub fn is_plain(&self) -> bool {
        let is_plain = |field: &Field| match field.kind {
            FieldKind::Native(codec, _) => {
                matches!(
                    codec,
                    Codec::UnitAttr | Codec::BoolAttr | Codec::IntAttr(_) | Codec::IntEnum(..) | Codec::TextEnum(_)
                )
            }
            _ => true,
        };
        !self.is_declared && self.fields.iter().all(is_plain)
    }

    /// Whether its two operands match in either order.
    pub fn commutes(&self) -> bool {
        self.has_trait("Commutative") && self.parts(Part::Operand).map(|(_, arity)| arity).eq([Arity::One; 2])
    }

    /// The position of an operand among all operands, if that never varies.
    pub fn operand_position(&self, name: &str) -> Option<usize> {
        let mut leading = self.parts(Part::Operand).take_while(|(_, arity)| *arity == Arity::One);
        leading.position(|(field, _)| self.fields[field].name == name)
    }

    /// Whether it cannot be built without a field.
    pub fn is_required(&self, index: usize) -> bool {
        match (self.fields[index].kind, self.fields[index].kind.attribute()) {
            (FieldKind::Listed(part, arity), _) => {
                matches!(part, Part::Operand | Part::Successor) && arity == Arity::One
            }
            (_, stored) => {
                let is_group_sizes = self.parts(Part::Operand).any(|(_, arity)| arity == Arity::Groups(index));
                matches!(stored, Some((.., Absence::Required))) && !is_group_sizes
            }
        }
    }

    /// The fields that arguments without a name go to: operands, required attributes and successors.
    pub fn positional(&self) -> Vec<&str> {
        let is_positional = |index: &usize| {
            let is_list = matches!(
                self.fields[*index].kind,
                FieldKind::Listed(Part::Operand | Part::Successor, Arity::AtMostOne | Arity::Variadic)
            );
            is_list || self.is_required(*index)
        };
        (0..self.fields.len()).filter(is_positional).map(|index| self.fields[index].name.as_str()).collect()
    }

    /// How it is written, for messages.
    pub fn usage(&self) -> String {
        let groups =
            self.parts(Part::Operand).filter(|(_, arity)| matches!(arity, Arity::Groups(_))).map(|(field, _)| field);
        let optional = (0..self.fields.len())
            .filter(|&field| matches!(self.fields[field].kind.attribute(), Some((.., Absence::Optional))));
        let named = Vec::from_iter(groups.chain(optional).map(|field| format!("`{}`", self.fields[field].name)));
        let by_name = if (1..=6).contains(&named.len()) {
            format!(", and takes {} by name", named.join(", "))
        } else {
            String::new()
        };
        format!("it is written `{}({})`{by_name}", self.name, self.positional().join(", "))
    }
}
