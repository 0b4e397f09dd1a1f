//! Events of other components.

use jiff::Timestamp;
use k8s_openapi::{api::core::v1 as core, apimachinery::pkg::apis::meta::v1::ObjectMeta};
use serde::Deserialize;

use super::{slim_meta, time};
use crate::api::annotations::{ASKS, writer};

/// An Event as core/v1 or events.k8s.io/v1 serves it.
#[derive(Clone, Debug, Default, Deserialize, kube::Resource)]
#[resource(inherit = core::Event)]
#[serde(default, rename_all = "camelCase")]
pub struct Event {
    #[serde(deserialize_with = "slim_meta")]
    pub metadata: ObjectMeta,
    #[serde(alias = "regarding")]
    pub involved_object: InvolvedObject,
    pub reason: String,
    #[serde(alias = "note")]
    pub message: String,
    #[serde(alias = "reportingController")]
    pub reporting_component: String,
    #[serde(alias = "deprecatedCount")]
    count: Option<u32>,
    #[serde(alias = "deprecatedFirstTimestamp", deserialize_with = "time")]
    first_timestamp: Option<Timestamp>,
    #[serde(alias = "deprecatedLastTimestamp", deserialize_with = "time")]
    last_timestamp: Option<Timestamp>,
    #[serde(deserialize_with = "time")]
    event_time: Option<Timestamp>,
    series: Option<Series>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct InvolvedObject {
    pub kind: String,
    pub name: String,
    pub uid: String,
    pub field_path: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Series {
    count: u32,
    #[serde(deserialize_with = "time")]
    last_observed_time: Option<Timestamp>,
}

/// An Event by which one install of crashlens asks for another, or answers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RollCall {
    pub namespace: String,
    pub by: String,
    pub asks: Option<String>,
    pub at: Timestamp,
}

impl RollCall {
    /// Not that of our other Events, which the watch leaves out.
    pub const CONTROLLER: &str = "crashlens.dev/install";
}

impl Event {
    pub fn roll_call(&self) -> Option<RollCall> {
        let meta =
            Some(&self.metadata).filter(|_| self.reporting_component == RollCall::CONTROLLER)?;
        Some(RollCall {
            namespace: meta.namespace.clone()?,
            by: writer(meta)?.to_owned(),
            asks: meta.annotations.as_ref()?.get(ASKS).cloned(),
            at: meta.creation_timestamp.as_ref()?.0,
        })
    }
}

/// What is kept of an Event.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EventRecord {
    pub event_name: String,
    /// Of the object concerned. Empty where the sender left it out.
    pub uid: String,
    pub container: Option<String>,
    pub reason: String,
    pub message: String,
    pub count: u32,
    pub first: Timestamp,
    pub last: Timestamp,
}

impl EventRecord {
    const MAX_MESSAGE_BYTES: usize = 4096;

    /// Whether it is about this object, and not an earlier one of the same name.
    pub fn concerns(&self, uid: &str) -> bool {
        self.uid == uid || self.uid.is_empty() || uid.is_empty()
    }

    /// Whether it can explain why a running pod is not Ready.
    pub fn explains_unreadiness(&self) -> bool {
        ["Unhealthy", "NodeNotReady"].contains(&&*self.reason)
    }

    pub fn tells_of_a_missed_run(&self) -> bool {
        matches!(
            self.reason.as_str(),
            "JobAlreadyActive"
                | "MissSchedule"
                | "UnknownTimeZone"
                | "UnparseableSchedule"
                | "InvalidSchedule"
                | "FailedNeedsStart"
        )
    }

    /// Whether it can explain why a running container was ended.
    pub fn explains_an_ending(&self) -> bool {
        match self.reason.as_str() {
            "Unhealthy" => !self.message.starts_with("Readiness"),
            "Killing" => !self.message.starts_with("Stopping container"),
            "FailedPostStartHook" | "SandboxChanged" => true,
            _ => false,
        }
    }
}

impl From<Event> for EventRecord {
    fn from(event: Event) -> Self {
        let created = event.metadata.creation_timestamp.map(|time| time.0);
        let first = event
            .first_timestamp
            .or(event.event_time)
            .or(created)
            .unwrap_or_default();
        let series = event.series.unwrap_or_default();
        let path = &event.involved_object.field_path;
        let container = path
            .split_once('{')
            .and_then(|(_, rest)| rest.strip_suffix('}'));
        let message = event
            .message
            .trim_start_matches("(combined from similar events): ");
        // Cut at a space, so that no part of a secret is left in a form that redaction can't know.
        let message = match message.floor_char_boundary(Self::MAX_MESSAGE_BYTES) {
            end if end == message.len() => message,
            end => message[..end]
                .rsplit_once(' ')
                .map_or("", |(words, _)| words),
        };
        Self {
            event_name: event.metadata.name.unwrap_or_default(),
            container: container.map(str::to_owned),
            uid: event.involved_object.uid,
            reason: event.reason,
            message: message.to_owned(),
            count: series.count.max(event.count.unwrap_or(1)),
            first,
            last: series
                .last_observed_time
                .max(event.last_timestamp)
                .unwrap_or(first),
        }
    }
}
