use super::*;

/// Each rule's id, match and near miss.
fn examples() -> Vec<[&'static str; 3]> {
    let blocks = include_str!("examples.txt").split("\n\n").skip(1);
    let parse = |block: &'static str| match block.lines().collect::<Vec<_>>()[..] {
        [id, hit, miss] => [
            id,
            hit.strip_prefix("+ ").unwrap(),
            miss.strip_prefix("- ").unwrap(),
        ],
        _ => panic!("malformed example: {block}"),
    };
    blocks.map(parse).collect()
}

fn matched(message: &str) -> Option<&'static str> {
    best_match(message, &message.to_ascii_lowercase()).map(|(rule, _)| rule.id)
}

#[test]
fn every_rule_has_one_example() {
    let mut ids: Vec<&str> = all().map(|rule| rule.id).collect();
    let mut covered: Vec<&str> = examples().iter().map(|[id, ..]| *id).collect();
    ids.sort_unstable();
    covered.sort_unstable();
    covered.dedup();
    assert_eq!(ids, covered);
}

#[test]
fn each_rule_takes_its_match_and_leaves_its_near_miss() {
    let mut wrong = Vec::new();
    for [id, hit, miss] in examples() {
        wrong.extend((matched(hit) != Some(id)).then(|| (id, hit, matched(hit))));
        wrong.extend((matched(miss) == Some(id)).then(|| (id, miss, matched(miss))));
    }
    assert_eq!(wrong, []);
}

/// A phrase is dead if it has a capital, if its row's exceptions veto it, or if a row for another
/// reason always takes its messages.
#[test]
fn every_phrase_gives_its_rows_reason() {
    const TARGETS: &[&str] = &["", "SHOP_URL", "--shop", "/etc/shop.db", "db:5432"];
    let spelled = |phrase: &str| {
        let words = phrase.trim_matches(['^', '$']).replace('*', "~");
        match (phrase.starts_with('^'), phrase.ends_with('$')) {
            (true, true) => (words, String::new()),
            (true, false) => (words + " ", String::new()),
            (false, _) => (String::new(), format!(" {words}")),
        }
    };
    let mut dead = Vec::new();
    for row in all() {
        let contexts = row.context.iter().map(|it| it.trim_matches(['^', '$']));
        let contexts: Vec<String> = contexts.map(|it| it.replace('*', "~")).collect();
        for phrase in row.phrases {
            let (start, end) = spelled(phrase);
            let gives_reason_about = |context: &str, target: &str| {
                let message = format!("{start}{context} {target}{end}");
                best_match(&message, &message.to_ascii_lowercase())
                    .is_some_and(|(found, _)| found.reason == row.reason)
            };
            let gives_reason =
                |context: &str| TARGETS.iter().any(|it| gives_reason_about(context, it));
            if !gives_reason("") && !contexts.iter().any(|it| gives_reason(it)) {
                dead.push((row.id, *phrase));
            }
        }
        let conditions = row.context.iter().chain(row.exceptions);
        let capitalised = conditions.filter(|it| it.contains(char::is_uppercase));
        dead.extend(capitalised.map(|phrase| (row.id, *phrase)));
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
    ] {
        assert_eq!(matched(message), Some(id), "{message}");
    }
    for message in [
        "setup failed, see the setup log in /var/log",
        "setting NODE_TLS_REJECT_UNAUTHORIZED",
        "this may leave the server corrupted",
    ] {
        assert_eq!(matched(message), None, "{message}");
    }
}
