//! The objects that create pods, and through them the workload of each pod.

use jiff::Timestamp;
use kube::Resource;

use super::{Cache, Change, Kind, ObjectKey, PodRecord, Scope, Table, name_of};
use crate::{
    api::{Labels, Workload},
    model::{
        ControllerFacts, ControllerOf, LimitRange, Rollouts, Success,
        workload::{self, Origin},
    },
};

pub const CONTROLLER_KINDS: [&str; 7] = [
    "Deployment",
    "ReplicaSet",
    "StatefulSet",
    "DaemonSet",
    "Job",
    "CronJob",
    "ReplicationController",
];

/// The kinds that make their pods through another, and that other.
const PARENTS: [(&str, &str); 2] = [("Deployment", "ReplicaSet"), ("CronJob", "Job")];

#[derive(Debug)]
pub struct ControllerRecord {
    pub workload: Workload,
    pub pod_labels: Labels,
    /// How many pods it wants. `None` for Jobs and CronJobs, and where a dump doesn't say.
    pub desired: Option<u32>,
    /// Empty for a ReplicaSet or Job without `detail`, of which there are thousands.
    pub uid: Box<str>,
    pub success: Option<Box<Success>>,
    pub rollouts: Option<Box<Rollouts>>,
    /// Kept only while it may be in trouble.
    pub detail: Option<Box<ControllerDetail>>,
}

#[derive(Debug)]
pub struct ControllerDetail {
    pub facts: ControllerFacts,
    /// When a watch last saw it fall short of pods, or make one.
    pub moved_at: Option<Timestamp>,
    /// When a watch last saw any of the facts change.
    pub changed_at: Option<Timestamp>,
    /// Since when its spec is known to have been what it is.
    pub spec_seen_at: Timestamp,
}

impl ControllerDetail {
    fn new(facts: ControllerFacts, old: Option<&Self>, is_watched: bool) -> Self {
        let now = Timestamp::now();
        let seen = is_watched.then_some(now);
        let made = |it: &ControllerFacts| [it.existing, it.succeeded, it.failed].map(u64::from);
        let made = |it| made(it).iter().sum::<u64>();
        let unmoved = old.filter(|old| made(&old.facts) >= made(&facts));
        let same_spec = old.filter(|old| old.facts.generation == facts.generation);
        Self {
            moved_at: unmoved.map_or(seen, |old| old.moved_at),
            changed_at: (old.filter(|old| old.facts == facts)).map_or(seen, |old| old.changed_at),
            spec_seen_at: same_spec.map_or(now, |old| old.spec_seen_at),
            facts,
        }
    }
}

impl Cache {
    pub fn controller(&self, kind: &str, namespace: &str, name: &str) -> Option<&ControllerRecord> {
        self.controllers.get(kind)?.get(namespace, name)
    }

    pub fn controllers(&self) -> impl Iterator<Item = (ObjectKey, &ControllerRecord)> {
        self.controllers.iter().flat_map(|(kind, table)| {
            (table.iter()).map(|(namespace, name, it)| (ObjectKey::new(kind, namespace, name), it))
        })
    }

    pub fn workload(&self, namespace: &str, origin: &Origin) -> Workload {
        let link = origin.link.as_ref();
        let above = link.and_then(|link| self.controller(&link.kind, namespace, &link.name));
        above.map_or(&origin.guess, |it| &it.workload).clone()
    }

    /// The Deployment or CronJob that speaks for a ReplicaSet or Job, if it is here.
    pub fn parent(&self, key: &ObjectKey) -> Option<ObjectKey> {
        let (kind, _) = PARENTS.iter().find(|(_, child)| *child == key.kind)?;
        let name = match self.controller(key.kind, &key.namespace, &key.name) {
            Some(record) => {
                Some(&*record.workload.name).filter(|_| *record.workload.kind == **kind)?
            }
            // Each is named after its parent, and a hash or a time.
            None => key.name.rsplit_once('-')?.0,
        };
        self.controller(kind, &key.namespace, name)?;
        Some(ObjectKey::new(kind, &key.namespace, name))
    }

    /// A Deployment's ReplicaSets or a CronJob's Jobs, by name. Where they can't be listed, those
    /// that have Events.
    pub fn children(&self, key: &ObjectKey) -> Vec<(ObjectKey, Option<&ControllerRecord>)> {
        let Some((_, kind)) = PARENTS.iter().find(|(parent, _)| *parent == key.kind) else {
            return Vec::new();
        };
        let keyed = |name| ObjectKey::new(kind, &key.namespace, name);
        let table = self.controllers.get(kind).into_iter();
        let mut children: Vec<_> = (table.flat_map(|it| it.in_namespace(&key.namespace)))
            .filter(|(_, record)| key.is(&record.workload))
            .map(|(name, record)| (keyed(name), Some(record)))
            .collect();
        if !self.is_listed(kind) {
            let unseen = self
                .events
                .objects(kind)
                .filter(|it| *it.0 == *key.namespace);
            let unseen = unseen.map(|(_, name)| (keyed(name), None));
            children.extend(unseen.filter(|(it, _)| self.parent(it).as_ref() == Some(key)));
        }
        children.sort_by(|a, b| a.0.cmp(&b.0));
        children
    }

