//! Tells the shapes of hosts, paths, names and amounts from those of generated values and data.

use std::net::{IpAddr, SocketAddr};

use super::{
    HIDDEN,
    words::{self, is_listed},
};
use crate::logs::redact::REDACTED;

const SEGMENT_ENDS: [char; 4] = ['/', '\\', '.', ':'];

/// Whether a person could have chosen this run of letters and digits as a name.
pub fn is_chosen(run: &str) -> bool {
    const LONGEST_NUMBER: usize = 5;
    if !run.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return false;
    }
    if is_number(run) {
        return run.len() <= LONGEST_NUMBER;
    }
    if run.is_empty() || is_listed(run) || is_api_version(run) {
        return true;
    }
    let (numbers, letters): (Vec<_>, Vec<_>) = humps(run).partition(|hump| is_number(hump));
    // `k8s`, `log4j`, `db001`
    let is_abbreviation = numbers.len() <= 1 && letters.len() <= 2 && run.len() <= 5;
    let is_word = |hump: &&&str| is_listed(hump) && hump.len() > 3;
    let oddities = numbers.len() + letters.iter().filter(|it| !reads_well(it)).count();
    is_abbreviation
        || numbers.iter().all(|number| number.len() <= 2)
            && letters.iter().all(|it| it.len() <= 6 || reads_well(it))
            && oddities <= 1 + letters.iter().filter(is_word).count()
}

/// The words and numbers of `camelCase2`.
fn humps(run: &str) -> impl Iterator<Item = &str> {
    let bytes = run.as_bytes();
    let starts_hump = move |&at: &usize| {
        let (before, this) = (bytes[at - 1], bytes[at]);
        let opens_word = bytes.get(at + 1).is_some_and(u8::is_ascii_lowercase);
        before.is_ascii_digit() != this.is_ascii_digit()
            || this.is_ascii_uppercase() && (before.is_ascii_lowercase() || opens_word)
    };
    let mut start = 0;
    let ends = (1..run.len()).filter(starts_hump).chain([run.len()]);
    ends.filter_map(move |end| run.get(std::mem::replace(&mut start, end)..end))
}

fn reads_well(letters: &str) -> bool {
    let is_vowel = |c: char| "aeiouy".contains(c.to_ascii_lowercase());
    let vowels = letters.matches(is_vowel).count();
    (letters.len() > 1 && is_listed(letters))
        || (3..=32).contains(&letters.len())
            && vowels * 6 >= letters.len()
            && letters.split(is_vowel).all(|run| run.len() <= 6)
}

