//! A pod and its spec.

use std::{collections::BTreeMap, sync::Arc};

use jiff::Timestamp;
use k8s_openapi::{api::core::v1 as core, apimachinery::pkg::apis::meta::v1::ObjectMeta};
use serde::{Deserialize, Serialize};

use super::{
    ContainerStatus, HeapSetting, PodStatus, Quantities, RestartRule, Variables,
    heap::heap_settings, slim_meta,
};
use crate::api::{Annotations, Labels};

const MIRROR: &str = "kubernetes.io/config.mirror";

#[derive(Clone, Debug, Default, PartialEq, Deserialize, kube::Resource)]
#[resource(inherit = core::Pod)]
#[serde(default)]
pub struct Pod {
    #[serde(deserialize_with = "slim_meta")]
    pub metadata: ObjectMeta,
    pub spec: PodSpec,
    pub status: PodStatus,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodSpec {
    /// Shared, so that a copy of the spec is cheap.
    pub containers: Arc<[Container]>,
    pub init_containers: Vec<Container>,
    pub node_name: Option<String>,
    pub host_network: bool,
    /// Whether it was read from `kubectl describe`, where a field that is absent may only be hidden.
    #[serde(rename = "crashlens.dev/described")]
    pub is_described: bool,
    pub dns_policy: Option<Box<str>>,
    pub host_aliases: Box<[core::HostAlias]>,
    pub restart_policy: Option<String>,
    pub active_deadline_seconds: Option<i64>,
    pub termination_grace_period_seconds: Option<i64>,
    /// Requests and limits for the pod as a whole.
    pub resources: Resources,
    pub overhead: Quantities,
    pub priority: i32,
    pub scheduler_name: Option<String>,
    pub scheduling_gates: Vec<Named>,
    /// The gang that it is scheduled with (KEP-4671). `workloadRef` is the field's name in 1.35.
    #[serde(alias = "workloadRef")]
    pub scheduling_group: Option<Box<SchedulingGroup>>,
    pub node_selector: BTreeMap<String, String>,
    pub affinity: Option<Box<core::Affinity>>,
    pub tolerations: Vec<core::Toleration>,
    pub topology_spread_constraints: Vec<core::TopologySpreadConstraint>,
    pub volumes: Vec<PodVolume>,
    pub image_pull_secrets: Vec<Named>,
    pub resource_claims: Vec<Named>,
    pub readiness_gates: Vec<ReadinessGate>,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReadinessGate {
    pub condition_type: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Named {
    pub name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SchedulingGroup {
    #[serde(alias = "podGroup")]
    pub pod_group_name: String,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct PodVolume {
    pub name: String,
    persistent_volume_claim: Option<core::PersistentVolumeClaimVolumeSource>,
    ephemeral: Option<Ephemeral>,
    image: Option<Box<core::ImageVolumeSource>>,
    empty_dir: Option<Box<core::EmptyDirVolumeSource>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
struct Ephemeral {}

#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Container {
    pub name: String,
    pub image: String,
    pub resources: Resources,
    pub restart_policy: Option<String>,
    pub restart_policy_rules: Vec<RestartRule>,
    pub liveness_probe: Option<Box<core::Probe>>,
    pub readiness_probe: Option<Box<core::Probe>>,
    pub startup_probe: Option<Box<core::Probe>>,
    pub lifecycle: Option<Box<core::Lifecycle>>,
    pub ports: Vec<Port>,
    #[serde(deserialize_with = "own_mounts")]
    pub volume_mounts: Box<[Named]>,
    pub(super) env: Variables,
    #[serde(deserialize_with = "heap_settings")]
    command: Box<[HeapSetting]>,
    #[serde(deserialize_with = "heap_settings")]
    args: Box<[HeapSetting]>,
}

/// The ServiceAccount's volume has another name in each replica.
fn own_mounts<'de, D: serde::Deserializer<'de>>(it: D) -> Result<Box<[Named]>, D::Error> {
    let mut mounts = Vec::<Named>::deserialize(it)?;
    mounts.retain(|it| !it.name.starts_with("kube-api-access-"));
    Ok(mounts.into())
}

impl Container {
    /// In the order in which a runtime reads them.
    pub fn heap_settings(&self) -> Vec<HeapSetting> {
        [&*self.env.digest().heap, &self.command, &self.args].concat()
    }

    /// A copy to keep, without the values of its variables.
    pub fn digested(&self) -> Self {
        Self {
            env: Variables::Digested(self.env.digest().into_owned()),
            ..self.clone()
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Port {
    pub name: Option<String>,
    pub container_port: i32,
    /// Zero where the port is not opened on the node.
    pub host_port: i32,
    pub protocol: Option<String>,
    #[serde(rename = "hostIP")]
    pub host_ip: Option<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Resources {
    pub requests: Quantities,
    pub limits: Quantities,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Init,
    /// An init container that keeps running.
    Sidecar,
    Regular,
}

impl PodVolume {
    /// Whether its claim is generated for the pod.
    pub fn is_ephemeral(&self) -> bool {
        self.ephemeral.is_some()
    }

    pub fn is_in_memory(&self) -> bool {
        (self.empty_dir.as_ref()).is_some_and(|it| it.medium.as_deref() == Some("Memory"))
    }

    pub fn image(&self) -> Option<&str> {
        self.image.as_ref()?.reference.as_deref()
    }
}

impl Pod {
    pub fn name(&self) -> &str {
        self.metadata.name.as_deref().unwrap_or_default()
    }

    pub fn namespace(&self) -> &str {
        self.metadata.namespace.as_deref().unwrap_or_default()
    }

    pub fn uid(&self) -> &str {
        self.metadata.uid.as_deref().unwrap_or_default()
    }

    /// The UID that the kubelet's Events and `kubectl describe` use: for a static pod's mirror,
    /// that of the static pod.
    pub fn event_uid(&self) -> &str {
        let mirrored = self
            .metadata
            .annotations
            .as_ref()
            .and_then(|all| all.get(MIRROR));
        mirrored.map_or(self.uid(), String::as_str)
    }

    pub fn labels(&self) -> Labels {
        self.metadata
            .labels
            .as_ref()
            .map(Labels::from)
            .unwrap_or_default()
    }

    pub fn annotations(&self) -> Annotations {
        Annotations::among(self.metadata.annotations.as_ref())
    }

    pub fn created(&self) -> Option<Timestamp> {
        self.metadata.creation_timestamp.as_ref().map(|time| time.0)
    }

    /// Whether it exists only for its node's sake: a DaemonSet's pod, or a static one.
    pub fn belongs_to_node(&self) -> bool {
        let mut owners = self.metadata.owner_references.iter().flatten();
        owners.any(|owner| ["DaemonSet", "Node"].contains(&owner.kind.as_str()))
    }

    /// Each volume that a claim backs, with the claim's name.
    pub fn claims(&self) -> impl Iterator<Item = (&PodVolume, String)> {
        self.spec.volumes.iter().filter_map(|volume| {
            let generated = || format!("{}-{}", self.name(), volume.name);
            let claim = match &volume.persistent_volume_claim {
                Some(source) => source.claim_name.clone(),
                None => volume.ephemeral.map(|_| generated())?,
            };
            Some((volume, claim))
        })
    }

    /// Each container in start order, with its status if it has one. Debug containers are left out.
    pub fn containers(&self) -> impl Iterator<Item = (Role, &Container, Option<&ContainerStatus>)> {
        let init = self.spec.init_containers.iter().map(|container| {
            let keeps_running = container.restart_policy.as_deref() == Some("Always");
            (
                if keeps_running {
                    Role::Sidecar
                } else {
                    Role::Init
                },
                container,
            )
        });
        let regular = self
            .spec
            .containers
            .iter()
            .map(|container| (Role::Regular, container));
        init.chain(regular).map(|(role, container)| {
            (
                role,
                container,
                self.status
                    .containers()
                    .find(|found| found.name == container.name),
            )
        })
    }

    /// Whether the pod is being stopped on purpose: deleted, drained, preempted, or on a node that
    /// is shutting down. Whatever its containers exit with from then on is no crash.
    pub fn is_terminating(&self) -> bool {
        let reason = self.status.reason.as_str();
        self.metadata.deletion_timestamp.is_some()
            || ["Terminated", "Shutdown", "NodeShutdown", "Preempting"].contains(&reason)
            // The kubelet marks its own evictions and rejections this way too; those are findings.
            || self.status.disruption().is_some_and(|mark| mark.reason != "TerminationByKubelet")
    }
}
