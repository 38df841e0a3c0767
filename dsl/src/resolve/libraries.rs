//! Finds the rules that another crate publishes, in its folder `rules`.

use std::path::{Path, PathBuf};
use std::process::Command;

use serde_json::Value;

/// The folder of rules of a dependency of the crate around `importer`, or of that crate itself.
pub fn folder(name: &str, importer: &Path) -> Result<PathBuf, String> {
    let importer = std::path::absolute(importer).map_err(|error| error.to_string())?;
    let manifest = importer.ancestors().map(|folder| folder.join("Cargo.toml")).find(|manifest| manifest.is_file());
    let manifest =
        manifest.ok_or_else(|| format!("the library `{name}` comes from Cargo, but this file is in no crate"))?;
    let mut cargo = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
    cargo.args(["metadata", "--format-version=1", "--filter-platform=host-tuple", "--manifest-path"]).arg(manifest);
    let output = cargo.output().map_err(|error| format!("cannot run Cargo: {error}"))?;
    let metadata: Value = serde_json::from_slice(&output.stdout).map_err(|_| {
        format!("Cargo cannot list the dependencies:\n{}", String::from_utf8_lossy(&output.stderr).trim_end())
    })?;

    let root = &metadata["resolve"]["root"];
    let dependency =
        find(&metadata["resolve"]["nodes"], "id", root).and_then(|node| find(&node["deps"], "name", &name.into()));
    let package = find(&metadata["packages"], "id", dependency.map_or(root, |dependency| &dependency["pkg"]));
    let is_named = |package: &&Value| {
        dependency.is_some() || package["name"].as_str().is_some_and(|own| own.replace('-', "_") == name)
    };
    let manifest = package.filter(is_named).and_then(|package| package["manifest_path"].as_str());
    let manifest = manifest.ok_or_else(|| format!("the crate has no dependency `{name}`; add it to its Cargo.toml"))?;
    Ok(Path::new(manifest).with_file_name("rules"))
}

fn find<'a>(list: &'a Value, field: &str, wanted: &Value) -> Option<&'a Value> {
    list.as_array()?.iter().find(|item| item[field] == *wanted)
}
