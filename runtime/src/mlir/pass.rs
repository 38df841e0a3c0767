//! Passes that call back into Rust, and `mlir-opt`'s main.

use std::ffi::{CString, c_char, c_void};
use std::sync::{Mutex, PoisonError};

use melior::dialect::DialectRegistry;
use melior::pass::{Pass, PassManager};

use super::Op;
use super::bridge::*;

pub struct OptionInfo {
    pub name: String,
    pub doc: String,
    pub default: String,
    pub is_flag: bool,
    pub is_list: bool,
}

/// The position of an option and its text, for each option, and for each item of one that is a list.
pub type OptionTexts = [(usize, String)];

/// What a pass does. No method may panic.
pub trait PassCode: Send + Sync + 'static {
    /// What one place of a pipeline remembers during one run of its pass manager, on all threads.
    type Memory: Default + Send;
    fn name(&self) -> &str;
    fn doc(&self) -> &str;
    fn options(&self) -> &[OptionInfo];
    fn dialects(&self) -> &[&str];
    fn check(&self, values: &OptionTexts) -> Result<(), String>;
    fn run(&self, memory: &Mutex<Self::Memory>, op: Op, values: &OptionTexts) -> bool;
}

type Str = Slice<'static, u8>;

#[repr(C)]
struct RawOption(Str, Str, Str, bool, bool);

#[repr(C)]
struct RawText(usize, Str);

#[repr(C)]
pub struct PassInfo {
    state: *mut c_void,
    name: Str,
    doc: Str,
    options: Slice<'static, RawOption>,
    dialects: Slice<'static, Str>,
    drop: unsafe extern "C" fn(*mut c_void),
    check: unsafe extern "C" fn(*mut c_void, Slice<RawText>, Sink<Slice<u8>>) -> bool,
    new_memory: extern "C" fn() -> *mut c_void,
    drop_memory: unsafe extern "C" fn(*mut c_void),
    forget: unsafe extern "C" fn(*mut c_void),
    run: unsafe extern "C" fn(*mut c_void, *mut c_void, Op, Slice<RawText>) -> bool,
}

struct State<P> {
    options: Vec<RawOption>,
    dialects: Vec<Str>,
    code: P,
}

fn texts(values: &Slice<RawText>) -> Vec<(usize, String)> {
    values.get().iter().map(|RawText(option, text)| (*option, String::from_utf8_lossy(text.get()).into())).collect()
}

/// The bridge takes the result, and calls its `drop` once, after the last use.
fn pass_info<P: PassCode>(code: P) -> PassInfo {
    // SAFETY, for these: `state` and `memory` are the boxes made here, which only `drop` frees.
    unsafe extern "C" fn drop<T>(boxed: *mut c_void) {
        std::mem::drop(unsafe { Box::from_raw(boxed.cast::<T>()) });
    }
    unsafe extern "C" fn check<P: PassCode>(
        state: *mut c_void,
        values: Slice<RawText>,
        complain: Sink<Slice<u8>>,
    ) -> bool {
        let Err(message) = unsafe { &*state.cast::<State<P>>() }.code.check(&texts(&values)) else { return true };
        // The sink copies the text, so the lifetime that its type names does not matter.
        { complain }.send(unsafe { std::slice::from_raw_parts(message.as_ptr(), message.len()) }.into());
        false
    }
    extern "C" fn new_memory<T: Default>() -> *mut c_void {
        Box::into_raw(Box::<Mutex<T>>::default()).cast()
    }
    unsafe extern "C" fn forget<T: Default>(memory: *mut c_void) {
        *unsafe { &*memory.cast::<Mutex<T>>() }.lock().unwrap_or_else(PoisonError::into_inner) = T::default();
    }
    unsafe extern "C" fn run<P: PassCode>(
        state: *mut c_void,
        memory: *mut c_void,
        op: Op,
        values: Slice<RawText>,
    ) -> bool {
        unsafe { (*state.cast::<State<P>>()).code.run(&*memory.cast(), op, &texts(&values)) }
    }

    let pointer = Box::into_raw(Box::new(State { options: Vec::new(), dialects: Vec::new(), code }));
    // SAFETY: the box is live, and the bridge reads these strings only until it drops it.
    let State { options, dialects, code }: &'static mut State<P> = unsafe { &mut *pointer };
    let raw = |own: &'static OptionInfo| {
        RawOption((*own.name).into(), (*own.doc).into(), (*own.default).into(), own.is_flag, own.is_list)
    };
    *options = code.options().iter().map(raw).collect();
    *dialects = code.dialects().iter().map(|&name| name.into()).collect();
    PassInfo {
        state: pointer.cast(),
        name: code.name().into(),
        doc: code.doc().into(),
        options: options[..].into(),
        dialects: dialects[..].into(),
        drop: drop::<State<P>>,
        check: check::<P>,
        new_memory: new_memory::<P::Memory>,
        drop_memory: drop::<Mutex<P::Memory>>,
        forget: forget::<P::Memory>,
        run: run::<P>,
    }
}

