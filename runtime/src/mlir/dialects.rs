//! Dialects that come from shared libraries.

use std::collections::HashMap;
use std::ffi::c_void;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::sync::{LazyLock, Mutex, PoisonError};

use melior::dialect::DialectRegistry;
use melior::{ContextRef, RewritePattern};
use mlir_sys::{MlirContext, MlirDialectRegistry, MlirRewritePatternSet};

use super::Op;
use super::bridge::*;

/// What stands in for the C++ of a dialect. Each context has a clone. No method may panic.
pub trait Hooks: Clone + Send + Sync + 'static {
    fn verify(&self, op: Op) -> bool;
    fn patterns(&self, dialect: &[u8], context: &melior::Context) -> Vec<RewritePattern>;
}

/// The compiler's `native/support.h` has the same layout.
#[repr(C)]
struct Callbacks {
    state: *const c_void,
    clone: unsafe extern "C" fn(*const c_void) -> *mut c_void,
    drop: unsafe extern "C" fn(*mut c_void),
    verify: unsafe extern "C" fn(*const c_void, Op) -> bool,
    patterns: unsafe extern "C" fn(*const c_void, MlirContext, MlirRewritePatternSet, Slice<u8>),
}

type Entry = unsafe extern "C" fn(MlirDialectRegistry, &Callbacks);

/// Adds the dialects of a library that the compiler has built, but for those whose names are taken.
pub fn register_library<H: Hooks>(library: &[u8], hooks: &H, registry: &DialectRegistry) -> Result<(), String> {
    // SAFETY, for these: `state` is `hooks`, which is only cloned, or one of the boxes made here.
    unsafe extern "C" fn clone<H: Hooks>(state: *const c_void) -> *mut c_void {
        Box::into_raw(Box::new(unsafe { &*state.cast::<H>() }.clone())).cast()
    }
    unsafe extern "C" fn drop<H>(state: *mut c_void) {
        std::mem::drop(unsafe { Box::from_raw(state.cast::<H>()) });
    }
    unsafe extern "C" fn verify<H: Hooks>(state: *const c_void, op: Op) -> bool {
        unsafe { &*state.cast::<H>() }.verify(op)
    }
    unsafe extern "C" fn patterns<H: Hooks>(
        state: *const c_void,
        context: MlirContext,
        set: MlirRewritePatternSet,
        dialect: Slice<u8>,
    ) {
        for pattern in unsafe { (*state.cast::<H>()).patterns(dialect.get(), ContextRef::from_raw(context).to_ref()) } {
            unsafe { mlir_sys::mlirRewritePatternSetAdd(set, pattern.into_raw()) }
        }
    }

    let (entry, state) = (entry_of(library)?, std::ptr::from_ref(hooks).cast());
    let callbacks =
        Callbacks { state, clone: clone::<H>, drop: drop::<H>, verify: verify::<H>, patterns: patterns::<H> };
    // SAFETY: the registry is live, and the library is never closed.
    unsafe { entry(registry.to_raw(), &callbacks) };
    Ok(())
}

/// A library is opened once, since MLIR tells dialects apart by addresses within it.
fn entry_of(library: &[u8]) -> Result<Entry, String> {
    static OPENED: LazyLock<Mutex<HashMap<Vec<u8>, Entry>>> = LazyLock::new(Mutex::default);
    require_shared_mlir()?;
    let mut opened = OPENED.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(&entry) = opened.get(library) {
        return Ok(entry);
    }
    let open = || -> Result<Entry, Box<dyn std::error::Error>> {
        let file = tempfile::NamedTempFile::new()?;
        std::fs::write(&file, library)?;
        // SAFETY: the compiler has built it for this MLIR, with an entry of this type.
        unsafe { Ok(*Box::leak(Box::new(libloading::Library::new(file.path())?)).get(b"meliorate_dialects")?) }
    };
    let entry = open().map_err(|error| format!("its library cannot be loaded: {error}"))?;
    Ok(*opened.entry(library.into()).or_insert(entry))
}

/// A library would bring a second copy of MLIR, which knows nothing of the first.
pub fn require_shared_mlir() -> Result<(), String> {
    let problem = "this program links MLIR statically; build it anew with MLIR_SYS_LINK_SHARED=1";
    meliorate_is_shared().then_some(()).ok_or_else(|| problem.into())
}

/// Adds the dialects of a plugin, as `--load-dialect-plugin` does.
pub fn load_dialect_plugin(path: &Path, registry: &DialectRegistry) -> Result<(), String> {
    require_shared_mlir()?;
    let mut complaint = None;
    let mut complain = |message: Slice<u8>| complaint = Some(String::from_utf8_lossy(message.get()).into_owned());
    // SAFETY: the registry is live. The plugin is the user's own code.
    unsafe { meliorate_load_dialects(path.as_os_str().as_bytes().into(), registry.to_raw(), Sink::new(&mut complain)) };
    complaint.map_or(Ok(()), Err)
}

/// What the entry of a plugin gives to `mlir-opt`: the version of the interface, a name, a version and a function.
#[repr(C)]
pub struct PluginInfo<F>(pub u32, pub *const u8, pub *const u8, pub F);

/// The registry that `mlir-opt` gives to a dialect plugin. Nothing else can make one.
#[repr(transparent)]
pub struct LentRegistry(MlirDialectRegistry);

impl LentRegistry {
    pub(crate) fn with<T>(self, work: impl FnOnce(&DialectRegistry) -> T) -> T {
        let own = DialectRegistry::new();
        // SAFETY: both registries are live.
        unsafe { meliorate_append_registry(self.0, own.to_raw()) };
        let result = work(&own);
        // SAFETY: as above.
        unsafe { meliorate_append_registry(own.to_raw(), self.0) };
        result
    }
}
