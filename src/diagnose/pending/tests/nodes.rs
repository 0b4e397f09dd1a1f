//! Which nodes are blamed, and for what.

use super::*;

const ROLE: &str = "node-role.kubernetes.io/control-plane";

fn cordoned() -> Value {
    json!({"unschedulable": true})
}

fn requiring(key: &str, operator: &str, values: &[&str]) -> Value {
    let term = json!({"matchExpressions": [{"key": key, "operator": operator, "values": values}]});
    let required =
        json!({"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}});
    json!({"affinity": {"nodeAffinity": required}})
}

#[test]
fn a_control_plane_node_is_blamed_only_by_a_pod_that_asks_for_it() {
    let zone = "topology.kubernetes.io/zone";
    for (spec, clause, own_reason) in [
        (cordoned(), "were unschedulable", Reason::NoSchedulableNodes),
        (
            tainted(ROLE),
            "had untolerated taint(s)",
            Reason::UntoleratedTaint,
        ),
    ] {
        let message = format!(
            "0/2 nodes are available: 1 node(s) {clause}, 1 node(s) didn't match Pod's node affinity/selector."
        );
        let finding = |wish: Value| {
            World::new(&[
                node("cp", json!({ROLE: "", zone: "a"}), spec.clone()),
                node("w", json!({"state": "repair", zone: "b"}), json!({})),
                refused(&message, wish),
            ])
            .finding()
        };
        assert_eq!(
            finding(requiring("state", "NotIn", &["repair"])).summary,
            "No worker node matches state!=repair; the worker nodes have repair"
        );
        assert_eq!(
            finding(requiring(zone, "In", &["a"])).reason,
            Reason::NodeAffinityMismatch
        );
        for wish in [
            json!({"nodeSelector": {ROLE: ""}}),
            requiring("metadata.name", "In", &["cp"]),
        ] {
            assert_eq!(finding(wish).reason, own_reason);
        }
    }
}

#[test]
fn the_only_node_is_blamed_whatever_its_role() {
    let mut world = World::new(&[
        node("cp", json!({ROLE: ""}), cordoned()),
        refused(
            "0/1 nodes are available: 1 node(s) were unschedulable.",
            json!({}),
        ),
    ]);
    assert_eq!(
        world.says(),
        "NoSchedulableNodes: The node that would suit it, cp, is cordoned"
    );
}

#[test]
fn a_tainted_pool_does_not_hide_the_cordoned_workers() {
    let message = "0/2 nodes are available: 1 node(s) had untolerated taint(s), 1 node(s) were unschedulable.";
    let mut world = World::new(&[
        node("g", json!({}), tainted("gpu")),
        node("w", json!({}), cordoned()),
        refused(message, json!({})),
    ]);
    assert_eq!(
        world.says(),
        "NoSchedulableNodes: The node that would suit it, w, is cordoned"
    );
}

#[test]
fn a_device_that_no_node_has_is_named_before_the_cpu() {
    let message = "0/1 nodes are available: 1 Insufficient cpu, 1 Insufficient example.com/gpu.";
    for (cpu, rest) in [
        (
            "9",
            "9 CPU, more than any node has: the largest is a with 8",
        ),
        ("6", "6 CPU, which none has free"),
    ] {
        let mut world = World::new(&[
            node("a", json!({}), json!({})),
            running("other", "tenant", "a", asking(json!({"cpu": "4"}))),
            refused(message, asking(json!({"cpu": cpu, "example.com/gpu": "1"}))),
        ]);
        assert_eq!(
            world.finding().summary,
            format!("Needs 1 example.com/gpu, which no node offers. Also needs {rest}")
        );
    }
}

#[test]
fn a_node_that_holds_only_its_own_pods_is_too_small_and_not_full() {
    for (owner, cpu, ending) in [
        (
            "ReplicaSet",
            "30m",
            "That node is nearly empty, but too small",
        ),
        ("DaemonSet", "3", "That node is nearly empty, but too small"),
        ("ReplicaSet", "3", "The cluster is full"),
    ] {
        let owned = json!({"metadata": {"ownerReferences": [{"kind": owner, "name": "x"}]}});
        let placed = running("other", "x", "a", asking(json!({"cpu": cpu})));
        let message = "0/1 nodes are available: 1 Insufficient cpu.";
        let mut world = World::new(&[
            node("a", json!({}), json!({})),
            merged(placed, owned),
            refused(message, asking(json!({"cpu": "8"}))),
        ]);
        let says = world.says();
        assert!(says.ends_with(ending), "{says}");
    }
}
