//! A node, without what changes at each heartbeat.

use std::fmt;

use jiff::Timestamp;
use k8s_openapi::{api::core::v1 as core, apimachinery::pkg::apis::meta::v1::ObjectMeta};
use serde::Deserialize;

use super::{Amounts, Condition, Quantities, slim_meta};
use crate::api::Labels;

#[derive(Clone, Debug, Default, Deserialize, kube::Resource)]
#[resource(inherit = core::Node)]
#[serde(default)]
pub struct Node {
    #[serde(deserialize_with = "slim_meta")]
    pub metadata: ObjectMeta,
    spec: NodeSpec,
    status: NodeStatus,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct NodeSpec {
    unschedulable: bool,
    taints: Vec<Taint>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct NodeStatus {
    allocatable: Quantities,
    conditions: Vec<Condition>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(default)]
pub struct Taint {
    pub key: String,
    pub value: String,
    pub effect: String,
}

impl fmt::Display for Taint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.key)?;
        let parts = [('=', &self.value), (':', &self.effect)];
        let mut parts = parts.iter().filter(|(_, part)| !part.is_empty());
        parts.try_for_each(|(separator, part)| write!(f, "{separator}{part}"))
    }
}

/// What is kept of a node.
#[derive(Debug, PartialEq)]
pub struct NodeFacts {
    pub name: String,
    pub labels: Labels,
    pub is_cordoned: bool,
    /// Only those that keep pods away.
    pub taints: Vec<Taint>,
    pub allocatable: Amounts,
    /// Whether its kubelet has stopped reporting, or says that it can't run pods.
    pub is_down: bool,
    /// Its Ready condition.
    pub ready: Condition,
    /// The type of each pressure condition that holds, and since when.
    pub pressures: Box<[(String, Option<Timestamp>)]>,
}

/// As labels or as taints.
const CONTROL_PLANE_ROLES: [&str; 4] = [
    "node-role.kubernetes.io/control-plane",
    "node-role.kubernetes.io/controlplane",
    "node-role.kubernetes.io/master",
    "node-role.kubernetes.io/etcd",
];

/// What autoscalers put on a node that they are removing.
const REMOVAL_TAINTS: [&str; 3] = [
    "ToBeDeletedByClusterAutoscaler",
    "karpenter.sh/disrupted",
    "karpenter.sh/disruption",
];

impl Taint {
    pub fn marks_control_plane(key: &str) -> bool {
        CONTROL_PLANE_ROLES.contains(&key)
    }
}

impl NodeFacts {
    /// Whether its kubelet has stopped reporting.
    pub fn is_silent(&self) -> bool {
        self.is_down && self.ready.status != "False"
    }

    pub fn is_being_removed(&self) -> bool {
        self.is_cordoned || (self.taints.iter()).any(|it| REMOVAL_TAINTS.contains(&&*it.key))
    }

    pub fn is_control_plane(&self) -> bool {
        let has_role = |role: &&str| self.labels.get(role).is_some();
        CONTROL_PLANE_ROLES.iter().any(has_role)
            || self.labels.get("kubernetes.io/role") == Some("master")
            || (self.taints.iter()).any(|taint| Taint::marks_control_plane(&taint.key))
    }
}

impl From<Node> for NodeFacts {
    fn from(node: Node) -> Self {
        let mut taints = node.spec.taints;
        taints.retain(|taint| taint.effect != "PreferNoSchedule");
        let pressures = (node.status.conditions.iter())
            .filter(|it| it.kind.ends_with("Pressure") && it.status == "True");
        let pressures = (pressures.map(|it| (it.kind.clone(), it.last_transition_time))).collect();
        let mut conditions = node.status.conditions.into_iter();
        let ready = conditions.find(|it| it.kind == "Ready");
        Self {
            name: node.metadata.name.unwrap_or_default(),
            labels: node
                .metadata
                .labels
                .as_ref()
                .map(Labels::from)
                .unwrap_or_default(),
            is_cordoned: node.spec.unschedulable,
            taints,
            allocatable: Amounts::from(&node.status.allocatable),
            is_down: ready.as_ref().is_some_and(|it| it.status != "True"),
            ready: ready.unwrap_or_default(),
            pressures,
        }
    }
}
