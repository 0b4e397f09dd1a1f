//! A message as people read it, in no service's markup.

use jiff::Timestamp;

use super::{
    caps::{FLAPPING_MESSAGES, STORM_MESSAGES, STORM_WINDOW},
    message::{Message, MessageKind},
};
use crate::{
    api::Incident,
    diagnose::pending::words::{age, count},
    logs,
};

/// With these, no message nears Teams' 28 KB, even if JSON escapes every character.
const MAX_FACT_BYTES: usize = 1000;
const MAX_LINE_BYTES: usize = 300;
const MAX_LINES: usize = 20;
const NAMES_IN_A_GROUP: usize = 8;

pub struct Text {
    pub title: String,
    pub facts: Vec<Fact>,
    /// One for each incident of a list.
    pub lines: Vec<String>,
    pub is_good_news: bool,
}

pub struct Fact {
    pub label: &'static str,
    pub value: String,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Prose,
    Command,
    Link,
}

impl Text {
    pub fn of(message: &Message, cluster: &str, now: Timestamp) -> Self {
        let (all, first) = (&message.incidents, message.incidents.first());
        let (number, is_over) = (
            count(all.len(), "incident"),
            first.is_some_and(|it| it.recovered),
        );
        let (title, note) = match (message.kind, first) {
            (MessageKind::Test, _) | (_, None) => (
                "Test message from crashlens".to_owned(),
                Some("This receiver works. Nothing is wrong.".to_owned()),
            ),
            (MessageKind::Firing | MessageKind::Resolved | MessageKind::Alerts, Some(incident)) => {
                return Self::of_incident(incident, cluster, now);
            }
            (MessageKind::Digest, _) if is_over => (format!("Resolved: {number}"), None),
            (MessageKind::Digest, _) => (format!("Still open: {number}"), None),
            (MessageKind::Storm, _) => (
                format!("Held back: {number}"),
                Some(format!(
                    "There were {STORM_MESSAGES} messages within {}. Further incidents are told \
                     once there is room, if they last.",
                    age(STORM_WINDOW)
                )),
            ),
            (MessageKind::Flapping, Some(incident)) => (
                format!("Held back: {} keeps failing", incident.root),
                Some(format!(
                    "It had {FLAPPING_MESSAGES} incidents within an hour. Further ones are told \
                     once that hour has passed, if they last."
                )),
            ),
        };
        let line = |it: &Incident| {
            let namespace = Some(&it.root.namespace).filter(|it| !it.is_empty());
            let place = namespace.map(|it| format!(" in {it}")).unwrap_or_default();
            let line = format!("{}: {}{place}. {}", it.reason, it.root, it.summary);
            inert(&line, MAX_LINE_BYTES)
        };
        let mut lines = Vec::from_iter(all.iter().take(MAX_LINES).map(line));
        lines
            .extend((all.len() > MAX_LINES).then(|| format!("and {} more", all.len() - MAX_LINES)));
        let more = (!all.is_empty() && !is_over).then(|| explain_namespaces(all));
        Self {
            title: inert(&title, MAX_LINE_BYTES),
            facts: facts([
                ("Cluster", Style::Prose, Some(cluster.to_owned())),
                ("Note", Style::Prose, note),
                ("More", Style::Command, more),
            ]),
            lines,
            is_good_news: is_over || all.is_empty(),
        }
    }

    pub fn of_incident(incident: &Incident, cluster: &str, now: Timestamp) -> Self {
        use Style::*;
        let Incident {
            reason,
            root,
            recovered,
            ..
        } = incident;
        let (title, more) = match recovered {
            true => {
                let began = incident
                    .since
                    .map(|it| format!("{} ago", age(now.duration_since(it))));
                (
                    format!("Resolved: {reason}: {root}"),
                    facts([("Began", Prose, began)]),
                )
            }
            false => (
                format!("{reason}: {}", incident.describe_reach()),
                facts([
                    ("Changed", Prose, incident.describe_change(now)),
                    (
                        "Affects",
                        Prose,
                        Some(incident.describe_affected(NAMES_IN_A_GROUP)),
                    ),
                    ("Advice", Prose, Some(incident.advice.clone())),
                    ("Runbook", Link, incident.runbook.clone()),
                    (
                        "Undo",
                        Command,
                        incident.change.as_ref().map(|it| whole_lines(&it.undo)),
                    ),
                    ("More", Command, Some(explain(incident))),
                ]),
            ),
        };
        let mut all = facts([
            ("Cluster", Prose, Some(cluster.to_owned())),
            ("Namespace", Prose, Some(root.namespace.clone())),
            ("Container", Prose, incident.container.clone()),
            ("Cause", Prose, Some(incident.summary.clone())),
        ]);
        all.extend(more);
        Self {
            title: inert(&title, MAX_LINE_BYTES),
            facts: all,
            lines: Vec::new(),
            is_good_news: *recovered,
        }
    }
}

fn facts<const N: usize>(all: [(&'static str, Style, Option<String>); N]) -> Vec<Fact> {
    let given = all.into_iter().filter_map(|(label, style, value)| {
        let value = inert(&value.filter(|it| !it.is_empty())?, MAX_FACT_BYTES);
        Some(Fact {
            label,
            value,
            style,
        })
    });
    given.collect()
}

/// A command that is cut short could name another object.
fn whole_lines(lines: &[String]) -> String {
    let mut length = 0;
    let fitting = lines.iter().take_while(|line| {
        length += line.len() + 1;
        length <= MAX_FACT_BYTES
    });
    Vec::from_iter(fitting.map(String::as_str)).join("\n")
}

fn explain(incident: &Incident) -> String {
    let root = &incident.root;
    match &*root.kind {
        "Deployment" | "StatefulSet" | "DaemonSet" | "CronJob" => {
            let kind = root.kind.to_lowercase();
            format!(
                "kubectl crashlens explain {kind}/{} -n {}",
                root.name, root.namespace
            )
        }
        // The name of a pod or a Job may be only the stem of generated ones.
        _ => explain_namespaces(std::slice::from_ref(incident)),
    }
}

fn explain_namespaces(incidents: &[Incident]) -> String {
    let objects =
        (incidents.iter()).flat_map(|it| it.affected.iter().map(|it| &it.object).chain([&it.root]));
    let mut namespaces = objects.map(|it| &it.namespace).filter(|it| !it.is_empty());
    match namespaces
        .next()
        .filter(|first| namespaces.all(|it| it == *first))
    {
        Some(only) => format!("kubectl crashlens explain -n {only}"),
        None => "kubectl crashlens explain -A".to_owned(),
    }
}

/// Text that is no mention and no link with a label, in Slack's markup, Markdown or HTML. An
/// Alertmanager template can put it into any of them.
fn inert(text: &str, max_bytes: usize) -> String {
    let mut inert = String::with_capacity(text.len());
    for character in text.chars() {
        match (inert.chars().next_back(), character) {
            (_, '<') => inert.push('‹'),
            (Some(']'), '(') => inert.push_str(" ("),
            // An image's digest follows a letter or a digit.
            (before, '@') if !before.is_some_and(char::is_alphanumeric) => inert.push('＠'),
            (_, other) if other.is_control() && other != '\n' => inert.push(' '),
            (_, other) => inert.push(other),
        }
    }
    logs::cut(&inert, max_bytes)
}
