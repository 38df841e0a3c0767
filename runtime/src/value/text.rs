//! Values as text.

use std::fmt::Write;

use super::{Done, Handle, Int, Store, Val};

impl Store {
    /// Writes a value as a template shows it. `depth` is 0 outside any list, where a list has no brackets.
    pub fn write(&mut self, out: &mut Vec<u8>, value: Val, depth: usize) -> Done {
        let start = out.len();
        match value {
            Val::Str(text) => out.extend_from_slice(text.items()),
            Val::List(list) => {
                self.descend(depth, list.items().len())?;
                out.extend((depth > 0).then_some(b'['));
                for (position, &item) in list.items().iter().enumerate() {
                    out.extend_from_slice(if position > 0 { b", " } else { b"" });
                    self.write(out, item, depth + 1)?;
                }
                out.extend((depth > 0).then_some(b']'));
                return Ok(());
            }
            _ => out.extend_from_slice(show(value).as_bytes()),
        }
        self.require_length(out.len())?;
        self.spend(out.len() - start)
    }
}

/// A value for a message, cut short if it is long.
pub fn describe(value: Val) -> String {
    fn append(out: &mut String, value: Val) {
        match value {
            _ if out.len() > 200 => {}
            Val::None => out.push_str("none"),
            Val::Str(text) => drop(write!(out, "{:?}", text.string())),
            Val::List(list) => {
                out.push('[');
                for (position, &item) in list.items().iter().take(100).enumerate() {
                    out.push_str(if position > 0 { ", " } else { "" });
                    append(out, item);
                }
                out.push(']');
            }
            _ => out.push_str(&show(value)),
        }
    }
    let mut text = String::new();
    append(&mut text, value);
    text.char_indices().nth(200).map_or(text.clone(), |(cut, _)| format!("{}…", &text[..cut]))
}

/// A value that is neither a list nor a string.
fn show(value: Val) -> String {
    match value {
        Val::None => "?".into(),
        Val::Keep => "keep".into(),
        Val::False | Val::True => value.to::<bool>().to_string(),
        Val::Int(number) => number.to_string(),
        Val::Big(bytes) => Int::Big(bytes).to_string(),
        Val::Ieee(float) => float.attr().to_string(),
        Val::Location(location) => location.to_string(),
        Val::Float(_) => format!("{:?}", value.to::<f64>()),
        Val::Type(ty) => ty.to_string(),
        Val::Attr(attribute) => attribute.to_string(),
        Val::Map(map) => map.to_string(),
        Val::Expr(expression) => expression.to_string(),
        Val::Op(op) => op.name().to_string(),
        Val::Block(Handle(block)) => {
            format!("a block of {}", block.parent().map_or("no op".into(), |op| op.name().to_string()))
        }
        Val::Value(value) => match value.definition().map(|op| (op, op.constant())) {
            Some((_, Some(constant))) if value.ty().element().is_none() => format!("the constant {constant}"),
            Some((op, _)) => format!("a result of {} : {}", op.name(), value.ty()),
            None => format!("argument {} : {}", value.as_argument().map_or(0, |own| own.1), value.ty()),
        },
        Val::Str(_) | Val::List(_) => String::new(),
    }
}
