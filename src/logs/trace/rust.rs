//! Rust's panics and backtraces, and the error chains that `main` returns.

use super::{
    Trace, TraceOutcome, indent, is_number, is_plain_text, split_location, starts_with_any,
};

const MAX_MESSAGE_LINES: usize = 8;

#[rustfmt::skip]
const RUNTIME_PATHS: &[&str] = &[
    "std::", "core::", "alloc::", "rust_begin_unwind", "__", "_start", "anyhow::", "eyre::",
    "backtrace::", "unknown>", "usize as core::", "F as core::", "E as ",
];

pub fn parse(lines: &[&str], at: usize) -> Option<Trace> {
    let line = lines[at].trim_ascii();
    if line == "Caused by:" {
        return error_chain(lines, at);
    }
    let (thread, rest) = line.strip_prefix("thread '")?.split_once(" panicked at ")?;
    // Another thread's panic leaves the process running.
    let outcome = if thread.starts_with("main'") {
        TraceOutcome::Died
    } else {
        TraceOutcome::Unsure
    };
    let mut trace = Trace::new("rust", outcome, at);
    trace.add_error(at);
    // Before Rust 1.73 the message came first, on the same line.
    let place = rest
        .rsplit("', ")
        .next()
        .unwrap_or(rest)
        .trim_end_matches(':');
    let below = (at + 1..lines.len()).take(MAX_MESSAGE_LINES);
    for next in below.take_while(|&next| !is_backtrace(lines[next].trim_ascii())) {
        if next == at + 1 && line.ends_with(':') {
            trace.add_error(next);
        } else if is_plain_text(lines[next]) {
            trace.add_message(next);
        } else {
            break;
        }
    }
    read_backtrace(lines, &mut trace);
    if trace.frames.is_empty()
        && let Some((file, number)) = split_location(place)
        && !file.starts_with("/rustc/")
    {
        trace.add_frame(file, Some(file), Some(number));
    }
    Some(trace)
}

/// `Error: outer`, `Caused by:`, then one cause to a line. Ruby's rake has the same heading.
fn error_chain(lines: &[&str], at: usize) -> Option<Trace> {
    let header = at
        .checked_sub(1)
        .filter(|&at| lines[at].contains("Error: "))?;
    let mut trace = Trace::new("rust", TraceOutcome::Complained, at);
    trace.add_error(header);
    for (next, line) in lines.iter().enumerate().skip(at + 1) {
        let is_cause =
            next == at + 1 || indent(line) > indent(lines[at]) || numbered(line).is_some();
        if !is_cause {
            break;
        }
        trace.add_error(next);
    }
    read_backtrace(lines, &mut trace);
    Some(trace)
}

fn read_backtrace(lines: &[&str], trace: &mut Trace) {
    for (at, line) in lines.iter().enumerate().skip(trace.lines.end) {
        if let Some(symbol) = numbered(line) {
            let function = symbol.rsplit(" - ").next().unwrap_or(symbol);
            let hashed = function
                .rsplit_once("::h")
                .filter(|(_, hash)| hash.len() == 16);
            let function = hashed.map_or(function, |(function, _)| function);
            let place = lines
                .get(at + 1)
                .and_then(|next| next.trim_ascii().strip_prefix("at "));
            let (file, number) = place.and_then(split_location).unzip();
            let is_runtime = starts_with_any(function.trim_start_matches('<'), RUNTIME_PATHS)
                || file.is_some_and(|file| file.starts_with("/rustc/"));
            if !is_runtime && function.contains("::") {
                trace.add_frame(function, file, number);
            }
        } else if !is_backtrace(line.trim_ascii()) {
            break;
        }
        trace.include(at);
    }
}

fn numbered(line: &str) -> Option<&str> {
    let (number, rest) = line.trim_ascii().split_once(": ")?;
    is_number(number).then_some(rest.trim_ascii())
}

fn is_backtrace(line: &str) -> bool {
    starts_with_any(
        line,
        &["stack backtrace:", "Stack backtrace:", "note: ", "at "],
    )
}
