//! The prelude: where each built-in is declared, once, for the checker, both back ends and the docs.

use crate::syntax::ast::{Body, Function, ItemKind, Role};

macro_rules! texts {
    ($($name:literal)*) => {
        const TEXTS: &[(&str, &str)] = &[$((concat!("prelude/", $name, ".rules"), include_str!(concat!("prelude/", $name, ".rules")))),*];
    };
}

texts!("lists" "maps" "numbers" "floats" "types" "attributes" "affine" "ir" "locations" "building" "conversion" "meanings" "forms" "intrinsics");

pub(crate) const COUNT: usize = TEXTS.len();

/// The name and text of each file. The last has what syntax lowers to, and nothing that a rule can name.
pub fn files() -> Vec<(String, String)> {
    let traits = meliorate_tables::TRAITS.iter().map(|(_, name, _)| *name).filter(|name| !name.is_empty());
    let traits = format!("enum Trait {{ {} }}", Vec::from_iter(traits).join(", "));
    TEXTS
        .iter()
        .map(|(name, text)| ((*name).into(), text.replace("enum Trait { listed_in_the_tables }", &traits)))
        .collect()
}

/// A function of the runtime.
pub struct Builtin {
    /// Its name there.
    pub name: String,
    /// How many type parameters it has.
    pub generics: usize,
    /// How many arguments it takes, before the context.
    pub arguments: usize,
    /// Whether rules can call it. The others are for meanings, so only the prover has them.
    pub is_run: bool,
}

/// Every built-in that the runtime must have. The core form names one by its position here.
pub fn builtins() -> Vec<Builtin> {
    let items = files().into_iter().flat_map(|(_, text)| crate::syntax::parse(0, &text).0.items);
    items
        .filter_map(|item| if let ItemKind::Function(function) = item.kind { builtin(&function) } else { None })
        .filter(|builtin| builtin.is_run)
        .collect()
}

pub(crate) fn builtin(function: &Function) -> Option<Builtin> {
    let Body::Builtin(effects) = &function.body else { return None };
    let name = match (function.role, function.name.text.as_str()) {
        (Role::Pattern, name) => format!("match_{name}"),
        (Role::Field, name) => name.trim_start_matches("Affine").to_lowercase().replace('.', "_"),
        (_, "type") => "parse_type".into(),
        (_, "move") => "move_op".into(),
        (_, name) => name.into(),
    };
    let arguments = if function.role == Role::Pattern { 1 } else { function.parameters.len() };
    let is_run = effects.iter().all(|effect| effect.text != "means");
    Some(Builtin { name, generics: function.generics.len(), arguments, is_run })
}
