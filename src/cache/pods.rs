//! A small record of every pod, and the detail of those that may be in trouble.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use jiff::Timestamp;

use super::{
    Cache, Change, Compacted, Kind, Name, ObjectKey, PodRecord, RequestedByNode, Table, TrackedPod,
    Unready, packed::Packer, pod_record::SharedParts, tracked::PodDetail,
};
use crate::model::{EventRecord, Milestones, Pod, RestartBaseline};

#[derive(Debug, Default)]
pub struct Pods {
    pub records: Table<PodRecord>,
    details: HashMap<ObjectKey, Box<PodDetail>>,
    pub compacted: Compacted,
    /// The running pods that aren't Ready, or have dropped out of it.
    pub unready: Table<Unready>,
    /// Whether those are tracked only once they are late. A snapshot can't fetch them then.
    pub promotes_on_timer: bool,
    /// Their pods take room on nodes, but are never diagnosed.
    pub excluded_namespaces: HashSet<String>,
    pub requested: RequestedByNode,
    /// The tracked pods that use each claim.
    users: HashMap<Name, BTreeSet<ObjectKey>>,
    /// The tracked pods that wait for a node's pods to make way, and that node.
    nominees: HashMap<ObjectKey, String>,
    parts: SharedParts,
    packer: Packer,
}

impl Pods {
    pub fn tracked(&self, key: &ObjectKey) -> Option<TrackedPod> {
        Some(self.details.get(key)?.unpack())
    }

    pub fn is_tracked(&self, key: &ObjectKey) -> bool {
        self.details.contains_key(key)
    }

    /// Of a tracked pod.
    pub fn node_of(&self, key: &ObjectKey) -> Option<&str> {
        self.details.get(key)?.node.as_deref()
    }

    pub fn milestones(&self, key: &ObjectKey) -> Milestones {
        (self.details.get(key)).map_or_else(Milestones::default, |it| it.milestones)
    }

    pub fn all_tracked(&self) -> impl Iterator<Item = (&ObjectKey, TrackedPod)> {
        self.details.iter().map(|(key, it)| (key, it.unpack()))
    }

    pub fn tracked_keys(&self) -> impl Iterator<Item = &ObjectKey> {
        self.details.keys()
    }

    /// The tracked pods whose node, or lack of one, `is_wanted`.
    pub fn tracked_on(
        &self,
        is_wanted: impl Fn(Option<&str>) -> bool,
    ) -> impl Iterator<Item = &ObjectKey> {
        (self.details.iter())
            .filter_map(move |(key, it)| is_wanted(it.node.as_deref()).then_some(key))
    }

    pub(super) fn tracked_with_claims(&self) -> impl Iterator<Item = &ObjectKey> {
        self.users.values().flatten()
    }

    pub fn tracked_using(&self, claim: &Name) -> impl Iterator<Item = &ObjectKey> {
        self.users.get(claim).into_iter().flatten()
    }

    /// The key of the pod that has this name now.
    pub fn key(&self, namespace: &str, name: &str) -> Option<ObjectKey> {
        let uid = self.records.get(namespace, name)?.uid;
        Some(self.known(ObjectKey::with_uid(Pod::KIND, namespace, name, uid)))
    }

    /// All that is kept of a tracked pod, in any layer, shares one copy of its key.
    fn known(&self, key: ObjectKey) -> ObjectKey {
        (self.details.get_key_value(&key)).map_or(key, |(known, _)| known.clone())
    }

