//! What the reports have counted. It lives in the cluster, and so outlasts a leader.

use jiff::Timestamp;

use crate::{
    api::{CrashReportStatus, Finding, Labels, Workload, name_prefix, report::Counted},
    cache::{ReportCache, ReportDigest},
    logs,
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
    pub fn reports<'a>(
        &'a self,
        reports: &'a ReportCache,
        namespace: &'a str,
    ) -> impl Iterator<Item = (&'a str, &'a ReportDigest)> {
        (reports.digests.in_namespace(namespace)).filter(|(_, report)| {
            report.workload.as_ref() == Some(&self.workload) && report.container == self.container
        })
    }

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

/// For a pod that this process has not reported before: how many of its container's terminations up to
/// `crash` no report has counted, and which report counted `crash` itself.
pub fn uncounted(
    reports: &ReportCache,
    namespace: &str,
    subject: &ReportSubject,
    crash: &Crash,
) -> (u32, Option<String>) {
    // Whatever the workload: once its Job is deleted, a pod can seem to belong to another.
    let of_container = (reports.digests.in_namespace(namespace))
        .filter(|(_, report)| report.container == subject.container);
    let entries = of_container.flat_map(|(name, report)| {
        report
            .bookkeeping
            .counted
            .iter()
            .map(move |last| (name, last))
    });
    let latest = entries
        .filter(|(_, last)| last.pod == crash.pod_uid)
        .max_by_key(|(_, last)| (last.at, last.deaths));
    match latest {
        Some((name, last)) if covers(last, crash) => (0, Some(name.to_owned())),
        Some((_, last)) => (crash.number.saturating_sub(last.deaths).max(1), None),
        // Where pods have dropped off a report's books, this may be one of them.
        None => match subject
            .reports(reports, namespace)
            .filter_map(|(_, report)| report.bookkeeping.counted_until)
            .max()
        {
            Some(until) => (u32::from(crash.at > until), None),
            None => (crash.number, None),
        },
    }
}

/// Whether `last` shows that the crash was counted. Restart counts can reset, so time decides too.
fn covers(last: &Counted, crash: &Crash) -> bool {
    last.pod == crash.pod_uid && (last.at, last.deaths) >= (crash.at, crash.number)
}

/// Adds the crash, standing for so many, unless the report has it.
pub fn count(report: &mut CrashReportStatus, crash: &Crash, times: u32) {
    let books = &mut report.bookkeeping;
    if times == 0 || books.counted.iter().any(|last| covers(last, crash)) {
        return;
    }
    // A write whose answer was lost may have counted some of those that it stands for.
    let known = books.counted.iter().find(|last| last.pod == crash.pod_uid);
    let since = known.and_then(|last| crash.number.checked_sub(last.deaths));
    let times = times.min(since.filter(|since| *since > 0).unwrap_or(times));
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
