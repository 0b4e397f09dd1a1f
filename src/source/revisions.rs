//! Fetches a workload's revisions, once it has a fault.

use std::time::Duration;

use kube::{Client, api::ListParams, core::Request};
use serde_json::Value;

use crate::{api::Workload, cache::RevisionQuery, model::Revision};

const DEADLINE: Duration = Duration::from_secs(5);

impl RevisionQuery {
    /// As RBAC names it.
    pub fn resource(&self) -> &'static str {
        match self.kind() {
            "Job" => "jobs.batch",
            "ReplicaSet" => "replicasets.apps",
            _ => "controllerrevisions.apps",
        }
    }

    fn kind(&self) -> &'static str {
        let (Self::Selected(kind, _) | Self::Named(kind, _)) = self;
        kind
    }
}

pub async fn fetch(
    client: &Client,
    namespace: &str,
    workload: &Workload,
    query: &RevisionQuery,
) -> kube::Result<Vec<Revision>> {
    let (plural, group) = query.resource().split_once('.').unwrap_or_default();
    let url = Request::new(format!("/apis/{group}/v1/namespaces/{namespace}/{plural}"));
    // A list of one spares us the permission to get them.
    let by_name = |name| ListParams::default().fields(&format!("metadata.name={name}"));
    let lists = match query {
        RevisionQuery::Selected(_, labels) => vec![ListParams::default().labels(&labels.0)],
        RevisionQuery::Named(_, names) => names.iter().map(by_name).collect(),
    };
    let mut revisions = Vec::new();
    for params in lists {
        let request = url.list(&params).map_err(kube::Error::BuildRequest)?;
        let list = tokio::time::timeout(DEADLINE, client.request::<Value>(request)).await;
        let list = list.map_err(|elapsed| kube::Error::Service(elapsed.into()))??;
        let items = list["items"].as_array().into_iter().flatten();
        revisions.extend(items.filter_map(|item| Revision::of(query.kind(), item)));
    }
    revisions.retain(|it| it.workload == *workload);
    Ok(revisions)
}
