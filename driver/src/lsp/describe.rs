//! Signatures and documentation.

use gen_lsp_types::Position;
use meliorate_dsl::base::Span;
use meliorate_dsl::ods::OpDefinition;
use meliorate_dsl::resolve::Def;
use meliorate_dsl::syntax::ast::Role;
use meliorate_dsl::typed::{Node, OpId, Ty};
use meliorate_tables::{FieldKind, Part};
use serde_json::{Value, json};

use super::index::{Index, Meant};
use super::{Answer, text};

/// Something that is written as a call.
pub struct Signature {
    pub head: String,
    /// Each as `name: Type`.
    pub parameters: Vec<String>,
    pub tail: String,
    pub doc: String,
}

impl Signature {
    pub fn line(&self) -> String {
        format!("{}({}){}", self.head, self.parameters.join(", "), self.tail)
    }
}

pub fn markdown(code: &str, doc: &str) -> Value {
    json!({ "kind": "markdown", "value": format!("```rules\n{code}\n```\n\n{doc}").trim_end() })
}

/// ODS descriptions are indented as their files are.
pub fn op_doc(op: &OpDefinition) -> String {
    let lines = || op.doc.description.lines();
    let indent = lines().filter_map(|line| line.find(|letter| letter != ' ')).min().unwrap_or_default();
    let description = Vec::from_iter(lines().map(|line| line.get(indent..).unwrap_or_default())).join("\n");
    format!("{}\n\n{}", op.doc.summary.trim(), description.trim()).trim().into()
}

impl Index {
    pub fn op(&self, name: &str) -> Option<OpId> {
        self.checked.program.ops.iter().find(|(_, op)| op.name == name).map(|(id, _)| id)
    }

    /// The `///` lines above a definition.
    fn doc(&self, definition: Span) -> String {
        let source = self.checked.report.sources.get(definition.file);
        let above = source.text[..source.line(definition.start).1].lines().rev();
        let lines = Vec::from_iter(above.map_while(|line| Some(line.trim().strip_prefix("///")?.trim())));
        Vec::from_iter(lines.into_iter().rev()).join("\n")
    }

    /// The fields that go by position come first.
    pub fn op_signature(&self, id: OpId) -> Signature {
        let (program, op) = (&self.checked.program, &self.checked.program.ops[id]);
        let typed =
            |name: &str| format!("{name}: {}", program.spell(&program.field_type(id, name).unwrap_or(Ty::Error)));
        let (results, others): (Vec<_>, Vec<_>) =
            op.fields.iter().partition(|own| matches!(own.kind, FieldKind::Listed(Part::Result, _)));
        let positional = op.positional();
        let named = others.iter().map(|own| own.name.as_str()).filter(|name| !positional.contains(name));
        let results = Vec::from_iter(results.iter().map(|own| typed(&own.name))).join(", ");
        let tail = if results.is_empty() { results } else { format!(" -> {results}") };
        Signature {
            head: op.name.clone(),
            parameters: positional.iter().copied().chain(named).map(typed).collect(),
            tail,
            doc: op_doc(op),
        }
    }

    pub fn signature(&self, def: Def, definition: Span) -> Option<Signature> {
        let program = &self.checked.program;
        let (head, parameters, tail) = match def {
            Def::Record(record) => {
                (program.records.get(record)?.name.clone(), &program.records[record].fields, String::new())
            }
            Def::Function(function) => {
                let function = program.functions.get(function)?;
                let (name, result) = (&function.name.text, program.spell(&function.result));
                match function.role {
                    Role::Pattern => (format!("pattern {name}"), &function.parameters, format!(" on {result}")),
                    Role::Function if function.result == Ty::Unit => {
                        (format!("fn {name}"), &function.parameters, String::new())
                    }
                    Role::Function => (format!("fn {name}"), &function.parameters, format!(" -> {result}")),
                    Role::Constant | Role::Field => return None,
                }
            }
            _ => return None,
        };
        let parameters = parameters.iter().map(|(name, ty)| format!("{name}: {}", program.spell(ty))).collect();
        Some(Signature { head, parameters, tail, doc: self.doc(definition) })
    }

    /// An item's signature, or else the line that starts it.
    pub fn item_doc(&self, def: Def, definition: Span) -> Value {
        let source = self.checked.report.sources.get(definition.file);
        let line = source.text[source.line(definition.start).1..].lines().next().unwrap_or_default();
        let line = String::from_iter(line.trim().trim_end_matches([';', '{', ' ']).chars().take(200));
        markdown(&self.signature(def, definition).map_or(line, |own| own.line()), &self.doc(definition))
    }
}

pub fn hover(index: &Index, position: Position) -> Answer {
    let (program, at) = (&index.checked.program, text::offset(index.source(), position));
    let typed = |span: Span, ty: &Ty| {
        (span, markdown(&format!("{}: {}", index.checked.report.sources.excerpt(span), program.spell(ty)), ""))
    };
    let by_name = index.mention_at(position).and_then(|(span, meant)| match meant {
        Meant::Item(def, definition) => Some((span, index.item_doc(*def, *definition))),
        Meant::Variable(definition) => {
            Some(typed(span, &program.locals.values().find(|own| own.span == *definition)?.ty))
        }
        Meant::Op(name) => {
            index.op(name).map(|op| index.op_signature(op)).map(|own| (span, markdown(&own.line(), &own.doc)))
        }
        Meant::Member(_) => None,
    });
    let by_place = || {
        let expressions = index.nodes().filter_map(|node| if let Node::Expr(own) = node { Some(own) } else { None });
        let around =
            expressions.filter(|own| own.span.file == index.file && (own.span.start..own.span.end).contains(&at));
        let inmost = around.min_by_key(|own| own.span.end - own.span.start)?.uncoerced();
        let is_on_word = index.source().text[at..].starts_with(text::is_in_word);
        (is_on_word && !matches!(inmost.ty, Ty::Error | Ty::Unit | Ty::Outcome | Ty::Values))
            .then(|| typed(inmost.span, &inmost.ty))
    };
    Ok(by_name
        .or_else(by_place)
        .map(|(span, contents)| json!({ "contents": contents, "range": index.range(span) }))
        .into())
}
