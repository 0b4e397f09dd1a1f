//! Whose log a file beside a dump is, or one that was pasted into it.

use std::{
    collections::BTreeMap,
    fs::File,
    io,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, bail, ensure};

use crate::source::{
    dump::{Instance, LogKey, PastedLog, SavedLogs},
    saved_log::{self, Choice, SavedLog},
};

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
        let log = read(path).with_context(|| format!("cannot read the log {file}"))?;
        // What follows a note's first sentence is about the flags of `classify`.
        let notes = log.notes.iter().filter_map(|it| it.split(". ").next());
        (assigned.notes).extend(notes.map(|note| format!("{file}: {note}.")));
        let meant = owners(failing, |key| is_named_by(owner, key));
        let shares = match (&meant[..], &log.sources[..]) {
            ([], _) if is_guessed => bail!(
                "cannot use {file}: it is not a dump, and no container is failing whose log it could be"
            ),
            ([], _) if failing.is_empty() => {
                (assigned.unused).push(format!("the log {file}: no container is failing"));
                continue;
            }
            ([], _) => bail!(
                "the log {file} is for {}, but the containers that are failing are {}",
                owner.join("/"),
                list(failing.iter())
            ),
            ([key], [(_, text)]) => vec![(*key, text)],
            (meant, sources) => by_source(meant, sources),
        };
        ensure!(
            !shares.is_empty() || log.sources.len() > 1,
            "{file} could be the log of {}; say whose it is with --log POD/CONTAINER={file}",
            list(meant.into_iter())
        );
        ensure!(
            !shares.is_empty(),
            "{file} mixes the logs of several containers, and none has the name of {}",
            list(meant.into_iter())
        );
        for (key, text) in shares {
            let container = list([key].into_iter());
            ensure!(
                !taken.contains(&key),
                "{file} is a second log of {container}; give one"
            );
            taken.push(key);
            if is_guessed {
                (assigned.notes).push(format!("{file} is taken for the log of {container}."));
            }
            logs.insert(key.clone(), Instance::Previous, text.clone());
            logs.insert(key.clone(), Instance::Current, text.clone());
        }
    }
    Ok(assigned)
}

fn read(path: &Path) -> Result<SavedLog> {
    match path == "-" {
        true => saved_log::read(&mut io::stdin().lock(), Choice::default()),
        false => saved_log::read(&mut File::open(path)?, Choice::default()),
    }
}

/// A log store's export names its sources, such as `pod/container`. Each is for the one container
/// that has its names, unless another source is too.
fn by_source<'a, 'b>(
    meant: &[&'a LogKey],
    sources: &'b [(String, Vec<u8>)],
) -> Vec<(&'a LogKey, &'b Vec<u8>)> {
    let mut shares = BTreeMap::<_, Vec<_>>::new();
    for (name, text) in sources.iter().filter(|it| !it.0.is_empty()) {
        let names = Vec::from_iter(name.split('/').map(str::to_owned));
        let mut named = meant.iter().filter(|key| is_named_by(&names, key));
        if let (Some(key), None) = (named.next(), named.next()) {
            shares.entry(*key).or_default().push(text);
        }
    }
    let sole = shares.into_iter().filter(|it| it.1.len() == 1);
    sole.filter_map(|(key, texts)| Some((key, *texts.first()?)))
        .collect()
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
    let read = saved_log::read(&mut &*log.text, Choice::default()).unwrap_or_default();
    match (&owners(failing, is_meant)[..], &read.sources[..]) {
        ([key], [(_, text)]) => logs.insert((*key).clone(), instance, text.clone()),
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
