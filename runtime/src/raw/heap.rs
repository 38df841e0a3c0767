//! The lists and strings of the language: each one pointer to a length and the items after it.

use std::alloc::Layout;
use std::ops::Deref;
use std::ptr::NonNull;

use crate::val::Val;

/// Where lists and strings live until it is reset.
#[derive(Default)]
pub struct Heap(bumpalo::Bump);

/// A list, a tuple or a record.
#[derive(Clone, Copy)]
pub struct List(NonNull<u64>);

/// A string. It is bytes, since MLIR's strings need not be UTF-8.
#[derive(Clone, Copy)]
pub struct Text(NonNull<u64>);

// SAFETY: both are never changed once made, and move between threads only with their heap.
unsafe impl Send for List {}
// SAFETY: as above.
unsafe impl Send for Text {}

impl Heap {
    #[inline]
    fn allocate<T>(&self, length: usize, mut items: impl Iterator<Item = T>) -> NonNull<u64> {
        const { assert!(align_of::<T>() <= 8) };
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
        header
    }

    #[inline]
    pub(crate) fn list(&self, items: impl ExactSizeIterator<Item = Val>) -> List {
        List(self.allocate(items.len(), items))
    }

    pub(crate) fn text(&self, bytes: &[u8]) -> Text {
        Text(self.allocate(bytes.len(), bytes.iter().copied()))
    }

    #[inline]
    pub(crate) fn reset(&mut self) {
        self.0.reset();
    }
}

impl List {
    /// The items. They live until the heap is reset, whatever the lifetime says.
    #[inline]
    pub(crate) fn items<'a>(self) -> &'a [Val] {
        // SAFETY: it was made by `Heap::list`, and the heap is not reset while a rule runs.
        unsafe { std::slice::from_raw_parts(self.0.add(1).cast().as_ptr(), self.0.read() as usize) }
    }
}

impl Deref for Text {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        // SAFETY: it was made by `Heap::text`, and the heap is not reset while a rule runs.
        unsafe { std::slice::from_raw_parts(self.0.add(1).cast().as_ptr(), self.0.read() as usize) }
    }
}
