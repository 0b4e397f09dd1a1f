//! The NotificationRecord resource. Doc comments here are what `kubectl explain` prints.

use std::collections::BTreeSet;

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ObjectRef, Reason};

/// What one receiver has been told. It holds no log text and no URL.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "crashlens.dev",
    version = "v1alpha1",
    kind = "NotificationRecord",
    namespaced,
    doc = "NotificationRecord keeps a new leader from repeating what one receiver was told. The operator writes it, in its own namespace."
)]
#[serde(default)]
pub struct NotificationRecordSpec {
    /// The incidents that it was told of, and whose end it is owed.
    pub open: Vec<OpenIncident>,
    /// The messages of the last hour, for the caps.
    pub recent: Vec<RecentMessage>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct OpenIncident {
    /// The incident's id.
    pub id: String,
    /// Its root, as it was told.
    pub root: ObjectRef,
    /// Its reason, as it was told.
    pub reason: Reason,
    /// Its worst symptom, when it was last seen.
    #[serde(default)]
    pub symptom: String,
    /// When it began.
    #[schemars(with = "Time")]
    pub since: Timestamp,
    /// A hash of each workload and fault that has been part of it.
    #[serde(default)]
    #[schemars(with = "Vec<String>")]
    pub faults: BTreeSet<String>,
    /// Whether it was told only in a list with others.
    #[serde(default)]
    pub listed: bool,
    /// Since when its findings tell only of earlier crashes.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<Time>")]
    pub calm_since: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct RecentMessage {
    /// The cap that it counts towards.
    pub cap: String,
    /// When it was delivered.
    #[schemars(with = "Time")]
    pub at: Timestamp,
}
