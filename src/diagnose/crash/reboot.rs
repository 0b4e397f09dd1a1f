//! Instances that went down with their node.

use jiff::{SignedDuration, Timestamp};

use crate::model::{EventRecord, Role, Termination, after};

/// What Docker and CRI-O record for a process that a reboot took, and what many programs exit with.
const AMBIGUOUS_EXIT_CODE: i32 = 255;
/// Between the records of one reboot.
const SKEW: SignedDuration = SignedDuration::from_secs(10);
/// Within this time of a start, a pod's containers and conditions change together anyway.
const SETTLING: SignedDuration = SignedDuration::from_mins(1);

/// Whether the runtime says so, or the exit code allows it and a second sign agrees.
pub fn went_down_with_node(termination: &Termination<'_>, events: &[&EventRecord]) -> bool {
    termination.vanished()
        || termination.ended.exit_code == AMBIGUOUS_EXIT_CODE
            && termination.ended.reason == "Error"
            && (lost_its_sandbox(termination, events) || all_ended_at_once(termination))
}

/// A program's exit leaves the sandbox alone.
fn lost_its_sandbox(termination: &Termination<'_>, events: &[&EventRecord]) -> bool {
    let Some(end) = termination.ended.finished_at else {
        return false;
    };
    let is_at_its_end = |time: Timestamp| {
        termination
            .ended
            .started_at
            .is_none_or(|start| start < time)
            && after(end, -SKEW) <= time
            && (termination.restarted_at()).is_none_or(|next| time <= after(next, SKEW))
    };
    let changes = events
        .iter()
        .filter(|event| event.reason == "SandboxChanged");
    // The condition outlasts the Event.
    let sandbox = termination
        .pod
        .status
        .condition("PodReadyToStartContainers");
    let flip = sandbox.filter(|_| had_settled(termination) && !termination.is_for_good());
    changes
        .flat_map(|event| [event.first, event.last])
        .chain(flip.and_then(|flip| flip.last_transition_time))
        .any(is_at_its_end)
}

fn all_ended_at_once(termination: &Termination<'_>) -> bool {
    let is_alike = |other: &Termination<'_>| {
        let times = other.ended.finished_at.zip(termination.ended.finished_at);
        other.role != Role::Init
            && other.ended.exit_code == AMBIGUOUS_EXIT_CODE
            && had_settled(other)
            && times.is_some_and(|(a, b)| a.duration_since(b).abs() <= SKEW)
    };
    let lasting = (termination.pod.containers()).filter(|(role, ..)| *role != Role::Init);
    let alike = termination.pod.terminations().filter(is_alike).count();
    alike > 1 && alike == lasting.count()
}

fn had_settled(termination: &Termination<'_>) -> bool {
    termination
        .lifetime()
        .is_none_or(|lifetime| lifetime >= SETTLING)
}
