//! A failing pod gets its cause as an annotation, an Event and a metric.

use serde_json::json;

use crate::harness::*;

#[test]
#[ignore = "needs a cluster"]
fn a_go_data_race_beside_an_unpullable_image_gives_both_findings() {
    let ns = Namespace::with_policy("two-faults", json!({"pending": {"after": "1s"}}));
    ns.apply(&[pod(
        "dns",
        json!({"containers": [
            {"name": "cache", "image": "go-race:1"},
            {"name": "sidecar", "image": "absent:1", "imagePullPolicy": "Never"},
            {"name": "remote", "image": "localhost:1/absent:1"},
        ]}),
    )]);

    let race = ns.finding("dns", "DataRace");
    assert_eq!(
        (&race["container"], &race["runtime"], &race["exitCode"]),
        (&json!("cache"), &json!("go"), &json!(2))
    );
    assert_eq!(race["frame"]["function"], "main.(*Cache).Put");
    assert_contains(&race["evidence"][0], "fatal error: concurrent map writes");
    let pull = ns.finding("dns", "RegistryUnreachable");
    assert_eq!(
        (&pull["container"], &pull["symptom"]),
        (&json!("remote"), &json!("Pending"))
    );
    ns.finding("dns", "ImageNotFound");

    let annotations = &ns.pod("dns")["metadata"]["annotations"];
    assert_eq!(annotations["crashlens.dev/reason"], "DataRace");
    assert_contains(&annotations["crashlens.dev/summary"], "(*Cache).Put");
    let event = ns.event("dns", "DataRace");
    assert_eq!(event["type"], "Warning");
    assert_contains(&event["note"], text(&race["advice"]));
    ns.event("dns", "RegistryUnreachable");

    let workload = [("workload_kind", "Pod"), ("workload", "dns")];
    let looping = [
        workload[0],
        workload[1],
        ("container", "cache"),
        ("symptom", "CrashLoop"),
        ("reason", "DataRace"),
    ];
    ns.wait_for_metric("crashlens_containers_restarting", &looping, Some(1.0));
    ns.wait_for_metric(
        "crashlens_pods_stuck_pending",
        &[("reason", "RegistryUnreachable")],
        Some(1.0),
    );
    until("the policy's status", || {
        let status = &ns.get("crashpolicies/default")["status"];
        status["matchedPods"] == 1 && status["restartingPods"] == 1 && status["pendingPods"] == 1
    });
    let dump = eventually("the log", || {
        let log = try_kubectl(&["-n", &ns.name, "logs", "dns", "-c", "cache"], "").ok();
        log.filter(|log| log.contains("fatal error") && log.lines().count() > 2000)
    });
    assert!(
        dump.lines()
            .rev()
            .take(1000)
            .all(|line| !line.contains("fatal error"))
    );
}

#[test]
#[ignore = "needs a cluster"]
fn an_oom_kill_names_the_limit() {
    let ns = Namespace::with_policy("oom", json!({}));
    let hog = with(
        shell("app", "exec tail /dev/zero"),
        json!({"resources": {"limits": {"memory": "24Mi"}}}),
    );
    ns.apply(&[deployment("hog", 1, json!({"containers": [hog]}))]);
    let name = &ns.pods_of("hog", 1)[0];

    let finding = ns.finding(name, "OOMKilled");
    assert_contains(&finding["summary"], "24Mi");
    assert_eq!(finding["exitCode"], 137);
    ns.event(name, "OOMKilled");
    let labels = [
        ("workload_kind", "Deployment"),
        ("workload", "hog"),
        ("container", "app"),
        ("reason", "OOMKilled"),
    ];
    until("the count", || {
        ns.metric("crashlens_container_crashes_total", &labels) >= Some(1.0)
    });
    assert!(ns.metric("crashlens_last_crash_timestamp_seconds", &labels) > Some(1.7e9));
}

