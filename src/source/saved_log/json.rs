//! Records in JSON: one a line, one after another, or in a list. And gcloud's YAML of the same.

use std::{cell::Cell, fmt, io};

use serde::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde_json::Value;

use super::{
    fields::{self, Fields},
    input::{Input, MAX_RECORD_BYTES},
    records::{Records, Stop},
};

/// The keys under which CloudWatch, Cloud Logging and Elasticsearch list records.
const LISTS: [&str; 4] = ["events", "entries", "hits", "_source"];

pub fn read(mut input: Input, records: &mut Records) -> Result<(), Stop> {
    let record_bytes = input.record_bytes.clone();
    let mut is_in_damage = false;
    loop {
        let line = input.peek()?;
        if !opens_json(line) {
            let Some(line) = input.line()? else {
                return Ok(());
            };
            // What is left of a damaged list is no output of the program's.
            if !(is_in_damage && line.starts_with([' ', '\t', ',', ']', '}'])) {
                records.add_stray(line.trim_start_matches(','))?;
            }
            continue;
        }
        const QUOTED_BYTES: usize = 8 * 1024;
        let first_line =
            String::from_utf8_lossy(&line[..line.len().min(QUOTED_BYTES)]).into_owned();
        record_bytes.set(0);
        let mut finder = Finder {
            records,
            record_bytes: &record_bytes,
            depth: 0,
            is_listed: is_in_damage,
            found: 0,
            stop: None,
        };
        let parsed = finder.deserialize(&mut serde_json::Deserializer::from_reader(&mut input));
        match (parsed, finder.stop, finder.found) {
            (_, Some(stop), _) => return Err(stop),
            (Err(error), ..) if error.is_io() => return Err(io::Error::from(error).into()),
            (Err(_), ..) => {
                is_in_damage = true;
                records.note_damage(input.line_number);
            }
            (Ok(()), _, 0) => records.add_stray(first_line.trim_end())?,
            (Ok(()), ..) => {}
        }
    }
}

/// Not so `[INFO] up`, or a prompt in brackets.
fn opens_json(line: &[u8]) -> bool {
    match line.trim_ascii_start() {
        [b'{', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'"', ..]),
        [b'[', rest @ ..] => matches!(rest.trim_ascii_start(), [] | [b'{', ..]),
        _ => false,
    }
}

/// What `gcloud logging read` prints by default: a document for each record.
pub fn read_yaml(mut input: Input, records: &mut Records) -> Result<(), Stop> {
    let mut document: Option<String> = None;
    loop {
        let line_number = input.line_number;
        let line = input.line()?;
        let is_inside = |line: &str| {
            let key = line.split_once(':').map_or("-", |(key, _)| key);
            line.is_empty()
                || line.starts_with([' ', '\''])
                || key.chars().all(char::is_alphanumeric)
        };
        match (&mut document, line.as_deref()) {
            (Some(text), _) if text.len() > MAX_RECORD_BYTES => return Err(Stop::NoExport),
            (Some(text), Some(line)) if is_inside(line) => text.extend([line, "\n"]),
            (_, line) => {
                if let Some(text) = document.take() {
                    match serde_saphyr::from_str(&text) {
                        Ok(Value::Object(it)) if it.contains_key("insertId") => {
                            records.add(fields::record(&it, fields::usual_order(&it)))?;
                        }
                        _ if text.starts_with("insertId:") => records.note_damage(line_number),
                        _ => text.lines().try_for_each(|it| records.add_stray(it))?,
                    }
                }
                match line {
                    Some("---") => document = Some(String::new()),
                    Some(line) => records.add_stray(line)?,
                    None => return Ok(()),
                }
            }
        }
    }
}

/// Walks one JSON value, and holds one record of it at a time.
struct Finder<'a, 'b> {
    records: &'a mut Records<'b>,
    record_bytes: &'a Cell<usize>,
    depth: usize,
    is_listed: bool,
    found: usize,
    stop: Option<Stop>,
}

impl Finder<'_, '_> {
    fn take(&mut self, object: &Fields) -> Result<(), Stop> {
        self.record_bytes.set(0);
        let is_listed = self.is_listed || self.depth > 0;
        if !is_listed && fields::is_dockers(object) {
            return Err(Stop::NoExport);
        }
        if fields::is_envelope(object) || (is_listed && fields::is_listed_record(object)) {
            self.found += 1;
            (self.records).add(fields::record(object, fields::usual_order(object)))?;
        }
        Ok(())
    }
}

impl<'de> DeserializeSeed<'de> for &mut Finder<'_, '_> {
    type Value = ();

    fn deserialize<D: de::Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

/// Visits values that hold no record.
macro_rules! pass_over {
    ($($method:ident($($kind:ty)?)),*) => {
        $(fn $method<E>(self $(, _: $kind)?) -> Result<(), E> {
            Ok(())
        })*
    };
}

impl<'de> Visitor<'de> for &mut Finder<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    pass_over!(
        visit_unit(),
        visit_bool(bool),
        visit_i64(i64),
        visit_u64(u64),
        visit_f64(f64),
        visit_str(&str)
    );

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        self.depth += 1;
        while list.next_element_seed(&mut *self)?.is_some() {}
        self.depth -= 1;
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let mut object = Fields::new();
        while let Some(key) = map.next_key::<String>()? {
            // A logger's line can list events of its own, after its message.
            let is_wrapping = !["msg", "message", "level"]
                .iter()
                .any(|it| object.contains_key(*it));
            if is_wrapping && LISTS.contains(&&*key) {
                map.next_value_seed(&mut *self)?;
            } else {
                object.insert(key, map.next_value()?);
            }
        }
        self.take(&object).map_err(|stop| {
            self.stop = Some(stop);
            de::Error::custom("stopped")
        })
    }
}
