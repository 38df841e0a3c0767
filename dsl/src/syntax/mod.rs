//! Parsing: from text to the syntax tree.

pub mod ast;
mod expressions;
mod items;
mod patterns;
mod scan;
mod strings;

use std::cell::Cell;
use std::iter::Peekable;

use pest::Parser as _;
use pest::error::{ErrorVariant, InputLocation};

use self::ast::{Item, Text};
use self::grammar::{Grammar, Rule};
use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::source::Span;

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "syntax/grammar.pest"]
    pub struct Grammar;
}

type Pair<'a> = pest::iterators::Pair<'a, Rule>;
type Parsed<T> = Result<T, Box<Diagnostic>>;

pub fn parse(file: usize, text: &str) -> Parsed<Vec<Item>> {
    let reader = Reader { file, text, offset: 0, depth: Cell::new(0) };
    reader.read(Rule::file, text, |parts| {
        let mut items = Vec::new();
        for item in parts {
            reader.item(children(item).take_next(), &mut items)?;
        }
        Ok(items)
    })
}

/// Turns pest's pairs into the syntax tree.
struct Reader<'a> {
    file: usize,
    text: &'a str,
    /// Where the parsed piece starts in the file. It is not zero for a hole in a string.
    offset: usize,
    depth: Cell<usize>,
}

impl Reader<'_> {
    fn read<T>(&self, rule: Rule, piece: &str, build: impl FnOnce(Children) -> Parsed<T>) -> Parsed<T> {
        let code = scan::blank_comments(piece).map_err(|(at, message)| self.error_at(at, message))?;
        match Grammar::parse(rule, &code) {
            Ok(pairs) => build(Children::new(pairs)),
            Err(error) => {
                let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
                let expected = match &error.variant {
                    ErrorVariant::ParsingError { positives, .. } => expectation(positives),
                    ErrorVariant::CustomError { .. } => return Err(self.error_at(at, scan::too_deep())),
                };
                if at < code.len() {
                    let found = first_token(&code[at..]).escape_debug().to_string().replace("\\\"", "\"");
                    return Err(self.error_at(at, format!("expected {expected}, found `{found}`")));
                }
                let last = code.trim_end().char_indices().last().map_or(0, |(at, _)| at);
                Err(self.error_at(last, format!("expected {expected} after this")))
            }
        }
    }

    fn error_at(&self, at: usize, message: impl Into<String>) -> Box<Diagnostic> {
        let start = self.offset + at;
        error(Span { file: self.file, start, end: start + first_token(&self.text[start..]).len() }, message)
    }

    /// The span of a pair. pest counts the space before an absent last part, which this leaves out.
    fn span(&self, pair: &Pair) -> Span {
        let start = self.offset + pair.as_span().start();
        Span { file: self.file, start, end: start + pair.as_str().trim_end().len() }
    }

    /// A name or a dotted path.
    fn name(&self, pair: Pair) -> Text {
        Text { text: pair.as_str().split_whitespace().collect(), span: self.span(&pair) }
    }

    /// Runs `build` that many levels deeper in the tree.
    fn nested<T>(&self, levels: usize, span: Span, build: impl FnOnce() -> Parsed<T>) -> Parsed<T> {
        let outer = self.depth.get();
        // A level of brackets is at most a few levels of the tree.
        if levels > limits::NESTING || outer + levels > 4 * limits::NESTING {
            return Err(error(span, scan::too_deep()));
        }
        self.depth.set(outer + levels);
        let built = build();
        self.depth.set(outer);
        built
    }
}

fn error(span: Span, message: impl Into<String>) -> Box<Diagnostic> {
    Box::new(Diagnostic::error(span, message))
}

fn first_token(text: &str) -> &str {
    let word = text.bytes().take(60).take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
    &text[..word.max(text.chars().next().map_or(0, char::len_utf8))]
}

/// What the parser could have taken, in a user's words.
fn expectation(rules: &[Rule]) -> String {
    let has = |rule: Rule| rules.contains(&rule);
    if has(Rule::item) || has(Rule::EOI) && has(Rule::rule_kind) || has(Rule::file) {
        return "an item, such as `use dialect`, `rule`, `fn` or `pass`".into();
    }
    let starts_expression = has(Rule::operators) || has(Rule::prefix) || has(Rule::argument) || has(Rule::simple);
    let starts_pattern = has(Rule::pattern) || has(Rule::alternative) || has(Rule::pattern_argument) || has(Rule::arm);
    let starts_name =
        has(Rule::name) || has(Rule::word) || has(Rule::segment) || has(Rule::path) || has(Rule::parameter);
    let choices = [
        (starts_expression, "an expression"),
        (starts_pattern || has(Rule::negative), "a pattern"),
        (has(Rule::ty), "a type"),
        (starts_name && !starts_expression && !starts_pattern && !has(Rule::negative), "a name"),
        (has(Rule::string) && !starts_expression && !has(Rule::negative), "a string"),
        (has(Rule::rule_kind) || has(Rule::rule_item), "a rule"),
        (has(Rule::dialect_word), "`dialect`"),
        (has(Rule::on_word), "`on`"),
        (has(Rule::for_each) && !starts_expression, "`for`"),
        (has(Rule::in_word), "`in`"),
        (has(Rule::colon), "`:`"),
        (has(Rule::equals), "`=`"),
        (has(Rule::fat_arrow), "`=>`"),
        (has(Rule::comma), "`,`"),
        (has(Rule::semicolon) || has(Rule::end_of_statement), "`;`"),
        (has(Rule::open_paren), "`(`"),
        (has(Rule::open_brace) && !starts_expression, "`{`"),
        (has(Rule::close_paren), "`)`"),
        (has(Rule::close_bracket), "`]`"),
        (has(Rule::close_brace), "`}`"),
    ];
    let words: Vec<&str> = choices.iter().filter(|(wanted, _)| *wanted).map(|(_, word)| *word).collect();
    match words.split_last() {
        Some((last, [])) => (*last).into(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
        None => "something else".into(),
    }
}

/// The children of a pair, without the punctuation.
struct Children<'a>(Peekable<std::iter::Filter<pest::iterators::Pairs<'a, Rule>, PairTest>>);

type PairTest = fn(&Pair) -> bool;

fn children(pair: Pair) -> Children {
    Children::new(pair.into_inner())
}

impl<'a> Children<'a> {
    fn new(pairs: pest::iterators::Pairs<'a, Rule>) -> Self {
        fn carries_meaning(pair: &Pair) -> bool {
            use Rule::*;
            !matches!(
                pair.as_rule(),
                EOI | close_brace
                    | close_bracket
                    | close_paren
                    | colon
                    | comma
                    | equals
                    | fat_arrow
                    | open_brace
                    | open_paren
                    | semicolon
                    | dialect_word
                    | in_word
                    | on_word
            )
        }
        Children(pairs.filter(carries_meaning as PairTest).peekable())
    }

    /// The next child, which the grammar requires.
    fn take_next(&mut self) -> Pair<'a> {
        self.0.next().expect("the grammar requires this part")
    }

    fn take_if(&mut self, rule: Rule) -> Option<Pair<'a>> {
        self.0.next_if(|pair| pair.as_rule() == rule)
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Pair<'a>;

    fn next(&mut self) -> Option<Pair<'a>> {
        self.0.next()
    }
}
