//! Reads what `kubectl get -o json|yaml` and `kubectl cluster-info dump` save.
//!
//! One object is held at a time, so memory follows the troubled pods and not the file.

mod defaults;
mod json;
mod meter;
mod objects;
mod source;
mod stream;
mod yaml;

pub use objects::DumpKind;
pub use source::as_utf8;
pub use yaml::is_prompt;

use std::{
    collections::HashMap,
    fs::{self, File},
    io::{self, Read},
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

use super::log_read::KEPT_BYTES as KEPT_LOG_BYTES;
use super::snapshot::Snapshot;
use crate::{
    logs::Tail,
    model::{LogGap, Pod, Termination},
};
use meter::Meter;
use objects::Loader;

const MAX_FOLDER_DEPTH: usize = 8;

/// What kubectl saves in place of a log that it could not get.
const LOG_ERRORS: [&str; 2] = [
    "Request log error:",
    "unable to retrieve container logs for",
];

const HOW_TO_DUMP: &str = "make one with: kubectl get pods,events,svc,deploy,rs,sts,ds,jobs,cj,hpa,limits,pvc,pv,sc,nodes -A -o json > dump.json";

#[derive(Debug, thiserror::Error)]
enum Fault {
    #[error("line {0}: {1}")]
    Broken(usize, String),
    #[error("it is not a JSON or YAML dump of Kubernetes objects; {HOW_TO_DUMP}")]
    NotADump,
    #[error("it is compressed; unpack it first")]
    Packed,
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// A namespace, a pod and a container.
type LogKey = [String; 3];

/// The logs that a dump holds of containers that died or aren't ready.
#[derive(Debug, Default)]
pub struct SavedLogs(HashMap<LogKey, Vec<u8>>);

impl SavedLogs {
    pub fn of(&self, termination: &Termination<'_>) -> Result<&[u8], LogGap> {
        match termination.status.state.running {
            Some(_) => Err(LogGap::NotSaved),
            None => self.current(termination.pod, termination.name()),
        }
    }

    pub fn current(&self, pod: &Pod, container: &str) -> Result<&[u8], LogGap> {
        let key = [pod.namespace(), pod.name(), container].map(str::to_owned);
        let log = self.0.get(&key).ok_or(LogGap::NotSaved)?;
        let is_error = LOG_ERRORS
            .iter()
            .any(|error| log.starts_with(error.as_bytes()));
        if is_error { Err(LogGap::Gone) } else { Ok(log) }
    }
}

/// Reads files, folders and, for `-`, standard input, as one dump. `progress` is told of each megabyte.
pub fn read(
    paths: &[PathBuf],
    kinds: Vec<DumpKind>,
    progress: &dyn Fn(usize),
) -> Result<(Snapshot, SavedLogs)> {
    let meter = &Meter::new(progress);
    let mut loader = Loader::new(kinds);
    let mut log_files = Vec::new();
    for path in paths {
        if path == "-" {
            stream::read(meter.around(io::stdin().lock()), &mut loader)
                .context("cannot use standard input")?;
        } else if path.is_dir() {
            read_folder(path, meter, &mut loader, &mut log_files)?;
        } else {
            read_file(path, meter, &mut loader).with_context(|| cannot_use(path))?;
        }
    }
    // Last, since only the pods tell which logs matter.
    for path in log_files {
        let read = File::open(&path).map_err(Fault::from);
        read.and_then(|file| read_log_file(meter.around(file), &path, &mut loader))
            .with_context(|| cannot_use(&path))?;
    }
    loader.finish()
}

fn cannot_use(path: &Path) -> String {
    format!("cannot use {}", path.display())
}

fn read_file(path: &Path, meter: &Meter<'_>, loader: &mut Loader) -> Result<(), Fault> {
    stream::read(meter.around(File::open(path)?), loader)
}

/// `cluster-info dump` saves the logs of a pod's containers in NAMESPACE/POD/logs.txt.
fn read_log_file(file: impl Read, path: &Path, loader: &mut Loader) -> Result<(), Fault> {
    let mut folders = path.iter().rev().skip(1).map(|name| name.to_string_lossy());
    match (folders.next(), folders.next()) {
        (Some(pod), Some(namespace)) if loader.is_healthy(&namespace, &pod) => Ok(()),
        _ => stream::read_logs(file, loader),
    }
}

fn read_folder(
    folder: &Path,
    meter: &Meter<'_>,
    loader: &mut Loader,
    log_files: &mut Vec<PathBuf>,
) -> Result<()> {
    let mut files = Vec::new();
    find_files(folder, 0, &mut files).with_context(|| cannot_use(folder))?;
    files.sort();
    let mut has_dump = false;
    for file in files {
        let extension = file.extension().unwrap_or_default().to_ascii_lowercase();
        if file.ends_with("logs.txt") {
            log_files.push(file);
        } else if ["json", "yaml", "yml"]
            .iter()
            .any(|known| extension == *known)
        {
            match read_file(&file, meter, loader) {
                Err(Fault::NotADump) => {
                    loader.note_gap(format!("{}: it is not a dump", file.display()))
                }
                read => {
                    read.with_context(|| cannot_use(&file))?;
                    has_dump = true;
                }
            }
        }
    }
    ensure!(
        has_dump,
        "{}: no .json or .yaml file in it is a dump; {HOW_TO_DUMP}",
        cannot_use(folder)
    );
    Ok(())
}

fn find_files(folder: &Path, depth: usize, files: &mut Vec<PathBuf>) -> Result<()> {
    if depth > MAX_FOLDER_DEPTH {
        bail!("its folders nest deeper than the limit of {MAX_FOLDER_DEPTH}");
    }
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        // A link to a folder isn't followed: it could lead in a circle.
        if !is_hidden && entry.file_type()?.is_dir() {
            find_files(&entry.path(), depth + 1, files)?;
        } else if !is_hidden && entry.path().is_file() {
            files.push(entry.path());
        }
    }
    Ok(())
}

fn log_tail() -> Tail {
    Tail::new(KEPT_LOG_BYTES)
}