    /// `is_stranded` if its node is down.
    fn apply(&mut self, mut pod: Pod, is_stranded: bool, changes: &mut Vec<Change>) {
        let key = self.known(ObjectKey::of_pod(&pod));
        if self
            .records
            .get(&key.namespace, &key.name)
            .is_some_and(|old| old.uid != key.uid)
        {
            self.remove(&key.namespace, &key.name, changes);
        }
        let record = self.parts.record(&key, &pod);
        let deletion = pod.metadata.deletion_timestamp.as_ref();
        let due_to_end = deletion
            .filter(|_| record.pod_requests.is_some())
            .map(|time| time.0);
        let was_due_to_end = self.vacate(&key);
        self.requested.add(&key, &record, due_to_end);
        let node = record.node.clone();
        if was_due_to_end.is_some() && due_to_end.is_none() {
            self.make_way(node.as_deref(), changes);
        } else if was_due_to_end != due_to_end {
            changes.extend(
                self.nominees_of(node.as_deref())
                    .into_iter()
                    .map(Change::Object),
            );
        }
        match &pod.status.nominated_node_name {
            Some(nominated) if node.is_none() => {
                self.nominees.insert(key.clone(), nominated.clone())
            }
            _ => self.nominees.remove(&key),
        };

        let counted = |record: &PodRecord| (record.labels.clone(), record.is_terminating);
        let now = counted(&record);
        let old = self.records.insert(&key.namespace, &key.name, record);
        let is_first_sight = old.is_none();
        if old.as_ref().map(counted) != Some(now) {
            changes.push(Change::PodCounts(Arc::clone(&key.namespace)));
        }

        let is_excluded = self.excluded_namespaces.contains(pod.namespace());
        if !is_excluded && self.note_readiness(&key, old.is_some_and(|it| it.is_ready), &pod) {
            changes.push(Change::Object(key.clone()));
        }

        // To fetch each of a failed zone's pods later would take minutes.
        let is_wanted_now = !self.promotes_on_timer || is_stranded && !is_excluded;
        if let Some(detail) = self.details.get_mut(&key) {
            detail.update(&mut pod, node, &mut self.packer);
        } else if is_wanted_now && pod.unready_since().is_some() {
            self.track(&key, &pod);
        } else if may_be_in_trouble(&pod) && !is_excluded {
            // A termination that we see happen is news, whatever the node's clock says.
            let is_known = |past: &RestartBaseline| match self
                .compacted
                .baselines
                .get(&key.namespace, &key.name)
            {
                Some(known) => known.is_same_as(past),
                None => is_first_sight,
            };
            if let Some(past) = self.compactable(&pod).filter(is_known) {
                return self.compact(&key, past);
            }
            self.track(&key, &pod);
        } else {
            return;
        }
        changes.push(Change::Object(key));
    }

    /// Returns whether an untracked pod needs its timer set.
    fn note_readiness(&mut self, key: &ObjectKey, was_ready: bool, pod: &Pod) -> bool {
        let (namespace, name) = (&key.namespace, &key.name);
        let Some(new) = Unready::next(self.unready.get(namespace, name), was_ready, pod) else {
            self.unready.remove(namespace, name);
            return false;
        };
        self.unready.insert(namespace, name, new) != Some(new)
            && new.is_unready()
            && !self.is_tracked(key)
    }

    /// The pod's past, if it shows no finding and is too old to give one.
    pub fn compactable(&self, pod: &Pod) -> Option<RestartBaseline> {
        let past = RestartBaseline::of(pod);
        let is_over = pod.annotations().is_empty()
            && pod.metadata.deletion_timestamp.is_none()
            && self.compacted.is_over(pod.namespace(), &past);
        is_over.then_some(past)
    }

    fn compact(&mut self, key: &ObjectKey, past: RestartBaseline) {
        (self.compacted.baselines).insert(&key.namespace, &key.name, past.into());
    }

    /// The compacted pods whose detail is needed again, and those whose timer is to be set.
    pub fn wanted_back(&self) -> impl Iterator<Item = ObjectKey> {
        (self.compacted.baselines.names())
            .filter(|(namespace, name)| self.compacted.is_wanted(namespace, name))
            .chain(self.unready.names())
            .filter_map(|(namespace, name)| self.key(namespace, name))
    }

    fn track(&mut self, key: &ObjectKey, pod: &Pod) {
        for claim in claims_of(pod) {
            self.users.entry(claim).or_default().insert(key.clone());
        }
        let record = self.records.get(&key.namespace, &key.name);
        let node = record.and_then(|it| it.node.clone());
        let past = self.compacted.baselines.remove(&key.namespace, &key.name);
        let detail = PodDetail::new(self.packer.pack(pod), node, past);
        self.details.insert(key.clone(), detail.into());
    }

    fn remove(&mut self, namespace: &str, name: &str, changes: &mut Vec<Change>) {
        let Some(key) = self.key(namespace, name) else {
            return;
        };
        let was_terminating = self.vacate(&key).is_some();
        self.nominees.remove(&key);
        self.compacted.baselines.remove(namespace, name);
        self.unready.remove(namespace, name);
        let record = self.records.remove(namespace, name);
        if was_terminating {
            self.make_way(record.and_then(|record| record.node).as_deref(), changes);
        }
        changes.push(Change::PodCounts(Arc::clone(&key.namespace)));
        if let Some(tracked) = self.details.get_mut(&key) {
            tracked.is_gone = true;
            changes.push(Change::Object(key));
        }
    }

    /// Drops the detail of a pod that is gone or healthy again. Returns whether it did.
    fn release(&mut self, key: &ObjectKey) -> bool {
        let Some(tracked) = self.details.get(key) else {
            return true;
        };
        let pod = tracked.pod.unpack();
        if !tracked.is_gone && (pod.is_terminating() || may_be_in_trouble(&pod)) {
            let Some(past) = self.compactable(&pod) else {
                return false;
            };
            self.compact(key, past);
        }
        self.details.remove(key);
        for claim in claims_of(&pod) {
            let users = self.users.entry(claim.clone()).or_default();
            users.remove(key);
            if users.is_empty() {
                self.users.remove(&claim);
            }
        }
        true
    }

