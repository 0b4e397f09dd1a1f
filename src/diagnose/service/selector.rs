//! A selector that matches no pod, where a workload nearly matches.

use std::cmp::Reverse;

use super::{
    Fault, ServiceView,
    names::{are_namesakes, has_word, is_typo},
};
use crate::{
    api::{Confidence, Reason, Workload},
    cache::PodGroup,
    diagnose::pending::{Draft, words::list},
};

/// Words of the keys whose values a controller generates, for each revision or pod.
const GENERATED_KEYS: &[&str] = &["hash", "uid", "index", "ordinal", "revision", "statefulset"];
/// Words of the labels that move with an election or a release. A role can be vacant by design.
#[rustfmt::skip]
const ROLES: &[&str] = &[
    "role", "instancerole", "leader", "follower", "master", "slave", "primary", "secondary",
    "replica", "active", "standby", "true", "false",
    "color", "colour", "slot", "track", "blue", "green", "canary", "stable", "preview",
];

/// A label of the selector that the pods don't have.
struct Difference<'a> {
    wanted: (&'a str, &'a str),
    /// What they have in its place.
    found: Option<(&'a str, &'a str)>,
}

impl<'a> Difference<'a> {
    fn all(view: &ServiceView<'a>, pods: &'a PodGroup) -> Vec<Self> {
        let (selector, labels) = (&view.record.facts.selector, &pods.labels);
        let unmet = (selector.iter()).filter(|(key, value)| labels.get(key) != Some(value));
        let compare = |(key, value)| {
            let renamed = |it: &(&str, &str)| it.1 == value && selector.get(it.0).is_none();
            let found = (labels.get(key).map(|found| (key, found)))
                .or_else(|| labels.iter().filter(renamed).find(|it| is_typo(it.0, key)))
                .or_else(|| labels.iter().find(renamed));
            let wanted = (key, value);
            Self { wanted, found }
        };
        unmet.map(compare).collect()
    }

    fn is_typo(&self) -> bool {
        let (key, value) = self.wanted;
        (self.found).is_some_and(|found| is_typo(found.0, key) && is_typo(found.1, value))
    }

    fn is_set_at_run_time(&self) -> bool {
        let (key, value) = self.wanted;
        // The last part, since the domain can be anything.
        let name = key.rsplit('/').next().unwrap_or(key);
        let found = self.found.map_or("", |found| found.1);
        // `primary-db` and `primary-cache` share the word, so it isn't what differs.
        let is_role = |role: &&str| has_word(value, &[role]) != has_word(found, &[role]);
        has_word(key, GENERATED_KEYS)
            || name.ends_with("pod-name")
            || !self.is_typo() && (has_word(name, ROLES) || ROLES.iter().any(is_role))
    }

    fn wanted(&self) -> String {
        format!("{}={}", self.wanted.0, self.wanted.1)
    }

    fn found(&self) -> String {
        match self.found {
            Some((key, value)) => format!("{key}={value}"),
            None => format!("no label {}", self.wanted.0),
        }
    }
}

/// How surely the Service was meant for these pods, if at all.
fn nearness(
    view: &ServiceView<'_>,
    pods: &PodGroup,
    workload: &Workload,
    differences: &[Difference<'_>],
) -> Option<Confidence> {
    if pods.labels.0.is_empty() || differences.iter().any(Difference::is_set_at_run_time) {
        return None;
    }
    let is_typo = differences.iter().all(Difference::is_typo);
    // Not by a value that the selector has too: `component=metrics` is not `app=metrics`.
    let names_the_service = |it: &Difference<'_>| {
        (it.found).is_some_and(|(key, value)| key == it.wanted.0 && are_namesakes(view.name, value))
    };
    let is_namesake =
        are_namesakes(view.name, &workload.name) || differences.iter().any(names_the_service);
    // Service `shop`, with `app=shop` and one more label. That may be another part of the shop,
    // so it counts only where the parts without pods are known.
    let mut shared =
        (view.record.facts.selector.iter()).filter(|it| pods.labels.get(it.0) == Some(it.1));
    let is_of_its_app =
        view.cache.is_listed("Deployment") && shared.any(|it| are_namesakes(view.name, it.1));
    if !is_typo && !is_namesake && !is_of_its_app {
        return None;
    }
    let facts = &view.record.facts;
    // Pods that have a Service aren't missing one: this may be a spare, or a leftover.
    let is_served = view.siblings(pods).next().is_some();
    let has_the_port = pods.ports.declared().any(|port| facts.leads_to(port));
    let has_other_ports =
        !has_the_port && !facts.ports.is_empty() && pods.ports.declared().next().is_some();
    match (differences.len(), is_typo, is_namesake) {
        (_, true, true) => Some(Confidence::High),
        (1, true, false) if !is_served && !has_other_ports => Some(Confidence::High),
        (1, false, true) if view.name == &*workload.name && !has_other_ports => {
            Some(Confidence::High)
        }
        (1, false, true) if !is_served && !has_other_ports => Some(Confidence::Medium),
        // A second Service of the workload, such as `web-external`.
        (1, false, true) if has_the_port && are_namesakes(view.name, &workload.name) => {
            Some(Confidence::Medium)
        }
        (_, false, true) | (1, false, false) if !is_served && has_the_port => {
            Some(Confidence::Medium)
        }
        _ => None,
    }
}

/// Whether a workload that is scaled to zero, or has yet to make its pods, matches.
fn awaits_pods(view: &ServiceView<'_>) -> bool {
    let has_pods = |workload: &Workload| {
        let mut groups = view.cache.services.groups(view.namespace);
        groups.any(|(pods, _)| view.workload(pods) == *workload)
    };
    let mut templates = view.cache.templates_of(view.namespace, &view.record.facts);
    templates.any(|(kind, it)| {
        let is_old_revision =
            kind != &*it.workload.kind && it.desired == Some(0) && has_pods(&it.workload);
        !is_old_revision
    })
}

pub(super) fn mismatch(view: &ServiceView<'_>) -> Option<Fault> {
    if awaits_pods(view) {
        return None;
    }
    let groups = view.cache.services.groups(view.namespace);
    let near = groups.filter_map(|(pods, seen)| {
        let workload = pods.is_lasting().then(|| view.workload(pods))?;
        let differences = Difference::all(view, pods);
        let confidence = nearness(view, pods, &workload, &differences)?;
        Some((confidence, differences, workload, pods, seen))
    });
    let (confidence, differences, workload, pods, seen) =
        near.min_by_key(|it| (Reverse(it.0), it.1.len(), it.2.clone(), it.4))?;
    let wanted = list(differences.iter().map(Difference::wanted));
    let found = list(differences.iter().map(Difference::found));
    let summary = format!("Selects no pod: it asks for {wanted}, and {workload} has {found}");
    let draft = Draft::new(Reason::ServiceSelectorMismatch, summary, &[&wanted])
        .about(&workload.kind, &workload.name)
        .quote(format!("selector: {}", view.record.facts.selector.0))
        .quote(format!("labels of the pods: {}", pods.labels.0))
        .at_most(confidence);
    Some(Fault {
        draft,
        labels: pods.labels.clone(),
        since: view.record.changed_at.max(seen),
    })
}
