//! What holds for every log. The seed is fixed, so a failure repeats.

use proptest::{
    collection::vec,
    prelude::*,
    sample::{Index, select},
    test_runner::RngSeed,
};

use super::*;
use crate::api::{MAX_EVIDENCE_BYTES, MAX_EVIDENCE_LINES};

const NOISE: &[&str] = &[
    "2026-03-14 07:00:00 INFO handled an order",
    "2026-03-14 07:00:00 WARN cache: dial tcp 10.0.0.9:6379: connection refused, retrying",
    "E0314 07:00:00.000000       1 sync.go:9] open /tmp/hint: no such file or directory",
    r#"{"level":"error","msg":"upload failed","error":"x509: certificate has expired"}"#,
    "java.lang.NullPointerException\n\tat shop.Banner.draw(Banner.java:3)",
    "naïve café ✓",
];

const PREFIXES: &[&str] = &[
    "",
    "2026-03-14T07:17:28.519915001Z ",
    "2026-03-14T07:17:28Z ",
    "2026-03-14T07:17:28.519915001+01:00 stderr F ",
    "[pod/web-0/app] ",
    "web-1  | ",
    "\x1b[31m",
];

const SECRET_SHAPES: &[&str] = &[
    "postgres://app:§@db:5432/shop",
    "password=§",
    "\"api_key\": \"§\"",
    "Authorization: Bearer §",
    "--token §",
    "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.§",
    "ghp_§",
    "-----BEGIN PRIVATE KEY-----\n§\n-----END PRIVATE KEY-----",
];

fn fixture() -> impl Strategy<Value = &'static Fixture> {
    any::<Index>().prop_map(|index| index.get(&FIXTURES))
}

fn identity(log: impl AsRef<[u8]>) -> (Reason, String) {
    let finding = finding(log);
    (finding.reason, finding.fingerprint)
}

/// Every text that a verdict shows, an excerpt's lines one by one.
fn shown(classification: Classification) -> Vec<String> {
    let mut texts: Vec<String> = classification
        .excerpt
        .split('\n')
        .map(str::to_owned)
        .collect();
    for finding in [classification.finding]
        .into_iter()
        .chain(classification.last_error)
    {
        assert!(finding.summary.len() <= 300 && finding.evidence.len() <= MAX_EVIDENCE_LINES);
        texts.extend(
            finding
                .frame
                .into_iter()
                .flat_map(|it| [it.function, it.file.unwrap_or_default()]),
        );
        texts.extend(finding.evidence.into_iter().chain([finding.summary]));
    }
    assert!(classification.excerpt.len() <= 3 * 1024);
    texts
}

#[test]
fn an_unrelated_error_just_before_a_failure_takes_none_of_the_blame() {
    let mut changed = Vec::new();
    for fixture in FIXTURES.iter().filter(|it| it.reason != Reason::Unknown) {
        for noise in NOISE {
            let (reason, fingerprint) = identity(format!("{noise}\n{}", fixture.text));
            // An assertion says only that something is amiss, so a known cause before it is meant to win.
            let is_explained = fixture.name.ends_with("-assertion")
                && reason != fixture.reason
                && finding(format!("FATAL {noise}")).reason == reason;
            let is_same = reason == fixture.reason && fingerprint == identity(&fixture.text).1;
            if !is_same && !is_explained {
                changed.push(format!("{} became {reason} after: {noise}", fixture.name));
            }
        }
    }
    assert!(changed.is_empty(), "{changed:#?}");
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 400,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damaged_logs_give_short_printable_text(
        pieces in vec((fixture(), any::<Index>(), 0..600_usize, vec(any::<u8>(), 0..4)), 0..6),
        capacity in 0..4096_usize,
    ) {
        let mut tail = Tail::new(capacity);
        for (fixture, start, length, junk) in pieces {
            let rest = &fixture.text.as_bytes()[start.index(fixture.text.len())..];
            tail.push(&rest[..length.min(rest.len())]);
            tail.push(&junk);
        }
        let log = tail.finish();
        prop_assert!(log.len() <= capacity);
        for text in shown(classification(log, None)) {
            prop_assert!(text.len() <= MAX_EVIDENCE_BYTES && !text.contains(char::is_control));
        }
    }

    #[test]
    fn earlier_output_changes_nothing(fixture in fixture(), noise in vec(select(NOISE), 0..40)) {
        let log = format!("{}\n2026-03-14 07:00:01 INFO listening on :8080\n{}", noise.join("\n"), fixture.text);
        prop_assert_eq!(identity(log), identity(&fixture.text), "{}", fixture.name);
    }

    #[test]
    fn prefixes_and_line_endings_change_nothing(
        fixture in fixture(),
        prefix in select(PREFIXES),
        ending in select(&["\n", "\r\n", "\r", " \n"][..]),
        keeps_indentation: bool,
    ) {
        let lines = fixture.text.lines().map(|line| if keeps_indentation { line } else { line.trim_start() });
        let text: String = lines.flat_map(|line| [prefix, line, ending]).collect();
        prop_assert_eq!(identity(text), identity(&fixture.text), "{}", fixture.name);
    }

    #[test]
    fn a_planted_secret_never_comes_out(
        fixture in fixture(),
        shape in select(SECRET_SHAPES),
        secret in "Zq7[A-Za-z0-9]{20,40}",
        padding in 0..420_usize,
    ) {
        // On every line, and at every distance from where lines are cut.
        let planted = format!(" {} {}\n", "x".repeat(padding), shape.replace('§', &secret));
        for text in shown(classification(fixture.text.replace('\n', &planted), None)) {
            prop_assert!(!text.contains("Zq7") && !text.contains(&secret[secret.len() - 8..]), "{text}");
        }
    }

    #[test]
    fn cleaning_twice_is_cleaning_once(
        words in vec(select(&["password", "token", "=", ": ", " ", "\"", "'", "\\", "a1", "://", "@", "[", "]", "é", "\x1b["][..]), 0..14),
    ) {
        let once = Redactor::default().clean(&words.concat());
        prop_assert_eq!(Redactor::default().clean(&once), once);
    }
}
