//! Whose log a file beside a dump is, or one that was pasted into it.

use std::{
    fs::File,
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail};

use crate::source::dump::{self, Instance, LogKey, PastedLog, SavedLogs};

const MAX_LISTED: usize = 5;

/// `[POD[/CONTAINER]=]FILE`
#[derive(Clone)]
pub struct GivenLog {
    /// Each is a namespace, a pod or a container.
    owner: Vec<String>,
    pub path: PathBuf,
}

impl From<&str> for GivenLog {
    fn from(text: &str) -> Self {
        let parts = text.split_once('=').filter(|_| !Path::new(text).exists());
        let (owner, path) = parts.unwrap_or(("", text));
        Self {
            owner: owner.split_terminator('/').map(str::to_owned).collect(),
            path: path.into(),
        }
    }
}

/// What became of the logs, for the answer.
#[derive(Default)]
pub struct Assigned {
    pub notes: Vec<String>,
    pub unused: Vec<String>,
}

/// Gives each log to the one container among those `failing` that it can be of.
pub fn assign(given: &[GivenLog], failing: &[LogKey], logs: &mut SavedLogs) -> Result<Assigned> {
    let mut assigned = Assigned::default();
    for log in std::mem::take(&mut logs.pasted) {
        assign_pasted(log, failing, logs, &mut assigned);
    }
    let guessed = std::mem::take(&mut logs.other_files).into_iter();
    let guessed = Vec::from_iter(guessed.map(|path| GivenLog {
        owner: Vec::new(),
        path,
    }));
    let all = (given.iter().map(|it| (it, false))).chain(guessed.iter().map(|it| (it, true)));
    let mut taken = Vec::new();
    for (GivenLog { owner, path }, is_guessed) in all {
        let file = path.display();
        let text = read(path).with_context(|| format!("cannot read the log {file}"))?;
        let key = match owners(failing, |key| is_named_by(owner, key))[..] {
            [key] => key,
            [] if is_guessed => bail!(
                "cannot use {file}: it is not a dump, and no container is failing whose log it could be"
            ),
            [] if failing.is_empty() => {
                (assigned.unused).push(format!("the log {file}: no container is failing"));
                continue;
            }
            [] => bail!(
                "the log {file} is for {}, but the containers that are failing are {}",
                owner.join("/"),
                list(failing.iter())
            ),
            ref several => bail!(
                "{file} could be the log of {}; say whose it is with --log POD/CONTAINER={file}",
                list(several.iter().copied())
            ),
        };
        if taken.contains(&key) {
            bail!(
                "{file} is a second log of {}; give one",
                list([key].into_iter())
            );
        }
        taken.push(key);
        if is_guessed {
            let container = list([key].into_iter());
            (assigned.notes).push(format!("{file} is taken for the log of {container}."));
        }
        logs.insert(key.clone(), Instance::Previous, text.clone());
        logs.insert(key.clone(), Instance::Current, text);
    }
    Ok(assigned)
}

fn read(path: &Path) -> io::Result<Vec<u8>> {
    match path == "-" {
        true => dump::tail_of(dump::as_utf8(io::stdin().lock())),
        false => dump::tail_of(dump::as_utf8(File::open(path)?)),
    }
}

/// Names are in the order namespace, pod, container, and any can be left out.
fn is_named_by(names: &[String], key: &LogKey) -> bool {
    let mut parts = key.iter();
    names.iter().all(|name| parts.any(|part| part == name))
}

fn owners(failing: &[LogKey], is_meant: impl Fn(&LogKey) -> bool) -> Vec<&LogKey> {
    failing.iter().filter(|key| is_meant(key)).collect()
}

fn assign_pasted(log: PastedLog, failing: &[LogKey], logs: &mut SavedLogs, told: &mut Assigned) {
    // What it was piped to has options of its own.
    let words = log.arguments.iter().take_while(|it| *it != "|");
    let words = Vec::from_iter(words.flat_map(|it| it.split(['=', '/'])));
    let value = |flags: [&str; 2]| {
        let pair = words.windows(2).find(|pair| flags.contains(&pair[0]));
        pair.map(|pair| pair[1])
    };
    let (namespace, container) = (value(["-n", "--namespace"]), value(["-c", "--container"]));
    let is_of_pod = |[own_namespace, pod, _]: &LogKey| {
        words.contains(&pod.as_str()) && namespace.is_none_or(|it| it == own_namespace)
    };
    // Without -c, kubectl says which container it chose.
    let first_line = String::from_utf8_lossy(log.text.get(..200).unwrap_or(&log.text));
    let chosen = first_line.strip_prefix("Defaulted container \"");
    let chosen = chosen.and_then(|it| it.split('"').next());
    let is_meant = |key: &LogKey| {
        let after_pod = words.windows(2).find(|pair| pair[0] == key[1]);
        let positional = after_pod
            .map(|pair| pair[1])
            .filter(|it| !it.starts_with('-'));
        is_of_pod(key) && (container.or(chosen).or(positional)).is_none_or(|it| it == key[2])
    };
    let instance = match words.iter().any(|it| ["-p", "--previous"].contains(it)) {
        true => Instance::Previous,
        false => Instance::Current,
    };
    match owners(failing, is_meant)[..] {
        [key] => {
            let mut lines = log.text.split_inclusive(|byte| *byte == b'\n');
            let start = chosen.and(lines.next()).map_or(0, <[u8]>::len);
            logs.insert(key.clone(), instance, log.text[start..].to_vec());
        }
        _ => told.unused.push(
            "a pasted log: its command names no one failing container; give it with --log"
                .to_owned(),
        ),
    }
    told.unused.dedup();
}

fn list<'a>(keys: impl ExactSizeIterator<Item = &'a LogKey>) -> String {
    let more = keys.len().checked_sub(MAX_LISTED).filter(|it| *it > 0);
    let names = keys
        .take(MAX_LISTED)
        .map(|key| key.join("/").escape_debug().to_string());
    Vec::from_iter(names.chain(more.map(|it| format!("{it} more")))).join(", ")
}
