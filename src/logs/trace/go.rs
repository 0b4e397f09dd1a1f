//! Go's panics, fatal errors and goroutine dumps.

use super::{Trace, TraceOutcome, is_number, split_location, starts_with_any};
use crate::logs::header;

/// How many lines can lie between a fatal line and its first goroutine.
const MAX_PREAMBLE: usize = 30;
/// How many lines in a row other writers can put in the middle of a dump.
const MAX_INTRUSION: usize = 8;

#[rustfmt::skip]
const OPENINGS: &[&str] = &[
    "panic: ", "fatal error: ", "SIGSEGV: ", "SIGABRT: ", "SIGBUS: ", "SIGILL: ", "SIGFPE: ",
    "SIGTRAP: ", "unexpected fault address ", "runtime: goroutine stack exceeds",
];

#[rustfmt::skip]
const STANDARD_PACKAGES: &[&str] = &[
    "bufio", "bytes", "compress", "container", "context", "crypto", "database", "encoding",
    "errors", "flag", "fmt", "html", "internal", "io", "iter", "log", "maps", "math", "net", "os",
    "panic", "path", "reflect", "regexp", "runtime", "slices", "sort", "strconv", "strings", "sync",
    "syscall", "testing", "text", "time",
];

/// Libraries that panic on their caller's behalf.
#[rustfmt::skip]
const MESSENGERS: &[&str] = &[
    "/pkg/util/runtime.", "go.uber.org/zap", "/logrus.", "k8s.io/klog", "/glog.", "/capnslog.",
    "/zerolog",
];

pub fn parse(lines: &[&str], at: usize) -> Option<Trace> {
    let line = lines[at].trim_ascii();
    if starts_with_any(line, OPENINGS) {
        return crash(lines, at);
    }
    if !is_goroutine(line) && !is_call(lines, at) {
        return None;
    }
    // Another writer's unfinished line can hide the opening, and a handler's record replaces it.
    let mut above = (0..at).rev().take(3).filter(|_| is_goroutine(line));
    let opening =
        above.find(|&at| lines[at].contains("panic") || lines[at].contains("fatal error: "));
    let mut trace = Trace::new("go", TraceOutcome::Unsure, at);
    if let Some(opening) = opening {
        trace.add_error(opening);
        if lines[opening].contains("fatal error: ") {
            trace.outcome = TraceOutcome::Died;
        }
    }
    read_dump(lines, at, &mut trace);
    Some(trace)
}

fn crash(lines: &[&str], at: usize) -> Option<Trace> {
    let mut trace = Trace::new("go", TraceOutcome::Died, at);
    let mut below = (at + 1..lines.len()).take(MAX_PREAMBLE);
    let dump = below.find(|&at| is_goroutine(lines[at].trim_ascii()) || is_call(lines, at));
    // Other programs also say "fatal error:".
    if dump.is_none()
        && lines[at].contains("fatal error: ")
        && !lines[at].contains("concurrent map")
    {
        return None;
    }
    // The runtime prints a fatal error in pieces, so another writer's line can land inside it.
    let is_intruded = |line: &str| {
        line.strip_prefix("fatal error: ")
            .or(line.strip_prefix("panic: "))
            .is_some_and(|rest| header::has_header(rest) && header::level(rest).is_some())
    };
    let preamble = at..dump.unwrap_or(at + 1);
    for at in preamble.clone() {
        let line = lines[at].trim_ascii();
        let is_own = at == preamble.start || !header::has_header(line);
        if is_own && !(is_intruded(line) && preamble.len() > 1) {
            trace.add_message(at);
        }
    }
    trace.headline = trace.messages.first().copied();
    if let Some(dump) = dump {
        read_dump(lines, dump, &mut trace);
    }
    Some(trace)
}

/// Takes the frames of the first goroutine, which is the one that failed, and skips the others.
fn read_dump(lines: &[&str], start: usize, trace: &mut Trace) {
    let patience = if trace.outcome == TraceOutcome::Died {
        MAX_INTRUSION
    } else {
        0
    };
    let mut goroutines = 0;
    trace.include(start);
    for at in start..lines.len() {
        let line = lines[at].trim_ascii();
        if at > trace.lines.end + patience || starts_with_any(line, OPENINGS) {
            break;
        }
        if is_goroutine(line) {
            // The scheduler's own stack comes before the winner's.
            goroutines += usize::from(!starts_with_any(line, &["runtime stack:", "goroutine 0 "]));
            trace.include(at);
        } else if let Some((file, number)) = location(line) {
            if goroutines <= 1 && at > 0 {
                add_call(trace, lines[at - 1].trim_ascii(), file, number);
            }
            trace.include(at);
        } else if is_call(lines, at) || is_dump_filler(line) {
            trace.include(at);
        }
    }
}

fn add_call(trace: &mut Trace, call: &str, file: &str, line: &str) {
    let arguments = call.rfind('(').filter(|_| call.ends_with(')'));
    let function = &call[..arguments.unwrap_or(call.len())];
    let function = function.rsplit("/vendor/").next().unwrap_or(function);
    let package = function.split(['/', '.']).next().unwrap_or(function);
    if matches!(function, "panic" | "runtime.gopanic" | "runtime.panic") {
        // The frames so far were deferred handlers that panicked again.
        trace.frames.clear();
    } else if !STANDARD_PACKAGES.contains(&package)
        && !MESSENGERS.iter().any(|name| function.contains(name))
        && !function.contains(' ')
    {
        trace.add_frame(function, Some(file), Some(line));
    }
}

fn is_goroutine(line: &str) -> bool {
    let id = line
        .strip_prefix("goroutine ")
        .and_then(|rest| rest.split(' ').next());
    (id.is_some_and(is_number) && line.ends_with("]:")) || line == "runtime stack:"
}

/// A function is known by the location on the next line.
fn is_call(lines: &[&str], at: usize) -> bool {
    let is_located = lines
        .get(at + 1)
        .and_then(|next| location(next.trim_ascii()))
        .is_some();
    let name = || lines[at].trim_ascii().split('(').next().unwrap_or_default();
    is_located && (!name().contains([' ', '\t']) || name().starts_with("created by "))
}

/// `/src/main.go:12 +0x1d`
fn location(line: &str) -> Option<(&str, &str)> {
    let end = memchr::memchr(b' ', line.as_bytes()).unwrap_or(line.len());
    let (place, rest) = line.split_at(end);
    if !rest.is_empty() && !starts_with_any(rest, &[" +0x", " fp=", " (0x"]) {
        return None;
    }
    split_location(place)
        .filter(|(file, _)| file.ends_with(".go") || file.ends_with(".s") || file.ends_with('>'))
}

fn is_dump_filler(line: &str) -> bool {
    let is_register = || {
        let value = line.split_once(' ').filter(|(name, _)| name.len() <= 6);
        value.is_some_and(|(_, value)| value.trim_ascii_start().starts_with("0x"))
    };
    starts_with_any(
        line,
        &["created by ", "...", "goroutine running on other thread"],
    ) || is_register()
}
