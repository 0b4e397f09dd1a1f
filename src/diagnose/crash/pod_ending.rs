//! Endings of a pod as a whole. They outrank whatever its containers exited with.

use super::finding;
use crate::{
    api::{Finding, MAX_EVIDENCE_BYTES, Reason, Symptom, Target},
    diagnose::PodView,
    policy::Policy,
};

pub fn pod_ending(view: &PodView<'_>, policy: &Policy) -> Option<Finding> {
    let pod = view.pod;
    let node = pod.spec.node_name.as_deref().unwrap_or("its node");
    let mut message = pod.status.message.as_str();
    let (symptom, mut finding) = match pod.status.reason.as_str() {
        "Evicted" => (Symptom::Disrupted, evicted(message, node)),
        "DeadlineExceeded" => {
            let limit = pod
                .spec
                .active_deadline_seconds
                .map(|limit| format!(" of {limit}"));
            let summary = format!(
                "Stopped at its activeDeadlineSeconds{}",
                limit.unwrap_or_default()
            );
            (
                Symptom::Crashed,
                finding(Reason::DeadlineExceeded, summary, &[]),
            )
        }
        _ if has_lost_its_node(view) => {
            if let Some(mark) = pod.status.disruption() {
                message = &mark.message;
            }
            let summary = format!(
                "The pod was lost with {node}, which stopped reporting or was removed. \
                 This is not the application's fault"
            );
            (Symptom::Disrupted, finding(Reason::NodeLost, summary, &[]))
        }
        _ => return None,
    };
    finding.symptom = Some(symptom);
    finding.since = pod.ended_at();
    if !message.is_empty() {
        finding
            .evidence
            .push(policy.redactor.line(message.trim(), MAX_EVIDENCE_BYTES));
    }
    Some(finding)
}

fn has_lost_its_node(view: &PodView<'_>) -> bool {
    let pod = view.pod;
    // Any NoExecute taint has pods deleted this way, also one that an administrator sets.
    let by_taint = pod
        .status
        .disruption()
        .is_some_and(|mark| mark.reason == "DeletionByTaintManager");
    let node_is_lost = |node: &str| view.cluster.node_is_lost(node);
    pod.may_have_lost_its_node()
        && (!by_taint || pod.spec.node_name.as_deref().is_some_and(node_is_lost))
}

/// The kubelet's wordings are in pkg/kubelet/eviction/helpers.go.
fn evicted(message: &str, node: &str) -> Finding {
    let between = |start: &str, end: char| {
        let (_, rest) = message.split_once(start)?;
        let found = rest.split(end).next()?.trim().trim_end_matches('.');
        let is_name = |c: char| c.is_ascii_alphanumeric() || "-_./ ".contains(c);
        (found.len() <= 80 && found.chars().all(is_name)).then_some(found)
    };
    let last_word = || {
        message
            .split_whitespace()
            .last()
            .map(|word| word.trim_end_matches('.'))
    };
    let limit = last_word()
        .map(|word| word.trim_matches('"'))
        .filter(|word| word.len() <= 24 && word.starts_with(|c: char| c.is_ascii_digit()))
        .filter(|word| word.chars().all(|c| c.is_ascii_alphanumeric() || c == '.'))
        .map(|word| format!(" of {word}"))
        .unwrap_or_default();

    let (resource, why) = if let Some(resource) = between("low on resource: ", '.') {
        (resource, format!("{node} was low on {resource}"))
    } else if let Some(volume) = between("EmptyDir volume \"", '"') {
        let why =
            format!("its emptyDir volume {volume} outgrew its ephemeral-storage sizeLimit{limit}");
        (volume, why)
    } else if message.contains("ephemeral") && message.contains("limit") {
        (
            "own ephemeral-storage",
            format!("it used more than its ephemeral-storage limit{limit}"),
        )
    } else if let Some(condition) = between("condition: [", ']') {
        (condition, format!("{node} has {condition}"))
    } else {
        (
            "",
            format!("the kubelet of {node} had to reclaim resources"),
        )
    };
    Finding {
        target: why.starts_with(node).then(|| Target::new("Node", node)),
        ..finding(
            Reason::Evicted,
            format!("Evicted because {why}"),
            &[resource],
        )
    }
}
