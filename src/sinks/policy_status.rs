//! The status of a CrashPolicy.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use kube::{Api, Client, api::Patch};
use serde_json::json;

use super::request::{self, patch_params};
use crate::{
    api::{CrashPolicy, CrashPolicyStatus},
    policy::StoredPolicy,
};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PodCounts {
    pub matched: u32,
    pub restarting: u32,
    pub pending: u32,
    pub not_ready: u32,
    pub terminating: u32,
    pub workloads: u32,
    pub services: u32,
}

/// It keeps the writer, which alone is no reason to write.
pub fn wanted(
    entry: &StoredPolicy,
    counts: PodCounts,
    may_use: impl Fn(&str) -> bool,
    now: Timestamp,
) -> CrashPolicyStatus {
    let mut problems = Vec::from_iter(entry.compiled.problems.iter().map(ToString::to_string));
    let fault = if problems.is_empty() {
        "UnknownReceiver"
    } else {
        "InvalidSpec"
    };
    // One wording for both, so that a tenant can't probe for the names of others' receivers.
    let receivers = entry.compiled.policy.routes.iter().map(|it| &it.receiver);
    problems.extend(receivers.filter(|it| !may_use(it)).map(|name| {
        format!("spec.notify names the receiver {name}, which is unknown or not allowed for this namespace")
    }));
    problems.dedup();
    let (status, reason, message) = match problems.is_empty() {
        true => ("True", "InForce", "The policy is in force".to_owned()),
        false => ("False", fault, problems.join("; ")),
    };
    let unchanged = (entry.status.conditions.iter())
        .find(|condition| condition.type_ == "Ready" && condition.status == status);
    CrashPolicyStatus {
        observed_generation: entry.generation,
        conditions: vec![Condition {
            type_: "Ready".to_owned(),
            status: status.to_owned(),
            reason: reason.to_owned(),
            message,
            observed_generation: entry.generation,
            last_transition_time: unchanged.map_or(Time(now), |condition| {
                condition.last_transition_time.clone()
            }),
        }],
        matched_pods: Some(counts.matched),
        restarting_pods: Some(counts.restarting),
        pending_pods: Some(counts.pending),
        not_ready_pods: Some(counts.not_ready),
        terminating_pods: Some(counts.terminating),
        failing_workloads: Some(counts.workloads),
        unreachable_services: Some(counts.services),
        writer: entry.status.writer.clone(),
    }
}

pub(super) async fn send(
    client: &Client,
    namespace: &str,
    name: &str,
    status: &CrashPolicyStatus,
    install: &str,
) -> kube::Result<()> {
    let policies = Api::<CrashPolicy>::namespaced(client.clone(), namespace);
    let mut patch = json!({"status": status});
    patch["status"]["writer"] = json!(install);
    let (params, patch) = (patch_params(), Patch::Merge(patch));
    request::send(policies.patch_status(name, &params, &patch)).await?;
    Ok(())
}
