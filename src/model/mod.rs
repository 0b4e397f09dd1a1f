//! Kubernetes objects, cut down to the fields that a diagnosis reads.
//!
//! They deserialize straight from the API server's JSON and skip the rest, which is most of it.

mod amounts;
mod baseline;
mod controller;
mod event;
mod heap;
mod images;
mod limit_range;
mod meta;
mod milestones;
mod network_policy;
mod node;
mod onset;
mod pod;
mod policy;
mod ports;
mod readiness;
mod requests;
mod restart;
mod revision;
mod rollout;
mod schedule;
mod service;
mod status;
mod storage;
mod termination;
#[cfg(test)]
pub mod testing;
mod variables;
pub mod workload;

use jiff::{SignedDuration, Timestamp};

pub use amounts::{Amounts, PODS, Quantities, amount, show_amount};
pub use baseline::RestartBaseline;
pub use controller::{ControllerFacts, ControllerOf, Success};
pub use event::{Event, EventRecord, RollCall};
pub use heap::HeapSetting;
pub use images::PodImages;
pub use limit_range::LimitRange;
pub use meta::{slim_meta, time};
pub use milestones::Milestones;
pub use network_policy::{Direction, NetworkPolicy};
pub use node::{Node, NodeFacts, Taint};
pub use pod::{Container, Pod, PodSpec, Port, Resources, Role};
pub use policy::PolicyObject;
pub use ports::{DeclaredPort, PodPorts};
pub use readiness::{Blocker, Dropouts, ProbeSettings, USUAL_BUDGET};
pub use requests::{NodeRequested, PlacedPod, PodRequests};
pub use restart::RestartRule;
pub use revision::{Manager, REVISION_KINDS, Revision, Rollouts, revision_mark};
pub use rollout::RolloutProgress;
pub use schedule::Schedule;
pub use service::{Autoscaler, ScaledObject, Service, ServiceFacts, ServicePort, TargetPort};
pub use status::{Condition, ContainerStatus, PodStatus, Terminated, Waiting};
pub use storage::{Claim, ClaimFacts, Class, ClassFacts, Volume, VolumeFacts};
pub use termination::{InstanceId, LogGap, Termination, restore_last_states};
pub use variables::{Address, Variables};

pub fn earliest(times: impl IntoIterator<Item = Option<Timestamp>>) -> Option<Timestamp> {
    times.into_iter().flatten().min()
}

/// `time + duration`, without the overflow that a garbled timestamp could cause.
pub fn after(time: Timestamp, duration: SignedDuration) -> Timestamp {
    time.checked_add(duration).unwrap_or(Timestamp::MAX)
}
