//! What a program that is still running keeps complaining about, or waits for.

use std::collections::HashMap;

use jiff::Timestamp;

use super::{
    Options, allowed, block,
    describe::Describer,
    framing,
    gist::gist,
    markers::Marker,
    record::{LogRecord, Severity},
    rules::{Rank, Scope},
    target::TargetKind,
    text::{cut, is_binary, shape},
};
use crate::api::{Confidence, Finding, MAX_EVIDENCE_BYTES, Reason, Target};

/// How often something must be said to be a refrain.
const REPEATS: usize = 3;
const MAX_WAIT_BYTES: usize = 160;

#[rustfmt::skip]
const WAITS: &[&str] = &[
    "waiting", "wait for", "not ready", "not yet", "not up", "not available", "unavailable",
    "not reachable", "no response", "sleeping", "retrying", "trying again",
];
/// A served request, often a probe's, says nothing of what failed before.
const REQUESTS: &[&str] = &[
    " http/",
    "get /",
    "post /",
    "status=200",
    " 200 ok",
    "request finished",
];

/// All its text is redacted.
#[derive(Clone, Debug, Default)]
pub struct LiveReading {
    /// An error that repeats, with no success after it. `Unknown` where no rule names its cause.
    pub complaint: Option<Complaint>,
    /// What the program last said that it waits for, if it has not moved on since.
    pub wait: Option<Wait>,
    /// Whether the complaint or the wait is all that the program does any more.
    pub is_stalled: bool,
    pub is_empty: bool,
    /// When it last said something new.
    pub progressed_at: Option<Timestamp>,
    pub last_line_at: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct Complaint {
    pub finding: Finding,
    pub times: usize,
    pub last_at: Option<Timestamp>,
}

#[derive(Clone, Debug)]
pub struct Wait {
    /// What the allow-list passes of the line.
    pub words: String,
    pub line: String,
    pub endpoint: Option<Target>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tone {
    Complaint,
    Wait,
    Success,
    Request,
    /// Ordinary output that is said again and again.
    Refrain,
    Progress,
}

struct Said<'a> {
    record: LogRecord<'a>,
    line: usize,
    tone: Tone,
}

impl Said<'_> {
    fn names_a_cause(&self) -> bool {
        let record = &self.record;
        record.policy_match.is_some()
            || record.exception.is_some()
            || record.rank() > Some(Rank::Vague)
    }
}

pub fn read_live(log: &[u8], options: &Options) -> LiveReading {
    let text = String::from_utf8_lossy(log);
    let framed = framing::lines(&text);
    let all = framing::texts(&framed);
    let lines = block::recent(if is_binary(&text) { &[] } else { &all });
    let time_of = |said: &Said| framed.get(all.len() - lines.len() + said.line)?.arrived;
    let said = hear(lines, options, &Scope::of(options.image, &all));
    let since_success = said.rsplit(|it| it.tone == Tone::Success).next();
    let since_success = since_success.unwrap_or_default();
    let moves_on = |it: &&Said| matches!(it.tone, Tone::Progress | Tone::Success);
    let progress = said.iter().rfind(moves_on);
    let is_since_progress = |it: &&Said| progress.is_none_or(|last| last.line < it.line);

    let describer = Describer::new(lines, options.redactor);
    let repeats = refrain(since_success, lines);
    let complaint = repeats.last().and_then(|last| {
        Some(Complaint {
            finding: describe(last, since_success, &describer, options)?,
            times: repeats.len(),
            last_at: time_of(last),
        })
    });
    let waits = said.iter().filter(is_since_progress);
    let wait = waits.rev().filter(|it| speaks_of(lines[it.line], WAITS));
    // "Sleeping for 2s" follows the line that says what for.
    let wait = wait
        .take(REPEATS)
        .min_by_key(|it| !speaks_of(lines[it.line], &["waiting", "wait for"]));
    let wait = wait.map(|it| {
        let redactor = options.redactor.having_read(lines.iter().copied());
        let line = redactor.clean(lines[it.line]);
        Wait {
            words: cut(&allowed(&gist(&line), &[]), MAX_WAIT_BYTES),
            line: cut(line.trim(), MAX_EVIDENCE_BYTES),
            endpoint: (TargetKind::Address.find(&gist(&line), 0))
                .and_then(|it| TargetKind::Address.target(&it)),
        }
    });
    let unanswered = repeats.iter().copied().filter(is_since_progress);
    LiveReading {
        is_stalled: wait.is_some() || unanswered.filter(|it| it.names_a_cause()).count() >= REPEATS,
        complaint,
        wait,
        is_empty: all.is_empty(),
        progressed_at: progress.and_then(time_of),
        last_line_at: framed.last().and_then(|it| it.arrived),
    }
}

