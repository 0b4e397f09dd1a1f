//! CrashReports: one for each workload, container and fingerprint.

mod catalog;
#[cfg(test)]
mod tests;
mod update;

use std::collections::BTreeMap;

pub use catalog::{ReportCache, ReportSummary, Room};
use kube::{
    Api, Client, ResourceExt,
    api::{DeleteParams, PostParams},
};
pub use update::{Crash, ReportSubject, ReportUpdate};

use super::{name_prefix, send};
use crate::{
    api::{
        CrashReport, CrashReportStatus, EvidenceLevel, annotations::WRITER, report::CrashReportSpec,
    },
    diagnose::stored,
    logs,
    policy::Policy,
};

const MAX_LABEL_BYTES: usize = 63;

pub struct Reports {
    api: Api<CrashReport>,
}

impl Reports {
    pub fn new(client: &Client, namespace: &str) -> Self {
        Self {
            api: Api::namespaced(client.clone(), namespace),
        }
    }

    /// Reads a report, and writes what `change` makes of it: `None` deletes it. A write that races
    /// another fails, so no count is lost. Returns the report as it now stands. Without a `writer`,
    /// it keeps the one that it has.
    pub async fn update(
        &self,
        name: &str,
        writer: Option<&str>,
        change: impl FnOnce(Option<CrashReportStatus>) -> Option<CrashReportStatus>,
    ) -> kube::Result<Option<CrashReport>> {
        let existing = send(self.api.get(name)).await?;
        let status = change(existing.as_ref().and_then(|report| report.status.clone()));
        let params = PostParams::default();
        let writer = writer.map(|install| (WRITER.to_owned(), install.to_owned()));
        match (existing, status) {
            (None, None) => Ok(None),
            (Some(_), None) => self.delete(name).await.map(|()| None),
            (Some(report), status) if report.status == status => Ok(Some(report)),
            (Some(report), status) => {
                let mut report = CrashReport { status, ..report };
                report.annotations_mut().extend(writer);
                send(self.api.replace(name, &params, &report)).await
            }
            (None, Some(status)) => {
                let mut report = CrashReport::new(name, CrashReportSpec {});
                report.metadata.labels = Some(labels(&status));
                report.annotations_mut().extend(writer);
                report.status = Some(status);
                send(self.api.create(&params, &report)).await
            }
        }
    }

    pub async fn delete(&self, name: &str) -> kube::Result<()> {
        send(self.api.delete(name, &DeleteParams::default()))
            .await
            .map(drop)
    }
}

fn labels(status: &CrashReportStatus) -> BTreeMap<String, String> {
    let labels = [
        ("workload", &*status.workload.name),
        ("workload-kind", &status.workload.kind),
        ("reason", status.finding.reason.as_str()),
        ("fingerprint", &status.finding.fingerprint),
    ];
    (labels.into_iter())
        .map(|(key, value)| {
            (
                format!("crashlens.dev/{key}"),
                name_prefix(value, MAX_LABEL_BYTES),
            )
        })
        .collect()
}

/// Takes out of a report whatever the policy doesn't allow in it.
pub fn scrub(mut status: CrashReportStatus, policy: &Policy) -> CrashReportStatus {
    status.finding.summary_without_log = status.bookkeeping.summary_without_log.take();
    let revision = &status.bookkeeping.redaction;
    if !revision.is_empty() && !revision.starts_with(logs::GENERATION) {
        status.finding = stored::checked(status.finding, policy);
    }
    status.finding = policy.disclose(&status.finding, EvidenceLevel::Reports);
    status.bookkeeping.summary_without_log = status.finding.summary_without_log.take();
    status
        .bookkeeping
        .redaction
        .clone_from(&policy.redaction_revision);
    let lines = status.excerpt.lines().filter(|_| policy.quotes_logs());
    let redactor = policy.redactor.having_read(lines.clone());
    status.excerpt = lines
        .map(|line| redactor.clean(line))
        .collect::<Vec<_>>()
        .join("\n");
    status
}
