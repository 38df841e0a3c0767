//! The definitions of ops, and the ways in which rules build them.

use std::fmt;

/// The types that the compiler also keeps in its cache of ODS.
macro_rules! stored {
    ($($item:item)*) => {$(
        #[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
        #[cfg_attr(feature = "serde", derive(serde::Deserialize, serde::Serialize))]
        $item
    )*};
}

/// An index into [`crate::Tables::ops`].
#[derive(Clone, Copy, Debug, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct OpId(pub usize);

/// Some ops by name, and all that have some traits.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct OpSet<'a> {
    /// In order.
    pub ops: &'a [OpId],
    /// Indices into [`crate::Tables::traits`].
    pub traits: &'a [usize],
}

/// A field that is read: each op that it may be read from, with the field's index there.
pub type FieldSite<'a> = &'a [(OpId, usize)];

/// An op's definition.
#[derive(Clone, Copy, Debug)]
pub struct OpSchema<'a> {
    /// Such as `arith.addi`.
    pub name: &'a str,
    /// Operands and attributes in their declared order, then results, regions and successors.
    pub fields: &'a [(&'a str, FieldKind)],
    /// The lists that `operandSegmentSizes` or `resultSegmentSizes` divides.
    pub segmented: &'a [Part],
    /// Whether its properties are plain bytes, which own no memory.
    pub is_plain: bool,
    /// Whether its definition says that it has no memory effect, whatever its operands and attributes.
    pub is_pure: bool,
    /// Some attributes by their indices, each with the text of what it stands for when it is left out.
    pub defaults: &'a [(usize, &'a str)],
}

impl OpSchema<'_> {
    /// The fields of one kind of part, with their indices.
    pub fn parts(&self, wanted: Part) -> impl Iterator<Item = (usize, Arity)> {
        parts(self.fields.iter().map(|(_, kind)| *kind), wanted)
    }
}

/// Of the kinds of all fields, those of one kind of part, with their indices.
pub fn parts(kinds: impl Iterator<Item = FieldKind>, wanted: Part) -> impl Iterator<Item = (usize, Arity)> {
    kinds.enumerate().filter_map(move |(index, kind)| match kind {
        FieldKind::Listed(part, arity) if part == wanted => Some((index, arity)),
        _ => None,
    })
}

stored! {
    /// What a field holds.
    pub enum FieldKind {
        /// Some of the op's operands, results, regions or successors.
        Listed(Part, Arity),
        /// An attribute, in this many levels of arrays.
        Stored(Codec, u8, Absence),
        /// A native property, which is not stored as an attribute.
        Native(Codec, Absence),
    }

    /// The lists that every op has.
    #[allow(missing_docs)]
    pub enum Part {
        Operand,
        Result,
        Region,
        Successor,
    }

    /// How many items of a list one field takes.
    pub enum Arity {
        /// Exactly one.
        One,
        /// At most one.
        AtMostOne,
        /// Any number.
        Variadic,
        /// Any number of groups, whose sizes are in the field with this index.
        Groups(usize),
    }

    /// What an absent attribute means.
    pub enum Absence {
        /// The op is malformed.
        Required,
        /// It reads as `none`.
        Optional,
        /// It reads as this integer, truth value or enum case.
        Defaults(i64),
        /// MLIR fills it in when the op is made.
        Filled,
    }

    /// How a value of the language is stored in an attribute.
    pub enum Codec {
        /// Any attribute, as it is.
        AnyAttr,
        /// True is a unit attribute, and false is none.
        UnitAttr,
        /// A boolean attribute.
        BoolAttr,
        /// An integer attribute of this type.
        IntAttr(Scalar),
        /// A float attribute of this type.
        FloatAttr(Scalar),
        /// A string attribute.
        StrAttr,
        /// A flat symbol reference.
        SymbolAttr,
        /// A type attribute.
        TypeAttr,
        /// An affine map attribute.
        MapAttr,
        /// A dense array of `i32`.
        I32Array,
        /// A dense array of `i64`.
        I64Array,
        /// A case of the enum with this index, as an integer attribute of this type.
        IntEnum(usize, Scalar),
        /// A case of the enum with this index, as an attribute of a dialect.
        TextEnum(usize),
    }

    /// An integer type that is signless, signed or unsigned, a float type, or `index`.
    #[allow(missing_docs)]
    pub enum Scalar {
        I(u32),
        Si(u32),
        Ui(u32),
        F(u32),
        Index,
    }

    /// Where result types come from.
    pub enum Results {
        /// From [`Slot::ResultTypes`]; without one, there are none.
        Given,
        /// The one result has the type of the operand at this position.
        LikeOperand(usize),
        /// The one result has the type of the attribute in the field with this index.
        LikeAttribute(usize),
        /// The one result always has this type.
        Fixed(Scalar),
        /// MLIR infers them from the attributes and the types of the operands.
        Derived,
        /// MLIR infers them by code of the op's own, which may read the operands themselves.
        Computed,
    }
}

