//! Crashes on their way into one report, and how they are merged into it exactly once.

use jiff::Timestamp;

use crate::{
    api::{
        CrashReportStatus, Finding, Labels, Workload,
        report::{Bookkeeping, Counted},
    },
    logs,
    sinks::name_prefix,
};

const MAX_NAMES: usize = 5;
const MAX_COUNTED: usize = 64;

/// The container of a workload that a report is about.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ReportSubject {
    pub workload: Workload,
    pub container: Option<String>,
}

impl ReportSubject {
    pub fn report_name(&self, finding: &Finding) -> String {
        let container = self.container.as_deref().unwrap_or_default();
        let Workload { kind, name } = &self.workload;
        let reason = finding.reason.as_str();
        let hash = logs::fingerprint(&[kind, name, container, reason, &finding.fingerprint]);
        let prefix = name_prefix(&name.to_ascii_lowercase().replace('.', "-"), 40);
        let prefix = if prefix.is_empty() { "crash" } else { &prefix };
        format!("{prefix}-{}", hash.get(..10).unwrap_or(&hash))
    }
}

/// One termination of one pod's container.
#[derive(Clone, Debug)]
pub struct Crash {
    pub pod: String,
    pub pod_uid: String,
    pub pod_labels: Labels,
    pub node: Option<String>,
    pub image: String,
    /// The image that the workload ran until shortly before.
    pub previous_image: Option<String>,
    /// How many times the container had died, this time included.
    pub number: u32,
    pub at: Timestamp,
}

#[derive(Clone, Debug)]
enum Entry {
    /// The crash, standing for this many: itself and those that weren't seen. With 0 it only
    /// renews the finding.
    Add(Box<Crash>, u32),
    /// A crash that turned out to belong to another report.
    Retract { pod_uid: String, number: u32 },
}

#[derive(Clone, Debug)]
pub struct ReportUpdate {
    pub subject: ReportSubject,
    /// The latest finding and excerpt.
    text: Option<(Finding, String)>,
    entries: Vec<Entry>,
}

impl ReportUpdate {
    pub fn new(subject: ReportSubject) -> Self {
        Self {
            subject,
            text: None,
            entries: Vec::new(),
        }
    }

    pub fn add(&mut self, crash: Crash, mut times: u32, finding: Finding, excerpt: String) {
        // While writes fail, a looping pod must not grow the filing.
        let of_pod = |entry: &Entry| match entry {
            Entry::Add(earlier, _) => earlier.pod_uid == crash.pod_uid,
            Entry::Retract { pod_uid, .. } => *pod_uid == crash.pod_uid,
        };
        if self.entries.iter().filter(|entry| of_pod(entry)).count() > 1
            && let Some(last) = self.entries.iter().rposition(of_pod)
            && let Some(Entry::Add(_, earlier)) = self.entries.get(last)
        {
            times = times.saturating_add(*earlier);
            self.entries.remove(last);
        }
        self.entries.push(Entry::Add(Box::new(crash), times));
        self.text = Some((finding, excerpt));
    }

    pub fn retract(&mut self, crash: &Crash) {
        self.entries.push(Entry::Retract {
            pod_uid: crash.pod_uid.clone(),
            number: crash.number,
        });
    }

    /// Puts a filing that could not be written before this newer one.
    pub fn follow(&mut self, mut earlier: Self) {
        earlier.entries.append(&mut self.entries);
        self.entries = earlier.entries;
        self.text = self.text.take().or(earlier.text);
    }

    /// The report with these crashes in it, or `None` if it has none. Merging twice changes nothing,
    /// so a write whose answer was lost can be repeated.
    pub fn merge_into(&self, mut report: Option<CrashReportStatus>) -> Option<CrashReportStatus> {
        for entry in &self.entries {
            match (entry, &self.text) {
                (Entry::Add(crash, times), Some((finding, excerpt))) => {
                    let report = report.get_or_insert_with(|| self.empty_report(crash, finding));
                    if crash.at >= report.last_seen {
                        report.finding = Finding {
                            summary_without_log: None,
                            ..finding.clone()
                        };
                        report.excerpt.clone_from(excerpt);
                        let plain = &mut report.bookkeeping.summary_without_log;
                        plain.clone_from(&finding.summary_without_log);
                    }
                    count(report, crash, *times);
                }
                (Entry::Retract { pod_uid, number }, _) => {
                    let Some(report) = &mut report else { continue };
                    let counted = &mut report.bookkeeping.counted;
                    let before = counted.len();
                    counted.retain(|last| (&last.pod, last.deaths) != (pod_uid, *number));
                    report.count = report
                        .count
                        .saturating_sub(u32::from(counted.len() < before));
                }
                (Entry::Add(..), None) => {}
            }
        }
        report.filter(|report| report.count > 0)
    }

    /// Another install's report with these crashes counted: nothing is taken from it, and its text
    /// stays as that install's settings made it.
    pub fn count_into(&self, mut report: CrashReportStatus) -> CrashReportStatus {
        for entry in &self.entries {
            if let Entry::Add(crash, times) = entry {
                count(&mut report, crash, *times);
            }
        }
        report
    }

    pub fn has_crash_of(&self, pod_uid: &str) -> bool {
        let is_of_pod = |entry: &Entry| matches!(entry, Entry::Add(it, _) if it.pod_uid == pod_uid);
        self.entries.iter().any(is_of_pod)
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

/// Whether `last` shows that the crash was counted. Restart counts can reset, so time decides too.
pub(super) fn covers(last: &Counted, crash: &Crash) -> bool {
    last.pod == crash.pod_uid && (last.at, last.deaths) >= (crash.at, crash.number)
}

fn count(report: &mut CrashReportStatus, crash: &Crash, times: u32) {
    let books = &mut report.bookkeeping;
    if times == 0 || books.counted.iter().any(|last| covers(last, crash)) {
        return;
    }
    report.count = report.count.saturating_add(times);
    books.counted.retain(|last| last.pod != crash.pod_uid);
    let place = books.counted.partition_point(|other| other.at > crash.at);
    let last = Counted {
        pod: crash.pod_uid.clone(),
        deaths: crash.number,
        at: crash.at,
    };
    books.counted.insert(place, last);
    if books.counted.len() > MAX_COUNTED {
        books.counted_until = books
            .counted_until
            .max(books.counted.pop().map(|oldest| oldest.at));
    }

    if crash.at < report.first_seen {
        report.first_seen = crash.at;
        report.first_image.clone_from(&crash.image);
    }
    let is_latest = crash.at >= report.last_seen;
    if is_latest {
        report.last_seen = crash.at;
        report.last_image.clone_from(&crash.image);
        books.pod_labels = crash.pod_labels.clone();
    }
    for (names, name) in [
        (&mut report.pods, Some(&crash.pod)),
        (&mut report.nodes, crash.node.as_ref()),
    ] {
        if let Some(name) = name {
            names.retain(|other| other != name);
            names.insert(if is_latest { 0 } else { names.len() }, name.clone());
            names.truncate(MAX_NAMES);
        }
    }
}
