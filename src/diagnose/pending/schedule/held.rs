//! Pods that a working scheduler holds without a verdict.

use jiff::{SignedDuration, Timestamp};

use crate::{
    api::{Confidence, Reason},
    diagnose::pending::{Draft, PendingCheck, scheduling_time},
    model::{Pod, after},
};

/// The scheduler's longest wait at Permit. For a device it waits 10 minutes (KEP-5007).
const LONGEST_BINDING: SignedDuration = SignedDuration::from_mins(15);

const AWAITS_DEVICE: &str = "BindingConditionsPending";

const OVERDUE: &str = "The scheduler should have bound the pod or given a verdict by now. Check that it is running, and read its log for the plugin that waits: for a gang, a volume or a device.";

pub fn reason(pod: &Pod, since: Timestamp, check: &mut PendingCheck<'_>) -> Option<Draft> {
    binding(pod, since, check).or_else(|| gang(pod))
}

/// A refusal stays in the status until the binding, also once a later attempt has found a node.
pub fn outdates_verdict(pod: &Pod, check: &PendingCheck<'_>) -> bool {
    let latest =
        check.latest(|event| [AWAITS_DEVICE, "FailedScheduling"].contains(&&*event.reason));
    latest.is_some_and(|event| {
        event.reason == AWAITS_DEVICE
            && Some(event.last) > scheduling_time(pod)
            && check.now < after(event.last, LONGEST_BINDING)
    })
}

/// The scheduler nominates the pod before a binding that may take long (KEP-5278).
fn binding(pod: &Pod, since: Timestamp, check: &mut PendingCheck<'_>) -> Option<Draft> {
    let nominated = pod.status.nominated_node_name.as_deref();
    let nominated = nominated.filter(|node| !node.is_empty());
    let device = check.latest(|event| event.reason == AWAITS_DEVICE);
    if nominated.is_none() && device.is_none() {
        return None;
    }
    let node = nominated.unwrap_or("a node");
    let began = (check.cluster.milestones.preemption_moved)
        .max(device.map(|event| event.last))
        .unwrap_or(since);
    let draft = if check.is_before(after(began, LONGEST_BINDING)) {
        let awaited = match device {
            Some(_) => "its device is ready",
            None if pod.spec.scheduling_group.is_some() => "its pod group has room",
            None => "its volumes, devices and plugins are ready",
        };
        let summary = format!("The scheduler has chosen {node}, and binds the pod when {awaited}");
        Draft::new(Reason::AwaitingBinding, summary, &[])
    } else {
        let summary = format!("The scheduler has chosen {node}, but has not bound the pod to it");
        Draft::new(Reason::Unschedulable, summary, &["not bound"])
            .advise(OVERDUE)
            .at_most(Confidence::Medium)
    };
    let draft = draft.quote_all(device.map(|event| &event.message));
    Some(draft.quote_all(nominated.map(|node| format!("nominatedNodeName: {node}"))))
}

/// A gang's pods don't enter the queue until the group exists and has enough of them (KEP-4671).
fn gang(pod: &Pod) -> Option<Draft> {
    let group = &pod.spec.scheduling_group.as_ref()?.pod_group_name;
    let summary = format!(
        "The scheduler has not tried the pod, as happens until its pod group {group} exists and has enough pods"
    );
    Some(Draft::new(Reason::AwaitingPodGroup, summary, &[]).at_most(Confidence::Medium))
}

/// For a described pod without an Event of the scheduler's.
pub fn out_of_sight(hidden: &str) -> Draft {
    let summary = format!(
        "It isn't scheduled, and no Event says why. kubectl describe doesn't show {hidden}"
    );
    Draft::new(Reason::Unknown, summary, &["not scheduled"])
        .advise("Give explain -f the output of kubectl get pod -o yaml, which shows them. Check too that the scheduler is running.")
        .at_most(Confidence::Low)
}
