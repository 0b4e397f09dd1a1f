//! What users are told about each way of being stuck.

use crate::api::{Guide, Reason};

pub const GUIDES: &[Guide] = &[
    Guide {
        reason: Reason::InsufficientResources,
        meaning: "No node that the pod may use has room for its requests.",
        example: "0/3 nodes are available: 3 Insufficient cpu.",
        advice: "Lower the pod's requests, free room by scaling other workloads down, or add a \
                 node. The scheduler counts requests, not actual use.",
    },
    Guide {
        reason: Reason::UntoleratedTaint,
        meaning: "The nodes that would suit the pod have a taint that it doesn't tolerate.",
        example: "0/2 nodes are available: 2 node(s) had untolerated taint {dedicated: gpu}.",
        advice: "Add a toleration for the taint if the pod belongs on those nodes; otherwise \
                 remove the taint, or add a node without it.",
    },
    Guide {
        reason: Reason::NodeAffinityMismatch,
        meaning: "No node has the labels that the pod's nodeSelector or node affinity asks for.",
        example: "0/4 nodes are available: 4 node(s) didn't match Pod's node affinity/selector.",
        advice: "Compare the selector with kubectl get nodes --show-labels. Correct it, label a \
                 node, or bring back the node pool that it names.",
    },
    Guide {
        reason: Reason::PodAffinityConflict,
        meaning: "A required pod affinity or anti-affinity rule excludes every node left.",
        example: "0/3 nodes are available: 3 node(s) didn't match pod anti-affinity rules.",
        advice: "Add a node in a new topology domain, run fewer replicas, or make the rule \
                 preferred. A rollout needs one spare domain unless maxSurge is 0.",
    },
    Guide {
        reason: Reason::TopologySpreadUnsatisfied,
        meaning: "Every node left would break a topology spread constraint.",
        example: "0/6 nodes are available: 6 node(s) didn't match pod topology spread \
                  constraints.",
        advice: "Make room in the domain with the fewest of these pods, raise maxSkew, or use \
                 ScheduleAnyway. Tainted nodes count as domains unless nodeTaintsPolicy is Honor.",
    },
    Guide {
        reason: Reason::HostPortConflict,
        meaning: "A host port that the pod needs is taken on every node left.",
        example: "0/2 nodes are available: 2 node(s) didn't have free ports for the requested pod \
                  ports.",
        advice: "Only one pod per node can have a host port. Use a Service instead of hostPort or \
                 hostNetwork, change the port, or run no more replicas than nodes and roll out \
                 with maxSurge 0.",
    },
    Guide {
        reason: Reason::NoSchedulableNodes,
        meaning: "The cluster has no nodes, or those that would suit the pod are cordoned.",
        example: "0/1 nodes are available: 1 node(s) were unschedulable.",
        advice: "Run kubectl get nodes. Uncordon a node whose maintenance is over, or add one.",
    },
    Guide {
        reason: Reason::ResourceClaimUnavailable,
        meaning: "A ResourceClaim of the pod is absent, no node has a free device for it, or its \
                  driver can't prepare the device.",
        example: "0/3 nodes are available: 3 cannot allocate all claims.",
        advice: "Check that the ResourceClaim or its template and the DeviceClass exist, and that \
                 the driver publishes free devices: kubectl get \
                 resourceclaims,deviceclasses,resourceslices.",
    },
    Guide {
        reason: Reason::SchedulerNotResponding,
        meaning: "No scheduler has looked at the pod.",
        example: "the pod has no PodScheduled condition",
        advice: "Check spec.schedulerName for a typo, and that a scheduler of that name is \
                 running and holds its lease.",
    },
    Guide {
        reason: Reason::StaleSchedulerVerdict,
        meaning: "The scheduler says that a claim is unbound or absent, but the claim is Bound.",
        example: "0/3 nodes are available: pod has unbound immediate PersistentVolumeClaims.",
        advice: "Storage is fine: leave the claim alone. The scheduler retries within five \
                 minutes; if the pods stay Pending, check that it is running and restart it.",
    },
    Guide {
        reason: Reason::ScaleUpFailed,
        meaning: "An autoscaler announced a node for the pod, but none took it within \
                  pending.scaleUpTimeout.",
        example: "pod triggered scale-up: [{workers 3->4 (max: 10)}]",
        advice: "Look at the autoscaler's log and the node group for quota, capacity or nodes \
                 that fail to join. If a node did come, check its taints and labels against the \
                 pod.",
    },
    Guide {
        reason: Reason::KubeletRejected,
        meaning: "The kubelet refused to run a pod that was assigned to its node.",
        example: "Pod was rejected: Node didn't have enough resource: cpu, requested: 4000, used: \
                  250, capacity: 2000",
        advice: "This pod will not be retried: delete it. If it sets nodeName, let the scheduler \
                 choose instead; after a node restart, check that its device plugins and labels \
                 are back.",
    },
    Guide {
        reason: Reason::Unschedulable,
        meaning: "The scheduler can't place the pod, for a cause that has no reason of its own.",
        example: "0/3 nodes are available: 3 node(s) were rejected by an extender.",
        advice: "Read the scheduler's message in the evidence; it usually names the plugin or \
                 extender that refused.",
    },
    Guide {
        reason: Reason::SchedulingGated,
        meaning: "The pod has scheduling gates, so the scheduler leaves it alone.",
        example: "Scheduling is blocked due to non-empty scheduling gates",
        advice: "Nothing, while the controller that set the gate is working. If the pod never \
                 moves, look at that controller and its queue or quota.",
    },
    Guide {
        reason: Reason::AwaitingPreemption,
        meaning: "The pod has been promised a node whose lower-priority pods are terminating.",
        example: "nominatedNodeName: node-7",
        advice: "Nothing: the pod is scheduled when the preempted pods have ended.",
    },
    Guide {
        reason: Reason::AwaitingScaleUp,
        meaning: "Cluster Autoscaler or Karpenter is adding a node for the pod.",
        example: "pod triggered scale-up: [{workers 3->4 (max: 10)}]",
        advice: "Nothing: the pod is scheduled when the new node is ready.",
    },
    Guide {
        reason: Reason::AwaitingBinding,
        meaning: "The scheduler has chosen a node, and waits for a device, a volume or the rest of \
                  a gang before it binds the pod.",
        example: "waiting for binding conditions for device on node node-7",
        advice: "Nothing: the scheduler binds the pod, or gives up and says why.",
    },
    Guide {
        reason: Reason::AwaitingPodGroup,
        meaning: "The pod is scheduled with a group that doesn't exist yet, or has too few pods.",
        example: "schedulingGroup: {podGroupName: training}",
        advice: "Nothing, while the group's pods are being created. If the pod never moves, check \
                 that the group exists, that its minCount can be reached, and that the pod's \
                 scheduler is running.",
    },
    Guide {
        reason: Reason::PvcNotFound,
        meaning: "The pod names a PersistentVolumeClaim that doesn't exist in its namespace.",
        example: "persistentvolumeclaim \"data\" not found",
        advice: "Create the claim in the pod's namespace, or correct claimName.",
    },
    Guide {
        reason: Reason::PvcTerminating,
        meaning: "The pod's claim is being deleted.",
        example: "persistentvolumeclaim \"data\" is being deleted",
        advice: "A deletion can't be undone, and ends when no running pod uses the claim. To keep \
                 the data, first set the volume's reclaim policy to Retain. Then create the claim \
                 again.",
    },
    Guide {
        reason: Reason::StorageClassNotFound,
        meaning: "The claim's StorageClass doesn't exist, or it names none and there is no \
                  default.",
        example: "storageclass.storage.k8s.io \"fast\" not found",
        advice: "Create the class, or recreate the claim with one from kubectl get storageclass: \
                 a claim's class can't be changed.",
    },
    Guide {
        reason: Reason::NoMatchingVolume,
        meaning: "No provisioner serves the claim, and no free PersistentVolume fits it.",
        example: "0/1 nodes are available: 1 node(s) didn't find available persistent volumes to \
                  bind.",
        advice: "Create a PersistentVolume with the claim's class, access modes and at least its \
                 size, or use a class with a provisioner. A Released volume is free again only \
                 once its claimRef is removed.",
    },
    Guide {
        reason: Reason::ProvisioningFailed,
        meaning: "The provisioner can't create a volume for the claim.",
        example: "failed to provision volume with StorageClass \"gp3\": rpc error: code = \
                  Internal desc = UnauthorizedOperation",
        advice: "Fix what the provisioner's error names, usually its credentials, a quota, or a \
                 parameter of the class or the claim. It retries by itself.",
    },
    Guide {
        reason: Reason::PvcUnbound,
        meaning: "The claim is not bound, and its provisioner has said nothing or no more is \
                  known.",
        example: "Waiting for a volume to be created either by the external provisioner \
                  'ebs.csi.aws.com' or manually by the system administrator",
        advice: "Check that the class's provisioner is installed under exactly that name and is \
                 running, and read its log. kubectl describe pvc shows what it has reported.",
    },
    Guide {
        reason: Reason::VolumeLost,
        meaning: "The PersistentVolume that the claim was bound to is gone.",
        example: "Bound claim has lost its PersistentVolume. Data on the volume is lost!",
        advice: "If the disk still exists, recreate the PersistentVolume under the same name. \
                 Otherwise recreate the claim and restore from a backup.",
    },
    Guide {
        reason: Reason::VolumeNodeConflict,
        meaning: "The pod's volume is tied to a zone or node where the pod can't run.",
        example: "0/3 nodes are available: 3 node(s) had volume node affinity conflict.",
        advice: "Add or free a node where the volume is, or restore the data into a new volume. A \
                 class with volumeBindingMode WaitForFirstConsumer creates volumes where their \
                 pods can run.",
    },
    Guide {
        reason: Reason::VolumeLimitReached,
        meaning: "Every node left has as many volumes attached as its driver allows.",
        example: "0/5 nodes are available: 5 node(s) exceed max volume count.",
        advice: "Add a node, or use a machine type that takes more disks. Check kubectl get \
                 volumeattachments for volumes that should have been detached.",
    },
    Guide {
        reason: Reason::VolumeAttachFailed,
        meaning: "The volume can't be attached to the pod's node, or another pod holds it.",
        example: "Multi-Attach error for volume \"pvc-1\" Volume is already used by pod(s) db-0",
        advice: "Read the log of the CSI driver's controller, and check kubectl get \
                 volumeattachments and the disk's state at the provider.",
    },
    Guide {
        reason: Reason::VolumeMountFailed,
        meaning: "The kubelet can't mount one of the pod's volumes.",
        example: "MountVolume.SetUp failed for volume \"data\" : mount failed: exit status 32",
        advice: "Fix what the mount error names. Check that the volume's server or path exists \
                 and that the node can reach it, and read the log of the CSI driver's pod on that \
                 node.",
    },
    Guide {
        reason: Reason::ImageNotFound,
        meaning: "The registry has no such image or tag.",
        example: "failed to resolve reference \"docker.io/library/nginx:1.99\": not found",
        advice: "Check the image's name and tag for a typo, and that the build pushed it to this \
                 registry.",
    },
    Guide {
        reason: Reason::ImagePullDenied,
        meaning: "The registry refuses the node's credentials, or wants some.",
        example: "failed to authorize: failed to fetch anonymous token: 401 Unauthorized",
        advice: "Check that the pod or its ServiceAccount lists an imagePullSecret in this \
                 namespace, valid for this registry, or that the node's identity may pull. \
                 Registries also answer this way for a misspelt repository.",
    },
    Guide {
        reason: Reason::RegistryUnreachable,
        meaning: "The node can't get a working connection to the registry.",
        example: "failed to do request: dial tcp: lookup registry.example.com: no such host",
        advice: "Check the registry's name and health, and the node's DNS, proxy and firewall. \
                 The node pulls, so cluster DNS and NetworkPolicies play no part.",
    },
    Guide {
        reason: Reason::RegistryRateLimited,
        meaning: "The registry is throttling pulls.",
        example: "429 Too Many Requests - Server message: toomanyrequests: You have reached your \
                  pull rate limit",
        advice: "Pull with credentials or through a mirror, and avoid imagePullPolicy Always. The \
                 kubelet retries by itself.",
    },
    Guide {
        reason: Reason::InvalidImageName,
        meaning: "The image reference is malformed.",
        example: "couldn't parse image name \"Shop/API:\": invalid reference format",
        advice: "Correct the image field. Look for upper case, a URL scheme, a stray space, an \
                 empty tag or a template variable that wasn't filled in.",
    },
    Guide {
        reason: Reason::ImagePullFailed,
        meaning: "The image can't be pulled, for a cause that has no reason of its own.",
        example: "failed commit on ref: failed size validation: 6239744 != 17386982",
        advice: "Read the runtime's error in the evidence, and try crictl pull on the node.",
    },
    Guide {
        reason: Reason::MissingConfigSource,
        meaning: "A ConfigMap, a Secret or a key that the pod needs doesn't exist.",
        example: "secret \"db-credentials\" not found",
        advice: "Create it in the pod's namespace, correct the reference, or mark it optional. \
                 The kubelet retries by itself.",
    },
    Guide {
        reason: Reason::SecurityContextRejected,
        meaning: "The node can't run the container under its securityContext.",
        example: "container has runAsNonRoot and image will run as root",
        advice: "Change the securityContext to one that the image and the node can honour.",
    },
    Guide {
        reason: Reason::PodCreationRejected,
        meaning: "The API server refuses to create a workload's pods, or a CronJob's Jobs.",
        example: "Error creating: pods \"api-7d9f-x2x4p\" is forbidden: exceeded quota: compute",
        advice: "Fix what the message names, in the pod template or in the namespace. The \
                 controller retries by itself, but waits up to 17 minutes between attempts.",
    },
    Guide {
        reason: Reason::SandboxFailed,
        meaning: "The node can't set up the pod's sandbox or network.",
        example: "Failed to create pod sandbox: plugin type=\"calico\" failed (add)",
        advice: "This is the node's fault, not the application's. Check the network plugin's pod \
                 on that node, and the container runtime's log.",
    },
    Guide {
        reason: Reason::ContainerCreateFailed,
        meaning: "The node can't create or start the container, for a cause that has no reason of \
                  its own.",
        example: "failed to create containerd task: failed to create shim task: OCI runtime \
                  create failed",
        advice: "Read the runtime's error in the evidence. If other pods fail the same way on \
                 that node, check its kubelet and container runtime.",
    },
];
