//! What Cluster Autoscaler and Karpenter say they are doing for a pod.

use jiff::Timestamp;

use crate::{
    api::Reason,
    diagnose::pending::{
        Draft, Inquiry, Surroundings,
        words::{between, has_any},
    },
    model::{NodeFacts, Note, after},
};

pub enum ScaleUp {
    None,
    /// With the time of the first announcement.
    UnderWay(Box<Draft>, Timestamp),
    Overdue,
}

fn is_announcement(note: &Note, around: &Surroundings<'_>) -> bool {
    match note.message.split_once("should schedule on") {
        Some((_, targets)) if note.reason == "Nominated" => is_new_node(targets, around),
        _ => note.reason == "TriggeredScaleUp",
    }
}

/// Karpenter nominates the nodes that it has, too. It writes `nodeclaim/a`, `node/b` or both,
/// as they exist (`NominatePodEvent`).
fn is_new_node(targets: &str, around: &Surroundings<'_>) -> bool {
    let mut words = targets.split([' ', ',']);
    let Some(name) = words.find_map(|word| word.strip_prefix("node/")) else {
        return true;
    };
    let is_starting = |node: &NodeFacts| {
        node.labels.get("karpenter.sh/initialized").is_none()
            && (node.is_down || !node.taints.is_empty())
    };
    targets.contains("nodeclaim/")
        && (around.nodes).is_some_and(|nodes| nodes.get(name).is_none_or(is_starting))
}

pub fn is_refusal(note: &Note) -> bool {
    match note.reason.as_str() {
        "NotTriggerScaleUp" | "FailedScaleUp" => true,
        // Karpenter borrows the scheduler's reason.
        "FailedScheduling" => has_any(&note.message, &["Failed to schedule pod,"]),
        _ => false,
    }
}

pub fn progress(inquiry: &mut Inquiry<'_>) -> ScaleUp {
    let (known, around) = (inquiry.known(None), inquiry.around);
    let is_announcement = |note: &Note| is_announcement(note, around);
    // An autoscaler that keeps trying must not restart the clock each time its old Events expire.
    if known.is_some_and(|known| known.reason == Reason::ScaleUpFailed) {
        return ScaleUp::Overdue;
    }
    let known = known.filter(|known| known.reason == Reason::AwaitingScaleUp);
    let announcements = inquiry.notes.iter().filter(|note| is_announcement(note));
    let times = announcements
        .map(|note| note.first)
        .chain(known.and_then(|known| known.since));
    let Some(announced) = times.min() else {
        return ScaleUp::None;
    };
    if !inquiry.is_before(after(announced, inquiry.policy.scale_up_timeout)) {
        return ScaleUp::Overdue;
    }
    match (
        inquiry.latest(|note| is_announcement(note) || is_refusal(note)),
        known,
    ) {
        (Some(note), _) if is_announcement(note) => {
            ScaleUp::UnderWay(under_way(note).into(), announced)
        }
        (None, Some(known)) => ScaleUp::UnderWay(Draft::recalled(known).into(), announced),
        _ => ScaleUp::None,
    }
}

fn under_way(note: &Note) -> Draft {
    let summary = match (note.reason.as_str(), between(&note.message, "[{", "}")) {
        ("Nominated", _) => "Karpenter is bringing up a node for the pod".to_owned(),
        // A group on GKE is a URL.
        (_, Some(group)) => format!(
            "Cluster Autoscaler is adding a node: {}",
            group.rsplit('/').next().unwrap_or(group)
        ),
        (_, None) => "Cluster Autoscaler is adding a node".to_owned(),
    };
    Draft::new(Reason::AwaitingScaleUp, summary, &[]).quote(&note.message)
}

pub fn overdue(cause: &Draft, inquiry: &Inquiry<'_>) -> Draft {
    let timeout = inquiry.policy.scale_up_timeout;
    let summary = format!(
        "A scale-up was announced, but no node took the pod within {timeout:#}. {}",
        cause.summary()
    );
    let announcement = inquiry.latest(|note| is_announcement(note, inquiry.around));
    Draft::new(Reason::ScaleUpFailed, summary, &[])
        .quote_all(announcement.map(|note| &note.message))
}
