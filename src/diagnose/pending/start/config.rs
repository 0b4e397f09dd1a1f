//! A missing ConfigMap, Secret or key, from the kubelet's message alone: we never read either kind.

use crate::{
    api::Reason,
    diagnose::pending::{Draft, words::between},
};

const KINDS: [(&str, &str); 4] = [
    ("configmap", "ConfigMap"),
    ("configmaps", "ConfigMap"),
    ("secret", "Secret"),
    ("secrets", "Secret"),
];

const NO_KEY: &str = "Add the key, correct its name in the pod's spec, or mark the reference optional. Keys are case-sensitive. The kubelet retries by itself.";

pub fn missing_source(message: &str) -> Option<Draft> {
    let draft = |summary: String, traits: &[&str]| {
        Draft::new(Reason::MissingConfigSource, summary, traits).quote(message)
    };
    // couldn't find key K in Secret NAMESPACE/NAME
    if let Some((_, rest)) = message.split_once("find key ")
        && let [key, "in", kind @ ("Secret" | "ConfigMap"), object, ..] =
            rest.split_whitespace().collect::<Vec<_>>()[..]
    {
        let name = object.rsplit('/').next().unwrap_or(object);
        return Some(
            draft(
                format!("{kind} {name} has no key {key}"),
                &[kind, name, key],
            )
            .about(kind, name)
            .advise(NO_KEY),
        );
    }
    // … for volume "V" : configmap references non-existent config key: K
    if let Some((_, rest)) = message.split_once("references non-existent ") {
        let kind = if rest.starts_with("secret") {
            "Secret"
        } else {
            "ConfigMap"
        };
        let volume = between(message, "volume \"", "\"").unwrap_or_default();
        let key = rest
            .split_once("key: ")
            .and_then(|(_, key)| key.split([' ', ',', ']']).next());
        let lack = key.map_or_else(
            || "lacks a key".to_owned(),
            |key| format!("has no key {key}"),
        );
        let summary = format!("The {kind} of volume {volume} {lack}");
        return Some(draft(summary, &[kind, volume, key.unwrap_or_default()]).advise(NO_KEY));
    }
    // secret "NAME" not found
    let plain = message.replace("\\\"", "\"");
    let (before, _) = plain.split_once("\" not found")?;
    let (before, name) = before.rsplit_once(" \"")?;
    let word = before.rsplit([' ', '[', '(']).next()?;
    let (_, kind) = KINDS
        .iter()
        .find(|(spelling, _)| word.eq_ignore_ascii_case(spelling))?;
    Some(draft(format!("{kind} {name} doesn't exist"), &[kind, name]).about(kind, name))
}
