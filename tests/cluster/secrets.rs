//! A Secret's value, by each way in which a real kubelet lets it out of a container.

use serde_json::{Value, json};

use crate::harness::*;

/// Nothing about it says that it is a secret.
const SECRET: &str = "tulip-harbour-nine";

fn with_secret(container: Value) -> Value {
    let from = json!({"secretKeyRef": {"name": "login", "key": "value"}});
    with(
        container,
        json!({"env": [{"name": "PW", "valueFrom": from}]}),
    )
}

fn leaks_under(policy: Value) -> Namespace {
    let ns = Namespace::with_policy("secrets", policy);
    let value = format!("--from-literal=value={SECRET}");
    ns.kubectl(&["create", "secret", "generic", "login", &value]);
    let failing = format!("echo no luck with {SECRET}; exit 1");
    let check = json!({"exec": {"command": ["sh", "-c", failing]}});
    let probe = with(
        check.clone(),
        json!({"periodSeconds": 1, "failureThreshold": 1}),
    );
    let sleeping = |more| with(shell("app", "exec sleep 3600"), more);
    let pods = [
        (
            "echo",
            "InvalidConfig",
            shell(
                "app",
                "echo \"FATAL invalid configuration: invalid value '$PW'\"; exit 1",
            ),
        ),
        (
            "trace",
            "Unknown",
            shell("app", "set -x; false --login $PW"),
        ),
        (
            "message",
            "DiskFull",
            shell(
                "app",
                "echo \"invalid value '$PW': disk is full\" >/dev/termination-log; exit 1",
            ),
        ),
        (
            "start",
            "CommandNotFound",
            with(shell("app", ""), json!({"command": ["migrate -p $(PW)"]})),
        ),
        (
            "probe",
            "LivenessProbeFailed",
            sleeping(json!({"livenessProbe": probe})),
        ),
        (
            "hook",
            "PostStartHookFailed",
            sleeping(json!({"lifecycle": {"postStart": check}})),
        ),
    ];
    for (name, _, container) in &pods {
        let containers = [with_secret(container.clone())];
        ns.apply(&[pod(
            name,
            json!({"restartPolicy": "Never", "containers": containers}),
        )]);
    }
    for (name, reason, _) in pods {
        let finding = ns.finding(name, reason);
        let (event, report) = (ns.event(name, reason), ns.report(name, reason, 1));
        for shown in [&finding, &event["note"], &report["finding"]["summary"]] {
            assert!(!shown.to_string().contains(SECRET), "{shown}");
        }
        // A report's evidence is only redacted, and nothing marks what these two print.
        if !["probe", "hook"].contains(&name) {
            assert!(!report.to_string().contains(SECRET), "{report}");
        }
    }
    ns
}

#[test]
#[ignore = "needs a cluster"]
fn by_default_no_secret_reaches_an_annotation_an_event_or_a_summary() {
    let ns = leaks_under(json!({}));
    let start = ns.finding("start", "CommandNotFound");
    assert_contains(&start["summary"], "\"migrate …\"");
    assert_eq!(start["target"], json!({"kind": "Path", "name": "migrate"}));
}

#[test]
#[ignore = "needs a cluster"]
fn without_evidence_no_command_line_is_written_at_all() {
    let ns = leaks_under(json!({"report": {"evidence": "None"}}));
    let reports = json!(ns.list("crashreports")).to_string();
    assert!(!reports.contains(SECRET) && !reports.contains("migrate"));
}
