//! The values that `shared` functions have built in the current block, for later rules to use again.

use rustc_hash::FxHashSet;

use crate::cx::{Cx, Outcome};
use crate::keys::{Keyed, set_call_key};
use crate::raw::{Block, Op, Value};
use crate::val::Val;

/// A call with longer arguments is not shared.
const KEY_WORDS: usize = 64;
/// Past this many words of keys, sharing starts afresh, so that a long block takes no more memory.
const KEPT_WORDS: usize = 1 << 14;

#[derive(Default)]
pub struct Sharing {
    /// Whether the driver takes a block's ops in order, and erases none but the root. Only then does
    /// what was built before one root still stand before the next.
    pub is_on: bool,
    block: Option<Block>,
    results: Keyed<Value>,
    /// The values among the arguments and the results.
    mentioned: FxHashSet<Value>,
    key: Vec<u64>,
}

impl Sharing {
    fn clear(&mut self) {
        if self.results.words() > 0 {
            self.results.clear();
            self.mentioned.clear();
        }
    }

    /// To be called when the current block no longer holds what was built in it.
    pub fn leave_block(&mut self) {
        self.block = None;
    }

    /// To be called before an op is erased, since MLIR will give its addresses to other objects.
    #[inline]
    pub fn forget(&mut self, op: Op) {
        if self.results.words() > 0
            && (op.region_count() > 0 || op.results().any(|result| self.mentioned.contains(&result)))
        {
            self.clear();
        }
    }

    fn mention(&mut self, arguments: &[Val]) {
        for &argument in arguments {
            match argument {
                Val::Value(value) => _ = self.mentioned.insert(value),
                Val::List(list) => self.mention(list.items()),
                _ => {}
            }
        }
    }
}

/// The result of a `shared` function: the one built earlier in this block, or else a new one.
pub fn shared(function: usize, arguments: &[Val], cx: &mut Cx, build: &mut dyn FnMut(&mut Cx) -> Outcome) -> Outcome {
    let Some(block) = cx.edit.block_before(cx.root).filter(|_| cx.sharing.is_on && cx.has_matched) else {
        return build(cx);
    };
    if cx.sharing.block.replace(block) != Some(block) || cx.sharing.results.words() > KEPT_WORDS {
        cx.sharing.clear();
    }
    if set_call_key(&mut cx.sharing.key, function, arguments, KEY_WORDS)
        && let Some(&value) = cx.sharing.results.get(&cx.sharing.key)
    {
        return Ok(value.into());
    }
    let impure = cx.edit.impure;
    let result = build(cx)?;
    let is_pure = cx.edit.impure == impure;
    let sharing = &mut cx.sharing;
    if is_pure
        && sharing.block == Some(block)
        && cx.edit.block_before(cx.root) == Some(block)
        && set_call_key(&mut sharing.key, function, arguments, KEY_WORDS)
    {
        sharing.results.insert(&sharing.key, result.value());
        sharing.mention(arguments);
        sharing.mention(&[result]);
    }
    Ok(result)
}
