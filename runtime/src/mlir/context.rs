//! Contexts: parsing, diagnostics and threads.

use std::cell::Cell;
use std::ffi::{CString, c_void};
use std::ptr::null_mut;
use std::sync::Mutex;

use meliorate_tables::Scalar;
use mlir_sys as c;

use super::bridge::*;
use super::{Attr, Context, FromC, Location, Name, ToC, TraitId, Type, printed};

thread_local! {
    static LISTENS_TO: Cell<Option<Context>> = const { Cell::new(None) };
    /// During an attempt, its first error if it has had one.
    static CAUGHT: Cell<Option<Option<String>>> = const { Cell::new(None) };
    /// It is kept only while a listener lives, since its context then does too.
    static PRINTER: Cell<Option<Printer>> = const { Cell::new(None) };
}

/// Making one takes many times as long as printing a type, since it goes through all dialects.
struct Printer(Context, *mut c_void);

impl Drop for Printer {
    fn drop(&mut self) {
        // SAFETY: it is ours.
        unsafe { meliorate_printer_free(self.1) }
    }
}

impl std::fmt::Display for Attr {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let (context, mut text) = (self.context(), String::new());
        let kept = PRINTER.take().filter(|printer| printer.0 == context);
        let printer = kept.unwrap_or_else(|| Printer(context, meliorate_printer_new(context)));
        let mut write = |own: Slice<u8>| text = String::from_utf8_lossy(own.get()).into_owned();
        // SAFETY: the printer is of the attribute's context.
        unsafe { meliorate_print(printer.1, *self, Sink::new(&mut write)) };
        // A printer numbers the distinct attributes that it has met.
        if LISTENS_TO.get() == Some(context) && !text.contains("distinct[") {
            PRINTER.set(Some(printer));
        }
        out.write_str(&text)
    }
}

/// A handler that takes the diagnostics of attempts, and passes on all others.
pub struct Listener {
    context: Context,
    handler: c::MlirDiagnosticHandlerID,
    outer: Option<Context>,
}

impl Drop for Listener {
    fn drop(&mut self) {
        LISTENS_TO.set(self.outer);
        PRINTER.set(None);
        // SAFETY: the context is live, and has the handler.
        unsafe { c::mlirContextDetachDiagnosticHandler(self.context.to_c(), self.handler) }
    }
}

impl Context {
    forward!(fn nowhere() -> Location = mlirLocationUnknownGet;);

    pub(crate) fn name(self, text: &str) -> Name {
        // SAFETY: the context is live.
        Name::from_c(unsafe { c::mlirIdentifierGet(self.to_c(), text.as_bytes().to_c()) })
    }

    /// Loads a dialect, if the context's registry has it.
    pub(crate) fn load_dialect(self, name: &str) {
        // SAFETY: the context is live.
        unsafe { c::mlirContextGetOrLoadDialect(self.to_c(), name.as_bytes().to_c()) };
    }

    /// The name of each op that is loaded and has a trait, or of all.
    pub(crate) fn registered_ops(self, wanted: Option<TraitId>) -> Vec<String> {
        let names = gather(|sink| meliorate_registered_ops(self, wanted, sink)).0;
        names.iter().map(|name| String::from_utf8_lossy(name.get()).into_owned()).collect()
    }

    pub(crate) fn scalar(self, scalar: Scalar) -> Result<Type, String> {
        // SAFETY: the context is live.
        unsafe {
            match scalar {
                Scalar::I(width) if width < 1 << 24 => Ok(Type::from_c(c::mlirIntegerTypeGet(self.to_c(), width))),
                Scalar::Index => Ok(Type::from_c(c::mlirIndexTypeGet(self.to_c()))),
                _ => self.parse_type(scalar.to_string().as_bytes()),
            }
        }
    }

    pub(crate) fn parse_type(self, text: &[u8]) -> Result<Type, String> {
        // SAFETY: the context is live.
        self.parse(text, || FromC::from_c(unsafe { c::mlirTypeParseGet(self.to_c(), text.to_c()) }))
    }

    pub(crate) fn parse_attr(self, text: &[u8]) -> Result<Attr, String> {
        // SAFETY: the context is live.
        self.parse(text, || FromC::from_c(unsafe { c::mlirAttributeParseGet(self.to_c(), text.to_c()) }))
    }

