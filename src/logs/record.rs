//! What one block of a log says, and how grave it is.

use std::{borrow::Cow, ops::Range};

use super::{
    PolicyRule,
    block::{self, Block},
    framing,
    header::{self, Level},
    json,
    markers::{Marker, Markers},
    rules::{self, Found, Kind, Rank, Scope, kinds},
    text::head,
    trace::{Trace, TraceOutcome},
};
use crate::api::{Frame, Reason};

/// Of a longer message only the two ends are read.
const MAX_MESSAGE_BYTES: usize = 8 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub enum Severity {
    Routine,
    Warning,
    Error,
    /// A trace that no logger seems to have caught.
    Uncaught,
    /// The program says that it can't go on.
    Fatal,
    /// The runtime's report of the process's death.
    Crash,
}

#[derive(Debug)]
pub struct Message<'a> {
    /// The line of the log that holds it.
    pub line: usize,
    /// Its text, without JSON's or logfmt's escapes.
    pub text: Cow<'a, str>,
}

/// A rule's match in one of a record's messages.
#[derive(Clone, Debug)]
pub struct RuleMatch {
    /// The rule's id.
    pub rule: &'static str,
    pub kind: &'static Kind,
    pub rank: Rank,
    pub message: usize,
    pub span: Range<usize>,
}

/// The first of a policy's rules that matches one of a record's lines.
#[derive(Clone, Copy, Debug)]
pub struct PolicyMatch {
    /// Its place in the policy.
    pub index: usize,
    pub line: usize,
}

#[derive(Debug)]
pub struct LogRecord<'a> {
    pub severity: Severity,
    pub markers: Markers,
    /// From the outermost error to the root cause. Never empty if there is a match or an exception.
    pub messages: Vec<Message<'a>>,
    pub matched: Option<RuleMatch>,
    /// The matches in its other messages.
    pub lesser_matches: Vec<RuleMatch>,
    /// The rule by which its words, though they may sound like a cause, name none.
    pub causeless: Option<&'static str>,
    /// The message that stands for an exception or panic.
    pub exception: Option<usize>,
    pub runtime: Option<&'static str>,
    pub frames: Vec<Frame>,
    /// Whether a logger wrote it.
    pub has_header: bool,
    pub clock: Option<u32>,
    pub policy_match: Option<PolicyMatch>,
}

