//! A workload whose pods the API server refuses to create.

use super::{
    Draft,
    words::{MessageRule, first_rule},
};
use crate::{
    api::{Finding, Reason, Symptom},
    model::{Controller, EventRecord},
    policy::Policy,
};

const RULES: &[MessageRule] = &[
    MessageRule {
        id: "quota",
        reason: Reason::PodCreationRejected,
        says: "",
        phrases: &["exceeded quota", "failed quota", "insufficient quota"],
        advice: "See kubectl describe quota. Raise the quota or free some of it, and give each container the requests and limits that it covers. A rollout needs room for its surge.",
    },
    MessageRule {
        id: "pod-security",
        reason: Reason::PodCreationRejected,
        says: "",
        phrases: &["violates podsecurity", "security context constraint"],
        advice: "Set the securityContext fields that the message lists, or relax the namespace's Pod Security level.",
    },
    MessageRule {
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
    events: &[&EventRecord],
    policy: &Policy,
) -> Option<Finding> {
    let failure = events.iter().rfind(|event| event.reason == "FailedCreate");
    let is_overcome = |failure: &EventRecord| {
        events
            .iter()
            .any(|event| event.reason == "SuccessfulCreate" && event.last > failure.last)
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
    let rule = first_rule(RULES, message);
    let draft = Draft::new(
        Reason::PodCreationRejected,
        format!("Its pods can't be created: {why}"),
        &[rule.map_or("", |rule| rule.id)],
    );
    let finding = draft
        .advise(rule.map_or("", |rule| rule.advice))
        .quote(message)
        .finish(policy);
    Some(Finding {
        symptom: Some(Symptom::Pending),
        since,
        ..finding
    })
}
