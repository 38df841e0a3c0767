//! Runs the installed `llvm-tblgen` and `mlir-tblgen`.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::path::{self, Path, PathBuf};
use std::process::{Command, Output, Stdio};

/// Runs TableGen with `input` on its standard input.
pub fn run(arguments: &[&OsStr], folders: &[PathBuf], input: &str) -> Result<Output, String> {
    run_tool("llvm-tblgen", arguments, folders, input)
}

fn run_tool(tool: &str, arguments: &[&OsStr], folders: &[PathBuf], input: &str) -> Result<Output, String> {
    let prefix = super::mlir_prefix()?;
    let tool = prefix.join("bin").join(tool);
    let mut command = Command::new(&tool);
    // TableGen looks for an include in its working folder first. All paths here are absolute.
    command.current_dir(prefix.join("bin"));
    for folder in folders.iter().chain([&prefix.join("include")]) {
        command.arg("-I").arg(folder);
    }
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let output = command.spawn().and_then(|mut child| {
        child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input.as_bytes()))?;
        child.wait_with_output()
    });
    output.map_err(|error| format!("cannot run `{}`: {error}", tool.display()))
}

/// The records of an installed file, or of `text` if the file is `-`, as JSON.
pub fn records(file: &Path, text: &str) -> Result<Vec<u8>, String> {
    let output = run(&["--dump-json".as_ref(), file.as_os_str()], &[file.with_file_name(".")], text)?;
    if output.status.success() { Ok(output.stdout) } else { Err(rejection(file, &output)) }
}

fn rejection(file: &Path, output: &Output) -> String {
    format!("TableGen rejects `{}`:\n{}", file.display(), String::from_utf8_lossy(&output.stderr).trim_end())
}

/// A file of the user's that TableGen has accepted.
pub struct Accepted {
    /// Its records.
    pub json: Vec<u8>,
    /// It, and then the user's files that it includes.
    pub own: Vec<PathBuf>,
    /// The installed files that it includes.
    pub installed: Vec<PathBuf>,
    folders: Vec<PathBuf>,
    _copies: tempfile::TempDir,
}

impl Accepted {
    /// What one of MLIR's generators makes of one of the files.
    pub fn generate(&self, file: &Path, flags: &[&str]) -> Result<String, String> {
        let arguments = Vec::from_iter(flags.iter().map(OsStr::new).chain([file.as_os_str()]));
        let output = run_tool("mlir-tblgen", &arguments, &self.folders, "")?;
        let text = String::from_utf8_lossy(&output.stdout).replace("\r\n", "\n");
        if output.status.success() { Ok(text) } else { Err(rejection(file, &output)) }
    }
}

/// The files that a list of dependencies for `make` names. All their paths are absolute.
pub fn dependencies(list: &str) -> impl Iterator<Item = PathBuf> {
    let path = |rest: &str| rest.trim_end_matches([' ', '\\', '\n']).replace("\\ ", " ").replace("\\#", "#");
    list.split(" /").skip(1).map(move |rest| Path::new("/").join(path(rest)))
}

/// Reads a file of the user's. Each file of the user's that TableGen reads is added to `inputs`.
///
/// TableGen stops at a byte-order mark. Such a file gets a copy without it, in a folder that is searched first.
pub fn accept(file: &Path, includes: &[PathBuf], inputs: &mut Vec<PathBuf>) -> Result<Accepted, String> {
    let cannot_read = |error: io::Error| format!("cannot read `{}`: {error}", file.display());
    inputs.push(fs::canonicalize(file).map_err(cannot_read)?);
    let (scratch, mut root) = (tempfile::tempdir().map_err(cannot_read)?, path::absolute(file).map_err(cannot_read)?);
    let [copies, json, list] = ["copies", "records.json", "inputs.d"].map(|name| scratch.path().join(name));
    let folders = [std::slice::from_ref(&copies), includes, &[root.with_file_name("")]].concat();
    let folders: Vec<PathBuf> = folders.iter().map(path::absolute).collect::<Result<_, _>>().map_err(cannot_read)?;
    loop {
        let flags = [
            "--dump-json".as_ref(),
            "-o".as_ref(),
            json.as_os_str(),
            "-d".as_ref(),
            list.as_os_str(),
            root.as_os_str(),
        ];
        let output = run(&flags, &folders, "")?;
        if output.status.success() {
            let (read, home) = (fs::read_to_string(&list).map_err(cannot_read)?, super::mlir_prefix()?.join("include"));
            let (installed, mut own): (Vec<_>, Vec<_>) = dependencies(&read).partition(|path| path.starts_with(&home));
            inputs.extend(own.iter().filter(|path| !path.starts_with(&copies)).cloned());
            own.insert(0, root);
            return Ok(Accepted {
                json: fs::read(&json).map_err(cannot_read)?,
                own,
                installed,
                folders,
                _copies: scratch,
            });
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        let marked = complaint.lines().find_map(|line| Some(Path::new(line.split_once(":1:1: error")?.0)));
        let copied = marked.and_then(|marked| Some((marked, copy_without_mark(marked, &folders)?)));
        let (marked, copy) = copied.ok_or_else(|| rejection(file, &output))?;
        inputs.push(marked.into());
        if marked == root {
            root = copy;
        }
    }
}

/// Copies a file that starts with a byte-order mark to the first folder, under each name that the others give it.
fn copy_without_mark(file: &Path, folders: &[PathBuf]) -> Option<PathBuf> {
    let text = fs::read(file).ok()?;
    let text = text.strip_prefix("\u{feff}".as_bytes())?;
    let names = folders[1..].iter().filter_map(|folder| file.strip_prefix(folder).ok());
    let names = names.filter(|name| name.components().all(|part| matches!(part, path::Component::Normal(_))));
    let write = |copy: &PathBuf| {
        !copy.exists() && fs::create_dir_all(copy.with_file_name("")).and_then(|()| fs::write(copy, text)).is_ok()
    };
    Vec::from_iter(names.map(|name| folders[0].join(name)).filter(write)).pop()
}
