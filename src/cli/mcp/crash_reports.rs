//! The tool `crash_reports`.

use std::cmp::Reverse;

use anyhow::anyhow;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Args, Failure, Tool,
    answer::{Cause, NOTICE, few, fitting},
    block_on, connect,
};
use crate::{
    api::report::CrashReportStatus,
    diagnose::stored,
    policy::PolicySet,
    query::{self, ObjectName},
    source::list::Lister,
};

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CrashReports {
    /// The namespace, or * for all. By default, that of the kubeconfig's context.
    namespace: Option<String>,
    /// Only this workload, as NAME or KIND/NAME, such as deploy/api.
    workload: Option<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Answer {
    notice: &'static str,
    /// One for each fault of a container, the latest first.
    reports: Vec<Report>,
    /// Reports that didn't fit. Name a workload for them.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Report {
    namespace: String,
    workload: String,
    #[serde(flatten)]
    cause: Cause,
    /// Crashes with this fault, over all pods of the workload.
    count: u32,
    first_seen: String,
    last_seen: String,
    /// The image of the latest crash.
    image: String,
    /// The image that ran before, if the fault came with a new one.
    #[serde(skip_serializing_if = "Option::is_none")]
    previous_image: Option<String>,
}

impl Tool for CrashReports {
    const NAME: &str = "crash_reports";
    const DESCRIPTION: &str = "Lists past crashes with their causes, counts and images, also of pods \
        that are gone. Needs the crashlens operator in the cluster. For what is wrong now, use explain.";
    const ASKS_THE_CLUSTER: bool = true;
    type Answer = Answer;

    fn call(self, server: &Args) -> Result<Answer, Failure> {
        let wanted = self.workload.as_deref().filter(|name| !name.is_empty());
        let with_kind = Vec::from_iter(wanted.filter(|it| it.contains('/')).map(str::to_owned));
        let with_kind = ObjectName::parse(&with_kind).map_err(Failure::Input)?;
        let (mut all, snapshot) = block_on(async {
            let (client, namespace) = connect(server, self.namespace.as_deref()).await?;
            let lister = Lister {
                selector: None,
                client: &client,
                namespace: namespace.as_deref(),
                progress: &|_| {},
            };
            let listed = lister.reports().await;
            listed.map_err(|error| {
                Failure::Cluster(anyhow!("{error}. The tool explain does without them"))
            })
        })?;
        let names = all
            .iter()
            .map(|(_, it)| (&*it.workload.name, it.workload.to_string()));
        let typed = wanted.and_then(|it| it.rsplit('/').next());
        let hint = typed.map(|typed| query::suggestion(typed, names));
        all.retain(|(_, CrashReportStatus { workload, .. })| match &with_kind {
            Some(wanted) => wanted.is(&workload.kind, &workload.name),
            None => wanted.is_none_or(|name| name == &*workload.name),
        });
        all.sort_by_key(|(_, it)| Reverse((it.last_seen, it.count)));
        let none = all.is_empty().then(|| {
            format!("There is no such report{}. Crashes are recorded only where a CrashPolicy selects the pods, and only for its retention", hint.unwrap_or_default())
        });
        let reports = (all.into_iter())
            .map(|(namespace, it)| Report::of(namespace, it, &snapshot.cache.policies, server));
        let (reports, left_out) = fitting(reports, |it| {
            format!("{} in {}: {}", it.workload, it.namespace, it.cause.reason)
        });
        let not_seen = snapshot
            .incomplete
            .iter()
            .map(|gap| format!("Not seen: {gap}"));
        Ok(Answer {
            notice: NOTICE,
            reports,
            left_out,
            notes: few(none.into_iter().chain(not_seen)),
        })
    }
}

impl Report {
    fn of(
        namespace: String,
        mut status: CrashReportStatus,
        policies: &PolicySet,
        server: &Args,
    ) -> Self {
        let policy = policies.on_demand(&namespace, &status.bookkeeping.pod_labels, None);
        status.finding.summary_without_log = status.bookkeeping.summary_without_log;
        status.finding.container = status.container;
        Self {
            namespace,
            workload: status.workload.to_string(),
            cause: Cause::of(&stored::checked(status.finding, &policy), &policy, server),
            count: status.count,
            first_seen: status.first_seen.to_string(),
            last_seen: status.last_seen.to_string(),
            image: status.last_image,
            previous_image: status.previous_image,
        }
    }
}