impl<'a> LogRecord<'a> {
    pub fn read(lines: &[&'a str], block: &Block, scope: &Scope) -> Self {
        let first = lines[block.lines.start];
        let mut record = Self {
            severity: Severity::Routine,
            markers: Markers::default(),
            messages: Vec::new(),
            matched: None,
            lesser_matches: Vec::new(),
            causeless: None,
            exception: None,
            runtime: None,
            frames: Vec::new(),
            has_header: header::has_header(first),
            clock: header::clock(first),
            policy_match: None,
        };
        let level = match &block.trace {
            Some(trace) => {
                record.add_block(block, |at| (at, unescape(lines[at])));
                level_of_trace(lines, trace, scope)
            }
            None => record.add_text(lines, block),
        };
        record.has_header |= level.is_some();
        record.find_match(level, scope);
        record.read_frames();
        record.severity = record.judge(level, block.trace.as_ref().map(|trace| trace.outcome));
        let causeless = record
            .matched
            .take_if(|it| it.kind.reason == Reason::Unknown);
        record.causeless = causeless.map(|it| it.rule);
        record
    }

    /// Like [`Self::read`], but a line that one of `rules` matches is never routine.
    pub fn read_with(
        rules: &[PolicyRule],
        lines: &[&'a str],
        block: &Block,
        scope: &Scope,
    ) -> Self {
        let mut record = Self::read(lines, block, scope);
        record.policy_match = rules.iter().enumerate().find_map(|(index, rule)| {
            let line = (block.lines.clone()).rfind(|&at| rule.pattern.is_match(lines[at]))?;
            Some(PolicyMatch { index, line })
        });
        if record.policy_match.is_some() && record.severity == Severity::Routine {
            let is_calm = record.markers.has(Marker::Tolerated)
                || header::level(lines[block.lines.start]).is_some_and(|it| it < Level::Error);
            record.severity = if is_calm {
                Severity::Warning
            } else {
                Severity::Error
            };
        }
        record
    }

    pub fn rank(&self) -> Option<Rank> {
        self.matched.as_ref().map(|matched| matched.rank)
    }

    pub fn reason(&self) -> Option<&'static Reason> {
        self.matched.as_ref().map(|matched| &matched.kind.reason)
    }

    pub fn is_kind(&self, kind: &Kind) -> bool {
        self.matched.as_ref().is_some_and(|it| it.kind == kind)
    }

    /// Whether one of the commands that scripts are made of wrote it.
    pub fn is_a_tools(&self) -> bool {
        #[rustfmt::skip]
        const TOOLS: &[&str] = &[
            "cat", "chgrp", "chmod", "chown", "cp", "dmesg", "find", "grep", "groupmod", "id", "ln",
            "ls", "mkdir", "modprobe", "mv", "rm", "sed", "stat", "sysctl", "touch", "usermod", "whoami",
        ];
        let said = self
            .messages
            .first()
            .and_then(|it| it.text.split_once(": "));
        said.is_some_and(|(name, rest)| {
            let is_git = name == "fatal" && rest.contains("repository");
            is_git || TOOLS.contains(&name.trim_start_matches("/usr").trim_start_matches("/bin/"))
        })
    }

    /// The words that gave `match`.
    pub fn words(&self, matched: &RuleMatch) -> &str {
        self.messages[matched.message]
            .text
            .get(matched.span.clone())
            .unwrap_or_default()
    }

    fn add_text(&mut self, lines: &[&'a str], block: &Block) -> Option<Level> {
        let (at, first) = (block.lines.start, lines[block.lines.start]);
        let Some(record) = json::parse(first) else {
            self.add_block(block, |at| (at, unescape(lines[at])));
            // Indented JSON has its level on a line of its own.
            let searched = if first.trim_ascii() == "{" {
                block.lines.len()
            } else {
                1
            };
            return lines[at..at + searched]
                .iter()
                .find_map(|line| header::level(line));
        };
        for text in [record.text, record.fields]
            .into_iter()
            .filter(|text| !text.is_empty())
        {
            self.add_message(at, text.into());
        }
        for block in &record.multiline {
            let framed = framing::lines(block);
            let inner = framing::texts(&framed);
            for block in block::blocks(&inner) {
                self.add_block(&block, |index| (at, inner[index].to_owned().into()));
            }
        }
        record.level
    }

    /// `source` gives the log's line and the text for each of the block's lines.
    fn add_block(&mut self, block: &Block, source: impl Fn(usize) -> (usize, Cow<'a, str>)) {
        for at in block.messages() {
            if let Some(trace) = block
                .trace
                .as_ref()
                .filter(|trace| trace.headline == Some(at))
            {
                self.exception =
                    (trace.outcome != TraceOutcome::Complained).then_some(self.messages.len());
                self.runtime = trace.runtime;
                self.frames.clone_from(&trace.frames);
            }
            let (line, text) = source(at);
            self.add_message(line, text);
        }
    }

    fn add_message(&mut self, line: usize, mut text: Cow<'a, str>) {
        if text.len() > MAX_MESSAGE_BYTES {
            text = both_ends(&text).into();
        }
        self.messages.push(Message { line, text });
    }

    /// Takes the match of the highest rank and, of those, the one nearest the root cause.
    fn find_match(&mut self, level: Option<Level>, scope: &Scope) {
        for (index, message) in self.messages.iter().enumerate() {
            if self.markers.has(Marker::Guesses) {
                break;
            }
            let lower = message.text.to_ascii_lowercase();
            self.markers = self.markers.with(&lower, scope);
            if level == Some(Level::Info)
                && !self.markers.has(Marker::Failure)
                && !lower.contains("lead")
            {
                continue;
            }
            let Some(Found { rule, rank, span }) = rules::best_match(&message.text, &lower, scope)
            else {
                continue;
            };
            let found = RuleMatch {
                rule: rule.id,
                kind: rule.kind,
                rank,
                message: index,
                span,
            };
            // A repeat of the same words lower down is a detail, such as an error's `code`.
            let is_better = self.matched.as_ref().is_none_or(|best| {
                // Python finds a setting missing by catching a `KeyError`, and then says so.
                let is_handled = self.runtime == Some("python")
                    && rule.kind.reason == Reason::UnhandledError
                    && best.rank == Rank::Vague;
                rank >= best.rank && rule.kind != best.kind && !is_handled
            });
            let lesser = if is_better {
                self.matched.replace(found)
            } else {
                Some(found)
            };
            self.lesser_matches.extend(lesser);
        }
    }

    fn judge(&self, level: Option<Level>, outcome: Option<TraceOutcome>) -> Severity {
        let has = |marker| self.markers.has(marker);
        let is_firm = self.rank() > Some(Rank::Vague);
        let says_fatal = has(Marker::Fatal) && !has(Marker::Retrying);
        if outcome == Some(TraceOutcome::Died) {
            return Severity::Crash;
        }
        // In "skipping a major version is not supported", the word is part of the cause.
        let is_in_the_cause = |it: &RuleMatch| {
            Markers::of(&self.words(it).to_ascii_lowercase()).has(Marker::Tolerated)
        };
        let is_tolerated = has(Marker::Tolerated)
            && !says_fatal
            && level != Some(Level::Fatal)
            && !self.matched.as_ref().is_some_and(is_in_the_cause);
        // An exception's text may quote anything.
        let is_bare_exception = self.exception.is_some() && !self.has_header;
        if (is_tolerated || has(Marker::Harmless)) && !is_bare_exception {
            return Severity::Routine;
        }
        if self.rank() == Some(Rank::Conclusive) {
            return Severity::Fatal;
        }
        match level {
            // It was fatal to the tool, which says nothing of the script that ran it.
            Some(Level::Fatal) if self.is_a_tools() => Severity::Error,
            Some(Level::Fatal) if !has(Marker::Retrying) => Severity::Fatal,
            Some(Level::Error) | None if says_fatal => Severity::Fatal,
            Some(Level::Fatal | Level::Error) => Severity::Error,
            Some(_) if says_fatal && has(Marker::Failure) => Severity::Error,
            Some(Level::Warning) => Severity::Warning,
            Some(Level::Info) if is_firm => Severity::Warning,
            Some(Level::Info) => Severity::Routine,
            None if self.exception.is_some() => Severity::Uncaught,
            None if has(Marker::Retrying) && !has(Marker::Failure) && self.matched.is_some() => {
                Severity::Warning
            }
            // A complaint about a line of a file may have no word of failure.
            None if self.is_kind(&kinds::CONFIG_LINE) => Severity::Error,
            None if is_firm
                || has(Marker::Failure)
                || outcome == Some(TraceOutcome::Complained) =>
            {
                Severity::Error
            }
            None => Severity::Routine,
        }
    }
}

/// A logger prints a caught exception right under its record.
fn level_of_trace(lines: &[&str], trace: &Trace, scope: &Scope) -> Option<Level> {
    let first = lines[trace.lines.start];
    if header::has_header(first) {
        return header::level(first).filter(|&level| level > Level::Info);
    }
    let above = lines[..trace.lines.start].last()?;
    let is_python = trace.runtime == Some("python");
    if is_python && above.starts_with("Exception i") {
        return Some(if above.contains("ignored") {
            Level::Info
        } else {
            Level::Error
        });
    }
    let lower = head(above, MAX_MESSAGE_BYTES).to_ascii_lowercase();
    let markers = Markers::default().with(&lower, scope);
    let is_introduced = above.contains("Exception in ") || above.starts_with("log4j:");
    if markers.has(Marker::Harmless) && trace.outcome == TraceOutcome::Unsure && is_introduced {
        return Some(Level::Info);
    }
    // Elsewhere a trace under a warning is more often the program's death than the warning's detail.
    let warns_with_traces = matches!(trace.runtime, Some("jvm" | "dotnet"));
    let least = if warns_with_traces {
        Level::Warning
    } else {
        Level::Error
    };
    let is_logged = header::has_header(above) && trace.outcome == TraceOutcome::Unsure;
    let level = header::level(above).filter(|&level| is_logged && level >= least)?;
    Some(
        match markers.has(Marker::Fatal) && !markers.has(Marker::Retrying) {
            true if level == Level::Warning => Level::Error,
            true => Level::Fatal,
            false => level,
        },
    )
}

fn unescape(line: &str) -> Cow<'_, str> {
    if memchr::memchr(b'\\', line.as_bytes()).is_none() {
        return Cow::Borrowed(line);
    }
    let text = line.replace("\\\\\\\"", "\"").replace("\\\"", "\"");
    text.replace("\\n", " ").replace("\\t", " ").into()
}

/// Cuts between words, so as not to leave part of a secret.
fn both_ends(text: &str) -> String {
    let start = &text[..text.floor_char_boundary(MAX_MESSAGE_BYTES / 2)];
    let end = &text[text.ceil_char_boundary(text.len() - MAX_MESSAGE_BYTES / 2)..];
    let start = start.rsplit_once(' ').map_or("", |(start, _)| start);
    let end = end.split_once(' ').map_or("", |(_, end)| end);
    format!("{start} … {end}")
}
