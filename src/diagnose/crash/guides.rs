//! What users are told about each way of being ended.

use crate::api::{Guide, Reason};

pub const GUIDES: &[Guide] = &[
    Guide {
        reason: Reason::OOMKilled,
        meaning: "The kernel killed the container for memory, and the runtime says so.",
        example: "terminated: reason OOMKilled, exit code 137",
        advice: "Raise resources.limits.memory, or make the program use less. If its use only \
                 ever grows, look for a leak; if it has a heap setting, keep that well below \
                 the limit.",
    },
    Guide {
        reason: Reason::LivenessProbeFailed,
        meaning: "The kubelet killed the container because its liveness probe kept failing.",
        example: "Liveness probe failed: HTTP probe failed with statuscode: 500",
        advice: "Check the probe's port and path against the program. If it starts slowly, add a \
                 startupProbe; if it answers slowly under load, raise timeoutSeconds or its CPU. \
                 A liveness probe should not test other services.",
    },
    Guide {
        reason: Reason::StartupProbeFailed,
        meaning: "The kubelet killed the container because its startup probe never passed.",
        example: "Startup probe failed: dial tcp 10.0.0.7:8080: connect: connection refused",
        advice: "Check the probe's port and path, and what the program waits for at start. If it \
                 needs longer, raise failureThreshold: it gets failureThreshold times \
                 periodSeconds.",
    },
    Guide {
        reason: Reason::PostStartHookFailed,
        meaning: "The kubelet killed the container because its postStart hook failed.",
        example: "PostStartHook failed",
        advice: "Run the hook's command in the image to see its error; the kubelet doesn't keep \
                 it. The hook starts together with the entrypoint, so it must wait for whatever \
                 it needs.",
    },
    Guide {
        reason: Reason::ExitedCleanly,
        meaning: "The process exited with code 0, but the container must keep running.",
        example: "terminated: reason Completed, exit code 0",
        advice: "Keep the main process in the foreground, and check its command and args. If the \
                 work is meant to finish, run it as a Job or an init container.",
    },
    Guide {
        reason: Reason::Killed,
        meaning: "A signal ended the process, and nothing shows who sent it.",
        example: "terminated: reason Error, exit code 137",
        advice: "Look on the node for the sender: the kernel log (an OOM kill of a child process \
                 is not always reported), a security agent, or the container's own entrypoint \
                 script.",
    },
    Guide {
        reason: Reason::SeccompViolation,
        meaning: "The process made a system call that its seccomp profile forbids, and was killed.",
        example: "Used forbidden syscalls: swapoff (1x)",
        advice: "Allow the call in the profile that securityContext.seccompProfile names, or keep \
                 the program from making it. The node's audit log has the call's number.",
    },
    Guide {
        reason: Reason::Evicted,
        meaning: "The kubelet evicted the pod to protect its node or to enforce a storage limit.",
        example: "The node was low on resource: memory.",
        advice: "Request what the pod really uses of that resource, since pods above their \
                 requests go first, and raise the limit if it was the pod's own. Otherwise free \
                 the resource on the node.",
    },
    Guide {
        reason: Reason::NodeLost,
        meaning: "The node rebooted, stopped reporting or was removed while the pod ran.",
        example: "terminated: reason Unknown, exit code 255",
        advice: "Look at the node, not the application: kubectl describe node, its system log, \
                 and whether the cloud reclaimed it. Spread replicas over nodes to ride this out.",
    },
    Guide {
        reason: Reason::DeadlineExceeded,
        meaning: "The pod or its Job ran for longer than its activeDeadlineSeconds.",
        example: "Pod was active on the node longer than the specified deadline",
        advice: "See in its log where the time went, or raise spec.activeDeadlineSeconds.",
    },
];
