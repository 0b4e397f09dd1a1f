//! The current findings of every object, and what follows from them. No I/O and no clock.

mod attribution;
pub mod counting;

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

pub use attribution::{Attribution, Blame, is_about_a_dependency, may_have_a_root};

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
}

pub type Attributions = HashMap<ObjectKey, Vec<Attribution>>;

/// Only objects that have a finding are in it.
#[derive(Debug, Default)]
pub struct FindingStore {
    objects: BTreeMap<ObjectKey, Arc<ObjectFindings>>,
    attributions: Attributions,
}

impl FindingStore {
    pub fn of(&self, key: &ObjectKey) -> &[Finding] {
        self.objects.get(key).map_or(&[], |it| &it.findings)
    }

    /// Replaces an object's findings, and returns the old ones.
    pub fn set(&mut self, key: &ObjectKey, mut new: ObjectFindings) -> Option<ObjectFindings> {
        if new.findings.is_empty() {
            return self.remove(key);
        }
        new.findings.shrink_to_fit();
        (self.objects.insert(key.clone(), Arc::new(new))).map(Arc::unwrap_or_clone)
    }

    pub fn remove(&mut self, key: &ObjectKey) -> Option<ObjectFindings> {
        self.attributions.remove(key);
        self.objects.remove(key).map(Arc::unwrap_or_clone)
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

    pub fn iter_shared(&self) -> impl Iterator<Item = (&ObjectKey, &Arc<ObjectFindings>)> {
        self.objects.iter()
    }

    /// By namespace, kind and name.
    pub fn iter(&self) -> impl Iterator<Item = (&ObjectKey, &ObjectFindings)> {
        self.objects.iter().map(|(key, it)| (key, &**it))
    }

    pub fn in_namespace<'a>(
        &'a self,
        namespace: &'a str,
    ) -> impl Iterator<Item = (&'a ObjectKey, &'a ObjectFindings)> {
        let from = self.objects.range(ObjectKey::new("", namespace, "")..);
        let within = from.take_while(move |(key, _)| *key.namespace == *namespace);
        within.map(|(key, it)| (key, &**it))
    }
}
