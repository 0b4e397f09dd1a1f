//! The part of a message that says what happened.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;

use super::{header, text::built_in_regex};

/// What runtimes and loggers put between the level and the message.
static PREAMBLE: LazyLock<Regex> = LazyLock::new(|| {
    built_in_regex(concat!(
        r"^(?:(?:(?:[Ff]atal |glibc |Python )?(?:error|ERROR|Error):|what\(\):|panic:|Caused by:|Observed a panic:|Uncaught|",
        r#"Unhandled [Ee]xception[.:]|Exception in thread "[^"]*"|thread '[^']*' panicked at|"#,
        r"---+>?|\[[^\]]{0,80}\]:?|\([0-9]+\) :|\(main\)|[AP]M|-|<[0-9.]+>|[0-9#]+:?|",
        r"[^ ]+: (?:line )?[0-9]+:|[^ ]+:[0-9]+:(?:in [`'][^']*':)?) +)+",
    ))
});

/// A quoted message and its error, among the other fields of logfmt or klog.
static WITH_ERROR: LazyLock<Regex> = LazyLock::new(|| {
    built_in_regex(r#"^"(.*?)"(?: [a-zA-Z_.]+=.*?)? err(?:or)?="(.*?)"(?: [a-zA-Z_.]+=.*)?$"#)
});

/// `message` without headers, source locations and runs of spaces.
pub fn gist(message: &str) -> String {
    let body = header::body(message.trim());
    let start = PREAMBLE.find(body).map_or(0, |preamble| preamble.end());
    let body = &body[start..];
    let has_error = body.starts_with('"') && body.contains(" err");
    let joined = has_error.then(|| WITH_ERROR.replace(body, "$1: $2"));
    let words: Vec<&str> = unquoted(joined.as_deref().unwrap_or(body))
        .split_whitespace()
        .collect();
    words.join(" ")
}

/// A gist whose message is quoted before other fields, without those quotes: they make it a value.
pub fn as_prose(gist: &str) -> Cow<'_, str> {
    static WITH_FIELDS: LazyLock<Regex> =
        LazyLock::new(|| built_in_regex(r#"^"(.*?)"( [a-zA-Z_.]+=)"#));
    WITH_FIELDS.replace(gist, "$1$2")
}

/// logfmt quotes a message, and Rust before 1.73 quoted a panic's and put its place after it.
fn unquoted(text: &str) -> &str {
    let field = text.strip_prefix('"').and_then(|it| it.strip_suffix('"'));
    let panic = text.strip_prefix('\'').and_then(|it| it.rsplit_once("', "));
    let panic = panic.filter(|(_, place)| place.contains(".rs:"));
    (field.filter(|field| !field.contains("=\"")))
        .or(panic.map(|(message, _)| message))
        .unwrap_or(text)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn leaves_only_the_message() {
        for preamble in [
            "fatal error: ",
            "Exception in thread \"main\" ",
            "/entrypoint.sh: line 4:    27 ",
            "/app/cart.rb:12:in `block in add': ",
            "[07:17:28,263: CRITICAL/MainProcess] ",
            "2026/03/14 07:17:28 [emerg] 1#1: ",
            "2026-03-14 07:17:28 ERROR 1 --- [  main] ",
        ] {
            assert_eq!(gist(&format!("{preamble}it  broke")), "it broke");
        }
        for quoted in [
            r#"level=fatal msg="it broke""#,
            "thread 'main' panicked at 'it broke', src/main.rs:1:2",
        ] {
            assert_eq!(gist(quoted), "it broke");
        }
        let fields = r#"level=error msg="it broke" try=2 err="no "cart"" pod=web"#;
        assert_eq!(gist(fields), r#"it broke: no "cart""#);
    }

    #[test]
    fn a_message_before_fields_is_prose() {
        let said = gist(r#"level=fatal msg="no "cart" here" subsys=shop path="/a b""#);
        assert_eq!(as_prose(&said), r#"no "cart" here subsys=shop path="/a b""#);
        assert_eq!(as_prose(r#""cart" is odd"#), r#""cart" is odd"#);
    }
}
