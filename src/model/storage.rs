//! Claims, volumes and storage classes.

use jiff::Timestamp;
use k8s_openapi::{
    api::{core::v1 as core, storage::v1 as storage},
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use serde::Deserialize;

use super::{Quantities, amount, pod::Resources, slim_meta, time};
use crate::api::{Labels, Selector};

/// Deprecated, but still honoured ahead of the field.
const CLASS_ANNOTATION: &str = "volume.beta.kubernetes.io/storage-class";

#[derive(Clone, Debug, Default, Deserialize, kube::Resource)]
#[resource(inherit = core::PersistentVolumeClaim)]
#[serde(default)]
pub struct Claim {
    #[serde(deserialize_with = "slim_meta")]
    pub metadata: ObjectMeta,
    spec: ClaimSpec,
    status: Status,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ClaimSpec {
    access_modes: Vec<String>,
    resources: Resources,
    selector: Option<Box<Selector>>,
    storage_class_name: Option<String>,
    volume_mode: String,
    volume_name: Option<String>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    phase: String,
    #[serde(deserialize_with = "time")]
    last_phase_transition_time: Option<Timestamp>,
}

/// What is kept of a claim.
#[derive(Debug, PartialEq)]
pub struct ClaimFacts {
    pub uid: String,
    pub labels: Labels,
    pub created: Option<Timestamp>,
    pub is_terminating: bool,
    pub phase: String,
    /// `None` asks for the default class, and an empty name for a volume without one.
    pub class: Option<String>,
    pub volume: Option<String>,
    pub bytes: i64,
    pub access_modes: Vec<String>,
    pub is_block: bool,
    pub selector: Option<Box<Selector>>,
    /// The provisioner that the volume controller has handed it to.
    pub provisioner: Option<String>,
    /// Whether the scheduler has chosen a node to provision for.
    pub has_node: bool,
}

impl ClaimFacts {
    pub fn is_bound(&self) -> bool {
        self.phase == "Bound"
    }
}

impl From<Claim> for ClaimFacts {
    fn from(
        Claim {
            metadata,
            spec,
            status,
        }: Claim,
    ) -> Self {
        Self {
            labels: labels(&metadata),
            is_terminating: metadata.deletion_timestamp.is_some(),
            phase: status.phase,
            class: annotation(&metadata, CLASS_ANNOTATION).or(spec.storage_class_name),
            volume: spec.volume_name.filter(|name| !name.is_empty()),
            bytes: bytes(&spec.resources.requests),
            access_modes: spec.access_modes,
            is_block: spec.volume_mode == "Block",
            selector: spec.selector,
            provisioner: annotation(&metadata, "volume.kubernetes.io/storage-provisioner")
                .or_else(|| annotation(&metadata, "volume.beta.kubernetes.io/storage-provisioner")),
            has_node: annotation(&metadata, "volume.kubernetes.io/selected-node").is_some(),
            created: metadata.creation_timestamp.map(|time| time.0),
            uid: metadata.uid.unwrap_or_default(),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, kube::Resource)]
#[resource(inherit = core::PersistentVolume)]
#[serde(default)]
pub struct Volume {
    #[serde(deserialize_with = "slim_meta")]
    pub metadata: ObjectMeta,
    spec: VolumeSpec,
    status: Status,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct VolumeSpec {
    access_modes: Vec<String>,
    capacity: Quantities,
    claim_ref: Option<ClaimRef>,
    node_affinity: Option<core::VolumeNodeAffinity>,
    storage_class_name: String,
    volume_mode: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct ClaimRef {
    pub namespace: String,
    pub name: String,
    /// Empty where the volume is only reserved for a claim of that name.
    pub uid: String,
}

/// What is kept of a volume.
#[derive(Debug, PartialEq)]
pub struct VolumeFacts {
    pub labels: Labels,
    pub phase: String,
    pub phase_since: Option<Timestamp>,
    pub class: String,
    pub bytes: i64,
    pub access_modes: Vec<String>,
    pub is_block: bool,
    pub claim: Option<ClaimRef>,
    /// The nodes that can reach it; all, where there is no term.
    pub node_terms: Vec<core::NodeSelectorTerm>,
}

impl From<Volume> for VolumeFacts {
    fn from(
        Volume {
            metadata,
            spec,
            status,
        }: Volume,
    ) -> Self {
        let created = metadata.creation_timestamp.as_ref().map(|time| time.0);
        let required = spec.node_affinity.and_then(|affinity| affinity.required);
        Self {
            labels: labels(&metadata),
            phase: status.phase,
            phase_since: status.last_phase_transition_time.or(created),
            class: annotation(&metadata, CLASS_ANNOTATION).unwrap_or(spec.storage_class_name),
            bytes: bytes(&spec.capacity),
            access_modes: spec.access_modes,
            is_block: spec.volume_mode == "Block",
            claim: spec.claim_ref,
            node_terms: required
                .map(|all| all.node_selector_terms)
                .unwrap_or_default(),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, kube::Resource)]
#[resource(inherit = storage::StorageClass)]
#[serde(default, rename_all = "camelCase")]
pub struct Class {
    #[serde(deserialize_with = "slim_meta")]
    pub metadata: ObjectMeta,
    provisioner: String,
    volume_binding_mode: String,
}

/// What is kept of a storage class.
#[derive(Debug, PartialEq)]
pub struct ClassFacts {
    /// `None` where an administrator makes the volumes.
    pub provisioner: Option<String>,
    pub waits_for_consumer: bool,
    pub is_default: bool,
}

impl From<Class> for ClassFacts {
    fn from(class: Class) -> Self {
        let default_marks = [
            "storageclass.kubernetes.io/is-default-class",
            "storageclass.beta.kubernetes.io/is-default-class",
        ];
        let is_set = |key| annotation(&class.metadata, key).is_some_and(|value| value == "true");
        Self {
            is_default: default_marks.into_iter().any(is_set),
            provisioner: Some(class.provisioner)
                .filter(|name| name != "kubernetes.io/no-provisioner"),
            waits_for_consumer: class.volume_binding_mode == "WaitForFirstConsumer",
        }
    }
}

fn labels(meta: &ObjectMeta) -> Labels {
    meta.labels.as_ref().map(Labels::from).unwrap_or_default()
}

fn annotation(meta: &ObjectMeta, key: &str) -> Option<String> {
    meta.annotations.as_ref()?.get(key).cloned()
}

fn bytes(quantities: &Quantities) -> i64 {
    let size = quantities.get("storage");
    size.and_then(|size| amount("storage", &size.0))
        .unwrap_or(0)
}
