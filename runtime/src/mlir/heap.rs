//! The lists and strings of the language: each one pointer to a length and the items after it.

use std::alloc::Layout;
use std::marker::PhantomData;
use std::ptr::NonNull;

use super::direct::prefetch;

/// Where runs of items live until it is reset.
#[derive(Default)]
pub struct Heap(bumpalo::Bump);

/// Items in a heap.
pub struct Run<T>(NonNull<u64>, PhantomData<fn() -> T>);

impl<T> Clone for Run<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Run<T> {}

// SAFETY: it is never changed once made, and moves between threads only with its heap.
unsafe impl<T> Send for Run<T> {}

impl Heap {
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn run<T: Copy>(&self, mut items: impl ExactSizeIterator<Item = T>) -> Run<T> {
        const { assert!(align_of::<T>() <= 8) };
        let length = items.len();
        if length == 0 {
            return Run(NonNull::from(&0), PhantomData);
        }
        let bytes =
            length.checked_mul(size_of::<T>()).and_then(|bytes| Layout::from_size_align(bytes.checked_add(8)?, 8).ok());
        let header = self.0.alloc_layout(bytes.expect("lengths are limited")).cast::<u64>();
        // SAFETY: there is room for the length and that many items, and all are written.
        unsafe {
            header.write(length as u64);
            for position in 0..length {
                header.add(1).cast::<T>().add(position).write(items.next().expect("as many items as promised"));
            }
        }
        Run(header, PhantomData)
    }

    /// Room for some words, and the first of them.
    ///
    /// # Safety
    ///
    /// All must be written before the run is read.
    #[inline(always)]
    pub(super) unsafe fn room(&self, length: usize) -> (Run<u64>, *mut u64) {
        let header = self.0.alloc_layout(Layout::array::<u64>(1 + length).expect("lengths are limited")).cast::<u64>();
        // A heap grows downwards, into memory that is rarely in the cache.
        (0..4).for_each(|line| prefetch(header.addr().get().wrapping_sub(1024 + 64 * line)));
        // SAFETY: there is room for the length and that many words.
        unsafe {
            header.write(length as u64);
            (Run(header, PhantomData), header.add(1).as_ptr())
        }
    }

    /// # Safety
    ///
    /// No run of this heap may be read again.
    #[inline]
    pub(crate) unsafe fn reset(&mut self) {
        self.0.reset();
    }
}

impl<T> Run<T> {
    /// The items. They live until the heap is reset, whatever the lifetime says.
    #[inline]
    pub(crate) fn items<'a>(self) -> &'a [T] {
        // SAFETY: it was made by `Heap::run`, and whoever resets the heap promises that it is not read.
        unsafe { std::slice::from_raw_parts(self.0.add(1).cast().as_ptr(), self.0.read() as usize) }
    }
}

impl AsRef<[u8]> for Run<u8> {
    fn as_ref(&self) -> &[u8] {
        self.items()
    }
}
