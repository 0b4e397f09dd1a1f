//! The shape that the JVM, .NET and Node.js share: a message, `at` frames, then causes.

use super::{Trace, TraceOutcome, dotnet, header_above, is_plain_text, jvm, node, starts_with_any};
use crate::logs::header;

/// How many lines of a cause's message are read.
const MAX_MESSAGE_LINES: usize = 8;
/// How many lines of a Node.js error's properties are read.
const MAX_PROPERTY_LINES: usize = 200;

/// The text of a frame after `at`, taken apart.
pub struct Call<'a> {
    pub function: &'a str,
    pub location: Option<(&'a str, &'a str)>,
    pub is_runtime: bool,
}

pub struct Dialect {
    pub runtime: &'static str,
    pub call: fn(&str) -> Option<Call<'_>>,
    /// Headers that mark this runtime even where no frame follows.
    pub openings: &'static [&'static str],
    /// Lets the dialect claim what surrounds the trace, and judge whether it was fatal.
    pub finish: fn(&[&str], &mut Trace),
}

const DIALECTS: [&Dialect; 3] = [&jvm::DIALECT, &node::DIALECT, &dotnet::DIALECT];
const CAUSES: &[&str] = &["Caused by: ", "---> ", "[cause]: ", "cause: "];
/// Jenkins prints the root cause first, and each wrapper below it (`hudson.Functions`).
const WRAPPER: &str = "Caused: ";

pub fn parse(lines: &[&str], at: usize) -> Option<Trace> {
    let line = lines[at].trim_ascii();
    let opened = DIALECTS
        .into_iter()
        .find(|dialect| starts_with_any(line, dialect.openings));
    let opened = opened.or(node::follows_caret(lines, at).then_some(&node::DIALECT));
    let (dialect, header) = match opened {
        Some(dialect) => (dialect, Some(at)),
        None => {
            let text = frame_text(line)?;
            let dialect = DIALECTS
                .into_iter()
                .find(|dialect| (dialect.call)(text).is_some())?;
            (dialect, header_above(lines, at))
        }
    };
    let mut trace = Trace::new(dialect.runtime, TraceOutcome::Unsure, at);
    if let Some(header) = header {
        trace.add_error(header);
        (header + 1..at).for_each(|at| trace.add_message(at));
    }
    read_body(
        lines,
        header.map_or(at, |header| at.max(header + 1)),
        dialect,
        &mut trace,
    );
    (dialect.finish)(lines, &mut trace);
    Some(trace)
}

fn read_body(lines: &[&str], start: usize, dialect: &Dialect, trace: &mut Trace) {
    let mut message_room = MAX_MESSAGE_LINES;
    let mut open_braces =
        usize::from(start > 0 && lines[start - 1].trim_ascii_end().ends_with('{'));
    let mut property_room = MAX_PROPERTY_LINES;
    // A cause's frames replace its wrapper's, but only once it proves to have some.
    let mut is_new_cause = false;
    let mut is_suppressed = false;
    let mut is_wrapper = false;
    for (at, line) in lines.iter().enumerate().skip(start) {
        let line = line.trim_ascii();
        if let Some(text) = frame_text(line) {
            let call = (dialect.call)(text)
                .filter(|call| !(call.is_runtime || is_suppressed || is_wrapper));
            if let Some(Call {
                function, location, ..
            }) = call
            {
                if std::mem::take(&mut is_new_cause) {
                    trace.frames.clear();
                }
                let (file, number) = location.unzip();
                trace.add_frame(function, file, number);
            }
            message_room = 0;
        } else if line.starts_with("Suppressed: ") {
            is_suppressed = true;
        } else if line.starts_with(WRAPPER) {
            trace.add_message(at);
            (is_wrapper, message_room) = (true, MAX_MESSAGE_LINES);
        } else if starts_with_any(line, CAUSES) {
            // A suppressed exception's own causes are indented under it.
            is_suppressed &= super::indent(lines[at]) > super::indent(lines[trace.lines.start]);
            if !is_suppressed {
                trace.add_error(at);
                (is_new_cause, message_room) = (true, MAX_MESSAGE_LINES);
            }
        } else if open_braces > 0 && property_room > 0 && !header::has_header(line) {
            property_room -= 1;
            trace.add_message(at);
        } else if message_room > 0 && is_plain_text(line) {
            message_room -= 1;
            trace.add_message(at);
        } else if !starts_with_any(line, &["... ", "--- End of ", "Exception rethrown"]) {
            break;
        }
        open_braces = open_braces.saturating_sub(usize::from(line.starts_with('}')));
        open_braces += usize::from(line.ends_with('{'));
        trace.include(at);
    }
}

/// What follows `at`, even behind a logger's header.
fn frame_text(line: &str) -> Option<&str> {
    line.strip_prefix("at ").or_else(|| {
        let (header, text) = line
            .ends_with(|c: char| c == ')' || c.is_ascii_digit())
            .then(|| line.split_once("\tat ").or(line.split_once("    at ")))??;
        header::has_header(header).then_some(text)
    })
}
