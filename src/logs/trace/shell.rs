//! The errors of bash, dash and BusyBox, which name the script and the line.

use super::{Trace, TraceOutcome, is_number};

/// `/entrypoint.sh: line 4: …` or `/entrypoint.sh: 4: …`
pub fn parse(lines: &[&str], at: usize) -> Option<Trace> {
    let line = lines[at].trim_ascii();
    let space = memchr::memchr(b' ', line.as_bytes())?;
    let script = line[..space].strip_suffix(':')?;
    let rest = line[space + 1..].trim_start_matches("exec: ");
    let (number, _) = rest.trim_start_matches("line ").split_once(": ")?;
    if !is_number(number) || !(script.contains('/') || script.ends_with("sh")) {
        return None;
    }
    let mut trace = Trace::new("shell", TraceOutcome::Complained, at);
    trace.add_error(at);
    trace.add_frame(script, Some(script), Some(number));
    Some(trace)
}
