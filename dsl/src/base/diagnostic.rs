//! Errors and warnings: collected as data, and rendered in one place.

use std::fmt;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::{Sources, Span, limits};

#[derive(Clone, Debug)]
pub struct Diagnostic {
    pub is_error: bool,
    pub message: String,
    /// Absent only when the root file cannot be read.
    pub span: Option<Span>,
    pub related: Option<(Span, String)>,
    pub help: Option<String>,
    pub fix: Option<Fix>,
    /// The names that could stand in the place of an unknown one.
    pub choices: Vec<String>,
}

/// An edit that is likely to put a mistake right.
#[derive(Clone, Debug)]
pub enum Fix {
    /// Another name for the span.
    Replace(String),
    /// A further item for the file.
    Add(String),
}

impl Diagnostic {
    pub fn error(span: impl Into<Option<Span>>, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            is_error: true,
            message: message.into(),
            span: span.into(),
            related: None,
            help: None,
            fix: None,
            choices: Vec::new(),
        }
    }

    pub fn warning(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic { is_error: false, ..Diagnostic::error(span, message) }
    }

    pub fn related(self, span: Span, label: impl Into<String>) -> Diagnostic {
        Diagnostic { related: Some((span, label.into())), ..self }
    }

    pub fn help(self, help: impl Into<String>) -> Diagnostic {
        Diagnostic { help: Some(help.into()), ..self }
    }

    pub fn fix(self, fix: Fix) -> Diagnostic {
        let help = match &fix {
            Fix::Replace(name) => format!("did you mean `{name}`?"),
            Fix::Add(item) => format!("add `{item}`"),
        };
        Diagnostic { fix: Some(fix), ..self.help(help) }
    }

    /// Adds "did you mean" if one of the `known` names is close to `name`.
    pub fn suggest<S: AsRef<str>>(mut self, name: &str, known: impl IntoIterator<Item = S>) -> Diagnostic {
        self.choices = known.into_iter().map(|own| own.as_ref().to_owned()).collect();
        let tolerance = (name.len() / 3).clamp(1, 3);
        let plain = |text: &str| text.to_lowercase().replace('_', "");
        let closest = (self.choices.iter())
            .filter(|candidate| name.len() < 100 && candidate.len() < 100)
            .map(|candidate| (strsim::osa_distance(&plain(name), &plain(candidate)), candidate.clone()))
            .filter(|(distance, _)| *distance <= tolerance && *distance < name.len())
            .min();
        match closest {
            Some((_, candidate)) => self.fix(Fix::Replace(candidate)),
            None => self,
        }
    }
}

/// The errors and warnings of one compilation. Its `Display` shows each with its source text.
pub struct Report {
    #[doc(hidden)]
    pub sources: Sources,
    pub(crate) diagnostics: Vec<Diagnostic>,
    errors: usize,
    warnings: usize,
}

impl Report {
    pub(crate) fn new(sources: Sources) -> Report {
        Report { sources, diagnostics: Vec::new(), errors: 0, warnings: 0 }
    }

    pub(crate) fn add(&mut self, diagnostic: Diagnostic) {
        let repeats = |other: &Diagnostic| other.span == diagnostic.span && other.message == diagnostic.message;
        if self.diagnostics.iter().any(repeats) {
            return;
        }
        let count = if diagnostic.is_error { &mut self.errors } else { &mut self.warnings };
        *count += 1;
        if *count <= limits::DIAGNOSTICS {
            self.diagnostics.push(diagnostic);
        }
    }

    pub(crate) fn error(&mut self, span: Span, message: impl Into<String>) {
        self.add(Diagnostic::error(span, message));
    }

    /// Whether further errors would go unseen, so that looking for them is wasted.
    pub(crate) fn is_full(&self) -> bool {
        self.errors >= limits::DIAGNOSTICS
    }

    /// Whether the compilation failed.
    pub fn has_errors(&self) -> bool {
        self.errors > 0
    }

    /// Whether there is neither an error nor a warning.
    pub fn is_empty(&self) -> bool {
        self.diagnostics.is_empty()
    }

    /// The errors if there are any, else the warnings, which an error could have caused.
    #[doc(hidden)]
    pub fn shown(&self) -> Vec<&Diagnostic> {
        let mut shown: Vec<_> = self.diagnostics.iter().filter(|found| found.is_error == self.has_errors()).collect();
        shown.sort_by_key(|found| found.span);
        shown
    }

    #[doc(hidden)]
    pub fn render(&self, diagnostic: &Diagnostic) -> String {
        let level = if diagnostic.is_error { Level::ERROR } else { Level::WARNING };
        let mut group = Group::with_title(level.primary_title(&diagnostic.message));
        if let Some(span) = diagnostic.span {
            group = group.element(self.snippet(span, AnnotationKind::Primary, None));
        }
        if let Some((span, label)) = &diagnostic.related {
            group = group.element(self.snippet(*span, AnnotationKind::Context, Some(label)));
        }
        if let Some(help) = &diagnostic.help {
            group = group.element(Level::HELP.message(help));
        }
        Renderer::plain().render(&[group])
    }

    /// The first line of a span, underlined.
    fn snippet<'a>(
        &'a self,
        span: Span,
        kind: AnnotationKind,
        label: Option<&'a String>,
    ) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
        let source = self.sources.get(span.file);
        let (line, start) = source.line(span.start);
        let rest = &source.text[span.start..];
        let shown = rest.char_indices().take(500).take_while(|&(_, letter)| letter != '\n').last();
        let end = span.start + shown.map_or(0, |(at, letter)| at + letter.len_utf8());
        let underlined = span.start - start..span.end.min(end) - start;
        Snippet::source(&source.text[start..end])
            .line_start(line)
            .path(source.path.to_string_lossy())
            .annotation(kind.span(underlined).label(label))
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        for diagnostic in self.shown() {
            writeln!(out, "{}\n", self.render(diagnostic))?;
        }
        if self.is_full() {
            writeln!(out, "error: stopped at the limit of {} errors", limits::DIAGNOSTICS)?;
        }
        Ok(())
    }
}

/// "1 argument", "2 arguments".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}
