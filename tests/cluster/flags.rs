//! The flags of `crashlens run`, and what it says when it can't work.

use std::process::Command;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::harness::*;

fn file(content: &str) -> NamedTempFile {
    let file = NamedTempFile::new().unwrap();
    std::fs::write(&file, content).unwrap();
    file
}

/// The exit status and message of an operator that can't start.
fn refusal(kubeconfig: &str, arguments: &[&str]) -> (i32, String) {
    let output = Command::new(env!("CARGO_BIN_EXE_crashlens"))
        .arg("run")
        .args(arguments)
        .env_clear()
        .env("KUBECONFIG", kubeconfig)
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn without_a_cluster_it_says_what_to_do() {
    let (status, message) = refusal("/nonexistent", &[]);
    assert!(
        status == 1 && message.contains("no cluster is configured: set KUBECONFIG"),
        "{message}"
    );

    let closed = std::net::TcpListener::bind("127.0.0.1:0")
        .unwrap()
        .local_addr()
        .unwrap();
    let kubeconfig = file(&format!(
        "{{current-context: c, clusters: [{{name: c, cluster: {{server: 'http://{closed}'}}}}], \
         contexts: [{{name: c, context: {{cluster: c}}}}]}}"
    ));
    let (status, message) = refusal(kubeconfig.path().to_str().unwrap(), &[]);
    assert!(
        status == 1 && message.contains(&format!("cannot reach the cluster at http://{closed}")),
        "{message}"
    );
}

#[test]
fn a_bad_default_policy_or_flag_is_refused_before_anything_else() {
    let policy = file("restarts: {window: soon}");
    for (arguments, expected) in [
        (
            ["--default-policy", policy.path().to_str().unwrap()],
            "spec.restarts.window must be a duration",
        ),
        (["--namespaces", "Shop"], "expected a namespace"),
        (["--listen", "8080"], "expected an IP address and a port"),
    ] {
        let (status, message) = refusal("/nonexistent", &arguments);
        assert!(status == 2 && message.contains(expected), "{message}");
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_missing_permission_is_named_and_work_begins_once_it_is_granted() {
    let ns = Namespace::for_own_operator();
    ns.kubectl(&["delete", "rolebinding", "operator"]);
    let operator = Operator::spawn(&ns, Proxy::start(), &[]);
    operator.wait_for_log("missing permission to list pods; grant it as deploy/ does");
    assert_eq!(
        (operator.get("/readyz").0, operator.get("/healthz").0),
        (503, 200)
    );
    assert_eq!(
        operator
            .metrics()
            .sum("crashlens_watch_synced", &[("resource", "pods")]),
        Some(0.0)
    );

    let account = format!("--serviceaccount={}:operator", ns.name);
    ns.kubectl(&[
        "create",
        "rolebinding",
        "operator",
        "--clusterrole=crashlens",
        &account,
    ]);
    ns.policy("default", json!({"pending": {"after": "1s"}}));
    let big = with(
        shell("app", "true"),
        json!({"resources": {"requests": {"cpu": "4000"}}}),
    );
    ns.apply(&[pod("big", json!({"containers": [big]}))]);
    // With namespaced rights alone it does without nodes, and is ready all the same.
    operator.wait_until_ready();
    ns.finding("big", "InsufficientResources");
    operator.wait_for_log("missing permission to list nodes");
}

#[test]
#[ignore = "needs a cluster"]
fn with_rights_on_pods_alone_it_explains_pods_and_says_what_it_cannot_see() {
    let ns = Namespace::for_own_operator();
    ns.kubectl(&["delete", "rolebinding", "operator"]);
    let rule = |group, resources: Value| json!({"apiGroups": [group], "resources": resources, "verbs": ["*"]});
    let rules = [
        rule("", json!(["pods", "pods/log", "events"])),
        rule("events.k8s.io", json!(["events"])),
        rule("crashlens.dev", json!(["*"])),
    ];
    let role = json!({"apiVersion": "rbac.authorization.k8s.io/v1", "kind": "Role", "metadata": {"name": "pods"}, "rules": rules});
    let probe = json!({"readinessProbe": {"tcpSocket": {"port": 80}, "periodSeconds": 1}});
    let container = with(shell("app", "exec sleep 3600"), probe);
    ns.apply(&[
        role,
        deployment("api", 1, json!({"containers": [container]})),
    ]);
    ns.kubectl(&["create", "service", "clusterip", "apl", "--tcp=80"]);
    let account = format!("--serviceaccount={}:operator", ns.name);
    ns.kubectl(&["create", "rolebinding", "pods", "--role=pods", &account]);
    ns.policy("default", json!({"readiness": {"after": "1s"}}));

    let operator = Operator::start(&ns, &[]);
    ns.finding(&ns.pods_of("api", 1)[0], "ReadinessProbeFailed");
    for resource in ["deployments.apps", "cronjobs.batch", "services"] {
        operator.wait_for_log(&format!("missing permission to list {resource}"));
        let labels = [("resource", resource)];
        let synced = operator.metrics().sum("crashlens_watch_synced", &labels);
        assert_eq!(synced, Some(0.0));
    }
    assert!(ns.events("api").is_empty() && ns.events("apl").is_empty());
}

#[test]
#[ignore = "needs a cluster"]
fn a_default_policy_stands_in_and_max_evidence_scrubs_at_the_next_start() {
    let ns = Namespace::private();
    ns.admit_operator();
    let default = file("redact: ['tenant-\\d+']");
    let default = ["--default-policy", default.path().to_str().unwrap()];
    let written = || json!([ns.findings("job"), ns.events("job"), ns.reports("job")]).to_string();

    let generous = Operator::start(&ns, &default);
    ns.apply(&[once("job", "echo for tenant-7; cat /data/ledger.db")]);
    ns.assert_reported_once("job", "FileNotFound");
    assert!(written().contains("ledger.db") && !written().contains("tenant-7"));
    drop(generous);

    let _strict = Operator::start(&ns, &[&default[..], &["--max-evidence=None"]].concat());
    until("the scrub", || !written().contains("ledger.db"));
    ns.assert_reported_once("job", "FileNotFound");
    assert!(!written().contains("ledger.db"));
}

#[test]
#[ignore = "needs a cluster"]
fn a_dry_run_only_exports_metrics() {
    let ns = Namespace::for_own_operator();
    let operator = Operator::start(&ns, &["--dry-run"]);
    ns.apply(&[once("job", FILLS_THE_DISK)]);
    operator.wait_for_crashes(&[("reason", "DiskFull")], 1.0);
    assert_eq!(operator.proxy.seen(""), operator.proxy.seen("GET "));
}

#[test]
#[ignore = "needs a cluster"]
fn a_port_alone_is_served_on_both_ip_families() {
    let ns = Namespace::for_own_operator();
    let operator = Operator::start(&ns, &["--listen", ":0"]);
    for host in ["127.0.0.1", "[::1]"] {
        let address = operator.address().replace("[::]", host);
        assert_eq!(http_get(&address, "/readyz").unwrap().0, 200, "{address}");
    }
    let deployed = kubectl(&["-n", "crashlens", "logs", "deploy/crashlens"]);
    assert!(deployed.contains("listen=[::]:8080"), "{deployed}");
}
