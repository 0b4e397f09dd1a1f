//! Reads one JSON value, handing over a list's items as they come.

use std::{fmt, io};

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::{Map, Value};

use super::{
    Fault,
    objects::{DUMP_KEYS, Loader},
    source::{Position, Source},
};

pub fn read_value(source: &mut Source<'_>, loader: &mut Loader) -> Result<(), Fault> {
    let position = source.position;
    let first_line = position.line();
    position.start_object();
    let mut reading = Reading {
        loader,
        position,
        list_kind: None,
        fault: None,
        is_dump: false,
    };
    let parsed = serde_json::Deserializer::from_reader(source).deserialize_any(&mut reading);
    let is_dump = reading.is_dump;
    let error = match (reading.fault, parsed) {
        (Some(fault), _) => return Err(fault),
        (None, Ok(None)) => return Ok(()),
        (None, Ok(Some(object))) => return loader.add_document(Value::Object(object), first_line),
        (None, Err(error)) => error,
    };
    let (line, why) = if error.is_io() {
        return Err(match io::Error::from(error).into() {
            Fault::Io(error) => position.broken(error),
            limit => limit,
        });
    } else if error.is_eof() {
        let why = "the JSON ends early: the dump is cut short";
        (position.line(), why.to_owned())
    } else {
        // The parser counts lines from the start of the value.
        let place = format!(" at line {} column {}", error.line(), error.column());
        let why = error.to_string().replace(&place, "");
        let line = first_line + error.line().saturating_sub(1);
        (line, format!("cannot read the JSON: {why}"))
    };
    Err(Fault::unreadable(is_dump, line, why))
}

struct Reading<'a> {
    loader: &'a mut Loader,
    position: &'a Position,
    list_kind: Option<String>,
    /// Why an item was refused: serde's errors can't carry it.
    fault: Option<Fault>,
    /// As opposed to a line of a log that only starts like one.
    is_dump: bool,
}

impl<'de> Visitor<'de> for &mut Reading<'_> {
    /// An object's fields other than its items.
    type Value = Option<Map<String, Value>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a Kubernetes object or a list of them")
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(None)
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut fields = Map::new();
        while let Some(key) = map.next_key::<String>()? {
            self.is_dump |= DUMP_KEYS.contains(&&*key);
            if key == "items" {
                self.list_kind = fields
                    .get("kind")
                    .and_then(Value::as_str)
                    .map(str::to_owned);
                map.next_value_seed(&mut *self)?;
                fields.insert(key, Value::Array(Vec::new()));
            } else {
                fields.insert(key, map.next_value()?);
            }
        }
        Ok(Some(fields))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        self.is_dump = true;
        while let Some((line, item)) = items.next_element_seed(Item(self.position))? {
            if let Err(fault) = self.loader.add_item(item, self.list_kind.as_deref(), line) {
                self.fault = Some(fault);
                return Err(de::Error::custom("an item was refused"));
            }
        }
        Ok(None)
    }
}

impl<'de> DeserializeSeed<'de> for &mut Reading<'_> {
    type Value = Option<Map<String, Value>>;

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        deserializer.deserialize_any(self)
    }
}

/// An item and the line on which it starts.
struct Item<'a>(&'a Position);

impl<'de> DeserializeSeed<'de> for Item<'_> {
    type Value = (usize, Value);

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self::Value, D::Error> {
        self.0.start_object();
        Ok((self.0.line(), de::Deserialize::deserialize(deserializer)?))
    }
}
