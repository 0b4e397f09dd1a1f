//! The engine as a whole, on logs that real programs wrote and on logs made to be awkward.

mod corpus;
mod fingerprints;
mod late;
mod long_tail;
mod properties;
mod rules;
mod secrets;
mod select;
mod survival;
mod traces;

use std::{fmt::Write, fs, path::Path, sync::LazyLock};

use super::*;
use crate::api::Group;

/// A log from tests/fixtures/logs, which files each under its reason.
#[derive(Debug)]
struct Fixture {
    name: String,
    reason: Reason,
    text: String,
}

static FIXTURES: LazyLock<Vec<Fixture>> = LazyLock::new(|| {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fixtures/logs");
    let mut fixtures = Vec::new();
    for reason in Reason::BUILT_IN {
        for file in fs::read_dir(root.join(reason.as_str()))
            .into_iter()
            .flatten()
        {
            let path = file.unwrap().path();
            fixtures.push(Fixture {
                name: format!("{reason}/{}", path.file_stem().unwrap().display()),
                reason: reason.clone(),
                text: fs::read_to_string(path).unwrap(),
            });
        }
    }
    fixtures.sort_by(|one, other| one.name.cmp(&other.name));
    assert!(
        fixtures.len() > 50,
        "the fixtures are missing from {root:?}"
    );
    fixtures
});

fn classification(log: impl AsRef<[u8]>, exit_code: Option<i32>) -> Classification {
    let redactor = &Redactor::default();
    classify(
        log.as_ref(),
        &Options {
            image: None,
            exit_code,
            ended_at: None,
            rules: &[],
            redactor,
        },
    )
}

fn finding(log: impl AsRef<[u8]>) -> Finding {
    classification(log, None).finding
}

const REFUSED: &str = "07:00:00 ERROR telemetry: dial tcp 10.0.0.7:4317: connection refused\n";
const GO_STACK: &str = "\ngoroutine 1 [running]:\nmain.main()\n\t/src/main.go:9 +0x1d\n";

fn python(exception: &str) -> String {
    format!(
        "Traceback (most recent call last):\n  File \"/app/a.py\", line 1, in run\n    go()\n{exception}\n"
    )
}

fn blamed(parts: &[&str]) -> Reason {
    finding(parts.concat()).reason
}

#[test]
fn real_failures_get_their_reason_and_wording() {
    let mut wording = String::new();
    for Fixture { name, reason, text } in FIXTURES.iter() {
        let finding = finding(text);
        assert_eq!(finding.reason, *reason, "{name}");
        let runtime = finding.runtime.as_deref().unwrap_or("-");
        let frame = finding.frame.as_ref().map_or("-", |frame| &frame.function);
        let Finding {
            confidence,
            fingerprint,
            summary,
            evidence,
            ..
        } = &finding;
        writeln!(
            wording,
            "{name} {confidence:?} {runtime} {frame} {fingerprint}"
        )
        .unwrap();
        writeln!(wording, "  {summary}\n  > {}", evidence[0]).unwrap();
    }
    insta::with_settings!({prepend_module_to_snapshot => false}, {
        insta::assert_snapshot!("wording", wording);
    });
}

#[test]
fn each_log_reason_has_a_guide_whose_example_gives_it() {
    let reasons = Reason::BUILT_IN
        .iter()
        .filter(|reason| reason.group() == Group::Log);
    assert!(reasons.eq(GUIDES.iter().map(|guide| &guide.reason)));
    for guide in GUIDES {
        assert_eq!(
            finding(guide.example).reason,
            guide.reason,
            "{}",
            guide.example
        );
    }
}

