//! The records of `llvm-tblgen --dump-json`.

use std::collections::HashMap;

use serde_json::Value;
use serde_json::value::RawValue;

/// Every record of a dump. Most are never looked at, so each is parsed on first use.
pub struct Records<'a>(HashMap<String, (&'a RawValue, std::cell::OnceCell<Value>)>);

/// One record. A record that does not exist reads as one without fields.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub value: &'a Value,
    pub all: &'a Records<'a>,
}

impl<'a> Records<'a> {
    pub fn new(json: &'a [u8]) -> Result<Records<'a>, String> {
        let raw: HashMap<String, &RawValue> =
            serde_json::from_slice(json).map_err(|error| format!("cannot read TableGen's output: {error}"))?;
        Ok(Records(raw.into_iter().map(|(name, text)| (name, (text, Default::default()))).collect()))
    }

    pub fn all(&'a self, class: &str) -> impl Iterator<Item = Record<'a>> {
        let names = self.named("!instanceof").value[class].as_array().into_iter().flatten();
        names.map(|name| self.named(name.as_str().unwrap_or_default()))
    }

    /// The records of a class whose `field` is the dialect of this name.
    pub fn instances(&'a self, class: &str, field: &str, dialect: &str) -> Vec<Record<'a>> {
        self.all(class).filter(|found| found.record(field).text("name") == dialect).collect()
    }

    pub fn named(&'a self, name: &str) -> Record<'a> {
        let value = match self.0.get(name) {
            Some((text, parsed)) => parsed.get_or_init(|| serde_json::from_str(text.get()).unwrap_or_default()),
            None => &Value::Null,
        };
        Record { value, all: self }
    }
}

impl<'a> Record<'a> {
    pub fn text(self, field: &str) -> &'a str {
        self.value[field].as_str().unwrap_or_default().trim()
    }

    pub fn number(self, field: &str) -> i64 {
        self.value[field].as_i64().unwrap_or_default()
    }

    pub fn follow(self, reference: &Value) -> Record<'a> {
        self.all.named(reference["def"].as_str().unwrap_or_default())
    }

    pub fn record(self, field: &str) -> Record<'a> {
        self.follow(&self.value[field])
    }

    pub fn list(self, field: &str) -> Vec<Record<'a>> {
        self.value[field].as_array().into_iter().flatten().map(|item| self.follow(item)).collect()
    }

    /// The constraints of a dag such as `(ins A:$a, B)`, with their names.
    pub fn dag(self, field: &str) -> impl Iterator<Item = (Record<'a>, Option<&'a str>)> {
        self.value[field]["args"].as_array().into_iter().flatten().map(move |argument| {
            let record = self.follow(&argument[0]);
            (if record.is("OpVariable") { record.record("constraint") } else { record }, argument[1].as_str())
        })
    }

    pub fn is(self, class: &str) -> bool {
        self.value["!superclasses"].as_array().is_some_and(|classes| classes.iter().any(|own| own == class))
    }

    /// The C++ name by which a running MLIR knows a trait or an interface, if `name` says no more than that.
    pub fn identity(self, name: &str) -> Option<String> {
        let namespace = self.text("cppNamespace").trim_start_matches("::");
        match self.text("cppInterfaceName") {
            "" if self.is("NativeTrait") && !self.text("trait").contains('<') => {
                Some(format!("{namespace}::{}<Empty>", self.text("trait")))
            }
            interface if !interface.is_empty() && (name == interface || !self.is("SideEffectsTraitBase")) => {
                Some(format!("{namespace}::{interface}"))
            }
            _ => None,
        }
    }

    /// The names by which a trait or an interface is known.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        let own = if self.value["!anonymous"] == true { "" } else { self.text("!name") };
        [own, self.text("trait"), self.text("cppInterfaceName")].into_iter().filter(|name| !name.is_empty())
    }

    /// The traits and interfaces of an op, with all that they bring along.
    pub fn traits(self) -> Vec<Record<'a>> {
        fn flatten<'a>(traits: Vec<Record<'a>>, flat: &mut Vec<Record<'a>>) {
            for found in traits {
                flat.push(found);
                flatten(found.list("traits"), flat);
                flatten(found.list("baseInterfaces"), flat);
            }
        }
        let mut flat = Vec::new();
        flatten(self.list("traits"), &mut flat);
        flat
    }

    /// The C++ class of an op.
    pub fn class(self) -> &'a str {
        self.text("!name").split_once('_').map_or(self.text("!name"), |name| name.1)
    }

    /// The name of the file that defines it, without its folder.
    pub fn file(self) -> &'a str {
        self.place().0
    }

    /// That name, and the line.
    pub fn place(self) -> (&'a str, &'a str) {
        let place = self.value["!locs"].as_array().and_then(|places| places.last()?.as_str());
        place.and_then(|place| place.rsplit_once(':')).unwrap_or_default()
    }
}
