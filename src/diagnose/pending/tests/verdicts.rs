//! The scheduler's message alone.

use super::*;

#[test]
fn each_wording_gives_its_reason() {
    use Reason::*;
    #[rustfmt::skip]
    let cases = [
        ("0/1 nodes are available: 1 Insufficient cpu. no new claims to deallocate, preemption: 0/1 nodes are available: 1 node(s) had untolerated taint(s).", InsufficientResources),
        ("0/2 nodes are available: 2 Too many pods.", InsufficientResources),
        ("0/2 nodes are available: 2 Insufficient example.com/taint-free-ports.", InsufficientResources),
        ("No nodes are available that match all of the following predicates:: Insufficient memory (2), PodToleratesNodeTaints (1).", InsufficientResources),
        ("No nodes are available that match all of the predicates: MatchNodeSelector (3), NodeUnschedulable (1).", NodeAffinityMismatch),
        ("0/2 nodes are available: 2 node(s) had untolerated taint(s).", UntoleratedTaint),
        ("0/2 nodes are available: 2 node(s) had taint {example.com/node-affinity: a}, that the pod didn't tolerate.", UntoleratedTaint),
        ("0/9 nodes are available: 1 node(s) had untolerated taint {gpu: }, 8 node(s) didn't satisfy plugin(s) [NodeAffinity].", UntoleratedTaint),
        ("0/9 nodes are available: 1 node(s) didn't match Pod's node affinity/selector, 8 node(s) had untolerated taint {a: b}.", NodeAffinityMismatch),
        ("0/5 nodes are available: 2 Insufficient cpu, 5 node(s) didn't match node selector.", NodeAffinityMismatch),
        ("0/4 nodes are available: 1 node(s) were unschedulable, 3 node(s) had untolerated taint {node-role.kubernetes.io/control-plane: }.", NoSchedulableNodes),
        ("0/1 nodes are available: 1 node(s) had taint {node.kubernetes.io/unschedulable: }, that the pod didn't tolerate.", NoSchedulableNodes),
        ("0/4 nodes are available: 1 node(s) had untolerated taint(s), 3 node(s) were unschedulable.", NoSchedulableNodes),
        ("0/4 nodes are available: 1 node(s) were unschedulable, 3 node(s) had untolerated taint(s).", NoSchedulableNodes),
        ("0/9 nodes are available: 1 node(s) were unschedulable, 8 node(s) had untolerated taint(s).", UntoleratedTaint),
        ("0/2 nodes are available: 2 node(s) were not ready.", NoSchedulableNodes),
        ("no nodes available to schedule pods", NoSchedulableNodes),
        ("0/7 nodes are available: 1 node(s) didn't have free ports for the requested pod ports, 6 node is filtered out by the prefilter result.", HostPortConflict),
        ("0/9 nodes are available: 1 node(s) didn't match pod affinity rules, 8 Insufficient cpu.", PodAffinityConflict),
        ("0/3 nodes are available: 3 node(s) didn't match pod topology spread constraints (missing required label).", TopologySpreadUnsatisfied),
        ("0/2 nodes are available: 2 cannot allocate all claims. still not schedulable, preemption: 0/2 nodes are available: 2 Preemption is not helpful for scheduling.", ResourceClaimUnavailable),
        ("0/2 nodes are available: 2 node(s) didn't match PersistentVolume's node affinity.", VolumeNodeConflict),
        ("0/2 nodes are available: 2 node(s) had no available volume zone.", VolumeNodeConflict),
        ("0/2 nodes are available: 2 node(s) exceed max volume count.", VolumeLimitReached),
        ("0/2 nodes are available: 2 node(s) did not have enough free storage.", ProvisioningFailed),
        ("0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims. not found", PvcUnbound),
        ("0/1 nodes are available: persistentvolumeclaim \"taint\" not found. not found", PvcNotFound),
        ("0/1 nodes are available: persistentvolumeclaim \"storageclass-test\" not found.", PvcNotFound),
        ("0/1 nodes are available: persistentvolumeclaim \"data\" is being deleted.", PvcTerminating),
        ("0/1 nodes are available: persistentvolumeclaim \"data\" bound to non-existent persistentvolume \"pv\".", VolumeLost),
        ("running \"VolumeBinding\" filter plugin: could not find v1.PersistentVolume \"pv\"", VolumeLost),
        ("running PreBind plugin \"VolumeBinding\": binding volumes: provisioning failed for PVC \"data\"", ProvisioningFailed),
        ("running PreBind plugin \"VolumeBinding\": binding volumes: pv \"pv\" node affinity doesn't match node \"a\"", VolumeNodeConflict),
        ("0/2 nodes are available: 1 NodeOutOfDisk, 1 NodeNetworkUnavailable.", NoSchedulableNodes),
        ("0/3 nodes are available: 2 node(s) had taint {a: b},\nthat the pod didn't tolerate,\n1 Insufficient cpu.", InsufficientResources),
        ("2/2 tasks in gang unschedulable: pod group is not ready, 2 Pending", Unschedulable),
        ("0/3 nodes are available: 1 Insufficient cpu, 2 node(s) lack the blessing of our extender.", Unschedulable),
        ("", Unschedulable),
    ];
    for (message, expected) in cases {
        let finding = World::blind(&[refused(message, json!({}))]).finding();
        assert_eq!(finding.reason, expected, "{message}");
    }
}

#[test]
fn a_missing_claim_is_not_named_after_the_plugin_that_missed_it() {
    let message = "running PreFilter plugin \"VolumeBinding\": could not find v1.PersistentVolumeClaim \"shop/data\"";
    assert_eq!(
        World::blind(&[refused(message, json!({}))]).says(),
        "PvcNotFound: Claim data doesn't exist in namespace shop"
    );
}

#[test]
fn without_nodes_the_finding_is_shallower_and_says_so() {
    let message = "0/3 nodes are available: 3 Insufficient cpu.";
    let diagnosis = World::blind(&[refused(message, asking(json!({"cpu": "6"})))]).diagnose();
    let finding = &diagnosis.findings[0];
    assert_eq!(
        finding.summary,
        "Needs 6 CPU, and no node that it may use has that much free"
    );
    assert_eq!(
        finding.evidence,
        [
            message,
            "diagnosed without a view of nodes and pods of other namespaces"
        ]
    );
    assert_eq!(diagnosis.incomplete.len(), 2);
}