    /// MLIR's parser recurses without a bound, and may load a dialect, which two threads must not do at once.
    fn parse<T>(self, text: &[u8], parse: impl FnOnce() -> Option<T>) -> Result<T, String> {
        const MOST_BYTES: usize = 1 << 16;
        static PARSING: Mutex<()> = Mutex::new(());
        if text.len() > MOST_BYTES {
            return Err(format!("it is longer than the limit of {MOST_BYTES} bytes"));
        }
        let _alone = PARSING.lock();
        let stack = (64 << 10) + text.len() * 2048;
        stacker::maybe_grow(stack, stack, || self.attempt(parse))
    }

    /// Runs a call that gives nothing when it fails, and takes its first error from the handlers. It must not panic.
    pub(crate) fn attempt<T>(self, call: impl FnOnce() -> Option<T>) -> Result<T, String> {
        let _listener = (LISTENS_TO.get() != Some(self)).then(|| self.listen());
        let outer = CAUGHT.replace(Some(None));
        let (result, first) = (call(), CAUGHT.replace(outer));
        result.ok_or_else(|| first.flatten().unwrap_or_else(|| "MLIR gives no reason".into()))
    }

    /// Makes the attempts of this thread cheap for a while, since each would attach a handler and take a lock.
    pub(crate) fn listen(self) -> Listener {
        unsafe extern "C" fn handle(diagnostic: c::MlirDiagnostic, _: *mut c_void) -> c::MlirLogicalResult {
            // SAFETY: the diagnostic is live during this call.
            let text = || printed(|append, text| unsafe { c::mlirDiagnosticPrint(diagnostic, append, text) });
            let caught = CAUGHT.take().map(|first| first.or_else(|| Some(text())));
            let value = caught.is_some().into();
            CAUGHT.set(caught);
            c::MlirLogicalResult { value }
        }
        // SAFETY: the context is live, and the handler has no state.
        let handler = unsafe { c::mlirContextAttachDiagnosticHandler(self.to_c(), Some(handle), null_mut(), None) };
        Listener { context: self, handler, outer: LISTENS_TO.replace(Some(self)) }
    }

    /// How many threads work may be spread over. It is 1 under `--mlir-disable-threading`.
    pub(crate) fn threads(self) -> usize {
        meliorate_threads(self)
    }

    /// Calls `work` that many times on MLIR's thread pool. It must not panic.
    pub(crate) fn in_parallel(self, count: usize, work: impl Fn(usize) + Sync) {
        // SAFETY: the sink may be called from several threads, and the call waits for them.
        unsafe { meliorate_parallel(self, count, Sink::shared(&work)) }
    }
}

impl Location {
    forward!(fn context() -> Context = mlirLocationGetContext;);

    pub(crate) fn diagnose(self, severity: Severity, message: &str, notes: &[(Location, String)]) {
        let notes: Vec<Note> = notes.iter().map(|(location, text)| Note(*location, text.as_str().into())).collect();
        meliorate_diagnose(self, severity, message.into(), notes[..].into());
    }
}

impl std::fmt::Display for Location {
    /// `file:line:column` where it is that simple.
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        // SAFETY: the location is live.
        let text = printed(|append, text| unsafe { c::mlirLocationPrint(self.to_c(), append, text) });
        let place = text.strip_prefix("loc(\"").and_then(|place| place.strip_suffix(')')?.rsplit_once("\":"));
        match place {
            Some((file, position)) => write!(out, "{file}:{position}"),
            None => out.write_str(&text),
        }
    }
}

/// Parses a module without verifying it. `name` is the file name in its locations.
pub fn parse_unverified<'c>(context: &'c melior::Context, text: &str, name: &str) -> Option<melior::ir::Module<'c>> {
    // MLIR's lexer needs a zero after the text.
    let text = CString::new(text).ok()?;
    let module = meliorate_parse_unverified(context.into(), text.as_bytes().into(), name.into())?;
    // SAFETY: the op is a module that nothing else owns.
    Some(unsafe { melior::ir::Module::from_raw(c::mlirModuleFromOperation(module.to_c())) })
}
