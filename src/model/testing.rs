//! Builders for the tests of diagnoses.

use jiff::{SignedDuration, Timestamp};
use serde_json::Value;

use super::{EventRecord, Pod};

pub fn now() -> Timestamp {
    "2026-03-14T12:00:00Z".parse().unwrap()
}

pub fn ago(seconds: i64) -> Timestamp {
    now() - SignedDuration::from_secs(seconds)
}

pub fn pod(json: Value) -> Pod {
    serde_json::from_value(json).unwrap()
}

/// An Event about the container `app`.
pub fn event(reason: &str, message: &str, seconds_ago: i64) -> EventRecord {
    EventRecord {
        container: Some("app".into()),
        reason: reason.into(),
        message: message.into(),
        count: 1,
        first: ago(seconds_ago),
        last: ago(seconds_ago),
        ..EventRecord::default()
    }
}