pub fn make_pass(code: impl PassCode, options: &str) -> Result<Pass, String> {
    let mut complaint = String::new();
    let mut complain = |message: Slice<u8>| complaint += &String::from_utf8_lossy(message.get());
    // SAFETY: the info is fresh, and the bridge gives a pass that nothing else owns, or null.
    let pass = unsafe { meliorate_pass_new(&pass_info(code), options.into(), Sink::new(&mut complain)) };
    match pass.ptr.is_null() {
        true if complaint.is_empty() => Err(format!("cannot read the options `{options}`")),
        true => Err(complaint.trim().into()),
        // SAFETY: as above.
        false => Ok(unsafe { Pass::from_raw(pass) }),
    }
}

/// Makes a pass known by its name. It is false if that is taken.
pub fn register_pass(code: impl PassCode) -> bool {
    // SAFETY: the info is fresh.
    unsafe { meliorate_pass_register(&pass_info(code)) }
}

/// Whether a pass or a flag has a name.
pub fn is_taken(name: &str) -> bool {
    meliorate_is_taken(name.into())
}

/// Makes the C library's heaps grow in large steps, and on huge pages.
pub fn tune_heap() {
    meliorate_tune_heap();
}

/// Adds one of MLIR's passes by its name, nested as the command line would nest it.
pub fn add_registered_pass(manager: &PassManager, name: &str, options: &str) -> Result<(), String> {
    let mut complaint = format!("no pass is named `{name}`");
    let mut complain = |message: Slice<u8>| complaint = String::from_utf8_lossy(message.get()).into_owned();
    // SAFETY: the manager is live.
    let is_added = unsafe {
        meliorate_pass_add(
            manager.as_operation_pass_manager().to_raw(),
            name.into(),
            options.into(),
            &Sink::new(&mut complain),
        )
    };
    is_added.then_some(()).ok_or(complaint)
}

/// Lists a flag in `--help`, and makes the command line accept it. `value` names its value, if it can have one.
pub fn add_flag(name: &'static str, doc: &'static str, value: &'static str, needs_value: bool) {
    meliorate_add_flag(name.into(), doc.into(), value.into(), needs_value);
}

/// The arguments, with each `@file` replaced by the words in it.
pub fn expand_arguments(arguments: &[CString]) -> Vec<CString> {
    let (pointers, mut words) = (Vec::from_iter(arguments.iter().map(|argument| argument.as_ptr())), Vec::new());
    let mut keep = |word: Slice<u8>| words.extend(CString::new(word.get()));
    // SAFETY: the arguments are C strings.
    unsafe { meliorate_opt_expand(pointers[..].into(), &Sink::new(&mut keep)) };
    words
}

/// `mlir-opt`'s command line, parsed.
pub struct CommandLine<'a> {
    arguments: Vec<*const c_char>,
    registry: &'a DialectRegistry,
    pub input: Vec<u8>,
    pub output: Vec<u8>,
}

impl<'a> CommandLine<'a> {
    /// It exits on `--help`, and on a flag that it does not know. LLVM keeps the arguments for good.
    pub fn parse(arguments: &'static [CString], registry: &'a DialectRegistry) -> CommandLine<'a> {
        assert!(!arguments.is_empty());
        let mut pointers: Vec<*const c_char> = arguments.iter().map(|argument| argument.as_ptr()).collect();
        pointers.push(std::ptr::null());
        let mut names: Vec<Vec<u8>> = Vec::new();
        let mut keep = |name: Slice<u8>| names.push(name.get().to_vec());
        // SAFETY: the arguments are C strings, and the registry is live.
        unsafe { meliorate_opt_parse(pointers[..arguments.len()].into(), registry.to_raw(), &Sink::new(&mut keep)) };
        let [input, output] = names.try_into().unwrap_or_default();
        CommandLine { arguments: pointers, registry, input, output }
    }

    pub fn run(&self, output: &[u8]) -> bool {
        let arguments = &self.arguments[..self.arguments.len() - 1];
        // SAFETY: as above.
        unsafe { meliorate_opt_run(&arguments.into(), self.registry.to_raw(), self.input[..].into(), output.into()) }
    }
}
