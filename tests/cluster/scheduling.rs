//! Pods that the real scheduler refuses, on nodes of the test's own.

use serde_json::{Value, json};

use crate::{harness::*, stuck::*};

fn cpu(amount: &str) -> Value {
    asking(json!({"cpu": amount}))
}

/// A pod that takes room on a node without the scheduler's help.
fn tenant(site: &Site, name: &str, node: &str, spec: Value) -> Value {
    site.pool_pod(name, with(spec, json!({"nodeName": site.own(node)})))
}

#[test]
#[ignore = "needs a cluster"]
fn a_shortfall_is_put_in_figures_and_drift_causes_no_patch() {
    let site = Site::unreported("room");
    site.add_nodes(&[site.node("a", json!({})), site.node("b", json!({}))]);
    site.apply(&[
        tenant(&site, "on-a", "a", cpu("3800m")),
        tenant(&site, "on-b", "b", cpu("5")),
    ]);
    site.apply(&[
        site.pool_pod("huge", cpu("9")),
        site.pool_pod("large", cpu("8")),
        site.pool_pod("medium", cpu("6")),
    ]);
    // A scheduler that is late, or has yet to see the nodes, would rightly cause a patch of its own.
    until("the scheduler's verdict", || {
        let conditions = &site.pod("medium")["status"]["conditions"];
        conditions.to_string().contains("2 Insufficient cpu")
    });
    site.start_reporting();
    let nearest = format!("nearest is {} with 4.2 of 8 free", site.own("a"));
    site.expect(
        "huge",
        "InsufficientResources",
        "Needs 9 CPU, more than any node that it may use has",
    );
    site.expect(
        "large",
        "InsufficientResources",
        &format!("{nearest}. The nodes that it may use are full"),
    );
    site.expect(
        "medium",
        "InsufficientResources",
        &format!("{nearest}. Free room is too scattered"),
    );
    site.wait_for_metric(
        "crashlens_pods_stuck_pending",
        &[("reason", "InsufficientResources")],
        Some(3.0),
    );

    site.apply(&[tenant(&site, "more", "a", cpu("1"))]);
    site.kubectl(&["label", "node", &site.own("a"), "example.com/changed=yes"]);
    site.catch_up();
    assert_eq!(site.count("patch", "pods", "medium"), 1);

    site.add_nodes(&[site.node("c", json!({"status": {"allocatable": {"cpu": "64"}}}))]);
    site.wait_for_metric(
        "crashlens_pods_stuck_pending",
        &[("reason", "InsufficientResources")],
        None,
    );
}

#[test]
#[ignore = "needs a cluster"]
fn the_reason_is_what_blocks_the_node_that_each_pod_was_meant_for() {
    let site = Site::new("meant");
    let kind = |name: &str, spec: Value| {
        site.node(
            name,
            json!({"metadata": {"labels": {"kind": name}}, "spec": spec}),
        )
    };
    let gpu = json!({"taints": [{"key": "gpu", "value": "a100", "effect": "NoSchedule"}]});
    site.add_nodes(&[
        kind("plain", json!({})),
        kind("gpu", gpu),
        kind("old", json!({"unschedulable": true})),
    ]);
    let on = |name: &str| site.pool_pod(name, json!({"nodeSelector": {"kind": name}}));
    site.apply(&[on("gpu"), on("old"), on("typo")]);
    site.expect(
        "gpu",
        "UntoleratedTaint",
        &format!("gpu=a100:NoSchedule on {}", site.own("gpu")),
    );
    site.expect(
        "old",
        "NoSchedulableNodes",
        &format!("{}, is cordoned", site.own("old")),
    );
    site.expect(
        "typo",
        "NodeAffinityMismatch",
        "No node matches kind=typo; the nodes have gpu, old and plain",
    );

    site.kubectl(&[
        "label",
        "--overwrite",
        "node",
        &site.own("gpu"),
        "kind=typo",
    ]);
    site.expect("typo", "UntoleratedTaint", "gpu=a100");
    site.expect("gpu", "NodeAffinityMismatch", "kind=gpu");
}

