//! Deletes the Events whose log text is no longer allowed, since a note can't be edited. Those of
//! pods that are still in trouble are then made anew.

use k8s_openapi::api::events::v1::Event;
use kube::{Client, ResourceExt, api::ListParams};
use parking_lot::RwLock;

use super::queue::Outcome;
use crate::{
    api::{CONTROLLER, EvidenceLevel, annotations::writer},
    cache::{Cache, ObjectKey, Scope},
    diagnose::stored,
    logs,
    model::earliest,
    policy::Policy,
    sinks::{
        self, Write, Writer, Written,
        events::{NO_LOG_TEXT, RECOVERED, REDACTION_LABEL},
    },
    source::retry::retrying,
};

fn pod_of(event: &Event) -> &str {
    let about = event.regarding.as_ref();
    about.and_then(|it| it.name.as_deref()).unwrap_or_default()
}

fn plan(event: &Event, namespace: &str, cache: &Cache) -> Option<Write> {
    let note = event.note.as_deref().unwrap_or_default();
    let reason = event.reason.as_deref().filter(|it| *it != RECOVERED)?;
    let redaction = match event.labels().get(REDACTION_LABEL) {
        Some(revision) => revision,
        None => stored::may_quote_a_program(&reason.into(), note).then_some("")?,
    };
    let forbids = |policy: &Policy| {
        policy.evidence < EvidenceLevel::Everywhere
            || policy.redactor.clean(note) != note
            || !redaction.starts_with(logs::GENERATION)
    };
    let pod = cache.pods.records.get(namespace, pod_of(event));
    let must_go = match pod.map(|pod| cache.policies.resolve(namespace, &pod.labels)) {
        // A pattern can need more of the line than the note kept, so any new one counts.
        Some(policy) => {
            forbids(&policy) || policy.writes.events && policy.redaction_revision != redaction
        }
        None => forbids(&cache.policies.strictest(namespace)),
    };
    let is_watched = !cache.pods.excluded_namespaces.contains(namespace);
    (must_go && is_watched).then(|| Write::DeleteEvent {
        name: event.name_any(),
        writer: writer(&event.metadata).map(str::to_owned),
    })
}

/// In one namespace, or for `None` in all. `on_deleted` gets the Event's pod.
pub async fn reconcile(
    scope: Option<&str>,
    client: &Client,
    cache: &RwLock<Cache>,
    writer: &Writer,
    on_deleted: impl Fn(ObjectKey),
) -> Outcome {
    let events = k8s_openapi::NamespaceResourceScope::api::<Event>(retrying(client, drop), scope);
    let mut params = ListParams::default()
        .fields(&format!("reportingController={CONTROLLER}"))
        .labels(&format!("{REDACTION_LABEL}!={NO_LOG_TEXT}"))
        .limit(200);
    let failed = |error| (writer.warnings).failed("list", "events.events.k8s.io", &error);
    let mut recheck_at = None;
    while let Some(page) = sinks::send(events.list(&params)).await.map_err(failed)? {
        for event in &page.items {
            let namespace = event.namespace().unwrap_or_default();
            let Some(write) = plan(event, &namespace, &cache.read()) else {
                continue;
            };
            match writer.apply(&namespace, &write).await? {
                Written::Deferred(until) => recheck_at = earliest([recheck_at, Some(until)]),
                _ => {
                    let pod = cache.read().pods.key(&namespace, pod_of(event));
                    pod.into_iter().for_each(&on_deleted);
                }
            }
        }
        params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
        if params.continue_token.is_none() {
            break;
        }
    }
    Ok(recheck_at)
}
