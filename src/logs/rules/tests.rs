use std::{fs, path::Path};

use super::*;
use crate::logs::{Options, Redactor, classify, classify_and_explain, markers::Markers};

/// Whether `rule` decides the answer for a log of its own product that ends in `example`.
fn decides(rule: &Rule, example: &str) -> Result<(), String> {
    let image = rule.product.and_then(|at| PRODUCTS[at].images.first());
    let options = Options {
        image: image.map(|image| image.trim_matches(['^', '$', '*'])),
        exit_code: Some(1),
        ended_at: None,
        rules: &[],
        redactor: &Redactor::default(),
    };
    let (classification, explanation) = classify_and_explain(example.as_bytes(), &options);
    let reason = classification.finding.reason;
    let mut candidates = explanation.candidates.iter();
    let has_won =
        candidates.any(|it| it.rule == Some(rule.id) && (it.won || reason == Reason::Unknown));
    match has_won && reason == rule.kind.reason {
        true => Ok(()),
        false => Err(format!("{reason} from {:?}", explanation.candidates)),
    }
}

#[test]
fn each_rule_wins_on_its_matches_and_not_on_its_near_misses() {
    let mut wrong = Vec::new();
    for (rule, examples) in RULES.iter().zip(EXAMPLES) {
        for example in examples.matches {
            let miss = decides(rule, example).err();
            wrong.extend(miss.map(|answer| format!("{} loses {example:?}: {answer}", rule.id)));
        }
        let taken = examples
            .near_misses
            .iter()
            .filter(|it| decides(rule, it).is_ok());
        wrong.extend(taken.map(|example| format!("{} takes {example:?}", rule.id)));
    }
    assert!(wrong.is_empty(), "\n{}", wrong.join("\n"));
}

#[test]
fn a_source_in_this_repository_exists() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    for source in EXAMPLES.iter().map(|it| it.source) {
        assert!(
            !source.starts_with("tests/") || root.join(source).exists(),
            "{source}"
        );
    }
}

#[test]
fn a_file_that_is_given_as_a_phrases_source_holds_it() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let rows = include_str!("../../../rules/sources.tsv").lines();
    let rows = rows.filter_map(|row| row.split_once('\t'));
    let is_ours = |source: &str| ["tests/", "src/"].iter().any(|it| source.starts_with(it));
    let lacking: Vec<_> = (rows.filter(|(_, source)| is_ours(source)))
        .filter(|(phrase, source)| {
            let text = fs::read_to_string(root.join(source)).unwrap();
            let text = text.replace("\\\"", "\"");
            let phrase = [phrase.trim_matches(['^', '$'])];
            let spelled = || Spelled::of(&text).is_some_and(|it| contains_any(&it.lower, &phrase));
            !contains_any(&text.to_ascii_lowercase(), &phrase) && !spelled()
        })
        .collect();
    assert_eq!(lacking, []);
}

#[test]
fn each_example_line_gets_its_reason_or_marker() {
    let rows = include_str!("../../../tests/fixtures/logs/wordings.tsv").lines();
    let options = Options {
        image: None,
        exit_code: Some(1),
        ended_at: None,
        rules: &[],
        redactor: &Redactor::default(),
    };
    let wrong: Vec<_> = (rows.map(|row| row.split_once('\t').unwrap()))
        .filter(|&(name, line)| {
            let mut markers = MARKERS.iter().map(|row| row.marker);
            match markers.find(|marker| format!("{marker:?}") == name) {
                Some(marker) => !Markers::of(&line.to_ascii_lowercase()).has(marker),
                None => classify(line.as_bytes(), &options).finding.reason.as_str() != name,
            }
        })
        .collect();
    assert_eq!(wrong, []);
}

fn kind_of(message: &str) -> Option<&'static Kind> {
    let everywhere = Scope::of_every_product();
    best_match(message, &message.to_ascii_lowercase(), &everywhere).map(|found| found.rule.kind)
}

fn matched(message: &str) -> Option<&'static str> {
    kind_of(message).map(|kind| kind.id)
}

/// A phrase is dead if its rule's exceptions veto it, or if a rule for another reason always takes
/// its messages.
#[test]
fn every_phrase_gives_its_rules_reason() {
    const TARGETS: &[&str] = &[
        "",
        "SHOP_URL",
        "--shop",
        "/etc/shop.db",
        "db:5432",
        "a.conf:1: ",
    ];
    let spelled = |phrase: &str| {
        let words = phrase.trim_matches(['^', '$']).replace('*', "~");
        match (phrase.starts_with('^'), phrase.ends_with('$')) {
            (true, true) => (words, String::new()),
            (true, false) => (words + " ", String::new()),
            (false, _) => (String::new(), format!(" {words}")),
        }
    };
    let mut dead = Vec::new();
    for rule in RULES {
        let contexts = rule.with.iter().map(|it| it.trim_matches(['^', '$']));
        let contexts: Vec<String> = contexts.map(|it| it.replace('*', "~")).collect();
        for phrase in rule.phrases {
            let (start, end) = spelled(phrase);
            let gives_reason = |context: &str| {
                let mut kinds = TARGETS
                    .iter()
                    .filter_map(|target| kind_of(&format!("{start}{context} {target}{end}")));
                kinds.any(|kind| kind.reason == rule.kind.reason)
            };
            if !gives_reason("") && !contexts.iter().any(|it| gives_reason(it)) {
                dead.push((rule.id, *phrase));
            }
        }
    }
    assert_eq!(dead, []);
}

#[test]
fn an_errors_name_counts_as_its_words() {
    assert_eq!(matched("shop.HostNotFound: db"), Some("no-such-host"));
    assert_eq!(matched("{error,bad_config}"), Some("bad-setting"));
    assert_eq!(matched("-XX:+ExitOnOutOfMemoryError"), None);
}

#[test]
fn a_phrase_does_not_claim_a_message_that_only_resembles_it() {
    for (message, id) in [
        (
            "unable to run the shop: open /etc/cert.pem: no such file or directory",
            "no-such-file",
        ),
        (
            "config file not found in path /etc/shop.toml",
            "no-such-file",
        ),
        ("no listener configuration provided", "config-step"),
        (
            "failed to connect using environment variable SHOP_DB",
            "connect-step",
        ),
        ("failed to commit memory (Not enough space)", "allocation"),
        (
            "cannot open the wallet: wrong password: invalid checksum",
            "unauthorized",
        ),
        ("Nullable object must have a value", "null"),
        ("the cart heap corrupted", "heap-corruption"),
        ("GemNotFoundException", "no-module"),
        ("cryptography.fernet.InvalidToken", "wrong-key"),
        ("rpc error: code = Internal desc = odd", "error-reply"),
    ] {
        assert_eq!(matched(message), Some(id), "{message}");
    }
    for message in [
        "setup failed, see the setup log in /var/log",
        "setting NODE_TLS_REJECT_UNAUTHORIZED",
        "this may leave the server corrupted",
        "`gpg --no-permission-warning --gen-key` failed",
        "cannot invoke shop.AuthenticationFlow.next()",
        "ssl://db did not verify",
        r#"the size was not parsed logger="cert-manager""#,
        "starting module cart: the till was not found",
    ] {
        assert_eq!(matched(message), None, "{message}");
    }
}
