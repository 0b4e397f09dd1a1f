//! Why a pod is not scheduled, or a container not started.

mod draft;
mod guides;
mod schedule;
mod start;
mod storage;
#[cfg(test)]
mod tests;
mod view;
pub mod words;

use jiff::Timestamp;

pub use draft::Draft;
pub use guides::GUIDES;
pub use start::start_error;
pub use view::{ClaimView, ClusterView};

use super::{Diagnosis, PodView};
use crate::{
    api::{Finding, Group, Symptom},
    model::{EventRecord, Pod, after},
    policy::Policy,
};

/// What a diagnosis may lack, as `incomplete` words it.
mod unseen {
    pub const NODES: &str = "nodes: the scheduler's verdict was not checked against them";
    pub const PODS: &str = "pods of other namespaces: the nodes' free room is unknown";
    pub const CLAIMS: &str = "persistentvolumeclaims: a pod's claims were not checked";
    pub const VOLUMES: &str = "persistentvolumes: claims were not compared with them";
    pub const CLASSES: &str = "storageclasses: a claim's class was not checked";
}

/// One diagnosis under way.
struct PendingCheck<'a> {
    cluster: &'a ClusterView<'a>,
    previous: &'a [Finding],
    /// The pod's Events, oldest first.
    events: &'a [&'a EventRecord],
    policy: &'a Policy,
    now: Timestamp,
    diagnosis: &'a mut Diagnosis,
}

impl<'a> PendingCheck<'a> {
    fn latest(&self, is_wanted: impl Fn(&EventRecord) -> bool) -> Option<&'a EventRecord> {
        self.events.iter().copied().rfind(|event| is_wanted(event))
    }

    fn is_before(&mut self, deadline: Timestamp) -> bool {
        self.diagnosis.is_before(self.now, deadline)
    }

    /// Whether what began at `since` is still within `pending.after`.
    fn is_early(&mut self, since: Timestamp) -> bool {
        !self.policy.pending_after.is_zero()
            && self.is_before(after(since, self.policy.pending_after))
    }

    /// The last finding about this container, or about the pod as a whole, if it was one of ours.
    fn known(&self, container: Option<&str>) -> Option<&'a Finding> {
        self.previous.iter().find(|known| {
            known.symptom.is_some_and(Symptom::is_before_start)
                && known.container.as_deref() == container
        })
    }

    /// Records that the answer is shallower for want of `what`.
    fn lacks(&mut self, what: &str) {
        if !self.diagnosis.incomplete.iter().any(|known| known == what) {
            self.diagnosis.incomplete.push(what.to_owned());
        }
    }

    fn report(&mut self, draft: Draft, container: Option<&str>, since: Timestamp) {
        let gaps = self
            .diagnosis
            .incomplete
            .iter()
            .filter_map(|gap| gap.split(':').next());
        let gaps = Some(words::list(gaps)).filter(|gaps| !gaps.is_empty());
        let draft = draft.quote_all(gaps.map(|gaps| format!("diagnosed without a view of {gaps}")));
        let mut finding = draft.finish(self.policy);
        let is_by_design = finding.reason.group() == Group::ByDesign;
        finding.symptom = Some(if is_by_design {
            Symptom::Waiting
        } else {
            Symptom::Pending
        });
        finding.container = container.map(str::to_owned);
        finding.since = Some(since);
        self.diagnosis.findings.push(finding);
    }
}

pub fn diagnose(view: &PodView<'_>, policy: &Policy, now: Timestamp, diagnosis: &mut Diagnosis) {
    let pod = view.pod;
    let mut check = PendingCheck {
        cluster: &view.cluster,
        previous: view.previous,
        events: &view.events,
        policy,
        now,
        diagnosis,
    };
    match (pod.status.phase.as_str(), &pod.spec.node_name) {
        ("Failed", _) => start::diagnose_rejection(pod, &mut check),
        // A manifest that was never applied has no phase.
        ("Pending", None) if !was_placed(pod) => schedule::diagnose(pod, &mut check),
        _ => start::diagnose(pod, &mut check),
    }
}

/// Why the one claim in `around` is unbound or lost, whether or not a pod uses it.
pub fn diagnose_claim(
    cluster: &ClusterView<'_>,
    previous: &[Finding],
    policy: &Policy,
    now: Timestamp,
) -> Diagnosis {
    let mut diagnosis = Diagnosis::default();
    let mut check = PendingCheck {
        cluster,
        previous,
        events: &[],
        policy,
        now,
        diagnosis: &mut diagnosis,
    };
    for claim in cluster
        .claims
        .iter()
        .filter(|claim| !claim.facts.is_terminating)
    {
        let since = storage::waiting_since(claim).unwrap_or(now);
        if let Some(fault) = storage::claim_fault(claim, &mut check)
            && !check.is_early(since)
        {
            check.report(fault, None, since);
        }
    }
    diagnosis
}

/// A dump may have had its nodes' names removed.
fn was_placed(pod: &Pod) -> bool {
    let condition = pod.status.condition("PodScheduled");
    condition.map_or(pod.status.containers().next().is_some(), |found| {
        found.status == "True"
    })
}

/// When the pod was scheduled or, until then, first found unschedulable.
fn scheduling_time(pod: &Pod) -> Option<Timestamp> {
    let condition = pod.status.condition("PodScheduled");
    condition
        .and_then(|condition| condition.last_transition_time)
        .or(pod.created())
}
