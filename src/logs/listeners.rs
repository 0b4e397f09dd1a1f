//! The ports that a program says it listens on.

use std::sync::LazyLock;

use regex::Regex;

use super::text::{built_in_regex, head};

const MAX_LISTENERS: usize = 8;
const MAX_LINE_BYTES: usize = 1024;
const LOOPBACK: [&str; 4] = ["127.0.0.1", "localhost", "[::1]", "\"::1\""];
const FAILURES: [&str; 7] = [
    "fail",
    "error",
    "unable",
    "could not",
    "cannot",
    "not ",
    "wait",
];

/// A verb of serving, then `port 80` or a local address. Any other host is somebody else's.
static ANNOUNCEMENT: LazyLock<Regex> = LazyLock::new(|| {
    built_in_regex(concat!(
        r"(?-u)\b(?:listen|serving|(?:running|started|starting|bound)[ a-z]{0,30} (?:on|at)\b)[ -~]{0,60}?",
        r#"(?:\bports?(?:\(s\))?[ :="]+|(?:localhost|127\.0\.0\.1|0\.0\.0\.0|\[::1?\]|::|[ ="'*+]):)"#,
        r"([0-9]{2,5})\b",
    ))
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Listener {
    pub port: u16,
    /// Whether every mention of the port has a loopback address.
    pub is_loopback: bool,
}

pub fn listeners(log: &[u8]) -> Vec<Listener> {
    let mut found: Vec<Listener> = Vec::new();
    for line in String::from_utf8_lossy(log).lines() {
        let lower = head(line, MAX_LINE_BYTES).to_ascii_lowercase();
        let port = ANNOUNCEMENT.captures(&lower);
        let port = port.and_then(|it| it.get(1)?.as_str().parse().ok());
        let Some(port) = port.filter(|_| !FAILURES.iter().any(|it| lower.contains(it))) else {
            continue;
        };
        let is_loopback = LOOPBACK.iter().any(|it| lower.contains(it));
        match found.iter().position(|it| it.port == port) {
            Some(known) => found[known].is_loopback &= is_loopback,
            None if found.len() < MAX_LISTENERS => found.push(Listener { port, is_loopback }),
            None => {}
        }
    }
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn servers_announce_their_ports_and_clients_do_not() {
        for (log, expected) in [
            (
                "2026/03/14 07:17:28 listening on :8080",
                Some((8080, false)),
            ),
            (
                "Tomcat started on port(s): 8443 (https)",
                Some((8443, false)),
            ),
            ("Now listening on: http://[::]:5000", Some((5000, false))),
            ("Serving HTTP on 0.0.0.0 port 8000", Some((8000, false))),
            (r#"{"msg":"listening","addr":":9090"}"#, Some((9090, false))),
            (
                "INFO: Uvicorn running on http://127.0.0.1:8000",
                Some((8000, true)),
            ),
            (
                r#"listening on IPv4 address "127.0.0.1", port 5432"#,
                Some((5432, true)),
            ),
            (
                "Running on http://0.0.0.0:80\nRunning on http://127.0.0.1:80",
                Some((80, false)),
            ),
            ("starting consumer of localhost:6379", None),
            ("listening to events from kafka:9092", None),
            ("listener started at 07:17:28", None),
            ("failed to listen on :8080", None),
            ("waiting until db is listening on port 5432", None),
            ("listening on port 99999", None),
        ] {
            let found = listeners(log.as_bytes());
            let found = Vec::from_iter(found.iter().map(|it| (it.port, it.is_loopback)));
            assert_eq!(found, Vec::from_iter(expected), "{log}");
        }
    }
}
