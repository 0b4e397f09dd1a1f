//! Reads one YAML document. A list is cut into its items by their indentation, and each is parsed
//! by itself, since the parser would hold them all.

use serde_json::{Map, Value};

use super::{
    Fault,
    objects::Loader,
    source::{MAX_OBJECT_BYTES, Source, TOO_LARGE},
};

/// Whether the line starts or ends a document.
pub fn is_marker(line: &[u8]) -> bool {
    let rest = line
        .strip_prefix(b"---")
        .or_else(|| line.strip_prefix(b"..."));
    rest.is_some_and(|rest| matches!(rest.trim_ascii(), [] | [b'#', ..]))
}

/// Whether the line is a shell's or a Markdown fence, pasted along with the dump.
pub fn is_prompt(line: &[u8]) -> bool {
    let line = String::from_utf8_lossy(line);
    let is_unindented = !line.starts_with([' ', '\t', '-', '#', '{']);
    let has_prompt = ["$ ", "% ", "# ", "❯ "]
        .iter()
        .any(|mark| line.contains(mark))
        || line.trim_end().ends_with(['$', '%', '#', '❯'])
        || line.starts_with("PS ");
    let has_key = line.contains(": ") || line.trim_end().ends_with(':');
    line.starts_with("```") || is_unindented && has_prompt && !has_key
}

pub fn read_document(source: &mut Source<'_>, loader: &mut Loader) -> Result<(), Fault> {
    let position = source.position;
    let first_line = position.line();
    let mut part = Part {
        first_line,
        text: Vec::new(),
    };
    let mut fields = Map::new();
    let mut in_items = source.peek()?.starts_with(b"- ");
    let is_bare_list = in_items;
    let mut item_indent = None;
    loop {
        let line = source.peek()?;
        let content = line.trim_ascii();
        let indent = line.len() - line.trim_ascii_start().len();
        let is_over = line.is_empty()
            || is_marker(line)
            || line.starts_with(b"==== START")
            || indent == 0 && is_prompt(line);
        let has_dash = matches!(content, [b'-'] | [b'-', b' ', ..]);
        let opens_item = in_items && has_dash && *item_indent.get_or_insert(indent) == indent;
        let closes_items =
            in_items && indent == 0 && !has_dash && !matches!(content, [] | [b'#', ..]);
        let opens_items = indent == 0 && content == b"items:";
        if is_over || opens_item || closes_items || opens_items {
            let next = Part {
                first_line: position.line(),
                text: Vec::new(),
            };
            std::mem::replace(&mut part, next).parse_into(&mut fields, loader)?;
            in_items = opens_item || opens_items;
        }
        if is_over {
            break;
        } else if opens_items {
            fields.insert("items".to_owned(), Value::Array(Vec::new()));
            source.skip_line()?;
            part.first_line = position.line();
        } else {
            source.take_line(|piece| part.extend(piece))?;
        }
    }
    // kubectl sorts the keys, so a list's kind comes after its items.
    if fields.contains_key("items")
        && fields.contains_key("apiVersion")
        && !fields.contains_key("kind")
    {
        return Err(position.broken("the list ends without its kind: the dump is cut short"));
    }
    if is_bare_list {
        Ok(())
    } else {
        loader.add_document(Value::Object(fields), first_line)
    }
}

/// One item, or the lines before or after the items.
struct Part {
    first_line: usize,
    text: Vec<u8>,
}

impl Part {
    fn extend(&mut self, piece: &[u8]) -> Result<(), Fault> {
        if self.text.len() + piece.len() > MAX_OBJECT_BYTES {
            return Err(Fault::Broken(self.first_line, TOO_LARGE.to_owned()));
        }
        self.text.extend_from_slice(piece);
        Ok(())
    }

    fn parse_into(self, fields: &mut Map<String, Value>, loader: &mut Loader) -> Result<(), Fault> {
        let options = serde_saphyr::options! {
            strict_booleans: true,
            with_snippet: false,
            // Go leaves a short hash such as 12e4567 unquoted.
            non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
        };
        let parsed =
            serde_saphyr::from_str_with_options(&String::from_utf8_lossy(&self.text), options);
        // Most text has a line that starts like YAML, as `kubectl describe` output does.
        let is_other_text = || {
            let has = |key: &[u8]| memchr::memmem::find(&self.text, key).is_some();
            loader.documents == 0 && fields.is_empty() && !has(b"apiVersion:") && !has(b"kind:")
        };
        let parsed = parsed.map_err(|error| {
            if is_other_text() {
                Fault::NotADump
            } else {
                self.fault(&error)
            }
        });
        match parsed? {
            Value::Object(more) if more.keys().any(|key| fields.contains_key(key)) => {
                Err(Fault::Broken(
                    self.first_line,
                    "a key is repeated; put --- between documents".to_owned(),
                ))
            }
            Value::Object(more) => {
                fields.extend(more);
                Ok(())
            }
            Value::Array(items) => {
                let list_kind = fields.get("kind").and_then(Value::as_str);
                items
                    .into_iter()
                    .try_for_each(|item| loader.add_item(item, list_kind, self.first_line))
            }
            _ => Ok(()),
        }
    }

    /// The parser counts lines from the start of the part.
    fn fault(&self, error: &serde_saphyr::Error) -> Fault {
        let within = error
            .location()
            .and_then(|at| usize::try_from(at.line()).ok())
            .unwrap_or(1);
        let text = error.to_string();
        let why = text.rsplit_once(" at line ").map_or(&*text, |(why, _)| why);
        let why = if why.starts_with("budget breached: Depth") {
            "it nests deeper than the limit of 64 levels"
        } else {
            why.split(", set ").next().unwrap_or(why)
        };
        Fault::Broken(
            self.first_line + within.saturating_sub(1),
            format!("cannot read the YAML: {why}"),
        )
    }
}