impl FieldKind {
    /// For an attribute or a property: its codec, its levels of arrays, and what its absence means.
    pub fn attribute(self) -> Option<(Codec, u8, Absence)> {
        match self {
            FieldKind::Listed(..) => None,
            FieldKind::Stored(codec, depth, absence) => Some((codec, depth, absence)),
            FieldKind::Native(codec, absence) => Some((codec, 0, absence)),
        }
    }

    /// The same, with another index for its enum.
    pub fn map_enum(mut self, index: impl FnOnce(usize) -> usize) -> FieldKind {
        if let FieldKind::Stored(codec, ..) | FieldKind::Native(codec, _) = &mut self
            && let Codec::IntEnum(own, _) | Codec::TextEnum(own) = codec
        {
            *own = index(*own);
        }
        self
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase().replace(['(', ')'], ""))
    }
}

/// A kind of type, as a bit.
#[derive(Clone, Copy)]
#[allow(missing_docs)]
pub enum TypeKind {
    Integer = 1,
    Float = 2,
    Vector = 4,
    Pointer = 8,
}

/// An enum, or a set of flags.
#[derive(Clone, Copy, Debug)]
pub struct Enum<'a> {
    /// Each case's name in the language, its spelling in MLIR or in a pass option, and its number.
    pub cases: &'a [(&'a str, &'a str, i64)],
    /// What MLIR prints between two flags. It is absent for an enum whose cases do not combine.
    pub separator: Option<&'a str>,
    /// The text of its attribute, before and after the case.
    pub spelling: (&'a str, &'a str),
}

/// A way to build an op.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub struct Builder<'a> {
    /// The op.
    pub op: OpId,
    /// What each argument is. Operands and successors come in the op's order.
    pub slots: &'a [Slot<'a>],
    /// For a copy: which of the rule's arguments goes to each slot. A slot with none is as in the original.
    pub sources: &'a [Option<usize>],
    /// Fields on which MLIR's own check would crash, each with the bits of the [`TypeKind`]s that it allows.
    pub guards: &'a [(usize, u8)],
    /// Where the result types come from.
    pub results: Results,
    /// How many regions the op gets.
    pub regions: usize,
    /// What the expression evaluates to.
    pub gives: Gives,
}

/// What one argument of a [`Builder`] is.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
pub enum Slot<'a> {
    /// The operands of the field with this index.
    Operands(usize),
    /// The attribute of the field with this index.
    Attribute(usize),
    /// An attribute of this name that the op's definition does not have.
    Discardable(&'a str),
    /// A list of names and attributes.
    Attributes,
    /// The successors of the field with this index.
    Successors(usize),
    /// One or more result types.
    ResultTypes,
    /// A list with an item for each region besides those of the builder.
    MoreRegions,
    /// The op whose other attributes, and whose regions, are copied.
    Original,
}

/// The value of an expression that builds an op.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq)]
#[allow(missing_docs)]
pub enum Gives {
    Nothing,
    OneValue,
    AllValues,
    TheOp,
}