#[test]
#[ignore = "needs a cluster"]
fn a_pod_too_big_for_the_node_is_stuck_pending() {
    let ns = Namespace::with_policy("too-big", json!({"pending": {"after": "1s"}}));
    let big = with(
        shell("app", "sleep 3600"),
        json!({"resources": {"requests": {"cpu": "4000"}}}),
    );
    ns.apply(&[pod("big", json!({"containers": [big]}))]);

    assert_contains(
        &ns.finding("big", "InsufficientResources")["summary"],
        "4000",
    );
    ns.event("big", "InsufficientResources");
    ns.wait_for_metric(
        "crashlens_pods_stuck_pending",
        &[("reason", "InsufficientResources")],
        Some(1.0),
    );
    assert!(ns.metric("crashlens_pending_since_timestamp_seconds", &[]) > Some(1.7e9));

    ns.kubectl(&["delete", "pod", "big"]);
    ns.wait_for_metric("crashlens_pods_stuck_pending", &[], None);
}

#[test]
#[ignore = "needs a cluster"]
fn a_claim_on_an_absent_class_is_reported_until_a_volume_appears() {
    let ns = Namespace::with_policy("no-class", json!({"pending": {"after": "1s"}}));
    let storage = json!({"storageClassName": ns.name, "accessModes": ["ReadWriteOnce"]});
    let claim = json!({
        "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"},
        "spec": with(storage.clone(), json!({"resources": {"requests": {"storage": "1Mi"}}})),
    });
    let volumes = json!([{"name": "data", "persistentVolumeClaim": {"claimName": "data"}}]);
    ns.apply(&[
        claim,
        pod(
            "db",
            json!({"containers": [shell("app", "sleep 3600")], "volumes": volumes}),
        ),
    ]);

    assert_contains(
        &ns.finding("db", "StorageClassNotFound")["summary"],
        &ns.name,
    );
    assert_eq!(
        ns.event("data", "StorageClassNotFound")["regarding"]["kind"],
        "PersistentVolumeClaim"
    );
    let stuck = [
        ("persistentvolumeclaim", "data"),
        ("reason", "StorageClassNotFound"),
    ];
    ns.wait_for_metric("crashlens_pvc_stuck", &stuck, Some(1.0));

    ns.apply(&[json!({
        "apiVersion": "v1", "kind": "PersistentVolume", "metadata": {"name": ns.name},
        "spec": with(storage, json!({"capacity": {"storage": "1Mi"}, "hostPath": {"path": "/run"}})),
    })]);
    ns.wait_for_phase("db", "Running");
    until("the annotations to go", || !ns.is_annotated("db"));
    assert_eq!(ns.event("db", "Recovered")["type"], "Normal");
    ns.wait_for_metric("crashlens_pvc_stuck", &[], None);
    ns.wait_for_metric("crashlens_pods_stuck_pending", &[], None);
    kubectl(&["delete", "pv", &ns.name, "--wait=false"]);
}

#[test]
#[ignore = "needs a cluster"]
fn init_containers_and_sidecars_have_their_logs_read() {
    let ns = Namespace::with_policy("init", json!({"pending": {"after": "1s"}}));
    let app = || json!([shell("app", "sleep 3600")]);
    let sidecar = with(
        shell("proxy", "sleep 2; cat /etc/proxy.conf"),
        json!({"restartPolicy": "Always"}),
    );
    ns.apply(&[
        pod(
            "init",
            json!({"initContainers": [shell("migrate", FILLS_THE_DISK)], "containers": app()}),
        ),
        pod(
            "sidecar",
            json!({"initContainers": [sidecar], "containers": app()}),
        ),
    ]);

    ns.finding_where("init", "a loop", |finding| {
        finding["symptom"] == "CrashLoop"
    });
    let findings = ns.findings("init");
    assert_eq!(
        findings.len(),
        1,
        "the app only waits for the init container: {findings:?}"
    );
    assert_eq!(
        (&findings[0]["container"], &findings[0]["reason"]),
        (&json!("migrate"), &json!("DiskFull"))
    );
    let missing = ns.finding("sidecar", "FileNotFound");
    assert_eq!(missing["container"], "proxy");
    assert_contains(&missing["summary"], "/etc/proxy.conf");
}

