//! Takes a pod's terminations to the counters and to their reports.

use std::sync::Arc;

use jiff::Timestamp;

use super::Reconcile;
use crate::{
    api::{Finding, Reason},
    cache::Cache,
    controller::{
        case::{PodState, WHOLE_POD},
        counter::{ConfirmedCrash, LastReported, ObservedCrash, Outlook},
        queue::ReconcileKey,
        reports::RESOURCE,
    },
    diagnose::crash::{self},
    model::{Pod, Termination, after},
    sinks::reports::{Crash, ReportSubject},
};

/// A crash waits for this many retries of its log before it is counted as Unknown.
const AWAITED_RETRIES: u8 = 2;

impl Reconcile<'_> {
    /// Changes whenever the policy would have a log read or quoted differently.
    pub(super) fn disclosure(&self) -> String {
        format!(
            "{}/{:?}",
            self.policy.reading_revision, self.policy.evidence
        )
    }

    /// The ending of the pod, or else the latest termination of each container.
    pub(super) fn crashes(
        &self,
        cache: &Cache,
        case: &PodState,
        findings: &[Finding],
    ) -> Vec<ObservedCrash> {
        let evidence = cache.evidence(self.pod(), &case.findings, &case.history);
        if let Some(ending) = crash::pod_ending(&evidence, &self.policy) {
            let at = ending.since.unwrap_or(self.now);
            let image = self
                .pod()
                .spec
                .containers
                .first()
                .map_or("", |first| &first.image);
            let is_recent = self.now < after(at, self.policy.restart_window);
            return vec![ObservedCrash {
                container: None,
                instance: WHOLE_POD.to_owned(),
                crash: self.crash(self.pod(), image, 1, at),
                finding: is_recent.then_some(ending),
                excerpt: String::new(),
                disclosure: self.disclosure(),
            }];
        }

        let alive = &**self.tracked.alive();
        let was_rejected = findings
            .iter()
            .any(|finding| finding.reason == Reason::KubeletRejected);
        if alive.is_terminating() || was_rejected {
            return Vec::new();
        }
        let evidence = cache.evidence(alive, &case.findings, &case.history);
        let observed = |termination: Termination<'_>| {
            let (name, instance) = (termination.name(), termination.instance());
            let at = termination.time().unwrap_or_default();
            let shown = (findings.iter()).find(|finding| {
                finding.container.as_deref() == Some(name) && finding.is_about_an_ending()
            });
            // A crash counts even if the container has since finished, or the pod is being deleted.
            let unshown = || {
                let counts = case
                    .counter
                    .will_count(Some(name), &instance, termination.number, at);
                counts
                    .then(|| crash::cause(&termination, &evidence, &self.policy))
                    .flatten()
            };
            let image = &termination.container.image;
            let previous_image = self.context.images.lock().before(alive, name, image, at);
            let reading = case.history.reading(&termination);
            ObservedCrash {
                container: Some(name.to_owned()),
                finding: shown.cloned().or_else(unshown),
                crash: Crash {
                    previous_image,
                    ..self.crash(alive, image, termination.number, at)
                },
                excerpt: reading
                    .map(|reading| reading.verdict.excerpt.clone())
                    .unwrap_or_default(),
                disclosure: self.disclosure(),
                instance,
            }
        };
        alive.terminations().map(observed).collect()
    }

    fn crash(&self, pod: &Pod, image: &str, number: u32, at: Timestamp) -> Crash {
        Crash {
            pod: pod.name().to_owned(),
            pod_uid: pod.uid().to_owned(),
            pod_labels: pod.labels(),
            node: pod.spec.node_name.clone(),
            image: image.to_owned(),
            previous_image: None,
            number,
            at,
        }
    }

    /// Returns when the next termination settles.
    pub(super) fn count(
        &self,
        case: &mut PodState,
        crashes: Vec<ObservedCrash>,
    ) -> Option<Timestamp> {
        let outlook = if self.tracked.is_gone {
            Outlook::Final
        } else if case.retry_logs_at.is_some() && case.failed_log_reads <= AWAITED_RETRIES {
            Outlook::AwaitingLog
        } else {
            Outlook::Usual
        };
        self.forget_lost_reports(case);
        let (settled, next) = case.counter.observe(crashes, outlook, self.now);
        for ConfirmedCrash { observed, times } in settled {
            let filed = case.counter.filed(observed.container.as_deref());
            let Some(finding) = &observed.finding else {
                // So that the next crash doesn't stand for this termination too.
                if times.is_some_and(|times| times > 0) {
                    *filed = Some(not_filed(&observed));
                }
                continue;
            };
            let trouble = self.trouble(finding);
            if let Some(times) = times {
                let mut board = self.context.metrics.board.lock();
                board.count(
                    &self.key.namespace,
                    &self.workload,
                    &trouble,
                    times,
                    observed.crash.at,
                    self.now,
                );
            }
            if matches!(finding.reason, Reason::Evicted | Reason::NodeLost) {
                *filed = Some(not_filed(&observed));
            } else if !trouble.ignored && self.keeps_report_of(&observed) {
                self.file(&observed, finding, filed);
            }
        }
        next
    }

    /// Only after a list, which follows a CRD that is made anew: a single report that a user or a
    /// cap deletes must not come straight back.
    fn forget_lost_reports(&self, case: &mut PodState) {
        let (catalog, namespace) = (self.context.catalog.read(), &self.key.namespace);
        if std::mem::replace(&mut case.report_list, catalog.lists) != catalog.lists {
            let outbox = &self.context.memory.lock().outbox;
            case.counter.forget_filings(|report| {
                catalog.reports.get(namespace, report).is_none()
                    && !outbox.holds(namespace, report, self.pod().uid())
            });
        }
    }

    fn keeps_report_of(&self, observed: &ObservedCrash) -> bool {
        self.policy.writes.reports
            && !self.context.settings.dry_run
            && !self.context.readiness.is_unavailable(RESOURCE)
            && self.now < after(observed.crash.at, self.policy.retention)
    }

    /// Sends a termination to its report, unless it is there already. One that is diagnosed anew moves.
    fn file(&self, observed: &ObservedCrash, finding: &Finding, filed: &mut Option<LastReported>) {
        let (namespace, crash) = (&self.key.namespace, &observed.crash);
        let subject = ReportSubject {
            workload: self.workload.clone(),
            container: observed.container.clone(),
        };
        let report = subject.report_name(finding);
        let (uncounted, counted_by, is_unchanged) = match &*filed {
            Some(last) if last.instance == observed.instance => (
                0,
                last.report.clone(),
                last.disclosure == observed.disclosure,
            ),
            Some(last) => (crash.number.saturating_sub(last.number).max(1), None, false),
            None => {
                let (uncounted, by) = self
                    .context
                    .catalog
                    .read()
                    .uncounted(namespace, &subject, crash);
                (uncounted, by, true)
            }
        };
        // A log that can't be read again is no reason to take a crash from its known cause.
        let is_firm = finding.reason != Reason::Unknown || !observed.excerpt.is_empty();
        // Of a deleted pod, the leader that counted the crash knew more than its successor.
        let is_firm = is_firm && (filed.is_some() || !self.tracked.is_gone);
        let (times, leaves) = match counted_by {
            None if uncounted > 0 => (uncounted, None),
            Some(other) if is_firm && other != report => (1, Some(other)),
            Some(_) if is_firm && !is_unchanged => (0, None),
            report => {
                *filed = Some(LastReported {
                    report,
                    ..not_filed(observed)
                });
                return;
            }
        };
        *filed = Some(LastReported {
            report: Some(report.clone()),
            ..not_filed(observed)
        });

        let outbox = &mut self.context.memory.lock().outbox;
        if let Some(other) = leaves {
            outbox.update(namespace, &other, &subject).retract(crash);
        }
        let update = outbox.update(namespace, &report, &subject);
        update.add(
            crash.clone(),
            times,
            finding.clone(),
            observed.excerpt.clone(),
        );
        self.context
            .queue
            .push(ReconcileKey::Reports(Arc::clone(namespace)));
    }
}

fn not_filed(observed: &ObservedCrash) -> LastReported {
    LastReported {
        instance: observed.instance.clone(),
        number: observed.crash.number,
        report: None,
        disclosure: observed.disclosure.clone(),
    }
}
