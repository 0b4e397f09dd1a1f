//! A workload whose pods the API server refuses to create.

use super::{
    Draft,
    words::{Sign, first_sign},
};
use crate::{
    api::{Finding, Reason, Symptom},
    model::{Controller, Note},
    policy::Policy,
};

const SIGNS: &[Sign] = &[
    Sign {
        id: "quota",
        reason: Reason::PodCreationRejected,
        says: "",
        phrases: &["exceeded quota", "failed quota", "insufficient quota"],
        advice: "See kubectl describe quota. Raise the quota or free some of it, and give each container the requests and limits that it covers. A rollout needs room for its surge.",
    },
    Sign {
        id: "pod-security",
        reason: Reason::PodCreationRejected,
        says: "",
        phrases: &["violates podsecurity", "security context constraint"],
        advice: "Set the securityContext fields that the message lists, or relax the namespace's Pod Security level.",
    },
    Sign {
        id: "webhook",
        reason: Reason::PodCreationRejected,
        says: "",
        phrases: &["failed calling webhook"],
        advice: "An admission webhook is down and its failurePolicy is Fail. Bring its Service back, or remove its configuration if it was uninstalled.",
    },
];

/// `notes` are the controller's Events, oldest first; they must do where it can't be read itself.
pub fn creation_rejected(
    controller: Option<&Controller>,
    notes: &[&Note],
    policy: &Policy,
) -> Option<Finding> {
    let failure = notes.iter().rfind(|note| note.reason == "FailedCreate");
    let is_overcome = |failure: &Note| {
        notes
            .iter()
            .any(|note| note.reason == "SuccessfulCreate" && note.last > failure.last)
    };
    let recorded = controller.and_then(Controller::replica_failure);
    let (message, since) = match (failure.filter(|failure| !is_overcome(failure)), recorded) {
        // The condition keeps the first refusal's message, even when the cause has changed.
        (Some(failure), _) => (
            &failure.message,
            recorded
                .and_then(|found| found.last_transition_time)
                .or(Some(failure.first)),
        ),
        (None, Some(recorded)) => (&recorded.message, recorded.last_transition_time),
        (None, None) => return None,
    };
    // What comes before names the pod that was refused, which differs at each attempt.
    let openings = [
        "is forbidden: ",
        "is invalid: ",
        "error: ",
        "Error creating: ",
    ];
    let cleaned = policy.redactor.clean(message);
    let why = openings
        .iter()
        .find_map(|opening| cleaned.split_once(opening))
        .map_or(&*cleaned, |(_, why)| why);
    let sign = first_sign(SIGNS, message);
    let draft = Draft::new(
        Reason::PodCreationRejected,
        format!("Its pods can't be created: {why}"),
        &[sign.map_or("", |sign| sign.id)],
    );
    let finding = draft
        .advise(sign.map_or("", |sign| sign.advice))
        .quote(message)
        .finish(policy);
    Some(Finding {
        symptom: Some(Symptom::Pending),
        since,
        ..finding
    })
}
