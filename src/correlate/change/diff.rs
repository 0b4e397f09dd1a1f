//! The fields in which two pod templates differ.

use std::collections::BTreeMap;

use serde_json::Value;

use crate::{logs, model::Revision};

/// Labels and annotations that differ for each revision, or for each restart.
const STAMPS: &[&str] = &[
    "template-hash",
    "revision-hash",
    "controller-uid",
    "job-name",
    "restart",
    "timestamp",
    "redeploy",
    "rollme",
];

/// Holds values as the template has them, secrets and all.
#[derive(Debug)]
pub struct Difference {
    pub path: String,
    pub from: Option<Value>,
    pub to: Option<Value>,
}

type Fields = BTreeMap<String, Value>;

pub fn between(old: &Revision, new: &Revision) -> Vec<Difference> {
    let (mut old, new) = (fields(&old.template()), fields(&new.template()));
    let mut differences = Vec::new();
    for (path, to) in new {
        let (from, to) = (old.remove(&path), Some(to));
        differences.extend((from != to).then_some(Difference { path, from, to }));
    }
    differences.extend(old.into_iter().map(|(path, from)| Difference {
        path,
        from: Some(from),
        to: None,
    }));
    differences
}

pub fn image(revision: &Revision, container: &str) -> Option<String> {
    let spec = &revision.template()["spec"];
    let lists = ["containers", "initContainers"].map(|key| spec[key].as_array());
    let found = lists
        .into_iter()
        .flatten()
        .flatten()
        .find(|it| it["name"] == container);
    Some(found?["image"].as_str()?.to_owned())
}

fn fields(template: &Value) -> Fields {
    let mut fields = Fields::new();
    for (key, value) in template["spec"].as_object().into_iter().flatten() {
        // The older name of serviceAccountName.
        if key != "serviceAccount" {
            flatten(key.clone(), value, &mut fields);
        }
    }
    for map in ["labels", "annotations"] {
        for (key, value) in template["metadata"][map].as_object().into_iter().flatten() {
            let lower = key.to_ascii_lowercase();
            if !STAMPS.iter().any(|stamp| lower.contains(stamp)) {
                fields.insert(format!("{map}[{key}]"), value.clone());
            }
        }
    }
    fields
}

fn flatten(path: String, value: &Value, fields: &mut Fields) {
    let is_command_line = path.ends_with("].args") || path.ends_with("].command");
    match value {
        Value::Null => {}
        Value::Object(map) => {
            let is_item = path.ends_with(']');
            let inner = map.iter().filter(|(key, _)| !is_item || *key != "name");
            let mut is_bare = is_item;
            for (key, value) in inner {
                is_bare = false;
                let is_plain_variable = key == "value" && path.contains(".env[");
                let below = if is_plain_variable {
                    path.clone()
                } else {
                    format!("{path}.{key}")
                };
                flatten(below, value, fields);
            }
            fields.extend(is_bare.then(|| (path, Value::from(""))));
        }
        Value::Array(words) if is_command_line => command_line(&path, words, fields),
        Value::Array(items) if items.iter().all(Value::is_object) => {
            let mut seen = BTreeMap::<_, usize>::new();
            for (index, item) in items.iter().enumerate() {
                let name = name_of(item).map_or_else(|| index.to_string(), str::to_owned);
                let times = *seen
                    .entry(name.clone())
                    .and_modify(|it| *it += 1)
                    .or_insert(1);
                let repeat = if times > 1 {
                    format!("#{times}")
                } else {
                    String::new()
                };
                flatten(format!("{path}[{name}{repeat}]"), item, fields);
            }
        }
        _ => drop(fields.insert(path, value.clone())),
    }
}

fn name_of(item: &Value) -> Option<&str> {
    let names = ["/name", "/key", "/topologyKey", "/conditionType"];
    names.into_iter().find_map(|it| item.pointer(it)?.as_str())
}

/// Each flag is a field, with the words that follow it as its value.
fn command_line(path: &str, words: &[Value], fields: &mut Fields) {
    let mut current = path.to_owned();
    for word in words {
        let word = word
            .as_str()
            .map_or_else(|| word.to_string(), str::to_owned);
        let (name, value) = word.split_once('=').unwrap_or((&word, ""));
        // `-pSECRET` has no end to its name.
        let is_flag = name.starts_with("--")
            || name.starts_with('-') && (name.len() == 2 || word.contains('='));
        let value = match is_flag && logs::allowed_name(name.trim_start_matches('-')).is_some() {
            true => {
                current = format!("{path}[{name}]");
                value
            }
            false => &word,
        };
        if let Value::String(text) = fields.entry(current.clone()).or_insert_with(|| "".into()) {
            text.extend([if text.is_empty() { "" } else { " " }, value]);
        }
    }
}
