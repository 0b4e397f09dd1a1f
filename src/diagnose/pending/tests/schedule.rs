//! The verdict checked against the nodes, and waiting by design.

use super::*;
use crate::api::Symptom;

const NO_CPU: &str = "0/2 nodes are available: 2 Insufficient cpu.";

fn two_nodes_using(a: &str, b: &str, pod: Value) -> World {
    World::new(&[
        node("a", json!({}), json!({})),
        node("b", json!({}), json!({})),
        running("other", "tenant-a", "a", asking(json!({"cpu": a}))),
        running("other", "tenant-b", "b", asking(json!({"cpu": b}))),
        pod,
    ])
}

fn needing(cpu: &str) -> Value {
    refused(NO_CPU, asking(json!({"cpu": cpu})))
}

#[test]
fn too_large_full_and_scattered_are_told_apart() {
    for (a, b, need, expected) in [
        (
            "0",
            "0",
            "9",
            "Needs 9 CPU, more than any node has: the largest is a with 8",
        ),
        (
            "7",
            "3800m",
            "6",
            "Needs 6 CPU; nearest is b with 4.2 of 8 free. The cluster is full",
        ),
        (
            "4",
            "5",
            "6",
            "Needs 6 CPU; nearest is a with 4 of 8 free. Free room is too scattered: 7 CPU over 2 nodes",
        ),
        // We see room, but the scheduler is the authority.
        (
            "0",
            "7",
            "6",
            "Needs 6 CPU, and no node that it may use has that much free",
        ),
    ] {
        let says = two_nodes_using(a, b, needing(need)).says();
        assert_eq!(says, format!("InsufficientResources: {expected}"));
    }
}

#[test]
fn with_only_some_pods_in_view_the_free_room_is_an_upper_bound() {
    let mut world = two_nodes_using("4", "5", needing("6"));
    world.snapshot.cache.has_every_pod = false;
    assert_eq!(
        world.says(),
        "InsufficientResources: Needs 6 CPU; nearest is a with at most 4 of 8 free"
    );
}

#[test]
fn free_room_that_drifts_leaves_the_fingerprint_alone() {
    let before = two_nodes_using("7", "4", needing("6")).finding();
    let after = two_nodes_using("3", "3", needing("6")).finding();
    assert!(before.summary != after.summary && before.same_fault(&after));
}

#[test]
fn the_reason_is_what_blocks_the_nodes_that_the_pod_was_meant_for() {
    let message = "0/2 nodes are available: 1 node(s) had untolerated taint(s), 1 node(s) didn't match Pod's node affinity/selector.";
    let with_selector = |selector: Value| {
        let nodes = [
            node("a", json!({"pool": "web"}), json!({})),
            node("g", json!({"pool": "gpu"}), tainted("gpu")),
        ];
        World::new(&nodes)
            .add(&[refused(message, json!({"nodeSelector": selector}))])
            .says()
    };
    assert_eq!(
        with_selector(json!({"pool": "gpu"})),
        "UntoleratedTaint: Doesn't tolerate the taint gpu:NoSchedule on g"
    );
    assert_eq!(
        with_selector(json!({"pool": "gpus"})),
        "NodeAffinityMismatch: No node matches pool=gpus; the nodes have gpu and web"
    );
    assert_eq!(
        with_selector(json!({"pool": "gpu", "ssd": "yes"})),
        "NodeAffinityMismatch: No node matches ssd=yes: none has the label ssd"
    );
}

#[test]
fn a_pod_that_needs_a_device_was_meant_for_the_nodes_that_have_it() {
    let message = "0/2 nodes are available: 1 Insufficient example.com/gpu, 1 node(s) had untolerated taint(s).";
    let mut world = World::new(&[
        node("a", json!({}), json!({})),
        node("g", json!({}), tainted("gpu")),
        refused(message, asking(json!({"example.com/gpu": "1"}))),
    ]);
    assert_eq!(
        world.says(),
        "InsufficientResources: Needs 1 example.com/gpu, which no node that it may use offers"
    );
    let offer = json!({"status": {"allocatable": {"example.com/gpu": "1"}}});
    world.add(&[merged(node("g", json!({}), tainted("gpu")), offer)]);
    assert_eq!(world.finding().reason, Reason::UntoleratedTaint);
}

#[test]
fn the_holder_of_a_host_port_is_named_only_within_the_namespace() {
    let port = |protocol| json!({"containers": [{"name": "app", "ports": [{"hostPort": 80, "protocol": protocol}]}]});
    let message =
        "0/2 nodes are available: 2 node(s) didn't have free ports for the requested pod ports.";
    let mut world = World::new(&[
        node("a", json!({}), json!({})),
        node("b", json!({}), json!({})),
        running("shop", "dns", "a", port("UDP")),
        running("shop", "web", "a", port("TCP")),
        running("other", "hidden", "b", port("TCP")),
        refused(message, port("TCP")),
    ]);
    assert_eq!(
        world.says(),
        "HostPortConflict: Host port 80/TCP is held by pod web, and a pod of another namespace on a and b"
    );
}

fn nominated() -> Value {
    merged(
        needing("6"),
        json!({"spec": {"priority": 10}, "status": {"nominatedNodeName": "a"}}),
    )
}

