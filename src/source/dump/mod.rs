//! Reads what people save of a cluster: the output of `kubectl get`, `describe` and
//! `cluster-info dump`, and support bundles.
//!
//! One object is held at a time, so memory follows the troubled pods and not the file.
//!
//! ```text
//! files ─► bundle ─► stream ─► json, yaml, describe ─► objects
//!             └─────────┴────► saved_logs
//! ```

mod bundle;
mod defaults;
mod describe;
mod files;
mod json;
mod meter;
mod objects;
mod paste;
mod saved_logs;
mod source;
mod stream;
mod yaml;

pub use objects::DumpKind;
pub use paste::is_prompt;
pub use saved_logs::{Instance, PastedLog, SavedLogs, log_key};
pub use source::as_utf8;

use std::{
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result};

use super::snapshot::Snapshot;
use files::Input;
use meter::Meter;
use objects::Loader;

const HOW_TO_DUMP: &str = "make one with: kubectl get pods,events,svc,deploy,rs,sts,ds,controllerrevisions,jobs,cj,hpa,limits,netpol,pvc,pv,sc,nodes -A -o json > dump.json";

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("line {0}: {1}")]
    Broken(usize, String),
    /// With the first line that came near to being one, and why it isn't.
    #[error(
        "it is not a dump of Kubernetes objects as JSON, YAML or `kubectl describe` prints them{}; {HOW_TO_DUMP}",
        aside(.0.as_ref().map(|(line, why)| format!("line {line}: {why}")))
    )]
    NotADump(Option<(usize, String)>),
    #[error("no file in it is a dump{}; {HOW_TO_DUMP}", aside(.0.clone()))]
    NoDumpInside(Option<String>),
    #[error("it is an archive other than .tar, .tar.gz or .zip; unpack it first")]
    Packed,
    #[error("an archive can't be read from a pipe; name its file")]
    Piped,
    #[error("the archive is damaged, cut short or encrypted: {0}")]
    Damaged(String),
    #[error("{0}")]
    Limit(&'static str),
    #[error(transparent)]
    Io(io::Error),
}

fn aside(text: Option<String>) -> String {
    text.map(|text| format!(" ({text})")).unwrap_or_default()
}

/// A limit that a reader met comes back as itself.
impl From<io::Error> for Fault {
    fn from(error: io::Error) -> Self {
        error.downcast().unwrap_or_else(Self::Io)
    }
}

impl Fault {
    fn unreadable(is_dump: bool, line: usize, why: String) -> Self {
        match is_dump {
            true => Self::Broken(line, why),
            false => Self::NotADump(Some((line, why))),
        }
    }

    fn of_archive(error: io::Error) -> Self {
        match error.into() {
            Self::Io(error) => Self::Damaged(error.to_string().replace(char::is_control, "?")),
            fault => fault,
        }
    }
}

/// A namespace, a pod and a container.
pub type LogKey = [String; 3];

/// Reads files, folders, archives and, for `-`, standard input, as one dump. `progress` is told of
/// each megabyte.
pub fn read(
    paths: &[PathBuf],
    kinds: Vec<DumpKind>,
    progress: &dyn Fn(usize),
) -> Result<(Snapshot, SavedLogs)> {
    let meter = &Meter::new(progress);
    let mut loader = Loader::new(kinds);
    let (mut with_logs, mut refusal) = (Vec::new(), None);
    for path in paths {
        match read_objects(path, meter, &mut loader) {
            Ok(has_logs) => with_logs.extend(has_logs.then_some(path)),
            Err(fault @ Fault::NotADump(_)) if may_be_a_log(path) => {
                loader.logs.other_files.push(path.clone());
                refusal.get_or_insert((fault, path));
            }
            Err(fault) => return Err(fault).context(cannot_use(path)),
        }
    }
    if let Some((fault, path)) = refusal.filter(|_| loader.documents == 0) {
        return Err(fault).context(cannot_use(path));
    }
    describe::add_all(&mut loader)?;
    // Last, since only the pods tell which logs matter.
    for path in with_logs {
        bundle::read_logs(path, meter, &mut loader).with_context(|| cannot_use(path))?;
    }
    loader.finish()
}

/// Returns whether it is a bundle with files of logs.
fn read_objects(path: &Path, meter: &Meter<'_>, loader: &mut Loader) -> Result<bool, Fault> {
    loader.start_file(&name_of(path));
    match files::open(path, meter)? {
        Input::Text(text) => stream::read(text, loader).map(|()| false),
        Input::Bundle(bundle) => bundle::read_objects(bundle, path, meter, loader),
    }
}

fn may_be_a_log(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    let is_of_a_dump = |it: &&str| extension.eq_ignore_ascii_case(it);
    path.is_file() && !["json", "yaml", "yml"].iter().any(is_of_a_dump)
}

fn name_of(path: &Path) -> String {
    match path == "-" {
        true => "standard input".to_owned(),
        false => path.display().to_string(),
    }
}

fn cannot_use(path: &Path) -> String {
    format!("cannot use {}", name_of(path))
}
