//! Pods that run and aren't Ready, and those that only take their time.

use serde_json::{Value, json};

use crate::{
    harness::*,
    stuck::{explain, explain_text},
};

const SERVES: &str = "mkdir /tmp/www; cd /tmp/www; echo ok >index.html; exec httpd -f";
/// Nothing listens there, so the refusal is real. It turns Ready once the file exists.
const CALLS_ITS_DATABASE: &str = "until [ -e /tmp/ready ]; do nc 127.0.0.1 5432; sleep 1; done; echo connected to db; exec sleep 3600";
const NOT_READY: &str = "crashlens_pods_not_ready";

fn quick(action: Value) -> Value {
    with(json!({"periodSeconds": 1, "failureThreshold": 4}), action)
}

/// On a busy machine an exec takes longer than the default timeout.
fn file_probe() -> Value {
    json!({"exec": {"command": ["cat", "/tmp/ready"]}, "timeoutSeconds": 20})
}

fn probed_spec(script: &str, action: Value, more: Value) -> Value {
    let container = with(
        shell("app", script),
        json!({"readinessProbe": quick(action)}),
    );
    json!({"containers": [with(container, more)]})
}

fn probed(name: &str, script: &str, action: Value) -> Value {
    pod(name, probed_spec(script, action, json!({})))
}

fn initializing(name: &str, script: &str) -> Value {
    let app = shell("app", "exec sleep 3600");
    pod(
        name,
        json!({"initContainers": [shell("setup", script)], "containers": [app]}),
    )
}

fn wait_until_ready(ns: &Namespace, pod: &str, is_ready: bool) {
    until(&format!("{pod} to be Ready: {is_ready}"), || {
        ns.pod(pod)["status"]["containerStatuses"][0]["ready"] == is_ready
    });
}

fn reasons_in(answer: &Value) -> Vec<String> {
    let pods = answer["pods"].as_array().unwrap().iter();
    pods.map(|it| {
        format!(
            "{} {}",
            text(&it["name"]),
            text(&it["findings"][0]["reason"])
        )
    })
    .collect()
}

#[test]
#[ignore = "needs a cluster"]
fn a_probes_mistake_is_named() {
    let ns = Namespace::with_policy("probes", json!({"readiness": {"after": "1s"}}));
    let get = |port: Value, path| json!({"httpGet": {"port": port, "path": path}});
    let root = || get(json!(80), "/");
    let declared = json!({"ports": [{"containerPort": 80}]});
    let limited = json!({"resources": {"limits": {"cpu": "500m"}}});
    let announces = |address| format!("echo listening on {address}; {SERVES} -p {address}");
    let answers = r#"exec nc -ll -p 80 -e sh -c 'printf "HTTP/1.1 400 Bad\r\n\r\n"; sleep 1'"#;
    let tls =
        json!({"name": "app", "image": "go-tls:1", "readinessProbe": quick(get(json!(8443), "/"))});
    let mut killed = probed_spec(SERVES, root(), declared.clone());
    killed["containers"][0]["livenessProbe"] = quick(get(json!(8081), "/"));
    ns.apply(&[
        pod(
            "declared",
            probed_spec(SERVES, get(json!(8081), "/"), declared),
        ),
        probed("announced", &announces("0.0.0.0:9000"), root()),
        probed("loopback", &announces("127.0.0.1:80"), root()),
        probed("named", SERVES, get(json!("web"), "/")),
        probed("path", SERVES, get(json!(80), "/ready")),
        probed(
            "login",
            &format!("echo /:a:b >/tmp/conf; {SERVES} -c /tmp/conf"),
            root(),
        ),
        probed(
            "scheme",
            answers,
            json!({"httpGet": {"port": 80, "scheme": "HTTPS"}}),
        ),
        probed("command", SERVES, json!({"exec": {"command": ["curl"]}})),
        pod(
            "slow",
            probed_spec("exec nc -ll -p 80 -e sleep 3", root(), limited),
        ),
        pod("killed", killed),
        pod("plain", json!({"containers": [tls]})),
    ]);
    let wrong = "ProbeMisconfigured";
    for (pod, reason, words) in [
        (
            "declared",
            wrong,
            "port 8081; the container declares port 80",
        ),
        ("announced", wrong, "it listens on port 9000"),
        ("loopback", wrong, "localhost only"),
        ("named", wrong, "declares no port web"),
        ("path", wrong, "404"),
        ("login", wrong, "401"),
        ("scheme", wrong, "HTTPS to a port that serves HTTP"),
        ("plain", wrong, "HTTP to an HTTPS port"),
        ("command", wrong, "not in the image"),
        (
            "slow",
            "ReadinessProbeFailed",
            "timeoutSeconds 1, with a CPU limit of 500m",
        ),
        (
            "killed",
            "LivenessProbeFailed",
            "the container declares port 80",
        ),
    ] {
        ns.finding_where(pod, words, |it| {
            it["reason"] == reason && text(&it["summary"]).contains(words)
        });
        ns.event(pod, reason);
    }
    ns.wait_for_metric(NOT_READY, &[("reason", wrong)], Some(9.0));
    let live = reasons_in(&explain(&["-n", &ns.name], ""));
    assert_eq!(
        live.iter().filter(|it| it.ends_with(wrong)).count(),
        9,
        "{live:?}"
    );
}

