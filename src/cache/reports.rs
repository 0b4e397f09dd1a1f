//! A digest of each CrashReport: what it has counted, and when it must go.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;

use super::{Cache, Change, Exists, Kind, Table, name_of};
use crate::{
    api::{CrashReport, Workload, annotations::writer, report::Bookkeeping},
    model::{slim_meta, time},
};

/// A CrashReport as the watch reads it: without its text, and with every field optional, so that
/// an edited one can't stop the watch.
#[derive(Clone, Debug, Default, Deserialize, kube::Resource)]
#[resource(inherit = CrashReport)]
#[serde(default)]
pub struct ReportSummary {
    #[serde(deserialize_with = "slim_meta")]
    metadata: ObjectMeta,
    status: Option<ReportDigest>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReportDigest {
    pub workload: Option<Workload>,
    pub container: Option<String>,
    pub count: u32,
    #[serde(deserialize_with = "time")]
    pub last_seen: Option<Timestamp>,
    #[serde(rename = "excerpt", deserialize_with = "is_present")]
    pub has_excerpt: bool,
    pub bookkeeping: Bookkeeping,
    #[serde(skip)]
    pub writer: Option<String>,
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
        let digest = report.status.map(|status| ReportDigest {
            workload: Some(status.workload),
            container: status.container,
            count: status.count,
            last_seen: Some(status.last_seen),
            has_excerpt: !status.excerpt.is_empty(),
            bookkeeping: status.bookkeeping,
            writer: None,
        });
        Self {
            metadata: report.metadata,
            status: digest,
        }
    }
}

impl Kind for ReportSummary {
    const KIND: &'static str = "CrashReport";
    const IS_LISTED: bool = false;

    fn apply(self, cache: &mut Cache, changes: &mut Vec<Change>) {
        let (namespace, name) = name_of(&self.metadata);
        let mut digest = self.status.unwrap_or_default();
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
