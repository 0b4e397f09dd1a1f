//! The CrashPolicies that a dump holds.

use super::*;

fn policy(name: &str, spec: Value) -> Value {
    let mut policy = object("CrashPolicy", name, json!({"spec": spec}));
    policy["apiVersion"] = "crashlens.dev/v1alpha1".into();
    policy
}

fn rule(reason: &str) -> Value {
    json!([{"name": "licence", "pattern": "licence .* ran out", "reason": reason}])
}

/// Two crashed pods, and the policies.
fn dump(policies: &[Value]) -> String {
    let mut state = died("Error");
    state["terminated"]["message"] = "fatal: licence of tenant-42 ran out".into();
    let crashed = |name| replica(name, 1, started("Running", 0, state.clone(), Value::Null));
    list(&[&[crashed("api"), crashed("web")], policies].concat()).to_string()
}

#[test]
fn each_pod_gets_the_winners_rules_and_the_redaction_of_all_that_select_it() {
    let api = json!({"matchLabels": {"app": "api"}});
    let mut foreign = policy("c", json!({"priority": 9, "rules": rule("Foreign")}));
    foreign["metadata"]["namespace"] = "other".into();
    let answer = read(dump(&[
        policy(
            "a",
            json!({"rules": rule("Usual"), "redact": ["tenant-[0-9]+"]}),
        ),
        policy(
            "b",
            json!({"selector": api, "priority": 1, "rules": rule("Special")}),
        ),
        foreign,
    ]));
    assert_eq!(answer.reasons(), ["api-7d9f-1 Special", "web-7d9f-1 Usual"]);
    assert!(answer.out.contains("licence of [redacted]") && !answer.out.contains("tenant-42"));
}

#[test]
fn what_a_policy_keeps_the_operator_from_reading_or_writing_is_still_shown() {
    let spec = json!({"ignore": [{}], "logs": {"read": false}, "report": {"annotations": false, "evidence": "None"}});
    assert!(read(dump(&[policy("a", spec)])).out.contains("tenant-42"));
}

#[test]
fn a_redact_pattern_that_cannot_be_used_withholds_the_log() {
    let answer = read(dump(&[policy("a", json!({"redact": ["tenant-("]}))]));
    assert_eq!(answer.reasons().len(), 2);
    assert!(!answer.out.contains("tenant-42"));
}

#[test]
fn a_given_policy_replaces_the_rules_but_not_the_redaction() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, json!({"rules": rule("Draft")}).to_string()).unwrap();
    let stored = policy(
        "a",
        json!({"rules": rule("Usual"), "redact": ["tenant-[0-9]+"]}),
    );
    let arguments = [
        "-f",
        "-",
        "-o",
        "json",
        "--policy",
        file.path().to_str().unwrap(),
    ];
    let answer = run(&arguments, dump(&[stored]).as_bytes());
    assert_eq!(answer.reasons(), ["api-7d9f-1 Draft", "web-7d9f-1 Draft"]);
    assert!(!answer.out.contains("tenant-42"));
}
