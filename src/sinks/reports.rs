//! CrashReports: one for each workload, container and fingerprint.

use std::{collections::BTreeMap, sync::Arc};

use kube::{
    Api, Client, ResourceExt,
    api::{DeleteParams, PostParams},
};

use super::request::send;
use crate::{
    api::{
        CrashReport, CrashReportStatus, EvidenceLevel, annotations::WRITER, name_prefix,
        report::CrashReportSpec,
    },
    cache::ReportDigest,
    diagnose::stored,
    findings::counting::ReportUpdate,
    logs,
    policy::Policy,
};

pub const RESOURCE: &str = "crashreports.crashlens.dev";
const MAX_LABEL_BYTES: usize = 63;

#[derive(Debug)]
pub struct ReportWrite {
    pub name: String,
    /// The install that wrote the report.
    pub owner: Option<String>,
    pub change: ReportChange,
}

#[derive(Debug)]
pub enum ReportChange {
    /// With the cap that it makes way for, if it has not expired.
    Delete(Option<&'static str>),
    /// Adds the crashes, if there are any, and scrubs the report by the policy.
    Update(Option<Box<ReportUpdate>>, Arc<Policy>),
}

impl ReportWrite {
    pub(super) fn has_crashes(&self) -> bool {
        matches!(self.change, ReportChange::Update(Some(_), _))
    }

    /// What becomes of the report; `None` deletes it.
    pub fn change(
        &self,
        report: Option<CrashReportStatus>,
        is_ours: bool,
    ) -> Option<CrashReportStatus> {
        match &self.change {
            ReportChange::Delete(_) => None,
            ReportChange::Update(None, policy) => Some(scrub(report?, policy)),
            ReportChange::Update(Some(update), _) if !is_ours => Some(update.count_into(report?)),
            ReportChange::Update(Some(update), policy) => {
                Some(scrub(update.merge_into(report)?, policy))
            }
        }
    }

    /// A write that races another fails, so no count is lost. Without an `install`, the report stays
    /// its writer's. Returns the report as it now stands.
    pub(super) async fn send(
        &self,
        client: &Client,
        namespace: &str,
        install: Option<&str>,
    ) -> kube::Result<Option<CrashReport>> {
        let (api, name) = (
            Api::<CrashReport>::namespaced(client.clone(), namespace),
            &self.name,
        );
        let existing = match self.change {
            ReportChange::Delete(_) => None,
            ReportChange::Update(..) => send(api.get(name)).await?,
        };
        let old = existing.as_ref().and_then(|report| report.status.clone());
        let Some(status) = self.change(old, install.is_some()) else {
            send(api.delete(name, &DeleteParams::default())).await?;
            return Ok(None);
        };
        let (is_new, params) = (existing.is_none(), PostParams::default());
        let mut report = existing.unwrap_or_else(|| CrashReport::new(name, CrashReportSpec {}));
        if report.status.as_ref() == Some(&status) {
            return Ok(Some(report));
        }
        (report.annotations_mut()).extend(install.map(|it| (WRITER.to_owned(), it.to_owned())));
        if is_new {
            report.metadata.labels = Some(labels(&status));
        }
        report.status = Some(status);
        match is_new {
            true => send(api.create(&params, &report)).await,
            false => send(api.replace(name, &params, &report)).await,
        }
    }
}

pub fn needs_scrubbing(report: &ReportDigest, policy: &Policy) -> bool {
    let quotes_log = report.has_excerpt || report.bookkeeping.summary_without_log.is_some();
    let revision = &report.bookkeeping.redaction;
    quotes_log && (!policy.quotes_logs() || *revision != policy.redaction_revision)
        || predates_allow_list(revision)
}

fn predates_allow_list(revision: &str) -> bool {
    !revision.is_empty() && !revision.starts_with(logs::GENERATION)
}

pub fn labels(status: &CrashReportStatus) -> BTreeMap<String, String> {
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
    if predates_allow_list(&status.bookkeeping.redaction) {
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