#[test]
#[ignore = "needs a cluster"]
fn the_live_log_names_the_cause_and_one_replica_stands_for_all() {
    let ns = Namespace::new("live-log");
    let spec = probed_spec(CALLS_ITS_DATABASE, file_probe(), json!({}));
    ns.apply(&[
        deployment("api", 3, spec),
        looping("noisy", CALLS_ITS_DATABASE),
    ]);
    let pods = ns.pods_of("api", 3);
    for pod in pods.iter().map(String::as_str).chain(["noisy"]) {
        ns.wait_for_phase(pod, "Running");
        until("the error to repeat", || {
            ns.kubectl(&["logs", pod]).lines().count() > 4
        });
    }
    ns.policy("default", json!({"readiness": {"after": "1s"}}));
    for pod in &pods {
        let finding = ns.finding(pod, "ConnectionFailed");
        assert_eq!(finding["symptom"], "NotReady");
    }
    let reads = pods.iter().map(|pod| ns.count("get", "pods/log", pod));
    assert!((1..=2).contains(&reads.sum::<usize>()));

    // Without the operator's annotations, which would give the answer away.
    let dump = ns.kubectl(&["cluster-info", "dump", "--namespaces", &ns.name]);
    let dump = dump.replace("crashlens.dev/findings", "example.com/other");
    for answer in [explain(&["-n", &ns.name], ""), explain(&["-f", "-"], &dump)] {
        let expected = pods.iter().map(|pod| format!("{pod} ConnectionFailed"));
        assert_eq!(reasons_in(&answer), Vec::from_iter(expected));
    }
    let noted = explain_text(&["-n", &ns.name, "noisy", "--exit-status"], "");
    assert!(
        noted.contains("Note: noisy is Ready") && noted.contains("refused"),
        "{noted}"
    );
    assert_eq!(ns.count("get", "pods/log", "noisy"), 0);

    ns.kubectl(&["exec", &pods[0], "--", "touch", "/tmp/ready"]);
    ns.event(&pods[0], "Recovered");
    assert!(!ns.is_annotated(&pods[0]));
    ns.wait_for_metric(NOT_READY, &[("reason", "ConnectionFailed")], Some(2.0));
    assert_eq!(
        explain(&["-n", &ns.name, &pods[0]], "")["notes"],
        Value::Null
    );
}

#[test]
#[ignore = "needs a cluster"]
fn gates_and_waits_are_findings_and_slow_starts_rollouts_and_standbys_are_not() {
    let ignore = json!([{"symptom": "NotReady", "container": "standby"}]);
    let ns = Namespace::with_policy(
        "unready",
        json!({"readiness": {"after": "10s"}, "ignore": ignore}),
    );
    let mut gated = looping("gated", "exec sleep 3600");
    gated["spec"]["readinessGates"] = json!([{"conditionType": "example.com/in-rotation"}]);
    let mut standby = probed("standby", "exec sleep 3600", file_probe());
    standby["spec"]["containers"][0]["name"] = json!("standby");
    let budget = json!({"startupProbe": with(file_probe(), json!({"periodSeconds": 5, "failureThreshold": 200}))});
    let slow = probed_spec(CALLS_ITS_DATABASE, file_probe(), budget);
    let listens = json!({"tcpSocket": {"port": 80}, "failureThreshold": 30});
    let rolling = probed_spec(&format!("sleep 2; {SERVES}"), listens, json!({}));
    ns.apply(&[
        pod("slow", slow),
        initializing(
            "migrating",
            "while :; do echo migrated batch $((++n)); sleep 1; done",
        ),
        initializing("silent", "exec sleep 3600"),
        standby,
        deployment("web", 2, rolling),
    ]);
    let settle = || ns.kubectl(&["rollout", "status", "deploy/web", "--timeout=200s"]);
    settle();
    // Last, so that their findings show the others to have had their time.
    let waits =
        "until nc -w 1 127.0.0.1 5432 2>/dev/null; do echo waiting for db:5432; sleep 1; done";
    ns.apply(&[gated, initializing("waiting", waits)]);
    ns.kubectl(&["rollout", "restart", "deploy/web"]);
    settle();
    let drained = &ns.pods_of("web", 2)[0];
    let eviction =
        json!({"apiVersion": "policy/v1", "kind": "Eviction", "metadata": {"name": drained}});
    let path = format!("/api/v1/namespaces/{}/pods/{drained}/eviction", ns.name);
    try_kubectl(
        &["create", "--raw", &path, "-f", "-"],
        &eviction.to_string(),
    )
    .unwrap();

    assert_contains(
        &ns.finding("gated", "ReadinessGatePending")["summary"],
        "example.com/in-rotation",
    );
    assert_contains(
        &ns.finding("waiting", "InitContainerStuck")["summary"],
        "db:5432",
    );
    ns.wait_for_metric(NOT_READY, &[("ignored", "true")], Some(1.0));
    assert_eq!(
        reasons_in(&explain(&["-n", &ns.name], "")),
        [
            "gated ReadinessGatePending",
            "standby ReadinessProbeFailed",
            "waiting InitContainerStuck"
        ]
    );
    let mut others = ns.requests();
    others.retain(|it| {
        let is_expected = ["gated", "waiting", "default"]
            .iter()
            .any(|name| it.name.starts_with(name));
        it.is_write() && !is_expected || it.name == "slow" || it.name.starts_with("web")
    });
    assert!(others.is_empty(), "{others:?}");

    let open =
        json!({"status": {"conditions": [{"type": "example.com/in-rotation", "status": "True"}]}});
    ns.kubectl(&[
        "patch",
        "pod",
        "gated",
        "--subresource=status",
        "-p",
        &open.to_string(),
    ]);
    ns.event("gated", "Recovered");
    assert_eq!(ns.events("gated").len(), 2);
}

