//! What the log of a running container said when it was last read.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use crate::{
    api::Finding,
    logs::{self, Listener, LiveReading},
    model::{Container, LogGap, after},
    policy::Policy,
};

const SHORTEST_PAUSE: SignedDuration = SignedDuration::from_mins(1);
const LONGEST_PAUSE: SignedDuration = SignedDuration::from_hours(1);

#[derive(Clone, Debug)]
pub struct LiveLog {
    pub read_at: Timestamp,
    /// The policy's, when it was read.
    pub revision: Arc<str>,
    pub reading: Result<LiveReading, LogGap>,
    pub listeners: Vec<Listener>,
}

impl LiveLog {
    /// Classifies the log, which is costly.
    pub fn new(
        container: &Container,
        log: Result<&[u8], LogGap>,
        policy: &Policy,
        read_at: Timestamp,
    ) -> Self {
        let options = logs::Options {
            image: Some(&container.image),
            exit_code: None,
            ended_at: None,
            rules: &policy.rules_for(Some(&container.name)),
            redactor: &policy.redactor,
        };
        Self {
            read_at,
            revision: policy.reading_revision.clone(),
            reading: log.map(|log| logs::read_live(log, &options)),
            listeners: logs::listeners(log.unwrap_or_default()),
        }
    }

    pub fn complaint(&self) -> Option<&Finding> {
        Some(&self.reading.as_ref().ok()?.complaint.as_ref()?.finding)
    }
}

/// The log of a container that is overdue.
#[derive(Clone, Debug)]
pub struct WantedLog {
    pub container: String,
    pub started: Timestamp,
    pub overdue_since: Timestamp,
}

impl WantedLog {
    /// Whether it was read in this instance's life, and as the policy would read it now.
    pub fn fits(&self, log: &LiveLog, policy: &Policy) -> bool {
        log.revision == policy.reading_revision
            && log.read_at >= self.started
            && policy.read_logs != log.reading.as_ref().is_err_and(|gap| *gap == LogGap::Off)
    }

    /// Each pause is as long as the trouble had lasted, so the reads grow ever rarer.
    pub fn next_read(&self, log: &LiveLog) -> Timestamp {
        let lasted = log.read_at.duration_since(self.overdue_since);
        after(log.read_at, lasted.clamp(SHORTEST_PAUSE, LONGEST_PAUSE))
    }
}