    /// A controller's pods: by their owners, or where those aren't known, by its template's labels.
    pub fn pods_of<'a>(
        &'a self,
        key: &'a ObjectKey,
    ) -> impl Iterator<Item = (&'a str, &'a PodRecord)> {
        let namespace = &*key.namespace;
        let record = self.controller(key.kind, namespace, &key.name);
        let labels = record
            .map(|it| &it.pod_labels)
            .filter(|it| !it.0.is_empty());
        self.pods
            .records
            .in_namespace(namespace)
            .filter(move |(_, pod)| {
                let workload = self.workload(namespace, &pod.origin);
                key.is(&workload)
                    || pod.origin.link.as_ref().is_some_and(|link| key.is(link))
                    || labels.is_some_and(|it| pod.labels.has_all(it))
                        && self
                            .controller(&workload.kind, namespace, &workload.name)
                            .is_none()
            })
    }

    /// Whether a run of this CronJob has succeeded after `time`.
    pub fn has_succeeded_since(
        &self,
        namespace: &str,
        workload: &Workload,
        time: Timestamp,
    ) -> bool {
        let is_later =
            |it: &ControllerRecord| it.success.as_ref().is_some_and(|it| it.at > Some(time));
        let key = ObjectKey::new("CronJob", namespace, &workload.name);
        key.is(workload)
            && (self
                .controller(key.kind, namespace, &key.name)
                .is_some_and(is_later)
                || self
                    .children(&key)
                    .iter()
                    .filter_map(|it| it.1)
                    .any(is_later))
    }

    /// Wakes the controller, or its parent, for a change in something else that bears on it.
    pub fn wake_controller(&self, key: ObjectKey, changes: &mut Vec<Change>) {
        changes.push(Change::Object(self.parent(&key).unwrap_or(key)));
    }

    fn store_controller(
        &mut self,
        key: ObjectKey,
        new: Option<ControllerRecord>,
        changes: &mut Vec<Change>,
    ) {
        self.change_template(&key, new.as_ref(), changes);
        let (namespace, parent) = (&key.namespace, self.parent(&key));
        let table = self.controllers.entry(key.kind).or_default();
        let old = match new {
            Some(record) => table.insert(namespace, &key.name, record),
            None => table.remove(namespace, &key.name),
        };
        let (old, new) = (
            old.as_ref(),
            self.controller(key.kind, namespace, &key.name),
        );
        let success = |record: Option<&ControllerRecord>| record?.success.as_deref().copied();
        let has_succeeded = self.is_listed(key.kind) && success(old) != success(new);
        if let Some(record) = new.filter(|_| has_succeeded) {
            let failed = self
                .pods
                .records
                .in_namespace(namespace)
                .filter(|(_, pod)| {
                    pod.pod_requests.is_none()
                        && !pod.has_succeeded
                        && self.workload(namespace, &pod.origin) == record.workload
                });
            let failed = failed.filter_map(|(name, _)| self.pods.key(namespace, name));
            changes.extend((failed.filter(|it| self.pods.is_tracked(it))).map(Change::Object));
        }
        // A parent that comes late takes its children's findings over.
        if old.is_none() && new.is_some() && self.is_listed(key.kind) {
            let children = self.children(&key).into_iter();
            let troubled = children.filter(|(_, it)| it.is_some_and(|it| it.detail.is_some()));
            changes.extend(troubled.map(|(child, _)| Change::Object(child)));
        }
        if has_succeeded || old.iter().chain(&new).any(|it| it.detail.is_some()) {
            changes.extend(self.parent(&key).or(parent).map(Change::Object));
            changes.push(Change::Object(key));
        }
    }
}

impl<K> Kind for ControllerOf<K>
where
    K: k8s_openapi::Resource + Resource<DynamicType = (), Scope: Scope>,
    K: Clone + std::fmt::Debug + Send + Sync + 'static,
{
    const KIND: &'static str = K::KIND;

    fn apply(self, cache: &mut Cache, changes: &mut Vec<Change>) {
        let controller = self.controller;
        let (namespace, name) = name_of(&controller.metadata);
        let uid = controller.metadata.uid.as_deref().unwrap_or_default();
        let old = cache.controller(K::KIND, namespace, name);
        let old = old
            .filter(|it| *it.uid == *uid)
            .and_then(|it| it.detail.as_deref());
        let facts = controller.facts(K::KIND);
        let is_owned = matches!(K::KIND, "ReplicaSet" | "ReplicationController" | "Job");
        let record = ControllerRecord {
            workload: match is_owned {
                true => workload::above(K::KIND, &controller.metadata),
                false => Workload::new(K::KIND, name),
            },
            pod_labels: controller.pod_labels(),
            desired: controller.desired(),
            uid: if is_owned && facts.is_none() { "" } else { uid }.into(),
            rollouts: (!is_owned)
                .then(|| controller.rollouts())
                .flatten()
                .map(Box::new),
            success: controller.success(K::KIND).map(Box::new),
            detail: facts.map(|it| ControllerDetail::new(it, old, cache.is_listed(K::KIND)).into()),
        };
        let is_old = (K::KIND, &*record.workload.kind, record.desired)
            == ("ReplicaSet", "Deployment", Some(0));
        let record = (!is_old || !cache.drops_old_replica_sets).then_some(record);
        cache.store_controller(ObjectKey::new(K::KIND, namespace, name), record, changes);
    }

    fn names(cache: &Cache) -> impl Iterator<Item = (&str, &str)> {
        let table = cache.controllers.get(K::KIND);
        table.into_iter().flat_map(Table::names)
    }

    fn remove(cache: &mut Cache, namespace: &str, name: &str, changes: &mut Vec<Change>) {
        cache.store_controller(ObjectKey::new(K::KIND, namespace, name), None, changes);
    }
}

impl Kind for LimitRange {
    const KIND: &'static str = "LimitRange";
    const IS_LISTED: bool = false;
}
