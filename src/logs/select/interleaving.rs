//! Mends a trace that the other stream's lines landed in.

use std::collections::HashMap;

use super::late::IN_FLIGHT_BYTES;
use crate::logs::{
    block,
    framing::Line,
    header::{self, Level},
    markers::{Marker, Markers},
    text::{head, shape},
    trace::TraceOutcome,
};

/// Removes the ordinary output from inside the last trace.
pub fn rejoin_last_trace(lines: &mut Vec<Line>) {
    let mut bytes = 0;
    let is_out_of_reach = |line: &Line| {
        bytes += line.text.len() + 1;
        bytes > IN_FLIGHT_BYTES
    };
    let start = lines.iter().rposition(is_out_of_reach).unwrap_or(0);
    let is_foreign = foreign_lines(&lines[start..]);
    let own: Vec<usize> = (start..lines.len())
        .filter(|at| !is_foreign[at - start])
        .collect();
    if own.windows(2).all(|pair| pair[0] + 1 == pair[1]) {
        return;
    }
    let texts: Vec<&str> = own.iter().map(|&at| &*lines[at].text).collect();
    let mut traces = block::blocks(&texts).into_iter().filter_map(|it| it.trace);
    let Some(trace) = traces.rfind(|it| it.outcome != TraceOutcome::Complained) else {
        return;
    };
    // Text after the last frame may be a later message, and then what came between is no intrusion.
    let is_firm = |at: &usize| trace.headline == Some(*at) || !trace.messages.contains(at);
    if trace.headline.is_some()
        && let Some(last) = trace.lines.clone().rfind(is_firm)
    {
        let inside = own[trace.lines.start]..own[last];
        let mut places = 0..;
        lines.retain(|_| {
            (places.next()).is_none_or(|at| !inside.contains(&at) || !is_foreign[at - start])
        });
    }
}

/// For each line, whether it can't be part of a trace on standard error.
fn foreign_lines(lines: &[Line]) -> Vec<bool> {
    const FEWEST_REPEATS: usize = 3;
    if lines.iter().any(|line| line.is_stderr == Some(true)) {
        return lines.iter().map(|it| it.is_stderr == Some(false)).collect();
    }
    let shape_of = |line: &Line| (!resembles_a_frame(&line.text)).then(|| shape(&line.text));
    let shapes: Vec<Option<u64>> = lines.iter().map(shape_of).collect();
    let mut alike: HashMap<u64, (&str, usize)> = HashMap::new();
    for (line, shape) in lines.iter().zip(&shapes) {
        if let Some(shape) = shape {
            alike.entry(*shape).or_insert((&line.text, 0)).1 += 1;
        }
    }
    alike.retain(|_, &mut (text, count)| {
        let is_ordinary =
            header::level(text).map_or(count >= FEWEST_REPEATS, |it| it == Level::Info);
        is_ordinary && !Markers::of(&head(text, 200).to_ascii_lowercase()).has(Marker::Failure)
    });
    let is_foreign = |shape: &Option<u64>| shape.is_some_and(|it| alike.contains_key(&it));
    shapes.iter().map(is_foreign).collect()
}

fn resembles_a_frame(line: &str) -> bool {
    const OPENINGS: &[&str] = &["at ", "File \"", "from ", "created by ", "note: "];
    !line.starts_with(|c: char| c.is_alphanumeric() || "[{".contains(c))
        || line.ends_with([')', ':'])
        || OPENINGS.iter().any(|opening| line.starts_with(opening))
        || ["::", ".go:", ":in ", "\tat "]
            .iter()
            .any(|part| line.contains(part))
}