    /// Takes the pod off its node's load. Returns when it was due to end, if it was terminating.
    fn vacate(&mut self, key: &ObjectKey) -> Option<Timestamp> {
        let record = self.records.get(&key.namespace, &key.name)?;
        self.requested.remove(key, record)
    }

    fn nominees_of(&self, node: Option<&str>) -> Vec<ObjectKey> {
        let waiting = self.nominees.iter().filter(|it| Some(&**it.1) == node);
        let tracked = waiting.filter(|(key, _)| self.is_tracked(key));
        tracked.map(|(key, _)| key.clone()).collect()
    }

    /// Tells the pods that wait for the node that one of its terminating pods has ended.
    fn make_way(&mut self, node: Option<&str>, changes: &mut Vec<Change>) {
        for key in self.nominees_of(node) {
            if let Some(tracked) = self.details.get_mut(&key) {
                tracked.milestones.preemption_moved = Some(Timestamp::now());
            }
            changes.push(Change::Object(key));
        }
    }
}

impl Cache {
    /// Takes the detail of a pod, unless the watch has brought it in the meantime.
    pub fn refetch(&mut self, pod: &Pod, now: Timestamp) {
        let key = ObjectKey::of_pod(pod);
        if self.wants_detail(&key, now)
            && self.pods.key(&key.namespace, &key.name).as_ref() == Some(&key)
        {
            self.pods.track(&key, pod);
        }
    }

    /// Drops the detail of a pod that is gone or healthy again. Returns whether it did.
    pub fn release(&mut self, key: &ObjectKey) -> bool {
        let released = self.pods.release(key);
        let current = self.pods.key(&key.namespace, &key.name);
        if released && current.as_ref().is_none_or(|current| current == key) {
            let is_unready = self.pods.unready.get(&key.namespace, &key.name).is_some();
            let keep = |event: &EventRecord| {
                current.is_some() && event.explains_an_ending()
                    || is_unready && event.explains_unreadiness()
            };
            (self.events).retain(Pod::KIND, &key.namespace, &key.name, keep);
        }
        released
    }
}

impl Kind for Pod {
    const KIND: &'static str = "Pod";
    const IS_ESSENTIAL: bool = true;
    const IS_LISTED: bool = false;

    /// The pods of excluded namespaces take room on the nodes too.
    fn watched_fields(_: &[String]) -> Vec<String> {
        Vec::new()
    }

    fn apply(self, cache: &mut Cache, changes: &mut Vec<Change>) {
        let key = ObjectKey::of_pod(&self);
        if !cache.pods.promotes_on_timer {
            cache.services.note_addresses(&self);
        }
        let is_stranded = cache.is_node_down(self.spec.node_name.as_deref());
        cache.change_pod((&key.namespace, &key.name), changes, |pods, changes| {
            pods.apply(self, is_stranded, changes)
        });
        // Drops the Events that came before a healthy pod.
        if !cache.pods.is_tracked(&key) {
            cache.release(&key);
        }
    }

    fn names(cache: &Cache) -> impl Iterator<Item = (&str, &str)> {
        cache.pods.records.names()
    }

    fn remove(cache: &mut Cache, namespace: &str, name: &str, changes: &mut Vec<Change>) {
        cache.change_pod((namespace, name), changes, |pods, changes| {
            pods.remove(namespace, name, changes)
        });
    }

    fn delete(self, cache: &mut Cache, changes: &mut Vec<Change>) {
        let key = ObjectKey::of_pod(&self);
        cache.change_pod((&key.namespace, &key.name), changes, |pods, changes| {
            pods.apply(self, false, changes);
            pods.remove(&key.namespace, &key.name, changes);
        });
    }
}

fn claims_of(pod: &Pod) -> impl Iterator<Item = Name> {
    pod.claims()
        .map(|(_, claim)| Name::new(pod.namespace(), &claim))
}

/// Whether any policy could give the pod a finding, or it still shows one.
fn may_be_in_trouble(pod: &Pod) -> bool {
    if pod.may_have_lost_its_node() || pod.metadata.deletion_timestamp.is_some() {
        return true;
    }
    let is_waiting = pod
        .status
        .containers()
        .any(|status| status.state.waiting.is_some());
    !pod.is_terminating()
        && (!["Running", "Succeeded"].contains(&pod.status.phase.as_str())
            || is_waiting
            || pod.terminations().next().is_some()
            || !pod.annotations().is_empty())
}
