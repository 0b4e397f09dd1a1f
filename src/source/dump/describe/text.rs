//! Cuts one description out of the text around it.

use super::{
    Description, events, kind_of,
    outline::{Block, Row},
};
use crate::source::dump::{
    Fault,
    objects::Loader,
    paste::Line,
    source::{MAX_OBJECT_BYTES, Source, TOO_LARGE},
};

const MAX_ROWS: usize = 10_000;
const TOO_LONG: &str = "a description is longer than the limit of 10,000 lines";
const TAB_WIDTH: usize = 8;
const MAX_MESSAGE_LINES: usize = 40;

/// A message's later lines are not indented, and may look like anything.
#[derive(Clone, Copy, PartialEq)]
enum Place {
    Fields,
    /// A termination message, which ends at the exit code.
    Message,
    /// A ConfigMap's data.
    Data,
    Events,
    /// After a blank line among the Events, which is most often their end.
    Gap,
}

/// Reads from `Name:` on. The description is kept until the time is known.
pub fn read(source: &mut Source<'_>, loader: &mut Loader) -> Result<(), Fault> {
    let first_line = source.position.line();
    let (mut rows, mut place, mut bytes) = (Vec::<Row>::new(), Place::Fields, 0);
    let mut gap_lines = 0;
    while !source.peek()?.is_empty() {
        gap_lines = if place == Place::Gap {
            gap_lines + 1
        } else {
            0
        };
        let line = Line::of(source.peek()?);
        let is_over = match line {
            _ if rows.is_empty() => false,
            Line::Fence | Line::Command(_) | Line::Log(_) => true,
            Line::Description => place != Place::Message || source.peek()?.starts_with(b"Name:  "),
            Line::Json | Line::Yaml if starts_a_dump(source.peek()?, place) => true,
            // Messages have blank lines too, so other text is given a while to turn out to be one.
            _ if place == Place::Gap => gap_lines > MAX_MESSAGE_LINES,
            _ => false,
        };
        if is_over {
            break;
        }
        let mut text = Vec::new();
        source.take_line(|piece| {
            bytes += piece.len();
            text.extend_from_slice(piece);
            match (bytes > MAX_OBJECT_BYTES, rows.len() > MAX_ROWS) {
                (true, _) => Err(Fault::Broken(first_line, TOO_LARGE.to_owned())),
                (_, true) => Err(Fault::Broken(first_line, TOO_LONG.to_owned())),
                _ => Ok(()),
            }
        })?;
        // Web pages and mails keep spaces from collapsing this way.
        let text = String::from_utf8_lossy(&text).replace('\u{a0}', " ");
        if line != Line::Remark || place == Place::Message {
            place = add_line(without_empty_annotations(text.trim_end()), place, &mut rows);
        }
    }

    let object = Block::root(&rows);
    let kind = kind_of(object);
    if kind == Some("Pod") && object.has("Image") {
        let why = "this description has lost its indentation; copy it from the ticket's source";
        return Err(Fault::Broken(first_line, why.to_owned()));
    }
    let Some(kind) = kind else {
        if !object.has("Labels") || object.has("Node") {
            let why = "this description ends before it shows what it is of".to_owned();
            let doubt = object.has("Namespace").then_some((first_line, why));
            return Err(Fault::NotADump(doubt));
        }
        loader.documents += 1;
        return Ok(());
    };
    loader.documents += 1;
    loader.hold(bytes + rows.len() * size_of::<Row>())?;
    loader.descriptions.push(Description {
        kind,
        place: format!("{}: line {first_line}", loader.file),
        rows,
    });
    Ok(())
}

fn starts_a_dump(line: &[u8], place: Place) -> bool {
    let line = line.trim_ascii_end();
    match place {
        Place::Fields | Place::Gap => line.starts_with(b"apiVersion:") || line == b"{",
        Place::Events => line.starts_with(b"apiVersion:"),
        Place::Message | Place::Data => false,
    }
}

/// Where it hides an object's only annotation, kubectl 1.18 prints the next field on the same line.
fn without_empty_annotations(line: &str) -> &str {
    let rest = line.strip_prefix("Annotations:").map(str::trim_start);
    let is_aligned = |(key, value): (&str, &str)| key.contains(' ') || value.starts_with("  ");
    let field = rest.filter(|it| is_field(it) && it.split_once(':').is_some_and(is_aligned));
    field.unwrap_or(line)
}

fn add_line(line: &str, place: Place, rows: &mut Vec<Row>) -> Place {
    let text = line.trim_start();
    let margin = line[..line.len() - text.len()].chars();
    let mut indent = margin.map(|c| if c == '\t' { TAB_WIDTH } else { 1 }).sum();
    let is_key = |key: &str| text.strip_prefix(key).is_some_and(|it| it.starts_with(':'));
    let mut continue_last = |place| {
        if let Some(last) = rows.last_mut() {
            last.text.extend(["\n", line]);
        }
        place
    };
    let next = match place {
        Place::Message if indent == 0 || !is_key("Exit Code") => return continue_last(place),
        Place::Events | Place::Gap if text.is_empty() => return Place::Gap,
        Place::Events if !events::is_row(text) => return continue_last(place),
        Place::Gap if !events::is_row(text) => return place,
        Place::Events | Place::Gap => {
            indent = 2;
            Place::Events
        }
        _ if text.is_empty() => return place,
        _ if indent == 0 && is_key("Events") => {
            rows.push(Row {
                indent,
                text: text.to_owned(),
            });
            // The table's head continues this row.
            rows.extend(text.ends_with(':').then(|| Row {
                indent: 2,
                text: String::new(),
            }));
            return if text.ends_with(':') {
                Place::Events
            } else {
                Place::Gap
            };
        }
        Place::Data => return place,
        _ if line == "====" => Place::Data,
        // The rest of a message or of a probe's script.
        _ if indent == 0 && !is_field(text) => {
            return match text.trim_matches(['.', '…', '[', ']', '(', ')']) {
                "" => place,
                _ => continue_last(place),
            };
        }
        _ if is_key("Message") && is_in_a_state(rows, indent) => Place::Message,
        _ => Place::Fields,
    };
    rows.push(Row {
        indent,
        text: text.to_owned(),
    });
    next
}

/// `Restart Count:`, `Node-Selectors:`, `PodCIDR:`
fn is_field(text: &str) -> bool {
    let is_plain = |c: char| c.is_ascii_alphabetic() || " -()".contains(c);
    text.starts_with(|c: char| c.is_ascii_uppercase())
        && text
            .split_once(':')
            .is_some_and(|(key, _)| key.chars().all(is_plain))
}

fn is_in_a_state(rows: &[Row], indent: usize) -> bool {
    let parent = rows.iter().rev().take(3).find(|it| it.indent < indent);
    parent.is_some_and(|it| it.text.contains("State:") && it.text.ends_with("Terminated"))
}

/// Passes over a line of other text, which may show that a description has lost its top.
pub fn skip_text(source: &mut Source<'_>) -> Result<(), Fault> {
    let line = source.position.line();
    let is_a_part = matches!(source.peek()?.trim_ascii(), b"Containers:" | b"Events:");
    source.skip_line()?;
    let why = || {
        (
            line,
            "this description lacks its top, from `Name:` on".to_owned(),
        )
    };
    Err(Fault::NotADump(is_a_part.then(why)))
}
