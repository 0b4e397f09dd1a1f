//! Pods that stay past their grace period, each held as it would be in a real cluster.

use std::process::Command;

use serde_json::json;

use crate::{harness::*, tools::run};

/// Runs when it goes out of scope, so that a failed test leaves nothing stuck.
struct Undo<F: FnMut()>(F);

impl<F: FnMut()> Drop for Undo<F> {
    fn drop(&mut self) {
        self.0();
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_finalizer_a_busy_volume_and_an_unkillable_container_are_told_apart() {
    let ns = Namespace::with_policy("terminating", json!({"terminating": {"after": "15s"}}));
    let mut held = looping("held", "exec sleep 3600");
    held["metadata"]["finalizers"] = json!(["example.com/drain"]);
    let mut patient = looping("patient", "until [ -e /done ]; do sleep 1; done; sleep 3");
    patient["spec"]["terminationGracePeriodSeconds"] = json!(3600);
    let unique = format!("sleep 9{}", std::process::id());
    let mounted = pod("mounted", crashing_spec(0, "true"));
    ns.apply(&[
        held,
        patient,
        mounted,
        looping("undead", &format!("exec {unique}")),
        looping("plain", "exec sleep 3600"),
    ]);
    let all = ["held", "patient", "mounted", "undead", "plain"];
    all.iter().for_each(|pod| ns.wait_for_phase(pod, "Running"));

    let uid = ns.pod("mounted")["metadata"]["uid"].take();
    let busy = format!(
        "/var/lib/kubelet/pods/{}/volumes/kubernetes.io~empty-dir/state/busy",
        text(&uid)
    );
    run(
        "tooling/cluster",
        &["node", "mount", "--mkdir", "-t", "tmpfs", "none", &busy],
    );
    let unmount = Undo(|| drop(run("tooling/cluster", &["node", "umount", &busy])));
    // A container's first process can't end until every other one has been reaped.
    let first = run("pgrep", &["-fx", &unique]);
    let mut parent = Command::new("nsenter")
        .args(["--pid", "--target", first.trim(), "sleep", "3600"])
        .spawn()
        .unwrap();
    let id = parent.id().to_string();
    until("the child", || {
        try_with_input("pgrep", &["-P", &id], "").is_ok()
    });
    run("kill", &["-STOP", &id]);
    let reap = Undo(|| drop((parent.kill(), parent.wait())));

    ns.kubectl(&[&["delete", "pod", "--wait=false"][..], &all].concat());
    for (pod, reason, words, risk) in [
        ("held", "FinalizerPending", "example.com/drain", "skips"),
        (
            "mounted",
            "VolumeUnmountFailed",
            "volume state",
            "forced deletion",
        ),
        ("undead", "KillFailed", NODE, "forced deletion"),
    ] {
        let finding = ns.finding(pod, reason);
        assert_eq!(finding["symptom"], "Terminating");
        assert_contains(&finding["summary"], words);
        assert_contains(&ns.event(pod, reason)["note"], risk);
        ns.wait_for_metric(
            "crashlens_pods_stuck_terminating",
            &[("reason", reason)],
            Some(1.0),
        );
    }
    until("the status", || {
        ns.get("crashpolicies/default")["status"]["terminatingPods"] == 3
    });
    let explain = ["explain", "-n", &ns.name, "-o", "json", "held"];
    until("explain", || {
        run(env!("CARGO_BIN_EXE_crashlens"), &explain).contains("FinalizerPending")
    });
    for pod in ["patient", "plain"] {
        assert_eq!(
            (ns.count("patch", "pods", pod), ns.events(pod).len()),
            (0, 0)
        );
    }
    assert_eq!(ns.metric("crashlens_container_crashes_total", &[]), None);

    drop((unmount, reap));
    ns.kubectl(&[
        "patch",
        "pod",
        "held",
        "-p",
        r#"{"metadata": {"finalizers": null}}"#,
    ]);
    // The kubelet doesn't shorten a grace period that has begun.
    ns.kubectl(&["exec", "patient", "--", "touch", "/done"]);
    ns.wait_for_metric(
        "crashlens_pods_stuck_terminating",
        &[("reason", "FinalizerPending")],
        None,
    );
}

#[test]
#[ignore = "needs a cluster"]
fn a_pod_on_a_node_that_stopped_reporting_cannot_end() {
    let ns = Namespace::with_policy("terminating-lost", json!({"terminating": {"after": "1s"}}));
    let taint = json!({"key": "example.com/test", "effect": "NoSchedule"});
    let node = json!({
        "apiVersion": "v1", "kind": "Node", "metadata": {"name": ns.name}, "spec": {"taints": [taint]},
        "status": {"conditions": [{"type": "Ready", "status": "Unknown"}]},
    });
    let _remove = Undo(|| drop(kubectl(&["delete", "node", &ns.name])));
    ns.apply(&[
        node,
        pod(
            "db",
            json!({"nodeName": ns.name, "containers": [shell("app", "true")]}),
        ),
    ]);
    ns.kubectl(&["delete", "pod", "db", "--wait=false"]);
    let finding = ns.finding_where("db", "Terminating", |it| it["symptom"] == "Terminating");
    assert_eq!(finding["reason"], "NodeLost");
    assert_contains(&finding["advice"], "forced deletion");
}
