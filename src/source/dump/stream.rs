//! Splits a stream into JSON values, YAML documents, descriptions, logs, and the text around them.

use std::io::Read;

use super::{
    Fault, describe, json,
    objects::Loader,
    paste::Line,
    saved_logs,
    source::{Position, Source},
    yaml,
};

/// Of a ticket or a CI log, before the first object.
const MAX_LEADING_LINES: usize = 10_000;
/// Blank or not, between objects or after the last.
const MAX_IDLE_LINES: usize = 1_000_000;
/// More other text than this is worth telling of: it may be a log.
const USUAL_OTHER_LINES: usize = 20;

#[derive(Clone, Copy, PartialEq)]
enum Format {
    Json,
    /// With its indentation.
    Yaml(usize),
    Other,
}

pub fn read(input: impl Read, loader: &mut Loader) -> Result<(), Fault> {
    let position = Position::default();
    let mut source = Source::new(input, &position);
    if source.peek()?.contains(&0) {
        return Err(Fault::NotADump(None));
    }
    let first = source.peek()?.trim_ascii_end();
    let mut doubt = first
        .contains(&b'\r')
        .then(|| (1, "lines end in a carriage return alone".to_owned()));
    let documents_before = loader.documents;
    let mut other_lines = 0;
    // That of the last object, until something shows that it has ended.
    let mut open = Format::Other;
    let (mut follows_marker, mut idle_lines, mut lost_part) = (false, 0, None);
    loop {
        let indent = source.start_document()?.indent;
        let is_a_dump = loader.documents > documents_before;
        if source.peek()?.is_empty()
            || !is_a_dump && idle_lines.max(other_lines) > MAX_LEADING_LINES
        {
            break;
        } else if idle_lines > MAX_IDLE_LINES {
            return Err(
                position.broken("it has more than the limit of 1,000,000 lines of other text")
            );
        }
        idle_lines += 1;
        let (first_line, documents) = (position.line(), loader.documents);
        let line = Line::of(source.peek()?);
        match (open, &line) {
            (Format::Json, Line::Inner) => {
                return Err(position.broken("this is neither JSON nor YAML"));
            }
            (Format::Yaml(outer), Line::Yaml | Line::Inner)
                if indent > outer || is_second_half(source.peek()?) =>
            {
                return Err(position.broken("a line before this one interrupts the YAML"));
            }
            _ => {}
        }
        let (format, read) = match line {
            Line::Blank | Line::Remark => {
                source.skip_line()?;
                continue;
            }
            Line::Marker | Line::Fence | Line::Command(_) | Line::Log(_) => {
                (open, follows_marker) = (Format::Other, line == Line::Marker);
                source.skip_line()?;
                match line {
                    Line::Log(key) => {
                        idle_lines = 0;
                        saved_logs::read_marked(key, &mut source, loader)?;
                    }
                    Line::Command(words) => saved_logs::read_pasted(words, &mut source, loader)?,
                    _ => {}
                }
                continue;
            }
            // After a marker it is YAML in flow style, which `-o kyaml` prints.
            Line::Json if !follows_marker => (Format::Json, json::read_value(&mut source, loader)),
            Line::Json | Line::Yaml => (
                Format::Yaml(indent),
                yaml::read_document(&mut source, loader),
            ),
            Line::Description => (Format::Other, describe::read(&mut source, loader)),
            Line::Text | Line::Inner => (Format::Other, describe::skip_text(&mut source)),
        };
        follows_marker = false;
        match read {
            Err(Fault::NotADump(Some((line, why)))) if open == format && open != Format::Other => {
                return Err(Fault::Broken(line, why));
            }
            Err(Fault::NotADump(why)) if format == Format::Other => lost_part = lost_part.or(why),
            Err(Fault::NotADump(why)) => doubt = doubt.or(why),
            read => read?,
        }
        if loader.documents > documents {
            (open, idle_lines) = (format, 0);
        } else {
            other_lines += (position.line() - first_line).max(1);
        }
    }
    if loader.documents == documents_before {
        return Err(Fault::NotADump(lost_part.or(doubt)));
    }
    if let Some((line, why)) = lost_part {
        loader.note_gap(format!("{}: line {line}: {why}", loader.file));
    }
    if other_lines > USUAL_OTHER_LINES {
        let file = &loader.file;
        loader.note_gap(format!(
            "{file}: {other_lines} lines of other text were skipped; give a log with --log"
        ));
    }
    Ok(())
}

fn is_second_half(line: &[u8]) -> bool {
    line.starts_with(b"spec:") || line.starts_with(b"status:")
}
