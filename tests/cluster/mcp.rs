//! `crashlens mcp`, as the official Python client sees it.

use serde_json::{Value, json};

use crate::harness::*;

/// Nothing about it says that it is a secret.
const SECRET: &str = "tulip-harbour-nine";

fn call_all<const N: usize>(flags: &[&str], calls: [(&str, Value); N]) -> [Value; N] {
    let python = std::env::var("CRASHLENS_TOOLS").unwrap() + "/mcp/bin/python";
    let client = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp/client.py");
    let command = [
        &["-B", client, env!("CARGO_BIN_EXE_crashlens"), "mcp"],
        flags,
    ]
    .concat();
    let results = try_with_input(&python, &command, &json!(calls[..]).to_string()).unwrap();
    let results: Vec<Value> = serde_json::from_str(&results).unwrap();
    results.try_into().unwrap()
}

fn reasons(list: &Value) -> Vec<&str> {
    list.as_array()
        .unwrap()
        .iter()
        .map(|it| text(&it["reason"]))
        .collect()
}

#[test]
#[ignore = "needs a cluster"]
fn an_agent_gets_each_cause_once_and_no_secret() {
    let ns = Namespace::with_policy("mcp", json!({}));
    let script = format!("echo \"FATAL invalid configuration: no plan for '{SECRET}'\"; exit 1");
    let check =
        json!({"exec": {"command": ["sh", "-c", format!("echo no luck with {SECRET}; exit 1")]}});
    let probe = with(check, json!({"periodSeconds": 1, "failureThreshold": 1}));
    let probed = with(
        shell("app", "exec sleep 3600"),
        json!({"livenessProbe": probe}),
    );
    let huge = with(
        shell("app", "true"),
        json!({"resources": {"requests": {"cpu": "999"}}}),
    );
    ns.apply(&[
        once("crashed", &script),
        once("gone", FILLS_THE_DISK),
        pod(
            "probed",
            json!({"restartPolicy": "Never", "containers": [probed]}),
        ),
        deployment("huge", 2, json!({"containers": [huge]})),
    ]);
    for (name, reason) in [
        ("crashed", "InvalidConfig"),
        ("gone", "DiskFull"),
        ("probed", "LivenessProbeFailed"),
    ] {
        ns.report(name, reason, 1);
    }
    ns.kubectl(&["delete", "pod", "gone"]);
    for pod in ns.pods_of("huge", 2) {
        until("the scheduler's verdict", || {
            !ns.pod(&pod)["status"]["conditions"].is_null()
        });
    }

    let here = |more| with(json!({"namespace": ns.name}), more);
    let results = call_all(
        &[],
        [
            ("explain", here(json!({}))),
            ("explain", here(json!({"selector": "app=huge"}))),
            ("explain", here(json!({"target": "deploy/hugo"}))),
            ("explain", json!({"namespace": "*", "target": "pod/probed"})),
            ("crash_reports", here(json!({}))),
            ("crash_reports", here(json!({"workload": "pod/gone"}))),
            ("crash_reports", here(json!({"workload": "crushed"}))),
            (
                "classify_log",
                json!({"log": ns.kubectl(&["logs", "crashed"]), "exitCode": 1}),
            ),
        ],
    );
    for result in &results {
        let answer = &result["content"][0]["text"];
        assert!(
            !result.to_string().contains(SECRET) && text(answer).len() < 8 * 1024,
            "{answer}"
        );
    }
    assert_contains(
        &results[2]["content"][0]["text"],
        "did you mean deployment/huge?",
    );
    let [
        all,
        selected,
        _,
        anywhere,
        reports,
        gone,
        mistyped,
        classified,
    ] = results.map(|mut it| it["structuredContent"].take());

    let mut found = reasons(&all["incidents"]);
    found[..2].sort_unstable();
    assert_eq!(
        found,
        [
            "InvalidConfig",
            "LivenessProbeFailed",
            "InsufficientResources"
        ]
    );
    let stuck = &all["incidents"][2];
    assert_eq!(
        (&stuck["root"], &stuck["pods"]),
        (&json!("Deployment/huge"), &json!(2))
    );
    assert_eq!(reasons(&selected["incidents"]), ["InsufficientResources"]);
    assert_contains(&anywhere["incidents"], &ns.name);
    assert_eq!(reasons(&reports["reports"]).len(), 3);
    assert_eq!(reasons(&gone["reports"]), ["DiskFull"]);
    assert_contains(&mistyped["notes"], "did you mean Pod/crashed?");
    assert_eq!(reasons(&classified["findings"]), ["InvalidConfig"]);

    let [quoted] = call_all(
        &["--quote-logs"],
        [("explain", here(json!({"target": "crashed"})))],
    );
    assert_contains(
        &quoted["structuredContent"]["incidents"][0]["quoted"]["evidence"],
        SECRET,
    );
}
