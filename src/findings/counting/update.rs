//! Crashes on their way into one report.

use super::ledger::{Crash, ReportSubject, count};
use crate::api::{CrashReportStatus, Finding, Labels, report::Bookkeeping};

#[derive(Clone, Debug)]
enum Step {
    /// The crash, standing for this many: itself and those that weren't seen. With 0 it only
    /// renews the finding.
    Add(Box<Crash>, u32),
    /// A crash that turned out to belong to another report.
    Retract { pod_uid: String, number: u32 },
}

impl Step {
    fn pod_uid(&self) -> &str {
        match self {
            Self::Add(crash, _) => &crash.pod_uid,
            Self::Retract { pod_uid, .. } => pod_uid,
        }
    }
}

#[derive(Clone, Debug)]
pub struct ReportUpdate {
    pub subject: ReportSubject,
    /// The latest finding and excerpt.
    text: Option<(Finding, String)>,
    steps: Vec<Step>,
}

impl ReportUpdate {
    pub fn new(subject: ReportSubject) -> Self {
        Self {
            subject,
            text: None,
            steps: Vec::new(),
        }
    }

    pub fn add(&mut self, crash: Crash, times: u32, finding: Finding, excerpt: String) {
        self.push(Step::Add(Box::new(crash), times));
        self.text = Some((finding, excerpt));
    }

    fn push(&mut self, mut step: Step) {
        // While writes fail, a looping pod must not grow the update.
        let of_pod = |other: &Step| other.pod_uid() == step.pod_uid();
        if self.steps.iter().filter(|other| of_pod(other)).count() > 1
            && let Some(last) = self.steps.iter().rposition(of_pod)
            && let (Some(Step::Add(_, earlier)), Step::Add(_, times)) =
                (self.steps.get(last), &mut step)
        {
            *times = times.saturating_add(*earlier);
            self.steps.remove(last);
        }
        self.steps.push(step);
    }

    pub fn retract(&mut self, crash: &Crash) {
        self.steps.push(Step::Retract {
            pod_uid: crash.pod_uid.clone(),
            number: crash.number,
        });
    }

    pub fn append(&mut self, later: Self) {
        later.steps.into_iter().for_each(|step| self.push(step));
        self.text = later.text.or(self.text.take());
    }

    /// The report with these crashes in it, or `None` if it has none. Merging twice changes nothing,
    /// so a write whose answer was lost can be repeated.
    pub fn merge_into(&self, mut report: Option<CrashReportStatus>) -> Option<CrashReportStatus> {
        for step in &self.steps {
            match (step, &self.text) {
                (Step::Add(crash, times), Some((finding, excerpt))) => {
                    let report = report.get_or_insert_with(|| self.empty_report(crash, finding));
                    if crash.at >= report.last_seen {
                        report.finding = Finding {
                            summary_without_log: None,
                            is_ignored: false,
                            runs_again: false,
                            has_steadied: false,
                            // A report's own policy can't speak for another workload's log.
                            caused_by: (finding.caused_by.clone())
                                .map(|it| Box::new(it.without_log())),
                            // The revision that worked may be gone by now.
                            change: finding.change.clone().or(report.finding.change.take()),
                            ..finding.clone()
                        };
                        report.excerpt.clone_from(excerpt);
                        let plain = &mut report.bookkeeping.summary_without_log;
                        plain.clone_from(&finding.summary_without_log);
                    }
                    count(report, crash, *times);
                }
                (Step::Retract { pod_uid, number }, _) => {
                    let Some(report) = &mut report else { continue };
                    let counted = &mut report.bookkeeping.counted;
                    let before = counted.len();
                    counted.retain(|last| (&last.pod, last.deaths) != (pod_uid, *number));
                    report.count = report
                        .count
                        .saturating_sub(u32::from(counted.len() < before));
                }
                (Step::Add(..), None) => {}
            }
        }
        report.filter(|report| report.count > 0)
    }

    /// Another install's report with these crashes counted: nothing is taken from it, and its text
    /// stays as that install's settings made it.
    pub fn count_into(&self, mut report: CrashReportStatus) -> CrashReportStatus {
        for step in &self.steps {
            if let Step::Add(crash, times) = step {
                count(&mut report, crash, *times);
            }
        }
        report
    }

    /// Those of the pod whose crash was added last.
    pub fn pod_labels(&self) -> Option<&Labels> {
        self.steps.iter().rev().find_map(|step| match step {
            Step::Add(crash, _) => Some(&crash.pod_labels),
            Step::Retract { .. } => None,
        })
    }

    pub fn has_crash_of(&self, pod_uid: &str) -> bool {
        let is_of_pod = |step: &Step| matches!(step, Step::Add(it, _) if it.pod_uid == pod_uid);
        self.steps.iter().any(is_of_pod)
    }

    fn empty_report(&self, first: &Crash, finding: &Finding) -> CrashReportStatus {
        CrashReportStatus {
            workload: self.subject.workload.clone(),
            container: self.subject.container.clone(),
            finding: finding.clone(),
            excerpt: String::new(),
            count: 0,
            first_seen: first.at,
            last_seen: first.at,
            first_image: first.image.clone(),
            last_image: String::new(),
            previous_image: first.previous_image.clone(),
            pods: Vec::new(),
            nodes: Vec::new(),
            bookkeeping: Bookkeeping::default(),
        }
    }
}
