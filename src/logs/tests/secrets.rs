//! Secrets and personal data, in the places where programs print them.

use super::*;
use crate::{api::EvidenceLevel, policy::Policy};

const SECRETS: [&str; 4] = [
    "Fakepw7Qx2Lm",
    "fa4e0000c0ffee11deadbeef2233aa55",
    "hunter2",
    "tulip-harbour-nine",
];

fn everything_shown(log: &str) -> String {
    let classification = classification(log, Some(1));
    format!("{classification:?}")
}

fn annotation(log: &str) -> String {
    let finding = classification(log, Some(1)).finding;
    let shown = Policy::default().disclose(&finding, EvidenceLevel::Everywhere);
    serde_json::to_string(&shown).unwrap()
}

#[test]
fn an_echoed_secret_is_redacted() {
    let mut leaks = Vec::new();
    for case in include_str!("secrets.txt").split("\n\n").skip(1) {
        let log = match case.split_once('!') {
            Some((above, error)) if above.is_empty() || above.ends_with('\n') => {
                format!("{above}{}", python(error))
            }
            _ => case.to_owned(),
        };
        for secret in SECRETS {
            if everything_shown(&log.replace('§', secret)).contains(secret) {
                leaks.push(case.replace('§', secret));
            }
        }
    }
    assert!(leaks.is_empty(), "{leaks:#?}");
}

#[test]
fn a_secret_that_nothing_gives_away_reaches_no_annotation() {
    for log in [
        "fatal: the vendor said no to §",
        "panic: bad config {app § db}",
        r#"{"level":"fatal","msg":"no luck with §","detail":"§"}"#,
        r#"level=fatal msg="connection refused" detail=§"#,
        &python("KeyError: '§'"),
        &python("FileNotFoundError: [Errno 2] No such file or directory: '§'"),
        &python("HTTPError: 429 for url: https://rpc.example.com/v3/§"),
        "§",
    ] {
        for secret in SECRETS {
            let shown = annotation(&log.replace('§', secret));
            assert!(!shown.contains(secret), "{shown}");
        }
    }
}

#[test]
fn personal_data_is_redacted() {
    for data in [
        "someone@example.com",
        "4111111111111111",
        "4111 1111 1111 1111",
        "DE89370400440532013000",
        "GB82 WEST 1234 5698 7654 32",
        "+12025550123",
    ] {
        let shown = everything_shown(&format!("fatal: cannot charge {data} today"));
        assert!(shown.contains("cannot charge [redacted] today"), "{shown}");
    }
}

#[test]
fn a_value_that_is_redacted_once_is_redacted_everywhere() {
    let shown = everything_shown("password=hunter2\nfatal: no such table: hunter2");
    assert!(shown.contains("no such table") && !shown.contains("hunter2"));
}

#[test]
fn what_helps_and_is_no_secret_stays_in_the_evidence() {
    for line in [
        "+ exec gunicorn --bind 0.0.0.0:8000 --workers 4",
        "+ mkdir -p /data/cache",
        "+ psql -h orders-db -p 5432",
        "PORT=8080",
        "DB_HOST=orders-db LOG_LEVEL=debug",
        r#"fatal: invalid value "2Gi" for the limit"#,
        r#"fatal: unknown field "replicaz""#,
        "fatal: rabbit@rabbitmq-0.rabbitmq.shop.svc.cluster.local is down",
        "fatal: order 1767225600000 failed at 2026-03-14T07:17:28.519915001Z",
        "fatal: undefined symbol: _ZN3c104cuda9SetDeviceEi",
        "fatal: no class org.apache.coyote.http11.Http11NioProtocol",
    ] {
        assert_eq!(Redactor::default().clean(line), line);
    }
}

#[test]
fn the_target_names_the_specific() {
    for (log, kind, name) in [
        (
            "dial tcp 10.3.0.7:5432: connection refused",
            "Endpoint",
            "10.3.0.7:5432",
        ),
        ("Error: getaddrinfo ENOTFOUND db", "Endpoint", "db"),
        (
            "open /etc/mailer/a.yaml: no such file",
            "Path",
            "/etc/mailer/a.yaml",
        ),
        ("error: MAIL_HOST is not set", "Variable", "MAIL_HOST"),
        ("No module named 'flask_shop'", "Module", "flask_shop"),
    ] {
        let finding = finding(log);
        assert_eq!(finding.target, Some(crate::api::Target::new(kind, name)));
        assert!(annotation(log).contains(&finding.summary) && finding.summary.ends_with(name));
        assert_eq!(finding.without_log().target, None);
    }
}
