//! A regular expression for something to redact, compiled only when a line may match it.

use std::{ops::Range, sync::OnceLock};

use regex::{Captures, Regex};

use crate::logs::text::built_in_regex;

pub struct Pattern {
    /// Lower-case text that every match contains. Most lines have none, and compile nothing.
    triggers: &'static [&'static str],
    /// The group named `secret` is what is found, or the whole match if there is none.
    source: &'static str,
    is_secret: fn(&Captures) -> bool,
    regex: OnceLock<Regex>,
}

impl Pattern {
    pub const fn new(triggers: &'static [&'static str], source: &'static str) -> Self {
        Self::checked(triggers, source, |_| true)
    }

    pub const fn checked(
        triggers: &'static [&'static str],
        source: &'static str,
        is_secret: fn(&Captures) -> bool,
    ) -> Self {
        let regex = OnceLock::new();
        Self {
            triggers,
            source,
            is_secret,
            regex,
        }
    }
}

/// What `patterns` find in `text`, whose lower case is `lower`. The ranges may overlap.
pub fn find(patterns: &[Pattern], text: &str, lower: &str) -> Vec<Range<usize>> {
    let mut secrets = Vec::new();
    for pattern in patterns {
        if !pattern.triggers.iter().any(|text| lower.contains(text)) {
            continue;
        }
        let regex = pattern.regex.get_or_init(|| built_in_regex(pattern.source));
        let mut from = 0;
        while let Some(found) = regex.captures_at(text, from) {
            let whole = found.get_match();
            let secret = found.name("secret").unwrap_or(whole);
            if (pattern.is_secret)(&found) {
                secrets.push(inside_quotes(secret.as_str(), secret.start()));
                from = whole.end();
            } else {
                // What wasn't a secret may hold the key of one. Looking only at its end keeps
                // the search linear.
                let last_bytes = secret.end().saturating_sub(256);
                from = text.ceil_char_boundary(secret.start().max(last_bytes).max(from + 1));
            }
        }
    }
    secrets
}

fn inside_quotes(value: &str, start: usize) -> Range<usize> {
    let quotes = ['\\', '"', '\''];
    let opened = value.trim_start_matches(quotes);
    let inner = if opened.len() < value.len() {
        opened.trim_end_matches(quotes)
    } else {
        value.trim_end_matches([',', ';', '\\'])
    };
    let start = start + value.len() - opened.len();
    start..start + inner.len()
}

pub fn group<'t>(found: &Captures<'t>, name: &str) -> &'t str {
    found.name(name).map_or("", |group| group.as_str())
}
