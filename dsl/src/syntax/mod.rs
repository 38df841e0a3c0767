//! Parsing: from text to the syntax tree.

pub mod ast;
mod expressions;
mod items;
mod patterns;
mod recovery;
mod scan;
mod strings;
pub mod tokens;

use std::cell::Cell;
use std::iter::Peekable;

use pest::Parser as _;
use pest::error::{ErrorVariant, InputLocation};

use self::ast::{File, Item, ItemKind, Text};
use self::grammar::Grammar;
pub use self::grammar::Rule;
use crate::base::{Diagnostic, Span, limits};

mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "syntax/grammar.pest"]
    pub struct Grammar;
}

type Pair<'a> = pest::iterators::Pair<'a, Rule>;
type Parsed<T> = Result<T, Box<Diagnostic>>;

/// The tree of a file, and its syntax errors. An item with an error is in the tree as a broken one.
pub fn parse(file: usize, text: &str) -> (File, Vec<Diagnostic>) {
    let reader = Reader { file, text, offset: 0, depth: Cell::new(0) };
    match scan::blank_comments(text) {
        Ok((code, comments)) => {
            let mut sequence = recovery::Sequence { reader, code: &code, comments: &comments, errors: Vec::new() };
            let items = sequence.items(Rule::one_item);
            (File { items }, sequence.errors)
        }
        Err((at, message)) => {
            let span = Span { file, start: 0, end: text.len() };
            let items = vec![Item { kind: ItemKind::Broken(None), span, doc: String::new(), is_private: false }];
            (File { items }, vec![*reader.error_at(at, message)])
        }
    }
}

/// Turns pest's pairs into the syntax tree.
struct Reader<'a> {
    file: usize,
    text: &'a str,
    /// Where the parsed piece starts in the file. It is that of an item, or of a hole in a string.
    offset: usize,
    depth: Cell<usize>,
}

impl Reader<'_> {
    /// Parses the start of `code`, which has no comments.
    fn read<T>(
        &self,
        rule: Rule,
        code: &str,
        build: impl FnOnce(pest::iterators::Pairs<Rule>) -> Parsed<T>,
    ) -> Parsed<T> {
        match Grammar::parse(rule, code) {
            Ok(pairs) => build(pairs),
            Err(error) => {
                let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
                let expected = match &error.variant {
                    ErrorVariant::ParsingError { positives, .. } => expectation(rule, positives),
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
        Text {
            text: pair.as_str().split(|letter: char| letter.is_whitespace() || letter == '"').collect(),
            span: self.span(&pair),
        }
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
fn expectation(start: Rule, rules: &[Rule]) -> String {
    let has = |rule: Rule| rules.contains(&rule);
    if has(Rule::item) || start == Rule::one_item && has(Rule::rule_kind) {
        return "an item, such as `use dialect`, `rule`, `fn` or `pass`".into();
    }
    let starts_expression = has(Rule::operators) || has(Rule::prefix) || has(Rule::argument) || has(Rule::simple);
    let starts_pattern = has(Rule::pattern) || has(Rule::alternative) || has(Rule::pattern_argument) || has(Rule::arm);
    let starts_name = has(Rule::name)
        || has(Rule::word)
        || has(Rule::segment)
        || has(Rule::path)
        || has(Rule::qualified)
        || has(Rule::parameter);
    let choices = [
        (starts_expression, "an expression"),
        (starts_pattern || has(Rule::negative), "a pattern"),
        (has(Rule::ty), "a type"),
        (starts_name && !starts_expression && !starts_pattern && !has(Rule::negative), "a name"),
        (has(Rule::string) && !starts_expression && !has(Rule::negative), "a string"),
        (has(Rule::rule_kind) || has(Rule::rule_item), "a rule"),
        (has(Rule::named_block) || has(Rule::block_word), "`block`"),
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
                    | block_word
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
