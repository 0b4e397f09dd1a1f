//! Causes that show in where an exception was thrown, and not in its words.

use super::{
    record::{LogRecord, RuleMatch},
    rules::{self, Kind, Rank, kinds},
    trace::LAUNCHER,
};
use crate::api::{Frame, Reason};

impl LogRecord<'_> {
    pub(super) fn read_frames(&mut self) {
        self.blame_the_command();
        if self.exception.is_some() && self.rank() <= Some(Rank::Guess) {
            self.matched = self.match_in_frames();
        }
        self.blame_the_library();
    }

    /// The file that a launcher can't find is a command.
    fn blame_the_command(&mut self) {
        let was_launching = self
            .frames
            .first()
            .is_some_and(|it| it.function == LAUNCHER);
        self.frames.retain(|it| it.function != LAUNCHER);
        if let Some(matched) = &mut self.matched
            && was_launching
            && matched.kind.reason == Reason::FileNotFound
        {
            (matched.kind, matched.rank) = (&kinds::NO_SUCH_COMMAND, kinds::NO_SUCH_COMMAND.rank);
        }
    }

    /// Some libraries answer a fault outside the program by crashing in their own code.
    fn blame_the_library(&mut self) {
        let is_bug = matches!(
            self.reason(),
            None | Some(Reason::UnhandledError | Reason::NativeCrash)
        );
        let innermost = self.frames.first().filter(|_| is_bug);
        if let Some(rule) = innermost.and_then(|frame| rules::for_frame(&frame.function)) {
            self.matched = self
                .exception_as(rule.id, rule.kind)
                .or(self.matched.take());
        }
    }

    fn exception_as(&self, rule: &'static str, kind: &'static Kind) -> Option<RuleMatch> {
        Some(RuleMatch {
            rule,
            kind,
            rank: kind.rank,
            message: self.exception?,
            span: 0..0,
        })
    }

    /// An exception thrown while reading settings, migrating or connecting is about that step.
    fn match_in_frames(&self) -> Option<RuleMatch> {
        const NEAREST_FRAMES: usize = 2;
        let nearest = || self.frames.iter().take(NEAREST_FRAMES);
        // Some entry points throw a demand where another program would print it and exit.
        let is_demand = self.matched.as_ref().is_some_and(|matched| {
            // Elsewhere than in Go, "invalid" is as often said of data.
            let is_loose =
                self.words(matched).eq_ignore_ascii_case("invalid") && self.runtime != Some("go");
            matched.kind.reason == Reason::InvalidConfig
                && !is_loose
                && self.frames.first().is_some_and(is_entry_point)
        });
        let step = if is_demand || nearest().any(handles_settings) {
            &kinds::CONFIG_STEP
        } else if nearest().any(migrates) {
            &kinds::MIGRATION_STEP
        } else {
            nearest().any(connects).then_some(&kinds::CONNECT_STEP)?
        };
        self.exception_as("frames", step)
    }
}

/// Whether `frame` is named as code that reads or checks settings.
fn handles_settings(frame: &Frame) -> bool {
    const WORDS: &[&str] = &[
        "config",
        "settings",
        "getenv",
        "parse_args",
        "parseargs",
        "parseflags",
    ];
    // A Rust panic without a backtrace has only a file, which may be any library's `config.rs`.
    let is_a_librarys = frame.function.contains("/registry/src/");
    !is_a_librarys
        && names(frame).any(|name| {
            let name = name.replace("configure", "");
            WORDS.iter().any(|word| name.contains(word)) || name.starts_with("env.")
        })
}

fn migrates(frame: &Frame) -> bool {
    names(frame).any(|name| name.contains("migrat"))
}

fn connects(frame: &Frame) -> bool {
    const NAMES: &[&str] = &[
        "connect",
        "connectasync",
        "dial",
        "getconnection",
        "openconnection",
        "newconnection",
        "createconnection",
        "handshake",
    ];
    let function = names(frame).next().unwrap_or_default();
    NAMES.contains(&function.replace('_', "").as_str())
}

/// The names of a frame's function, its class or package, and its file, in lower case.
fn names(frame: &Frame) -> impl Iterator<Item = String> {
    let file = frame
        .file
        .as_deref()
        .and_then(|file| file.rsplit('/').next());
    let names = frame.function.rsplit(['.', '/']).take(2).chain(file);
    names.map(str::to_ascii_lowercase)
}

/// Whether `frame` is where a program starts, and so where it checks what it was given.
fn is_entry_point(frame: &Frame) -> bool {
    let name = frame.function.rsplit('.').next().unwrap_or_default();
    ["main", "Main", "<Main>$", "<module>"].contains(&name)
        || frame.function.ends_with("cmd.Execute")
}
