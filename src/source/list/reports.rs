//! Lists CrashReports whole, for someone who asks what has crashed before.

use anyhow::{Result, anyhow};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::Deserialize;
use serde_json::Value;

use super::{Gap, Lister, Snapshot};
use crate::{
    api::{CrashReport, report::CrashReportStatus},
    model::{PolicyObject, slim_meta},
};

/// One that was edited must not hide the others.
#[derive(Deserialize, kube::Resource)]
#[resource(inherit = CrashReport)]
struct StoredReport {
    #[serde(deserialize_with = "slim_meta")]
    metadata: ObjectMeta,
    #[serde(default)]
    status: Value,
}

impl Lister<'_> {
    /// Each report's namespace and status, and a snapshot that holds only the policies.
    pub async fn reports(&self) -> Result<(Vec<(String, CrashReportStatus)>, Snapshot)> {
        let (mut reports, mut unreadable) = (Vec::new(), 0);
        let take = |report: StoredReport| match Option::deserialize(report.status) {
            Ok(status) => {
                let namespace = report.metadata.namespace.unwrap_or_default();
                reports.extend(status.map(|it| (namespace, it)));
            }
            Err(_) => unreadable += 1,
        };
        let listed = self
            .list("crashreports.crashlens.dev", self.namespace, None, take)
            .await;
        listed.map_err(|gap| match gap {
            Gap::Forbidden => anyhow!("you may not list CrashReports there, or crashlens is not installed; they need the edit role"),
            Gap::NotServed(_) => anyhow!("the cluster has no CrashReports, as the crashlens operator is not installed"),
            Gap::Failed(why) => anyhow!(why),
        })?;
        let mut snapshot = Snapshot::default();
        if unreadable > 0 {
            (snapshot.incomplete).push(format!(
                "{unreadable} CrashReports: their status is malformed"
            ));
        }
        self.all::<PolicyObject>(&mut snapshot, |_| true).await;
        Ok((reports, snapshot))
    }
}
