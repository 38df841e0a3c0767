//! Passes that call back into Rust, and `mlir-opt`'s main.

use std::ffi::{CString, c_char, c_void};

use melior::dialect::DialectRegistry;
use melior::pass::{Pass, PassManager};

use super::bridge::*;
use super::{Context, Op};

pub struct OptionInfo {
    pub name: String,
    pub doc: String,
    pub default: String,
    pub is_flag: bool,
}

/// What a pass does. `values` holds the text of each option. No method may panic.
pub trait PassCode: Send + Sync + 'static {
    fn name(&self) -> &str;
    fn doc(&self) -> &str;
    fn options(&self) -> &[OptionInfo];
    fn check(&self, values: &[String]) -> Result<(), String>;
    fn initialize(&self, context: Context);
    fn run(&self, op: Op, values: &[String]) -> bool;
}

type Str = Slice<'static, u8>;

#[repr(C)]
struct RawOption(Str, Str, Str, bool);

#[repr(C)]
pub struct PassInfo {
    state: *mut c_void,
    name: Str,
    doc: Str,
    options: Slice<'static, RawOption>,
    drop: unsafe extern "C" fn(*mut c_void),
    check: unsafe extern "C" fn(*mut c_void, Slice<Str>, Sink<Slice<u8>>) -> bool,
    initialize: unsafe extern "C" fn(*mut c_void, Context),
    run: unsafe extern "C" fn(*mut c_void, Op, Slice<Str>) -> bool,
}

struct State<P> {
    options: Vec<RawOption>,
    code: P,
}

fn strings(values: &Slice<Str>) -> Vec<String> {
    values.get().iter().map(|value| String::from_utf8_lossy(value.get()).into_owned()).collect()
}

/// The bridge takes the result, and calls its `drop` once, after the last use.
fn pass_info<P: PassCode>(code: P) -> PassInfo {
    // SAFETY, for these four: `state` is the box below, which only `drop` frees.
    unsafe extern "C" fn drop<P>(state: *mut c_void) {
        std::mem::drop(unsafe { Box::from_raw(state.cast::<State<P>>()) });
    }
    unsafe extern "C" fn check<P: PassCode>(state: *mut c_void, values: Slice<Str>, complain: Sink<Slice<u8>>) -> bool {
        let Err(message) = unsafe { &*state.cast::<State<P>>() }.code.check(&strings(&values)) else { return true };
        // The sink copies the text, so the lifetime that its type names does not matter.
        { complain }.send(unsafe { std::slice::from_raw_parts(message.as_ptr(), message.len()) }.into());
        false
    }
    unsafe extern "C" fn initialize<P: PassCode>(state: *mut c_void, context: Context) {
        unsafe { &*state.cast::<State<P>>() }.code.initialize(context);
    }
    unsafe extern "C" fn run<P: PassCode>(state: *mut c_void, op: Op, values: Slice<Str>) -> bool {
        unsafe { &*state.cast::<State<P>>() }.code.run(op, &strings(&values))
    }

    let pointer = Box::into_raw(Box::new(State { options: Vec::new(), code }));
    // SAFETY: the box is live, and the bridge reads these strings only until it drops it.
    let State { options, code }: &'static mut State<P> = unsafe { &mut *pointer };
    let raw = |option: &'static OptionInfo| {
        RawOption((*option.name).into(), (*option.doc).into(), (*option.default).into(), option.is_flag)
    };
    *options = code.options().iter().map(raw).collect();
    PassInfo {
        state: pointer.cast(),
        name: code.name().into(),
        doc: code.doc().into(),
        options: options[..].into(),
        drop: drop::<P>,
        check: check::<P>,
        initialize: initialize::<P>,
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
