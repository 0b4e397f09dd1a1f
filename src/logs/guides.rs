//! What each reason that a log can show means, and what to do about it.

use crate::api::{Guide, Reason};

pub fn guide(reason: &Reason) -> Option<&'static Guide> {
    GUIDES.iter().find(|guide| guide.reason == *reason)
}

pub const EMPTY_LOG_ADVICE: &str = "The program wrote nothing. Check the container's command and args, what its exit code means to this program, and whether it logs to a file instead of standard output.";

pub const GUIDES: &[Guide] = &[
    Guide {
        reason: Reason::OutOfMemory,
        meaning: "The program's own runtime could not allocate memory.",
        example: "java.lang.OutOfMemoryError: Java heap space",
        advice: "Raise the runtime's heap limit together with the container's memory limit. If use grows until every crash, look for a leak.",
    },
    Guide {
        reason: Reason::DataRace,
        meaning: "Two threads used the same data at once without a lock.",
        example: "fatal error: concurrent map writes",
        advice: "This is a bug in the program: guard the shared data with a lock. Until then, `kubectl rollout undo` to an image that doesn't have it.",
    },
    Guide {
        reason: Reason::NullDereference,
        meaning: "The program used a null value.",
        example: "panic: runtime error: invalid memory address or nil pointer dereference",
        advice: "This is a bug in the program, often set off by a missing setting or field. Read the code at the frame; if it began with a rollout, `kubectl rollout undo`.",
    },
    Guide {
        reason: Reason::StackOverflow,
        meaning: "The program ran out of stack, almost always through endless recursion.",
        example: "RecursionError: maximum recursion depth exceeded",
        advice: "Find the frames that repeat in the trace and the input that makes them loop. A higher memory limit won't help.",
    },
    Guide {
        reason: Reason::Deadlock,
        meaning: "The program's threads or transactions were all waiting for each other.",
        example: "fatal error: all goroutines are asleep - deadlock!",
        advice: "This is a bug in the program. The dump in `kubectl logs --previous` shows what each thread was waiting for.",
    },
    Guide {
        reason: Reason::NativeCrash,
        meaning: "Native code crashed with a segmentation fault, a bus error or an abort.",
        example: "Segmentation fault (core dumped)",
        advice: "Check that native libraries were built for this image's C library and CPU, and whether the crash follows one image or one node. A core dump shows the rest.",
    },
    Guide {
        reason: Reason::UnhandledError,
        meaning: "The program ended on a panic or exception that it didn't handle.",
        example: "panic: runtime error: index out of range [3] with length 3",
        advice: "Read the code at the frame, with the full trace from `kubectl logs --previous`. If it began with a rollout, `kubectl rollout undo`.",
    },
    Guide {
        reason: Reason::CommandNotFound,
        meaning: "The entrypoint, or a script, binary or interpreter that it runs, isn't in the image.",
        example: "/entrypoint.sh: line 4: gunicorn: command not found",
        advice: "Compare the container's `command` and `args` with what the image holds, and check that no volume is mounted over it. If the file exists, check its `#!` line and line endings.",
    },
    Guide {
        reason: Reason::WrongArchitecture,
        meaning: "The binary wasn't built for this node's CPU.",
        example: "exec /app/server: exec format error",
        advice: "Publish the image for the node's architecture, or keep the pod on matching nodes with a `kubernetes.io/arch` node selector. A script with no `#!` line fails the same way.",
    },
    Guide {
        reason: Reason::MissingLibrary,
        meaning: "A module, class, shared library or symbol is absent or of the wrong version.",
        example: "ModuleNotFoundError: No module named 'flask'",
        advice: "Rebuild the image with the dependency at a matching version, and check that no volume is mounted over the folder that holds it.",
    },
    Guide {
        reason: Reason::InvalidConfig,
        meaning: "A flag, variable or setting is missing or wrong, or a configuration file doesn't parse.",
        example: "flag provided but not defined: -listen-addr",
        advice: "Correct it in the container's `args` or `env`, or in the ConfigMap or Secret that supplies it. After an image upgrade, look for settings that were renamed.",
    },
    Guide {
        reason: Reason::FileNotFound,
        meaning: "A file or directory that the program needs doesn't exist.",
        example: "open /etc/app/config.yaml: no such file or directory",
        advice: "Compare the path with the container's `volumeMounts` (`mountPath`, `subPath`) and with the keys of the ConfigMap or Secret mounted there.",
    },
    Guide {
        reason: Reason::PermissionDenied,
        meaning: "The operating system refused the program a file, a port or a privileged operation.",
        example: "mkdir /data/wal: permission denied",
        advice: "Compare the pod's `securityContext` (`runAsUser`, `fsGroup`, capabilities) with the owner and mode of what it tried to use.",
    },
    Guide {
        reason: Reason::DiskFull,
        meaning: "A filesystem has no space or quota left.",
        example: "write /data/000042.log: no space left on device",
        advice: "Expand the PersistentVolumeClaim or free space on it. For a path outside any claim, check the `emptyDir` size limit and the node's disk.",
    },
    Guide {
        reason: Reason::StorageIoError,
        meaning: "A volume failed to read or write.",
        example: "read /data/index: input/output error",
        advice: "Check the volume's backend, its CSI driver and the node's kernel log. Deleting the pod mounts the volume afresh; a container restart doesn't.",
    },
    Guide {
        reason: Reason::SystemLimit,
        meaning: "The program reached a kernel limit, such as open files, inotify watches or threads.",
        example: "accept4: too many open files",
        advice: "Look for a leak first. Otherwise raise the limit on the node: most of these are sysctls or container runtime settings, not pod settings.",
    },
    Guide {
        reason: Reason::DeviceUnavailable,
        meaning: "The program found no usable GPU, device or driver.",
        example: "RuntimeError: Found no NVIDIA driver on your system",
        advice: "Check that the container requests the device (such as `nvidia.com/gpu`) and has the right `runtimeClassName`, and that the node's driver is loaded and new enough.",
    },
    Guide {
        reason: Reason::PortInUse,
        meaning: "The port that the program listens on is already taken.",
        example: "listen tcp :8080: bind: address already in use",
        advice: "A pod's containers share their ports, and with `hostNetwork` so does the whole node. Find the other listener and move one of the two.",
    },
    Guide {
        reason: Reason::DnsFailure,
        meaning: "A host name could not be resolved.",
        example: "dial tcp: lookup db on 10.96.0.10:53: no such host",
        advice: "Check the name and that its Service exists; one in another namespace is `name.namespace`. If every name fails, check CoreDNS and that NetworkPolicies allow port 53.",
    },
    Guide {
        reason: Reason::ConnectionFailed,
        meaning: "A dependency refused the connection, didn't answer or is unavailable.",
        example: "dial tcp 10.96.4.7:5432: connect: connection refused",
        advice: "Check the address and port, that the Service has ready endpoints (`kubectl get endpointslices`), and that NetworkPolicies allow the traffic.",
    },
    Guide {
        reason: Reason::TlsFailure,
        meaning: "A TLS handshake failed, or a certificate or key is unusable.",
        example: "x509: certificate signed by unknown authority",
        advice: "Check the certificate's dates and names, that the container trusts its issuer, and that both ends agree on using TLS.",
    },
    Guide {
        reason: Reason::AuthFailed,
        meaning: "A dependency rejected the program's credentials, or it had none.",
        example: "FATAL: password authentication failed for user \"app\"",
        advice: "Compare the Secret that the pod uses with what the dependency expects, including any trailing newline, and check the account's rights.",
    },
    Guide {
        reason: Reason::RbacDenied,
        meaning: "The Kubernetes API forbade a request from the pod's ServiceAccount.",
        example: "pods is forbidden: User \"system:serviceaccount:shop:default\" cannot list resource \"pods\"",
        advice: "Check the pod's `serviceAccountName`, then grant the verb on that resource in a Role or ClusterRole bound to it. `kubectl auth can-i --as` confirms the fix.",
    },
    Guide {
        reason: Reason::ApiNotServed,
        meaning: "The Kubernetes API doesn't serve a kind or version that the program needs.",
        example: "no matches for kind \"Certificate\" in version \"cert-manager.io/v1\"",
        advice: "Install the CRD, or run a release of the program that supports this Kubernetes version. `kubectl api-resources` lists what is served.",
    },
    Guide {
        reason: Reason::LeaderElectionLost,
        meaning: "The program could not renew its leader lease in time, and exited by design.",
        example: "leader election lost",
        advice: "Look for a slow or unreachable API server or etcd at that time, and for CPU throttling of this container. A longer lease and renew deadline ride out short stalls.",
    },
    Guide {
        reason: Reason::BadState,
        meaning: "Stored data is corrupt, locked, of another version or not migrated.",
        example: "FATAL: database files are incompatible with server",
        advice: "A restart won't change the data. Snapshot the volume, then repair, migrate or restore it, or return to the image that wrote it.",
    },
    Guide {
        reason: Reason::DependencyError,
        meaning: "A dependency was reached, and answered with an error of its own or a rate limit.",
        example: "GET https://api.example.com/v1/rates: 500 Internal Server Error",
        advice: "The network is fine: read the dependency's own log for that time. For a rate limit, raise the quota or start fewer replicas at once.",
    },
    Guide {
        reason: Reason::ClusterJoinFailed,
        meaning: "A replica of a clustered program could not join its peers.",
        example: "failed to join the cluster after 3 attempts",
        advice: "Check that enough peers run, and the list of them. Peers that must meet before they are ready need a headless Service with `publishNotReadyAddresses: true`, and `podManagementPolicy: Parallel`.",
    },
    Guide {
        reason: Reason::Unknown,
        meaning: "The evidence doesn't show the cause.",
        example: "Starting server...",
        advice: "Read the whole log with `kubectl logs --previous`, and the pod's Events. If the cause is there, a rule in a CrashPolicy can name it next time.",
    },
];
