//! The assembly formats of types and attributes, as far as they say where each parameter stands in the text.

use std::iter::Peekable;

use meliorate_tables::Form;

#[derive(Clone)]
pub enum Element<'a> {
    Word(&'a str),
    /// A parameter, by its position.
    Hole(usize),
    /// The first elements if one of their parameters is present, and else the second.
    Either(Vec<Element<'a>>, Vec<Element<'a>>),
    /// Those that are present, with commas between them.
    Joined(Vec<Element<'a>>),
}

impl Element<'_> {
    /// Whether one of its parameters passes a test.
    pub fn holds(&self, test: &impl Fn(usize) -> bool) -> bool {
        match self {
            Element::Word(_) => false,
            Element::Hole(parameter) => test(*parameter),
            Element::Either(inner, _) | Element::Joined(inner) => inner.iter().any(|own| own.holds(test)),
        }
    }
}

pub fn elements<'a>(form: &Form<'a>) -> Vec<Element<'a>> {
    let mut rest = form.format;
    let tokens = std::iter::from_fn(|| {
        rest = rest.trim_start();
        let is_word = |letter: char| letter.is_alphanumeric() || "$_".contains(letter);
        let end = match rest.chars().next()? {
            '`' => rest[1..].find('`')? + 2,
            first if is_word(first) => rest.find(|letter| !is_word(letter)).unwrap_or(rest.len()),
            first => first.len_utf8(),
        };
        let token = &rest[..end];
        rest = &rest[end..];
        Some(token)
    });
    sequence(&mut tokens.peekable(), form)
}

/// The elements up to the next `)`. TableGen has checked the format.
fn sequence<'a>(tokens: &mut Peekable<impl Iterator<Item = &'a str>>, form: &Form<'a>) -> Vec<Element<'a>> {
    let mut elements = Vec::new();
    let if_present = |own: &Element<'a>, before: &[Element<'a>]| {
        Element::Either([before, std::slice::from_ref(own)].concat(), Vec::new())
    };
    let members = |elements: Vec<Element<'a>>| match &elements[..] {
        [Element::Joined(_)] => Vec::from_iter((0..form.parameters.len()).map(Element::Hole)),
        _ => elements,
    };
    while let Some(token) = tokens.next().filter(|token| *token != ")") {
        match token {
            "(" => {
                let present = sequence(tokens, form);
                let absent = tokens.next_if_eq(&":").and_then(|_| tokens.next()).map(|_| sequence(tokens, form));
                elements.push(Element::Either(present, absent.unwrap_or_default()));
            }
            "params" => {
                let holes = (0..form.parameters.len()).map(|parameter| if_present(&Element::Hole(parameter), &[]));
                elements.push(Element::Joined(holes.collect()));
            }
            "struct" | "qualified" | "custom" => {
                tokens.find(|token| *token == "(");
                let inner = sequence(tokens, form);
                let named = |own: &Element<'a>| {
                    let parameter = (0..form.parameters.len()).find(|&wanted| own.holds(&|found| found == wanted));
                    if_present(own, &[Element::Word(form.parameters[parameter.unwrap_or(0)].name), Element::Word("=")])
                };
                match token {
                    "struct" => elements.push(Element::Joined(members(inner).iter().map(named).collect())),
                    _ => elements.extend(inner),
                }
            }
            _ if token.starts_with('`') => {
                elements.extend(
                    Some(token.trim_matches('`').trim()).filter(|word| !["", "\\n"].contains(word)).map(Element::Word),
                );
            }
            _ => elements.extend(
                form.parameters.iter().position(|own| token.strip_prefix('$') == Some(own.name)).map(Element::Hole),
            ),
        }
    }
    elements
}
