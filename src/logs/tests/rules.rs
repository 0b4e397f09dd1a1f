//! A policy's rules are weighed like the built-in rules.

use super::*;

const LAPSED: &str = "the licence lapsed\n";

fn ruled(parts: &[&str], exit_code: i32) -> Classification {
    let rule = PolicyRule {
        name: "licence".into(),
        pattern: Regex::new("licence lapsed").unwrap(),
        reason: "Lapsed".into(),
        advice: None,
        runbook: None,
    };
    let options = Options {
        image: None,
        exit_code: Some(exit_code),
        ended_at: None,
        rules: &[rule],
        redactor: &Redactor::default(),
    };
    classify(parts.concat().as_bytes(), &options)
}

#[test]
fn a_rule_wins_among_the_candidates_for_the_ending() {
    use Confidence::*;
    let late = "loaded a table\n".repeat(20);
    for (parts, exit_code, confidence) in [
        (&[LAPSED][..], 1, High),
        (&[LAPSED], 0, Medium),
        (&[LAPSED], 137, Medium),
        (&[REFUSED, LAPSED], 1, High),
        (&[LAPSED, &late], 1, Medium),
        (&["07:00:00 FATAL disk full: ", LAPSED], 1, High),
        (&["panic: ", LAPSED, GO_STACK], 2, High),
        (&[LAPSED, "panic: could not start", GO_STACK], 2, High),
        (&["exit status 3: ", LAPSED], 1, High),
        (&["07:00:00 INFO ", LAPSED], 1, Medium),
        (
            &["07:00:00 WARN ", LAPSED, "07:00:00 FATAL exiting"],
            1,
            Medium,
        ),
    ] {
        let finding = ruled(parts, exit_code).finding;
        assert_eq!(
            (finding.reason.as_str(), finding.confidence),
            ("Lapsed", confidence),
            "{parts:?}"
        );
    }
}

#[test]
fn a_rule_loses_on_a_line_that_was_survived() {
    let served = "07:00:01 INFO GET /cart 200\n".repeat(200);
    let panic = format!(
        "panic: runtime error: invalid memory address or nil pointer dereference{GO_STACK}"
    );
    let warning = "07:00:00 WARN the licence lapsed\n";
    for (parts, exit_code, reason) in [
        (&[warning, &served, &panic][..], 2, Reason::NullDereference),
        (&[LAPSED, &served, &panic], 2, Reason::NullDereference),
        (&[warning, &panic], 2, Reason::NullDereference),
        (&[warning, "07:00:00 FATAL disk full"], 1, Reason::DiskFull),
        (&[warning, &served], 1, Reason::Unknown),
        (&[LAPSED, &served], 1, Reason::Unknown),
        (&[warning], 137, Reason::Unknown),
        (&["07:00:00 INFO got SIGTERM\n", LAPSED], 1, Reason::Unknown),
    ] {
        assert_eq!(ruled(parts, exit_code).finding.reason, reason, "{parts:?}");
    }
}