#[test]
fn the_summary_names_the_specifics() {
    for (log, ending) in [
        (
            "main.go:42: dial tcp 10.0.0.7:5432: connect: connection refused",
            ": 10.0.0.7:5432",
        ),
        (
            r#"connection to server at "db" (10.0.0.7), port 5432 failed: Connection refused"#,
            ": db:5432",
        ),
        (
            "HTTPConnectionPool(host='api', port=80): Connection refused",
            ": api:80",
        ),
        (
            "Failed to connect to api port 443 after 2 ms: Connection refused",
            ": api:443",
        ),
        (
            "read tcp 10.0.0.1:4242->10.0.0.7:6379: i/o timeout",
            ": 10.0.0.7:6379",
        ),
        (
            "dial unix /run/csi.sock: connect: no such file or directory",
            ": /run/csi.sock",
        ),
        (
            r#"Get "https://api.example/v1": x509: certificate signed by unknown authority"#,
            ": api.example",
        ),
        ("Error: getaddrinfo ENOTFOUND db.shop", ": db.shop"),
        ("Port 8080 was already in use.", ": 8080"),
        ("bind() to 0.0.0.0:80 failed (98: Address in use)", ": 80"),
        (
            "[Errno 2] No such file or directory: 'app.yaml'",
            ": app.yaml",
        ),
        (
            "sh: /app/run: /bin/bash: bad interpreter: No such file or directory",
            ": /app/run",
        ),
        (
            "ImportError: cannot import name 'quote' from 'urls'",
            ": quote urls",
        ),
        (
            "Could not find rake-13.0 in any of the sources",
            ": rake-13.0",
        ),
        ("libpq.so.5: cannot open shared object file", ": libpq.so.5"),
        ("run.sh: line 2: region: unbound variable", ": region"),
        ("KeyError: 'TOKEN'", ": TOKEN"),
        ("Access denied for user 'shop'@'10.0.0.7'", ": user shop"),
        (r#"role "shop" does not exist"#, ": user shop"),
        (
            r#"x is forbidden: User "system:serviceaccount:a:b" cannot get resource "pods""#,
            ": a:b cannot get pods",
        ),
        (
            r#"no matches for kind "Widget" in version "x.io/v1""#,
            ": Widget in x.io/v1",
        ),
        (
            "failed to list *v1.Widget: the server could not find the requested resource",
            ": v1.Widget",
        ),
        (
            "unable to retrieve the complete list of server APIs: x.io/v1: stale",
            ": x.io/v1",
        ),
    ] {
        let summary = finding(log).summary;
        assert!(summary.ends_with(ending), "{summary}");
    }
}

#[test]
fn input_without_text_is_unknown_and_says_why() {
    let noise: Vec<u8> = (0..4096_u32).map(|n| (n * 167 % 256) as u8).collect();
    for (log, why) in [
        (&b""[..], "empty"),
        (b" \r\n\n", "empty"),
        (&noise, "binary"),
        (&[0; 64], "binary"),
        (b"d\0i\0s\0k\0 \0f\0u\0l\0l\0", "binary"),
        (b"\x1f\x8b\x08 disk full", "gzip"),
    ] {
        let finding = finding(log);
        assert_eq!(
            (&finding.reason, finding.confidence),
            (&Reason::Unknown, Confidence::Low)
        );
        assert!(
            finding.summary.contains(why) && finding.evidence.is_empty(),
            "{finding:?}"
        );
    }
}

#[test]
fn of_the_rules_that_match_the_ending_the_first_wins() {
    let rule = |name: &str, pattern| PolicyRule {
        name: name.into(),
        pattern: Regex::new(pattern).unwrap(),
        reason: name.into(),
        advice: Some("Renew it.".into()),
        runbook: None,
    };
    let rules = &[
        rule("Absent", "^never"),
        rule("Expired", "^licence"),
        rule("Later", "panic"),
    ];
    let options = Options {
        image: None,
        exit_code: Some(2),
        ended_at: None,
        rules,
        redactor: &Redactor::default(),
    };
    let log = b"licence 1 expired\nlicence 2 expired, token=hunter2\npanic: disk full";
    let finding = classify(log, &options).finding;
    assert_eq!(
        (finding.reason.as_str(), &*finding.advice),
        ("Expired", "Renew it.")
    );
    assert_eq!(finding.evidence, ["licence 2 expired, token=[redacted]"]);
    assert_eq!(
        finding.without_log().summary,
        "Rule Expired matched the log."
    );
}

#[test]
fn an_empty_log_is_not_to_be_read() {
    assert!(finding("hello").advice.contains("kubectl logs"));
    assert!(!finding("\n").advice.contains("kubectl logs"));
}

#[test]
fn a_runtimes_message_is_named_only_by_a_known_cause() {
    let reason = |message| classify_message(message, &Redactor::default()).map(|it| it.reason);
    for (message, expected) in [
        (
            r#"exec: "shop": executable file not found in $PATH"#,
            Some(Reason::CommandNotFound),
        ),
        (
            r#"exec: "/shop": stat /shop: no such file or directory"#,
            Some(Reason::CommandNotFound),
        ),
        (
            r#"exec: "/shop": permission denied: unknown"#,
            Some(Reason::PermissionDenied),
        ),
        ("context deadline exceeded", None),
        ("failed to reserve container name", None),
    ] {
        assert_eq!(reason(message), expected, "{message}");
    }
}

#[test]
fn a_secret_in_a_json_field_reaches_no_summary() {
    for message in [
        "unknown flag: --x",
        "permission denied",
        "it broke",
        "login failed",
    ] {
        let log =
            format!(r#"{{"level":"fatal","msg":"{message}","db":{{"password":"/hunter2"}}}}"#);
        let classification = format!("{:?}", classification(log, None));
        assert!(
            classification.contains(message) && !classification.contains("hunter2"),
            "{classification}"
        );
    }
}

#[test]
fn a_name_stays_whole_around_a_redacted_part() {
    let redactor = &Redactor::with(vec![Regex::new("(?i)acme").unwrap()]);
    let options = Options {
        image: None,
        exit_code: None,
        ended_at: None,
        rules: &[],
        redactor,
    };
    for (log, name) in [
        ("ENOENT: open '/data/acme/a.db'", "/data/[redacted]/a.db"),
        ("EACCES: mkdir '/acme'", "/[redacted]"),
        ("getaddrinfo ENOTFOUND db.acme.svc", "db.[redacted].svc"),
        ("connect ECONNREFUSED acme-db:5432", "[redacted]-db:5432"),
        ("No module named 'acme.cart'", "[redacted].cart"),
        ("error: ACME_DB_HOST is not set", "[redacted]_DB_HOST"),
        ("sh: /opt/acme/run: not found", "/opt/[redacted]/run"),
    ] {
        let summary = classify(log.as_bytes(), &options).finding.summary;
        assert!(summary.ends_with(&format!(": {name}")), "{summary}");
    }
}

#[test]
fn a_long_line_is_quoted_around_what_matters() {
    let padding = "é ".repeat(20_000);
    let finding = finding(format!(
        "ERROR {padding} write /data/a: no space left on device"
    ));
    assert_eq!(finding.summary, "No space left: /data/a");
    assert!(finding.evidence[0].ends_with("no space left on device"));
}
