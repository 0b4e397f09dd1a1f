//! A pod's status.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::{Quantities, Resources, time};

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodStatus {
    pub phase: String,
    pub reason: String,
    pub message: String,
    pub nominated_node_name: Option<String>,
    #[serde(rename = "podIP")]
    pub pod_ip: Box<str>,
    #[serde(deserialize_with = "time")]
    pub start_time: Option<Timestamp>,
    pub conditions: Vec<Condition>,
    /// Replaced by the PodResizePending condition in 1.33.
    resize: String,
    /// The pod-level resources in force.
    pub resources: Resources,
    pub init_container_statuses: Vec<ContainerStatus>,
    pub container_statuses: Vec<ContainerStatus>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Condition {
    #[serde(rename = "type")]
    pub kind: String,
    pub status: String,
    pub reason: String,
    pub message: String,
    #[serde(deserialize_with = "time")]
    pub last_transition_time: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ContainerStatus {
    pub name: String,
    #[serde(rename = "imageID")]
    pub image_id: Box<str>,
    pub restart_count: u32,
    pub ready: Option<bool>,
    /// Whether its startup probe has passed.
    pub started: Option<bool>,
    pub state: ContainerState,
    pub last_state: ContainerState,
    /// Differs from the spec's requests while the container is being resized.
    pub allocated_resources: Quantities,
    /// Those in force. The spec has those that a resize asks for.
    pub resources: Resources,
    /// Ours: whether `restart_count` includes the restart after `last_state`, though none has begun.
    pub is_restart_counted: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ContainerState {
    pub waiting: Option<Waiting>,
    pub running: Option<Running>,
    pub terminated: Option<Box<Terminated>>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Waiting {
    pub reason: String,
    pub message: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Running {
    #[serde(deserialize_with = "time")]
    pub started_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Terminated {
    #[serde(rename = "containerID")]
    pub container_id: String,
    pub exit_code: i32,
    pub reason: String,
    /// The termination message, or the runtime's error when the process never started.
    pub message: String,
    #[serde(deserialize_with = "time")]
    pub started_at: Option<Timestamp>,
    #[serde(deserialize_with = "time")]
    pub finished_at: Option<Timestamp>,
}

impl PodStatus {
    pub fn has_waiting(&self) -> bool {
        self.containers().any(|it| it.state.waiting.is_some())
    }

    pub fn containers(&self) -> impl Iterator<Item = &ContainerStatus> {
        self.init_container_statuses
            .iter()
            .chain(&self.container_statuses)
    }

    pub fn condition(&self, kind: &str) -> Option<&Condition> {
        self.conditions
            .iter()
            .find(|condition| condition.kind == kind)
    }

    pub fn is_true(&self, condition: &str) -> bool {
        self.condition(condition)
            .is_some_and(|it| it.status == "True")
    }

    /// The mark of a pod that something other than its own failure is about to end.
    pub fn disruption(&self) -> Option<&Condition> {
        self.condition("DisruptionTarget")
            .filter(|condition| condition.status == "True")
    }

    /// Whether the kubelet has refused a resize for good.
    pub fn is_resize_infeasible(&self) -> bool {
        let pending = self.condition("PodResizePending");
        self.resize == "Infeasible" || pending.is_some_and(|found| found.reason == "Infeasible")
    }

    /// Whether no container will run again.
    pub fn is_final(&self) -> bool {
        self.phase == "Succeeded" || self.phase == "Failed"
    }
}
