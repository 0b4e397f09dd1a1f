//! The Events by which installs that share a namespace ask for each other, and answer.

use std::sync::atomic::{AtomicBool, Ordering};

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::{
    api::{core::v1::ObjectReference, events::v1::Event},
    apimachinery::pkg::apis::meta::v1::MicroTime,
};
use kube::{
    Api, Client, ResourceExt,
    api::{ObjectMeta, PostParams},
};
use parking_lot::Mutex;

use super::{
    installs::{Access, Installs},
    request::send,
};
use crate::{
    api::annotations::{ASKS, WRITER},
    model::{RollCall, after},
};

/// A list brings old Events too. This allows for a clock that is off.
const MAX_AGE: SignedDuration = SignedDuration::from_mins(5);

/// Who writes.
pub struct Identity {
    /// The operator's pod.
    pub instance: String,
    /// The same for all replicas that share a Lease.
    pub install: String,
}

impl Identity {
    /// A Normal Event of ours, yet to be given a name and something to say.
    pub(super) fn event(&self, controller: &str, about: ObjectReference, at: Timestamp) -> Event {
        Event {
            metadata: ObjectMeta {
                annotations: Some([(WRITER.to_owned(), self.install.clone())].into()),
                ..ObjectMeta::default()
            },
            regarding: Some(about),
            event_time: Some(MicroTime(at)),
            type_: Some("Normal".to_owned()),
            reporting_controller: Some(controller.to_owned()),
            reporting_instance: Some(self.instance.clone()),
            ..Event::default()
        }
    }
}

#[derive(Default)]
pub struct RollCalls {
    installs: Mutex<Installs>,
    /// Held while Events are sent, so that no question is asked twice.
    turn: tokio::sync::Mutex<()>,
    /// Whether the watch of Events would bring an answer.
    pub can_hear: AtomicBool,
}

impl RollCalls {
    pub(super) fn access(&self, namespace: &str, other: &str) -> Access {
        let now = Timestamp::now();
        match self.can_hear.load(Ordering::Relaxed) {
            true => self.installs.lock().access(namespace, other, now),
            false => Access::Leave(after(now, SignedDuration::from_mins(1))),
        }
    }

    /// Returns whether an answer is due.
    pub fn hear(&self, call: &RollCall, us: &Identity) -> bool {
        let (now, namespace, other) = (Timestamp::now(), &*call.namespace, &*call.by);
        if other == us.install || after(call.at, MAX_AGE) < now {
            return false;
        }
        let asks_us = call.asks.as_ref() == Some(&us.install);
        if self.installs.lock().heard(namespace, other, asks_us, now) {
            tracing::warn!(
                namespace,
                other,
                "another install of crashlens watches this namespace too; each leaves the other's \
                 writes alone. Remove one, or part them with --namespaces or --exclude-namespaces"
            );
        }
        asks_us
    }

    /// The namespaces in which an answer is due.
    pub fn unanswered(&self) -> Vec<String> {
        self.installs.lock().unanswered.iter().cloned().collect()
    }

    /// Sends the answer and the questions that are due in a namespace.
    pub(super) async fn send(
        &self,
        client: &Client,
        namespace: &str,
        us: &Identity,
    ) -> kube::Result<()> {
        let _turn = self.turn.lock().await;
        let events = Api::<Event>::namespaced(client.clone(), namespace);
        let params = PostParams::default();
        if self.installs.lock().unanswered.contains(namespace) {
            send(events.create(&params, &event(namespace, us, None))).await?;
            self.installs.lock().unanswered.remove(namespace);
        }
        let to_ask = self.installs.lock().to_ask(namespace);
        for other in to_ask {
            send(events.create(&params, &event(namespace, us, Some(&other)))).await?;
            (self.installs.lock()).asked(namespace, &other, Timestamp::now());
        }
        Ok(())
    }
}

fn event(namespace: &str, us: &Identity, asks: Option<&str>) -> Event {
    let (reason, note) = match asks {
        Some(_) => (
            "InstallSought",
            "found another's writes, and takes over unless that answers",
        ),
        None => ("InstallRunning", "is running, and keeps what it wrote"),
    };
    let about = ObjectReference {
        api_version: Some("v1".to_owned()),
        kind: Some("Namespace".to_owned()),
        name: Some(namespace.to_owned()),
        namespace: Some(namespace.to_owned()),
        ..ObjectReference::default()
    };
    let mut event = Event {
        action: Some("RollCall".to_owned()),
        reason: Some(reason.to_owned()),
        note: Some(format!("The crashlens install {} {note}.", us.install)),
        ..us.event(RollCall::CONTROLLER, about, Timestamp::now())
    };
    event.metadata.generate_name = Some("crashlens-".to_owned());
    (event.annotations_mut()).extend(asks.map(|other| (ASKS.to_owned(), other.to_owned())));
    event
}
