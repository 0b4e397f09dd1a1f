//! A pod that has been promised a node. The promise alone proves nothing: from 1.34 the scheduler
//! can leave it standing after the preemption has come to nothing.

use jiff::{SignedDuration, Timestamp};

use crate::{
    api::{Confidence, Reason},
    diagnose::pending::{Draft, PendingCheck, unseen, words::pods},
    model::{Pod, after},
};

/// For the kubelet to report an ending, and for the scheduler's back-off.
const SLACK: SignedDuration = SignedDuration::from_secs(30);
/// For victims that we can't see, whose grace period is unknown.
const BLIND_WAIT: SignedDuration = SignedDuration::from_mins(5);

const STUCK: &str = "Find out why the preempted pods don't end: a finalizer, a volume that won't unmount, or a node that is down. Deleting them with --force frees the room.";

pub enum Preemption {
    None,
    UnderWay(Box<Draft>),
    /// Says who should have ended.
    Stuck(String),
}

pub fn progress(pod: &Pod, since: Timestamp, check: &mut PendingCheck<'_>) -> Preemption {
    let Some(node) = pod
        .status
        .nominated_node_name
        .as_deref()
        .filter(|node| !node.is_empty())
    else {
        return Preemption::None;
    };
    let cluster = check.cluster;
    let waiting = |summary: String, traits: &[&str]| {
        Draft::new(Reason::AwaitingPreemption, summary, traits)
            .quote(format!("nominatedNodeName: {node}"))
    };
    let victims = || {
        let placed_pods = cluster.placed_pods(node).iter();
        placed_pods.filter(|placed| {
            placed.due_to_end.is_some() && placed.pod_requests.priority < pod.spec.priority
        })
    };
    if let Some(due) = victims().filter_map(|victim| victim.due_to_end).max() {
        let who = pods(victims(), pod.namespace());
        return if check.is_before(after(due, SLACK)) {
            let summary = format!("Nominated to {node}, and waiting for {who} to terminate");
            Preemption::UnderWay(waiting(summary, &[]).into())
        } else {
            Preemption::Stuck(format!("{who} on {node} should have ended by {due}"))
        };
    }

    // The victims are deleted a moment after the nomination, and gone a moment before the binding.
    let known = check
        .known(None)
        .filter(|known| known.reason == Reason::AwaitingPreemption);
    let (patience, draft) = if cluster.has_every_pod {
        (SLACK, known.map(Draft::recalled))
    } else {
        check.lacks(unseen::PODS);
        let summary = format!("Nominated to {node}, where lower-priority pods are to make way");
        let unseen = waiting(summary, &["victims unseen"]).at_most(Confidence::Medium);
        (BLIND_WAIT, Some(known.map_or(unseen, Draft::recalled)))
    };
    let moved = cluster.milestones.preemption_moved.unwrap_or(since);
    let draft = draft.filter(|_| check.is_before(after(moved, patience)));
    draft.map_or(Preemption::None, |draft| Preemption::UnderWay(draft.into()))
}

pub fn stuck(delay: &str, cause: &Draft) -> Draft {
    let summary = format!("Preemption is stuck: {delay}. {}", cause.summary());
    Draft::new(cause.reason().clone(), summary, &["stuck preemption"]).advise(STUCK)
}
