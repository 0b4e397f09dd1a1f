//! Why a node can't make a pod's sandbox or give it a network.

use super::runtime::{KERNEL_LIMIT, OUT_OF_KERNEL_OBJECTS, TOO_LITTLE_MEMORY};
use crate::{
    api::{Confidence, Reason},
    diagnose::pending::{
        Draft,
        words::{MessageRule, first_rule, gist},
    },
    policy::Policy,
};

pub const EVENTS: &[&str] = &[
    "FailedCreatePodSandBox",
    "FailedCreatePodContainer",
    "NetworkNotReady",
];

const RULES: &[MessageRule] = &[
    MessageRule {
        id: "addresses",
        reason: Reason::SandboxFailed,
        says: "the network plugin has no IP address to give",
        phrases: &[
            "no ip addresses available",
            "failed to assign an ip",
            "no ips available",
            "range is full",
            "no available ip",
            "no available addresses",
            "all cidr ranges are exhausted",
            "insufficientfreeaddresses",
            "failed to allocate address",
        ],
        advice: "Enlarge the subnet or the node's pod range, or lower maxPods to fit it. If few pods run there, the plugin has leaked addresses: restart its pod on that node.",
    },
    MessageRule {
        id: "no-network",
        reason: Reason::SandboxFailed,
        says: "its network plugin is not ready",
        phrases: &[
            "network is not ready",
            "cni plugin not initialized",
            "cni config uninitialized",
            "no cni configuration",
            "subnet.env",
            "/var/lib/calico/nodename",
            "failed to find plugin",
        ],
        advice: "Check that a network plugin is installed, and that its pod on that node is running.",
    },
    MessageRule {
        id: "handler",
        reason: Reason::SandboxFailed,
        says: "",
        phrases: &[
            "no runtime for",
            "runtime handler",
            "runtimehandler",
            "runtimeclass",
        ],
        advice: "Configure the RuntimeClass's handler in the node's container runtime, or keep the pod on nodes that have it.",
    },
    MessageRule {
        id: "pause-image",
        reason: Reason::SandboxFailed,
        says: "it can't pull the sandbox (pause) image",
        phrases: &["sandbox image", "pulling image", "pull image"],
        advice: "Make the pause image reachable from the node, or point the runtime's sandbox image at a mirror. A pod's imagePullSecrets don't apply to it.",
    },
    MessageRule {
        id: "memory",
        reason: Reason::SandboxFailed,
        says: "the pod's memory limit is too low for the sandbox to start",
        phrases: &["oom-killed", "memory limit too low"],
        advice: TOO_LITTLE_MEMORY,
    },
    MessageRule {
        id: "kernel-limit",
        reason: Reason::SandboxFailed,
        says: "",
        advice: KERNEL_LIMIT,
        phrases: OUT_OF_KERNEL_OBJECTS,
    },
    MessageRule {
        id: "disk",
        reason: Reason::DiskFull,
        says: "its disk is full",
        phrases: &[
            "/var/ … no space left on device",
            "/run/ … no space left on device",
            "/tmp/ … no space left on device",
        ],
        advice: "Free or enlarge the node's filesystem that the error names. It may be inodes that have run out.",
    },
];

pub fn failure(message: &str, node: &str, policy: &Policy) -> Draft {
    let summary = |why: String| format!("Can't set up the pod's sandbox on {node}: {why}");
    let draft = match first_rule(RULES, message) {
        Some(rule) => Draft::new(
            rule.reason.clone(),
            summary(rule.why(message, policy)),
            &[rule.id],
        )
        .advise(rule.advice),
        None => Draft::new(Reason::SandboxFailed, summary(gist(message, policy)), &[]),
    };
    draft.quote(message)
}

/// The kubelet tells of each new attempt in a Normal Event, which can outlast the Warnings.
pub fn keeps_dying(message: &str, node: &str) -> Draft {
    let summary =
        format!("The pod's sandbox on {node} keeps being replaced, and no Event says why");
    Draft::new(Reason::SandboxFailed, summary, &["replaced"])
        .quote(message)
        .at_most(Confidence::Medium)
}
