//! Keeps what a receiver was told in a NotificationRecord, in the operator's own namespace.

use kube::{Api, Client, api::Patch};

use crate::{
    api::notification::{NotificationRecord, NotificationRecordSpec},
    sinks::request::{self, patch_params},
};

pub const RESOURCE: &str = "notificationrecords.crashlens.dev";

/// Empty where there is none.
pub async fn load(client: &Client, name: &str) -> kube::Result<NotificationRecordSpec> {
    let records = Api::<NotificationRecord>::default_namespaced(client.clone());
    let found = request::send(records.get(name)).await?;
    Ok(found.map(|it| it.spec).unwrap_or_default())
}

pub(in crate::sinks) async fn save(
    client: &Client,
    namespace: &str,
    record: &NotificationRecord,
) -> kube::Result<()> {
    let records = Api::<NotificationRecord>::namespaced(client.clone(), namespace);
    let name = record.metadata.name.as_deref().unwrap_or_default();
    let (params, patch) = (patch_params().force(), Patch::Apply(record));
    // An apply creates what is missing, so here a 404 is a missing CRD, and must be told.
    request::send(async { Ok(records.patch(name, &params, &patch).await) })
        .await?
        .transpose()?;
    Ok(())
}
