//! A line from a JSON logger, as the text that a plain logger would have written.

use serde_json::Value;

use super::header::{Level, level_lettered, level_named};

#[rustfmt::skip]
const LEVEL_KEYS: &[&str] =
    &["level", "severity", "lvl", "levelname", "level_name", "loglevel", "log.level", "@level", "@l", "s", "l"];
const MESSAGE_KEYS: &[&str] = &["msg", "message", "@message", "@m", "@mt", "event", "m"];
const ERROR_KEYS: &[&str] = &["err", "exception", "cause", "reason", "exc_info", "@x"];

/// These say where and when, never what.
#[rustfmt::skip]
const HEADER_KEYS: &[&str] = &[
    "time", "ts", "t", "timestamp", "@timestamp", "@t", "@version", "asctime", "caller", "logger",
    "logger_name", "loggername", "log.logger", "func", "source", "thread", "thread_name", "target",
    "hostname", "component", "ctx", "c", "svc", "category",
];

#[derive(Debug, Default)]
pub struct JsonRecord {
    pub level: Option<Level>,
    /// The message, then the errors, as in a wrapped error.
    pub text: String,
    /// The other fields. They keep their keys, by which redaction knows a secret.
    pub fields: String,
    /// Values of several lines, which may be stack traces.
    pub multiline: Vec<String>,
}

pub fn parse(line: &str) -> Option<JsonRecord> {
    if !line.trim_ascii_start().starts_with('{') {
        return None;
    }
    let mut values = serde_json::Deserializer::from_str(line).into_iter();
    let Value::Object(fields) = values.next()?.ok()? else {
        return None;
    };
    let mut record = JsonRecord::default();
    let mut said = Vec::new();
    for (key, value) in fields {
        let lower = key.to_ascii_lowercase();
        if LEVEL_KEYS.contains(&lower.as_str()) {
            record.level = record.level.or(level_of(&value));
        } else if lower == "tags" {
            // Kibana's level is one of its tags.
            let mut tags = value.as_array().into_iter().flatten();
            record.level = record
                .level
                .or(tags.find_map(|tag| level_named(tag.as_str()?)));
        } else if !HEADER_KEYS.contains(&lower.as_str()) {
            record.collect(&key, value, &mut said);
        }
    }
    // Another writer's line may follow with no break.
    record.fields += line[values.byte_offset()..].trim_ascii();
    said.sort_by_key(|&(is_error, _)| is_error);
    let said: Vec<String> = said.into_iter().map(|(_, text)| text).collect();
    record.text = said.join(": ");
    Some(record)
}

impl JsonRecord {
    /// Files each string in `value`. Messages and errors go to `said`, marked if they are errors.
    fn collect(&mut self, key: &str, value: Value, said: &mut Vec<(bool, String)>) {
        let lower = key.to_ascii_lowercase();
        let is_error = ERROR_KEYS.iter().any(|name| lower.starts_with(name));
        match value {
            Value::String(text) if text.trim_end().contains('\n') => self.multiline.push(text),
            Value::String(text) if is_error || MESSAGE_KEYS.contains(&lower.as_str()) => {
                said.push((is_error, text.trim().to_owned()));
            }
            Value::String(_) => self.fields += &format!("\"{key}\":{value},"),
            Value::Array(values) => {
                values
                    .into_iter()
                    .for_each(|value| self.collect(key, value, said));
            }
            Value::Object(fields) => {
                fields
                    .into_iter()
                    .for_each(|(key, value)| self.collect(&key, value, said));
            }
            _ => {}
        }
    }
}

fn level_of(value: &Value) -> Option<Level> {
    match value {
        Value::String(name) => level_named(name).or_else(|| level_lettered(name)),
        // The scale of Bunyan and pino.
        Value::Number(number) => match number.as_u64()? {
            10..=30 => Some(Level::Info),
            40 => Some(Level::Warning),
            50 => Some(Level::Error),
            60 => Some(Level::Fatal),
            _ => None,
        },
        _ => None,
    }
}
