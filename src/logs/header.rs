//! The header that a logger puts on a line: its level and its time.

use super::text::head;

/// A header that hasn't given its level by here has none.
const HEADER_BYTES: usize = 140;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Info,
    Warning,
    Error,
    Fatal,
}

#[rustfmt::skip]
const NAMES: [(Level, &[&str]); 4] = [
    (Level::Info, &[
        "info", "inf", "information", "notice", "note", "log", "system", "debug", "debu", "dbg",
        "dbug", "trace", "trce", "trac", "verbose",
    ]),
    (Level::Warning, &["warn", "warning", "wrn"]),
    (Level::Error, &["error", "err", "erro", "eror", "severe", "fail", "alert", "dpanic"]),
    (Level::Fatal, &[
        "fatal", "fata", "ftl", "crit", "critical", "emerg", "emergency", "panic", "pani",
    ]),
];

pub fn level_named(word: &str) -> Option<Level> {
    let is_listed = |names: &[&str]| names.iter().any(|name| word.eq_ignore_ascii_case(name));
    let row = NAMES.iter().find(|(_, names)| is_listed(names));
    row.map(|&(level, _)| level)
}

pub fn level_lettered(letter: &str) -> Option<Level> {
    match letter {
        "I" | "D" | "N" | "T" => Some(Level::Info),
        "W" => Some(Level::Warning),
        "E" => Some(Level::Error),
        "F" | "C" => Some(Level::Fatal),
        _ => None,
    }
}

/// Whether a logger wrote this line, as opposed to a runtime or a bare print.
pub fn has_header(line: &str) -> bool {
    let line = line.trim_ascii_start();
    ["{\"", "level=", "time=", "ts="]
        .iter()
        .any(|start| line.starts_with(start))
        || clock(line).is_some()
        || matches!(
            line.as_bytes(),
            [b'A'..=b'Z', _, _, _, b'[', b'0'..=b'9', ..]
        )
}

/// The time of day near the start of the line, in seconds.
pub fn clock(line: &str) -> Option<u32> {
    const CLOCK_BYTES: usize = 48;
    let start = head(line, CLOCK_BYTES).as_bytes();
    let number = |at: usize| match start.get(at..at + 2)? {
        &[tens @ b'0'..=b'5', ones @ b'0'..=b'9'] => {
            Some(u32::from((tens - b'0') * 10 + ones - b'0'))
        }
        _ => None,
    };
    memchr::memchr_iter(b':', start).find_map(|colon| {
        // `cart.js:12:34` is a place in a file.
        start[..colon].last().filter(|b| b.is_ascii_digit())?;
        start.get(colon + 3).filter(|&&b| b == b':')?;
        let (minutes, seconds) = (number(colon + 1)?, number(colon + 4)?);
        let hours = colon.checked_sub(2).and_then(number).unwrap_or(0);
        Some(hours * 3600 + minutes * 60 + seconds)
    })
}

pub fn level(line: &str) -> Option<Level> {
    split_level(line).map(|(level, _)| level)
}

/// The line without its logger's header.
pub fn body(line: &str) -> &str {
    if let Some((_, message)) = line.split_once(" msg=") {
        return message;
    }
    let after_time = || {
        let words = line.split_inclusive(' ');
        let rest = words.skip_while(|word| clock(word).is_none()).skip(1);
        &line[line.len() - rest.map(str::len).sum::<usize>()..]
    };
    let header = split_level(line).filter(|(_, rest)| !is_in_message(line, rest));
    let rest = match header {
        // The rest of the level's own word, as in `[ERROR/main]` or `FATA[0000]`.
        Some((_, rest)) if rest.starts_with(['/', '[']) => {
            rest.split_once(' ').map_or(rest, |(_, rest)| rest)
        }
        Some((_, rest)) => rest,
        None if clock(line).is_some() => after_time(),
        None => line,
    };
    let body = rest.trim_start_matches(|c: char| c.is_whitespace() || "]>:|=!#".contains(c));
    if body.contains(char::is_alphabetic) {
        body.trim_start_matches("- ")
    } else {
        line
    }
}

/// In "error loading x", the word before `rest` names a level but is part of the message.
fn is_in_message(line: &str, rest: &str) -> bool {
    let header = &line[..line.len() - rest.len()];
    let next = rest.strip_prefix(' ').unwrap_or_default();
    ["Error", "Fatal", ": error"]
        .iter()
        .any(|word| header.ends_with(word))
        && next.starts_with(|c: char| c.is_ascii_lowercase())
}

fn split_level(line: &str) -> Option<(Level, &str)> {
    let line = line.trim_ascii_start();
    klog(line)
        .or_else(|| redis(line))
        .or_else(|| level_word(line))
}

/// `E0314 07:17:28.519915       1 main.go:221] message`
fn klog(line: &str) -> Option<(Level, &str)> {
    let (letter, rest) = line.split_at_checked(1)?;
    let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
    let level = level_lettered(letter).filter(|_| matches!(digits, 4 | 6 | 8))?;
    clock(rest)?;
    Some((level, rest.split_once("] ").map_or(rest, |(_, body)| body)))
}

