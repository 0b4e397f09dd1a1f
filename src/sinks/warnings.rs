//! Counts what fails, and logs it without flooding the log.

use std::{collections::HashMap, time::Duration};

use parking_lot::Mutex;
use prometheus::IntCounterVec;
use tokio::time::Instant;

use crate::{logs::Redactor, source::errors::explain_error};

const INTERVAL: Duration = Duration::from_secs(60);

/// Work that failed, and is retried after a back-off.
#[derive(Clone, Copy, Debug)]
pub struct Failed;

pub struct Warnings {
    errors: IntCounterVec,
    logged_at: Mutex<HashMap<&'static str, Instant>>,
}

impl Warnings {
    pub fn new(errors: IntCounterVec) -> Self {
        let logged_at = Mutex::default();
        Self { errors, logged_at }
    }

    pub fn count(&self, operation: &str) {
        self.errors.with_label_values(&[operation]).inc();
    }

    pub fn failed(&self, verb: &str, resource: &'static str, error: &kube::Error) -> Failed {
        self.count(resource);
        // A webhook's refusal can quote our patch, and so a log.
        let message = || Redactor::default().line(&explain_error(error, verb, resource), 600);
        self.warn(resource, message);
        Failed
    }

    /// Unless the same topic was logged in the last minute.
    pub fn warn(&self, topic: &'static str, message: impl FnOnce() -> String) {
        let (now, mut logged_at) = (Instant::now(), self.logged_at.lock());
        if (logged_at.get(topic)).is_none_or(|last| now - *last >= INTERVAL) {
            logged_at.insert(topic, now);
            tracing::warn!("{}", message());
        }
    }
}
