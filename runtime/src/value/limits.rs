//! The limits on what rules do. Each is far above real use; past one, the pass fails and names it.

/// The work of one rule on one op: calls, trips of loops, and items of lists made or looked at.
pub const STEPS: i64 = 1 << 26;

/// The items of one list, and the bytes of one string.
pub const LENGTH: usize = 1 << 24;

/// The bits of an integer.
pub const INT_BITS: u64 = 1 << 17;

/// How deep calls may nest.
pub const CALL_DEPTH: usize = 10_000;

/// How deep lists, records, and the types and attributes built from others, may nest.
pub const DATA_DEPTH: usize = 256;

/// The ops that one rule may build for one op.
pub const OPS: usize = 1 << 20;

/// How deep a rule may nest regions, counted from the outermost op.
pub const REGION_DEPTH: usize = 4096;

/// `fixpoint` and `conversion` stop when they have built or replaced this many ops, plus
/// [`REWRITES_PER_OP`] for each op that a function had at the start.
pub const REWRITES: usize = 100_000;

/// See [`REWRITES`].
pub const REWRITES_PER_OP: usize = 50;

/// How often `fixpoint` goes back from the ops of a module to the bodies of its functions.
pub const ROUNDS: usize = 256;
