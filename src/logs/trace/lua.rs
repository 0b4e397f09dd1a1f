//! Lua's tracebacks, as OpenResty and the gateways built on it print them.

use super::{Trace, TraceOutcome, indent, split_location};

const MAX_MESSAGE_LINES: usize = 40;

pub fn parse(lines: &[&str], at: usize) -> Option<Trace> {
    if lines[at].trim_ascii() != "stack traceback:" {
        return None;
    }
    let mut trace = Trace::new("lua", TraceOutcome::Unsure, at);
    // A message may have details indented under it.
    let mut above = (0..at).rev().take(MAX_MESSAGE_LINES);
    trace.add_error(above.find(|&it| indent(lines[it]) <= indent(lines[at]))?);
    for (next, line) in lines.iter().enumerate().skip(at + 1) {
        let line = line.trim_ascii();
        match line.split_once(": in ") {
            Some((place, what)) => {
                if let Some((file, number)) = split_location(place) {
                    let function = what.split('\'').nth(1).unwrap_or(file);
                    trace.add_frame(function, Some(file), Some(number));
                }
            }
            None if line.starts_with("[C]: ") || line == "..." => {}
            None => break,
        }
        trace.include(next);
    }
    Some(trace)
}
