//! Groups lines into blocks: a trace, or a line with those indented under it.

use std::ops::Range;

use super::{
    header,
    trace::{self, Trace, TraceOutcome, indent},
};

/// The cause of a crash is looked for in this many blocks from the end.
const MAX_BLOCKS: usize = 250;
/// How many lines of a block are read, besides a trace's frames.
const MAX_MESSAGE_LINES: usize = 40;

#[derive(Debug)]
pub struct Block {
    pub lines: Range<usize>,
    pub trace: Option<Trace>,
}

impl Block {
    pub fn is_crash(&self) -> bool {
        matches!(&self.trace, Some(trace) if trace.outcome == TraceOutcome::Died)
    }

    /// The lines that may say what went wrong. Causes come last, so a long list loses its middle.
    pub fn messages(&self) -> Vec<usize> {
        let mut messages = match &self.trace {
            Some(trace) => trace.messages.clone(),
            None => self.lines.clone().collect(),
        };
        if messages.len() > MAX_MESSAGE_LINES {
            messages.drain(MAX_MESSAGE_LINES / 2..messages.len() - MAX_MESSAGE_LINES / 2);
        }
        messages
    }
}

/// The part of the log that can hold the cause.
pub fn recent<'a, 'b>(lines: &'a [&'b str]) -> &'a [&'b str] {
    // Some loggers put a header on every frame of a trace.
    let counts =
        |line: &str| header::has_header(line) && !line.contains("\tat ") && !line.contains(":in ");
    let mut records = (0..lines.len()).rev().filter(|&at| counts(lines[at]));
    &lines[records.nth(MAX_BLOCKS).unwrap_or(0)..]
}

/// The last blocks of `lines`, oldest first.
pub fn blocks(lines: &[&str]) -> Vec<Block> {
    last_blocks(lines, MAX_BLOCKS)
}

pub fn last_blocks(lines: &[&str], count: usize) -> Vec<Block> {
    let mut blocks: Vec<Block> = Vec::new();
    // A trace may reach back for its header, but not into another trace.
    let mut floor = 0;
    let mut at = 0;
    while at < lines.len() {
        if blocks.len() >= 2 * count {
            blocks.drain(..count);
        }
        if let Some(trace) = trace::parse(&lines[floor..], at - floor) {
            let trace = trace.shifted(floor);
            while blocks
                .pop_if(|last| last.lines.start >= trace.lines.start)
                .is_some()
            {}
            if let Some(last) = blocks.last_mut() {
                last.lines.end = trace.lines.start;
            }
            (floor, at) = (trace.lines.end, trace.lines.end);
            blocks.push(Block {
                lines: trace.lines.clone(),
                trace: Some(trace),
            });
            continue;
        }
        match blocks.last_mut() {
            Some(last) if last.trace.is_none() && continues(lines[last.lines.start], lines[at]) => {
                last.lines.end += 1;
            }
            _ => blocks.push(Block {
                lines: at..at + 1,
                trace: None,
            }),
        }
        at += 1;
    }
    blocks.split_off(blocks.len().saturating_sub(count))
}

fn continues(first: &str, line: &str) -> bool {
    (indent(line) > indent(first) || line.starts_with("Caused by: ")) && !header::has_header(line)
}
