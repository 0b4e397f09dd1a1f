//! The logs that a dump holds, or that were given beside it, and whose they are.

use std::{
    collections::HashMap,
    io::{self, Read},
    path::PathBuf,
};

use serde_json::Value;

use super::{
    Fault, LogKey,
    objects::Loader,
    paste::{self, Line},
    source::{Position, Source},
};
use crate::{
    logs::Tail,
    model::{LogGap, Pod, Termination},
    source::log_read::KEPT_BYTES,
};

const LOG_END: &[u8] = b"==== END logs for container ";

/// What is saved in place of a log that could not be had.
const LOG_ERRORS: [&str; 3] = [
    "Request log error:",
    "unable to retrieve container logs for",
    "Error from server",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Instance {
    Current,
    /// As with `kubectl logs --previous`.
    Previous,
}

/// What follows a `kubectl logs` command in a paste.
#[derive(Debug)]
pub struct PastedLog {
    pub arguments: Vec<String>,
    pub text: Vec<u8>,
}

/// The lines that a CrashReport has kept of a log.
#[derive(Debug)]
pub struct Excerpt {
    pub report: String,
    pub text: String,
    exit_code: Option<i64>,
    last_seen: String,
}

/// The logs that a dump holds of containers that died or aren't ready.
#[derive(Debug, Default)]
pub struct SavedLogs {
    logs: HashMap<(LogKey, Instance), Vec<u8>>,
    /// The latest of each container.
    excerpts: HashMap<LogKey, Excerpt>,
    /// Whose these two are is known only once the pods are diagnosed.
    pub pasted: Vec<PastedLog>,
    /// Files that were named as dumps, and are other text.
    pub other_files: Vec<PathBuf>,
}

pub fn log_key(pod: &Pod, container: &str) -> LogKey {
    [pod.namespace(), pod.name(), container].map(str::to_owned)
}

impl SavedLogs {
    pub fn of(&self, termination: &Termination<'_>) -> Result<&[u8], LogGap> {
        use Instance::{Current, Previous};
        let state = &termination.status.state;
        // Logs are saved later than pods. A container that waits has its dead instance's as both.
        let instances: &[_] = match termination.is_previous {
            false if termination.is_for_good() => &[Current],
            false => &[Current, Previous],
            true if state.running.is_some() || state.terminated.is_some() => &[Previous],
            true => &[Previous, Current],
        };
        let key = log_key(termination.pod, termination.name());
        let logs = instances.iter().map(|it| self.get(key.clone(), *it));
        let best = logs.min_by_key(|log| match log {
            Ok(text) => u8::from(text.trim_ascii().is_empty()),
            Err(gap) => 2 + u8::from(*gap == LogGap::NotSaved),
        });
        best.unwrap_or(Err(LogGap::NotSaved))
    }

    pub fn current(&self, pod: &Pod, container: &str) -> Result<&[u8], LogGap> {
        self.get(log_key(pod, container), Instance::Current)
    }

    /// From the report of the container's latest crash, if that ended in the same way.
    pub fn excerpt(&self, termination: &Termination<'_>) -> Option<&Excerpt> {
        let excerpt = (self.excerpts).get(&log_key(termination.pod, termination.name()))?;
        let is_alike = excerpt.exit_code == Some(termination.ended.exit_code.into());
        (is_alike && !excerpt.text.is_empty()).then_some(excerpt)
    }

    pub fn insert(&mut self, key: LogKey, instance: Instance, text: Vec<u8>) {
        self.logs.insert((key, instance), text);
    }

    fn get(&self, key: LogKey, instance: Instance) -> Result<&[u8], LogGap> {
        let log = self.logs.get(&(key, instance)).ok_or(LogGap::NotSaved)?;
        let is_error = (LOG_ERRORS.iter()).any(|error| log.starts_with(error.as_bytes()));
        if is_error { Err(LogGap::Gone) } else { Ok(log) }
    }

    pub(super) fn add_report(&mut self, report: &Value) {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let texts = |list: &Value| Vec::from_iter(list.as_array().into_iter().flatten().map(text));
        let (metadata, status) = (&report["metadata"], &report["status"]);
        let last_seen = text(&status["lastSeen"]);
        for pod in texts(&status["pods"]).into_iter().take(MAX_REPORTED_PODS) {
            let key = [
                text(&metadata["namespace"]),
                pod,
                text(&status["container"]),
            ];
            if (self.excerpts.get(&key)).is_none_or(|known| known.last_seen < last_seen) {
                let lines = text(&status["excerpt"]);
                let excerpt = Excerpt {
                    report: text(&metadata["name"]),
                    text: lines
                        [lines.ceil_char_boundary(lines.len().saturating_sub(MAX_EXCERPT_BYTES))..]
                        .to_owned(),
                    exit_code: status["finding"]["exitCode"].as_i64(),
                    last_seen: last_seen.clone(),
                };
                self.excerpts.insert(key, excerpt);
            }
        }
    }
}

/// Both are well above what the operator writes.
const MAX_REPORTED_PODS: usize = 64;
const MAX_EXCERPT_BYTES: usize = 64 * 1024;

fn is_wanted([namespace, pod, container]: &LogKey, loader: &Loader) -> bool {
    let pods = &loader.snapshot.cache.pods;
    let tracked = pods.key(namespace, pod).and_then(|key| pods.tracked(&key));
    tracked.is_some_and(|it| {
        it.pod.terminations().any(|it| it.name() == container)
            || it.pod.blockers().any(|it| it.container.name == *container)
    })
}

/// Reads a file that is one container's log.
pub fn read_whole(
    key: LogKey,
    instance: Instance,
    input: impl Read,
    loader: &mut Loader,
) -> Result<(), Fault> {
    if is_wanted(&key, loader) {
        loader.logs.insert(key, instance, tail_of(input)?);
    }
    Ok(())
}

fn tail_of(mut input: impl Read) -> io::Result<Vec<u8>> {
    let (mut tail, mut chunk) = (Tail::new(KEPT_BYTES), Vec::new());
    while (input.by_ref().take(KEPT_BYTES as u64)).read_to_end(&mut chunk)? > 0 {
        tail.push(&chunk);
        chunk.clear();
    }
    Ok(tail.finish())
}

/// Reads the logs that `cluster-info dump` has marked, and nothing else.
pub fn read_all_marked(input: impl Read, loader: &mut Loader) -> Result<(), Fault> {
    let position = Position::default();
    let mut source = Source::new(input, &position);
    while !source.peek()?.is_empty() {
        let key = paste::log_start(source.peek()?);
        source.skip_line()?;
        if let Some(key) = key {
            read_marked(key, &mut source, loader)?;
        }
    }
    Ok(())
}

/// Reads from after a log's first mark to its second.
pub fn read_marked(key: LogKey, source: &mut Source<'_>, loader: &mut Loader) -> Result<(), Fault> {
    let mut tail = is_wanted(&key, loader).then(|| Tail::new(KEPT_BYTES));
    let mut has_ended = false;
    while !has_ended && !source.peek()?.is_empty() {
        source.take_line(|piece| {
            // The end mark shares the last line of a log that doesn't end in a newline.
            let end = memchr::memmem::find(piece, LOG_END);
            if let Some(tail) = tail.as_mut().filter(|_| !has_ended) {
                tail.push(&piece[..end.unwrap_or(piece.len())]);
            }
            has_ended |= end.is_some();
            Ok(())
        })?;
    }
    if let Some(tail) = tail {
        loader.logs.insert(key, Instance::Current, tail.finish());
    }
    Ok(())
}

/// Reads the output of a command, if that is `kubectl logs`.
pub fn read_pasted(
    arguments: Vec<String>,
    source: &mut Source<'_>,
    loader: &mut Loader,
) -> Result<(), Fault> {
    let is_verb = |word: &&String| ["get", "describe", "logs"].contains(&word.as_str());
    if arguments.iter().find(is_verb).is_none_or(|it| it != "logs") {
        return Ok(());
    }
    let (mut tail, mut has_text) = (Tail::new(KEPT_BYTES), false);
    while !source.peek()?.is_empty() {
        let line = source.peek()?;
        let is_blank = line.trim_ascii().is_empty();
        match Line::of(line) {
            // The command may stand before the fence, or in one of its own.
            Line::Fence if !has_text => source.skip_line()?,
            Line::Fence | Line::Command(_) => break,
            // Unlike a program, kubectl aligns it.
            Line::Description if matches!(line.get(5..7), Some(b"  " | [b'\t', _])) => break,
            _ => {
                has_text |= !is_blank;
                source.take_line(|piece| {
                    tail.push(piece);
                    Ok(())
                })?;
            }
        }
    }
    let text = tail.finish().trim_ascii_start().to_vec();
    loader.hold(text.len() + arguments.concat().len() + size_of::<PastedLog>())?;
    loader.logs.pasted.push(PastedLog { arguments, text });
    Ok(())
}
