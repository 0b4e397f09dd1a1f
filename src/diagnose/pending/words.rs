//! Reading other components' messages, and wording ours.

use jiff::SignedDuration;

use crate::{api::Reason, logs, model::PlacedPod, policy::Policy};

const MAX_LISTED: usize = 3;
const MAX_GIST_BYTES: usize = 190;
/// Longer words are paths and digests.
const MAX_WORD_BYTES: usize = 64;

/// What layers of software put before an error, outermost first.
const WRAPPERS: &[&str] = &[
    "desc = ",
    "ErrImagePull: ",
    "Error response from daemon: ",
    "OCI runtime create failed: ",
    "start container process: ",
    "starting container process caused",
    "container init caused",
    "error during container init: ",
];

/// Wrappers that go on to quote an id or a name, and what ends them.
const NAMING_WRAPPERS: &[(&str, &str)] = &[
    ("failed to pull and unpack image \"", "\": "),
    ("failed to setup network for sandbox \"", "\": "),
    ("failed to set up pod \"", "\" network: "),
    ("failed to generate container \"", "\" spec: "),
];

/// One way for an operation to fail, and the phrases that show it.
pub struct MessageRule {
    /// Part of the fingerprint.
    pub id: &'static str,
    pub reason: Reason,
    /// In lower case. `a … b` stands for `a` somewhere before `b`.
    pub phrases: &'static [&'static str],
    /// Completes a summary. Where empty, the message's own words do.
    pub says: &'static str,
    /// Where empty, the reason's usual advice applies.
    pub advice: &'static str,
}

impl MessageRule {
    pub fn why(&self, message: &str, policy: &Policy) -> String {
        if self.says.is_empty() {
            gist(message, policy)
        } else {
            self.says.to_owned()
        }
    }
}

/// The first of `signs` that the message shows.
pub fn first_rule(rules: &'static [MessageRule], message: &str) -> Option<&'static MessageRule> {
    let message = message.to_lowercase();
    rules.iter().find(|rule| has_any(&message, rule.phrases))
}

pub fn has_any(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| {
        let mut parts = phrase.split(" … ");
        parts
            .try_fold(text, |rest, part| Some(rest.split_once(part)?.1))
            .is_some()
    })
}

/// The text between `start` and the next `end`.
pub fn between<'a>(text: &'a str, start: &str, end: &str) -> Option<&'a str> {
    Some(text.split_once(start)?.1.split_once(end)?.0)
}

/// The cause at the end of a chain of wrapped errors, redacted and short enough for a summary.
pub fn gist(message: &str, policy: &Policy) -> String {
    let message = policy
        .redactor
        .clean(message)
        .replace("\\\\\\\"", "\"")
        .replace("\\\"", "\"");
    let mut inner = message.as_str();
    for wrapper in WRAPPERS {
        let cause = inner.rsplit_once(wrapper).map(|(_, cause)| cause);
        inner = cause
            .filter(|cause| !cause.trim().is_empty())
            .unwrap_or(inner);
    }
    for (opening, closing) in NAMING_WRAPPERS {
        let cause = inner
            .split_once(opening)
            .and_then(|(_, rest)| rest.split_once(closing));
        inner = cause.map_or(inner, |(_, cause)| cause);
    }
    let inner = inner
        .trim_start_matches([':', ' '])
        .trim_end()
        .trim_start_matches("Error: ")
        .trim_end_matches(": unknown");
    // Close quotes whose opening went with a wrapper.
    let inner = match inner
        .strip_prefix('"')
        .and_then(|quoted| quoted.strip_suffix('"'))
    {
        Some(quoted) => quoted,
        None if inner.matches('"').count() % 2 == 1 => inner.trim_end_matches('"'),
        None => inner,
    };
    let words: Vec<_> = inner
        .split_whitespace()
        .map(|word| abridge(word, MAX_WORD_BYTES))
        .collect();
    abridge(&words.join(" "), MAX_GIST_BYTES)
}

/// Drops the middle of a long text: Go's errors start with the operation and end in the cause.
pub fn abridge(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        return text.to_owned();
    }
    let head = logs::cut(text, max_bytes / 3);
    let tail = text.ceil_char_boundary(text.len() - (max_bytes - head.len()));
    head + &text[tail..]
}

/// "1 node", "3 nodes".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// "a", "a and b", "a, b, c and 2 more".
pub fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    list_of(MAX_LISTED, items)
}

/// Names `enough` of the items, or all where that is only one more.
pub fn list_of(enough: usize, items: impl IntoIterator<Item = impl ToString>) -> String {
    let mut items: Vec<String> = items.into_iter().map(|item| item.to_string()).collect();
    if items.len() > enough + 1 {
        let rest = items.split_off(enough);
        items.push(format!("{} more", rest.len()));
    }
    match items.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => items.concat(),
    }
}

/// Names the pods of `namespace` and only counts the others: its readers may not see those.
pub fn pods<'a>(placed_pods: impl IntoIterator<Item = &'a PlacedPod>, namespace: &str) -> String {
    let (mut own, foreign): (Vec<_>, Vec<_>) = placed_pods
        .into_iter()
        .partition(|placed| *placed.namespace == *namespace);
    own.sort_by_key(|placed| &placed.name);
    let noun = if own.len() == 1 { "pod" } else { "pods" };
    let named = format!("{noun} {}", list(own.iter().map(|placed| &placed.name)));
    let counted = match foreign.len() {
        1 => "a pod of another namespace".to_owned(),
        number => format!("{number} pods of other namespaces"),
    };
    match (own.is_empty(), foreign.is_empty()) {
        (true, _) => counted,
        (false, true) => named,
        (false, false) => format!("{named}, and {counted}"),
    }
}

/// "45s", "6m", "3h".
pub fn age(age: SignedDuration) -> String {
    match age.as_secs().max(0) {
        seconds @ ..120 => format!("{seconds}s"),
        seconds @ ..7200 => format!("{}m", seconds / 60),
        seconds @ ..172_800 => format!("{}h", seconds / 3600),
        seconds => format!("{}d", seconds / 86_400),
    }
}