#[test]
#[ignore = "needs a cluster"]
fn a_pod_that_keeps_dropping_out_is_one_finding() {
    let policy = json!({"readiness": {"after": "20s"}, "restarts": {"recoverAfter": "20s"}});
    let ns = Namespace::with_policy("flapping", policy);
    let probe = with(file_probe(), json!({"failureThreshold": 1}));
    ns.apply(&[probed("api", "touch /tmp/ready; exec sleep 3600", probe)]);
    wait_until_ready(&ns, "api", true);
    let drop_out = || {
        for (command, is_ready) in [("rm", false), ("touch", true)] {
            ns.kubectl(&["exec", "api", "--", command, "/tmp/ready"]);
            wait_until_ready(&ns, "api", is_ready);
        }
    };
    until("the finding", || {
        drop_out();
        ns.is_annotated("api")
    });
    (0..3).for_each(|_| drop_out());
    assert_contains(
        &ns.findings("api")[0]["summary"],
        "Keeps dropping out of Ready",
    );
    assert_eq!(
        (ns.count("patch", "pods", "api"), ns.events("api").len()),
        (1, 1)
    );
    assert_eq!(
        reasons_in(&explain(&["-n", &ns.name], "")),
        ["api ReadinessProbeFailed"]
    );
    ns.event("api", "Recovered");
}

#[test]
#[ignore = "needs a cluster"]
fn pods_on_a_node_that_is_down_are_lost_with_it() {
    let policy = json!({"readiness": {"after": "1s"}, "pending": {"after": "1s"}});
    let site = crate::stuck::Site::new("node-down");
    site.policy("default", policy);
    let node = site.own("a");
    site.add_nodes(&[site.node("a", json!({}))]);
    // What the kubelet last reported, with the Ready condition as the node controller leaves it.
    for (name, phase, state) in [
        (
            "running",
            "Running",
            json!({"running": {"startedAt": "2026-01-01T00:00:00Z"}}),
        ),
        (
            "creating",
            "Pending",
            json!({"waiting": {"reason": "ContainerCreating"}}),
        ),
    ] {
        let spec = json!({"nodeName": node, "tolerations": [{"operator": "Exists"}], "containers": [shell("app", "true")]});
        site.apply(&[pod(name, spec)]);
        let container = json!({"name": "app", "image": "busybox:1", "imageID": "", "restartCount": 0, "ready": phase == "Running", "state": state});
        let ready = json!({"type": "Ready", "status": "False", "lastTransitionTime": jiff::Timestamp::now()});
        let status = json!({"status": {"phase": phase, "conditions": [ready], "containerStatuses": [container]}});
        site.kubectl(&[
            "patch",
            "pod",
            name,
            "--subresource=status",
            "-p",
            &status.to_string(),
        ]);
    }
    let down = json!({"type": "Ready", "status": "Unknown", "reason": "NodeStatusUnknown", "lastTransitionTime": jiff::Timestamp::now()});
    let down = json!({"status": {"conditions": [down]}}).to_string();
    site.kubectl(&["patch", "node", &node, "--subresource=status", "-p", &down]);
    for pod in ["running", "creating"] {
        site.finding_where(pod, "the node's condition", |it| {
            it["reason"] == "NodeLost" && text(&it["summary"]).contains("NodeStatusUnknown")
        });
    }
    assert_eq!(
        reasons_in(&explain(&["-n", &site.name], "")),
        ["creating NodeLost", "running NodeLost"]
    );
}
