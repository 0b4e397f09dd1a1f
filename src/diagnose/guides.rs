//! What users are told about pods that aren't ready or won't go, and about workloads and Services.

use crate::api::{Guide, Reason::*};

pub const NODE_ADVICE: &str = "Check the machine and its kubelet. Kubernetes replaces a workload's pods once their toleration runs out, but a StatefulSet's only when the Node is deleted or tainted out-of-service.";

#[rustfmt::skip]
pub static GUIDES: &[Guide] = &[
    Guide {
        reason: ScheduleMissed,
        meaning: "A CronJob's runs are not being started.",
        example: "Not starting job because prior execution is running and concurrency policy is Forbid",
        advice: "End the run that blocks it and give runs an activeDeadlineSeconds, or raise startingDeadlineSeconds.",
    },
    Guide {
        reason: ProbeMisconfigured,
        meaning: "The readiness probe asks the wrong port, path or scheme, or runs a command that isn't there.",
        example: "Readiness probe failed: HTTP probe failed with statuscode: 404",
        advice: "Make the probe ask what the container serves.",
    },
    Guide {
        reason: ReadinessProbeFailed,
        meaning: "The readiness probe keeps failing, and nothing shows why.",
        example: "Readiness probe failed: HTTP probe failed with statuscode: 503",
        advice: "Ask the probe's endpoint yourself, with kubectl port-forward or kubectl exec, and read the container's log.",
    },
    Guide {
        reason: ReadinessGatePending,
        meaning: "The containers are ready, but a readiness gate's condition is not True.",
        example: "corresponding condition of pod readiness gate \"example.com/in-rotation\" does not exist.",
        advice: "Check the controller that sets this condition, often a load balancer's, and its health check of the pod.",
    },
    Guide {
        reason: InitContainerStuck,
        meaning: "An init container keeps running without progress.",
        example: "waiting for postgres:5432",
        advice: "Mend what it waits for, and give its loop a limit, so that it fails with a message.",
    },
    Guide {
        reason: FinalizerPending,
        meaning: "The pod's containers have stopped, but a finalizer keeps it.",
        example: "finalizers: example.com/drain-connections",
        advice: "Check that the controller which owns the finalizer is running, and read its log. Removing the finalizer by hand frees the pod, but skips that controller's clean-up.",
    },
    Guide {
        reason: VolumeUnmountFailed,
        meaning: "The pod's containers have stopped, but the kubelet can't release a volume.",
        example: "UnmountVolume.TearDown failed for volume \"data\": device or resource busy",
        advice: "Read the kubelet's log on the node, and check the volume's CSI driver there. A forced deletion leaves the volume mounted, so a replacement may fail to attach it, or write to it twice.",
    },
    Guide {
        reason: KillFailed,
        meaning: "The kubelet can't stop a container or the pod's sandbox.",
        example: "error killing pod: failed to \"KillContainer\" for \"app\" with KillContainerError: context deadline exceeded",
        advice: "On the node, look for processes in state D (a hung mount) and check the runtime and the network plugin. A forced deletion leaves the process running, so a StatefulSet's replacement would share its identity and data.",
    },
    Guide {
        reason: ServiceSelectorMismatch,
        meaning: "A Service's selector matches no pod, where a workload nearly matches.",
        example: "selector app=chekout, where the pods have app=checkout",
        advice: "Correct the Service's selector, or the labels of the workload's pod template.",
    },
    Guide {
        reason: ServicePortMismatch,
        meaning: "A Service leads to a port or protocol that its pods don't serve, or a client uses a port that the Service lacks.",
        example: "targetPort 8081, where the pods declare and probe 8080",
        advice: "Make the Service's port and targetPort agree with the container and its clients.",
    },
    Guide {
        reason: ServiceNotFound,
        meaning: "A client looks up a Service that doesn't exist, or its variable nearly names one that does.",
        example: "DB_ADDRESS=postgress:5432",
        advice: "Correct the name in the workload's variable, or create the Service.",
    },
    Guide {
        reason: ScaledToZero,
        meaning: "A running workload is set to use a Service whose workload has no replicas.",
        example: "replicas: 0",
        advice: "Scale the workload up, unless it is parked on purpose.",
    },
    Guide {
        reason: NodeNotReady,
        meaning: "A node, or most of a zone's nodes, stopped reporting or says that it can't run pods.",
        example: "Ready   Unknown   NodeStatusUnknown   Kubelet stopped posting node status.",
        advice: NODE_ADVICE,
    },
    Guide {
        reason: NodePressure,
        meaning: "A node is short of memory, disk or process IDs, and its pods fail for the lack of that.",
        example: "DiskPressure   True   KubeletHasDiskPressure   kubelet has disk pressure",
        advice: "Find what uses it up with kubectl describe node and kubectl top pod, and give those pods requests and limits that fit.",
    },
    Guide {
        reason: NodeSpecific,
        meaning: "The replicas on one node all fail the same way, while those elsewhere are well.",
        example: "3 of 3 on n1 fail, 0 of 9 elsewhere (DnsFailure)",
        advice: "Cordon the node and delete the pods, so that they start elsewhere. Then compare its kernel, runtime, network plugin and disks with another node's.",
    },
];