fn speaks_of(line: &str, phrases: &[&str]) -> bool {
    let lower = line.to_ascii_lowercase();
    phrases.iter().any(|it| lower.contains(it))
}

fn hear<'a>(lines: &[&'a str], options: &Options, scope: &Scope) -> Vec<Said<'a>> {
    let blocks = block::blocks(lines);
    let gists = Vec::from_iter(blocks.iter().map(|it| gist(lines[it.lines.start])));
    let heard = blocks.iter().zip(&gists).map(|(block, words)| {
        let record = LogRecord::read_with(options.rules, lines, block, scope);
        let (line, has) = (block.lines.start, |marker| record.markers.has(marker));
        let tone = if is_complaint(&record) {
            Tone::Complaint
        } else if speaks_of(lines[line], REQUESTS) {
            Tone::Request
        // A share that is done is progress, whatever is being waited for.
        } else if speaks_of(words, WAITS) && !words.contains('%') {
            Tone::Wait
        } else if has(Marker::Recovered) && !has(Marker::Failure) {
            Tone::Success
        } else if gists.iter().filter(|it| *it == words).count() > 1 || is_a_count(words) {
            Tone::Refrain
        } else {
            Tone::Progress
        };
        Said { record, line, tone }
    });
    heard.collect()
}

/// What a loop prints of its own rounds.
fn is_a_count(words: &str) -> bool {
    words.split(' ').count() <= 4 && speaks_of(words, &["attempt", "try "])
}

fn is_complaint(record: &LogRecord) -> bool {
    use Reason::*;
    // Programs warn of missing files, settings and rights all the time, and carry on.
    let is_vital = record.rank() > Some(Rank::Weak)
        && !matches!(
            record.reason(),
            Some(FileNotFound | PermissionDenied | InvalidConfig)
        );
    record.severity >= Severity::Error
        || record.severity == Severity::Warning && (is_vital || record.policy_match.is_some())
}

/// The occurrences of the most telling complaint that is still being made.
fn refrain<'s, 'a>(said: &'s [Said<'a>], lines: &[&str]) -> Vec<&'s Said<'a>> {
    let mut alike = HashMap::<_, Vec<&Said>>::new();
    for it in said.iter().filter(|it| it.tone == Tone::Complaint) {
        let rule = it
            .record
            .matched
            .as_ref()
            .map(|it| it.kind.id)
            .filter(|_| it.names_a_cause());
        let key = match it.record.policy_match {
            Some(matched) => (None, matched.index as u64),
            None => (
                rule,
                rule.map_or_else(|| shape(&gist(lines[it.line])), |_| 0),
            ),
        };
        alike.entry(key).or_default().push(it);
    }
    let output_between = |from: usize, to: usize| {
        let between = said.iter().filter(|it| from < it.line && it.line < to);
        between.filter(|it| it.tone != Tone::Request).count()
    };
    let lasts = |repeats: &Vec<&Said>| {
        let pauses = repeats.windows(2);
        let longest = pauses
            .map(|it| output_between(it[0].line, it[1].line))
            .max();
        let Some(last) = repeats.last() else {
            return false;
        };
        let since = output_between(last.line, usize::MAX);
        // A process can outlive the thread that it was started for.
        let are_last_words = last.record.severity >= Severity::Uncaught && since == 0;
        are_last_words || repeats.len() >= REPEATS && since <= 2 * longest.unwrap_or(0) + REPEATS
    };
    let weight = |repeats: &Vec<&Said>| {
        let last = repeats.last()?;
        let record = &last.record;
        let is_firm = record.rank() > Some(Rank::Vague);
        let is_error = record.severity >= Severity::Error;
        let kind = (record.policy_match.is_some(), is_firm, last.names_a_cause());
        Some((kind, is_error, repeats.len(), last.line))
    };
    let best = alike.into_values().filter(lasts).max_by_key(weight);
    best.unwrap_or_default()
}

