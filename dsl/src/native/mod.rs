//! Makes the user's own dialects real: TableGen writes their C++, and Clang builds one library of it.

mod compile;
mod fill;
mod generate;

use std::path::{self, PathBuf};

use serde::{Deserialize, Serialize};

pub use self::compile::library;
use crate::ods::dump::Records;
use crate::ods::{self, Dialect, cache, tablegen};

/// Where a dialect of the user's is defined.
pub struct Sources<'a> {
    pub name: &'a str,
    pub file: PathBuf,
    pub includes: Vec<PathBuf>,
    /// The user's own C++.
    pub code: Vec<PathBuf>,
    /// Whether something else registers it, so that it needs no C++.
    pub is_extern: bool,
}

/// The C++ of one `.td` file.
#[derive(Default, Deserialize, Serialize)]
pub struct Unit {
    name: String,
    folders: Vec<PathBuf>,
    pieces: Vec<Piece>,
}

/// Files may share a piece, which then stands once in the library.
#[derive(Deserialize, Serialize)]
struct Piece {
    section: Section,
    /// The dialect that it belongs to, or else its own name.
    owner: String,
    text: String,
}

/// The parts of the library's source, in order.
#[derive(Clone, Copy, Deserialize, Eq, Ord, PartialEq, PartialOrd, Serialize)]
enum Section {
    Headers,
    Names,
    Enums,
    OwnHeaders,
    Traits,
    Dialect,
    Interfaces,
    Attributes,
    Types,
    Ops,
    OwnCode,
    Definitions,
    Entry,
}

/// Reads a dialect. Each file of the user's that this reads is added to `inputs`.
pub fn read(sources: &Sources, inputs: &mut Vec<PathBuf>) -> Result<(Dialect, Unit), String> {
    let Sources { name, file, includes, code, is_extern } = sources;
    let absolute = |paths: &[PathBuf]| Vec::from_iter(paths.iter().flat_map(path::absolute));
    let (root, includes, code) = (absolute(std::slice::from_ref(file)), absolute(includes), absolute(code));
    let generators = [
        include_str!("mod.rs"),
        include_str!("generate.rs"),
        include_str!("fill.rs"),
        include_str!("members.inc"),
        include_str!("../ods/tablegen.rs"),
    ];
    let key = cache::hash((name, &root, &includes, &code, is_extern, generators, ods::fingerprint()?));
    let entry = cache::watched_entry(name, key, inputs, |inputs| {
        let accepted = tablegen::accept(file, &includes, inputs)?;
        let records = Records::new(&accepted.json)?;
        let dialect = ods::from_records(name, &records);
        if dialect.ops.is_empty() && dialect.forms.is_empty() {
            return Err(format!("`{}` defines no op of a dialect `{name}`", file.display()));
        }
        inputs.extend(code.iter().cloned());
        let pieces = if *is_extern { Vec::new() } else { generate::pieces(&accepted, &records, name, &code)? };
        Ok(((dialect, Unit { name: (*name).into(), folders: includes.clone(), pieces }), Vec::new()))
    });
    Ok(entry?.0)
}
