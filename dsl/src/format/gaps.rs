//! What stands between two tokens: a separator, or the comments that were there.

use std::ops::Range;

use pretty::{Arena, DocAllocator, DocBuilder};

use crate::syntax::tokens::Tree;

pub type Doc<'a> = DocBuilder<'a, Arena<'a>>;

/// No indentation. A new line is indented as what follows it is.
const MARGIN: isize = -1_000_000;

#[derive(Clone, Copy, Eq, PartialEq)]
pub enum Gap {
    Tight,
    Space,
    /// A new line if the group around it does not fit, and else nothing.
    SoftLine,
    /// The same, and else a space.
    Line,
    NewLine,
    /// A new line, and an empty one if the source has one.
    Paragraph,
}

#[derive(Clone, Copy)]
pub struct Printer<'a> {
    pub arena: &'a Arena<'a>,
    pub text: &'a str,
    pub comments: &'a [Range<usize>],
}

impl<'a> Printer<'a> {
    pub fn source(self, tree: &Tree) -> &'a str {
        &self.text[tree.range.clone()]
    }

    /// A token, whose later lines stay as they are.
    pub fn verbatim(self, text: &'a str) -> Doc<'a> {
        if text.contains('\n') {
            self.arena.intersperse(text.split('\n'), self.arena.hardline()).nest(MARGIN)
        } else {
            self.arena.text(text)
        }
    }

    fn separator(self, gap: Gap, white: &str) -> Doc<'a> {
        match gap {
            Gap::Tight => self.arena.nil(),
            Gap::Space => self.arena.space(),
            Gap::SoftLine => self.arena.line_(),
            Gap::Line => self.arena.line(),
            Gap::Paragraph if white.split('\n').skip(1).filter(|line| line.trim().is_empty()).count() > 1 => {
                self.arena.hardline().append(self.arena.hardline()).nest(MARGIN)
            }
            Gap::NewLine | Gap::Paragraph => self.arena.hardline(),
        }
    }

    pub fn has_comment(self, range: Range<usize>) -> bool {
        let first = self.comments.partition_point(|comment| comment.start < range.start);
        self.comments.get(first).is_some_and(|comment| comment.start < range.end)
    }

    pub fn gap(self, before: &Tree, after: &Tree, gap: Gap) -> Doc<'a> {
        let (comments, separator) = self.around(before.range.end..after.range.start, gap, false);
        comments.append(separator)
    }

    /// The comments in a range of the source, and the separator after them. No empty line stands before a closing bracket.
    pub fn around(self, range: Range<usize>, mut gap: Gap, closes: bool) -> (Doc<'a>, Doc<'a>) {
        let first = self.comments.partition_point(|comment| comment.start < range.start);
        let (mut doc, mut at, mut ends_line) = (self.arena.nil(), range.start, false);
        let mut keeps_empty = gap == Gap::Paragraph;
        for comment in self.comments[first..].iter().take_while(|comment| comment.end <= range.end) {
            let (white, text) = (&self.text[at..comment.start], self.text[comment.clone()].trim_end());
            let starts_line = at == 0 || white.contains('\n');
            doc = doc.append(match starts_line {
                true if at == 0 => self.arena.nil(),
                true => self.separator(if keeps_empty { Gap::Paragraph } else { Gap::NewLine }, white),
                false => self.arena.space(),
            });
            // A comment at the end of a line takes no room from the code.
            doc = doc.append(if text.starts_with("//") {
                DocBuilder(
                    self.arena,
                    pretty::Doc::RenderLen(0, self.arena.alloc(pretty::Doc::BorrowedText(text))).into(),
                )
            } else {
                self.verbatim(text)
            });
            (at, ends_line, keeps_empty) = (comment.end, text.starts_with("//"), keeps_empty || starts_line);
            ends_line |= starts_line && self.text[at..range.end].trim_start_matches([' ', '\t']).starts_with('\n');
            gap = if gap == Gap::Tight && !closes { Gap::Space } else { gap };
        }
        if ends_line || gap == Gap::Paragraph {
            gap = if keeps_empty && !closes { Gap::Paragraph } else { Gap::NewLine };
        }
        (doc, self.separator(gap, &self.text[at..range.end]))
    }
}
