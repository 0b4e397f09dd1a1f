//! Erlang and Elixir: exits, boot failures and crash reports.

use std::sync::LazyLock;

use regex::Regex;

use super::{Trace, TraceOutcome, indent, is_plain_text, starts_with_any};
use crate::logs::{header, text::built_in_regex};

const MAX_LINES: usize = 60;

#[rustfmt::skip]
const FATAL_OPENINGS: &[&str] = &[
    "Kernel pid terminated", "{\"Kernel pid terminated", "init terminating in do_boot",
    "{\"init terminating in do_boot", "Runtime terminating during boot", "BOOT FAILED",
    "escript: exception ", "** (Mix) ", "ERROR! Config provider",
];
const OPENINGS: &[&str] = &[
    "** (",
    "** exception ",
    "=CRASH REPORT=",
    "exception error: ",
    "exception exit: ",
];

#[rustfmt::skip]
const RUNTIME_MODULES: &[&str] = &[
    "erlang", "erl_eval", "init", "escript", "lists", "maps", "gen", "gen_server", "proc_lib",
    "supervisor", "application_master", "Enum", "Map", "Keyword", "Kernel", "System", "GenServer",
];

/// A frame as Elixir, the Erlang shell and a raw term print it.
static FRAMES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        r"(?<file>[^ ]+\.(?:exs?|erl)):(?<line>[0-9]+): :?(?<module>[A-Za-z0-9_.]+)\.(?<name>[a-z0-9_?!]+)/",
        r"in (?:function|call from) +(?<module>[a-z0-9_]+):(?<name>[a-z0-9_]+)/[0-9]+(?: \((?<file>[^,:]+)(?:, line |:)(?<line>[0-9]+))?",
        r#"\{(?<module>[a-z0-9_]+),(?<name>[a-z0-9_]+),[0-9]+,\[(?:\{file,"(?<file>[^"]+)"\},\{line,(?<line>[0-9]+))?"#,
    ]
    .map(built_in_regex)
});

pub fn parse(lines: &[&str], at: usize) -> Option<Trace> {
    let first = lines[at].trim_ascii();
    let outcome = if starts_with_any(first, FATAL_OPENINGS) {
        TraceOutcome::Died
    } else {
        starts_with_any(first, OPENINGS).then_some(TraceOutcome::Unsure)?
    };
    let mut trace = Trace::new("erlang", outcome, at);
    trace.add_error(at);
    // The runtime prints its last words twice: as a term, then abridged.
    let is_repeat = |text: &str| first.starts_with("{\"") && starts_with_any(text, FATAL_OPENINGS);
    let is_banner = first.starts_with("BOOT FAILED");
    for (next, line) in lines.iter().enumerate().skip(at).take(MAX_LINES) {
        let text = line.trim_ascii();
        let is_frame =
            starts_with_any(text, &["(", "in function ", "in call from "]) || is_repeat(text);
        let is_inside = indent(line) > indent(lines[at]) && !header::has_header(line);
        if next > at
            && !(is_frame
                || is_inside
                || (is_banner && (is_plain_text(line) || text.starts_with("ERROR: "))))
        {
            break;
        }
        if next > at && !is_frame {
            trace.add_message(next);
        }
        trace.include(next);
        if trace.frames.is_empty() && text.contains(['{', '/']) {
            add_frames(&mut trace, text);
        }
    }
    // Alone, the banner blames nothing: the reason is in the records around it.
    if is_banner && trace.messages.len() == 1 {
        trace.outcome = TraceOutcome::Complained;
    }
    Some(trace)
}

fn add_frames(trace: &mut Trace, text: &str) {
    for found in FRAMES.iter().flat_map(|regex| regex.captures_iter(text)) {
        let part = |name| found.name(name).map(|part| part.as_str());
        if let (Some(module), Some(name)) = (part("module"), part("name"))
            && !RUNTIME_MODULES.contains(&module)
        {
            let separator = if module.starts_with(char::is_uppercase) {
                '.'
            } else {
                ':'
            };
            trace.add_frame(
                &format!("{module}{separator}{name}"),
                part("file"),
                part("line"),
            );
        }
    }
}
