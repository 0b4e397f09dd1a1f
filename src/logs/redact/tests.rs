use super::*;

#[test]
fn secrets_go_and_their_surroundings_stay() {
    let shapes = [
        "dial postgres://app:§@db:5432/shop failed",
        "redis://:§@cache:6379",
        "app:§@tcp(db:3306)/shop",
        "jdbc:oracle:thin:app/§@db:1521",
        "host=db password=§ sslmode=disable",
        "DB_PASSWORD: §",
        "password: §",
        "{User:app Password:§ Host:db}",
        r#"{"client_secret": "§", "id": 1}"#,
        r#"{"msg":"got {\"apiKey\":\"§\"} back"}"#,
        "{'token': '§'}",
        r#"{:password=>"§"}"#,
        "cannot use token: bad password=§",
        "run --db-password § --verbose",
        "CREATE USER app PASSWORD '§'",
        "<password>§</password>",
        "AWS_SECRET_ACCESS_KEY=§",
    ];
    let redactor = Redactor::default();
    for shape in shapes {
        for secret in ["hunter2", "p@ss/w0rd+é=="] {
            let cleaned = redactor.clean(&shape.replace('§', secret));
            assert_eq!(cleaned, shape.replace('§', REDACTED));
            assert_eq!(redactor.clean(&cleaned), cleaned);
        }
    }
}

#[test]
fn well_known_formats_go_wherever_they_stand() {
    let body = "A1b2C3d4".repeat(5);
    let secrets = [
        format!("eyJ{body}.eyJ{body}.{body}"),
        format!("AKIA{}", "A1B2".repeat(4)),
        format!("ghp_{body}"),
        format!("xoxb-{body}"),
        format!("sk-proj-{body}"),
        format!("-----BEGIN RSA PRIVATE KEY-----\n{body}\n-----END RSA PRIVATE KEY-----"),
    ];
    let redactor = Redactor::default();
    for secret in secrets {
        let cleaned = redactor.clean(&format!("saw {secret} here"));
        assert_eq!(cleaned, "saw [redacted] here");
    }
    for lead in [
        "Authorization: Bearer ",
        "Authorization: token ",
        "Basic ",
        "https://hooks.slack.com/services/",
    ] {
        let cleaned = redactor.clean(&format!("{lead}{body}"));
        assert_eq!(cleaned, format!("{lead}[redacted]"));
    }
}

#[test]
fn ordinary_messages_are_unchanged() {
    for message in [
        r#"secret "db" not found"#,
        "couldn't find key password in Secret shop/db",
        "failed to fetch anonymous token: unexpected status: 401 Unauthorized",
        r#"failed to fetch oauth token: Get "https://registry.example/token?scope=pull": EOF"#,
        "failed to fetch anonymous token: 403 Forbidden",
        "https://registry.example:5000/app@sha256:9f2c41d07ab3e6559f2c41d07ab3e655",
        "1 node(s) had untolerated taint {dedicated: gpu}, {example.com/token: gold}",
        "open /run/secrets/db_password: no such file or directory",
        "Access denied for user 'app'@'10.0.0.1' (using password: YES)",
        r#"password authentication failed for user "app""#,
        r#"User "system:serviceaccount:top-secret:default" cannot list pods"#,
        "no cache for *v1.Secret: timed out",
        "bot.InvalidToken: You must pass one",
        "no basic auth credentials",
        r#"Post "https://login.example/token": dial tcp: i/o timeout"#,
        "app.rb:4:in `check_secret': Missing value",
        "no revision identified by '4711abc'",
        "authorization failed: basic authentication is required",
        "secretName=db token_file=/run/token",
    ] {
        assert_eq!(Redactor::default().clean(message), message);
    }
}

#[test]
fn control_characters_neither_show_nor_hide_a_secret() {
    let text = "a\r\n\x1b[31mb\x07\u{202e}\tpass\x1b[0mword=hunter2";
    assert_eq!(Redactor::default().clean(text), "a b password=[redacted]");
}

#[test]
fn a_policys_patterns_leave_markers_alone() {
    let patterns = ["card-[0-9]+", "act", "z*"].map(|p| Regex::new(p).unwrap());
    let redactor = Redactor::with(patterns.into());
    let cleaned = redactor.clean("card-42 token=abc1");
    assert_eq!(cleaned, "[redacted] token=[redacted]");
    assert_eq!(redactor.clean(&cleaned), cleaned);
}

#[test]
fn a_secret_goes_before_the_cut() {
    let line = Redactor::default().line("postgres://app:hunter2hunter2@db/shop", 22);
    assert_eq!(line, "postgres://app:[red…");
}

#[test]
fn a_quoted_password_in_a_sentence_goes() {
    let cleaned = Redactor::default().clean("setting the password to 'hunter2'");
    assert_eq!(cleaned, "setting the password to '[redacted]'");
}

#[test]
fn a_generated_value_or_a_clients_argument_goes() {
    for lead in [
        "incorrect key provided: ",
        "JWT_KEY=",
        "invalid token ",
        "+ mysql -h db -uroot -p",
        "+ redis-cli -h db -a ",
        "curl -s -u ann:",
    ] {
        let cleaned = Redactor::default().clean(&format!("{lead}Zq7Xw9Kp2Lm4"));
        assert_eq!(cleaned, format!("{lead}[redacted]"));
    }
    assert_eq!(Redactor::default().clean("Secret/Zq7Xw9-Kp2Lm4"), REDACTED);
    for name in [
        "no secret db-7d4b9c6f5d-xkqzp",
        "unknown key maxOpenConnections",
        "ReplicaSet/machine-api-controllers-86c6c8f96d",
    ] {
        assert_eq!(Redactor::default().clean(name), name);
    }
}
