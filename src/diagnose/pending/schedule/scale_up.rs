//! What Cluster Autoscaler and Karpenter say they are doing for a pod.

use jiff::Timestamp;

use crate::{
    api::Reason,
    diagnose::pending::{
        ClusterView, Draft, PendingCheck,
        words::{between, has_any},
    },
    model::{EventRecord, NodeFacts, after},
};

pub enum ScaleUp {
    None,
    /// With the time of the first announcement.
    UnderWay(Box<Draft>, Timestamp),
    Overdue,
}

fn is_announcement(event: &EventRecord, cluster: &ClusterView<'_>) -> bool {
    match event.message.split_once("should schedule on") {
        Some((_, targets)) if event.reason == "Nominated" => is_new_node(targets, cluster),
        _ => event.reason == "TriggeredScaleUp",
    }
}

/// Karpenter nominates the nodes that it has, too. It writes `nodeclaim/a`, `node/b` or both,
/// as they exist (`NominatePodEvent`).
fn is_new_node(targets: &str, cluster: &ClusterView<'_>) -> bool {
    let mut words = targets.split([' ', ',']);
    let Some(name) = words.find_map(|word| word.strip_prefix("node/")) else {
        return true;
    };
    let is_starting = |node: &NodeFacts| {
        node.labels.get("karpenter.sh/initialized").is_none()
            && (node.is_down || !node.taints.is_empty())
    };
    targets.contains("nodeclaim/")
        && (cluster.nodes).is_some_and(|nodes| nodes.get(name).is_none_or(is_starting))
}

pub fn is_refusal(event: &EventRecord) -> bool {
    match event.reason.as_str() {
        "NotTriggerScaleUp" | "FailedScaleUp" => true,
        // Karpenter borrows the scheduler's reason.
        "FailedScheduling" => has_any(&event.message, &["Failed to schedule pod,"]),
        _ => false,
    }
}

pub fn progress(check: &mut PendingCheck<'_>) -> ScaleUp {
    let (known, cluster) = (check.known(None), check.cluster);
    let is_announcement = |event: &EventRecord| is_announcement(event, cluster);
    // An autoscaler that keeps trying must not restart the clock each time its old Events expire.
    if known.is_some_and(|known| known.reason == Reason::ScaleUpFailed) {
        return ScaleUp::Overdue;
    }
    let known = known.filter(|known| known.reason == Reason::AwaitingScaleUp);
    let announcements = check.events.iter().filter(|event| is_announcement(event));
    let times = announcements
        .map(|event| event.first)
        .chain(known.and_then(|known| known.since));
    let Some(announced) = times.min() else {
        return ScaleUp::None;
    };
    if !check.is_before(after(announced, check.policy.scale_up_timeout)) {
        return ScaleUp::Overdue;
    }
    match (
        check.latest(|event| is_announcement(event) || is_refusal(event)),
        known,
    ) {
        (Some(event), _) if is_announcement(event) => {
            ScaleUp::UnderWay(under_way(event).into(), announced)
        }
        (None, Some(known)) => ScaleUp::UnderWay(Draft::recalled(known).into(), announced),
        _ => ScaleUp::None,
    }
}

fn under_way(event: &EventRecord) -> Draft {
    let summary = match (event.reason.as_str(), between(&event.message, "[{", "}")) {
        ("Nominated", _) => "Karpenter is bringing up a node for the pod".to_owned(),
        // A group on GKE is a URL.
        (_, Some(group)) => format!(
            "Cluster Autoscaler is adding a node: {}",
            group.rsplit('/').next().unwrap_or(group)
        ),
        (_, None) => "Cluster Autoscaler is adding a node".to_owned(),
    };
    Draft::new(Reason::AwaitingScaleUp, summary, &[]).quote(&event.message)
}

pub fn overdue(cause: &Draft, check: &PendingCheck<'_>) -> Draft {
    let timeout = check.policy.scale_up_timeout;
    let summary = format!(
        "A scale-up was announced, but no node took the pod within {timeout:#}. {}",
        cause.summary()
    );
    let announcement = check.latest(|event| is_announcement(event, check.cluster));
    Draft::new(Reason::ScaleUpFailed, summary, &[])
        .quote_all(announcement.map(|event| &event.message))
}