#[test]
#[ignore = "needs a cluster"]
fn the_pods_and_rules_in_the_way_are_named() {
    let (site, foreign) = (Site::new("crowd"), Namespace::new("crowd-other"));
    let in_rack = |name: &str, spec| {
        site.node(
            name,
            json!({"metadata": {"labels": {"rack": name}}, "spec": spec}),
        )
    };
    site.add_nodes(&[
        in_rack("a", json!({})),
        in_rack("b", json!({"unschedulable": true})),
    ]);
    let port =
        |number: u16| container(json!({"ports": [{"containerPort": number, "hostPort": number}]}));
    site.apply(&[tenant(&site, "first", "a", port(8080))]);
    foreign.apply(&[tenant(&site, "hidden", "a", port(9090))]);

    let first = json!({"matchLabels": {"app": "first"}});
    let affinity = |kind: &str, selector: &Value| {
        let term = json!({"topologyKey": "rack", "labelSelector": selector});
        json!({"affinity": {kind: {"requiredDuringSchedulingIgnoredDuringExecution": [term]}}})
    };
    let pair = json!({"matchExpressions": [{"key": "app", "operator": "In", "values": ["first", "spread"]}]});
    let spread = json!({"topologyKey": "rack", "maxSkew": 1, "whenUnsatisfiable": "DoNotSchedule", "labelSelector": pair});
    site.apply(&[
        site.pool_pod("own-port", port(8080)),
        site.pool_pod("foreign-port", port(9090)),
        site.pool_pod("apart", affinity("podAntiAffinity", &first)),
        site.pool_pod(
            "near",
            affinity("podAffinity", &json!({"matchLabels": {"app": "absent"}})),
        ),
        site.pool_pod("spread", json!({"topologySpreadConstraints": [spread]})),
    ]);
    site.expect(
        "own-port",
        "HostPortConflict",
        "8080/TCP is held by pod first on",
    );
    let counted = site.expect(
        "foreign-port",
        "HostPortConflict",
        "held by a pod of another namespace",
    );
    assert!(!counted.to_string().contains("hidden"));
    site.expect(
        "apart",
        "PodAffinityConflict",
        "Must not share a rack with pods labelled app=first",
    );
    site.expect(
        "near",
        "PodAffinityConflict",
        "Must share a rack with pods labelled app=absent",
    );
    site.expect("spread", "TopologySpreadUnsatisfied", "rack (maxSkew 1)");
}

fn with_priority(site: &Site, name: &str, value: u32, spec: Value) -> [Value; 2] {
    let class = site.global(
        "scheduling.k8s.io/v1",
        "PriorityClass",
        name,
        json!({"value": value}),
    );
    [
        class,
        site.pool_pod(
            name,
            with(spec, json!({"priorityClassName": site.own(name)})),
        ),
    ]
}

/// A node filled by the pod `low`, which takes so long to terminate.
fn full_node(prefix: &str, grace_seconds: u32) -> Site {
    let site = Site::new(prefix);
    site.add_nodes(&[site.node("a", json!({}))]);
    site.apply(&[site.pool_pod(
        "low",
        with(
            cpu("8"),
            json!({"terminationGracePeriodSeconds": grace_seconds}),
        ),
    )]);
    site.wait_until_scheduled("low");
    site
}

#[test]
#[ignore = "needs a cluster"]
fn a_pod_that_loses_its_nomination_goes_back_to_its_real_reason() {
    let site = full_node("preempt", 3600);
    site.apply(&with_priority(&site, "middle", 100, cpu("8")));
    let waiting = site.expect(
        "middle",
        "AwaitingPreemption",
        "waiting for pod low to terminate",
    );
    assert_eq!(waiting["symptom"], "Waiting");
    assert_eq!(site.event("middle", "AwaitingPreemption")["type"], "Normal");

    site.apply(&with_priority(&site, "high", 200, cpu("8")));
    site.expect(
        "high",
        "AwaitingPreemption",
        "waiting for pod low to terminate",
    );
    site.expect("middle", "InsufficientResources", "0 of 8 free");
    assert!(!site.is_annotated("low"));

    site.kubectl(&["delete", "pod", "low", "--force", "--grace-period=0"]);
    site.wait_until_scheduled("high");
    site.wait_for_metric("crashlens_pods_waiting", &[], None);
}

#[test]
#[ignore = "needs a cluster"]
fn a_preemption_whose_victim_outstays_its_grace_period_is_stuck() {
    let site = full_node("overdue", 1);
    site.apply(&with_priority(&site, "high", 100, cpu("8")));
    site.event("high", "AwaitingPreemption");
    site.expect(
        "high",
        "InsufficientResources",
        "Preemption is stuck: pod low on",
    );
}

