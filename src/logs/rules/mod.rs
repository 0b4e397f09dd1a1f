//! The vocabulary of failure, as rows of data. [`super::phrases`] explains how phrases match.

mod bugs;
mod config;
mod credentials;
mod files;
mod image;
mod kubernetes;
mod network;
mod resources;
mod state;

use std::{ops::Range, sync::LazyLock};

use super::{
    phrases::{PhraseSet, contains_any},
    spelling::Spelled,
    target::TargetKind,
};
use crate::api::Reason;

/// Of several rules that match one error, the highest rank names the cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Rank {
    /// Reads like a kind of complaint. It counts only in last words that are not an exception.
    Guess,
    /// Says only which step failed. Any nearby error that says why is preferred.
    Vague,
    /// Names a cause, unless the same error names a plainer one: a `TypeError` can wrap a refusal.
    Weak,
    /// Names a cause.
    Plain,
    /// Names a cause in the words of a plainer one, as a failed lookup says "connection refused".
    Exact,
    /// Explains the errors around it.
    Conclusive,
}

#[derive(Debug)]
pub struct Rule {
    /// Part of the fingerprint, so it never changes.
    pub id: &'static str,
    pub reason: Reason,
    pub rank: Rank,
    /// How the summary begins.
    pub says: &'static str,
    /// What the summary names. Without one it quotes the message.
    pub target: Option<TargetKind>,
    /// Replaces the reason's general advice.
    pub advice: Option<&'static str>,
    phrases: &'static [&'static str],
    context: &'static [&'static str],
    exceptions: &'static [&'static str],
    needed: Option<TargetKind>,
}

const fn row(id: &'static str, reason: Reason, rank: Rank, says: &'static str) -> Rule {
    Rule {
        id,
        reason,
        rank,
        says,
        target: None,
        advice: None,
        phrases: &[],
        context: &[],
        exceptions: &[],
        needed: None,
    }
}

impl Rule {
    /// Matches a message that has any of `phrases`.
    const fn any(mut self, phrases: &'static [&'static str]) -> Self {
        self.phrases = phrases;
        self
    }

    /// The message must also have one of `phrases`.
    const fn with(mut self, phrases: &'static [&'static str]) -> Self {
        self.context = phrases;
        self
    }

    /// The message must have none of `phrases`.
    const fn unless(mut self, phrases: &'static [&'static str]) -> Self {
        self.exceptions = phrases;
        self
    }

    const fn naming(mut self, target: TargetKind) -> Self {
        self.target = Some(target);
        self
    }

    /// The message must also have such a target.
    const fn mentioning(mut self, target: TargetKind) -> Self {
        self.needed = Some(target);
        self
    }

    const fn needing(self, target: TargetKind) -> Self {
        self.mentioning(target).naming(target)
    }

    const fn advising(mut self, advice: &'static str) -> Self {
        self.advice = Some(advice);
        self
    }

    fn accepts(&self, text: &str, lower: &str) -> bool {
        (self.context.is_empty() || contains_any(lower, self.context))
            && !contains_any(lower, self.exceptions)
            && self
                .needed
                .is_none_or(|target| target.find(text, 0).is_some())
    }
}

fn all() -> impl Iterator<Item = &'static Rule> {
    let tables = [
        bugs::ROWS,
        config::ROWS,
        credentials::ROWS,
        files::ROWS,
        image::ROWS,
        kubernetes::ROWS,
        network::ROWS,
        resources::ROWS,
        state::ROWS,
    ];
    tables.into_iter().flatten()
}

/// How summaries begin.
pub fn headlines() -> impl Iterator<Item = &'static str> {
    all().map(|row| row.says)
}

/// The headlines, and every phrase that is matched.
pub fn wordings() -> impl Iterator<Item = &'static str> {
    headlines().chain(all().flat_map(|row| row.phrases.iter().copied()))
}

static VOCABULARY: LazyLock<PhraseSet<&'static Rule>> = LazyLock::new(|| {
    let phrases = all().flat_map(|row| row.phrases.iter().map(move |&phrase| (phrase, row)));
    PhraseSet::new(phrases)
});

/// A rule, and where in the text it matched.
type Match = (&'static Rule, Range<usize>);

/// The match of the highest rank and, of those, the last: a wrapped error ends in its cause.
/// `lower` is `text` in ASCII lower case.
pub fn best_match(text: &str, lower: &str) -> Option<Match> {
    let in_words = best_in(text, lower);
    if in_words
        .as_ref()
        .is_some_and(|(rule, _)| rule.rank > Rank::Vague)
    {
        return in_words;
    }
    // `ConnectionRefused` and `bad_config` say in a name what others say in words.
    let in_names = Spelled::of(text).and_then(|spelled| {
        let (rule, span) = best_in(text, &spelled.lower)?;
        let to_beat = in_words.as_ref().map_or(Rank::Guess, |(rule, _)| rule.rank);
        (rule.rank > to_beat).then(|| (rule, spelled.original(span)))
    });
    in_names.or(in_words)
}

/// For a cause that shows in a trace's frames, and not in its words.
pub fn by_id(id: &str) -> Option<&'static Rule> {
    all().find(|rule| rule.id == id)
}

fn best_in(text: &str, lower: &str) -> Option<Match> {
    // A folder named `config` doesn't make an error one of configuration.
    let is_folder = |(rule, span): &Match| {
        rule.reason == Reason::InvalidConfig
            && lower[..span.start].ends_with('/')
            && lower[span.end..].starts_with('/')
    };
    let mut matches: Vec<_> = VOCABULARY.find(lower).filter(|it| !is_folder(it)).collect();
    matches.sort_by_key(|(rule, span)| (rule.rank, span.end, span.len()));
    let mut tried = Vec::new();
    matches.into_iter().rfind(|(rule, _)| {
        let is_new = !tried.contains(&rule.id);
        tried.extend(is_new.then_some(rule.id));
        is_new && rule.accepts(text, lower)
    })
}

#[cfg(test)]
mod tests;
