//! Tells output that arrived late from output that shows an error was survived.
//!
//! Standard output is often buffered until the process exits, and the runtime reads each stream from
//! its own pipe and stamps a line as it logs it (containerd, internal/cri/io/logger.go). So lines
//! that were printed before a fatal error can land after it.

use jiff::{SignedDuration, Timestamp};

use super::candidates::SURVIVAL_SECONDS;
use crate::logs::{
    Options,
    block::{self, Block},
    framing::Line,
    header,
    markers::{Marker, Markers},
    phrases::contains_any,
    record::{LogRecord, Severity},
    rules::Scope,
    text::head,
    trace::python_entry_point,
};

/// The most that can be on its way: a full pipe of 64 KiB, and the buffers at both its ends.
pub const IN_FLIGHT_BYTES: usize = 128 * 1024;
/// Without timestamps, only as much as C's buffer holds is taken to be late.
const BUFFER_BYTES: usize = 4096;
const BUFFER_LINES: usize = 100;
/// Late output arrives this soon after the error, plus the time that the runtime needs to log it.
const MOMENT: SignedDuration = SignedDuration::from_millis(250);
const LINE_TIME: SignedDuration = SignedDuration::from_micros(100);
/// After an uncaught exception, exit handlers run before the buffers are flushed.
const EXIT_SECONDS: u32 = 5;
const EXIT_TIME: SignedDuration = SignedDuration::from_secs(EXIT_SECONDS as i64);

/// A log without its late output.
pub struct Late<'a> {
    pub lines: Vec<&'a str>,
    pub proof: Proof,
}

/// What shows that the output was late, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    ExitCode,
    Timestamps,
    /// A traceback from a Python script's top level, where few are caught.
    TopLevelTrace,
    UncaughtTrace,
}

/// What matters here of a block. There can be tens of thousands, so its text isn't kept.
struct Output<'a> {
    severity: Severity,
    markers: Markers,
    is_a_tools: bool,
    block: &'a Block,
    line: &'a Line<'a>,
    /// Its first line or, for a trace that a logger printed, the record above it.
    heading: &'a Line<'a>,
}

/// What the runtime's timestamps say about the time from a line to the end.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Timing {
    Unstamped,
    Moments,
    Longer,
}

/// Whether the process failed, as opposed to finishing or being killed.
fn has_failed(exit_code: Option<i32>) -> bool {
    exit_code.is_some_and(|code| !matches!(code, 0 | 129 | 130 | 137 | 143))
}

/// False if the process is known to have lived on after its last line.
pub fn ends_soon_after(lines: &[Line], ended_at: Option<Timestamp>) -> bool {
    let times = lines.last().and_then(|line| line.arrived).zip(ended_at);
    times.is_none_or(|(last, end)| end.duration_since(last) <= EXIT_TIME)
}

