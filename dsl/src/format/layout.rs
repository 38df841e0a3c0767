//! The layout of each form.

use std::ops::Range;

use pretty::{Arena, DocAllocator};

use super::gaps::{Doc, Gap, Printer};
use super::{WIDTH, takes_last_comma};
use crate::syntax::Rule::{self, *};
use crate::syntax::tokens::Tree;

const INDENT: isize = 4;

/// From the loosest. Each that is not listed binds tighter.
const OPERATORS: [&[&str]; 8] =
    [&["||"], &["&&"], &["==", "!=", "<", "<=", ">", ">="], &["??"], &["|"], &["^", "&"], &["<<", ">>"], &["+", "-"]];

pub fn render(tree: &Tree, text: &str, comments: &[Range<usize>]) -> String {
    let arena = Arena::new();
    let printer = Printer { arena: &arena, text, comments };
    let doc = match (tree.parts.first(), tree.parts.last()) {
        (Some(first), Some(last)) => {
            let (head, separator) = printer.around(0..first.range.start, Gap::Tight, false);
            let tail = printer.around(last.range.end..text.len(), Gap::Paragraph, true).0;
            head.append(separator).append(printer.lines(&tree.parts)).append(tail)
        }
        _ => printer.around(0..text.len(), Gap::Paragraph, true).0,
    };
    let formatted = doc.pretty(WIDTH).to_string();
    if formatted.is_empty() { formatted } else { formatted + "\n" }
}

fn is(tree: &Tree, rules: &[Rule]) -> bool {
    tree.rule.is_some_and(|rule| rules.contains(&rule))
}

/// Whether something is one term that ends in a block, a list or arguments, within which it can break.
fn ends_in_brackets(tree: &Tree) -> bool {
    let last = tree.parts.iter().rfind(|part| !is(part, &[results]));
    is(tree, &[block, match_on, branches, list, arguments, tuple])
        || tree.parts.iter().all(|part| !is(part, &[infix])) && last.is_some_and(ends_in_brackets)
}

impl<'a> Printer<'a> {
    fn is_token(self, tree: &Tree, texts: &[&str]) -> bool {
        tree.parts.is_empty() && texts.contains(&self.source(tree))
    }

