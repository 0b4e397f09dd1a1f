//! The Events by which installs that share a namespace ask for each other, and answer.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::{
    api::{core::v1::ObjectReference, events::v1::Event},
    apimachinery::pkg::apis::meta::v1::MicroTime,
};
use kube::{
    Api,
    api::{ObjectMeta, PostParams},
};

use super::{
    context::{Context, Failed, Outcome},
    installs::Access,
    queue::ReconcileKey,
};
use crate::{
    api::annotations::{WRITER, writer},
    cache::name_of,
    model,
    model::after,
    sinks,
};

/// Not that of our other Events, which the watch leaves out.
const CONTROLLER: &str = "crashlens.dev/install";
const ASKS: &str = "crashlens.dev/asks";
/// A list brings old Events too. This allows for a clock that is off.
const MAX_AGE: SignedDuration = SignedDuration::from_mins(5);

impl Context {
    /// Call it only for an object that needs a change, since it can cost an Event.
    pub fn access(&self, namespace: &str, writer: Option<&str>) -> Access {
        let Some(other) = writer.filter(|writer| *writer != self.events.install) else {
            return Access::Write;
        };
        let now = Timestamp::now();
        if !self.readiness.is_synced("events") {
            // An answer would go unheard.
            return Access::Leave(after(now, SignedDuration::from_mins(1)));
        }
        let mut installs = self.installs.lock();
        let access = installs.access(namespace, other, now);
        if !installs.to_ask(namespace).is_empty() {
            self.queue.push(ReconcileKey::RollCall(namespace.into()));
        }
        access
    }
}

pub fn hear(context: &Context, event: &model::Event) {
    let (meta, us) = (&event.metadata, context.events.install.as_str());
    let other =
        writer(meta).filter(|other| event.reporting_component == CONTROLLER && *other != us);
    let Some(other) = other else { return };
    let (now, (namespace, _)) = (Timestamp::now(), name_of(meta));
    if (meta.creation_timestamp.as_ref()).is_none_or(|made| after(made.0, MAX_AGE) < now) {
        return;
    }
    let asked = meta.annotations.as_ref().and_then(|all| all.get(ASKS));
    let asks_us = asked.is_some_and(|asked| asked == us);
    if (context.installs.lock()).heard(namespace, other, asks_us, now) {
        tracing::warn!(
            namespace,
            other,
            "another install of crashlens watches this namespace too; each leaves the other's \
             writes alone. Remove one, or part them with --namespaces or --exclude-namespaces"
        );
    }
    if asks_us {
        context.queue.push(ReconcileKey::RollCall(namespace.into()));
    }
}

/// Sends the answer and the questions that are due in a namespace.
pub async fn reconcile(context: &Context, namespace: &str) -> Outcome {
    if context.installs.lock().unanswered.contains(namespace) {
        send(context, namespace, None).await?;
        context.installs.lock().unanswered.remove(namespace);
    }
    let to_ask = context.installs.lock().to_ask(namespace);
    for other in to_ask {
        send(context, namespace, Some(&other)).await?;
        (context.installs.lock()).asked(namespace, &other, Timestamp::now());
    }
    Ok(None)
}

async fn send(context: &Context, namespace: &str, asks: Option<&str>) -> Result<(), Failed> {
    let us = &context.events.install;
    let mut annotations = BTreeMap::from([(WRITER.to_owned(), us.clone())]);
    annotations.extend(asks.map(|other| (ASKS.to_owned(), other.to_owned())));
    let (reason, note) = match asks {
        Some(_) => (
            "InstallSought",
            "found another's writes, and takes over unless that answers",
        ),
        None => ("InstallRunning", "is running, and keeps what it wrote"),
    };
    let event = Event {
        metadata: ObjectMeta {
            generate_name: Some("crashlens-".to_owned()),
            annotations: Some(annotations),
            ..ObjectMeta::default()
        },
        regarding: Some(ObjectReference {
            api_version: Some("v1".to_owned()),
            kind: Some("Namespace".to_owned()),
            name: Some(namespace.to_owned()),
            namespace: Some(namespace.to_owned()),
            ..ObjectReference::default()
        }),
        event_time: Some(MicroTime(Timestamp::now())),
        type_: Some("Normal".to_owned()),
        action: Some("RollCall".to_owned()),
        reason: Some(reason.to_owned()),
        note: Some(format!("The crashlens install {us} {note}.")),
        reporting_controller: Some(CONTROLLER.to_owned()),
        reporting_instance: Some(context.settings.instance.clone()),
        ..Event::default()
    };
    let events = Api::<Event>::namespaced(context.client.clone(), namespace);
    let sent = sinks::send(events.create(&PostParams::default(), &event)).await;
    sent.map(drop)
        .map_err(|error| context.failed("create", "events.events.k8s.io", &error))
}
