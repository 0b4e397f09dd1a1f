//! Why a volume can't be attached or mounted.

use jiff::SignedDuration;

use super::config::missing_source;
use crate::{
    api::{Confidence, Finding, Reason},
    diagnose::pending::{
        Draft, PendingCheck, storage,
        words::{MessageRule, between, first_rule, gist, has_any, list, pods},
    },
    model::{EventRecord, Pod},
};

pub const EVENTS: &[&str] = &["FailedMount", "FailedAttachVolume", "FailedMapVolume"];

/// The kubelet retries each volume at least this often, so an older failure may be over.
const RETRY: SignedDuration = SignedDuration::from_mins(3);

const MULTI_ATTACH: &str = "A ReadWriteOnce volume serves one node at a time. Stop the other pod; a Deployment on such a volume needs the Recreate strategy. If the other node is dead, taint it node.kubernetes.io/out-of-service.";

const RULES: &[MessageRule] = &[
    MessageRule {
        id: "driver",
        reason: Reason::VolumeMountFailed,
        says: "",
        phrases: &["not found in the list of registered csi drivers"],
        advice: "Check that the CSI driver is installed, and that its DaemonSet has a running pod on this node.",
    },
    MessageRule {
        id: "helper",
        reason: Reason::VolumeMountFailed,
        says: "the node lacks the mount helper for its filesystem",
        phrases: &["helper program", "unknown filesystem type"],
        advice: "Install the filesystem's client on the node, such as nfs-common or cifs-utils. If it is there, check the mount options and the filesystem itself.",
    },
    MessageRule {
        id: "host-path",
        reason: Reason::VolumeMountFailed,
        says: "",
        phrases: &["hostpath type check failed"],
        advice: "Create the path on the node, correct the hostPath's type, or keep the pod on nodes that have it.",
    },
    MessageRule {
        id: "api",
        reason: Reason::VolumeMountFailed,
        says: "",
        phrases: &[
            "failed to sync … cache",
            "failed to fetch token",
            "\" not registered",
        ],
        advice: "The kubelet could not get the volume's content from the API server. That usually passes; if not, check the node's connection to it and restart the kubelet.",
    },
    MessageRule {
        id: "attach",
        reason: Reason::VolumeAttachFailed,
        says: "",
        advice: "",
        phrases: &[
            "attachvolume.",
            "failed to attach volume",
            "waitforattach failed",
            "not attached according to node status",
        ],
    },
];

/// `known` is the last finding, which stands unless an Event says more than that time ran out.
pub fn failure(pod: &Pod, known: Option<&Finding>, check: &PendingCheck<'_>) -> Option<Draft> {
    let failures = check
        .events
        .iter()
        .copied()
        .filter(|event| EVENTS.contains(&event.reason.as_str()));
    let (timeouts, mut errors): (Vec<&EventRecord>, Vec<&EventRecord>) = failures
        .filter(|event| !was_overcome(event, check))
        .partition(|event| is_timeout(&event.message));
    let Some(newest) = errors.last().map(|event| event.last) else {
        let timeout = timeouts.last()?;
        return Some(known.map_or_else(|| timed_out(pod, &timeout.message), Draft::recalled));
    };
    // Several volumes can fail in turn; whichever is named must stay the same.
    errors.retain(|event| newest.duration_since(event.last) <= RETRY);
    errors.sort_by_key(|event| {
        (
            event.reason != "FailedAttachVolume",
            volume_in(&event.message),
            std::cmp::Reverse(event.last),
        )
    });
    errors.dedup_by_key(|event| volume_in(&event.message));
    let (first, others) = errors.split_first()?;
    let draft = describe(pod, first, check).quote(&first.message);
    Some(draft.quote_all(others.iter().map(|event| &event.message)))
}

fn volume_in(message: &str) -> Option<&str> {
    between(message, "volume \"", "\"")
}

fn is_timeout(message: &str) -> bool {
    message.contains("unmounted volumes=")
        && has_any(
            message,
            &[
                "timed out waiting",
                "timeout expired",
                "deadline exceeded",
                "context canceled",
            ],
        )
        && !message.contains("error processing PVC")
}

fn was_overcome(failure: &EventRecord, check: &PendingCheck<'_>) -> bool {
    let success = check.latest(|event| {
        event.reason == "SuccessfulAttachVolume"
            && volume_in(&event.message) == volume_in(&failure.message)
    });
    failure.reason == "FailedAttachVolume"
        && success.is_some_and(|event| event.last >= failure.last)
}

/// Events give a volume's name in the pod, or that of the PersistentVolume.
fn claim_of(pod: &Pod, volume: &str, check: &PendingCheck<'_>) -> Option<String> {
    let is_bound_to_it = |claim: &str| {
        check
            .cluster
            .claim(claim)
            .is_some_and(|claim| claim.facts.volume.as_deref() == Some(volume))
    };
    let mut claims = pod.claims();
    let found = claims.find(|(declared, claim)| declared.name == volume || is_bound_to_it(claim));
    found.map(|(_, claim)| claim)
}

