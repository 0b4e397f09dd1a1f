//! The workloads in the files that were given to `kubectl apply -f`.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail, ensure};
use serde_json::Value;

use super::targets::{KINDS, KINDS_IN_WORDS, Named, resource};
use crate::{diagnose::pending::words::list, query::question, source::dump::as_utf8};

const MAX_MEBIBYTES: usize = 32;
const MAX_FOLDER_DEPTH: usize = 16;
/// Of the files that kubectl reads in a folder.
const EXTENSIONS: [&str; 3] = ["json", "yaml", "yml"];

#[derive(Debug, Default)]
pub struct Manifests {
    pub workloads: Vec<Named>,
    /// The kinds of the other objects.
    pub skipped: BTreeSet<String>,
}

impl Manifests {
    /// Each path is a file, a folder or `-`. Together they must hold a workload.
    pub fn read(paths: &[PathBuf], is_recursive: bool) -> Result<Self> {
        let mut all = Self::default();
        for path in paths {
            if path == "-" {
                all.add_file(io::stdin()).context("standard input")?;
            } else {
                all.add_path(path, is_recursive, 0)?;
            }
        }
        match (paths.len(), all.workloads.len(), all.skipped.len()) {
            (0, ..) | (_, 1.., _) => Ok(all),
            (.., 0) => bail!("the manifests hold no object"),
            _ => bail!(
                "the manifests hold no {KINDS_IN_WORDS} to wait for, only {}",
                list(&all.skipped)
            ),
        }
    }

    fn add_path(&mut self, path: &Path, is_recursive: bool, depth: usize) -> Result<()> {
        let name = || path.display().to_string();
        if !path.is_dir() {
            let file = File::open(path).with_context(name)?;
            return self.add_file(file).with_context(name);
        }
        ensure!(
            depth < MAX_FOLDER_DEPTH,
            "{}: folders nest deeper than the limit of {MAX_FOLDER_DEPTH}",
            name()
        );
        let entries = fs::read_dir(path).with_context(name)?;
        let entries: io::Result<BTreeSet<_>> = entries.map(|it| Ok(it?.path())).collect();
        for entry in entries.with_context(name)? {
            let is_wanted = match entry.is_dir() {
                true => is_recursive,
                false => (entry.extension()).is_some_and(|it| EXTENSIONS.iter().any(|e| it == *e)),
            };
            if is_wanted {
                self.add_path(&entry, is_recursive, depth + 1)?;
            }
        }
        Ok(())
    }

    pub(super) fn add_file(&mut self, file: impl Read) -> Result<()> {
        let (mut bytes, limit) = (Vec::new(), MAX_MEBIBYTES << 20);
        (as_utf8(file).take(limit as u64 + 1)).read_to_end(&mut bytes)?;
        ensure!(
            bytes.len() <= limit,
            "it is larger than the limit of {MAX_MEBIBYTES} MiB"
        );
        let documents = documents(&String::from_utf8_lossy(&bytes))?;
        for (number, document) in (1..).zip(documents.iter().filter(|it| !it.is_null())) {
            (self.add(document, None)).with_context(|| format!("document {number}"))?;
        }
        Ok(())
    }

    fn add(&mut self, object: &Value, list: Option<&Value>) -> Result<()> {
        // The API server leaves both out of the items of a DeploymentList.
        let of_list = |key| list?.get(key)?.as_str();
        let version = object["apiVersion"].as_str().or(of_list("apiVersion"));
        let kind = object["kind"].as_str();
        let kind = kind.or(of_list("kind").and_then(|it| it.strip_suffix("List")));
        let (Some(version), Some(kind)) = (version, kind.filter(|it| !it.is_empty())) else {
            bail!("it is not a Kubernetes object: it needs an apiVersion and a kind");
        };
        if let Some(items) = object["items"].as_array()
            && kind.ends_with("List")
        {
            return items.iter().try_for_each(|it| self.add(it, Some(object)));
        }
        let metadata = &object["metadata"];
        let group = version.rsplit_once('/').map_or("", |it| it.0);
        let known = KINDS.into_iter().find(|it| *it == kind);
        let Some(kind) = known.filter(|it| resource(it).group == group) else {
            let qualified = known.map(|_| format!("{kind}.{group}"));
            let name = qualified.as_deref().unwrap_or(kind);
            self.skipped.insert(name.escape_debug().to_string());
            return Ok(());
        };
        // `helm template` prints them, but Helm runs and deletes them itself, or never does.
        if metadata["annotations"]["helm.sh/hook"].is_string() {
            self.skipped.insert("Helm hook".to_owned());
            return Ok(());
        }
        let name = match &metadata["name"] {
            Value::String(name) => name,
            Value::Null if metadata["generateName"].is_string() => bail!(
                "a {kind} has only a generateName; pipe `kubectl create -o json` to `crashlens \
                 wait -f -`"
            ),
            _ => bail!("a {kind} needs a string as its metadata.name"),
        };
        let namespace = match &metadata["namespace"] {
            Value::Null => Ok(None),
            Value::String(text) if text.is_empty() => Ok(None),
            Value::String(text) => question::namespace(text).map(Some),
            _ => Err("its metadata.namespace is not a string"),
        };
        let namespace = namespace.map_err(|why| anyhow!("{kind} {name:?}: {why}"))?;
        self.workloads.push(Named::new(namespace, kind, name)?);
        Ok(())
    }
}

fn documents(text: &str) -> Result<Vec<Value>> {
    let options = serde_saphyr::options! {
        strict_booleans: true,
        with_snippet: false,
        non_finite_float_policy: serde_saphyr::NonFiniteFloatPolicy::AsString,
        // Charts repeat labels, and the deployer has accepted that.
        duplicate_keys: serde_saphyr::DuplicateKeyPolicy::LastWins,
        // A bundle of CRDs is past the parser's own budget.
        budget: serde_saphyr::budget! {
            max_documents: 100_000,
            max_nodes: 4_000_000,
            max_events: 8_000_000,
            max_depth: 128,
        },
    };
    let yaml = || serde_saphyr::from_multiple_with_options(text, options);
    if !text.trim_start().starts_with('{') {
        return yaml().context("cannot read the YAML");
    }
    // JSON objects may follow each other with nothing between, and YAML may start with a brace.
    let json: Result<_, _> = (serde_json::Deserializer::from_str(text).into_iter()).collect();
    json.or_else(|error| yaml().map_err(|_| anyhow!("cannot read the JSON: {error}")))
}