    fn doc(self, tree: &'a Tree) -> Doc<'a> {
        let parts = &tree.parts[..];
        match tree.rule {
            _ if parts.is_empty() => self.verbatim(self.source(tree)),
            Some(container) => {
                let members = parts.iter().position(|part| is(part, &[group, pass])).unwrap_or_default() + 1;
                let end = parts.iter().rposition(|part| is(part, &[close_brace])).unwrap_or_default();
                let body = self.braced(&parts[members - 1], &parts[members..end], &parts[end], true);
                self.run(tree, &parts[..members]).append(body).append(self.rest(tree, &parts[end..]))
            }
            Some(block) => self.with_body(tree, false).group(),
            Some(match_on | branches) => self.with_body(tree, true),
            Some(if_chain | for_each) => self.run(tree, parts).group(),
            Some(rule_item | meaning | view) => self.rule(tree),
            Some(build) if parts.iter().filter(|part| is(part, &[region])).count() > 1 => {
                let first = parts.iter().position(|part| is(part, &[region])).unwrap_or_default();
                let regions = parts[first - 1..]
                    .windows(2)
                    .map(|pair| self.gap(&pair[0], &pair[1], Gap::Line).append(self.doc(&pair[1])));
                self.run(tree, &parts[..first]).append(self.arena.concat(regions).nest(INDENT).group())
            }
            Some(operators) => self.operators(tree, parts, 0),
            Some(arm) if !is(&parts[parts.len() - 1], &[block]) => self.run(tree, parts).append(","),
            _ => self.run(tree, parts),
        }
    }

    /// Parts on lines of their own.
    fn lines(self, parts: &'a [Tree]) -> Doc<'a> {
        let later = parts.windows(2).map(|pair| {
            let gap = if self.is_token(&pair[1], &[";"]) { Gap::Tight } else { Gap::Paragraph };
            self.gap(&pair[0], &pair[1], gap).append(self.doc(&pair[1]))
        });
        self.doc(&parts[0]).append(self.arena.concat(later))
    }

    /// What follows an opening brace, with the closing one.
    fn braced(self, open: &'a Tree, inner: &'a [Tree], close: &'a Tree, must_break: bool) -> Doc<'a> {
        let is_several = inner.iter().filter(|part| !self.is_token(part, &[";"])).count() > 1;
        let gap = if inner.is_empty() {
            Gap::Tight
        } else if must_break || is_several {
            Gap::NewLine
        } else {
            Gap::Line
        };
        let body = inner.first().map_or(self.arena.nil(), |first| self.gap(open, first, gap).append(self.lines(inner)));
        let end = inner.last().unwrap_or(open).range.end..close.range.start;
        let (comments, separator) = self.around(end, if gap == Gap::NewLine { Gap::Paragraph } else { gap }, true);
        body.append(comments).nest(INDENT).append(separator).append("}")
    }

    /// A form that ends in lines between braces.
    fn with_body(self, tree: &'a Tree, must_break: bool) -> Doc<'a> {
        let (parts, end) = (&tree.parts, tree.parts.len() - 1);
        let open = parts.iter().position(|part| self.is_token(part, &["{"])).unwrap_or_default();
        let head = if open == 0 {
            self.arena.nil()
        } else {
            self.run(tree, &parts[..open]).append(self.gap(&parts[open - 1], &parts[open], Gap::Space))
        };
        head.append("{").append(self.braced(&parts[open], &parts[open + 1..end], &parts[end], must_break))
    }

    fn spacing(self, owner: &Tree, before: &Tree, after: &Tree) -> Gap {
        let is_tight = is(owner, &[rest, spread, case, access, path, qualified])
            || self.is_token(after, &[",", ";", ":", "?", ".", "::"])
            || self.is_token(before, &[".", "::"])
            || is(before, &[prefix, negative])
            || is(after, &[index, access, generics, pass_rules, type_pattern])
            || is(after, &[arguments]) && !is(owner, &[with])
            || [before, after].iter().any(|own| is(own, &[infix]) && self.is_token(own, &[".."]))
            || self.is_token(after, &["("])
                && is(owner, &[op, function, view, builtin, call_pattern, body_ty, named_block])
            || is(owner, &[generics]) && (self.is_token(before, &["<"]) || self.is_token(after, &[">"]))
            || is(owner, &[region]) && self.is_token(before, &["|"]) && is(after, &[region_parameter])
            || is(owner, &[region]) && self.is_token(after, &["|"]) && is(before, &[region_parameter]);
        let may_break = is(owner, &[use_dialect, illegal, legal, include_folders, own_code, canonical_rules])
            && is(before, &[comma])
            || is(owner, &[family, pattern]) && self.is_token(after, &["|"])
            || is(after, &[include_folders, own_code, canonical_rules, reason]);
        if is_tight {
            Gap::Tight
        } else if may_break {
            Gap::Line
        } else {
            Gap::Space
        }
    }

    fn run(self, owner: &'a Tree, parts: &'a [Tree]) -> Doc<'a> {
        let (first, count) = self.piece(owner, parts);
        first.append(self.rest(owner, &parts[count - 1..]))
    }

    /// The parts after the first.
    fn rest(self, owner: &'a Tree, mut parts: &'a [Tree]) -> Doc<'a> {
        let mut doc = self.arena.nil();
        while let [before, after, ..] = parts {
            let (piece, count) = self.piece(owner, &parts[1..]);
            let hangs = is(owner, &[binding, function, constant, option, arm, view])
                && is(before, &[equals, fat_arrow])
                || is(owner, &[rule_item, meaning]) && is(before, &[colon])
                || is(after, &[region]);
            doc = doc.append(match self.spacing(owner, before, after) {
                _ if hangs => self.hanging(before, after, piece, None),
                Gap::Line => self.gap(before, after, Gap::Line).append(piece).nest(INDENT).group(),
                gap => self.gap(before, after, gap).append(piece),
            });
            parts = &parts[count..];
        }
        doc
    }

    /// The first part, or the list in brackets that starts there, and how many parts that is.
    fn piece(self, owner: &'a Tree, parts: &'a [Tree]) -> (Doc<'a>, usize) {
        let close = || parts.iter().position(|part| self.is_token(part, &[")", "]", "}"]));
        match self.is_token(&parts[0], &["(", "[", "{"]).then(close).flatten() {
            Some(close) => (self.bracketed(owner, &parts[..=close]), close + 1),
            None if is(&parts[0], &[block]) && is(owner, &[if_chain, for_each, function]) => {
                (self.with_body(&parts[0], is(owner, &[function])), 1)
            }
            None => (self.doc(&parts[0]), 1),
        }
    }

    /// Items on the line of their brackets, or else filled into lines between them. A last argument that is long and
    /// has brackets of its own breaks in their place.
    fn bracketed(self, owner: &'a Tree, parts: &'a [Tree]) -> Doc<'a> {
        let (open, end) = (&parts[0], parts.len() - 1);
        let edge = if end == 1 {
            Gap::Tight
        } else if is(owner, &[record, enumeration]) {
            Gap::Line
        } else {
            Gap::SoftLine
        };
        let (mut filled, mut tight, mut before) = (self.arena.nil(), self.arena.nil(), open);
        let (mut last_width, mut earlier_width) = (Some(0), 0);
        for own in parts[1..end].split_inclusive(|part| self.is_token(part, &[","])) {
            let (is_first, piece) = (std::ptr::eq(before, open), self.run(owner, own));
            let next = self.gap(before, &own[0], if is_first { edge } else { Gap::Line }).append(piece.clone());
            filled = filled.append(if is_first || last_width.is_none() { next } else { next.group() });
            tight = tight
                .append(self.gap(before, &own[0], if is_first { Gap::Tight } else { Gap::Space }))
                .append(piece.clone());
            earlier_width += last_width.unwrap_or(WIDTH);
            (before, last_width) = (&own[own.len() - 1], self.flat_width(own, &piece).filter(|&own| own < WIDTH - 16));
        }
        if end > 1 && takes_last_comma(owner) {
            filled = filled.append(self.arena.text(",").flat_alt(self.arena.nil()));
        }
        let has_comment = self.has_comment(open.range.end..before.range.start)
            || self.has_comment(before.range.end..parts[end].range.start);
        if is(owner, &[arguments])
            && last_width.is_none()
            && earlier_width < 30
            && ends_in_brackets(before)
            && !has_comment
        {
            return self.doc(open).append(tight).append(self.doc(&parts[end]));
        }
        let (comments, separator) = self.around(before.range.end..parts[end].range.start, edge, true);
        self.doc(open)
            .append(filled.append(comments).nest(INDENT))
            .append(separator)
            .append(self.doc(&parts[end]))
            .group()
    }

    fn operators(self, tree: &'a Tree, parts: &'a [Tree], level: usize) -> Doc<'a> {
        let Some(own) = OPERATORS.get(level) else { return self.run(tree, parts) };
        let splits = |part: &Tree| is(part, &[infix]) && self.is_token(part, own);
        let (mut operands, mut place) = (parts.split(splits), 0);
        let mut operand = || operands.next().map(|operand| (self.operators(tree, operand, level + 1), operand.len()));
        let mut doc = operand().map_or(self.arena.nil(), |(first, count)| (first, place = count).0);
        while let Some((next, count)) = operand() {
            let sign = self.gap(&parts[place - 1], &parts[place], Gap::Line).append(self.doc(&parts[place]));
            doc = doc.append(
                sign.append(self.gap(&parts[place], &parts[place + 1], Gap::Space)).append(next).nest(INDENT).group(),
            );
            place += count + 1;
        }
        doc
    }

