//! The particulars of an error: its decisive message, its target and its frame.

use crate::{
    api::{Frame, Reason},
    logs::{record::LogRecord, redact::Redactor, rules::Kind},
};

/// The message of a record that names its cause.
pub struct Decisive<'e> {
    pub line: usize,
    pub text: &'e str,
    /// The words that matched.
    pub words: &'e str,
    pub kind: Option<&'static Kind>,
}

impl<'e> Decisive<'e> {
    pub fn of(record: &'e LogRecord) -> Option<Self> {
        let matched = record.matched.as_ref();
        let message = record.messages.get(
            matched
                .map(|matched| matched.message)
                .or(record.exception)
                .unwrap_or(0),
        )?;
        Some(Self {
            line: message.line,
            text: &message.text,
            words: matched.map_or("", |matched| record.words(matched)),
            kind: matched.map(|matched| matched.kind),
        })
    }
}

/// Where `words` are in `text`, though escapes or redaction may have changed their end.
pub fn position(text: &str, words: &str) -> usize {
    let opening = words.split(['"', '\\', '=']).next().unwrap_or(words);
    text.find(words).or_else(|| text.find(opening)).unwrap_or(0)
}

/// A message that only introduces its explanation is followed by it.
pub fn with_explanation(record: &LogRecord, decisive: &Decisive) -> String {
    let text = decisive.text.trim_end();
    let introduces = text.ends_with(':') || text.contains("validation error");
    let below = record
        .messages
        .iter()
        .filter(|message| introduces && message.line > decisive.line);
    let parts: Vec<&str> = [text]
        .into_iter()
        .chain(below.take(2).map(|message| message.text.trim()))
        .collect();
    parts.join(" ")
}

/// Looks in the decisive message, then in the rest of its chain.
pub fn target(record: &LogRecord, decisive: &Decisive, redactor: &Redactor) -> Option<String> {
    const MAX_TRIED: usize = 16;
    let target = decisive.kind?.target?;
    let chain = record.messages.iter().rev().map(|message| &*message.text);
    [decisive.text]
        .into_iter()
        .chain(chain)
        .take(MAX_TRIED)
        .find_map(|text| {
            let clean = redactor.clean(text);
            target.find(&clean, position(&clean, decisive.words))
        })
}

/// A neighbouring error of the same kind may name what this one leaves out.
pub fn target_nearby(
    others: &[&LogRecord],
    decisive: &Decisive,
    redactor: &Redactor,
) -> Option<String> {
    const MAX_TRIED: usize = 4;
    let kind = decisive.kind?;
    others.iter().take(MAX_TRIED).find_map(|other| {
        let found = Decisive::of(other).filter(|it| {
            it.kind
                .is_some_and(|it| it.reason == kind.reason && it.target == kind.target)
        })?;
        target(other, &found, redactor)
    })
}

pub fn is_bug(reason: &Reason) -> bool {
    use Reason::*;
    matches!(
        reason,
        DataRace | NullDereference | StackOverflow | Deadlock | NativeCrash | UnhandledError
    )
}

/// A stack overflows at a different frame each time, so one of those that repeat stands for it.
pub fn blamed_frame<'e>(record: &'e LogRecord, reason: &Reason) -> Option<&'e Frame> {
    let frames = &record.frames;
    let repeats = |frame: &&Frame| {
        frames
            .iter()
            .filter(|other| other.function == frame.function)
            .count()
            > 1
    };
    let recursing = frames
        .iter()
        .filter(|_| *reason == Reason::StackOverflow)
        .filter(repeats);
    recursing
        .min_by_key(|frame| &frame.function)
        .or(frames.first())
}
