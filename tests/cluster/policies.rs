//! CrashPolicies: the schema, and edits taking effect on crashes already seen.

use serde_json::{Value, json};

use crate::harness::*;

const LICENSE: &str = "echo 'license of acme-4711 lapsed'; exit 1";

fn license_rule() -> Value {
    json!({
        "name": "license", "pattern": r"license of \S+ lapsed", "reason": "LicenseExpired",
        "advice": "Renew it.", "runbook": "https://example.com/license",
    })
}

fn ready(ns: &Namespace, policy: &str) -> Value {
    eventually("the status to be current", || {
        let policy = ns.get(&format!("crashpolicies/{policy}"));
        let is_current = policy["status"]["observedGeneration"] == policy["metadata"]["generation"];
        is_current.then(|| policy["status"]["conditions"][0].clone())
    })
}

/// Whether the text is in the pod's annotations, in its Events, and in its reports.
fn places(ns: &Namespace, pod: &str, words: &str) -> [bool; 3] {
    let reports = json!(ns.reports(pod));
    [json!(ns.findings(pod)), json!(ns.events(pod)), reports]
        .map(|place| place.to_string().contains(words))
}

#[test]
#[ignore = "needs a cluster"]
fn an_empty_spec_gets_the_documented_defaults() {
    let ns = Namespace::with_policy("defaults", json!({}));
    assert_eq!(
        ns.get("crashpolicies/default")["spec"],
        json!({
            "selector": {}, "priority": 0,
            "restarts": {"threshold": 3, "window": "24h", "recoverAfter": "10m"},
            "pending": {"after": "2m", "scaleUpTimeout": "15m"},
            "readiness": {"after": "5m"}, "terminating": {"after": "5m"},
            "logs": {"read": true},
            "report": {
                "annotations": true, "events": true, "crashReports": true,
                "evidence": "Everywhere", "retention": "168h",
            },
            "rules": [], "ignore": [], "redact": [], "notify": [],
        })
    );
    assert_eq!(ready(&ns, "default")["status"], "True");
    assert_contains(&json!(ns.kubectl(&["get", "crashpol"])), "RESTARTING");
    assert_contains(
        &json!(kubectl(&["explain", "crashpolicy.spec.restarts"])),
        "stay up",
    );
}