fn describe(pod: &Pod, event: &EventRecord, check: &PendingCheck<'_>) -> Draft {
    let message = event.message.as_str();
    if let Some(draft) = missing_source(message).or_else(|| unusable_claim(pod, message, check)) {
        return draft;
    }
    let volume = volume_in(message).unwrap_or_default();
    let claim = claim_of(pod, volume, check);
    let subject = match (&claim, volume) {
        (Some(claim), _) => format!("the volume of claim {claim}"),
        (None, "") => "a volume".to_owned(),
        (None, _) => format!("volume {volume}"),
    };
    // Generated names, of volumes and of the token's volume, vary by replica.
    let family = claim
        .as_deref()
        .map_or("", |claim| storage::family(pod, claim));
    let draft = if message.contains("Multi-Attach") {
        let summary = format!(
            "Can't attach {subject}: {}",
            holder(pod, claim.as_deref(), message, check)
        );
        Draft::new(
            Reason::VolumeAttachFailed,
            summary,
            &[family, "multi-attach"],
        )
        .advise(MULTI_ATTACH)
    } else {
        let rule = first_rule(RULES, message);
        let (reason, verb) = match rule {
            _ if event.reason == "FailedAttachVolume" => (Reason::VolumeAttachFailed, "attach"),
            Some(rule) if rule.reason == Reason::VolumeAttachFailed => {
                (Reason::VolumeAttachFailed, "attach")
            }
            _ => (Reason::VolumeMountFailed, "mount"),
        };
        let error = message
            .split_once("\" : ")
            .map_or(message, |(_, error)| error);
        // Of a failed mount command, only the output tells.
        let error = error
            .rsplit("Output: ")
            .find(|part| !part.trim().is_empty())
            .unwrap_or(error);
        let why = rule.map_or_else(
            || gist(error, check.policy),
            |rule| rule.why(error, check.policy),
        );
        let summary = format!("Can't {verb} {subject}: {why}");
        Draft::new(reason, summary, &[family]).advise(rule.map_or("", |rule| rule.advice))
    };
    claim.as_deref().into_iter().fold(draft, Draft::on_claim)
}

/// `error processing PVC NAMESPACE/NAME: …`
fn unusable_claim(pod: &Pod, message: &str, check: &PendingCheck<'_>) -> Option<Draft> {
    let (claim, error) = message
        .split_once("error processing PVC ")?
        .1
        .split_once(": ")?;
    let claim = claim.rsplit('/').next()?.trim_matches('"');
    if error.contains("being deleted") {
        Some(storage::terminating(pod, claim))
    } else if has_any(error, &["persistentvolumeclaim … not found"]) {
        Some(storage::not_found(pod, claim, check))
    } else if has_any(error, &["not bound", "non-bound"]) {
        Some(
            Draft::new(
                Reason::PvcUnbound,
                format!("Claim {claim} is not bound"),
                &[],
            )
            .on_claim(claim),
        )
    } else {
        None
    }
}

fn holder(pod: &Pod, claim: Option<&str>, message: &str, check: &PendingCheck<'_>) -> String {
    let mut users = claim
        .map(|claim| check.cluster.users(pod.namespace(), claim))
        .unwrap_or_default();
    users.retain(|(node, _)| Some(*node) != pod.spec.node_name.as_deref());
    // The controller, too, names only pods of this namespace.
    let named = message
        .split_once("used by pod(s) ")
        .map(|(_, names)| names);
    if named.is_some() {
        users.retain(|(_, user)| message.contains(&*user.name));
    }
    let nodes: std::collections::BTreeSet<_> = users.iter().map(|(node, _)| *node).collect();
    match named {
        _ if !users.is_empty() => {
            format!(
                "it is in use by {} on {}",
                pods(users.iter().map(|(_, user)| *user), pod.namespace()),
                list(nodes)
            )
        }
        Some(names) => format!("it is in use by {names}"),
        None => "it is still attached to another node".to_owned(),
    }
}

fn timed_out(pod: &Pod, message: &str) -> Draft {
    let unmounted = between(message, "unmounted volumes=[", "]").unwrap_or_default();
    let mut volumes: Vec<&str> = unmounted.split_whitespace().collect();
    volumes.sort_unstable();
    let summary = format!(
        "Timed out waiting for volume {} to be attached and mounted; no Event says why",
        list(&volumes)
    );
    let claim = pod
        .claims()
        .find(|(declared, _)| volumes.contains(&declared.name.as_str()));
    let draft = Draft::new(Reason::VolumeMountFailed, summary, &["timeout"])
        .quote(message)
        .at_most(Confidence::Medium);
    claim
        .iter()
        .fold(draft, |draft, (_, claim)| draft.on_claim(claim))
}
