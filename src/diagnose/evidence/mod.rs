//! Kubernetes objects, cut down to the fields that a diagnosis reads.
//!
//! They deserialize straight from the API server's JSON and skip the rest, which is most of it.

mod amounts;
mod controller;
mod footprint;
mod meta;
mod milestones;
mod node;
mod note;
mod pod;
mod restart;
mod status;
mod storage;

pub use amounts::{Amounts, PODS, Quantities, amount, show_amount};
pub use controller::Controller;
pub use footprint::{Footprint, Load, Tenant};
pub use meta::{slim_meta, time};
pub use milestones::Milestones;
pub use node::{Node, NodeFacts, Taint};
pub use note::{Event, Note};
pub use pod::{Container, Pod, Port, Resources, Role};
pub use restart::RestartRule;
pub use status::{Condition, ContainerStatus, PodStatus, Terminated, Waiting};
pub use storage::{Claim, ClaimFacts, Class, ClassFacts, Volume, VolumeFacts};
