//! Reads a folder or an archive: first its objects, then the logs that they call for.

use std::path::Path;

use super::{
    Fault,
    files::{self, Bundle, Input},
    meter::Meter,
    objects::Loader,
    saved_logs::{self, Instance},
    stream,
};

/// Those that objects and descriptions are saved with.
const EXTENSIONS: [&str; 8] = ["", "json", "yaml", "yml", "txt", "md", "out", "describe"];
const MAX_BROKEN_LISTED: usize = 20;
const MAX_OTHERS_LISTED: usize = 5;

/// A file that holds logs of a pod.
pub struct LogFile {
    namespace: String,
    pod: String,
    /// `None` where it has marked logs of all the containers.
    container: Option<(String, Instance)>,
}

impl LogFile {
    fn at(name: &str) -> Option<Self> {
        let instance = |is_previous| match is_previous {
            true => Instance::Previous,
            false => Instance::Current,
        };
        let (namespace, pod, container) = match Vec::from_iter(name.split('/'))[..] {
            // must-gather and `oc adm inspect`
            [
                ..,
                namespace,
                "pods",
                pod,
                container,
                _,
                "logs",
                file @ ("current.log" | "previous.log"),
            ] => {
                let container = (container, instance(file == "previous.log"));
                (namespace, pod, Some(container))
            }
            // troubleshoot.sh
            [.., "pods", "logs", namespace, pod, file] => {
                let stem = file.strip_suffix(".log")?;
                let earlier = stem.strip_suffix("-previous");
                let container = (earlier.unwrap_or(stem), instance(earlier.is_some()));
                (namespace, pod, Some(container))
            }
            // `cluster-info dump`, or one namespace's folder of it
            [.., namespace, pod, "logs.txt"] => (namespace, pod, None),
            [pod, "logs.txt"] => ("", pod, None),
            _ => return None,
        };
        Some(Self {
            namespace: namespace.to_owned(),
            pod: pod.to_owned(),
            container: container.map(|(name, instance)| (name.to_owned(), instance)),
        })
    }

    fn is_wanted(&self, loader: &Loader) -> bool {
        let pods = &loader.snapshot.cache.pods;
        match pods.key(&self.namespace, &self.pod) {
            Some(key) => pods.is_tracked(&key),
            None => self.container.is_none(),
        }
    }
}

/// The first few files of one sort that were skipped, and how many there were.
#[derive(Default)]
struct Skipped {
    listed: Vec<String>,
    unlisted: usize,
}

impl Skipped {
    fn add(&mut self, text: String, most: usize) {
        match self.listed.len() < most {
            true => self.listed.push(text),
            false => self.unlisted += 1,
        }
    }
}

/// A name in an archive is anyone's text.
fn shown(name: &str) -> String {
    let end = name.ceil_char_boundary(name.len().saturating_sub(200));
    name[end..].replace(char::is_control, "?")
}

/// Returns whether it has files of logs.
pub fn read_objects(
    bundle: Bundle<'_>,
    path: &Path,
    meter: &Meter<'_>,
    loader: &mut Loader,
) -> Result<bool, Fault> {
    let (mut broken, mut others) = (Skipped::default(), Skipped::default());
    let (mut has_logs, documents_before) = (false, loader.documents);
    bundle.each_file(path, meter, &mut |name, content| {
        if LogFile::at(name).is_some() {
            has_logs = true;
            return Ok(());
        }
        // A must-gather has only the platform's own namespaces.
        if name.contains("cluster-scoped-resources/") {
            loader.partial_kinds.insert("Pod".to_owned());
        }
        let extension = Path::new(name).extension().unwrap_or_default();
        let name = shown(name);
        loader.start_file(&name);
        let read = match (EXTENSIONS.iter()).any(|it| extension.eq_ignore_ascii_case(it)) {
            true => stream::read(content, loader),
            false => Err(Fault::NotADump(None)),
        };
        match read {
            Ok(()) => {}
            Err(Fault::NotADump(_)) => others.add(name, MAX_OTHERS_LISTED),
            Err(limit @ Fault::Limit(_)) => return Err(limit),
            Err(fault) => {
                loader.give_up_file();
                broken.add(format!("{name}: {fault}"), MAX_BROKEN_LISTED);
            }
        }
        Ok(())
    })?;
    if loader.documents == documents_before {
        return Err(Fault::NoDumpInside(broken.listed.into_iter().next()));
    }
    broken.listed.into_iter().for_each(|it| loader.note_gap(it));
    if broken.unlisted > 0 {
        loader.note_gap(format!("{} more files that are broken", broken.unlisted));
    }
    if others.unlisted > 0 {
        others.listed.push(format!("and {} more", others.unlisted));
    }
    if !others.listed.is_empty() {
        let names = others.listed.join(", ");
        loader.note_gap(format!("files without Kubernetes objects: {names}"));
    }
    Ok(has_logs)
}

pub fn read_logs(path: &Path, meter: &Meter<'_>, loader: &mut Loader) -> Result<(), Fault> {
    if loader.snapshot.cache.pods.tracked_keys().next().is_none() {
        return Ok(());
    }
    let Input::Bundle(bundle) = files::open(path, meter)? else {
        return Ok(());
    };
    bundle.each_file(path, meter, &mut |name, content| {
        let Some(file) = LogFile::at(name).filter(|it| it.is_wanted(loader)) else {
            return Ok(());
        };
        let read = match file.container {
            Some((container, instance)) => {
                let key = [file.namespace, file.pod, container];
                saved_logs::read_whole(key, instance, content, loader)
            }
            None => saved_logs::read_all_marked(content, loader),
        };
        if let Err(fault) = read {
            loader.note_gap(format!("{}: {fault}", shown(name)));
        }
        Ok(())
    })
}
