//! Giving an op other attributes in place, for the stamp of a new prototype.

use super::bridge::{Setting, meliorate_set_in_place};
use super::direct::field;
use super::stamps::set;
use super::{Attr, Counts, Heap, Op, Owned, Stamp, Type};

/// An op with default properties, from which the stamps of all ops of its name are taken.
pub struct Mould {
    op: Owned,
    defaults: Box<[u64]>,
    /// How MLIR stores each name and class of attribute that it was given, if that is plain to see.
    storages: Vec<(Box<[u8]>, usize, Option<Storage>)>,
}

#[derive(Clone, Copy)]
struct Storage {
    /// Which word of the properties holds the attribute.
    position: usize,
    /// The next word, if the attribute is held as an interface.
    methods: Option<u64>,
}

/// What all attributes of one C++ class of storage share.
fn class_of(attribute: Attr) -> usize {
    // SAFETY: the storage of an attribute starts with that pointer.
    unsafe { field(attribute.0, 0) }
}

/// # Safety
///
/// The op's properties must be plain bytes, and have room for the words.
#[inline(always)]
unsafe fn write(op: Op, position: usize, words: impl IntoIterator<Item = u64>) {
    let start = op.offsets()[0] + 8 * position;
    // SAFETY: the caller's promise.
    words.into_iter().enumerate().for_each(|(number, word)| unsafe { set(op.0, start + 8 * number, word) });
}

impl Mould {
    /// # Safety
    ///
    /// The op's properties must be plain bytes.
    pub(crate) unsafe fn new(op: Owned) -> Mould {
        Mould { defaults: op.0.property_words().collect(), op, storages: Vec::new() }
    }

    /// It is absent unless the properties take the settings as they are.
    pub(crate) fn stamp(&mut self, settings: &[Setting], types: &[Type], counts: Counts, heap: &Heap) -> Option<Stamp> {
        // SAFETY: the properties are plain bytes, and these were its own.
        unsafe { write(self.op.0, 0, self.defaults.iter().copied()) };
        settings.iter().try_for_each(|setting| self.set(setting).then_some(()))?;
        // SAFETY: as above.
        unsafe { Stamp::like(self.op.0, types.iter().copied(), counts, heap) }
    }

    fn set(&mut self, setting: &Setting) -> bool {
        let Some(value) = setting.value.filter(|_| setting.is_inherent) else { return setting.is_inherent };
        let known = self.storages.iter().find(|own| own.1 == class_of(value) && *own.0 == *setting.name.get());
        let Some(Storage { position, methods }) =
            known.map(|own| own.2).unwrap_or_else(|| self.observe(setting, value))
        else {
            return meliorate_set_in_place(self.op.0, std::slice::from_ref(setting).into());
        };
        // SAFETY: MLIR has stored one of this class so. The op's verifier checks the rest.
        unsafe { write(self.op.0, position, [value.identity()].into_iter().chain(methods)) };
        true
    }

    /// Lets MLIR set an attribute in properties that are all zero, and looks at what it wrote.
    #[cold]
    fn observe(&mut self, setting: &Setting, value: Attr) -> Option<Storage> {
        let (op, saved) = (self.op.0, Vec::from_iter(self.op.0.property_words()));
        // SAFETY: the properties are plain bytes, and get their own back.
        let (is_set, written) = unsafe {
            write(op, 0, saved.iter().map(|_| 0));
            let is_set = meliorate_set_in_place(op, std::slice::from_ref(setting).into());
            let written = Vec::from_iter(op.property_words().enumerate().filter(|&(_, word)| word != 0));
            write(op, 0, saved);
            (is_set, written)
        };
        let storage = match written[..] {
            [(_, word), ..] if !is_set || word != value.identity() => None,
            [(position, _)] => Some(Storage { position, methods: None }),
            [(position, _), (next, methods)] if next == position + 1 => {
                Some(Storage { position, methods: Some(methods) })
            }
            _ => None,
        };
        self.storages.push((setting.name.get().into(), class_of(value), storage));
        storage
    }
}
