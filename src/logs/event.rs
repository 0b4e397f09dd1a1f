//! What one entry of a log says, and how grave it is.

use std::{borrow::Cow, ops::Range};

use super::{
    Rule,
    cues::{Cue, Cues},
    entry::{self, Entry},
    framing, json,
    record::{self, Level},
    signatures::{self, Rank, Signature},
    text::head,
    trace::{Fate, Trace},
};
use crate::api::{Frame, Reason};

/// Of a longer message only the two ends are read.
const MAX_MESSAGE_BYTES: usize = 8 * 1024;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

/// A signature's match in one of an event's messages.
#[derive(Clone, Debug)]
pub struct Clue {
    pub signature: &'static Signature,
    pub message: usize,
    pub span: Range<usize>,
}

/// The first of a policy's rules that matches one of an event's lines.
#[derive(Clone, Copy, Debug)]
pub struct RuleMatch {
    /// Its place in the policy.
    pub index: usize,
    pub line: usize,
}

#[derive(Debug)]
pub struct Event<'a> {
    pub severity: Severity,
    pub cues: Cues,
    /// From the outermost error to the root cause. Never empty if there is a clue or an exception.
    pub messages: Vec<Message<'a>>,
    pub clue: Option<Clue>,
    /// The matches in its other messages.
    pub lesser_clues: Vec<Clue>,
    /// The message that stands for an exception or panic.
    pub exception: Option<usize>,
    pub runtime: Option<&'static str>,
    pub frames: Vec<Frame>,
    /// Whether a logger wrote it.
    pub is_record: bool,
    pub clock: Option<u32>,
    pub rule: Option<RuleMatch>,
}

