//! The typed items of a program.

use std::collections::HashSet;
use std::rc::Rc;

use la_arena::{Arena, ArenaMap, Idx, RawIdx};
use meliorate_tables::{Absence, Arity, Codec, Driver, FieldKind, OptionKind, Part};

use super::{Clause, Expr, HIDEABLE, OpSet, Pattern, RESERVED, Ty};
use crate::base::Span;
use crate::ods::{Enum, FormDefinition, OpDefinition};
use crate::resolve::{FamilyId, FunctionId, OptionId, PassId, RecordId, Reference, RuleId};
use crate::syntax::ast::{Role, RuleKind, Text};

pub type OpId = Idx<OpDefinition>;
pub type EnumId = Idx<Enum>;
pub type LocalId = Idx<Local>;

#[derive(Default)]
pub struct Program {
    /// Their codecs refer to `enums`.
    pub ops: Arena<OpDefinition>,
    /// An enum stands once for each way in which attributes spell it. A type names the first.
    pub enums: Arena<Enum>,
    pub records: ArenaMap<RecordId, Record>,
    pub families: ArenaMap<FamilyId, Family>,
    pub functions: ArenaMap<FunctionId, Function>,
    pub options: ArenaMap<OptionId, PassOption>,
    pub rules: ArenaMap<RuleId, Rule>,
    /// Of two for one op, the first holds.
    pub meanings: Vec<Rule>,
    pub passes: ArenaMap<PassId, Pass>,
    pub locals: Arena<Local>,
    /// Their parameters refer to `enums`.
    pub forms: Vec<FormDefinition>,
    pub own_dialects: Vec<OwnDialect>,
    /// The shared library that registers those.
    pub library: Vec<u8>,
    /// Each use of a name.
    pub references: Vec<Reference>,
}

/// As [`meliorate_tables::OwnDialect`].
#[derive(Default)]
pub struct OwnDialect {
    pub name: String,
    /// Whether the library has it.
    pub is_built: bool,
    pub canonical: Vec<RuleId>,
    pub verifiers: Vec<RuleId>,
}

pub struct Local {
    pub name: String,
    pub ty: Ty,
    pub span: Span,
    pub is_used: bool,
}

pub struct Record {
    pub name: String,
    pub fields: Rc<[(String, Ty)]>,
}

/// A family of ops. By trait, it also has ops of other dialects, if they have all that the rules ask of it.
#[derive(Default)]
pub struct Family {
    pub known: Option<OpSet>,
    /// Ops of other dialects, by their definitions.
    pub others: Vec<OpId>,
    /// The C++ names of the traits that a running MLIR is asked for.
    pub tests: Vec<String>,
}

/// A function, a constant, a named pattern or a built-in field.
pub struct Function {
    pub name: Text,
    pub role: Role,
    pub is_shared: bool,
    pub generics: Rc<[Rc<str>]>,
    /// For a pattern, the parts that it gives.
    pub parameters: Rc<[(String, Ty)]>,
    /// For a pattern, the type that it takes apart.
    pub result: Ty,
    pub body: FunctionBody,
}

pub enum FunctionBody {
    Unchecked,
    Code(Vec<LocalId>, Expr),
    /// A pattern, its clauses, and the value of each part.
    View(Pattern, Vec<Clause>, Vec<Expr>),
    /// Its position among the built-ins, its name in the runtime, and the words for its effects.
    Builtin(usize, String, Vec<String>),
    /// It makes, or takes apart, the type or attribute at this position of the forms.
    Form(usize),
    /// The Rust types of its parameters and of its result.
    Extern(Vec<String>, String),
}

pub struct Rule {
    pub kind: RuleKind,
    pub name: Text,
    pub benefit: u16,
    pub pattern: Pattern,
    pub parent: Option<Pattern>,
    pub clauses: Vec<Clause>,
    pub body: Expr,
}

pub struct PassOption {
    pub name: Text,
    pub ty: Ty,
    /// For an enum, the index is that of an [`EnumId`].
    pub kind: OptionKind,
    pub default: String,
}

pub enum Pass {
    Sequence(Vec<PassId>),
    Stage(Stage),
}

pub struct Stage {
    pub driver: Driver,
    /// In the order in which they are tried.
    pub rules: Vec<RuleId>,
    pub type_rules: Vec<RuleId>,
    pub signatures: bool,
    pub sequential: bool,
}

/// The id that a codec's or an option's index stands for.
pub fn enum_id(index: usize) -> EnumId {
    Idx::from_raw(RawIdx::from_u32(index as u32))
}

pub fn enum_index(id: EnumId) -> usize {
    id.into_raw().into_u32() as usize
}

impl Program {
    /// The ops of a set that are known by name.
    pub fn members(&self, set: &OpSet) -> Vec<OpId> {
        let others = set.open.iter().flat_map(|&family| &self.families[family].others);
        std::collections::BTreeSet::from_iter(set.ops.iter().chain(others).copied()).into_iter().collect()
    }

