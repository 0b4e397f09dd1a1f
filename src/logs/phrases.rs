//! Finds any of thousands of phrases in one pass, and costs little to build.
//!
//! A phrase is lower case and matches whole words. A `*` inside it stands for a short run of any
//! text. A `*` at either end lets that word be part of a longer one, and a `^` at the start or a
//! `$` at the end ties the phrase to that end of the text.

use std::{collections::BTreeMap, ops::Range};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::text::head;

/// The most text that a `*` stands for.
const MAX_GAP: usize = 200;
/// The most words that a `*` between two spaces stands for. More would join unrelated clauses, as
/// would a colon among them.
const MAX_NAME_WORDS: usize = 7;

/// The automaton holds only this much of each phrase, since building it is most of a short run.
const KEY_BYTES: usize = 12;

pub struct PhraseSet<T> {
    keys: Option<AhoCorasick>,
    /// For each key, the phrases that start with it.
    groups: Vec<Vec<(&'static str, T)>>,
}

impl<T: Copy> PhraseSet<T> {
    pub fn new(phrases: impl IntoIterator<Item = (&'static str, T)>) -> Self {
        let mut by_key: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (phrase, value) in phrases {
            let key = head(opening(phrase), KEY_BYTES);
            by_key.entry(key).or_default().push((phrase, value));
        }
        let keys = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .prefilter(false)
            .build(by_key.keys())
            .ok();
        let groups = by_key.into_values().collect();
        Self { keys, groups }
    }

    /// Every match in `lower`, which must be lower case.
    pub fn find<'a>(&'a self, lower: &'a str) -> impl Iterator<Item = (T, Range<usize>)> + 'a {
        let keys = self.keys.iter();
        let found = keys.flat_map(move |keys| keys.find_overlapping_iter(lower));
        found.flat_map(move |found| {
            let group = self.groups[found.pattern()].iter();
            group.filter_map(move |&(phrase, value)| {
                Some((value, match_at(phrase, lower, found.start())?))
            })
        })
    }
}

/// Whether any of a few phrases is in `lower`.
pub fn contains_any(lower: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| {
        let mut starts = lower.match_indices(opening(phrase));
        starts.any(|(start, _)| match_at(phrase, lower, start).is_some())
    })
}

fn fragments(phrase: &str) -> impl Iterator<Item = &str> {
    phrase.trim_matches(['^', '$', '*']).split('*')
}

fn opening(phrase: &str) -> &str {
    fragments(phrase).next().unwrap_or(phrase)
}

/// Matches a phrase from `start`.
fn match_at(phrase: &str, text: &str, start: usize) -> Option<Range<usize>> {
    let mut end = text.len() - text[start..].strip_prefix(opening(phrase))?.len();
    let is_word = |c: char| c.is_ascii_alphanumeric();
    let before = &text[..start];
    if (phrase.starts_with(is_word) && before.ends_with(is_word))
        || (phrase.starts_with('^') && !before.trim_ascii_end().is_empty())
    {
        return None;
    }
    for fragment in fragments(phrase).skip(1) {
        let gap = head(&text[end..], MAX_GAP + fragment.len()).find(fragment)?;
        let stands_for_a_name = text[..end].ends_with(' ') && fragment.starts_with(' ');
        let name = &text[end..end + gap];
        if stands_for_a_name && (name.split(' ').count() > MAX_NAME_WORDS || name.contains(": ")) {
            return None;
        }
        end += gap + fragment.len();
    }
    let after = &text[end..];
    let overruns = (phrase.ends_with(is_word) && after.starts_with(is_word))
        || (phrase.ends_with('$') && !after.trim_ascii_start().is_empty());
    (!overruns).then_some(start..end)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn phrases_match_as_documented() {
        for (phrase, matching, other) in [
            ("eio", "error eio: read", "reason: seio eios"),
            ("*error", "typeerror", "errors"),
            ("corrupt*", "corrupted", "incorrupt"),
            ("table * is gone", "table é is gone", "is gone: table é"),
            ("a * b", "a 1 2 3 4 5 6 7 b", "a 1 2 3 4 5 6 7 8 b"),
            ("a * b", "a 1 2: b", "a 1: 2 b"),
            ("^usage:", "  usage: app", "cpu usage: 3"),
            (": not found$", "sh: x: not found", "x: not found here"),
        ] {
            let set = PhraseSet::new([(phrase, ())]);
            assert_eq!(set.find(matching).count(), 1, "{phrase}");
            assert_eq!(set.find(other).count(), 0, "{phrase}");
            assert!(contains_any(matching, &[phrase]) && !contains_any(other, &[phrase]));
        }
    }
}