impl<'a> Event<'a> {
    pub fn read(lines: &[&'a str], entry: &Entry) -> Self {
        let first = lines[entry.lines.start];
        let mut event = Self {
            severity: Severity::Routine,
            cues: Cues::default(),
            messages: Vec::new(),
            clue: None,
            lesser_clues: Vec::new(),
            exception: None,
            runtime: None,
            frames: Vec::new(),
            is_record: record::is_record(first),
            clock: record::clock(first),
            rule: None,
        };
        let level = match &entry.trace {
            Some(trace) => {
                event.add_entry(entry, |at| (at, unescape(lines[at])));
                level_of_trace(lines, trace)
            }
            None => event.add_text(lines, entry),
        };
        event.is_record |= level.is_some();
        event.find_clue(level);
        event.read_frames();
        event.severity = event.judge(level, entry.trace.as_ref().map(|trace| trace.fate));
        event
    }

    /// Like [`Self::read`], but a line that one of `rules` matches is never routine.
    pub fn read_with(rules: &[Rule], lines: &[&'a str], entry: &Entry) -> Self {
        let mut event = Self::read(lines, entry);
        event.rule = rules.iter().enumerate().find_map(|(index, rule)| {
            let line = (entry.lines.clone()).rfind(|&at| rule.pattern.is_match(lines[at]))?;
            Some(RuleMatch { index, line })
        });
        if event.rule.is_some() && event.severity == Severity::Routine {
            let is_calm = event.cues.has(Cue::Tolerated)
                || record::level(lines[entry.lines.start]).is_some_and(|it| it < Level::Error);
            event.severity = if is_calm {
                Severity::Warning
            } else {
                Severity::Error
            };
        }
        event
    }

    pub fn rank(&self) -> Option<Rank> {
        self.clue.as_ref().map(|clue| clue.signature.rank)
    }

    pub fn reason(&self) -> Option<&'static Reason> {
        self.clue.as_ref().map(|clue| &clue.signature.reason)
    }

    pub fn signature_id(&self) -> Option<&'static str> {
        self.clue.as_ref().map(|clue| clue.signature.id)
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

    /// The words that gave `clue`.
    pub fn words(&self, clue: &Clue) -> &str {
        self.messages[clue.message]
            .text
            .get(clue.span.clone())
            .unwrap_or_default()
    }

    fn add_text(&mut self, lines: &[&'a str], entry: &Entry) -> Option<Level> {
        let (at, first) = (entry.lines.start, lines[entry.lines.start]);
        let Some(record) = json::parse(first) else {
            self.add_entry(entry, |at| (at, unescape(lines[at])));
            // Indented JSON has its level on a line of its own.
            let searched = if first.trim_ascii() == "{" {
                entry.lines.len()
            } else {
                1
            };
            return lines[at..at + searched]
                .iter()
                .find_map(|line| record::level(line));
        };
        for text in [record.text, record.fields]
            .into_iter()
            .filter(|text| !text.is_empty())
        {
            self.add_message(at, text.into());
        }
        for block in &record.blocks {
            let framed = framing::lines(block);
            let inner = framing::texts(&framed);
            for entry in entry::entries(&inner) {
                self.add_entry(&entry, |index| (at, inner[index].to_owned().into()));
            }
        }
        record.level
    }

    /// `source` gives the log's line and the text for each of the entry's lines.
    fn add_entry(&mut self, entry: &Entry, source: impl Fn(usize) -> (usize, Cow<'a, str>)) {
        for at in entry.messages() {
            if let Some(trace) = entry
                .trace
                .as_ref()
                .filter(|trace| trace.headline == Some(at))
            {
                self.exception = (trace.fate != Fate::Complained).then_some(self.messages.len());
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
    fn find_clue(&mut self, level: Option<Level>) {
        for (index, message) in self.messages.iter().enumerate() {
            if self.cues.has(Cue::Guesses) {
                break;
            }
            let lower = message.text.to_ascii_lowercase();
            self.cues = self.cues.with(&lower);
            if level == Some(Level::Info) && !self.cues.has(Cue::Failure) && !lower.contains("lead")
            {
                continue;
            }
            let Some((signature, span)) = signatures::best_match(&message.text, &lower) else {
                continue;
            };
            let found = Clue {
                signature,
                message: index,
                span,
            };
            // A repeat of the same words lower down is a detail, such as an error's `code`.
            let is_better = self.clue.as_ref().is_none_or(|best| {
                // Python finds a setting missing by catching a `KeyError`, and then says so.
                let is_handled = self.runtime == Some("python")
                    && signature.reason == Reason::UnhandledError
                    && best.signature.rank == Rank::Vague;
                signature.rank >= best.signature.rank
                    && signature.id != best.signature.id
                    && !is_handled
            });
            let lesser = if is_better {
                self.clue.replace(found)
            } else {
                Some(found)
            };
            self.lesser_clues.extend(lesser);
        }
    }

    fn judge(&self, level: Option<Level>, fate: Option<Fate>) -> Severity {
        let has = |cue| self.cues.has(cue);
        let is_firm = self.rank() > Some(Rank::Vague);
        let says_fatal = has(Cue::Fatal) && !has(Cue::Retrying);
        if fate == Some(Fate::Died) {
            return Severity::Crash;
        }
        let is_tolerated = has(Cue::Tolerated) && !says_fatal && level != Some(Level::Fatal);
        // An exception's text may quote anything.
        let is_bare_exception = self.exception.is_some() && !self.is_record;
        if (is_tolerated || has(Cue::Harmless)) && !is_bare_exception {
            return Severity::Routine;
        }
        if self.rank() == Some(Rank::Conclusive) {
            return Severity::Fatal;
        }
        match level {
            // It was fatal to the tool, which says nothing of the script that ran it.
            Some(Level::Fatal) if self.is_a_tools() => Severity::Error,
            Some(Level::Fatal) if !has(Cue::Retrying) => Severity::Fatal,
            Some(Level::Error) | None if says_fatal => Severity::Fatal,
            Some(Level::Fatal | Level::Error) => Severity::Error,
            Some(_) if says_fatal && has(Cue::Failure) => Severity::Error,
            Some(Level::Warning) => Severity::Warning,
            Some(Level::Info) if is_firm => Severity::Warning,
            Some(Level::Info) => Severity::Routine,
            None if self.exception.is_some() => Severity::Uncaught,
            None if has(Cue::Retrying) && !has(Cue::Failure) && self.clue.is_some() => {
                Severity::Warning
            }
            None if is_firm || has(Cue::Failure) || fate == Some(Fate::Complained) => {
                Severity::Error
            }
            None => Severity::Routine,
        }
    }
}

/// A logger prints a caught exception right under its record.
fn level_of_trace(lines: &[&str], trace: &Trace) -> Option<Level> {
    let first = lines[trace.lines.start];
    if record::is_record(first) {
        return record::level(first).filter(|&level| level > Level::Info);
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
    let cues = Cues::default().with(&head(above, MAX_MESSAGE_BYTES).to_ascii_lowercase());
    let is_introduced = above.contains("Exception in ") || above.starts_with("log4j:");
    if cues.has(Cue::Harmless) && trace.fate == Fate::Unsure && is_introduced {
        return Some(Level::Info);
    }
    // Elsewhere a trace under a warning is more often the program's death than the warning's detail.
    let warns_with_traces = matches!(trace.runtime, Some("jvm" | "dotnet"));
    let least = if warns_with_traces {
        Level::Warning
    } else {
        Level::Error
    };
    let is_logged = record::is_record(above) && trace.fate == Fate::Unsure;
    let level = record::level(above).filter(|&level| is_logged && level >= least)?;
    Some(match cues.has(Cue::Fatal) && !cues.has(Cue::Retrying) {
        true if level == Level::Warning => Level::Error,
        true => Level::Fatal,
        false => level,
    })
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