pub fn is_number(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

fn is_api_version(run: &str) -> bool {
    let stage = run.strip_prefix('v').filter(|_| run.len() <= 9);
    stage.is_some_and(|it| ["alpha", "beta"].contains(&it.trim_matches(char::is_numeric)))
}

/// The runs of letters and digits in a word, but for the marker of a redacted one.
fn runs(word: &str) -> impl Iterator<Item = &str> {
    let pieces = word.split(REDACTED);
    let runs = pieces.flat_map(|piece| piece.split(|c: char| !c.is_alphanumeric()));
    runs.filter(|run| !run.is_empty())
}

/// Whether the word has only the punctuation of names and paths.
fn is_tidy(word: &str) -> bool {
    let is_tidy = |c: char| c.is_alphanumeric() || "_-./\\:+~$…".contains(c);
    // `@scope/package` and `module@v1`, but no address of a person.
    let word = word.replace("/@", "/").replace("@v", "-v");
    let word = word.strip_prefix('@').unwrap_or(&word);
    word.split(REDACTED).all(|it| it.chars().all(is_tidy))
}

/// `text` without each folder, label or name that looks generated.
pub fn masked(text: &str) -> String {
    let mut kept = String::with_capacity(text.len());
    for piece in text.split_inclusive(SEGMENT_ENDS) {
        let segment = piece.trim_end_matches(SEGMENT_ENDS);
        let is_kept = runs(segment).all(is_chosen) && !segment.contains(['"', '\'', '=']);
        kept += if is_kept { segment } else { HIDDEN };
        kept += &piece[segment.len()..];
    }
    kept
}

/// What may be shown of a word that is known to be a name, from where it stands.
pub fn name(word: &str) -> Option<String> {
    specific(word).or_else(|| {
        let kept = Some(masked(word)).filter(|_| is_tidy(word))?;
        let has_letters = runs(&kept).any(|run| !is_number(run));
        has_letters.then_some(kept)
    })
}

/// What may be shown of a word whose shape alone says what it is.
pub fn specific(word: &str) -> Option<String> {
    if let Some((scheme, rest)) = word.split_once("://") {
        return url(scheme, rest);
    }
    // A probe's port and path.
    if let Some((port, path)) = word.split_once('/').filter(|(it, _)| is_endpoint(it)) {
        return Some(format!("{port}/{}", url_path(path)));
    }
    if is_endpoint(word) || is_amount(word) || is_version(word) || is_status(word) {
        return Some(word.to_owned());
    }
    if !is_tidy(word) {
        return None;
    }
    if is_path(word) {
        return Some(masked(word)).filter(|kept| kept == word || runs(kept).next().is_some());
    }
    let is_typed = is_variable(word) || is_flag(word) || is_type(word) || is_dotted(word);
    (is_typed && runs(word).all(is_chosen)).then(|| word.to_owned())
}

/// Keeps the host, and of the path only listed words: a key or a user's id can be any part of it.
fn url(scheme: &str, rest: &str) -> Option<String> {
    if scheme == "file" {
        return Some(format!("file://{}", specific(rest)?));
    }
    let rest = rest.rsplit('@').next().unwrap_or(rest);
    let (host, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let is_host = is_endpoint(host) || !host.contains(':') && name(host).as_deref() == Some(host);
    let mut kept = format!("{scheme}://{}", if is_host { host } else { HIDDEN });
    if is_host {
        kept += &url_path(path);
    }
    (is_tidy(scheme) && runs(scheme).all(is_chosen)).then_some(kept)
}

/// A URL's path for as long as it is made of listed words.
pub fn url_path(path: &str) -> String {
    let is_kept = |piece: &&str| {
        let is_version = |run: &str| run.starts_with('v') && run.len() <= 3 || is_api_version(run);
        is_tidy(piece) && runs(piece).all(|run| is_listed(run) || is_version(run))
    };
    let bare = path.split(['?', '#']).next().unwrap_or(path);
    let kept: String = bare.split_inclusive('/').take_while(is_kept).collect();
    if kept.len() < path.len() {
        kept + HIDDEN
    } else {
        kept
    }
}

/// An IP address, or a host name with a port or a domain.
fn is_endpoint(word: &str) -> bool {
    const LONGEST_RUN: usize = 20;
    if word.parse::<IpAddr>().is_ok() || word.parse::<SocketAddr>().is_ok() {
        return true;
    }
    let with_port = word.rsplit_once(':');
    let host = match with_port {
        Some((host, port)) if is_number(port) && port.parse::<u16>().is_ok() => host,
        None if word.matches('.').count() > 1 && word.rsplit('.').next().is_some_and(is_listed) => {
            word
        }
        _ => return false,
    };
    // Clouds and controllers generate parts of host names.
    let is_label = |run: &str| run.len() <= LONGEST_RUN && !run.contains(char::is_uppercase);
    (host.is_empty() || host.contains(char::is_alphabetic))
        && is_tidy(host)
        && !host.contains([':', '/', '@'])
        && runs(host).all(|run| run.is_ascii() && is_label(run) || is_chosen(run))
}

fn is_path(word: &str) -> bool {
    let is_rooted = ["/", "./", "../", "~/"]
        .iter()
        .any(|it| word.starts_with(it))
        || word.get(1..3) == Some(":\\");
    let file = word.split(':').next().unwrap_or(word);
    let extension = file.rsplit_once('.').map_or("", |(_, end)| end);
    is_rooted || (2..=6).contains(&extension.len()) && is_listed(extension)
}

/// `250ms`, `1.5Gi`, `1h30m`, `1000000-byte`
fn is_amount(word: &str) -> bool {
    let is_figure = |c: char| c.is_ascii_digit() || c == '.';
    let mut units = word.split(is_figure).filter(|unit| !unit.is_empty());
    word.starts_with(|c: char| c.is_ascii_digit())
        && !word.ends_with(is_figure)
        && word.len() <= 16
        && units.all(|unit| words::is_unit(unit.trim_start_matches('-')))
}

/// A code in hexadecimal, as Windows and drivers give them.
fn is_status(word: &str) -> bool {
    let digits = word.strip_prefix("0x").filter(|digits| digits.len() <= 8);
    digits.is_some_and(|digits| u32::from_str_radix(digits, 16).is_ok())
}

fn is_version(word: &str) -> bool {
    let parts: Vec<_> = word.trim_start_matches('v').split('.').collect();
    (parts.len() > 1 || word.starts_with('v'))
        && parts.len() <= 3
        && parts.iter().all(|part| is_number(part) && part.len() <= 2)
}

fn is_variable(word: &str) -> bool {
    let name = word.replace(REDACTED, "X");
    (name.contains('_') || name.starts_with('$'))
        && name.contains(char::is_uppercase)
        && !name.contains(|c: char| c.is_lowercase() || "-./\\:+~".contains(c))
}

/// A single dash can have a value right behind its letter.
fn is_flag(word: &str) -> bool {
    match word.strip_prefix('-') {
        Some(rest) if rest.starts_with('-') => !rest.contains(char::is_uppercase),
        Some(rest) => rest.len() == 1 || runs(rest).all(is_listed),
        None => false,
    }
}

/// An exception's type, a path in code, or a type whose name is all listed words.
fn is_type(word: &str) -> bool {
    let last = runs(word).last().unwrap_or_default();
    let is_class = last.starts_with(char::is_uppercase) && last.contains(char::is_lowercase);
    word.contains("::")
        || is_class && ["Error", "Exception"].iter().any(|it| last.ends_with(it))
        || is_class && humps(last).count() > 1 && is_wording(last)
}

/// A package or a setting. With one dot it could be a person's name.
fn is_dotted(word: &str) -> bool {
    word.matches('.').count() > 1 && word.starts_with(char::is_alphabetic)
}

/// Whether it is a listed word, or several joined as in `read-only`, `I/O` and `maxRetries`.
pub fn is_wording(word: &str) -> bool {
    if is_listed(word) {
        return true;
    }
    let parts = runs(word).flat_map(|run| match is_listed(run) {
        true => vec![run],
        false => humps(run).collect(),
    });
    let parts: Vec<_> = parts.collect();
    let is_small = |part: &&str| part.len() == 1 || is_number(part) && part.len() == 2;
    let is_word = |part: &&str| part.len() > 1 && is_listed(part) && !words::is_about_secrets(part);
    is_tidy(word)
        && parts.iter().all(|part| is_word(part) || is_small(part))
        && parts.iter().filter(|part| !is_word(part)).count() <= 2
}

/// A name from code, such as `max_replay_lag`, that ends in a listed word.
pub fn is_identifier(word: &str) -> bool {
    let parts: Vec<_> = runs(word).flat_map(humps).collect();
    let is_word = |last: &&str| last.len() > 2 && is_listed(last);
    parts.len() > 1
        && parts.last().is_some_and(is_word)
        && word
            .chars()
            .all(|c| c.is_alphanumeric() || "_.".contains(c))
        && runs(word).all(is_chosen)
        && !parts.iter().any(|part| words::is_about_secrets(part))
}

/// Whether the value is plainly no secret: a listed word, a small number or a specific.
pub fn is_harmless(value: &str) -> bool {
    is_wording(value)
        || is_number(value) && is_chosen(value)
        || specific(value).as_deref() == Some(value)
}
