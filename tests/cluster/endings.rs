//! Who ended the container: probes, hooks, signals, evictions and deadlines.

use serde_json::{Value, json};

use crate::harness::*;

const CRASHES: &str = "crashlens_container_crashes_total";

fn probed(name: &str, script: &str, kind: &str, action: Value) -> Value {
    let probe = with(
        action,
        json!({"periodSeconds": 1, "failureThreshold": 2, "initialDelaySeconds": 1}),
    );
    pod(
        name,
        json!({"containers": [with(shell("app", script), json!({kind: probe}))]}),
    )
}

fn reasons(ns: &Namespace, pod: &str) -> Vec<String> {
    ns.events(pod)
        .iter()
        .map(|event| text(&event["reason"]).to_owned())
        .collect()
}

#[test]
#[ignore = "needs a cluster"]
fn a_liveness_kill_is_named_though_the_process_exits_0_and_stays_known_past_the_rate_limit() {
    let ns = Namespace::with_policy("liveness", json!({}));
    let script = "cat /etc/optional.conf; echo ready; trap 'exit 0' TERM; sleep 3600 & wait";
    ns.apply(&[probed(
        "api",
        script,
        "livenessProbe",
        json!({"httpGet": {"port": 8080, "path": "/live"}}),
    )]);

    let finding = ns.finding("api", "LivenessProbeFailed");
    assert_eq!(finding["exitCode"], 0);
    for expected in ["GET :8080/live", "periodSeconds 1", "failureThreshold 2"] {
        assert_contains(&finding["summary"], expected);
    }
    assert_contains(&finding["evidence"][0], "connection refused");

    ns.wait_for_restarts("api", 10);
    let kills = ns.list("events?fieldSelector=reason%3DKilling")[0]["deprecatedCount"].as_u64();
    assert!(kills < Some(10), "the kubelet's rate limit has not set in");
    until("ten kills", || {
        ns.metric(CRASHES, &[("reason", "LivenessProbeFailed")]) >= Some(10.0)
    });
    let leader = Metrics::of_leader();
    let count = |labels: &[_]| leader.sum(CRASHES, &[labels, &[("namespace", &*ns.name)]].concat());
    assert_eq!(count(&[]), count(&[("reason", "LivenessProbeFailed")]));
    assert_eq!(reasons(&ns, "api"), ["LivenessProbeFailed"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_startup_kill_quotes_the_error_that_kept_the_app_from_serving() {
    let ns = Namespace::with_policy("startup", json!({}));
    let script = "while :; do wget -q http://127.0.0.1:5432; sleep 1; done";
    ns.apply(&[probed(
        "api",
        script,
        "startupProbe",
        json!({"exec": {"command": ["test", "-e", "/ready"]}}),
    )]);

    let finding = ns.finding("api", "StartupProbeFailed");
    assert_contains(&finding["summary"], "exec test …");
    assert_contains(&finding["evidence"], "Connection refused");
}

#[test]
#[ignore = "needs a cluster"]
fn a_probe_kill_is_not_pinned_on_the_next_instance() {
    let ns = Namespace::with_policy("two-deaths", json!({}));
    let script = "[ -e /state/again ] || { touch /state/again; sleep 3600; }; touch /state/live; sleep 4; exit 137";
    let mut spec = crashing_spec(2, script);
    spec["containers"][0]["livenessProbe"] = json!({
        "exec": {"command": ["test", "-e", "/state/live"]}, "periodSeconds": 1, "failureThreshold": 3,
    });
    ns.apply(&[pod("api", spec)]);

    ns.wait_for_metric(CRASHES, &[("reason", "Killed")], Some(1.0));
    assert_eq!(
        ns.metric(CRASHES, &[("reason", "LivenessProbeFailed")]),
        Some(1.0)
    );
    assert_contains(&ns.finding("api", "Killed")["summary"], "no OOM kill");
}

#[test]
#[ignore = "needs a cluster"]
fn hooks_clean_exits_start_errors_and_deadlines_are_told_apart() {
    let ns = Namespace::with_policy("endings", json!({}));
    let hook = json!({"lifecycle": {"postStart": {"exec": {"command": ["false"]}}}});
    let sleeper = || shell("app", "sleep 3600");
    ns.apply(&[
        pod("hook", json!({"containers": [with(sleeper(), hook)]})),
        looping("clean", "echo done"),
        pod("absent", json!({"containers": [with(sleeper(), json!({"command": ["/app/server"]}))]})),
        pod("slow", json!({"activeDeadlineSeconds": 5, "restartPolicy": "Never", "containers": [sleeper()]})),
    ]);

    assert_contains(
        &ns.finding("hook", "PostStartHookFailed")["summary"],
        "exec false",
    );
    assert_eq!(ns.finding("clean", "ExitedCleanly")["exitCode"], 0);
    assert_contains(
        &ns.finding("absent", "CommandNotFound")["summary"],
        "/app/server",
    );
    assert_contains(&ns.finding("slow", "DeadlineExceeded")["summary"], "of 5");
    ns.wait_for_metric(
        CRASHES,
        &[("workload", "slow"), ("reason", "DeadlineExceeded")],
        Some(1.0),
    );
    assert_eq!(ns.metric(CRASHES, &[("workload", "slow")]), Some(1.0));
    ns.event("hook", "PostStartHookFailed");
    assert_eq!(reasons(&ns, "hook"), ["PostStartHookFailed"]);
}

#[test]
#[ignore = "needs a cluster"]
fn an_eviction_names_the_resource_and_is_no_crash() {
    let ns = Namespace::with_policy("evicted", json!({}));
    let writer = shell(
        "app",
        "dd if=/dev/zero of=/scratch/file bs=1M count=8; sleep 3600",
    );
    let writer = with(
        writer,
        json!({"volumeMounts": [{"name": "scratch", "mountPath": "/scratch"}]}),
    );
    let volumes = json!([{"name": "scratch", "emptyDir": {"sizeLimit": "1Mi"}}]);
    ns.apply(&[pod(
        "greedy",
        json!({"containers": [writer], "volumes": volumes}),
    )]);

    let finding = ns.finding("greedy", "Evicted");
    assert_eq!(finding["symptom"], "Disrupted");
    assert_contains(&finding["summary"], "emptyDir volume scratch");
    assert_contains(&finding["summary"], "1Mi");
    ns.wait_for_metric(
        "crashlens_pod_disruptions_total",
        &[("reason", "Evicted")],
        Some(1.0),
    );
    assert_eq!(ns.findings("greedy").len(), 1);
    assert_eq!(ns.metric(CRASHES, &[]), None);
}

#[test]
#[ignore = "needs a cluster"]
fn a_pod_whose_node_is_removed_is_a_disruption() {
    let ns = Namespace::with_policy("node-lost", json!({}));
    // The pod garbage collector ends pods whose node doesn't exist.
    ns.apply(&[pod(
        "orphan",
        json!({"nodeName": "removed-node", "containers": [shell("app", "true")]}),
    )]);
    ns.wait_for_metric(
        "crashlens_pod_disruptions_total",
        &[("reason", "NodeLost")],
        Some(1.0),
    );
    assert_eq!(ns.metric(CRASHES, &[]), None);
}

#[test]
#[ignore = "needs a cluster"]
fn a_static_pod_is_diagnosed_under_its_manifests_name() {
    let ns = Namespace::with_policy("static", json!({}));
    let mut manifest = looping("agent", FILLS_THE_DISK);
    manifest["metadata"]["namespace"] = json!(ns.name);
    let file = cluster_dir().join(format!("manifests/{}.json", ns.name));
    std::fs::write(&file, manifest.to_string()).unwrap();

    let name = format!("agent-{NODE}");
    ns.finding(&name, "DiskFull");
    ns.event(&name, "DiskFull");
    assert_contains(
        &json!(ns.kubectl(&["describe", "pod", &name])),
        "crashlens.dev/operator",
    );
    let labels = [("workload_kind", "Pod"), ("workload", "agent")];
    until("the count", || ns.metric(CRASHES, &labels) >= Some(1.0));
    std::fs::remove_file(file).unwrap();
}

#[test]
#[ignore = "needs a cluster"]
fn a_childs_oom_kill_does_not_outrank_the_ending_that_the_log_shows() {
    let ns = Namespace::with_policy("child-oom", json!({}));
    let script = format!("tail /dev/zero; sleep 3; {FILLS_THE_DISK}");
    let limit = json!({"resources": {"limits": {"memory": "24Mi"}}});
    let app = with(shell("app", &script), limit);
    ns.apply(&[pod(
        "job",
        json!({"restartPolicy": "Never", "containers": [app]}),
    )]);
    ns.wait_for_phase("job", "Failed");

    let ended = &ns.pod("job")["status"]["containerStatuses"][0]["state"]["terminated"];
    // On cgroup v2 the kernel kills every process of the container.
    if ended["exitCode"] == 137 {
        assert_contains(&ns.finding("job", "OOMKilled")["summary"], "24Mi");
    } else {
        assert_contains(
            &ns.finding("job", "DiskFull")["summary"],
            "a child process was killed",
        );
    }
}