/// `None` unless ordinary output follows the last error, and may have been printed before it.
pub fn without_late_output<'a>(
    framed: &[Line],
    lines: &[&'a str],
    options: &Options,
    scope: &Scope,
) -> Option<Late<'a>> {
    let has_failed = has_failed(options.exit_code);
    if (options.exit_code.is_some() && !has_failed) || !ends_soon_after(framed, options.ended_at) {
        return None;
    }
    let proof_in_trace = |it: &Output| match python_entry_point(lines, it.block.trace.as_ref()?) {
        _ if it.block.is_crash() => Some(Proof::UncaughtTrace),
        _ if !matches!(options.exit_code, None | Some(1)) => None,
        Some("_run_module_as_main") => Some(Proof::UncaughtTrace),
        Some("<module>") if !it.is_logged() => Some(Proof::TopLevelTrace),
        _ => None,
    };
    let blocks = block::last_blocks(lines, IN_FLIGHT_BYTES / 2);
    let ending = read_ending(framed, lines, &blocks, options, scope);
    let is_error = |it: &Output| it.severity >= Severity::Error;
    // Errors that were survived can be late too.
    let crash = ending
        .last()
        .filter(|it| proof_in_trace(it).is_some() && it.timing(framed, MOMENT) == Timing::Moments);
    let at = crash
        .map(|_| ending.len() - 1)
        .or_else(|| ending.iter().position(is_error))?;
    let (after, error) = (&ending[..at], &ending[at]);

    let in_trace = proof_in_trace(error);
    // A flush comes all at once, and a program that lives on prints bit by bit.
    let is_one_flush = after.last()?.timing(framed, MOMENT) == Timing::Moments;
    let allowed = match in_trace {
        Some(Proof::UncaughtTrace) => EXIT_TIME,
        Some(_) if is_one_flush => EXIT_TIME,
        _ => MOMENT,
    };
    let is_stamped = match error.timing(framed, allowed) {
        Timing::Longer => return None,
        timing => timing == Timing::Moments,
    };
    let proof = in_trace.unwrap_or(if is_stamped {
        Proof::Timestamps
    } else {
        Proof::ExitCode
    });
    let is_plausible = match proof {
        Proof::UncaughtTrace => true,
        Proof::TopLevelTrace => is_stamped || !after.iter().any(Output::is_a_served_request),
        _ => has_failed && error.may_be_last(after, &lines[error.end()..], is_stamped),
    };
    let seconds = in_trace.map_or(EXIT_SECONDS, |_| SURVIVAL_SECONDS);
    if !is_plausible || error.is_outlived(after, is_stamped, seconds) {
        return None;
    }

    let is_late = |it: &Output| {
        let has = |marker| it.markers.has(marker);
        let is_farewell = has(Marker::WindingDown) || has(Marker::Aftermath);
        let may_be_late = match error.line.is_stderr.zip(it.line.is_stderr) {
            Some((one, other)) => one != other,
            None => in_trace.is_some() || it.may_predate(error, is_stamped),
        };
        may_be_late && !is_farewell
    };
    let kept = after.iter().rev().filter(|it| !is_late(it));
    let kept = kept.flat_map(|it| &lines[it.block.lines.clone()]);
    let kept: Vec<&str> = lines[..error.end()].iter().chain(kept).copied().collect();
    (kept.len() < lines.len()).then_some(Late { lines: kept, proof })
}

/// The blocks that can have been on their way at the end, newest first, back to a grave error.
fn read_ending<'a>(
    framed: &'a [Line],
    lines: &[&'a str],
    blocks: &'a [Block],
    options: &Options,
    scope: &Scope,
) -> Vec<Output<'a>> {
    let mut ending = Vec::new();
    let (mut bytes, mut has_error) = (0, false);
    for block in blocks.iter().rev() {
        let start = block.lines.start;
        let is_logged = block.trace.is_some()
            && lines[..start].last().and_then(|it| header::level(it)) >= Some(header::Level::Error);
        let record = LogRecord::read_with(options.rules, lines, block, scope);
        let output = Output {
            severity: record.severity,
            markers: record.markers,
            is_a_tools: record.is_a_tools(),
            block,
            line: &framed[start],
            heading: &framed[start - usize::from(is_logged)],
        };
        let is_past = has_error && output.timing(framed, MOMENT) != Timing::Moments;
        if is_past || output.markers.has(Marker::Signalled) {
            break;
        }
        let severity = output.severity;
        has_error |= severity >= Severity::Error;
        bytes += size(&lines[block.lines.clone()]);
        ending.push(output);
        if severity >= Severity::Uncaught || bytes > IN_FLIGHT_BYTES {
            break;
        }
    }
    ending
}

fn size(lines: &[&str]) -> usize {
    lines.iter().map(|line| line.len() + 1).sum()
}

