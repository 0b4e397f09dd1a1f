//! Puts a dump's objects into a snapshot.

use std::collections::BTreeSet;

use anyhow::{Result, ensure};
use jiff::Timestamp;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::{Fault, HOW_TO_DUMP, SavedLogs, defaults, describe::Description};
use crate::{
    cache::{CONTROLLER_KINDS, Kind},
    source::snapshot::Snapshot,
};

/// The items of a PodList and the like don't say their kind, and in YAML the list's comes last.
const KINDS_BY_FIELD: &[(&str, &str)] = &[
    ("/spec/containers", "Pod"),
    ("/involvedObject", "Event"),
    ("/regarding", "Event"),
    ("/status/nodeInfo", "Node"),
    ("/spec/capacity", "PersistentVolume"),
    ("/spec/accessModes", "PersistentVolumeClaim"),
    ("/spec/clusterIP", "Service"),
    ("/spec/externalName", "Service"),
    ("/provisioner", "StorageClass"),
    ("/status/desiredNumberScheduled", "DaemonSet"),
    ("/spec/podManagementPolicy", "StatefulSet"),
    ("/spec/strategy", "Deployment"),
    ("/spec/jobTemplate", "CronJob"),
    ("/spec/backoffLimit", "Job"),
    ("/spec/selector/matchLabels", "ReplicaSet"),
];

/// Tell an object from a mere reference to one, which has a kind too.
const OBJECT_FIELDS: [&str; 4] = ["metadata", "status", "involvedObject", "regarding"];

/// Text that doesn't parse was meant as a dump if it has one of these.
pub const DUMP_KEYS: [&str; 4] = ["apiVersion", "kind", "metadata", "items"];

/// Descriptions and pasted logs wait in memory until all is read.
const MAX_HELD_BYTES: usize = 128 * 1024 * 1024;

/// The groups that Events and older controllers are served in too.
const OTHER_GROUPS: [&str; 3] = ["", "events.k8s.io", "extensions"];

/// A kind that is read from dumps. All others are skipped.
#[derive(Debug)]
pub struct DumpKind {
    kind: &'static str,
    group: String,
    add: fn(&mut Snapshot, Value) -> Result<(), String>,
    end_list: fn(&mut Snapshot),
}

impl DumpKind {
    pub fn of<K: Kind>() -> Self {
        Self {
            kind: K::KIND,
            group: K::group(&()).into_owned(),
            add: |snapshot, object| typed::<K>(object).map(|object| snapshot.add(object)),
            end_list: Snapshot::end_list::<K>,
        }
    }
}

#[derive(Debug, Default)]
pub struct Loader {
    readable: Vec<DumpKind>,
    pub snapshot: Snapshot,
    pub logs: SavedLogs,
    pub descriptions: Vec<Description>,
    held_bytes: usize,
    /// The name of the file that is being read.
    pub file: String,
    /// The kinds that it has had objects of.
    file_kinds: BTreeSet<String>,
    /// How many objects and lists were read, of any kind.
    pub documents: usize,
    pub kinds: BTreeSet<String>,
    /// The kinds of which an object that isn't here may exist all the same.
    pub partial_kinds: BTreeSet<String>,
    /// Whether any pod or controller came from a cluster, as opposed to a manifest.
    pub has_status: bool,
}

impl Loader {
    pub fn new(readable: Vec<DumpKind>) -> Self {
        Self {
            readable,
            ..Self::default()
        }
    }

    pub fn add_document(&mut self, mut document: Value, line: usize) -> Result<(), Fault> {
        let kind = document
            .get("kind")
            .and_then(Value::as_str)
            .map(str::to_owned);
        let is_list = kind.as_ref().is_some_and(|kind| kind.ends_with("List"));
        match document.get_mut("items").map(Value::take) {
            Some(Value::Array(items)) if is_list || kind.is_none() => {
                self.documents += usize::from(is_list);
                items
                    .into_iter()
                    .try_for_each(|item| self.add_item(item, kind.as_deref(), line))
            }
            _ if is_list => {
                self.documents += 1;
                Ok(())
            }
            _ if kind_of(&document, None).is_none()
                && self.documents > 0
                && document.get("metadata").is_some() =>
            {
                Err(Fault::Broken(line, "this object has no kind".to_owned()))
            }
            _ => self.add_item(document, None, line),
        }
    }

    pub fn add_item(
        &mut self,
        mut object: Value,
        list_kind: Option<&str>,
        line: usize,
    ) -> Result<(), Fault> {
        let is_object = OBJECT_FIELDS.iter().any(|key| object.get(key).is_some());
        let Some(kind) = kind_of(&object, list_kind).filter(|_| is_object) else {
            return Ok(());
        };
        if kind.ends_with("List") && object.get("items").is_some() {
            return self.add_document(object, line);
        }
        self.documents += 1;
        let version = object
            .get("apiVersion")
            .and_then(Value::as_str)
            .unwrap_or_default();
        // Other projects have kinds called Node, Job or StatefulSet too.
        let group = version.rsplit_once('/').map_or("", |(group, _)| group);
        if !OTHER_GROUPS.contains(&group) && !self.readable.iter().any(|it| it.group == group) {
            self.kinds.insert(format!("{version}/{kind}"));
            return Ok(());
        }
        // Or a garbled pod would be skipped like any other kind.
        if version == "v1" && !kind.chars().all(|c| c.is_ascii_alphanumeric()) {
            return Err(Fault::Broken(line, format!("{kind:?} is not a kind")));
        }
        defaults::complete(&kind, &mut object, self.documents);
        let has_status = object["status"]
            .as_object()
            .is_some_and(|status| !status.is_empty());
        self.has_status |= has_status
            && (["Pod", "CrashReport"].contains(&&*kind) || CONTROLLER_KINDS.contains(&&*kind));
        let newest = newest_time(&object);
        let broken = |why| Fault::Broken(line, format!("cannot read this {kind}: {why}"));
        self.snapshot.add_details(&kind, &object);
        if kind == "CrashReport" {
            self.logs.add_report(&object);
        }
        if let Some(readable) = self.readable.iter().find(|it| it.kind == kind) {
            (readable.add)(&mut self.snapshot, object).map_err(broken)?;
        }
        self.snapshot.now = self.snapshot.now.max(newest.unwrap_or_default());
        self.file_kinds.insert(kind.clone());
        self.kinds.insert(kind);
        Ok(())
    }

