//! Tests against a real Kubernetes, with the operator running as a pod. `make test` runs them.

// Extends clippy.toml's exemptions for tests to their helpers.
#![cfg(test)]

mod cleanup;
mod crashes;
mod cut_off;
mod describe;
mod endings;
mod explain;
mod faults;
mod fit;
mod flags;
mod harness;
mod helm;
mod install;
mod last_words;
mod leadership;
mod mcp;
mod monitoring;
mod notify;
mod outages;
mod policies;
mod quiet;
mod readiness;
mod reports;
mod scheduling;
mod secrets;
mod services;
mod sharing;
mod shop;
mod starting;
mod storage;
mod stuck;
mod terminating;
mod tools;
mod upgrade;
mod wait;
mod workloads;
