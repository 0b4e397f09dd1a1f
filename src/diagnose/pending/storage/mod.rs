//! Follows a pod to its claims, and a claim to its class, provisioner and volume.

mod claim;
mod matching;
mod stale;
mod stated;

pub(super) use claim::{claim_fault, waiting_since};
pub(super) use stated::as_stated;

use super::{Draft, PendingCheck, schedule::verdict::Verdict};
use crate::{api::Reason, model::Pod};

const NOT_GENERATED: &str = "The controller manager creates this claim from the pod's volumeClaimTemplate. Look in the pod's Events for why it can't, such as a storage quota.";

/// The broken link that keeps an unscheduled pod from its storage, where the claims show one.
pub(super) fn blocker(
    pod: &Pod,
    verdict: Option<&Verdict<'_>>,
    check: &mut PendingCheck<'_>,
) -> Option<Draft> {
    let cluster = check.cluster;
    if let Some(claim) = cluster
        .claims
        .iter()
        .find(|claim| claim.facts.is_terminating)
    {
        return Some(terminating(pod, &claim.name));
    }
    // Once the scheduler has tried nodes, it has found the claims in order. One that is unbound is
    // then waiting for its pod, unless a node was chosen and the provisioner is at work.
    let passed = verdict.is_some_and(|verdict| verdict.obstacle().is_about_nodes());
    let absent = pod
        .claims()
        .find(|(_, claim)| cluster.claim(claim).is_none());
    if let Some((_, claim)) = absent.filter(|_| cluster.has_every_claim && !passed) {
        return Some(not_found(pod, &claim, check));
    }
    let mut all_tracked = cluster
        .claims
        .iter()
        .filter(|claim| !passed || claim.facts.has_node);
    let fault = all_tracked.find_map(|claim| claim_fault(claim, check));
    fault.or_else(|| stale::stale_verdict(pod, verdict?, check))
}

pub(super) fn not_found(pod: &Pod, claim: &str, check: &PendingCheck<'_>) -> Draft {
    let is_generated = pod
        .claims()
        .any(|(volume, name)| name == claim && volume.is_ephemeral());
    let summary = format!(
        "Claim {claim} doesn't exist in namespace {}",
        pod.namespace()
    );
    let refusal = check.latest(|event| event.reason == "FailedBinding");
    Draft::new(Reason::PvcNotFound, summary, &[family(pod, claim)])
        .advise(if is_generated { NOT_GENERATED } else { "" })
        .quote_all(refusal.map(|event| &event.message))
        .on_claim(claim)
}

pub(super) fn terminating(pod: &Pod, claim: &str) -> Draft {
    let summary = format!("Claim {claim} is being deleted");
    Draft::new(Reason::PvcTerminating, summary, &[family(pod, claim)]).on_claim(claim)
}

/// A claim's name without the pod's, which StatefulSets and ephemeral volumes put in.
pub(super) fn family<'a>(pod: &Pod, claim: &'a str) -> &'a str {
    let after_pod = claim
        .strip_prefix(pod.name())
        .and_then(|rest| rest.strip_prefix('-'));
    let before_pod = claim
        .strip_suffix(pod.name())
        .and_then(|rest| rest.strip_suffix('-'));
    after_pod.or(before_pod).unwrap_or(claim)
}
