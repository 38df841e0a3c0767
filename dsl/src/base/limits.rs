//! The limits on rule files. Each is far above real use, and input past one is refused by name.

/// The size of one rule file, in bytes.
pub const FILE_BYTES: usize = 8 << 20;

/// How deep brackets, expressions, patterns, types and imports may nest.
pub const NESTING: usize = 256;

/// The commutative ops and or-patterns with names in one pattern. Each doubles the ways to match.
pub const CHOICES: usize = 12;

/// The parts of one type of the language, such as `[(Int, Value)]`, which has four.
pub const TYPE_PARTS: usize = 512;

/// The parameters of a function, the fields of a record or an op, and the cases of an enum.
pub const MEMBERS: usize = 4096;

/// The digits of an integer literal.
pub const DIGITS: usize = 16_384;

/// The rules that one rule over a table stands for.
pub const ROWS: usize = 1024;

/// How many errors, and how many warnings, one run shows.
pub const DIAGNOSTICS: usize = 100;

/// Stack that holds [`NESTING`] levels in every phase, in a debug build too.
pub(crate) const COMPILER_STACK: usize = 256 << 20;
