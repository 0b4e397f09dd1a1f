//! A workload whose pods the API server refuses to create.

use super::{
    Diagnosis,
    checks::{Check, CheckInputs, Checked},
    pending::{
        Draft,
        words::{MessageRule, first_rule},
    },
};
use crate::{
    api::{Finding, Reason, Symptom, Workload},
    cache::{Cache, Name, ObjectKey},
    model::{Controller, EventRecord},
    policy::Policy,
};

pub static CHECK: Check = Check {
    candidates,
    diagnose,
    is_watched: false,
    is_explained: true,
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

fn candidates(cache: &Cache, kind: &str) -> Vec<Name> {
    let controllers = cache.controllers();
    let short = controllers.filter(|(key, it)| key.kind == kind && it.detail.is_some());
    let short = short.map(|(key, _)| Name::new(&key.namespace, &key.name));
    let unseen = cache
        .events
        .objects(kind)
        .filter(|_| !cache.is_listed(kind));
    let unseen = unseen.map(|(namespace, name)| Name::new(namespace, name));
    short.chain(unseen).collect()
}

fn diagnose(inputs: &CheckInputs<'_>, key: &ObjectKey) -> Option<Checked> {
    let (cache, namespace) = (inputs.cache, &*key.namespace);
    let record = cache.controller(key.kind, namespace, &key.name);
    let controller = record.and_then(|record| record.detail.as_deref());
    if controller.is_none() && cache.is_listed(key.kind) {
        return None;
    }
    let uid = controller.and_then(|it| it.metadata.uid.clone());
    let uid = uid.unwrap_or_default();
    let labels = record.map(|it| it.pod_labels.clone()).unwrap_or_default();
    let policy = (inputs.policy_for)(namespace, &labels);
    let events = cache.events.about(key.kind, namespace, &key.name, &uid);
    let findings = Vec::from_iter(creation_rejected(controller, &events, &policy));
    let workload = record.map(|record| record.workload.clone());
    Some(Checked {
        uid,
        workload: workload.unwrap_or_else(|| Workload::new(key.kind, &key.name)),
        labels,
        policy,
        diagnosis: Diagnosis {
            findings,
            ..Diagnosis::default()
        },
    })
}

/// `events` are the controller's Events, oldest first; they must do where it can't be read itself.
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