fn describe(
    last: &Said,
    said: &[Said],
    describer: &Describer,
    options: &Options,
) -> Option<Finding> {
    let record = &last.record;
    if let Some(matched) = record.policy_match {
        return Some(describer.rule(options.rules.get(matched.index)?, matched.line));
    }
    if !last.names_a_cause() {
        let mut unknown = describer.unknown("An error repeats in its log", Some(record), None);
        unknown.evidence.truncate(1);
        return Some(unknown);
    }
    let others = said.iter().rev().filter(|it| it.tone == Tone::Complaint);
    let others = Vec::from_iter(others.map(|it| &it.record));
    let confidence = match record.severity >= Severity::Error && record.rank() > Some(Rank::Weak) {
        true => Confidence::High,
        false => Confidence::Medium,
    };
    Some(describer.record(record, &others, confidence)?.0)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::logs::Redactor;

    const REFUSED: &str = "ERROR dial tcp db:5432: connect: connection refused\n";
    const PROBE: &str = "10.0.0.1 - - \"GET /livez HTTP/1.1\" 200 2\n";

    fn read(log: &str) -> LiveReading {
        let options = Options {
            image: None,
            exit_code: None,
            ended_at: None,
            rules: &[],
            redactor: &Redactor::default(),
        };
        read_live(log.as_bytes(), &options)
    }

    fn numbered(lines: &str) -> String {
        String::from_iter((1..9).map(|number| lines.replace('#', &number.to_string())))
    }

    #[test]
    fn a_complaint_repeats_and_is_not_followed_by_success() {
        let failed = Some(Reason::ConnectionFailed);
        let died = "Traceback (most recent call last):\n  File \"app.py\", line 3, in run\n    x()\nKeyError: 'a'\n";
        for (log, expected) in [
            (REFUSED.repeat(3), failed.clone()),
            (
                format!("listening on :80\n{}", REFUSED.repeat(3)),
                failed.clone(),
            ),
            (
                format!("{REFUSED}{PROBE}").repeat(3) + &PROBE.repeat(20),
                failed.clone(),
            ),
            (
                numbered(&format!("{REFUSED}ERROR sync # went sour\n")),
                failed,
            ),
            (numbered("ERROR sync # went sour\n"), Some(Reason::Unknown)),
            (died.to_owned(), Some(Reason::UnhandledError)),
            (REFUSED.repeat(2), None),
            (REFUSED.repeat(9) + "INFO connected to db\n", None),
            (REFUSED.repeat(9) + &numbered("INFO loaded shard #\n"), None),
            (
                "WARN open /etc/extra.conf: no such file or directory\n".repeat(9),
                None,
            ),
            (String::new(), None),
            ("\u{1}\u{2}\u{3}".repeat(99), None),
        ] {
            let found = read(&log).complaint.map(|it| it.finding.reason);
            assert_eq!(found, expected, "{log}");
        }
    }

    #[test]
    fn waiting_is_told_from_progress() {
        for (log, is_stalled) in [
            ("waiting for db:5432\n".to_owned(), true),
            (
                numbered("Attempt #\ndb:5432 - no response\nchecking db\n"),
                true,
            ),
            (REFUSED.repeat(3), true),
            (
                format!("waiting for db\n{}", numbered("migrated batch #\n")),
                false,
            ),
            (numbered(&format!("migrated batch #\n{REFUSED}")), false),
            (numbered("waiting for the copy: #0% done\n"), false),
            (numbered("ERROR row # went sour\n"), false),
            ("still migrating\n".repeat(9), false),
        ] {
            assert_eq!(read(&log).is_stalled, is_stalled, "{log}");
        }
    }

    #[test]
    fn a_wait_names_its_object_and_no_secret() {
        let log = "waiting for db:5432 with password=hunter2hunter2 zqxjk\nsleeping\n".repeat(2);
        let wait = read(&log).wait.unwrap();
        assert!(wait.words.starts_with("waiting for db:5432"), "{wait:?}");
        assert!(!wait.words.contains("zqxjk") && !format!("{wait:?}").contains("hunter2"));
    }
}
