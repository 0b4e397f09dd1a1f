//! The causes that a finding can name.

use std::{borrow::Cow, fmt, sync::Arc};

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Where the proof of a reason comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Log,
    Ending,
    Scheduling,
    ByDesign,
    Storage,
    Image,
    Starting,
    Readiness,
    Deletion,
    Service,
    Node,
}

macro_rules! reasons {
    ($($group:ident: $($name:ident),+;)+) => {
        /// The cause of a failure, never the manner of death.
        #[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum Reason {
            $($($name,)+)+
            /// Named by a policy's rule.
            Custom(Arc<str>),
        }

        impl Reason {
            pub const BUILT_IN: &[Reason] = &[$($(Reason::$name,)+)+];

            pub fn as_str(&self) -> &str {
                match self {
                    $($(Self::$name => stringify!($name),)+)+
                    Self::Custom(name) => name,
                }
            }

            pub fn group(&self) -> Group {
                match self {
                    $($(Self::$name)|+ => Group::$group,)+
                    Self::Custom(_) => Group::Log,
                }
            }
        }
    };
}

reasons! {
    Log: OutOfMemory, DataRace, NullDereference, StackOverflow, Deadlock, NativeCrash,
        UnhandledError, CommandNotFound, WrongArchitecture, MissingLibrary, InvalidConfig,
        FileNotFound, PermissionDenied, DiskFull, StorageIoError, SystemLimit, DeviceUnavailable,
        PortInUse, DnsFailure, ConnectionFailed, TlsFailure, AuthFailed, RbacDenied, ApiNotServed,
        LeaderElectionLost, BadState, DependencyError, ClusterJoinFailed, Unknown;
    Ending: OOMKilled, LivenessProbeFailed, StartupProbeFailed, PostStartHookFailed,
        ExitedCleanly, Killed, SeccompViolation, Evicted, NodeLost, DeadlineExceeded;
    Scheduling: InsufficientResources, UntoleratedTaint, NodeAffinityMismatch,
        PodAffinityConflict, TopologySpreadUnsatisfied, HostPortConflict, NoSchedulableNodes,
        ResourceClaimUnavailable, SchedulerNotResponding, StaleSchedulerVerdict, ScaleUpFailed,
        KubeletRejected, Unschedulable;
    ByDesign: SchedulingGated, AwaitingPreemption, AwaitingScaleUp, AwaitingBinding,
        AwaitingPodGroup;
    Storage: PvcNotFound, PvcTerminating, StorageClassNotFound, NoMatchingVolume,
        ProvisioningFailed, PvcUnbound, VolumeLost, VolumeNodeConflict, VolumeLimitReached,
        VolumeAttachFailed, VolumeMountFailed;
    Image: ImageNotFound, ImagePullDenied, RegistryUnreachable, RegistryRateLimited,
        InvalidImageName, ImagePullFailed;
    Starting: MissingConfigSource, SecurityContextRejected, SandboxFailed, ContainerCreateFailed,
        PodCreationRejected, ScheduleMissed;
    Readiness: ProbeMisconfigured, ReadinessProbeFailed, ReadinessGatePending, InitContainerStuck;
    Deletion: FinalizerPending, VolumeUnmountFailed, KillFailed;
    Service: ServiceSelectorMismatch, ServicePortMismatch, ServiceNotFound, ScaledToZero;
    Node: NodeNotReady, NodePressure, NodeSpecific;
}

impl Reason {
    /// Whether the node's trouble ended the pod, which is not counted as a crash.
    pub fn is_a_disruption(&self) -> bool {
        matches!(self, Self::Evicted | Self::NodeLost)
    }
}

impl From<&str> for Reason {
    fn from(name: &str) -> Self {
        let built_in = Self::BUILT_IN.iter().find(|reason| reason.as_str() == name);
        built_in
            .cloned()
            .unwrap_or_else(|| Self::Custom(name.into()))
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

impl Serialize for Reason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.as_str())
    }
}

impl<'de> Deserialize<'de> for Reason {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(String::deserialize(deserializer)?.as_str().into())
    }
}

impl JsonSchema for Reason {
    fn schema_name() -> Cow<'static, str> {
        "Reason".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({"type": "string"})
    }
}

/// What users are told about one reason: a section of docs/reasons.md, and the default advice.
#[derive(Debug)]
pub struct Guide {
    pub reason: Reason,
    /// One sentence. It replaces the summary where a policy withholds log text.
    pub meaning: &'static str,
    /// A line that shows the failure as users meet it.
    #[cfg_attr(not(test), expect(dead_code, reason = "only for docs/reasons.md"))]
    pub example: &'static str,
    pub advice: &'static str,
}