    /// Some parts with all the room that they want, unless they are very long.
    fn unbroken(self, parts: &[Tree], doc: &Doc<'a>) -> Option<String> {
        let source = &self.text[parts[0].range.start..parts[parts.len() - 1].range.end];
        let is_short =
            source.bytes().filter(|byte| !byte.is_ascii_whitespace() && *byte != b',').nth(8 * WIDTH).is_none();
        is_short.then(|| doc.pretty(1 << 20).to_string())
    }

    /// How wide some parts are on one line, if they can be on one.
    fn flat_width(self, parts: &[Tree], doc: &Doc<'a>) -> Option<usize> {
        if let [only] = parts
            && only.parts.is_empty()
        {
            return Some(self.source(only).chars().count());
        }
        self.unbroken(parts, doc).filter(|line| !line.contains('\n')).map(|line| line.chars().count())
    }

    /// A value after its sign. It moves to the next line if it fits only there, or if it has no room for its first
    /// brace. An `arrow` moves with it.
    fn hanging(self, before: &'a Tree, value: &'a Tree, doc: Doc<'a>, arrow: Option<&'a Tree>) -> Doc<'a> {
        let text =
            self.unbroken(std::slice::from_ref(value), &doc).filter(|_| !is(value, &[block])).unwrap_or_default();
        let width = (!text.is_empty() && !text.contains('\n') && !is(value, &[region])).then(|| text.chars().count());
        let lead = text.lines().next().and_then(|line| line.chars().position(|own| own == '{'));
        let doc =
            arrow.map_or(self.arena.nil(), |own| self.doc(own).append(self.gap(own, value, Gap::Space))).append(doc);
        let line = self.gap(before, arrow.unwrap_or(value), Gap::Line);
        let below = line.clone().append(doc.clone()).nest(INDENT).group().into_doc();
        let is_last_resort =
            arrow.is_some() && !ends_in_brackets(value) || is(value, &[operators]) && !ends_in_brackets(value);
        let beside = if is_last_resort { below } else { line.group().append(doc).into_doc() };
        // An arrow, and the sign that ends the line.
        let (spare, arena) = (if arrow.is_some() { 4 } else { 1 }, self.arena);
        arena.nesting(move |indent| {
            let fits_below = |own: usize| indent + INDENT as usize + spare + own <= WIDTH;
            let (moves, lead) = (width.is_some_and(fits_below), lead.filter(|&own| fits_below(own)));
            arena
                .column(
                    move |column| {
                        if moves || lead.is_some_and(|own| column + spare + own >= WIDTH) { below } else { beside }
                    },
                )
                .into_doc()
        })
    }

    /// The clauses follow the pattern if all fit on its line. Otherwise each has a line, and `=>` starts one.
    fn rule(self, tree: &'a Tree) -> Doc<'a> {
        let parts = &tree.parts[..];
        let end = parts.iter().position(|part| is(part, &[fat_arrow, semicolon])).unwrap_or_default();
        let first = parts.iter().position(|part| is(part, &[guard, binding])).unwrap_or(end);
        let head = self.run(tree, &parts[..first]);
        let clauses = Vec::from_iter(parts[first..end].iter().map(|own| self.doc(own)));
        let with_clauses = |gap: Gap| {
            let each = (first..end)
                .zip(&clauses)
                .map(|(place, own)| self.gap(&parts[place - 1], &parts[place], gap).append(own.clone()));
            head.clone().append(self.arena.concat(each).nest(INDENT))
        };
        let (mut short, mut long) = (with_clauses(Gap::Space), with_clauses(Gap::NewLine));
        let width = self.flat_width(&parts[..end], &short);
        let last = if let [before, arrow, outcome, ..] = &parts[end - 1..] {
            let value = self.doc(outcome);
            short = short.append(self.hanging(before, outcome, value.clone(), Some(arrow)));
            long = long
                .append(self.gap(before, arrow, Gap::NewLine))
                .append("=>")
                .append(self.gap(arrow, outcome, Gap::Space))
                .append(value);
            end + 1
        } else {
            end - 1
        };
        let (short, long) = (short.into_doc(), long.into_doc());
        let fits = move |indent: usize| first == end || width.is_some_and(|own| indent + own < WIDTH);
        self.arena
            .nesting(move |indent| if fits(indent) { short } else { long })
            .append(self.rest(tree, &parts[last..]))
    }
}
