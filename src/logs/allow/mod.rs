//! The allow-list: what of a program's text may go where more people see it than see its log.
//!
//! Redaction removes what looks like a secret, and can't know them all. This keeps only what is
//! known not to be one: listed words outside quotes, and specifics of a checked shape.

pub(super) mod shapes;
pub(super) mod tokens;
pub(super) mod words;

use self::tokens::{Token, tokens};
use super::{gist::gist, json, redact::REDACTED, rules};
use crate::api::Frame;

/// Stands for whatever doesn't pass.
pub const HIDDEN: &str = "…";

/// What follows a name, and so shows it to be one.
const AFTER_A_NAME: &[[&str; 2]] = &[
    ["is", "null"],
    ["is", "undefined"],
    ["is", "required"],
    ["not", "defined"],
    ["not", "set"],
    ["not", "exist"],
];

/// What passes of `text`, which must be redacted already. The words of `known` pass too: they are
/// our own, the user's, or specifics that have been checked.
pub fn allowed(text: &str, known: &[&str]) -> String {
    let known = known.iter().flat_map(|text| tokens(text));
    let known: Vec<_> = known.filter_map(text_of).collect();
    filter(text, &known, 0)
}

/// What passes of a line's message, if any word does. A logger's header would be mostly ellipses.
pub fn allowed_evidence(line: &str, known: &[&str]) -> Option<String> {
    let record = json::parse(line).filter(|record| !record.text.is_empty());
    let whole = allowed(line, known);
    let passed = match record {
        Some(record) => allowed(&record.text, known),
        None if whole == line => whole,
        None => allowed(&gist(line), known),
    };
    passed.contains(char::is_alphabetic).then_some(passed)
}

/// What may be shown of a name, a path or an endpoint that was found by its place in a message.
pub fn allowed_name(name: &str) -> Option<String> {
    shapes::name(name)
}

/// What may be shown of a URL's path and query.
pub fn allowed_url_path(path: &str) -> String {
    shapes::url_path(path)
}

/// A command's program, without the arguments that may hold a password.
pub fn allowed_command(line: &str) -> String {
    let mut words = line.split_whitespace();
    match words.next().and_then(shapes::name) {
        Some(program) if words.next().is_some() => format!("{program} {HIDDEN}"),
        program => program.unwrap_or_else(|| HIDDEN.to_owned()),
    }
}

pub fn allowed_frame(frame: &Frame) -> Frame {
    Frame {
        function: shapes::masked(&frame.function),
        file: frame.file.as_deref().map(shapes::masked),
        line: frame.line,
    }
}

fn text_of(token: Token<'_>) -> Option<&str> {
    match token {
        Token::Word(text) | Token::Quoted { inner: text, .. } => Some(text),
        Token::Gap(_) => None,
    }
}

fn filter(text: &str, known: &[&str], depth: usize) -> String {
    let tokens = tokens(text);
    let mut kept = String::with_capacity(text.len());
    for (at, token) in tokens.iter().enumerate() {
        let place = Place::of(&tokens, at);
        let passed = match *token {
            Token::Gap(gap) => Some(gap.to_owned()),
            Token::Word(word) => place.word(word, known),
            Token::Quoted { open, inner, close } => place
                .quotation(inner, known, depth)
                .map(|inner| format!("{open}{inner}{close}")),
        };
        match passed.filter(|passed| passed != HIDDEN) {
            Some(passed) => kept += &passed,
            None => {
                let before = kept.trim_end_matches([' ', ',', ':', ';', '=']);
                if before.ends_with(HIDDEN) {
                    kept.truncate(before.len());
                } else {
                    kept += HIDDEN;
                }
            }
        }
    }
    kept
}

/// Where a word or a quotation stands.
pub(super) struct Place<'a> {
    before: &'a str,
    after: [&'a str; 3],
    /// Whether it follows `=`, and so is data whatever it reads like.
    is_assigned: bool,
    is_called: bool,
}

impl<'a> Place<'a> {
    pub fn of(tokens: &[Token<'a>], at: usize) -> Self {
        // Any other punctuation ends the phrase.
        let joins = |token: &&Token| !matches!(token, Token::Gap(gap) if !" :=".contains(gap));
        let earlier = || tokens[..at].iter().rev().take(4).take_while(joins);
        let later = tokens[at + 1..].iter().take(8).take_while(joins);
        let mut after = later.copied().filter_map(text_of);
        let mut gaps = earlier().take_while(|token| matches!(token, Token::Gap(_)));
        Self {
            before: earlier().copied().find_map(text_of).unwrap_or_default(),
            after: [(); 3].map(|()| after.next().unwrap_or_default()),
            is_assigned: gaps.any(|gap| *gap == Token::Gap("=")),
            is_called: tokens[at + 1..].starts_with(&[Token::Gap("("), Token::Gap(")")]),
        }
    }

    pub fn holds_a_name(&self) -> bool {
        let mut pairs = self.after.windows(2);
        words::introduces_a_name(self.before)
            || self.is_called
            || pairs.any(|pair| AFTER_A_NAME.iter().any(|words| words == pair))
    }

    fn holds_a_number(&self, digits: &str) -> bool {
        // Cards and telephone numbers are written in groups.
        let is_grouped = shapes::is_number(self.before) || shapes::is_number(self.after[0]);
        shapes::is_number(digits)
            && (digits.len() <= 5 && words::labels_a_number(self.before)
                || digits.len() <= 12 && words::is_unit(self.after[0])
                || digits.len() <= 3 && !is_grouped && !self.is_assigned)
    }

    fn word(&self, word: &str, known: &[&str]) -> Option<String> {
        let is_punctuation = word.len() <= 3 && !word.contains(char::is_alphanumeric);
        let digits = word.trim_start_matches(['-', '#']);
        if known.contains(&word)
            || word == REDACTED
            || is_punctuation
            || self.holds_a_number(digits)
        {
            return Some(word.to_owned());
        }
        if shapes::is_number(digits) {
            return None;
        }
        let is_data = self.is_assigned && !words::introduces_a_message(self.before);
        if !is_data && (shapes::is_wording(word) || shapes::is_identifier(word)) {
            return Some(word.to_owned());
        }
        match self.holds_a_name() {
            true => shapes::name(word),
            false => shapes::specific(word),
        }
    }

    fn quotation(&self, inner: &str, known: &[&str], depth: usize) -> Option<String> {
        const MAX_DEPTH: usize = 3;
        const CONSTANTS: &[&str] = &["", REDACTED, "None", "Err", "nil", "null", "undefined"];
        if CONSTANTS.contains(&inner) || known.contains(&inner) || self.holds_a_number(inner) {
            return Some(inner.to_owned());
        }
        if let [Token::Word(word)] = tokens(inner.trim_end_matches("()"))[..] {
            let is_name =
                self.holds_a_name() || words::introduces_a_name(self.after[0]) || word != inner;
            let name = match is_name {
                true => shapes::name(word),
                false => shapes::specific(word),
            };
            return name.map(|name| name + &inner[word.len()..]);
        }
        if words::introduces_a_command(self.before) {
            return Some(allowed_command(inner));
        }
        let is_message = words::introduces_a_message(self.before)
            || rules::best_match(inner, &inner.to_ascii_lowercase(), &rules::Scope::default())
                .is_some();
        (is_message && depth < MAX_DEPTH).then(|| filter(inner, known, depth + 1))
    }
}

#[cfg(test)]
mod tests;
