//! The help text that follows a bad flag. It is full of words that look like errors.

use super::{Trace, TraceOutcome, indent, starts_with_any};
use crate::logs::header::{self, Level};

pub fn parse(lines: &[&str], at: usize) -> Option<Trace> {
    if !starts_with_any(
        lines[at].trim_ascii_start(),
        &["Usage:", "Usage : ", "usage:", "USAGE:", "Usage of "],
    ) {
        return None;
    }
    let mut trace = Trace::new("", TraceOutcome::Complained, at);
    trace.runtime = None;
    trace.add_error(at);
    for (next, line) in lines.iter().enumerate().skip(at + 1) {
        let is_flag = |line: &str| line.starts_with('-');
        let is_help = indent(line) > indent(lines[at]) || is_flag(line);
        // Some parsers put the error after the help.
        let is_last = next + 1 == lines.len() && !is_flag(lines[next - 1]);
        if !is_help
            && (is_last || header::has_header(line) || header::level(line) >= Some(Level::Error))
        {
            break;
        }
        trace.include(next);
    }
    Some(trace)
}
