//! A checked program, and what each name in one of its files stands for.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::path::{Path, PathBuf};

use gen_lsp_types::{self as lsp, Position};
use meliorate_dsl::Checked;
use meliorate_dsl::base::{Source, Span};
use meliorate_dsl::resolve::{Def, FunctionId, RecordId, Target};
use meliorate_dsl::syntax::ast::{self, Literal};
use meliorate_dsl::syntax::tokens::lex;
use meliorate_dsl::typed::{ExprKind, FunctionBody, Label, Node, PatternKind, Ty};

use super::text::{self, identity, word_start};

#[derive(Clone, Debug, PartialEq)]
pub enum Meant {
    /// Each of these has where it is defined.
    Item(Def, Span),
    Variable(Span),
    /// A field of a record, a parameter of a named pattern, a case of an enum, or a name of a table.
    Member(Span),
    Op(String),
}

impl Meant {
    pub fn definition(&self) -> Option<Span> {
        match self {
            Meant::Item(_, span) | Meant::Variable(span) | Meant::Member(span) => Some(*span),
            Meant::Op(_) => None,
        }
    }
}

/// An argument that is written without the name of its field.
pub struct Unnamed {
    pub span: Span,
    pub field: String,
    /// Whether it stands for the field by its own name, as in a family's pattern.
    pub is_short: bool,
}

#[derive(Default)]
pub struct Names {
    /// The definitions too.
    pub mentions: BTreeMap<Span, Meant>,
    pub unnamed: Vec<Unnamed>,
    /// Definitions that are written with one name because they are one thing.
    links: BTreeMap<Span, Span>,
}

pub struct Index {
    pub checked: Checked,
    pub paths: Vec<PathBuf>,
    /// The file that the editor asks about.
    pub file: usize,
    names: OnceCell<Names>,
}

impl Names {
    /// The first definition of the thing that a definition is of.
    pub fn first(&self, definition: Span) -> Span {
        self.links.get(&definition).filter(|own| **own != definition).map_or(definition, |own| self.first(*own))
    }

    fn link(&mut self, one: Span, other: Span) {
        let (one, other) = (self.first(one), self.first(other));
        self.links.insert(one.max(other), one.min(other));
    }
}

impl Index {
    /// It gives the report if the program lacks the file.
    pub fn new(checked: Checked, path: &Path) -> Result<Index, String> {
        let path_of = |source: &Source| if source.is_prelude { source.path.clone() } else { identity(&source.path) };
        let paths = Vec::from_iter(checked.report.sources.all().iter().map(path_of));
        let file = paths.iter().position(|own| own == path).ok_or_else(|| checked.report.to_string())?;
        Ok(Index { file, paths, checked, names: OnceCell::new() })
    }

    pub fn source(&self) -> &Source {
        self.checked.report.sources.get(self.file)
    }

    pub fn text(&self, span: Span) -> &str {
        self.checked.report.sources.text(span)
    }

    pub fn range(&self, span: Span) -> lsp::Range {
        text::range(self.checked.report.sources.get(span.file), span.start..span.end)
    }

    pub fn offsets(&self, range: lsp::Range) -> Range<usize> {
        text::offset(self.source(), range.start)..text::offset(self.source(), range.end)
    }

    pub fn mention_at(&self, position: Position) -> Option<(Span, &Meant)> {
        let at = text::offset(self.source(), position);
        let (span, meant) =
            self.names().mentions.range(..Span { file: self.file, start: at + 1, end: 0 }).next_back()?;
        (span.file == self.file && at <= span.end).then_some((*span, meant))
    }

