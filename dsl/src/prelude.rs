//! The prelude: where each built-in is declared, once, for the checker, both back ends and the docs.

use crate::syntax::ast::{Body, Function, Item, Role, TypeKind};

/// The name and text of each file.
pub const FILES: [(&str, &str); 7] = [
    ("prelude/lists.rules", include_str!("prelude/lists.rules")),
    ("prelude/numbers.rules", include_str!("prelude/numbers.rules")),
    ("prelude/types.rules", include_str!("prelude/types.rules")),
    ("prelude/attributes.rules", include_str!("prelude/attributes.rules")),
    ("prelude/affine.rules", include_str!("prelude/affine.rules")),
    ("prelude/ir.rules", include_str!("prelude/ir.rules")),
    ("prelude/building.rules", include_str!("prelude/building.rules")),
];

/// The built-ins that syntax lowers to, by their number of arguments.
const INTRINSICS: [&str; 5] = [
    "begin_list commit is_terminated leave no_match wants_reasons",
    "affine_constant attr_template parse_type_template collect end_list enter_declaration enter_place format is_some not only_result option",
    "add bit_and bit_or bit_xor case_text divide equal field greater greater_or_equal is_op is_op_of item less \
     less_or_equal miss multiply operand range refuse remainder shift_left shift_right subtract unmatched",
    "enter_region",
    "scan",
];

/// The name and number of arguments of every built-in that the runtime must have.
pub fn builtins() -> Vec<(String, usize)> {
    let items = FILES.iter().flat_map(|(_, text)| crate::syntax::parse(0, text).expect("the prelude parses"));
    let declared = items.filter_map(|item| match item {
        Item::Function(function @ Function { body: Body::Builtin(_), .. }) => {
            Some((builtin_name(&function), if function.role == Role::Pattern { 1 } else { function.parameters.len() }))
        }
        _ => None,
    });
    let intrinsics = INTRINSICS
        .iter()
        .enumerate()
        .flat_map(|(count, names)| names.split_whitespace().map(move |name| (name.into(), count)));
    declared.chain(intrinsics).collect()
}

/// The name of a built-in's function in the runtime.
pub(crate) fn builtin_name(function: &Function) -> String {
    let name = &function.name.text;
    match (function.role, function.parameters.first().map(|owner| &owner.ty.kind)) {
        (Role::Pattern, _) => format!("match_{name}"),
        (Role::Field, Some(TypeKind::Named(owner))) => {
            format!("{}_{name}", owner.trim_start_matches("Affine").to_lowercase())
        }
        _ if name == "type" => "parse_type".into(),
        _ => name.clone(),
    }
}
