//! A verdict that blames a claim which has since come right.
//!
//! The claim keeps its old ProvisioningFailed Event and the pods keep their "unbound" message, so
//! everything that `kubectl describe` shows points at the storage.

use jiff::{SignedDuration, Timestamp};

use super::{claim::said, family};
use crate::{
    api::Reason,
    diagnose::pending::{
        ClaimView, Draft, PendingCheck,
        schedule::verdict::{Obstacle, Verdict},
    },
    model::{Pod, after},
};

/// A working scheduler has tried again by then: its longest back-off is ten seconds.
const RETRY: SignedDuration = SignedDuration::from_secs(30);

pub fn stale_verdict(
    pod: &Pod,
    verdict: &Verdict<'_>,
    check: &mut PendingCheck<'_>,
) -> Option<Draft> {
    let cluster = check.cluster;
    let blame = match verdict.obstacle() {
        Obstacle::ClaimUnbound => "unbound",
        Obstacle::ClaimMissing if !verdict.message.contains("was not created for pod") => "absent",
        _ => return None,
    };
    let all_are_there = cluster.claims.len() == pod.claims().count();
    let all_are_bound = cluster.claims.iter().all(|claim| claim.facts.is_bound());
    if !all_are_there || blame == "unbound" && !all_are_bound {
        return None;
    }
    let claim = cluster.claims.iter().max_by_key(|claim| {
        let is_named = verdict.message.contains(&format!("\"{}\"", claim.name));
        (is_named, settled_at(claim, check), &claim.name)
    })?;

    let patience = check.policy.pending_after.min(RETRY);
    if let Some(known) = check.known(None).filter(|_| !patience.is_zero()) {
        // The claim's watch can be ahead of the volume's, whose news will bring us back here.
        let volume_lags = claim.facts.is_bound()
            && cluster.volumes.is_some()
            && cluster
                .volume_of(claim)
                .is_none_or(|volume| volume.phase != "Bound");
        let deadline = settled_at(claim, check).map(|time| after(time, patience));
        if volume_lags || deadline.is_some_and(|deadline| check.is_before(deadline)) {
            return Some(Draft::recalled(known));
        }
    }

    let name = &claim.name;
    let state = match &claim.facts.volume {
        Some(volume) if claim.facts.is_bound() => {
            format!("claim {name} is Bound to volume {volume}")
        }
        _ => format!("claim {name} exists"),
    };
    let summary = format!(
        "The scheduler still says that claim {name} is {blame}, but it {}: the scheduler has missed the change",
        if claim.facts.is_bound() {
            "is Bound"
        } else {
            "exists"
        }
    );
    let outdated = said(claim, &["ProvisioningFailed"])
        .map(|message| format!("from before it was bound: {message}"));
    let draft = Draft::new(Reason::StaleSchedulerVerdict, summary, &[family(pod, name)]);
    Some(
        draft
            .quote(state)
            .quote(verdict.message)
            .quote_all(outdated)
            .on_claim(name),
    )
}

/// A claim doesn't record when it was bound, but its volume does.
fn settled_at(claim: &ClaimView<'_>, check: &PendingCheck<'_>) -> Option<Timestamp> {
    let bound = check
        .cluster
        .volume_of(claim)
        .and_then(|volume| volume.phase_since);
    bound.max(claim.facts.created)
}
