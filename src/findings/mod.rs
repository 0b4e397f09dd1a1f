//! The current findings of every object, and what follows from them. No I/O and no clock.

mod attribution;
pub mod counting;

use std::{
    collections::{BTreeMap, HashMap},
    ops::Bound,
    sync::Arc,
};

pub use attribution::{Attribution, Blame, is_about_a_dependency, may_have_a_root};
use jiff::Timestamp;

use crate::{
    api::{Finding, Labels, Symptom, Workload},
    cache::ObjectKey,
};

/// The findings of a pod, a claim or a controller.
#[derive(Clone, Debug, PartialEq)]
pub struct ObjectFindings {
    pub workload: Workload,
    /// Those by which a policy selects it.
    pub labels: Labels,
    /// Root causes first.
    pub findings: Vec<Finding>,
}

impl ObjectFindings {
    pub fn shows(&self, wanted: impl Fn(Symptom) -> bool) -> bool {
        self.findings.iter().filter_map(|it| it.symptom).any(wanted)
    }

    fn is_replica_of(&self, other: &Self) -> bool {
        let mut pairs = self.findings.iter().zip(&other.findings);
        (&self.workload, &self.labels) == (&other.workload, &other.labels)
            && self.findings.len() == other.findings.len()
            && pairs.all(|(one, other)| one.is_replica_of(other))
    }
}

/// An object's findings in the store. They may be a replica's, but for when each began.
#[derive(Debug)]
pub struct StoredFindings {
    pub object: Arc<ObjectFindings>,
    pub since: Box<[Option<Timestamp>]>,
}

pub type Attributions = HashMap<ObjectKey, Vec<Attribution>>;

/// How many objects on each side are looked at for a replica.
const NEIGHBOURS: usize = 4;

/// Only objects that have a finding are in it.
#[derive(Debug, Default)]
pub struct FindingStore {
    objects: BTreeMap<ObjectKey, StoredFindings>,
    attributions: Attributions,
}

impl FindingStore {
    /// After [`Self::share`], their `since` may be a replica's.
    pub fn of(&self, key: &ObjectKey) -> &[Finding] {
        self.objects.get(key).map_or(&[], |it| &it.object.findings)
    }

    /// With the object's own `since`.
    pub fn own(&self, key: &ObjectKey) -> Vec<Finding> {
        let all = self.objects.get(key).into_iter();
        let all = all.flat_map(|it| it.object.findings.iter().zip(&it.since));
        Vec::from_iter(all.map(|(finding, since)| Finding {
            since: *since,
            ..finding.clone()
        }))
    }

    /// Replaces an object's findings, and returns the old ones.
    pub fn set(&mut self, key: &ObjectKey, new: ObjectFindings) -> Option<ObjectFindings> {
        self.insert(key, new, None)
    }

    /// Like [`Self::set`], but takes a replica's findings where they say the same. Replicas are
    /// named alike, so they are neighbours.
    pub fn share(&mut self, key: &ObjectKey, new: ObjectFindings) -> Option<ObjectFindings> {
        let before = self.objects.range(..key).rev().take(NEIGHBOURS);
        let after = self.objects.range((Bound::Excluded(key), Bound::Unbounded));
        let near = before.chain(after.take(NEIGHBOURS));
        let alike = near.filter(|(other, it)| {
            other.namespace == key.namespace && new.is_replica_of(&it.object)
        });
        let replica = (alike.map(|(_, it)| &it.object)).max_by_key(|it| Arc::strong_count(it));
        self.insert(key, new, replica.cloned())
    }

    fn insert(
        &mut self,
        key: &ObjectKey,
        mut new: ObjectFindings,
        replica: Option<Arc<ObjectFindings>>,
    ) -> Option<ObjectFindings> {
        if new.findings.is_empty() {
            return self.remove(key);
        }
        new.findings.shrink_to_fit();
        let stored = StoredFindings {
            since: new.findings.iter().map(|it| it.since).collect(),
            object: replica.unwrap_or_else(|| new.into()),
        };
        (self.objects.insert(key.clone(), stored)).map(|it| Arc::unwrap_or_clone(it.object))
    }

    pub fn remove(&mut self, key: &ObjectKey) -> Option<ObjectFindings> {
        self.attributions.remove(key);
        (self.objects.remove(key)).map(|it| Arc::unwrap_or_clone(it.object))
    }

    pub fn is_empty(&self) -> bool {
        self.objects.is_empty()
    }

    pub fn attributions(&self, key: &ObjectKey) -> &[Attribution] {
        self.attributions.get(key).map_or(&[], Vec::as_slice)
    }

    /// Takes those of a new correlation. Returns the objects for which they differ.
    pub fn attribute(&mut self, new: Attributions) -> Vec<ObjectKey> {
        let mut old = std::mem::replace(&mut self.attributions, new);
        let changed =
            (self.attributions.iter()).filter(|(key, new)| old.remove(key).as_ref() != Some(new));
        let mut changed = Vec::from_iter(changed.map(|(key, _)| key.clone()));
        changed.extend(old.into_keys());
        changed
    }

    /// By namespace, kind and name.
    pub fn stored(&self) -> impl Iterator<Item = (&ObjectKey, &StoredFindings)> {
        self.objects.iter()
    }

    pub fn stored_in<'a>(
        &'a self,
        namespace: &'a str,
    ) -> impl Iterator<Item = (&'a ObjectKey, &'a StoredFindings)> {
        let from = self.objects.range(ObjectKey::new("", namespace, "")..);
        from.take_while(move |(key, _)| *key.namespace == *namespace)
    }

    pub fn iter(&self) -> impl Iterator<Item = (&ObjectKey, &ObjectFindings)> {
        self.stored().map(|(key, it)| (key, &*it.object))
    }

    pub fn in_namespace<'a>(
        &'a self,
        namespace: &'a str,
    ) -> impl Iterator<Item = (&'a ObjectKey, &'a ObjectFindings)> {
        self.stored_in(namespace)
            .map(|(key, it)| (key, &*it.object))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{api::Reason, model::testing::ago};

    #[test]
    fn replicas_share_what_they_say_alike_and_keep_their_own_times() {
        let mut store = FindingStore::default();
        let mut share = |namespace, name, symptom, summary: &str, age| {
            let finding = Finding {
                symptom: Some(symptom),
                evidence: vec![format!("{} boom", ago(age))],
                since: Some(ago(age)),
                ..Finding::new(Reason::Unknown, summary.into(), "", String::new())
            };
            let object = ObjectFindings {
                workload: Workload::new("Deployment", "api"),
                labels: Labels::default(),
                findings: vec![finding],
            };
            let key = ObjectKey::new("Pod", namespace, name);
            store.share(&key, object);
            assert_eq!(store.own(&key)[0].since, Some(ago(age)));
            store.of(&key)[0].since != Some(ago(age))
        };
        assert!(!share("shop", "api-b", Symptom::CrashLoop, "boom", 1));
        assert!(share("shop", "api-a", Symptom::CrashLoop, "boom", 2));
        assert!(!share("shop", "api-c", Symptom::CrashLoop, "bang", 3));
        assert!(share("shop", "api-d", Symptom::CrashLoop, "boom", 4));
        assert!(!share("shoq", "api-a", Symptom::CrashLoop, "boom", 5));
        // What Kubernetes said of one pod is no evidence for another.
        assert!(!share("shop", "api-e", Symptom::NotReady, "boom", 6));
        assert!(!share("shop", "api-f", Symptom::NotReady, "boom", 7));
    }
}
