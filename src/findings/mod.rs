//! The current findings of every object, and what follows from them. No I/O and no clock.

pub mod causes;
pub mod counting;

use std::collections::BTreeMap;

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

/// Only objects that have a finding are in it.
#[derive(Debug, Default)]
pub struct FindingStore {
    objects: BTreeMap<ObjectKey, ObjectFindings>,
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
        self.objects.insert(key.clone(), new)
    }

    pub fn remove(&mut self, key: &ObjectKey) -> Option<ObjectFindings> {
        self.objects.remove(key)
    }

    /// By namespace, kind and name.
    pub fn iter(&self) -> impl Iterator<Item = (&ObjectKey, &ObjectFindings)> {
        self.objects.iter()
    }

    pub fn in_namespace<'a>(
        &'a self,
        namespace: &'a str,
    ) -> impl Iterator<Item = (&'a ObjectKey, &'a ObjectFindings)> {
        let from = self.objects.range(ObjectKey::new("", namespace, "")..);
        from.take_while(move |(key, _)| *key.namespace == *namespace)
    }
}