#[test]
#[ignore = "needs a cluster"]
fn the_schema_takes_durations_as_typed_and_names_the_field_of_a_mistake() {
    let ns = Namespace::new("schema");
    ns.policy(
        "typed",
        json!({
            "restarts": {"window": "7d", "recoverAfter": "1h30m"},
            "pending": {"after": "90s", "scaleUpTimeout": "1.5h"},
            "report": {"retention": "1d12h"},
        }),
    );
    assert_eq!(ready(&ns, "typed")["status"], "True");

    let rule = |more| json!({"rules": [with(license_rule(), more)]});
    for (spec, expected) in [
        (
            json!({"restarts": {"window": "1 day"}}),
            "spec.restarts.window: Invalid value",
        ),
        (
            json!({"restarts": {"window": "0s"}}),
            "must be a duration such as",
        ),
        (
            json!({"report": {"retention": "366d"}}),
            "spec.report.retention",
        ),
        (json!({"pending": {"after": 120}}), "spec.pending.after"),
        (
            json!({"restarts": {"threshold": 0}}),
            "spec.restarts.threshold",
        ),
        (
            json!({"restarts": {"treshold": 2}}),
            "spec.restarts.treshold",
        ),
        (
            json!({"report": {"evidence": "Some"}}),
            "spec.report.evidence",
        ),
        (rule(json!({"reason": "not camel"})), "spec.rules[0].reason"),
        (
            rule(json!({"runbook": "javascript:x"})),
            "spec.rules[0].runbook",
        ),
        (
            json!({"rules": [license_rule(), license_rule()]}),
            "spec.rules[1]: Duplicate",
        ),
        (
            json!({"ignore": [{"until": "tomorrow"}]}),
            "spec.ignore[0].until",
        ),
        (
            json!({"selector": {"matchExpressions": [{"key": "app", "operator": "In"}]}}),
            "spec.selector.matchExpressions[0].values",
        ),
    ] {
        assert_contains(&json!(ns.try_policy("wrong", spec).unwrap_err()), expected);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn the_selector_the_switches_and_deletion_take_effect_at_once() {
    let ns = Namespace::with_policy(
        "switches",
        json!({"selector": {"matchLabels": {"app": "other"}}}),
    );
    ns.apply(&[once("job", FILLS_THE_DISK)]);
    ns.wait_for_metric("crashlens_container_crashes_total", &[], Some(1.0));
    assert_eq!(places(&ns, "job", "DiskFull"), [false; 3]);

    ns.policy(
        "default",
        json!({"report": {"events": false, "crashReports": false}}),
    );
    ns.finding("job", "DiskFull");
    ns.catch_up();
    assert_eq!(places(&ns, "job", "DiskFull"), [true, false, false]);

    ns.policy(
        "urgent",
        json!({"priority": 1, "report": {"annotations": false}}),
    );
    until("the other switches", || {
        places(&ns, "job", "DiskFull") == [false, true, true]
    });
    ns.kubectl(&["delete", "crashpolicy", "urgent"]);
    ns.finding("job", "DiskFull");
    ns.kubectl(&["delete", "crashpolicy", "default"]);
    until("the annotations to go", || !ns.is_annotated("job"));
    assert_eq!(ns.count("get", "pods/log", "job"), 1);
}

#[test]
#[ignore = "needs a cluster"]
fn a_new_rule_diagnoses_a_seen_crash_anew_and_only_in_its_namespace() {
    let (ns, other) = (
        Namespace::with_policy("rules", json!({})),
        Namespace::with_policy("other", json!({})),
    );
    for ns in [&ns, &other] {
        ns.apply(&[once("job", LICENSE)]);
        ns.report("job", "Unknown", 1);
    }
    let broken = json!({"name": "broken", "pattern": "(a{100}){100}", "reason": "Costly"});
    ns.policy("default", json!({"rules": [broken, license_rule()]}));

    let finding = ns.finding("job", "LicenseExpired");
    assert_eq!(
        (&finding["advice"], &finding["runbook"]),
        (&json!("Renew it."), &json!("https://example.com/license"))
    );
    assert_contains(
        &ns.event("job", "LicenseExpired")["note"],
        "https://example.com/license",
    );
    ns.report("job", "LicenseExpired", 1);
    assert_eq!(
        ns.metric("crashlens_container_crashes_total", &[]),
        Some(1.0)
    );
    let condition = ready(&ns, "default");
    assert_eq!(condition["status"], "False");
    assert_contains(&condition["message"], "spec.rules[0].pattern is too costly");
    assert_eq!(other.findings("job")[0]["reason"], "Unknown");
}

#[test]
#[ignore = "needs a cluster"]
fn tightening_evidence_or_redaction_scrubs_what_was_written() {
    let ns = Namespace::with_policy("scrub", json!({}));
    let script = "cat /data/acme-4711/ledger.db";
    ns.apply(&[once("job", script), once("gone", script)]);
    for pod in ["job", "gone"] {
        until("the evidence", || {
            places(&ns, pod, "acme-4711") == [true; 3]
        });
    }
    ns.kubectl(&["delete", "pod", "gone"]);
    let wait_for = |words: &str, expected: [bool; 3]| {
        until(&format!("{words} to be in {expected:?}"), || {
            places(&ns, "job", words) == expected
                && places(&ns, "gone", words) == [false, false, expected[2]]
        });
    };

    ns.policy("losing", json!({"priority": -1, "redact": [r"acme-\d+"]}));
    wait_for("acme-4711", [false; 3]);
    wait_for("/data/", [true; 3]);
    ns.policy("default", json!({"report": {"evidence": "Reports"}}));
    wait_for("/data/", [false, false, true]);
    ns.policy("default", json!({"report": {"evidence": "None"}}));
    wait_for("/data/", [false; 3]);
    wait_for("FileNotFound", [true; 3]);
    assert_eq!(ns.events("job").len(), 1);
}

#[test]
#[ignore = "needs a cluster"]
fn a_broken_redact_pattern_withholds_evidence() {
    let ns = Namespace::with_policy("broken-redact", json!({"redact": ["acme-("]}));
    ns.apply(&[once("job", LICENSE)]);
    until("the finding", || places(&ns, "job", "Unknown") == [true; 3]);
    assert_eq!(places(&ns, "job", "acme"), [false; 3]);
    assert_contains(
        &ready(&ns, "default")["message"],
        "spec.redact[0] is not a valid pattern",
    );
}

#[test]
#[ignore = "needs a cluster"]
fn an_ignored_finding_is_only_in_the_metrics_until_the_entry_expires() {
    let ns = Namespace::with_policy("ignore", json!({"ignore": [{"reason": "DiskFull"}]}));
    ns.apply(&[once("job", FILLS_THE_DISK)]);
    ns.wait_for_metric(
        "crashlens_container_crashes_total",
        &[("ignored", "true")],
        Some(1.0),
    );
    ns.catch_up();
    assert_eq!(places(&ns, "job", "DiskFull"), [false; 3]);

    let soon = jiff::Timestamp::now() + jiff::SignedDuration::from_secs(5);
    ns.policy(
        "default",
        json!({"ignore": [{"container": "app", "until": format!("{soon:.0}")}]}),
    );
    until("the writes", || places(&ns, "job", "DiskFull") == [true; 3]);
}

#[test]
#[ignore = "needs a cluster"]
fn with_log_reading_off_no_log_is_asked_for() {
    let ns = Namespace::with_policy("no-logs", json!({"logs": {"read": false}}));
    ready(&ns, "default");
    ns.apply(&[once(
        "job",
        "echo 'disk is full' >/dev/termination-log; exit 1",
    )]);
    let finding = ns.finding("job", "Unknown");
    assert_contains(&finding["summary"], "the policy turns log reading off");
    assert_eq!(finding["evidence"], json!([]));
    assert_eq!(ns.count("get", "pods/log", "job"), 0);
}
