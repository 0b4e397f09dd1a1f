use serde_json::{Value, json};

use super::*;
use crate::api::Labels;

fn compiled(spec: Value) -> Compiled {
    Compiled::new(&serde_json::from_value(spec).unwrap())
}

fn set(default: Option<Value>, policies: &[(&str, &str, Value)]) -> PolicySet {
    let mut set = PolicySet::new(default.map(compiled), EvidenceLevel::Everywhere);
    for (namespace, name, spec) in policies {
        let compiled = compiled(spec.clone());
        let entry = StoredPolicy {
            uid: String::new(),
            generation: None,
            compiled,
            status: Default::default(),
        };
        set.insert(namespace, name, entry);
    }
    set
}

fn api() -> Labels {
    Labels("app=api".into())
}

fn threshold(priority: i32, threshold: u32) -> Value {
    json!({"priority": priority, "restarts": {"threshold": threshold}})
}

#[test]
fn the_highest_priority_wins_then_the_first_name() {
    let set = set(
        None,
        &[
            ("shop", "a", threshold(0, 1)),
            ("shop", "c", threshold(5, 3)),
            ("shop", "b", threshold(5, 2)),
        ],
    );
    assert_eq!(set.resolve("shop", &api()).restart_threshold, 2);
}

#[test]
fn a_pod_that_nothing_selects_is_never_written_to() {
    let set = set(
        None,
        &[
            (
                "shop",
                "web",
                json!({"selector": {"matchLabels": {"app": "web"}}}),
            ),
            ("other", "all", json!({})),
        ],
    );
    assert_eq!(set.resolve("shop", &api()).writes, Writes::default());
    assert!(set.resolve("other", &api()).writes.annotations);
}

#[test]
fn the_default_stands_in_and_its_redaction_always_applies() {
    let set = set(
        Some(json!({"redact": ["one"], "restarts": {"threshold": 9}})),
        &[
            ("shop", "a", json!({"redact": ["two"]})),
            ("shop", "b", json!({"redact": ["three"]})),
        ],
    );
    assert_eq!(set.resolve("other", &api()).restart_threshold, 9);
    let policy = set.resolve("shop", &api());
    assert_eq!(policy.restart_threshold, 3);
    let cleaned = policy.redactor.clean("one two three four");
    assert!(
        ["one", "two", "three"]
            .iter()
            .all(|word| !cleaned.contains(word)),
        "{cleaned}"
    );
    assert!(
        set.resolve("other", &api())
            .redactor
            .clean("two")
            .contains("two")
    );
}

#[test]
fn a_broken_redact_pattern_withholds_evidence_even_when_its_policy_loses() {
    let mut set = set(
        None,
        &[
            ("shop", "a", json!({})),
            ("shop", "b", json!({"redact": ["("]})),
        ],
    );
    assert_eq!(set.resolve("shop", &api()).evidence, EvidenceLevel::None);
    set.remove("shop", "b");
    assert_eq!(
        set.resolve("shop", &api()).evidence,
        EvidenceLevel::Everywhere
    );
}

#[test]
fn max_evidence_caps_every_policy() {
    let set = PolicySet::new(Some(compiled(json!({}))), EvidenceLevel::Reports);
    assert_eq!(set.resolve("shop", &api()).evidence, EvidenceLevel::Reports);
}

#[test]
fn a_broken_rule_is_named_and_skipped() {
    let compiled = compiled(json!({"rules": [
        {"name": "good", "pattern": "a", "reason": "Good"},
        {"name": "bad", "pattern": "[", "reason": "Bad"},
        {"name": "proxy", "pattern": "b", "reason": "Proxy", "container": "proxy"},
    ]}));
    let problems: Vec<_> = compiled.problems.iter().map(ToString::to_string).collect();
    assert_eq!(
        problems,
        ["spec.rules[1].pattern is not a valid pattern: unclosed character class"]
    );
    assert_eq!(compiled.policy.rules_for(Some("app")).len(), 1);
    assert_eq!(compiled.policy.rules_for(Some("proxy")).len(), 2);
}

#[test]
fn an_ignore_entry_matches_its_fields_until_it_expires() {
    let policy = Policy::from_json(json!({"ignore": [
        {"reason": "OOMKilled", "until": "2030-01-01T01:00:00+01:00"},
        {"container": "proxy"},
    ]}));
    let finding = |reason, container: &str| Finding {
        container: Some(container.into()),
        ..Finding::new(reason, String::new(), "", String::new())
    };
    let expiry: Timestamp = "2030-01-01T00:00:00Z".parse().unwrap();
    let before = expiry - SignedDuration::from_secs(1);
    assert!(policy.ignores(&finding(Reason::OOMKilled, "app"), before));
    assert!(!policy.ignores(&finding(Reason::OOMKilled, "app"), expiry));
    assert!(!policy.ignores(&finding(Reason::DiskFull, "app"), before));
    assert!(policy.ignores(&finding(Reason::DiskFull, "proxy"), expiry));
    assert_eq!(
        (policy.next_expiry(before), policy.next_expiry(expiry)),
        (Some(expiry), None)
    );
}

#[test]
fn a_symptom_can_be_ignored_and_a_mistyped_one_ignores_nothing() {
    let compiled = compiled(json!({"ignore": [{"symptom": "NotReady"}, {"symptom": "Crashloop"}]}));
    let ignores = |symptom| {
        let finding = Finding::new(Reason::AuthFailed, String::new(), "", String::new());
        let symptom = Some(symptom);
        compiled
            .policy
            .ignores(&Finding { symptom, ..finding }, Timestamp::UNIX_EPOCH)
    };
    assert!(ignores(Symptom::NotReady) && !ignores(Symptom::CrashLoop));
    assert_eq!(compiled.problems[0].field, "ignore[1].symptom");
}
