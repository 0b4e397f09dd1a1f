//! Why a container of a scheduled pod has not started.

mod config;
mod device;
mod image;
mod mount;
mod pull_rules;
mod runtime;
mod sandbox;

use jiff::{SignedDuration, Timestamp};

pub use runtime::start_error;

use super::{Draft, PendingCheck, scheduling_time, storage, words::gist};
use crate::{
    api::{Confidence, Group, Reason},
    model::{Container, ContainerStatus, Pod, Role, after},
};

/// A healthy start can take this long without a word, however short `pending.after` is.
const QUIET_START: SignedDuration = SignedDuration::from_mins(1);

/// The kubelet reports no progress within a pull. By then its Event expires too.
const LONGEST_PULL: SignedDuration = SignedDuration::from_hours(1);

const SILENT: &str = "Read the kubelet's log on the node. Events expire after an hour and are rate-limited; deleting the pod gives fresh ones.";

/// Why a kubelet refuses a pod, besides `OutOfcpu` and the like. Before 1.24 only these tell.
const REJECTIONS: &[&str] = &[
    "NodeAffinity",
    "MatchNodeSelector",
    "NodePorts",
    "PodFitsHostPorts",
    "UnexpectedAdmissionError",
    "TopologyAffinityError",
    "SysctlForbidden",
    "AppArmor",
];

pub(super) fn diagnose(pod: &Pod, check: &mut PendingCheck<'_>) {
    let mut since = scheduling_time(pod).unwrap_or(check.now);
    let mut has_cause = false;
    for (role, container, status) in pod.containers() {
        let Some(status) = status else { continue };
        if let Some(draft) = container_cause(pod, container, status, check) {
            has_cause = true;
            let died = status
                .last_state
                .terminated
                .as_ref()
                .and_then(|ended| ended.finished_at);
            let since = died.map_or(since, |died| died.max(since));
            if !check.is_early(since) {
                check.report(draft, Some(&container.name), since);
            }
        }
        // The time spent waiting for an init container is not time stuck.
        let done = status
            .state
            .terminated
            .as_ref()
            .filter(|_| role == Role::Init);
        since = done
            .and_then(|ended| ended.finished_at)
            .map_or(since, |done| done.max(since));
    }
    if !has_cause
        && is_untouched(pod)
        && !check.is_early(since)
        && let Some(draft) = pod_cause(pod, since, check)
    {
        check.report(draft, None, since);
    }
}

fn container_cause(
    pod: &Pod,
    container: &Container,
    status: &ContainerStatus,
    check: &PendingCheck<'_>,
) -> Option<Draft> {
    let waiting = status.state.waiting.as_ref()?;
    match waiting.reason.as_str() {
        state if image::STATES.contains(&state) => {
            image::pull_failure(pod, container, waiting, check)
        }
        // The failed start is on record as an instance that died, and is diagnosed as a crash.
        "RunContainerError" if status.last_state.terminated.is_some() => None,
        "CreateContainerConfigError"
        | "CreateContainerError"
        | "RunContainerError"
        | "PreCreateHookError"
        | "PreStartHookError" => Some(runtime::failure(
            &waiting.message,
            &container.name,
            check.policy,
        )),
        _ => None,
    }
}

/// Whether the kubelet has yet to get as far as any container.
fn is_untouched(pod: &Pod) -> bool {
    let is_unborn = |status: &ContainerStatus| {
        let waiting = status
            .state
            .waiting
            .as_ref()
            .map(|waiting| waiting.reason.as_str());
        matches!(waiting, Some("ContainerCreating" | "PodInitializing"))
    };
    !pod.status.phase.is_empty()
        && pod.status.containers().all(is_unborn)
        && (pod.status.phase == "Pending" || pod.status.containers().next().is_some())
}

