//! A digest of each CrashReport in the cluster: what it has counted, and when it must go.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;

use super::{Crash, ReportSubject, update::covers};
use crate::{
    api::{CrashReport, Workload, annotations::writer, report::Bookkeeping},
    cache::{Change, Name, Store, Table, name_of},
    logs,
    model::{after, slim_meta, time},
    policy::Policy,
};

pub const MAX_PER_NAMESPACE: usize = 200;
pub const MAX_PER_CONTAINER: usize = 5;
/// In a full namespace, a report makes way only once its fault has been quiet for this long.
/// Otherwise a storm would have reports evict each other without end.
const MIN_QUIET: SignedDuration = SignedDuration::from_hours(1);

/// A CrashReport as the watch reads it: without its text, and with every field optional, so that
/// an edited one can't stop the watch.
#[derive(Clone, Debug, Default, Deserialize, kube::Resource)]
#[resource(inherit = CrashReport)]
#[serde(default)]
pub struct ReportSummary {
    #[serde(deserialize_with = "slim_meta")]
    metadata: ObjectMeta,
    status: Option<Digest>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Digest {
    workload: Option<Workload>,
    container: Option<String>,
    count: u32,
    #[serde(deserialize_with = "time")]
    last_seen: Option<Timestamp>,
    #[serde(rename = "excerpt", deserialize_with = "is_present")]
    has_excerpt: bool,
    pub bookkeeping: Bookkeeping,
    #[serde(skip)]
    pub writer: Option<String>,
}

fn is_present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    serde::de::IgnoredAny::deserialize(deserializer).map(|_| true)
}

impl Digest {
    pub fn expiry(&self, policy: &Policy) -> Option<Timestamp> {
        Some(after(self.last_seen?, policy.retention))
    }

    pub fn needs_scrubbing(&self, policy: &Policy) -> bool {
        let quotes_log = self.has_excerpt || self.bookkeeping.summary_without_log.is_some();
        let revision = &self.bookkeeping.redaction;
        quotes_log && (!policy.quotes_logs() || *revision != policy.redaction_revision)
            || !revision.is_empty() && !revision.starts_with(logs::GENERATION)
    }

    fn is_about(&self, subject: &ReportSubject) -> bool {
        self.workload.as_ref() == Some(&subject.workload) && self.container == subject.container
    }
}

/// Whether a new report fits under the caps.
#[derive(Debug, PartialEq, Eq)]
pub enum Room {
    Free,
    /// It does once this report is deleted, for the cap that is named.
    InPlaceOf(String, &'static str),
    Full,
}

#[derive(Debug, Default)]
pub struct ReportCache {
    pub reports: Table<Digest>,
    /// How often they were listed. Between two lists the CRD may have been made anew.
    pub lists: u32,
}

impl ReportCache {
    /// Takes in the outcome of our own write, which the watch brings only later.
    pub fn note(&mut self, namespace: &str, name: &str, report: Option<CrashReport>) {
        let Some(CrashReport {
            metadata,
            status: Some(status),
            ..
        }) = report
        else {
            self.reports.remove(namespace, name);
            return;
        };
        let digest = Digest {
            workload: Some(status.workload),
            container: status.container,
            count: status.count,
            last_seen: Some(status.last_seen),
            has_excerpt: !status.excerpt.is_empty(),
            bookkeeping: status.bookkeeping,
            writer: writer(&metadata).map(str::to_owned),
        };
        self.reports.insert(namespace, name, digest);
    }

    /// For a pod that this process has not filed before: how many of its container's terminations up to
    /// `crash` no report has counted, and which report counted `crash` itself.
    pub fn uncounted(
        &self,
        namespace: &str,
        subject: &ReportSubject,
        crash: &Crash,
    ) -> (u32, Option<String>) {
        let reports = || self.about(namespace, subject);
        // Whatever the workload: once its Job is deleted, a pod can seem to belong to another.
        let of_container = (self.reports.in_namespace(namespace))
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
            None => match reports()
                .filter_map(|(_, report)| report.bookkeeping.counted_until)
                .max()
            {
                Some(until) => (u32::from(crash.at > until), None),
                None => (crash.number, None),
            },
        }
    }

    pub fn room_for(&self, namespace: &str, subject: &ReportSubject, now: Timestamp) -> Room {
        let siblings = || self.about(namespace, subject);
        if siblings().count() >= MAX_PER_CONTAINER {
            // One-off errors make way for each other; the one that keeps coming back stays.
            let least = siblings().min_by_key(|(_, report)| (report.count > 1, report.last_seen));
            return least.map_or(Room::Free, |(name, _)| {
                Room::InPlaceOf(name.to_owned(), "container")
            });
        }
        let all = || self.reports.in_namespace(namespace);
        if all().count() < MAX_PER_NAMESPACE {
            return Room::Free;
        }
        all()
            .min_by_key(|(_, report)| report.last_seen)
            .filter(|(_, report)| {
                report
                    .last_seen
                    .is_none_or(|last| after(last, MIN_QUIET) <= now)
            })
            .map_or(Room::Full, |(name, _)| {
                Room::InPlaceOf(name.to_owned(), "namespace")
            })
    }

    fn about<'a>(
        &'a self,
        namespace: &'a str,
        subject: &'a ReportSubject,
    ) -> impl Iterator<Item = (&'a str, &'a Digest)> {
        self.reports
            .in_namespace(namespace)
            .filter(|(_, report)| report.is_about(subject))
    }
}

impl Store<ReportSummary> for ReportCache {
    fn apply(&mut self, report: ReportSummary, changes: &mut Vec<Change>) {
        let (namespace, name) = name_of(&report.metadata);
        let mut digest = report.status.unwrap_or_default();
        let created = report
            .metadata
            .creation_timestamp
            .as_ref()
            .map(|time| time.0);
        digest.last_seen = digest.last_seen.or(created);
        digest.writer = writer(&report.metadata).map(str::to_owned);
        self.reports.insert(namespace, name, digest);
        changes.push(Change::Report(namespace.into()));
    }

    fn delete(&mut self, report: ReportSummary, _: &mut Vec<Change>) {
        let (namespace, name) = name_of(&report.metadata);
        self.reports.remove(namespace, name);
    }

    fn prune(&mut self, exists: &dyn Fn(&str, &str) -> bool, changes: &mut Vec<Change>) {
        self.lists = self.lists.wrapping_add(1);
        changes.push(Change::ReportsListed);
        for gone in Name::missing(self.reports.names(), exists) {
            self.reports.remove(&gone.namespace, &gone.name);
        }
    }
}
