//! What the operator had found of a crash. A description has only the start of its annotation.

use serde::Deserialize;
use serde_json::Value;

use super::{outline::Block, pod};
use crate::{
    api::{
        Annotations, Confidence, Finding, Reason, Symptom,
        annotations::{FINDINGS, KEYS, SUMMARY},
    },
    logs,
};

/// The fields of a finding that come before its summary.
#[derive(Deserialize)]
struct Head {
    symptom: Symptom,
    reason: Reason,
    container: String,
}

/// Writes the first finding into a pod's annotations anew.
pub fn restore(pod: Block<'_>, annotations: &mut Value) {
    if let Some(finding) = first_finding(pod) {
        let shown = Annotations::showing(&[finding]);
        for key in KEYS {
            annotations[key] = shown.get(key).into();
        }
    }
}

fn first_finding(pod: Block<'_>) -> Option<Finding> {
    // A long value is on the line after its key.
    let annotation = |key: &str| {
        let mut lines = pod.get("Annotations").lines();
        let rest = lines.find_map(|it| it.strip_prefix(key)?.strip_prefix(':'))?;
        Some(rest.trim())
            .filter(|it| !it.is_empty())
            .or(lines.next())
    };
    let (head, _) = annotation(FINDINGS)?.split_once(",\"summary\"")?;
    let head: Head = serde_json::from_str(&format!("{}}}", head.strip_prefix('[')?)).ok()?;
    let container = pod::containers(pod).find(|it| it.key() == head.container)?;
    let mut states = ["State", "Last State"].into_iter();
    let exit_code = states.find_map(|it| container.get(it).number("Exit Code"));
    // Where the kubelet has forgotten the instance, only this shows that it crashed.
    let restarted = container.get("State").time("Started");
    let summary = annotation(SUMMARY)?;
    let fingerprint = logs::fingerprint(&[head.reason.as_str(), summary]);
    Some(Finding {
        symptom: Some(head.symptom),
        exit_code,
        since: restarted.filter(|_| exit_code.is_none()),
        container: Some(head.container),
        confidence: Confidence::Medium,
        ..Finding::new(head.reason, summary.to_owned(), "", fingerprint)
    })
    .filter(Finding::is_about_an_ending)
}