/// The kubelet mounts the volumes, then makes the sandbox, then pulls. It tells of the first two
/// only in Events, so a failure counts only until a later step is heard of.
fn pod_cause(pod: &Pod, since: Timestamp, check: &mut PendingCheck<'_>) -> Option<Draft> {
    let cluster = check.cluster;
    let name = pod.spec.node_name.as_deref();
    let node = name.unwrap_or("its node");
    let is_removed = |name| cluster.nodes.is_some_and(|nodes| !nodes.contains_key(name));
    // The pod garbage collector is about to delete it, and nothing is to take its place.
    if pod.belongs_to_node() && name.is_some_and(is_removed) {
        return None;
    }
    if name.is_some_and(|name| cluster.node_is_lost(name))
        && pod.status.containers().next().is_none()
    {
        let summary = format!("Assigned to {node}, which is not ready or doesn't exist");
        return Some(Draft::new(Reason::NodeLost, summary, &["never started"]).advise(
            "Repair the node, or delete the pod so that its replacement is scheduled elsewhere.",
        ));
    }
    // A pod that sets nodeName has bypassed the scheduler's check of its claims.
    if let Some(fault) = cluster
        .claims
        .iter()
        .find_map(|claim| storage::claim_fault(claim, check))
    {
        return Some(fault);
    }
    let is_progress = |reason: &str| ["Pulling", "Pulled", "Created", "Started"].contains(&reason);
    let latest = check.latest(|event| {
        let reason = event.reason.as_str();
        is_progress(reason)
            || reason == device::EVENT
            || sandbox::EVENTS.contains(&reason)
            || mount::EVENTS.contains(&reason)
    });
    // Not one from before the pod was scheduled.
    let known = check.known(None).filter(|known| {
        matches!(
            known.reason,
            Reason::VolumeAttachFailed | Reason::VolumeMountFailed
        ) || device::is_failure(known)
            || matches!(known.reason.group(), Group::Starting | Group::Log)
                && known.reason != Reason::Unknown
    });
    let cause = match latest {
        Some(event) if is_progress(&event.reason) => {
            let is_recent = check.is_before(after(event.last, LONGEST_PULL));
            let summary = format!(
                "The kubelet of {node} has said nothing for an hour since it began on the images"
            );
            return (!is_recent).then(|| unexplained(summary).quote(&event.message));
        }
        Some(event) if sandbox::EVENTS.contains(&event.reason.as_str()) => {
            Some(sandbox::failure(&event.message, node, check.policy))
        }
        Some(event) if event.reason == device::EVENT => {
            Some(device::failure(pod, &event.message, node, check.policy))
        }
        Some(_) => mount::failure(pod, known, check),
        None => known.map(Draft::recalled),
    };
    let cause = cause.or_else(|| {
        let restart = check.latest(|event| event.reason == "SandboxChanged" && event.count > 1)?;
        Some(sandbox::keeps_dying(&restart.message, node))
    });
    cause.or_else(|| {
        let summary = match pod.status.containers().next() {
            Some(_) => format!(
                "The kubelet of {node} has not created its containers, and no Event says why"
            ),
            None => format!("The kubelet of {node} has not picked up the pod"),
        };
        (!check.is_before(after(since, QUIET_START))).then(|| unexplained(summary))
    })
}

fn unexplained(summary: String) -> Draft {
    Draft::new(Reason::Unknown, summary, &["not started"])
        .advise(SILENT)
        .at_most(Confidence::Low)
}

/// For a Failed pod that its kubelet never admitted.
pub(super) fn diagnose_rejection(pod: &Pod, check: &mut PendingCheck<'_>) {
    let (code, message) = (pod.status.reason.as_str(), pod.status.message.as_str());
    let stated = message.strip_prefix("Pod was rejected: ");
    if stated.is_none() && !code.starts_with("OutOf") && !REJECTIONS.contains(&code) {
        return;
    }
    let since = pod.status.start_time.or(pod.created()).unwrap_or(check.now);
    if check.is_before(after(since, check.policy.restart_window)) {
        let node = pod.spec.node_name.as_deref().unwrap_or("its node");
        let why = gist(stated.unwrap_or(message), check.policy);
        let summary = format!("The kubelet of {node} refused the pod ({code}): {why}");
        check.report(
            Draft::new(Reason::KubeletRejected, summary, &[code]).quote(message),
            None,
            since,
        );
    }
}