#[test]
#[ignore = "needs a cluster"]
fn an_announced_scale_up_is_by_design_until_it_times_out() {
    let site = Site::new("scale-up");
    site.apply(&[site.pool_pod("app", json!({}))]);
    site.finding("app", "NodeAffinityMismatch");
    // There is no autoscaler here, so this is the Event that it would send.
    let (uid, now) = (
        site.pod("app")["metadata"]["uid"].take(),
        jiff::Timestamp::now(),
    );
    site.apply(&[json!({
        "apiVersion": "v1", "kind": "Event", "metadata": {"name": "scale-up"},
        "involvedObject": {"kind": "Pod", "namespace": site.name, "name": "app", "uid": uid},
        "type": "Normal", "source": {"component": "cluster-autoscaler"},
        "firstTimestamp": now, "lastTimestamp": now,
        "reason": "TriggeredScaleUp", "message": "pod triggered scale-up: [{workers 0->1 (max: 3)}]",
    })]);
    site.expect("app", "AwaitingScaleUp", "workers 0->1");
    site.policy(
        "default",
        json!({"pending": {"after": "1s", "scaleUpTimeout": "2s"}}),
    );
    assert_contains(
        &site.finding("app", "ScaleUpFailed")["summary"],
        "within 2s. No node matches",
    );
}

#[test]
#[ignore = "needs a cluster"]
fn pods_that_no_node_was_tried_for_say_why() {
    let site = Site::new("untried");
    site.add_nodes(&[site.node("a", json!({}))]);
    site.apply(&[site.pool_pod(
        "gated",
        json!({"schedulingGates": [{"name": "example.com/queue"}], "schedulerName": "absent"}),
    )]);
    assert_eq!(
        site.expect("gated", "SchedulingGated", "example.com/queue")["symptom"],
        "Waiting"
    );
    site.kubectl(&[
        "patch",
        "pod",
        "gated",
        "-p",
        r#"{"spec": {"schedulingGates": null}}"#,
        "--type=merge",
    ]);
    site.expect(
        "gated",
        "SchedulerNotResponding",
        "its schedulerName is absent",
    );
}

#[test]
#[ignore = "needs a cluster"]
fn a_resource_claim_that_is_absent_or_has_no_device_is_named() {
    let site = Site::new("devices");
    site.add_nodes(&[site.node("a", json!({}))]);
    let device = json!({"name": "gpu", "exactly": {"deviceClassName": site.own("gpus")}});
    let claiming =
        |claim: &str| json!({"resourceClaims": [{"name": "gpu", "resourceClaimName": claim}]});
    site.apply(&[
        site.global("resource.k8s.io/v1", "DeviceClass", "gpus", json!({"spec": {}})),
        json!({
            "apiVersion": "resource.k8s.io/v1", "kind": "ResourceClaim", "metadata": {"name": "gpu"},
            "spec": {"devices": {"requests": [device]}},
        }),
        site.pool_pod("no-device", claiming("gpu")),
        site.pool_pod("no-claim", claiming("absent")),
    ]);
    site.expect("no-device", "ResourceClaimUnavailable", "gpu");
    site.expect("no-claim", "ResourceClaimUnavailable", "gpu");
}

#[test]
#[ignore = "needs a cluster"]
fn an_empty_node_is_too_small_and_a_missing_device_is_named_with_the_cpu() {
    let site = Site::new("small");
    site.add_nodes(&[site.node("a", json!({}))]);
    site.apply(&[tenant(&site, "agent", "a", cpu("30m"))]);
    let gpu = json!({"requests": {"cpu": "9"}, "limits": {"example.com/tpu": "1"}});
    site.apply(&[
        site.pool_pod("whole", cpu("8")),
        site.pool_pod("both", container(json!({"resources": gpu}))),
    ]);
    let short = "InsufficientResources";
    site.expect(
        "whole",
        short,
        "7.97 of 8 free. That node is nearly empty, but too small",
    );
    site.expect(
        "both",
        short,
        "Needs 1 example.com/tpu, which no node that it may use offers. Also needs 9 CPU",
    );
}

#[test]
#[ignore = "needs a cluster"]
fn a_cordoned_control_plane_is_not_blamed_for_an_affinity_that_excludes_the_workers() {
    let site = Site::new("plane");
    let role = json!({"node-role.kubernetes.io/control-plane": ""});
    site.add_nodes(&[
        site.node(
            "cp",
            json!({"metadata": {"labels": role}, "spec": {"unschedulable": true}}),
        ),
        site.node("w", json!({"metadata": {"labels": {"state": "repair"}}})),
    ]);
    let term =
        json!({"matchExpressions": [{"key": "state", "operator": "NotIn", "values": ["repair"]}]});
    let required =
        json!({"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}});
    site.apply(&[
        site.pool_pod("web", json!({"affinity": {"nodeAffinity": required}})),
        site.pool_pod("addon", json!({"nodeSelector": role})),
    ]);
    site.expect("web", "NodeAffinityMismatch", "worker node matches");
    site.expect("addon", "NoSchedulableNodes", &site.own("cp"));
}
