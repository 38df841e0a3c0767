//! Contexts: parsing, diagnostics and threads.

use std::ffi::{CString, c_void};
use std::sync::Mutex;
use std::thread::{self, ThreadId};

use meliorate_tables::Scalar;
use mlir_sys as c;

use super::bridge::*;
use super::{Attr, Context, FromC, Location, Name, ToC, TraitId, Type, printed};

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

    /// Runs a call that gives nothing when it fails, and takes its first error from the handlers.
    pub(crate) fn attempt<T>(self, call: impl FnOnce() -> Option<T>) -> Result<T, String> {
        struct Capture(ThreadId, Mutex<Option<String>>);

        unsafe extern "C" fn handle(diagnostic: c::MlirDiagnostic, capture: *mut c_void) -> c::MlirLogicalResult {
            // SAFETY: it is the capture below, which outlives the handler.
            let Capture(thread, first) = unsafe { &*capture.cast::<Capture>() };
            let is_ours = *thread == thread::current().id();
            if is_ours && let Ok(mut first) = first.lock() {
                // SAFETY: the diagnostic is live during this call.
                first.get_or_insert_with(|| {
                    printed(|append, text| unsafe { c::mlirDiagnosticPrint(diagnostic, append, text) })
                });
            }
            c::MlirLogicalResult { value: is_ours.into() }
        }

        let capture = Capture(thread::current().id(), Mutex::new(None));
        // SAFETY: the handler is detached before the capture goes, and the calls given here do not panic.
        let result = unsafe {
            let handler = c::mlirContextAttachDiagnosticHandler(
                self.to_c(),
                Some(handle),
                (&raw const capture).cast_mut().cast(),
                None,
            );
            let result = call();
            c::mlirContextDetachDiagnosticHandler(self.to_c(), handler);
            result
        };
        result.ok_or_else(|| capture.1.into_inner().ok().flatten().unwrap_or_else(|| "MLIR gives no reason".into()))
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
