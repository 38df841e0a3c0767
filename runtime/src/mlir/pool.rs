//! The memory of freed objects, for the next of their sizes. It stays its allocator's, so that MLIR can free any object.

use std::ffi::c_void;
use std::ptr::NonNull;
use std::sync::Mutex;

use super::bridge::{meliorate_delete, meliorate_new};
use super::direct::prefetch;

unsafe extern "C" {
    safe fn malloc(bytes: usize) -> Option<NonNull<c_void>>;
    fn free(memory: NonNull<c_void>);
}

#[derive(Default)]
pub struct Pool {
    pub(super) ops: Shelves<true, 48>,
    /// Blocks, their arguments, and the lists of those.
    pub(super) others: Shelves<false, 10>,
}

// SAFETY: nothing else refers to the memory.
unsafe impl Send for Pool {}

/// By the number of words, for `malloc` or for C++'s `new`.
pub(super) struct Shelves<const IS_MALLOC: bool, const SIZES: usize> {
    kept: [Vec<NonNull<c_void>>; SIZES],
    /// A bit for each size that its shelf has lacked, until that is stocked.
    wanted: u64,
    /// What no shelf had room for.
    surplus: Vec<NonNull<c_void>>,
    /// How many bytes were allocated since the heap last grew by a step.
    fresh: usize,
}

/// How many pieces of one size are kept.
const SHELF: usize = 512;
/// How many others are freed at once, by one thread at a time.
const SURPLUS: usize = 256;
static FREEING: Mutex<()> = Mutex::new(());
/// Just under the size from which glibc maps memory apart, or gives it back.
const STEP: usize = 120 << 10;

impl<const IS_MALLOC: bool, const SIZES: usize> Default for Shelves<IS_MALLOC, SIZES> {
    fn default() -> Self {
        Shelves { kept: std::array::from_fn(|_| Vec::new()), wanted: 0, surplus: Vec::new(), fresh: 0 }
    }
}

impl<const IS_MALLOC: bool, const SIZES: usize> Shelves<IS_MALLOC, SIZES> {
    /// The size is a multiple of 8.
    #[inline(always)]
    pub fn take(&mut self, bytes: usize) -> NonNull<c_void> {
        self.kept.get_mut(bytes / 8).and_then(Vec::pop).unwrap_or_else(|| self.allocate(bytes))
    }

    #[inline(never)]
    fn allocate(&mut self, bytes: usize) -> NonNull<c_void> {
        self.wanted |= 1_u64.unbounded_shl((bytes / 8) as u32);
        self.fresh += bytes;
        if self.fresh > STEP / 2 {
            // glibc grows the heap of a thread by a page at a time, and each time stalls the other threads.
            self.fresh = 0;
            drop(std::hint::black_box(Vec::<u8>::with_capacity(STEP)));
        }
        let memory = if IS_MALLOC { malloc(bytes) } else { meliorate_new(bytes) };
        let memory = memory.unwrap_or_else(|| std::process::abort());
        // The next allocations most often follow, in memory that is not in the cache.
        (0..3).for_each(|line| prefetch(memory.addr().get() + 1024 + 64 * line));
        memory
    }

    /// # Safety
    ///
    /// The memory must be of this allocator and at least of this size, and hold nothing that is used again.
    #[inline(always)]
    pub unsafe fn give(&mut self, memory: NonNull<c_void>, bytes: usize) {
        match self.kept.get_mut(bytes / 8) {
            Some(shelf) if shelf.len() < SHELF => shelf.push(memory),
            _ => self.add_surplus(memory, bytes / 8),
        }
    }

    /// A piece whose shelf is full serves for a smaller size, or is freed. The IR was most often made on one thread, so
    /// all threads free into its heap, and would wait for one another.
    #[inline(never)]
    fn add_surplus(&mut self, memory: NonNull<c_void>, words: usize) {
        if let Some(size) = (self.wanted & !u64::MAX.unbounded_shl(words as u32)).checked_ilog2()
            && let Some(shelf) = self.kept.get_mut(size as usize).filter(|_| 3 * size as usize >= 2 * words)
        {
            self.wanted &= !(u64::from(shelf.len() >= SHELF / 8) << size);
            return shelf.push(memory);
        }
        self.surplus.push(memory);
        if self.surplus.len().is_multiple_of(SURPLUS)
            && let Ok(_alone) = FREEING.try_lock()
        {
            // SAFETY: each piece was given as `give` asks.
            self.surplus.drain(..).for_each(|memory| unsafe { Self::release(memory) });
        }
    }

    unsafe fn release(memory: NonNull<c_void>) {
        // SAFETY: it is of this allocator.
        unsafe { if IS_MALLOC { free(memory) } else { meliorate_delete(memory) } }
    }
}

impl<const IS_MALLOC: bool, const SIZES: usize> Drop for Shelves<IS_MALLOC, SIZES> {
    fn drop(&mut self) {
        let _alone = FREEING.lock();
        // SAFETY: each piece was given as `give` asks.
        self.kept.iter().flatten().chain(&self.surplus).for_each(|&memory| unsafe { Self::release(memory) });
    }
}
