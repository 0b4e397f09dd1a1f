//! Tells on-call engineers why a Kubernetes pod is crashing or stuck.
//!
//! The command line, the custom resources and the metrics are the stable interface.

mod api;
mod cache;
mod cli;
mod controller;
mod correlate;
mod diagnose;
mod findings;
#[cfg(test)]
mod generated;
#[cfg(test)]
mod layers;
mod logs;
mod model;
mod policy;
mod query;
mod sinks;
mod source;

pub use cli::main;

/// For the benchmark and the fuzz target only.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    pub use crate::logs::{Options, Redactor, Tail, classify};
}
