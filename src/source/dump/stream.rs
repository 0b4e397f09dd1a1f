//! Splits a stream into JSON values, YAML documents, logs, and the lines pasted along with them.

use std::io::Read;

use super::{
    Fault, LogKey, json, log_tail,
    objects::Loader,
    source::{Position, Source},
    yaml,
};

/// Prompts, warnings and remarks around the data.
const MAX_STRAY_LINES: usize = 20;

/// How gzip, zip, zstd and xz files begin.
const ARCHIVES: [&[u8]; 4] = [b"\x1f\x8b", b"PK\x03\x04", b"\x28\xb5\x2f\xfd", b"\xfd7zXZ"];

const LOG_START: &str = "==== START logs for container ";
const LOG_END: &[u8] = b"==== END logs for container ";

pub fn read(input: impl Read, loader: &mut Loader) -> Result<(), Fault> {
    let position = Position::default();
    let mut source = Source::new(input, &position);
    let first_bytes = source.peek()?;
    if ARCHIVES.iter().any(|magic| first_bytes.starts_with(magic)) {
        return Err(Fault::Packed);
    }
    let documents_before = loader.documents;
    let mut stray_lines = 0;
    let mut follows_yaml_marker = false;
    while !source.peek()?.is_empty() {
        let piece = source.peek()?;
        // A compact JSON stream has many values on a line; the start of each is enough here.
        let start = String::from_utf8_lossy(piece.get(..1024).unwrap_or(piece)).into_owned();
        let line = start.trim();
        if line.is_empty() || line.starts_with(['#', '%']) || yaml::is_marker(line.as_bytes()) {
            follows_yaml_marker |= line.starts_with("---");
            source.skip_line()?;
        } else if start.starts_with("Name: ") && loader.documents == documents_before {
            // `kubectl describe`, whose annotations can hold JSON, cut short.
            break;
        } else if let Some(key) = log_start(line) {
            read_log(key, &mut source, loader)?;
        } else if opens_json(line) && !follows_yaml_marker {
            json::read_value(&mut source, loader)?;
        } else if opens_json(line) || opens_yaml(line) {
            follows_yaml_marker = false;
            yaml::read_document(&mut source, loader)?;
        } else if stray_lines < MAX_STRAY_LINES && !line.starts_with(['"', '}', ',']) {
            stray_lines += 1;
            source.skip_line()?;
        } else if loader.documents > documents_before {
            return Err(position.broken("this is neither JSON nor YAML"));
        } else {
            break;
        }
    }
    if loader.documents == documents_before {
        Err(Fault::NotADump)
    } else {
        Ok(())
    }
}

/// Reads the marked logs, and nothing else.
pub fn read_logs(input: impl Read, loader: &mut Loader) -> Result<(), Fault> {
    let position = Position::default();
    let mut source = Source::new(input, &position);
    while !source.peek()?.is_empty() {
        match log_start(String::from_utf8_lossy(source.peek()?).trim()) {
            Some(key) => read_log(key, &mut source, loader)?,
            None => source.skip_line()?,
        }
    }
    Ok(())
}

/// Not a prompt such as `[ann@host ~]$`.
fn opens_json(line: &str) -> bool {
    let is_array = |rest: &str| {
        rest.trim_start()
            .chars()
            .next()
            .is_none_or(|next| "{]".contains(next))
    };
    line.starts_with('{') || line.strip_prefix('[').is_some_and(is_array)
}

/// Not `Warning: …`, nor the `Name: …` of `kubectl describe`.
fn opens_yaml(line: &str) -> bool {
    let key = line
        .trim_start_matches("- ")
        .split_once(':')
        .map(|(key, _)| key);
    let is_lower_camel = |key: &str| {
        key.starts_with(|c: char| c.is_ascii_lowercase())
            && key.chars().all(|c| c.is_ascii_alphanumeric())
    };
    let is_remark = |key: &str| ["error", "warning", "note", "bash", "zsh", "sh"].contains(&key);
    key.is_some_and(|key| {
        is_lower_camel(key) && !is_remark(key) && !yaml::is_prompt(line.as_bytes())
    })
}

/// `==== START logs for container NAME of pod NAMESPACE/POD ====`
fn log_start(line: &str) -> Option<LogKey> {
    let (container, pod) = line.strip_prefix(LOG_START)?.split_once(" of pod ")?;
    let (namespace, pod) = pod.trim_end_matches(['=', ' ']).split_once('/')?;
    Some([namespace, pod, container].map(str::to_owned))
}

fn read_log(key: LogKey, source: &mut Source<'_>, loader: &mut Loader) -> Result<(), Fault> {
    source.skip_line()?;
    let mut tail = loader.wants_log(&key).then(log_tail);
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
    loader.logs.0.extend(tail.map(|tail| (key, tail.finish())));
    Ok(())
}