    /// The type of an op's field.
    pub fn field_type(&self, op: OpId, name: &str) -> Option<Ty> {
        let kind = self.ops[op].fields[self.ops[op].field_index(name)?].kind;
        if let FieldKind::Listed(part, arity) = kind {
            let item = match part {
                Part::Operand | Part::Result => Ty::Value,
                Part::Region => Ty::Block.list(),
                Part::Successor => Ty::Block,
            };
            return Some(match arity {
                Arity::One => item,
                Arity::AtMostOne => item.optional(),
                Arity::Variadic => item.list(),
                Arity::Groups(_) => item.list().list(),
            });
        }
        let (codec, depth, absence) = kind.attribute()?;
        let ty = (0..depth).fold(self.codec_type(codec), |item, _| item.list());
        Some(if absence == Absence::Optional { ty.optional() } else { ty })
    }

    /// The one type that a field has in all of some ops.
    pub fn common_field_type(&self, ops: &[OpId], name: &str) -> Option<Ty> {
        ops.iter().try_fold(Ty::Never, |ty, &op| ty.join(&self.field_type(op, name)?))
    }

    /// The position that an operand has in each of the ops, if it is the same and never varies.
    pub fn fixed_operand(&self, ops: &[OpId], name: &str) -> Option<usize> {
        let mut positions =
            ops.iter().map(|&op| self.ops[op].operand_position(name).filter(|_| !self.ops[op].is_declared));
        let first = positions.next()??;
        positions.all(|position| position == Some(first)).then_some(first)
    }

    fn codec_type(&self, codec: Codec) -> Ty {
        match codec {
            Codec::AnyAttr => Ty::Attr,
            Codec::UnitAttr | Codec::BoolAttr => Ty::Bool,
            Codec::IntAttr(_) => Ty::Int,
            Codec::FloatAttr(_) => Ty::Float,
            Codec::StrAttr | Codec::SymbolAttr => Ty::Str,
            Codec::TypeAttr => Ty::Type,
            Codec::MapAttr => Ty::AffineMap,
            Codec::I32Array | Codec::I64Array => Ty::Int.list(),
            Codec::IntEnum(index, _) | Codec::TextEnum(index) => self.enum_type(enum_id(index)),
        }
    }

    pub fn enum_type(&self, id: EnumId) -> Ty {
        Ty::Enum(self.enums.iter().find(|(_, own)| own.name == self.enums[id].name).map_or(id, |(first, _)| first))
    }

    /// Whether a part of a type, or of a record in it, passes a test.
    pub fn holds(&self, ty: &Ty, test: impl Fn(&Ty) -> bool) -> bool {
        let (mut pending, mut seen) = (vec![ty], HashSet::new());
        while let Some(ty) = pending.pop() {
            match ty {
                _ if test(ty) => return true,
                Ty::Record(record) if seen.insert(record) => {
                    pending.extend(self.records[*record].fields.iter().map(|(_, ty)| ty))
                }
                _ => pending.extend(ty.children()),
            }
        }
        false
    }

    /// A type for a message, in backticks or in words.
    pub fn show(&self, ty: &Ty) -> String {
        match ty {
            Ty::Unit => "nothing".into(),
            Ty::Values | Ty::Outcome => "a `Value` or a list of them".into(),
            Ty::Types => "a `Type` or a list of them".into(),
            Ty::Optional(inner) if **inner == Ty::Never => "`none`".into(),
            _ => format!("`{}`", self.spell(ty)),
        }
    }

    pub fn spell(&self, ty: &Ty) -> String {
        let listed = |items: &[Ty]| Vec::from_iter(items.iter().map(|item| self.spell(item))).join(", ");
        match ty {
            Ty::List(item) => format!("[{}]", self.spell(item)),
            Ty::Optional(inner) => format!("{}?", self.spell(inner)),
            Ty::Tuple(items) => format!("({})", listed(items)),
            Ty::Map(sides) => format!("{{{}: {}}}", self.spell(&sides[0]), self.spell(&sides[1])),
            Ty::Body(parts) => match parts.split_last() {
                Some((result, parameters)) if *result != Ty::Unit => {
                    format!("fn({}) -> {}", listed(parameters), self.spell(result))
                }
                _ => format!("fn({})", listed(&parts[..parts.len() - 1])),
            },
            Ty::Op(Some(set)) => {
                let names: Vec<&str> = set.ops.iter().take(3).map(|&op| self.ops[op].name.as_str()).collect();
                names.join(" | ") + if set.ops.len() > 3 { " | …" } else { "" }
            }
            Ty::Record(record) => self.records[*record].name.clone(),
            Ty::Enum(id) => self.enums[*id].name.clone(),
            Ty::Generic(name) => name.to_string(),
            _ => RESERVED.iter().chain(&HIDEABLE).find(|(_, own)| own == ty).map_or("_", |(name, _)| name).into(),
        }
    }
}
