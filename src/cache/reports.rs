//! A digest of each CrashReport: what it has counted, and when it must go.

use std::collections::BTreeSet;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;

use super::{Cache, Change, Exists, Kind, ObjectKey, Table, name_of};
use crate::{
    api::{CrashReport, Finding, Workload, annotations::writer, report::Bookkeeping},
    model::{slim_meta, time},
};

/// A CrashReport as the watch reads it: without its excerpt, and with every field optional, so that
/// an edited one can't stop the watch.
#[derive(Clone, Debug, Default, Deserialize, kube::Resource)]
#[resource(inherit = CrashReport)]
#[serde(default)]
pub struct ReportSummary {
    #[serde(deserialize_with = "slim_meta")]
    metadata: ObjectMeta,
    status: Option<Status>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Status {
    #[serde(flatten)]
    digest: ReportDigest,
    #[serde(deserialize_with = "if_readable")]
    finding: Option<Finding>,
    pods: Vec<String>,
}

/// Kubernetes deletes a failed Job's pods, and then only the report has the cause.
#[derive(Clone, Debug)]
pub struct JobCrash {
    /// Those whose pods crashed last.
    pub jobs: BTreeSet<String>,
    pub finding: Finding,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReportDigest {
    pub workload: Option<Workload>,
    pub container: Option<String>,
    pub count: u32,
    #[serde(deserialize_with = "time")]
    pub first_seen: Option<Timestamp>,
    #[serde(deserialize_with = "time")]
    pub last_seen: Option<Timestamp>,
    #[serde(rename = "excerpt", deserialize_with = "is_present")]
    pub has_excerpt: bool,
    pub bookkeeping: Bookkeeping,
    #[serde(skip)]
    pub writer: Option<String>,
    #[serde(skip)]
    pub job_crash: Option<Box<JobCrash>>,
}

fn if_readable<'de, D: serde::Deserializer<'de>>(it: D) -> Result<Option<Finding>, D::Error> {
    Ok(Finding::deserialize(serde_json::Value::deserialize(it)?).ok())
}

impl Status {
    fn job_crash(&mut self) -> Option<Box<JobCrash>> {
        let (workload, books) = (self.digest.workload.as_ref()?, &self.digest.bookkeeping);
        let labels = ["batch.kubernetes.io/job-name", "job-name"];
        let latest = labels.iter().find_map(|key| books.pod_labels.get(key));
        let own = (&*workload.kind == "Job").then_some(&*workload.name);
        if latest.or(own).is_none() && &*workload.kind != "CronJob" {
            return None;
        }
        let earlier = self
            .pods
            .iter()
            .filter_map(|pod| Some(pod.rsplit_once('-')?.0));
        // A pod is named after its Job, and its index if it has one.
        let index = books
            .pod_labels
            .get("batch.kubernetes.io/job-completion-index");
        let earlier = earlier.filter(|_| index.is_none());
        Some(Box::new(JobCrash {
            jobs: earlier.chain(latest.or(own)).map(str::to_owned).collect(),
            finding: Finding {
                summary_without_log: books.summary_without_log.clone(),
                caused_by: None,
                ..self.finding.take()?
            },
        }))
    }
}

impl ReportCache {
    /// The namespace and name of each Job that a report tells of.
    pub fn jobs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.digests.iter().flat_map(|(namespace, _, digest)| {
            let jobs = digest.job_crash.iter().flat_map(|it| &it.jobs);
            jobs.map(move |job| (namespace, job.as_str()))
        })
    }
}

fn is_present<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
    serde::de::IgnoredAny::deserialize(deserializer).map(|_| true)
}

#[derive(Debug, Default)]
pub struct ReportCache {
    pub digests: Table<ReportDigest>,
    /// How often they were listed. Between two lists the CRD may have been made anew.
    pub lists: u32,
}

impl From<CrashReport> for ReportSummary {
    fn from(report: CrashReport) -> Self {
        let status = report.status.map(|status| Status {
            digest: ReportDigest {
                workload: Some(status.workload),
                container: status.container,
                count: status.count,
                last_seen: Some(status.last_seen),
                has_excerpt: !status.excerpt.is_empty(),
                bookkeeping: status.bookkeeping,
                ..ReportDigest::default()
            },
            finding: Some(status.finding),
            pods: status.pods,
        });
        Self {
            metadata: report.metadata,
            status,
        }
    }
}

impl Kind for ReportSummary {
    const KIND: &'static str = "CrashReport";
    const IS_LISTED: bool = false;

    fn apply(self, cache: &mut Cache, changes: &mut Vec<Change>) {
        let (namespace, name) = name_of(&self.metadata);
        let mut status = self.status.unwrap_or_default();
        let (job_crash, mut digest) = (status.job_crash(), status.digest);
        for job in job_crash.iter().flat_map(|it| &it.jobs) {
            cache.wake_controller(ObjectKey::new("Job", namespace, job), changes);
        }
        digest.job_crash = job_crash;
        let created = self.metadata.creation_timestamp.as_ref();
        digest.last_seen = digest.last_seen.or(created.map(|time| time.0));
        digest.writer = writer(&self.metadata).map(str::to_owned);
        cache.reports.digests.insert(namespace, name, digest);
        changes.push(Change::Report(namespace.into()));
    }

    fn remove(cache: &mut Cache, namespace: &str, name: &str, _: &mut Vec<Change>) {
        cache.reports.digests.remove(namespace, name);
    }

    fn prune(cache: &mut Cache, exists: Exists<'_>, changes: &mut Vec<Change>) {
        let reports = &mut cache.reports;
        reports.lists = reports.lists.wrapping_add(1);
        changes.push(Change::ReportsListed);
        for gone in super::Name::missing(reports.digests.names(), exists) {
            reports.digests.remove(&gone.namespace, &gone.name);
        }
    }
}
