//! Why a running container fails its readiness probe.

use jiff::{SignedDuration, Timestamp};

use super::{
    LiveLog, ReadinessCheck,
    probe::{self, Blame, Probed},
};
use crate::{
    api::{Confidence, Finding, Group, Reason},
    diagnose::pending::Draft,
    logs,
    model::{Blocker, EventRecord, after},
};

/// A probe fails for a while before the pod drops out, and its Event can be five minutes behind.
const EVENT_LEAD: SignedDuration = SignedDuration::from_mins(10);
const MAX_OUTPUT_BYTES: usize = 160;

impl ReadinessCheck<'_> {
    pub(super) fn unready_container(
        &self,
        blocker: &Blocker<'_>,
        since: Timestamp,
        log: Option<&LiveLog>,
    ) -> Finding {
        let container = blocker.container;
        let is_starting =
            blocker.status.started == Some(false) && container.startup_probe.is_some();
        let (kind, probe) = match is_starting {
            true => ("Startup", container.startup_probe.as_deref()),
            false => ("Readiness", container.readiness_probe.as_deref()),
        };
        let fault_in = |event: Option<&EventRecord>| {
            let probed = Probed {
                pod: self.view.pod,
                container,
                probe: probe?,
                failure: event.map_or("", |it| it.message.trim()),
                listeners: log.map_or(&[], |it| &it.listeners),
            };
            probed.fault()
        };
        let failures = self.probe_failures(blocker, kind, since);
        let latest = failures.last().copied();
        // A busy node makes any probe time out now and then, which doesn't mend a wrong one.
        let is_timeout = |it| fault_in(Some(it)).is_some_and(|fault| fault.kind == "timeout");
        let answered = failures.iter().copied().rfind(|it| !is_timeout(it));
        let telling = answered.filter(|it| {
            latest.is_some_and(|latest| latest.last <= after(it.last, EVENT_LEAD))
                && fault_in(Some(it)).is_some_and(|fault| fault.blame == Blame::Certain)
        });
        let event = telling.or(latest);
        let (failure, fault) = (event.map_or("", |it| it.message.trim()), fault_in(event));
        let blame = fault.as_ref().map_or(Blame::None, |it| it.blame);

        // A cause outlives the log or the Event that showed it.
        let known = self
            .known(Some(&container.name))
            .filter(|known| match known.reason.group() {
                Group::Log => self.is_unread(log),
                _ => {
                    known.reason == Reason::ProbeMisconfigured
                        && (event.is_none() || self.is_unread(log) && blame == Blame::None)
                }
            });
        let complaint = log.and_then(LiveLog::complaint);
        let named = complaint.filter(|it| it.reason != Reason::Unknown);
        if let Some(cause) = named.or(known).filter(|_| blame < Blame::Certain) {
            let quoted = Some(failure).filter(|_| named.is_some());
            return Draft::recalled(cause).quote_all(quoted).finish(self.policy);
        }

        let action = probe.and_then(probe::action).map(|it| format!(" ({it})"));
        let plain = format!(
            "The {} probe fails{}",
            kind.to_lowercase(),
            action.unwrap_or_default()
        );
        let output = failure.split_once(':').map_or("", |it| it.1.trim());
        let output = logs::allowed(&self.policy.redactor.clean(output), &[]);
        let output = Some(logs::cut(&output, MAX_OUTPUT_BYTES))
            .filter(|it| it.contains(char::is_alphanumeric));
        let detail = fault.as_ref().map(|it| it.says.clone()).or(output);
        let mut summary = detail.map_or(plain.clone(), |detail| format!("{plain}: {detail}"));
        let draft = match &fault {
            Some(fault) if blame > Blame::None => {
                Draft::new(Reason::ProbeMisconfigured, summary, &[fault.kind])
            }
            _ => {
                summary.extend(complaint.map(|it| format!(". {}", it.summary)));
                Draft::new(Reason::ReadinessProbeFailed, summary, &[])
            }
        };
        let confidence = match blame {
            Blame::Certain => Confidence::High,
            Blame::None if event.is_some() => Confidence::High,
            _ => Confidence::Medium,
        };
        draft
            .advise(fault.map_or("", |it| it.advice))
            .at_most(confidence)
            .quote(failure)
            .quote_all(complaint.and_then(|it| it.evidence.first()))
            .guarded(plain)
            .finish(self.policy)
    }

    /// The kubelet says "probe failed", or "probe errored" where it could not run it.
    fn probe_failures(
        &self,
        blocker: &Blocker<'_>,
        kind: &str,
        since: Timestamp,
    ) -> Vec<&EventRecord> {
        let earliest = blocker.started.max(after(since, -EVENT_LEAD));
        let is_only_one = self.view.pod.blockers().count() <= 1;
        let failures = self.view.events.iter().copied().filter(|event| {
            event.reason == "Unhealthy"
                && event.message.starts_with(kind)
                && (event.container.as_ref())
                    .map_or(is_only_one, |it| *it == blocker.container.name)
                && (event.last >= earliest || event.last == Timestamp::UNIX_EPOCH)
        });
        failures.collect()
    }
}
