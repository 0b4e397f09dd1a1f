//! Why a DRA driver can't prepare the devices that the scheduler allocated.

use crate::{
    api::{Finding, Reason},
    diagnose::pending::{
        Draft,
        words::{gist, list},
    },
    logs,
    model::Pod,
    policy::Policy,
};

/// The kubelet sends it just before it would make the sandbox (kuberuntime_manager.go).
pub const EVENT: &str = "FailedPrepareDynamicResources";

const TRAIT: &str = "not prepared";
const ADVICE: &str = "Check that the DRA driver's pod is running on that node, and read its log. The kubelet retries by itself.";

pub fn failure(pod: &Pod, message: &str, node: &str, policy: &Policy) -> Draft {
    let names = list(pod.spec.resource_claims.iter().map(|claim| &claim.name));
    let subject = format!("Can't prepare resource claim {names}");
    let why = message.trim_start_matches("Failed to prepare dynamic resources: ");
    let summary = format!("{} on {node}: {}", subject.trim_end(), gist(why, policy));
    Draft::new(Reason::ResourceClaimUnavailable, summary, &[TRAIT])
        .advise(ADVICE)
        .quote(message)
}

/// The scheduler's refusals have the same reason.
pub fn is_failure(finding: &Finding) -> bool {
    finding.fingerprint == logs::fingerprint(&[Reason::ResourceClaimUnavailable.as_str(), TRAIT])
}
