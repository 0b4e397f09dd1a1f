//! A controller, with the fields that tell how far its rollout has come.

use std::{
    collections::BTreeMap,
    hash::{DefaultHasher, Hash, Hasher},
};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::Condition;

/// The fields of Deployments, ReplicaSets, StatefulSets, DaemonSets and Jobs; each has only some.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct RolloutProgress {
    pub metadata: ObjectMeta,
    pub spec: Spec,
    pub status: Status,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Spec {
    pub replicas: Option<u32>,
    #[serde(alias = "suspend")]
    pub paused: bool,
    pub selector: PodSelector,
    /// A digest, which a Deployment shares with its new ReplicaSet.
    #[serde(deserialize_with = "digest")]
    pub template: u64,
    pub update_strategy: Strategy,
    pub parallelism: Option<u32>,
    pub completions: Option<u32>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSelector {
    pub match_labels: BTreeMap<String, String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Strategy {
    #[serde(rename = "type")]
    pub kind: String,
    pub rolling_update: Option<RollingUpdate>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct RollingUpdate {
    pub partition: u32,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub observed_generation: Option<i64>,
    #[serde(alias = "currentNumberScheduled")]
    pub replicas: u32,
    #[serde(alias = "updatedNumberScheduled")]
    pub updated_replicas: u32,
    #[serde(alias = "numberReady")]
    pub ready_replicas: u32,
    #[serde(alias = "numberAvailable")]
    pub available_replicas: u32,
    pub desired_number_scheduled: u32,
    pub current_revision: String,
    pub update_revision: String,
    pub active: u32,
    pub succeeded: u32,
    pub failed: u32,
    conditions: Vec<Condition>,
}

/// Leaves out the label by which a ReplicaSet's template differs, as the Deployment controller
/// does (`EqualIgnoreHash`).
fn digest<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u64, D::Error> {
    let mut template = Value::deserialize(deserializer)?;
    if let Some(Value::Object(labels)) = template.pointer_mut("/metadata/labels") {
        labels.remove("pod-template-hash");
    }
    let mut hasher = DefaultHasher::new();
    template.hash(&mut hasher);
    Ok(hasher.finish())
}

impl RolloutProgress {
    /// Whether the status speaks of the latest spec. Not for a Job, whose status doesn't say.
    pub fn is_observed(&self) -> bool {
        let observed = self.status.observed_generation;
        observed > Some(0) && observed >= self.metadata.generation
    }

    pub fn wanted(&self) -> u32 {
        (self.spec.replicas).unwrap_or(self.status.desired_number_scheduled)
    }

    /// The condition of this type, if it is true.
    pub fn holds(&self, kind: &str) -> Option<&Condition> {
        let mut conditions = self.status.conditions.iter();
        conditions.find(|it| it.kind == kind && it.status == "True")
    }

    /// Whether a Deployment's `Progressing` condition has this reason.
    pub fn progress_is(&self, reason: &str) -> bool {
        let mut conditions = self.status.conditions.iter();
        conditions.any(|it| it.kind == "Progressing" && it.reason == reason)
    }
}
