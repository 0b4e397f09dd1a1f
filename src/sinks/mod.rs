//! Everything that writes: annotations, Events, reports, policy status, metrics and notifications.
//!
//! A reconciler plans [`Write`]s, and the [`Writer`] applies them. Two rules hold for every sink,
//! because each has one place: a finding gets out only as [`Disclosed`] or in a scrubbed report, and
//! only the `Writer` has a client of the cluster, which it doesn't use in a dry run.

pub mod annotations;
mod disclosed;
pub mod events;
mod installs;
pub mod metrics;
pub mod notify;
pub mod policy_status;
pub mod reports;
mod request;
mod roll_call;
mod warnings;
mod writer;

pub use disclosed::Disclosed;
pub use request::{FIELD_MANAGER, send};
pub use roll_call::Identity;
pub use warnings::{Failed, Warnings};
pub use writer::{Write, Writer, Written};