    pub fn note_gap(&mut self, gap: String) {
        self.snapshot.incomplete.push(gap);
    }

    pub fn start_file(&mut self, name: &str) {
        name.clone_into(&mut self.file);
        self.file_kinds.clear();
    }

    /// What a broken file held, or by its name was to hold, must not be taken for absent.
    pub fn give_up_file(&mut self) {
        let name = self.file.to_lowercase().replace('-', "");
        let short = [
            ("pvc", "PersistentVolumeClaim"),
            ("pvs", "PersistentVolume"),
        ];
        let named = (self.readable.iter().map(|it| (it.kind, it.kind)))
            .chain(short)
            .filter(|(word, _)| name.contains(&word.to_lowercase()));
        self.partial_kinds
            .extend(named.map(|(_, kind)| kind.to_owned()));
        self.partial_kinds.append(&mut self.file_kinds);
    }

    pub fn hold(&mut self, bytes: usize) -> Result<(), Fault> {
        self.held_bytes += bytes;
        match self.held_bytes > MAX_HELD_BYTES {
            true => Err(Fault::Limit(
                "its descriptions and pasted logs are larger than the limit of 128 MiB",
            )),
            false => Ok(()),
        }
    }

    pub fn finish(mut self) -> Result<(Snapshot, SavedLogs)> {
        let has = |kind: &str| self.kinds.contains(kind);
        let snapshot = &mut self.snapshot;
        ensure!(
            self.has_status || self.kinds.is_empty(),
            "it holds manifests or other objects, but no pod with a status; {HOW_TO_DUMP}"
        );
        if !has("Pod") {
            snapshot
                .incomplete
                .push(format!("pods: the dump holds none; {HOW_TO_DUMP}"));
        } else if !has("Event") && snapshot.cache.pods.tracked_keys().next().is_some() {
            snapshot
                .incomplete
                .push("events: the dump holds none".to_owned());
        }
        let is_whole = |kind: &str| has(kind) && !self.partial_kinds.contains(kind);
        // Pods are diagnosed one by one, however few are here.
        let is_listed = |it: &&DumpKind| is_whole(it.kind) || it.kind == "Pod" && has("Pod");
        for kind in self.readable.iter().filter(is_listed) {
            (kind.end_list)(snapshot);
        }
        // A dump doesn't say whether it was made with -A.
        let namespaces: BTreeSet<_> = snapshot
            .cache
            .pods
            .records
            .names()
            .map(|(namespace, _)| namespace)
            .collect();
        snapshot.cache.has_every_pod = namespaces.len() > 1 && is_whole("Pod");
        Ok((self.snapshot, self.logs))
    }
}

fn kind_of(object: &Value, list_kind: Option<&str>) -> Option<String> {
    let own = object.get("kind").and_then(Value::as_str);
    let listed = list_kind
        .and_then(|kind| kind.strip_suffix("List"))
        .filter(|kind| !kind.is_empty());
    let by_field = || {
        KINDS_BY_FIELD
            .iter()
            .find(|(field, _)| object.pointer(field).is_some())
    };
    let respelled = |own| {
        let mut known = KINDS_BY_FIELD.iter().map(|(_, kind)| *kind);
        known
            .find(|kind| kind.eq_ignore_ascii_case(own))
            .unwrap_or(own)
    };
    own.map(respelled)
        .or(listed)
        .or_else(|| by_field().map(|(_, kind)| *kind))
        .map(str::to_owned)
}

fn typed<T: DeserializeOwned>(object: Value) -> Result<T, String> {
    serde_path_to_error::deserialize(object).map_err(|error| error.to_string())
}

/// The latest moment that the object tells of. A deletion's time is a deadline, not a moment past.
fn newest_time(value: &Value) -> Option<Timestamp> {
    match value {
        Value::Object(fields) => {
            let times = fields
                .iter()
                .filter_map(|(key, field)| match (key.as_str(), field) {
                    (
                        "deletionTimestamp" | "spec" | "data" | "labels" | "annotations"
                        | "managedFields",
                        _,
                    ) => None,
                    (_, Value::String(text))
                        if ["Time", "Timestamp", "At"]
                            .iter()
                            .any(|end| key.ends_with(end)) =>
                    {
                        text.parse().ok()
                    }
                    _ => newest_time(field),
                });
            times.max()
        }
        Value::Array(items) => items.iter().filter_map(newest_time).max(),
        _ => None,
    }
}
