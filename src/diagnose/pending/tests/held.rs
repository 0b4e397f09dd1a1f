//! Pods that a scheduler or an autoscaler has made a promise to.

use super::*;
use crate::api::Symptom;

fn without_verdict(age: i64, fields: Value) -> Value {
    let usual =
        json!({"metadata": {"creationTimestamp": ago(age)}, "status": {"phase": "Pending"}});
    object("Pod", "app", merged(usual, fields))
}

#[test]
fn a_slow_binding_is_by_design_until_the_scheduler_should_have_given_up() {
    let nominated = without_verdict(0, json!({"status": {"nominatedNodeName": "a"}}));
    let with_claim = without_verdict(0, json!({"spec": {"resourceClaims": [{"name": "gpu"}]}}));
    let told = event(
        "BindingConditionsPending",
        "waiting for binding conditions",
        0,
    );
    for objects in [vec![nominated], vec![with_claim, told]] {
        let mut world = World::new(&objects);
        world.pass(119).is_quiet();
        let waiting = world.pass(780).finding();
        assert_eq!(
            (waiting.reason, waiting.symptom),
            (Reason::AwaitingBinding, Some(Symptom::Waiting))
        );
        assert_eq!(world.pass(1).finding().symptom, Some(Symptom::Pending));
    }
}

#[test]
fn a_gangs_pod_waits_for_its_group_under_either_name_of_the_field() {
    for spec in [
        json!({"schedulingGroup": {"podGroupName": "trainers"}}),
        json!({"workloadRef": {"name": "job", "podGroup": "trainers"}}),
    ] {
        let says = World::new(&[without_verdict(HOUR, json!({"spec": spec}))]).says();
        assert!(
            says.starts_with("AwaitingPodGroup") && says.contains("trainers"),
            "{says}"
        );
    }
}

#[test]
fn karpenter_scales_up_only_for_a_node_that_is_not_yet_in_service() {
    let initialized = json!({"karpenter.sh/initialized": "true"});
    for (targets, is_scale_up) in [
        ("nodeclaim/x", true),
        ("nodeclaim/x, node/new", true),
        ("nodeclaim/x, node/old", false),
        ("node/old", false),
        ("node/removed", false),
    ] {
        let mut world = World::new(&[
            node("new", json!({}), tainted("node.kubernetes.io/not-ready")),
            node("old", initialized.clone(), tainted("team")),
            refused(
                "0/2 nodes are available: 2 node(s) had volume node affinity conflict.",
                json!({}),
            ),
            event(
                "Nominated",
                &format!("Pod should schedule on: {targets}"),
                60,
            ),
        ]);
        let reason = world.finding().reason;
        assert_eq!(reason == Reason::AwaitingScaleUp, is_scale_up, "{targets}");
    }
}

#[test]
fn a_wait_for_a_device_outdates_an_earlier_refusal_until_the_next() {
    let refusal = "0/2 nodes are available: 2 Insufficient cpu.";
    let mut world = World::new(&[
        refused(refusal, json!({})),
        event(
            "BindingConditionsPending",
            "waiting for binding conditions",
            60,
        ),
    ]);
    assert_eq!(world.finding().reason, Reason::AwaitingBinding);
    world.add(&[event("FailedScheduling", refusal, 5)]);
    assert_eq!(world.finding().reason, Reason::InsufficientResources);
}
