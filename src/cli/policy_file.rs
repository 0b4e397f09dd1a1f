//! Reads the CrashPolicy that `--policy` or `--default-policy` names.

use std::{io::Read, path::Path};

use anyhow::{Context, Result, anyhow, bail};
use serde_json::Value;

use crate::{
    api::CrashPolicySpec,
    policy::{Compiled, Policy},
    source::{dump, settings},
};

pub fn load(path: &Path) -> Result<Policy> {
    Ok(compile(path)?.policy)
}

pub fn compile(path: &Path) -> Result<Compiled> {
    let read = || parse(&settings::read(path)?);
    read().with_context(|| format!("cannot use the policy file {}", path.display()))
}

fn parse(bytes: &[u8]) -> Result<Compiled> {
    let mut decoded = Vec::new();
    dump::as_utf8(bytes).read_to_end(&mut decoded)?;
    // A line that was pasted along is emptied, so that errors name the right one.
    let text: String = String::from_utf8_lossy(&decoded)
        .split_inclusive('\n')
        .map(|line| {
            if dump::is_prompt(line.as_bytes()) {
                "\n"
            } else {
                line
            }
        })
        .collect();
    let documents: Vec<Value> = serde_saphyr::from_multiple(&text)
        .map_err(|error| anyhow!("it is not valid YAML or JSON: {}", error.without_snippet()))?;
    let mut specs: Vec<Value> = documents.into_iter().flat_map(specs_in).collect();
    let spec = match (specs.pop(), specs.len()) {
        (Some(spec), 0) => spec,
        (Some(_), others) => bail!("it holds {} policies; give one", others + 1),
        (None, _) => bail!("it holds no CrashPolicy"),
    };

    let mut unknown = None;
    let mut note_unknown = |path: serde_ignored::Path<'_>| unknown = Some(path.to_string());
    let spec: CrashPolicySpec = serde_path_to_error::deserialize(serde_ignored::Deserializer::new(
        without_nulls(spec),
        &mut note_unknown,
    ))
    .map_err(|error| anyhow!("spec.{}: {}", error.path(), error.inner()))?;
    if let Some(field) = unknown {
        bail!("spec.{field} is not a field of CrashPolicy");
    }
    let compiled = Compiled::new(&spec);
    match compiled.problems.first() {
        Some(problem) => bail!("{problem}"),
        None => Ok(compiled),
    }
}

/// A document is a CrashPolicy, a List, another kind of object, or just a spec.
fn specs_in(document: Value) -> Vec<Value> {
    let Value::Object(mut object) = document else {
        return Vec::new();
    };
    match (
        object.get("kind").and_then(Value::as_str),
        object.contains_key("spec"),
    ) {
        (Some("CrashPolicy"), _) | (None, true) => {
            let spec = object.remove("spec").filter(|spec| !spec.is_null());
            vec![spec.unwrap_or_else(|| Value::Object(Default::default()))]
        }
        (Some(_), _) => match object.remove("items") {
            Some(Value::Array(items)) => items.into_iter().flat_map(specs_in).collect(),
            _ => Vec::new(),
        },
        (None, false) => vec![Value::Object(object)],
    }
}

/// The API server treats a key without a value as absent.
fn without_nulls(value: Value) -> Value {
    match value {
        Value::Object(fields) => fields
            .into_iter()
            .filter(|(_, value)| !value.is_null())
            .map(|(key, value)| (key, without_nulls(value)))
            .collect(),
        Value::Array(items) => items.into_iter().map(without_nulls).collect(),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WHOLE: &str = "apiVersion: crashlens.dev/v1alpha1\nkind: CrashPolicy\n\
                         metadata: {name: a}\nspec:\n  rules:\n  pending: {after: 1h30m}\n";

    #[test]
    fn every_way_of_saving_a_policy_reads_the_same() {
        let utf16 = [0xfeff]
            .into_iter()
            .chain(WHOLE.encode_utf16())
            .flat_map(u16::to_le_bytes);
        let listed = r#"{"kind": "List", "items": [
            {"kind": "CrashPolicy", "spec": {"pending": {"after": "90m"}}}]}"#;
        for bytes in [
            WHOLE.into(),
            format!("\u{feff}{}", WHOLE.replace('\n', "\r\n")).into_bytes(),
            utf16.collect(),
            format!("$ cat policy.yaml\n{WHOLE}$ \n").into_bytes(),
            format!("root@node:~# cat policy.yaml\n{WHOLE}root@node:~#").into_bytes(),
            format!("```yaml\n{WHOLE}```\n").into_bytes(),
            br#"{"pending":{"after":"90m"},"redact":["costs \\$ 5"]}"#.to_vec(),
            format!("kind: Namespace\n---\n{WHOLE}---\n").into_bytes(),
            b"pending:\n  after: 5400s".to_vec(),
            listed.into(),
        ] {
            assert_eq!(parse(&bytes).unwrap().policy.pending_after.as_secs(), 5400);
        }
    }

    #[test]
    fn a_mistake_is_named() {
        for (text, expected) in [
            ("", "no CrashPolicy"),
            ("just words", "no CrashPolicy"),
            ("pending:\n  after: [1m\n", "line"),
            ("pending: {afer: 1m}", "spec.pending.afer is not a field"),
            (
                "pending: {after: soon}",
                "spec.pending.after must be a duration",
            ),
            (
                "restarts: {threshold: many}",
                "spec.restarts.threshold: invalid type",
            ),
            (
                "restarts: {threshold: 0}",
                "spec.restarts.threshold must be from 1",
            ),
            ("redact: ['(']", "spec.redact[0] is not a valid pattern"),
            (
                "rules: [{name: a, pattern: b, reason: no good}]",
                "spec.rules[0].reason must be",
            ),
            (&format!("{WHOLE}---\n{WHOLE}"), "2 policies"),
        ] {
            let error = parse(text.as_bytes()).unwrap_err().to_string();
            assert!(error.contains(expected), "{text}: {error}");
        }
    }
}
