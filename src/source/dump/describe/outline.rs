//! A description's lines, nested by their indentation.

use std::sync::LazyLock;

use jiff::{Timestamp, fmt::rfc2822::DateTimeParser};
use regex::Regex;
use serde_json::{Map, Value};

use crate::source::dump::paste::pattern;

/// Go's `time.RFC1123Z`.
static TIME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"[A-Z][a-z]{2}, [0-9]{2} [A-Z][a-z]{2} [0-9]{4} [0-9:]{8} [+-][0-9]{4}")
});

#[derive(Debug)]
pub struct Row {
    pub indent: usize,
    pub text: String,
}

/// A line, and the deeper ones that follow it.
#[derive(Clone, Copy, Default)]
pub struct Block<'a> {
    pub text: &'a str,
    pub below: &'a [Row],
}

impl<'a> Block<'a> {
    pub fn root(rows: &'a [Row]) -> Self {
        Self {
            text: "",
            below: rows,
        }
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let mut rest = self.below;
        std::iter::from_fn(move || {
            let (first, others) = rest.split_first()?;
            let deeper = others.iter().take_while(|it| it.indent > first.indent);
            let below;
            (below, rest) = others.split_at(deeper.count());
            Some(Self {
                text: &first.text,
                below,
            })
        })
    }

    pub fn key(self) -> &'a str {
        self.text.split_once(':').map_or("", |it| it.0)
    }

    /// Empty where kubectl says that there is none.
    pub fn value(self) -> &'a str {
        match self.text.split_once(':').map_or("", |it| it.1.trim()) {
            "<none>" | "<unset>" | "<nil>" | "\"\"" => "",
            value => value,
        }
    }

    pub fn find(self, key: &str) -> Option<Self> {
        self.children().find(|it| it.key() == key)
    }

    pub fn has(self, key: &str) -> bool {
        self.find(key).is_some()
    }

    /// The first of the keys that is there, or an empty block.
    pub fn any(self, keys: &[&str]) -> Self {
        let found = keys.iter().find_map(|key| self.find(key));
        found.unwrap_or_default()
    }

    pub fn get(self, key: &str) -> Self {
        self.any(&[key])
    }

    pub fn str(self, key: &str) -> &'a str {
        self.get(key).value()
    }

    pub fn some(self, key: &str) -> Option<&'a str> {
        Some(self.str(key)).filter(|it| !it.is_empty())
    }

    /// Also of seconds, as in `30s`.
    pub fn number(self, key: &str) -> Option<i32> {
        self.str(key).trim_end_matches('s').parse().ok()
    }

    pub fn is_true(self, key: &str) -> bool {
        ["true", "True", "Yes"].contains(&self.str(key))
    }

    pub fn time(self, key: &str) -> Option<Timestamp> {
        times(self.str(key)).next()
    }

    /// The value and the lines that continue it.
    pub fn lines(self) -> impl Iterator<Item = &'a str> {
        let all = [self.value()].into_iter();
        let all = all.chain(self.below.iter().map(|it| &*it.text));
        all.filter(|it| !it.is_empty())
    }

    /// Labels and selectors: `key=value`, on lines of their own or between commas.
    pub fn pairs(self) -> Value {
        let pairs = self.lines().flat_map(|line| line.split(','));
        map(pairs.filter_map(|pair| pair.split_once('=')))
    }

    /// `key: value` on each line below.
    pub fn fields(self) -> Value {
        let fields = self.children().map(|it| (it.key(), it.value()));
        map(fields.filter(|(key, value)| !key.is_empty() && !value.is_empty()))
    }

    /// The lines of a table, without its head.
    pub fn table(self) -> impl Iterator<Item = &'a str> {
        let rows = self.below.iter().skip(1).map(|it| &*it.text);
        rows.filter(|it| !it.starts_with("--"))
    }
}

pub fn map<'a>(pairs: impl Iterator<Item = (&'a str, &'a str)>) -> Value {
    let pairs = pairs.map(|(key, value)| (key.trim().to_owned(), value.trim().into()));
    Value::Object(Map::from_iter(pairs))
}

/// Without Go's zero time, which stands for "never".
pub fn times(text: &str) -> impl Iterator<Item = Timestamp> {
    let parse = |found: regex::Match<'_>| DateTimeParser::new().parse_timestamp(found.as_str());
    let times = TIME.find_iter(text).filter_map(move |it| parse(it).ok());
    times.filter(|time| time.as_second() > 0)
}

/// What follows the last time in a line.
pub fn after_times(text: &str) -> Option<&str> {
    Some(text[TIME.find_iter(text).last()?.end()..].trim())
}