impl Output<'_> {
    fn end(&self) -> usize {
        self.block.lines.end
    }

    fn is_logged(&self) -> bool {
        !std::ptr::eq(self.heading, self.line)
    }

    fn is_a_served_request(&self) -> bool {
        const SERVED: &[&str] = &["get /* 200", "post /* 200", "status=200"];
        contains_any(&self.line.text.to_ascii_lowercase(), SERVED)
    }

    fn clock(&self) -> Option<u32> {
        header::clock(&self.heading.text).or(self.heading.clock)
    }

    fn timing(&self, framed: &[Line], allowed: SignedDuration) -> Timing {
        let last = framed.last().and_then(|line| line.arrived);
        let count = i32::try_from(framed.len() - self.block.lines.start).unwrap_or(i32::MAX);
        match self.line.arrived.zip(last) {
            None => Timing::Unstamped,
            Some((then, last)) if last.duration_since(then) <= allowed + LINE_TIME * count => {
                Timing::Moments
            }
            Some(_) => Timing::Longer,
        }
    }

    /// Whether this error, though it is no uncaught trace, can be the program's last word.
    fn may_be_last(&self, after: &[Output], rest: &[&str], is_stamped: bool) -> bool {
        let goes_on = |it: &Output| {
            let has = |marker| it.markers.has(marker);
            has(Marker::Starting) || has(Marker::Recovered)
        };
        let names_a_command = self.line.text.split_once(": ").is_some_and(|(name, _)| {
            !name.contains([' ', '.']) && header::level_named(name).is_none()
        });
        let is_a_helpers = names_a_command
            && self.severity == Severity::Error
            && after.iter().any(|it| it.clock().is_some())
            && after.iter().any(goes_on);
        if self.markers.has(Marker::Retrying) {
            false
        } else if self.is_a_tools || is_a_helpers {
            // Entrypoint scripts go on past their commands' complaints all the time.
            is_stamped && !after.iter().any(goes_on)
        } else {
            is_stamped || (rest.len() <= BUFFER_LINES && size(rest) <= BUFFER_BYTES)
        }
    }

    /// Whether the program's own clock ran on for more than `seconds` after this error.
    fn is_outlived(&self, after: &[Output], is_stamped: bool, seconds: u32) -> bool {
        let first = after.iter().rev().find_map(Output::clock);
        // Buffered lines can span any time, but only the runtime's timestamps show that they are.
        let start = self.clock().or(first.filter(|_| !is_stamped));
        let clocks = start.zip(after.iter().find_map(Output::clock));
        clocks.is_some_and(|(start, last)| !is_shortly_before(last, start + seconds + 1))
    }

    /// Whether this may have been printed before `error`, when their streams are unknown.
    fn may_predate(&self, error: &Output, is_stamped: bool) -> bool {
        let is_fatal = error.severity >= Severity::Fatal;
        let clocks = self.clock().zip(error.clock());
        if clocks.is_some_and(|(own, errors)| is_shortly_before(own, errors)) {
            return true;
        }
        // One logger writes in order.
        let shares_logger = self.header().is_some() && self.header() == error.header();
        match (is_stamped, is_fatal) {
            (true, true) => true,
            (false, false) => !shares_logger && !self.markers.has(Marker::Recovered),
            _ => !shares_logger,
        }
    }

    fn header(&self) -> Option<Header> {
        const LEVEL_BYTES: usize = 4;
        let text = &*self.heading.text;
        if self.heading.clock.is_some() || header::has_header(text) {
            return Some(Header::Time);
        }
        // Any program may start a message with `Error:`.
        let is_upper = !head(text, LEVEL_BYTES).contains(char::is_lowercase);
        header::level(text)?;
        (text.starts_with('[').then_some(Header::Bracket)).or(is_upper.then_some(Header::Level))
    }
}

/// What a logger starts its lines with.
#[derive(PartialEq, Eq)]
enum Header {
    Time,
    Bracket,
    Level,
}

/// Compares times of day, across midnight. Any further apart may be in different time zones.
fn is_shortly_before(one: u32, other: u32) -> bool {
    const DAY: u32 = 24 * 3600;
    const NEAREST_ZONE: u32 = 30 * 60;
    (1..NEAREST_ZONE).contains(&((other % DAY + DAY - one % DAY) % DAY))
}
