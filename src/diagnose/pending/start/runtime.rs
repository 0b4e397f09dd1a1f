//! Why the kubelet or the runtime can't create or start a container.

use super::{config::missing_source, pull_rules::PLATFORM};
use crate::{
    api::{Confidence, Finding, Reason},
    diagnose::pending::{
        Draft,
        words::{MessageRule, between, first_rule, gist},
    },
    logs,
    model::Container,
    policy::Policy,
};

/// The kernel says "no space left on device" for these too.
pub const OUT_OF_KERNEL_OBJECTS: &[&str] = &[
    "cgroup … no space left",
    "session key … disk quota",
    "inotify … no space left",
];
pub const KERNEL_LIMIT: &str = "The node's kernel has run out of cgroups, keys or watches; its disk is not full. Raise the limit that the error points to, or restart the node.";
pub const TOO_LITTLE_MEMORY: &str = "Raise the memory limit, and check its unit: 128m is a fraction of a byte, where 128Mi was probably meant.";

/// What was being done comes before how it failed: a mount can be denied or not found too.
const RULES: &[MessageRule] = &[
    MessageRule {
        id: "root",
        reason: Reason::SecurityContextRejected,
        phrases: &["image will run as root"],
        says: "it sets runAsNonRoot, but its image runs as root",
        advice: "Set runAsUser to a UID other than 0 that the image works with, or build the image with a numeric USER.",
    },
    MessageRule {
        id: "named-user",
        reason: Reason::SecurityContextRejected,
        phrases: &["non-numeric user"],
        says: "it sets runAsNonRoot, but its image gives the user by name, which the kubelet can't check",
        advice: "Set runAsUser to that user's UID, or build the image with a numeric USER.",
    },
    MessageRule {
        id: "context",
        reason: Reason::SecurityContextRejected,
        says: "",
        advice: "",
        phrases: &[
            "non-root policy",
            "runasnonroot",
            "runasgroup",
            "seccomp profile",
            "apparmor profile",
            "apparmor is not",
            "enforce apparmor",
            "unknown capability",
            "invalid capability",
            "privileged container",
            "disallowed by cluster policy",
        ],
    },
    PLATFORM,
    MessageRule {
        id: "kernel-limit",
        reason: Reason::ContainerCreateFailed,
        says: "",
        advice: KERNEL_LIMIT,
        phrases: OUT_OF_KERNEL_OBJECTS,
    },
    MessageRule {
        id: "memory",
        reason: Reason::ContainerCreateFailed,
        says: "its memory limit is too low for it to start",
        advice: TOO_LITTLE_MEMORY,
        phrases: &["oom-killed", "memory limit too low", "minimum memory limit"],
    },
    MessageRule {
        id: "disk",
        reason: Reason::DiskFull,
        says: "the node's disk is full",
        phrases: &["no space left on device"],
        advice: "Free or enlarge the node's filesystem that the error names. It may be inodes that have run out.",
    },
    MessageRule {
        id: "sub-path",
        reason: Reason::VolumeMountFailed,
        says: "",
        phrases: &[
            "prepare subpath",
            "create subpath",
            "subpathexpr",
            "subpath is not",
            "missing value for",
            "cannot find volume",
        ],
        advice: "Check the mount's subPath, and that the volume is healthy and writable on the node. The kubelet's log has the underlying error.",
    },
    MessageRule {
        id: "device",
        reason: Reason::ContainerCreateFailed,
        says: "",
        phrases: &["nvidia-container", "cdi device", "nvml"],
        advice: "The node's GPU driver or container toolkit is missing, or too old for the image. Check them on that node.",
    },
    MessageRule {
        id: "mount",
        reason: Reason::ContainerCreateFailed,
        says: "",
        phrases: &[
            "mounting … to rootfs",
            "error mounting",
            "mountpoint",
            "mount point",
            "mount source path",
            "failed to mkdir",
            "not a shared mount",
            "not a shared or slave mount",
        ],
        advice: "Check the container's volumeMounts: a file can't be mounted on a directory or the reverse, a subPath must match a key, and a mount point can't be created inside a read-only mount.",
    },
    MessageRule {
        id: "name",
        reason: Reason::ContainerCreateFailed,
        says: "the runtime still holds its name for an earlier attempt",
        phrases: &[
            "is reserved for",
            "name is reserved",
            "is already in use by",
        ],
        advice: "The runtime on that node is slow or stuck, often for disk I/O. If it doesn't catch up, delete the pod or restart the runtime.",
    },
    MessageRule {
        id: "no-command",
        reason: Reason::CommandNotFound,
        says: "neither the image nor the pod gives it a command",
        phrases: &["no command specified"],
        advice: "Set command in the pod's spec, or build the image with an ENTRYPOINT.",
    },
    MessageRule {
        id: "command",
        reason: Reason::CommandNotFound,
        says: "",
        advice: "",
        phrases: &[
            "executable file … not found",
            "exec: … no such file or directory",
            "exec user process … no such file",
            "exec container process … no such file",
            "exec: … not a directory",
            "exec: … is a directory",
            "container command … not found",
            "createprocess … cannot find the",
        ],
    },
];

/// The causes that a runtime words as a program would, so that the log rules know them.
const AS_IN_LOGS: [Reason; 3] = [
    Reason::CommandNotFound,
    Reason::PermissionDenied,
    Reason::WrongArchitecture,
];

/// `message` is a waiting container's, or that of an instance that never started.
pub fn failure(message: &str, container: &str, policy: &Policy) -> Draft {
    if let Some(draft) = missing_source(message) {
        return draft;
    }
    let rule = first_rule(RULES, message);
    let logged = || {
        let found = logs::classify_message(message, &policy.redactor);
        found.filter(|found| AS_IN_LOGS.contains(&found.reason))
    };
    // The runtime echoes the command, in which the kubelet has expanded each `$(VARIABLE)`.
    let unescaped = message.replace("\\\"", "\"");
    let program = between(&unescaped, "exec: \"", "\"")
        .or(between(message, "executable file `", "`"))
        .and_then(|line| line.split_whitespace().next())
        .map(|program| logs::allowed_command(&policy.redactor.clean(program)))
        .filter(|program| program.contains(char::is_alphanumeric));
    let own_words = rule.map(|rule| rule.says).filter(|says| !says.is_empty());
    let why = own_words.map_or_else(
        || logs::allowed(&gist(message, policy), program.as_deref().as_slice()),
        str::to_owned,
    );
    let summary = format!("Can't start {container}: {why}");
    let draft = match rule {
        Some(rule) => Draft::new(rule.reason.clone(), summary, &[rule.id]).advise(rule.advice),
        // The kubelet passes on the bare error when the hostPath under a subPath is absent.
        None if message.starts_with("stat /") || message.starts_with("lstat /") => {
            Draft::new(Reason::VolumeMountFailed, summary, &["host path"])
        }
        None => match logged() {
            Some(found) => Draft::new(found.reason, summary, &["start"]),
            None => {
                Draft::new(Reason::ContainerCreateFailed, summary, &[]).at_most(Confidence::Medium)
            }
        },
    };
    let draft = match program {
        Some(program) => draft.about("Path", &program),
        None => draft,
    };
    let why = own_words.unwrap_or("the runtime refused");
    let plain = format!("Can't start {container}: {why}");
    draft.quote(message).guarded(plain)
}

/// The cause in the runtime's error for a container whose process it could not start.
pub fn start_error(message: &str, container: &Container, policy: &Policy) -> Finding {
    failure(message, &container.name, policy).finish(policy)
}
