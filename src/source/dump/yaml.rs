//! Reads one YAML document. A list is cut into its items by their indentation, and each is parsed
//! by itself, since the parser would hold them all.

use serde_json::{Map, Value};
use serde_saphyr::{Error, MessageFormatter, UserMessageFormatter, budget::BudgetBreach};

use super::{
    Fault,
    objects::{DUMP_KEYS, Loader},
    paste::Line,
    source::{MAX_OBJECT_BYTES, MAX_VALUES, Source, TOO_LARGE, TOO_MANY_VALUES},
};

const NO_ANCHOR: &str = "* starts an alias, and its anchor is not in the same item; quote a value \
                         that is masked with ***, or expand aliases with: yq 'explode(.)'";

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
            || indent == 0
                && !matches!(
                    Line::of(line),
                    Line::Blank | Line::Yaml | Line::Json | Line::Inner
                );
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
        return Err(position.broken(match source.peek()? {
            [] => "the list ends without its kind: the dump is cut short",
            _ => {
                "the list ends without its kind: the dump is cut short, or this line interrupts it"
            }
        }));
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
            budget: serde_saphyr::budget! { max_nodes: MAX_VALUES },
            // Go leaves a short hash such as 12e4567 unquoted.
            non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
        };
        let parsed =
            serde_saphyr::from_str_with_options(&String::from_utf8_lossy(&self.text), options);
        let parsed = parsed.map_err(|error| {
            // Most text has a line that starts like YAML.
            let has = |key| memchr::memmem::find(&self.text, format!("{key}:").as_bytes());
            let is_dump = !fields.is_empty() || DUMP_KEYS.iter().any(|key| has(key).is_some());
            self.fault(&error, is_dump)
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
    fn fault(&self, error: &Error, is_dump: bool) -> Fault {
        let within = error
            .location()
            .and_then(|at| usize::try_from(at.line()).ok())
            .unwrap_or(1);
        let why = match error {
            Error::UnknownAnchor { .. } => NO_ANCHOR.into(),
            Error::Budget { breach, .. } => match breach {
                BudgetBreach::Depth { .. } => "it nests deeper than the limit of 64 levels".into(),
                _ => TOO_MANY_VALUES.into(),
            },
            _ => UserMessageFormatter.format_message(error),
        };
        let line = self.first_line + within.saturating_sub(1);
        Fault::unreadable(is_dump, line, format!("cannot read the YAML: {why}"))
    }
}