    /// Each expression and pattern of the file.
    pub fn nodes(&self) -> impl Iterator<Item = Node<'_>> {
        let program = &self.checked.program;
        let rules = program.rules.values().chain(&program.meanings).filter(|rule| rule.name.span.file == self.file);
        let functions = program.functions.values().filter(|function| function.name.span.file == self.file);
        Node::all(rules.flat_map(|rule| rule.nodes()).chain(functions.flat_map(|function| function.body.nodes())))
    }

    pub fn names(&self) -> &Names {
        self.names.get_or_init(|| {
            let mut names = Names::default();
            self.add_definitions(&mut names);
            for reference in self.checked.program.references.iter().filter(|own| own.span.file == self.file) {
                match &reference.target {
                    Target::Op(name) => _ = names.mentions.insert(reference.span, Meant::Op(name.clone())),
                    Target::Item(def, span) => self.add(&mut names, reference.span, Meant::Item(*def, *span)),
                    Target::Local(span) => self.add(&mut names, reference.span, Meant::Variable(*span)),
                }
            }
            self.nodes().for_each(|node| self.add_members(&mut names, node));
            self.add_tables(&mut names);
            names
        })
    }

    /// Adds the word that ends a span, if that is the name: the checker also refers to things that are not written.
    fn add(&self, names: &mut Names, span: Span, meant: Meant) {
        let word = Span { start: span.start + word_start(self.text(span)), ..span };
        let name = meant.definition().map_or("", |own| self.text(own));
        if span.file == self.file && word.start < word.end && self.text(word) == &name[word_start(name)..] {
            names.mentions.insert(word, meant);
        }
    }

    fn add_definitions(&self, names: &mut Names) {
        let Checked { items, program, .. } = &self.checked;
        for local in program.locals.values().filter(|own| own.span.file == self.file && self.text(own.span) == own.name)
        {
            self.add(names, local.span, Meant::Variable(local.span));
        }
        for (_, name, def) in items.scopes.defined_in(self.file).filter(|own| own.2 != Def::Broken) {
            self.add(names, name.span, Meant::Item(def, name.span));
        }
        let fields = items.records.values().flat_map(|record| &record.fields).map(|field| &field.name);
        for name in fields.chain(items.enums.values().flat_map(|own| &own.cases)) {
            self.add(names, name.span, Meant::Member(name.span));
        }
        for (id, function) in program.functions.iter().filter(|(_, own)| own.name.span.file == self.file) {
            let FunctionBody::View(_, _, parts) = &function.body else { continue };
            for (part, parameter) in parts.iter().zip(&items.functions[id].parameters) {
                self.add(names, parameter.name.span, Meant::Member(parameter.name.span));
                if let ExprKind::Local(local) = part.uncoerced().kind {
                    names.link(program.locals[local].span, parameter.name.span);
                }
            }
        }
    }

    /// A name of a table stands for its cell wherever the rule writes it as a name.
    fn add_tables(&self, names: &mut Names) {
        let items = &self.checked.items;
        for rule in items.rules.values().chain(&items.meanings).filter(|own| own.row == Some(0)) {
            let (whole, table) = (rule.syntax.span(), &rule.syntax.table);
            let (text, start) = (self.text(whole), whole.start);
            for (_, token) in lex(text).skip(1).filter(|(_, token)| !text[..token.start].ends_with('.')) {
                if let Some(name) =
                    table.iter().flat_map(|own| &own.names).find(|name| name.text == text[token.clone()])
                {
                    self.add(
                        names,
                        Span { start: start + token.start, end: start + token.end, ..whole },
                        Meant::Member(name.span),
                    );
                }
            }
        }
    }

    /// The label before an argument.
    fn label(&self, argument: Span, field: &str) -> Option<Span> {
        let before = self
            .source()
            .text
            .get(..argument.start)?
            .trim_end_matches(['(', ' ', '\t', '\n'])
            .strip_suffix('=')?
            .trim_end();
        let start = word_start(before);
        (before[start..] == *field).then_some(Span { start, end: before.len(), ..argument })
    }

    fn add_members(&self, names: &mut Names, node: Node) {
        let Checked { items, program, .. } = &self.checked;
        let mut of_op = |fields: Vec<(&Label, Span)>, name: Option<Span>| {
            let is_short = name.is_some_and(|name| {
                let word = Span { start: name.start + word_start(self.text(name)), ..name };
                matches!(names.mentions.get(&word), Some(Meant::Item(Def::Family(_), _)))
            });
            for (label, span) in fields {
                if let Label::Field(field) = label
                    && self.label(span, field).is_none()
                {
                    names.unnamed.push(Unnamed { span, field: field.clone(), is_short });
                }
            }
        };
        let (parameters, arguments): (&[ast::Parameter], Vec<(usize, Span)>) = match node {
            Node::Expr(expression) => match (&expression.kind, expression.ty.required()) {
                (ExprKind::Build(build), _) => {
                    return of_op(build.arguments.iter().map(|own| (&own.0, own.1.span)).collect(), None);
                }
                (ExprKind::Call(function, _, given), _) => {
                    (self.parameters(*function), given.iter().map(|own| (own.0, own.1.span)).collect())
                }
                (ExprKind::Record(record, _, given), _) => {
                    (self.fields(*record), given.iter().map(|own| (own.0, own.1.span)).collect())
                }
                (ExprKind::RecordField(whole, position), _) => {
                    let Ty::Record(record) = whole.ty else { return };
                    let field = self.fields(record).get(*position);
                    return field
                        .into_iter()
                        .for_each(|own| self.add(names, expression.span, Meant::Member(own.name.span)));
                }
                (ExprKind::Literal(Literal::Case(name)), Ty::Enum(id)) => {
                    let owners = items.enums.values().filter(|own| own.name.text == program.enums[*id].name);
                    let case = owners.flat_map(|own| &own.cases).find(|case| case.text == *name);
                    return case
                        .into_iter()
                        .for_each(|case| self.add(names, expression.span, Meant::Member(case.span)));
                }
                _ => return,
            },
            Node::Pattern(pattern) => match (&pattern.kind, pattern.ty.required()) {
                (PatternKind::Op(op), _) => {
                    return of_op(op.fields.iter().map(|own| (&own.0, own.1.span)).collect(), Some(op.name));
                }
                (PatternKind::View(view, parts), _) => {
                    (self.parameters(*view), parts.iter().map(|own| (own.0, own.1.span)).collect())
                }
                (PatternKind::Parts(parts), Ty::Record(record)) => {
                    (self.fields(*record), parts.iter().map(|own| (own.0, own.1.span)).collect())
                }
                (PatternKind::Or(joined, alternatives), _) => {
                    let pairs = alternatives.iter().flat_map(|(_, own)| own.iter().zip(joined));
                    return pairs
                        .for_each(|(own, joined)| names.link(program.locals[*own].span, program.locals[*joined].span));
                }
                _ => return,
            },
            _ => return,
        };
        for (name, span) in
            arguments.into_iter().filter_map(|(position, span)| Some((&parameters.get(position)?.name, span)))
        {
            if let Some(label) = self.label(span, &name.text) {
                self.add(names, label, Meant::Member(name.span));
            }
        }
    }

    /// What a dialect defines has no syntax.
    fn parameters(&self, function: FunctionId) -> &[ast::Parameter] {
        let all = &self.checked.items.functions;
        all.values().nth(function.into_raw().into_u32() as usize).map_or(&[], |own| &own.parameters)
    }

    fn fields(&self, record: RecordId) -> &[ast::Parameter] {
        let all = &self.checked.items.records;
        all.values().nth(record.into_raw().into_u32() as usize).map_or(&[], |own| &own.fields)
    }
}
