//! Holds the source to the layers of docs/architecture.md.

use std::{collections::BTreeSet, fs, path::Path};

use regex::Regex;

/// Each may import only those before it.
const LAYERS: [&str; 13] = [
    "api",
    "logs",
    "policy",
    "model",
    "cache",
    "source",
    "findings",
    "diagnose",
    "correlate",
    "query",
    "sinks",
    "controller",
    "cli",
];

/// The code of a module and those below it, without comments and tests.
fn code(module: &Path) -> String {
    let name = module.file_stem().unwrap().to_str().unwrap();
    if ["tests", "testing", "simulation"].contains(&name) {
        return String::new();
    }
    if module.is_dir() {
        let entries = fs::read_dir(module).unwrap();
        return entries.map(|entry| code(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(module).unwrap_or_default();
    let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
    let lines = text.lines().filter(|line| !line.trim().starts_with("//"));
    lines.flat_map(|line| [line, "\n"]).collect()
}

fn layer(name: &str) -> String {
    code(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src").join(name))
}

/// The first name of each path that starts with `root`, through any braces.
fn imports(code: &str, root: &str) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for (at, _) in code.match_indices(&format!("{root}::")) {
        let (mut depth, mut is_first) = (0, true);
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        for piece in code[at + root.len() + 2..].split_inclusive(|c| !is_word(c)) {
            let word = piece.trim_end_matches(|c| !is_word(c));
            if !word.is_empty() && std::mem::take(&mut is_first) {
                names.insert(word.to_owned());
            }
            depth += i32::from(piece.ends_with('{')) - i32::from(piece.ends_with('}'));
            is_first |= depth == 1 && piece.ends_with(',');
            if depth <= 0 {
                break;
            }
        }
    }
    names
}

#[test]
fn imports_are_found_through_braces() {
    let found = imports("use crate::{a::{b, c}, d};\nf(crate::e::g, h)", "crate");
    assert_eq!(Vec::from_iter(found), ["a", "d", "e"]);
}

#[test]
fn a_layer_imports_only_those_below_it() {
    for (position, name) in LAYERS.iter().enumerate() {
        let code = layer(name);
        assert!(!code.is_empty(), "{name}");
        for import in imports(&code, "crate") {
            assert!(
                LAYERS[..=position].contains(&&*import),
                "{name} imports {import}"
            );
        }
    }
}

#[test]
fn no_module_that_keeps_state_imports_its_importer() {
    for folder in ["controller", "sinks", "source", "query"] {
        let entries = fs::read_dir(
            Path::new(env!("CARGO_MANIFEST_DIR"))
                .join("src")
                .join(folder),
        );
        let modules = entries.unwrap().map(|entry| entry.unwrap().path());
        let mut left = Vec::from_iter(modules.map(|path| {
            let name = path.file_stem().unwrap().to_str().unwrap().to_owned();
            let mut used = imports(&code(&path), folder);
            let top = if path.is_dir() {
                path.join("mod.rs")
            } else {
                path
            };
            used.extend(imports(&code(&top), "super"));
            (name, used)
        }));
        let is_left = |left: &[(String, _)], name: &String| left.iter().any(|it| it.0 == *name);
        while let Some(leaf) = (left.iter())
            .position(|(own, used)| !used.iter().any(|it| it != own && is_left(&left, it)))
        {
            left.remove(leaf);
        }
        assert!(left.is_empty(), "a cycle in {folder}: {left:?}");
    }
}

#[test]
fn deciding_does_no_io_and_reads_no_clock() {
    let impure = Regex::new(r"\.await|Timestamp::now|std::fs|kube::Client|: &?Client\b").unwrap();
    for name in [
        "api",
        "logs",
        "policy",
        "model",
        "findings",
        "diagnose",
        "correlate",
    ] {
        assert_eq!(
            impure.find(&layer(name)).map(|it| it.as_str()),
            None,
            "{name}"
        );
    }
}

/// The Lease and the CRDs are the operator's own, and hold nothing of a log.
#[test]
fn only_sinks_write_to_the_cluster() {
    let writes = Regex::new(r"PostParams|PatchParams|DeleteParams").unwrap();
    let own = layer("controller/lease.rs") + &layer("controller/crds.rs");
    let others = LAYERS.iter().filter(|name| **name != "sinks");
    let all: String = others.map(|name| layer(name)).collect();
    assert_eq!(
        writes.find_iter(&all).count(),
        writes.find_iter(&own).count()
    );
}