#[test]
#[ignore = "needs a cluster"]
fn a_log_that_shows_no_cause_gives_unknown_and_no_secret() {
    let ns = Namespace::with_policy("unknown", json!({}));
    let script = r"printf 'using postgres://shop:%s@db/shop \033[31m\377\n' s3cr3t-$((6*7)); echo bye; exit 3";
    ns.apply(&[once("shy", script)]);

    let finding = ns.finding("shy", "Unknown");
    assert_eq!(
        (&finding["symptom"], &finding["exitCode"]),
        (&json!("Crashed"), &json!(3))
    );
    assert_contains(&finding["evidence"], "using postgres://");
    let written = json!([
        finding,
        ns.event("shy", "Unknown"),
        ns.report("shy", "Unknown", 1)
    ])
    .to_string();
    let own_log = kubectl(&[
        "-n",
        "crashlens",
        "logs",
        "-l",
        "app.kubernetes.io/name=crashlens",
        "--tail=-1",
    ]);
    for place in [&written, &own_log, &Metrics::of_leader().0] {
        assert!(
            !place.contains("s3cr3t-42") && !place.contains("\\u001b"),
            "{place}"
        );
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_lost_log_falls_back_to_the_termination_message_and_keeps_a_known_cause() {
    let ns = Namespace::with_policy("log-gone", json!({}));
    let telling = once(
        "telling",
        "cat /etc/app.yaml 2>&1 | tee /dev/termination-log; exit 1",
    );
    ns.apply(&[telling, once("mute", FILLS_THE_DISK)]);
    ns.finding("telling", "FileNotFound");
    ns.finding("mute", "DiskFull");

    let logs = json!([{"name": "logs", "hostPath": {"path": "/var/log/pods"}}]);
    let remove = shell(
        "app",
        &format!(
            "rm /logs/{0}_telling_*/app/* /logs/{0}_mute_*/app/*",
            ns.name
        ),
    );
    let remove = with(
        remove,
        json!({"volumeMounts": [{"name": "logs", "mountPath": "/logs"}]}),
    );
    ns.apply(&[pod(
        "rotate",
        json!({"restartPolicy": "Never", "containers": [remove], "volumes": logs}),
    )]);
    ns.wait_for_phase("rotate", "Succeeded");
    // A new pattern has the logs read again.
    ns.policy("default", json!({"redact": ["unrelated"]}));

    let told = ns.finding_where("telling", "the fallback", |finding| {
        text(&finding["summary"]).contains("from the termination message: the log is gone")
    });
    assert_eq!(told["reason"], "FileNotFound");
    ns.catch_up();
    assert_eq!(ns.count("get", "pods/log", "mute"), 2);
    assert_eq!(ns.findings("mute")[0]["reason"], "DiskFull");
    assert!(!json!(ns.findings("mute")).to_string().contains("/var/log"));
}

#[test]
#[ignore = "needs a cluster"]
fn annotations_go_when_the_container_has_stayed_up() {
    let ns = Namespace::with_policy("recovers", json!({}));
    ns.apply(&[crashing_times("flaky", 1, FILLS_THE_DISK)]);
    assert_eq!(ns.finding("flaky", "DiskFull")["symptom"], "Crashed");
    ns.event("flaky", "DiskFull");

    ns.policy("default", json!({"restarts": {"recoverAfter": "5s"}}));
    until("the annotations to go", || !ns.is_annotated("flaky"));
    ns.event("flaky", "Recovered");
    ns.wait_for_metric(
        "crashlens_container_crashes_total",
        &[("workload", "flaky")],
        Some(1.0),
    );
}
