//! The table of Events at a description's end.

use std::sync::LazyLock;

use jiff::{SignedDuration, Timestamp};
use regex::{Captures, Regex};
use serde_json::{Value, json};

use super::outline::Block;
use crate::{model::after, source::dump::paste::pattern};

const AGE: &str = "(?:(?:[0-9]+[ydhms])+|<unknown>|<invalid>)";

/// `Type Reason Age From Message`. The sender can be empty, and had its host before 1.19.
static ROW: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?s)^[A-Z][a-z]+\s+(?<reason>\S+)\s+(?<last>{AGE})(?:\s+\(x(?<count>[0-9]+) over (?<first>{AGE})\))?\s+(?:(?<from>\S+?)(?:, \S+)?(?:  |\t)|(?<known>kubelet|\S+-scheduler|\S+-controller)(?:, \S+)? )?\s*(?<message>.*)"
    ))
});
/// `FirstSeen LastSeen Count From SubObjectPath Type Reason Message`, in the oldest versions.
static OLD_ROW: LazyLock<Regex> = LazyLock::new(|| {
    pattern(&format!(
        r"(?s)^(?<first>{AGE})\s+(?<last>{AGE})\s+(?<count>[0-9]+)\s+\{{?(?<from>[^\s,]+).*?(?<path>spec\.[a-zA-Z]+\{{\S+\}})?\s+(?:Normal|Warning)\s+(?<reason>\S+)\s+(?<message>.*)"
    ))
});

/// How long ago something was, rounded down.
#[derive(Clone, Copy, Default)]
pub struct Age {
    pub least: SignedDuration,
    /// Its smallest unit.
    pub rounding: SignedDuration,
}

impl Age {
    /// As `duration.HumanDuration` prints it: `90s`, `3m12s`, `5h`, `2y30d`.
    pub fn parse(text: &str) -> Option<Self> {
        let mut age = None::<Self>;
        for part in text.split_inclusive(|c: char| !c.is_ascii_digit()) {
            let (count, unit) = part.split_at_checked(part.len() - 1)?;
            let rounding = SignedDuration::from_secs(match unit {
                "s" => 1,
                "m" => 60,
                "h" => 3600,
                "d" => 86_400,
                "y" => 365 * 86_400,
                _ => return None,
            });
            let length = rounding.checked_mul(count.parse::<u16>().ok()?.into())?;
            let least = age.unwrap_or_default().least.checked_add(length)?;
            age = Some(Self { least, rounding });
        }
        age
    }

    pub fn before(self, now: Timestamp) -> Timestamp {
        after(now, -self.least)
    }
}

pub struct Event<'a> {
    pub reason: &'a str,
    pub from: &'a str,
    pub message: &'a str,
    /// Only the oldest and the newest versions show it.
    pub container: Option<&'a str>,
    pub count: u32,
    pub first: Option<Age>,
    pub last: Option<Age>,
}

pub fn is_row(text: &str) -> bool {
    ROW.is_match(text) || OLD_ROW.is_match(text)
}

/// Oldest first.
pub fn all(description: Block<'_>) -> Vec<Event<'_>> {
    let rows = description.get("Events").below.iter();
    let rows = rows.filter_map(|it| {
        ROW.captures(&it.text)
            .or_else(|| OLD_ROW.captures(&it.text))
    });
    let mut events = Vec::from_iter(rows.map(|row| Event::of(&row)));
    events.sort_by_key(|it| std::cmp::Reverse(it.last.map_or(SignedDuration::MAX, |it| it.least)));
    events
}

impl<'a> Event<'a> {
    fn of(row: &Captures<'a>) -> Self {
        let part = |name| row.name(name).map(|it| it.as_str());
        let message = part("message").unwrap_or_default().trim();
        let prefixed = (message.split_once(": "))
            .filter(|(path, _)| path.starts_with("spec.") && path.ends_with('}'));
        let path = prefixed.map(|it| it.0).or(part("path"));
        let last = part("last").and_then(Age::parse);
        Self {
            reason: part("reason").unwrap_or_default(),
            from: part("from").or(part("known")).unwrap_or_default(),
            message: prefixed.map_or(message, |it| it.1),
            container: path.and_then(|it| it.split(['{', '}']).nth(1)),
            count: part("count").and_then(|it| it.parse().ok()).unwrap_or(1),
            first: part("first").and_then(Age::parse).or(last),
            last,
        }
    }

    /// The Event as the API server has it, but for its object.
    pub fn to_json(&self, now: Timestamp) -> Value {
        let path = self.container.map(|it| format!("spec.containers{{{it}}}"));
        json!({
            "kind": "Event",
            "involvedObject": {"fieldPath": path},
            "reason": self.reason,
            "message": self.message,
            "reportingComponent": self.from,
            "count": self.count,
            "firstTimestamp": self.first.map(|it| it.before(now)),
            "lastTimestamp": self.last.map(|it| it.before(now)),
        })
    }
}
