//! The part of an error that is the same wherever and whenever the fault recurs.

use std::sync::LazyLock;

use regex::Regex;

use super::decisive::{Decisive, is_bug, target, with_explanation};
use crate::{
    api::{Frame, Reason},
    logs::{
        gist::gist, record::LogRecord, redact::Redactor, target::TargetKind, text::built_in_regex,
    },
};

/// What tells this fault from others of its kind. A policy's patterns play no part, so that
/// it is the same in every cluster.
pub fn identity(
    record: &LogRecord,
    others: &[&LogRecord],
    decisive: &Decisive,
    reason: &Reason,
    frame: Option<&Frame>,
) -> String {
    use Reason::*;
    let redactor = Redactor::default();
    let wording = || skeleton(&gist(&redactor.clean(decisive.text)));
    if let Some(frame) = frame.filter(|_| is_bug(reason)) {
        // `<module>` and `<anonymous>` are in every file.
        let file = frame.file.as_deref().map(function_stem).unwrap_or_default();
        let wording = if *reason == UnhandledError {
            wording()
        } else {
            String::new()
        };
        return format!("{} {file} {wording}", function_stem(&frame.function));
    }
    // Whichever operation happens to come next reports these.
    if matches!(
        reason,
        OutOfMemory | DiskFull | StorageIoError | SystemLimit | LeaderElectionLost | NativeCrash
    ) {
        return String::new();
    }
    // Informers fail in any order, so the first by name stands for them all.
    let is_informer = matches!(
        decisive.kind.and_then(|it| it.target),
        Some(TargetKind::Request | TargetKind::Kind)
    );
    let alike = others
        .iter()
        .copied()
        .filter(|_| is_informer)
        .chain([record])
        .filter_map(|other| {
            let found = Decisive::of(other)
                .filter(|it| it.kind.map(|it| it.id) == decisive.kind.map(|it| it.id))?;
            let target = target(other, &found, &redactor)?;
            // The account's namespace differs between installations.
            Some(
                target
                    .split_once(" cannot ")
                    .map_or_else(|| stem(&target), |(_, request)| request.to_owned()),
            )
        });
    alike.min().unwrap_or_else(|| {
        let text = redactor.clean(&with_explanation(record, decisive));
        // Here a quoted name is the setting or table at fault, not a passing value.
        skeleton(&gist(&text).replace(['"', '\'', '`'], ""))
    })
}

/// What tells one error of no known kind from another. Nothing is known of its values either, so
/// whatever may be one is left out.
pub fn fixed_words(message: &str) -> String {
    #[rustfmt::skip]
    const DATES: &[&str] = &[
        "Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun", "Jan", "Feb", "Mar", "Apr", "May", "Jun",
        "Jul", "Aug", "Sep", "Oct", "Nov", "Dec", "AM", "PM",
    ];
    static VALUES: LazyLock<Regex> =
        LazyLock::new(|| built_in_regex(r#"=[^ "']+|\B'[^']*'\B|`[^`]*`|\[[^\]]*\]|\{[^}]*\}"#));
    let is_varying = |word: &str| {
        let capitals = word.matches(char::is_uppercase).count();
        let is_random = capitals > 2 && capitals * 3 > word.len() && capitals < word.len();
        let is_hex = word.len() >= 6 && word.bytes().all(|b| b.is_ascii_hexdigit());
        is_random || is_hex || is_generated(word) || DATES.contains(&word)
    };
    let said = gist(&Redactor::default().clean(message));
    let fixed = skeleton(&VALUES.replace_all(&said, " "));
    let words = fixed.split(' ');
    let words = words.filter(|word| !word.split(|c: char| !c.is_alphanumeric()).any(is_varying));
    words.collect::<Vec<_>>().join(" ")
}

/// A number, or a suffix such as Kubernetes gives to pods, which has no vowels.
fn is_generated(part: &str) -> bool {
    part.contains(|c: char| c.is_ascii_digit())
        || (matches!(part.len(), 5 | 8..=10)
            && part.is_ascii()
            && !part.contains(|c| "aeiouyAEIOUY".contains(c)))
}

/// The words of a message that are the same each time it is printed: none that is quoted, holds
/// a digit, or is a path or an address.
fn skeleton(message: &str) -> String {
    const MAX_WORDS: usize = 12;
    // A message that opens with a quote is a quoted field, not a quoted value.
    let unquoted = message.trim_start_matches('"').split('"').step_by(2);
    let words = unquoted.flat_map(|text| text.split([' ', '\t', '=']));
    let is_fixed = |word: &&str| {
        word.contains(char::is_alphabetic)
            && !word.starts_with(['\'', '`'])
            && !word.contains(|c: char| c.is_ascii_digit() || "/@".contains(c))
    };
    let fixed: Vec<&str> = words.filter(is_fixed).take(MAX_WORDS).collect();
    fixed.join(" ")
}

/// A host, path or name without the parts that differ between replicas: numbers and generated
/// suffixes. A port stays, since it tells one dependency from another.
fn stem(target: &str) -> String {
    const FIRST_EPHEMERAL_PORT: u16 = 30000;
    let is_fixed_port = |port: &str| {
        port.parse::<u16>()
            .is_ok_and(|port| port < FIRST_EPHEMERAL_PORT)
    };
    let with_port = target
        .rsplit_once(':')
        .filter(|(_, port)| is_fixed_port(port));
    let lone_port = Some(("", target)).filter(|_| is_fixed_port(target));
    let (name, port) = with_port.or(lone_port).unwrap_or((target, ""));
    // An IPv6 address has groups that are all letters.
    let name = if name.starts_with('[') { "" } else { name };
    let parts = name.split(|c: char| !c.is_alphanumeric());
    let fixed = parts.map(
        |part| match part.trim_end_matches(|c: char| c.is_ascii_digit()) {
            // A word with a number at its end, such as `psycopg2` or `kafka0`.
            word if word.contains(|c| matches!(c, 'g'..='z'))
                && word.contains(|c| "aeiou".contains(c)) =>
            {
                word
            }
            _ => part,
        },
    );
    let fixed: Vec<&str> = fixed
        .filter(|part| !part.is_empty() && !is_generated(part))
        .collect();
    format!("{}:{port}", fixed.join("."))
}

/// A function's name without the numbers that compilers give to closures and module versions.
fn function_stem(function: &str) -> String {
    // Where a runtime names no function, this is a file in some build folder.
    let name = function.rsplit('/').next().unwrap_or(function);
    name.replace(|c: char| c.is_ascii_digit(), "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replicas_share_a_stem_and_dependencies_do_not() {
        for (one, same, other) in [
            ("10.0.0.7:5432", "[fd00::a]:5432", "10.0.0.7:6379"),
            ("kafka-0.kafka", "kafka-12.kafka", "zookeeper-0.zookeeper"),
            (
                "/run/web-7d4b9c6f5d-xkqzp/a",
                "/run/web-5c8f7b9d64-2m4ns/a",
                "/run/web/b",
            ),
            ("psycopg2", "psycopg", "boto3"),
        ] {
            assert_eq!(stem(one), stem(same));
            assert_ne!(stem(one), stem(other));
        }
    }

    #[test]
    fn a_skeleton_has_no_values() {
        let message = r#"order 17 of "Ann Lee" in 'eu' has no /tmp/a total"#;
        assert_eq!(skeleton(message), "order of in has no total");
    }
}