/// `1:M 14 Mar 2026 07:17:28.519 * message`. Its `#` marks banners and fatal errors alike.
fn redis(line: &str) -> Option<(Level, &str)> {
    let (header, _) = head(line, HEADER_BYTES).split_once(" * ")?;
    let is_header = header.ends_with(|c: char| c.is_ascii_digit()) && clock(header).is_some();
    is_header.then(|| (Level::Info, &line[header.len() + 2..]))
}

/// The first word that names a level and is set off as one.
fn level_word(line: &str) -> Option<(Level, &str)> {
    let header = head(line, HEADER_BYTES).as_bytes();
    let is_word = |b: &u8| b.is_ascii_alphanumeric() || *b == b'_';
    let mut start = 0;
    for word in header.split(|b| !is_word(b)) {
        let end = start + word.len();
        if word.first().is_some_and(u8::is_ascii_alphabetic) {
            let (before, word, after) = (&line[..start], &line[start..end], &line[end..]);
            let level = match word.len() {
                1 => level_lettered(word).filter(|_| sets_off_a_letter(before, after)),
                _ => level_named(word).filter(|_| sets_off_a_word(before, word, after)),
            };
            if let Some(level) = level {
                return Some((level, after));
            }
        }
        start = end + 1;
    }
    None
}

fn sets_off_a_letter(before: &str, after: &str) -> bool {
    let follows_time = clock(before).is_some() && before.split_whitespace().count() <= 2;
    (before.ends_with('[') && after.starts_with([']', ' ']))
        || (before.is_empty() && after.starts_with(", ["))
        || (follows_time && before.ends_with(' ') && after.starts_with([' ', '!']))
}

fn sets_off_a_word(before: &str, word: &str, after: &str) -> bool {
    let key = before.trim_end_matches(['"', ' ']);
    let keys = ["level=", "lvl=", "severity=", "level\":", "severity\":"];
    if keys.iter().any(|name| key.ends_with(name)) {
        return true;
    }
    if before.ends_with(['/', '=', '"', '\''])
        || after.starts_with(['.', '=', '"', '\''])
        || (word == "Error" && after.starts_with(" {"))
    {
        return false;
    }
    let is_enclosed = before
        .trim_end_matches(' ')
        .ends_with(['[', '<', '|', '\t', ':'])
        && after
            .trim_start_matches(' ')
            .starts_with([']', '>', '|', '\t']);
    let opens_message = before.is_empty()
        || before == "PHP "
        || before.ends_with(": ")
        || before.ends_with("] ")
        || (clock(before).is_some() && before.split_whitespace().count() <= 2);
    // These are also ordinary words.
    let is_ambiguous = ["log", "system", "note", "trace", "alert"]
        .iter()
        .any(|name| word.eq_ignore_ascii_case(name));
    let is_upper = word.bytes().all(|b| b.is_ascii_uppercase());
    let is_lower = |word: &&str| !word.is_empty() && word.bytes().all(|b| b.is_ascii_lowercase());
    let is_in_sentence =
        || before.split(' ').filter(is_lower).count() > 1 && !after.starts_with(':');
    is_enclosed
        || (is_upper && !is_in_sentence() && (!is_ambiguous || after.starts_with([':', ' '])))
        || (opens_message && !is_ambiguous && after.starts_with([':', ' ', '\t']))
}

#[cfg(test)]
mod tests {
    use super::{Level::*, *};

    #[test]
    fn reads_the_levels_of_common_loggers() {
        for (line, expected) in [
            ("F0314 07:17:28.519915   1 main.go:9] x", Some(Fatal)),
            (r#"time="x" level=warning msg="ERROR""#, Some(Warning)),
            ("FATA[0000] x", Some(Fatal)),
            ("nginx: [emerg] x", Some(Fatal)),
            ("[Sat Mar 14 07:17:28 2026] [core:error] x", Some(Error)),
            ("07:17:28.519 [main] INFO  app - fatal: x", Some(Info)),
            ("2026-03-14 07:17:28.519 C | etcdmain: x", Some(Fatal)),
            ("E, [2026-03-14T07:17:28 #1] x", Some(Error)),
            ("crit: Microsoft.Hosting[0]", Some(Fatal)),
            ("1:M 14 Mar 2026 07:17:28.519 * Ready", Some(Info)),
            ("writing to /var/log/error.log", None),
            ("no error was found", None),
        ] {
            assert_eq!(level(line), expected, "{line}");
        }
    }

    #[test]
    fn the_body_has_no_header() {
        for header in [
            "E0314 07:17:28.519915   1 main.go:9] ",
            "2026/03/14 07:17:28 ",
            "[2026-03-14 07:17:28] [error] ",
            "Error: ",
        ] {
            assert_eq!(body(&format!("{header}disk full")), "disk full");
        }
        assert_eq!(body("07:17:28 Error loading x"), "Error loading x");
    }
}
