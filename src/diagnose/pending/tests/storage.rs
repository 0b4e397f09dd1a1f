//! The chain from pod to claim to class and volume.

use super::*;
use crate::diagnose::pending::{ClusterView, diagnose_claim};

const UNBOUND: &str = "0/1 nodes are available: pod has unbound immediate PersistentVolumeClaims.";

fn claim(rest: Value) -> Value {
    let spec = json!({"storageClassName": "fast", "accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "10Gi"}}});
    merged(
        object(
            "Claim",
            "data",
            json!({"spec": spec, "status": {"phase": "Pending"}}),
        ),
        rest,
    )
}

pub fn bound_claim() -> Value {
    claim(json!({"spec": {"volumeName": "pv"}, "status": {"phase": "Bound"}}))
}

fn volume(rest: Value) -> Value {
    let spec = json!({"storageClassName": "fast", "accessModes": ["ReadWriteOnce"], "capacity": {"storage": "10Gi"}});
    merged(
        object(
            "Volume",
            "pv",
            json!({"spec": spec, "status": {"phase": "Available"}}),
        ),
        rest,
    )
}

fn class(provisioner: &str, mode: &str) -> Value {
    object(
        "Class",
        "fast",
        json!({"provisioner": provisioner, "volumeBindingMode": mode}),
    )
}

fn claim_event(reason: &str, message: &str) -> Value {
    let subject = json!({"involvedObject": {"kind": "PersistentVolumeClaim", "name": "data"}});
    merged(event(reason, message, 600), subject)
}

fn with_pod(objects: &[Value]) -> World {
    World::new(&[&[refused(UNBOUND, using("data"))], objects].concat())
}

impl World {
    fn claim_findings(&self) -> Vec<Finding> {
        let cluster = ClusterView::of(&self.snapshot.cache, "shop", ["data".to_owned()]);
        diagnose_claim(&cluster, &[], &self.policy, self.now).findings
    }
}

#[test]
fn the_broken_link_is_named() {
    let pending = || claim(json!({}));
    let manual = || class("kubernetes.io/no-provisioner", "Immediate");
    let mut classless = pending();
    classless["spec"]["storageClassName"].take();
    let released = json!({"spec": {"claimRef": {"namespace": "shop", "name": "data", "uid": "older"}}, "status": {"phase": "Released"}});
    let no_fit =
        "NoMatchingVolume: No free volume fits claim data (10Gi, ReadWriteOnce, class fast)";
    for (objects, expected) in [
        (vec![pending()], "StorageClassNotFound: Claim data asks for StorageClass fast, which doesn't exist".to_owned()),
        (vec![classless], "StorageClassNotFound: Claim data names no StorageClass, and the cluster has no default".to_owned()),
        (vec![pending(), class("csi.example.com", "Immediate")], "PvcUnbound: Claim data waits for provisioner csi.example.com of class fast, which has not answered".to_owned()),
        (vec![pending(), manual()], no_fit.to_owned()),
        (vec![pending(), volume(json!({"spec": {"capacity": {"storage": "5Gi"}, "accessModes": ["ReadOnlyMany"]}}))], format!("{no_fit}; nearest is pv, which has only 5Gi and lacks ReadWriteOnce")),
        (vec![pending(), manual(), volume(json!({"spec": {"storageClassName": "slow"}}))], format!("{no_fit}; nearest is pv, which has class slow")),
        (vec![pending(), manual(), volume(released)], format!("{no_fit}; nearest is pv, which is Released, still tied to a deleted claim")),
        (vec![claim(json!({"spec": {"volumeName": "typo"}}))], "NoMatchingVolume: Claim data asks for volume typo, which doesn't exist".to_owned()),
        (vec![claim(json!({"spec": {"volumeName": "pv"}, "status": {"phase": "Lost"}}))], "VolumeLost: Claim data has lost its volume pv".to_owned()),
    ] {
        let mut world = with_pod(&objects);
        assert_eq!(world.says(), expected);
        assert_eq!(world.finding().claim.as_deref(), Some("data"));
        assert!(world.claim_findings()[0].same_fault(&world.finding()), "{expected}");
    }
}

#[test]
fn replicas_with_claims_of_their_own_share_a_fingerprint() {
    let ephemeral = refused(
        UNBOUND,
        json!({"volumes": [{"name": "data", "ephemeral": {}}]}),
    );
    let findings =
        [ephemeral, refused(UNBOUND, using("data-app"))].map(|pod| World::new(&[pod]).finding());
    assert_eq!(
        findings[0].summary,
        "Claim app-data doesn't exist in namespace shop"
    );
    assert!(findings[0].same_fault(&findings[1]));
}

#[test]
fn a_provisioners_error_stays_when_its_event_has_gone() {
    let error = "failed to provision volume with StorageClass \"fast\": rpc error: code = Internal desc = quota exceeded";
    let mut world = with_pod(&[
        claim(json!({})),
        class("csi.example.com", "Immediate"),
        claim_event("ProvisioningFailed", error),
    ]);
    let finding = world.finding();
    assert_eq!(
        finding.summary,
        "Claim data can't be provisioned by class fast: quota exceeded"
    );
    assert_eq!(world.expire_events().finding(), finding);
}

#[test]
fn an_old_complaint_about_a_class_that_now_exists_is_ignored() {
    let old = claim_event(
        "ProvisioningFailed",
        "storageclass.storage.k8s.io \"fast\" not found",
    );
    let mut world = with_pod(&[claim(json!({})), old]);
    assert_eq!(world.finding().reason, Reason::StorageClassNotFound);
    assert_eq!(
        world
            .add(&[class("csi.example.com", "Immediate")])
            .finding()
            .reason,
        Reason::PvcUnbound
    );
}

#[test]
fn a_claim_that_waits_for_its_consumer_is_at_fault_only_once_a_node_is_chosen() {
    let pod = refused(
        "0/1 nodes are available: 1 Insufficient cpu.",
        using("data"),
    );
    let mut world = World::new(&[
        pod,
        claim(json!({})),
        class("csi.example.com", "WaitForFirstConsumer"),
    ]);
    let finding = world.finding();
    assert_eq!(
        (finding.reason, finding.claim),
        (Reason::InsufficientResources, None)
    );
    assert_eq!(world.claim_findings(), []);

    let chosen = json!({"metadata": {"annotations": {"volume.kubernetes.io/selected-node": "a"}}});
    assert_eq!(
        world.add(&[claim(chosen)]).finding().reason,
        Reason::PvcUnbound
    );
}

#[test]
fn a_verdict_is_stale_once_the_scheduler_has_had_time_to_see_the_binding() {
    let old = claim_event(
        "ProvisioningFailed",
        "storageclass.storage.k8s.io \"fast\" not found",
    );
    let mut world = with_pod(&[claim(json!({})), old]);
    let before = world.finding();
    assert_eq!(world.add(&[bound_claim()]).finding(), before);
    let just_bound =
        volume(json!({"status": {"phase": "Bound", "lastPhaseTransitionTime": now()}}));
    assert_eq!(world.add(&[just_bound]).pass(29).finding(), before);

    let stale = world.pass(1).finding();
    assert_eq!(
        (stale.reason, stale.claim.as_deref()),
        (Reason::StaleSchedulerVerdict, Some("data"))
    );
    assert_eq!(
        stale.evidence[..2],
        ["claim data is Bound to volume pv", UNBOUND]
    );
    assert_eq!(world.claim_findings(), []);
}

#[test]
fn a_verdict_is_not_called_stale_while_a_claim_is_unseen() {
    let finding = World::blind(&[refused(UNBOUND, using("data"))]).finding();
    assert_eq!(finding.reason, Reason::PvcUnbound);
    assert_eq!(
        finding.evidence[1],
        "diagnosed without a view of persistentvolumeclaims"
    );
}

#[test]
fn a_volume_in_another_zone_says_what_is_wrong_there() {
    let term = json!({"matchExpressions": [{"key": "zone", "operator": "In", "values": ["b"]}]});
    let in_zone_b = json!({"spec": {"nodeAffinity": {"required": {"nodeSelectorTerms": [term]}}}});
    let message =
        "0/2 nodes are available: 1 Insufficient cpu, 1 node(s) had volume node affinity conflict.";
    let pod = refused(message, merged(using("data"), asking(json!({"cpu": "2"}))));
    let mut world = World::new(&[
        pod,
        bound_claim(),
        volume(in_zone_b),
        node("a", json!({"zone": "a"}), json!({})),
    ]);
    let tied = "VolumeNodeConflict: The volume of claim data is tied to zone=b, and";
    assert_eq!(world.says(), format!("{tied} no node is there"));
    let b = |spec| node("b", json!({"zone": "b"}), spec);
    assert_eq!(
        world.add(&[b(json!({"unschedulable": true}))]).says(),
        format!("{tied} b there is cordoned")
    );
    world.add(&[
        b(json!({})),
        running("other", "big", "b", asking(json!({"cpu": "7"}))),
    ]);
    assert_eq!(
        world.says(),
        "InsufficientResources: Needs 2 CPU; nearest is b with 1 of 8 free. The nodes that it may use are full"
    );
}
