//! An init container that keeps running without progress.

use jiff::{SignedDuration, Timestamp};

use super::{LiveLog, ReadinessCheck};
use crate::{
    api::{Confidence, Finding, Reason},
    diagnose::pending::Draft,
    logs::LiveReading,
    model::{Blocker, USUAL_BUDGET, after},
};

/// A copy or a migration can rightly be silent for long.
const LONGEST_SILENCE: SignedDuration = SignedDuration::from_hours(1);

impl ReadinessCheck<'_> {
    pub(super) fn stuck_init(
        &mut self,
        init: &Blocker<'_>,
        log: Option<&LiveLog>,
    ) -> Option<Finding> {
        let name = &init.container.name;
        let known = self.known(Some(name));
        let Some((reading, read_at)) =
            log.and_then(|it| Some((it.reading.as_ref().ok()?, it.read_at)))
        else {
            if let Some(known) = known.filter(|_| self.is_unread(log)) {
                return Some(known.clone());
            }
            let summary =
                "The init container has been running for over an hour, and its log was not seen";
            return (!self.is_before(after(init.started, LONGEST_SILENCE)))
                .then(|| self.silent(summary, Confidence::Low));
        };
        if reading.is_stalled {
            let stalled = reading
                .progressed_at
                .map_or(init.started, |at| at.max(init.started));
            let due = after(after(stalled, USUAL_BUDGET), self.policy.readiness_after);
            return (known.is_some() || self.was_seen_at(due, name, read_at))
                .then(|| self.waiting(reading));
        }
        // A saved log has no times, so only an empty one is known to be silent.
        let last_word = (reading.last_line_at).or(reading.is_empty.then_some(init.started))?;
        let due = after(last_word.max(init.started), LONGEST_SILENCE);
        let summary = "The init container is still running, and has printed nothing for an hour";
        (self.was_seen_at(due, name, read_at)).then(|| self.silent(summary, Confidence::Medium))
    }

    /// Only a log that was read after `due` shows that nothing happened until then.
    fn was_seen_at(&mut self, due: Timestamp, container: &str, read_at: Timestamp) -> bool {
        if read_at < due && !self.is_before(due) {
            self.want_anew(container);
        }
        read_at >= due
    }

    fn silent(&self, summary: &str, confidence: Confidence) -> Finding {
        Draft::new(Reason::InitContainerStuck, summary, &["silent"])
            .advise("Look at what it does, with kubectl exec or kubectl debug. If it is meant to take this long, have it print its progress.")
            .at_most(confidence)
            .finish(self.policy)
    }

    fn waiting(&self, reading: &LiveReading) -> Finding {
        const PLAIN: &str = "The init container keeps waiting";
        let complaint = reading.complaint.as_ref().map(|it| &it.finding);
        let wait = reading.wait.as_ref();
        let draft = match complaint.filter(|it| it.reason != Reason::Unknown) {
            Some(cause) => Draft::recalled(&Finding {
                summary: format!("{PLAIN}. {}", cause.summary),
                ..cause.clone()
            }),
            None => {
                let words = wait
                    .map(|it| &it.words)
                    .filter(|it| it.contains(char::is_alphabetic));
                let summary = words.map_or(PLAIN.to_owned(), |words| format!("{PLAIN}: {words}"));
                Draft::new(Reason::InitContainerStuck, summary, &["waiting"])
                    .quote_all(wait.map(|it| &it.line))
                    .quote_all(complaint.and_then(|it| it.evidence.first()))
                    .guarded(PLAIN.to_owned())
            }
        };
        let mut finding = draft.quote_all(wait.map(|it| &it.line)).finish(self.policy);
        if finding.reason == Reason::InitContainerStuck {
            finding.target = wait.and_then(|it| it.endpoint.clone());
        }
        finding
    }
}