#[test]
fn a_preemption_is_by_design_until_its_victims_are_overdue() {
    let terminating = json!({"metadata": {"deletionTimestamp": ago(-60)}});
    let victim = merged(
        running("shop", "batch", "a", asking(json!({"cpu": "4"}))),
        terminating,
    );
    let mut world = two_nodes_using("1", "8", nominated());
    assert_eq!(
        world.add(&[victim]).says(),
        "AwaitingPreemption: Nominated to a, and waiting for pod batch to terminate"
    );
    assert_eq!(world.diagnose().recheck_at, Some(ago(-90)));
    let stuck = world.pass(90).finding();
    assert_eq!(
        (stuck.reason, stuck.symptom),
        (Reason::InsufficientResources, Some(Symptom::Pending))
    );
    assert!(
        stuck
            .summary
            .starts_with("Preemption is stuck: pod batch on a should have ended")
    );
}

#[test]
fn an_old_nomination_without_victims_is_no_preemption() {
    assert_eq!(
        two_nodes_using("8", "8", nominated()).finding().reason,
        Reason::InsufficientResources
    );
}

#[test]
fn a_nomination_is_believed_for_a_while_where_its_victims_cannot_be_seen() {
    let mut world = World::blind(&[nominated()]);
    assert_eq!(
        world.pass(299 - HOUR).finding().reason,
        Reason::AwaitingPreemption
    );
    assert_eq!(
        world.pass(1).finding().reason,
        Reason::InsufficientResources
    );
}

#[test]
fn a_scale_up_is_by_design_until_it_times_out_and_outlives_its_event() {
    for (reason, message) in [
        (
            "TriggeredScaleUp",
            "pod triggered scale-up: [{workers 2->3 (max: 9)}]",
        ),
        (
            "Nominated",
            "Pod should schedule on: nodeclaim/default-x7k2p",
        ),
    ] {
        let mut world = two_nodes_using("8", "8", needing("6"));
        let waiting = world.add(&[event(reason, message, 60)]).finding();
        assert_eq!(
            (&waiting.reason, waiting.symptom),
            (&Reason::AwaitingScaleUp, Some(Symptom::Waiting))
        );
        assert_eq!(world.expire_events().pass(839).finding(), waiting);
        assert!(world.pass(1).says().starts_with("ScaleUpFailed: A scale-up was announced, but no node took the pod within 15m. Needs 6 CPU"));
        let again = event(reason, message, -840);
        assert_eq!(world.add(&[again]).finding().reason, Reason::ScaleUpFailed);
    }
}

#[test]
fn a_refused_scale_up_is_evidence() {
    for (reason, message) in [
        (
            "NotTriggerScaleUp",
            "pod didn't trigger scale-up: 1 max node group size reached",
        ),
        (
            "FailedScheduling",
            "Failed to schedule pod, all available instance types exceed limits",
        ),
    ] {
        let events = [
            event("TriggeredScaleUp", "pod triggered scale-up", 90),
            event(reason, message, 30),
        ];
        let finding = two_nodes_using("8", "8", needing("6"))
            .add(&events)
            .finding();
        assert_eq!(finding.reason, Reason::InsufficientResources);
        assert_eq!(finding.evidence, [NO_CPU, message]);
    }
}

#[test]
fn the_grace_period_starts_afresh_when_the_gates_go() {
    let gated = merged(
        needing("9"),
        json!({"spec": {"schedulingGates": [{"name": "example.com/queue"}]}}),
    );
    let mut world = World::new(&[gated]);
    assert_eq!(
        world.says(),
        "SchedulingGated: Held by the scheduling gate example.com/queue"
    );
    world.add(&[needing("9")]);
    world.now = world
        .snapshot
        .cache
        .pods
        .milestones(&world.key())
        .ungated
        .unwrap();
    world.pass(119).is_quiet();
    assert_eq!(
        world.pass(1).finding().reason,
        Reason::InsufficientResources
    );
}

#[test]
fn a_pod_without_a_verdict_names_its_scheduler() {
    let unseen = |spec| {
        object(
            "Pod",
            "app",
            json!({"spec": spec, "status": {"phase": "Pending"}}),
        )
    };
    let says = World::new(&[unseen(json!({"schedulerName": "volcano"}))]).says();
    assert_eq!(
        says,
        "SchedulerNotResponding: No scheduler has looked at the pod; its schedulerName is volcano"
    );
    let held = World::new(&[unseen(json!({"resourceClaims": [{"name": "gpu"}]}))]).finding();
    assert_eq!(held.reason, Reason::ResourceClaimUnavailable);
}

#[test]
fn a_busy_scheduler_is_not_blamed_however_short_the_policys_patience() {
    let new = json!({"metadata": {"creationTimestamp": ago(5)}, "status": {"phase": "Pending"}});
    let mut world = World::new(&[object("Pod", "app", new)]);
    world.policy.pending_after = SignedDuration::from_secs(1);
    world.is_quiet();
    assert_eq!(
        world.pass(15).finding().reason,
        Reason::SchedulerNotResponding
    );
}

#[test]
fn a_late_verdict_does_not_start_the_wait_afresh() {
    let message = "0/1 nodes are available: 1 Insufficient cpu.";
    let with_conditions = |conditions: Value| {
        let status = json!({"status": {"conditions": conditions}});
        merged(refused(message, json!({})), status)
    };
    let mut world = World::blind(&[with_conditions(json!([]))]);
    let unanswered = world.finding();
    assert_eq!(unanswered.reason, Reason::SchedulerNotResponding);

    // The scheduler's Event can arrive before its condition.
    let condition = json!({"type": "PodScheduled", "status": "False", "message": message, "lastTransitionTime": ago(0)});
    for news in [
        event("FailedScheduling", message, 0),
        with_conditions(json!([condition])),
    ] {
        let finding = world.add(&[news]).finding();
        assert_eq!(finding.reason, Reason::InsufficientResources);
        assert_eq!(finding.since, unanswered.since);
    }
}
