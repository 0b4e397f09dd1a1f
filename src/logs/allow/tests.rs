use proptest::{collection::vec, prelude::*, sample::select, test_runner::RngSeed};

use super::*;

#[test]
fn wording_and_specifics_pass() {
    for text in [
        "File not found: /etc/mailer/config.yaml",
        "dial tcp 10.3.0.7:5432: connect: connection refused",
        "dial tcp [fd00::7]:5432 or postgres-0.postgres:5432",
        "lookup orders.c9akciq32.eu-west-1.rds.amazonaws.com: no such host",
        "AttributeError: 'NoneType' object has no attribute 'setdefault'",
        r#"relation "invoices" does not exist"#,
        "no such table: invoices",
        "[Errno 24] Too many open files: '/dev/null'",
        "DATABASE_URL isn't set; see --help",
        "timed out after 1m30s with 134217728 bytes left, in version 1.2.3",
        r#"level=… msg="it failed" err="open /data/a.db: permission denied""#,
        "called `Option::unwrap()` on an empty value",
        "Get https://api.shop.svc:8443/v1/status",
        "password=[redacted]",
    ] {
        assert_eq!(allowed(text, &[]), text);
    }
}

#[test]
fn everything_else_becomes_an_ellipsis() {
    for (text, expected) in [
        ("invalid literal: 'open sesame'", "invalid literal: …"),
        ("invalid literal: 'password'", "invalid literal: …"),
        ("invalid value hunter2 given", "invalid value … given"),
        ("bad value b'correct-horse'", "bad value b…"),
        ("bad value my_secret_key", "bad value …"),
        ("no account for Ann Lee, ann.lee", "no account for …"),
        ("call 202 555 0123 or +12025550123", "call … or …"),
        ("born 12.03.1980", "…"),
        ("MODE=default", "MODE=…"),
        ("unknown field \"Zq7Xw9Kp2Lm4\"", "unknown field …"),
        ("open /keys/fa4e0000c0ffee11/a.pem", "open /keys/…/a.pem"),
        ("open /Zq7Xw9+Kp2Lm4", "open …"),
        ("at redis://app:p#9@db:6379/0?k=v", "at redis://db:6379/…"),
        ("at postgres://app:hunter", "at postgres://…"),
        (
            "at https://a.example/users/ann",
            "at https://a.example/users/…",
        ),
        ("run -phunter", "run …"),
        (r#"exec: "migrate -p open""#, r#"exec: "migrate …""#),
        ("it failed: \"open the door", "it failed: …"),
        ("ошибка пароль", "…"),
    ] {
        assert_eq!(allowed(text, &[]), expected);
    }
}

#[test]
fn known_words_pass_wherever_they_stand() {
    let text = "gunicorn: 'gunicorn' uvicorn";
    assert_eq!(allowed(text, &["gunicorn"]), "gunicorn: 'gunicorn' …");
}

#[test]
fn our_own_headlines_pass() {
    for headline in rules::headlines() {
        assert_eq!(allowed(headline, &[]), headline);
    }
}

#[test]
fn chosen_names_are_told_from_generated_values() {
    for name in [
        "psycopg2",
        "log4j",
        "k8s",
        "v1beta1",
        "rabbitmqctl",
        "Http11NioProtocol",
        "UseConcMarkSweepGC",
    ] {
        assert!(shapes::is_chosen(name), "{name}");
    }
    for value in ["p4ssw0rd", "Summer2024", "aBcDeFgH", "fa4e0000", "123456"] {
        assert!(!shapes::is_chosen(value), "{value}");
    }
}

#[rustfmt::skip]
const SURROUNDINGS: &[&str] = &[
    " ", " ", ": ", "=", "\"", "'", "\\\"", "`", "(", ")", "[", "/", "://", "@", "-", "--", ".",
    "table ", "exec: ", "msg=", "connection refused", " is required", "https", "é", "_URL", "::",
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 3000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_generated_value_passes_nowhere(
        before in vec(select(SURROUNDINGS), 0..6),
        value in "[A-Z][a-z][0-9][A-Za-z]{2}[0-9][A-Za-z0-9]{6,30}|[0-9a-f]{32}",
        after in vec(select(SURROUNDINGS), 0..6),
    ) {
        let passed = allowed(&[before.concat(), value.clone(), after.concat()].concat(), &[]);
        prop_assert!(!passed.contains(&value[..8]), "{passed}");
    }
}
