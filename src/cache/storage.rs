//! Claims, volumes and classes. A change travels up the chain: class or volume, claim, pod.

use std::collections::{BTreeMap, BTreeSet};

use super::{Cache, Change, Kind, Name, ObjectKey, Table, cluster_scoped, name_of, replace};
use crate::model::{Claim, ClaimFacts, Class, ClassFacts, Volume, VolumeFacts};

#[derive(Debug, Default)]
pub struct Storage {
    pub claims: Table<ClaimFacts>,
    /// The claims that are unbound or lost.
    pub unsettled: BTreeSet<Name>,
    pub volumes: BTreeMap<String, VolumeFacts>,
    pub classes: BTreeMap<String, ClassFacts>,
}

fn changed(claim: &Name) -> Change {
    Change::Object(ObjectKey::new(Claim::KIND, &claim.namespace, &claim.name))
}

impl Cache {
    pub(super) fn wake_claim(&self, claim: &Name, changes: &mut Vec<Change>) {
        changes.extend(self.pods.tracked_using(claim).cloned().map(Change::Object));
        changes.push(changed(claim));
    }

    fn wake_unsettled(&self, is_affected: impl Fn(&ClaimFacts) -> bool, changes: &mut Vec<Change>) {
        for claim in &self.storage.unsettled {
            if self
                .storage
                .claims
                .get(&claim.namespace, &claim.name)
                .is_some_and(&is_affected)
            {
                self.wake_claim(claim, changes);
            }
        }
    }

    /// For when a kind has been listed for the first time.
    fn wake_all_storage(&self, changes: &mut Vec<Change>) {
        changes.extend(self.pods.tracked_with_claims().cloned().map(Change::Object));
        changes.extend(self.storage.unsettled.iter().map(changed));
    }

    fn update_volume(&mut self, name: &str, facts: Option<VolumeFacts>, changes: &mut Vec<Change>) {
        let old_and_new = replace(&mut self.storage.volumes, name, facts, |volume| {
            let claim = volume.claim.as_ref();
            (
                claim.map(|claim| Name::new(&claim.namespace, &claim.name)),
                volume.class.clone(),
            )
        });
        if old_and_new.is_empty() || !self.is_listed(Volume::KIND) {
            return;
        }
        let is_affected = |claim: &ClaimFacts| match &claim.volume {
            Some(wanted) => wanted == name,
            // A free volume of any class may be the nearest match.
            None => old_and_new.iter().any(|(holder, class)| {
                holder.is_none() || claim.class.as_deref().unwrap_or_default() == class
            }),
        };
        self.wake_unsettled(is_affected, changes);
        let holders: BTreeSet<_> = old_and_new
            .into_iter()
            .filter_map(|(holder, _)| holder)
            .collect();
        for holder in holders {
            self.wake_claim(&holder, changes);
        }
    }

    fn update_class(&mut self, name: &str, facts: Option<ClassFacts>, changes: &mut Vec<Change>) {
        let was_and_is_default = replace(&mut self.storage.classes, name, facts, |class| {
            class.is_default
        });
        let is_affected = |claim: &ClaimFacts| match &claim.class {
            Some(class) => class == name,
            None => was_and_is_default.contains(&true),
        };
        if !was_and_is_default.is_empty() && self.is_listed(Class::KIND) {
            self.wake_unsettled(is_affected, changes);
        }
    }
}

impl Kind for Claim {
    const KIND: &'static str = "PersistentVolumeClaim";
    const IS_LISTED: bool = false;

    fn apply(self, cache: &mut Cache, changes: &mut Vec<Change>) {
        let (namespace, name) = name_of(&self.metadata);
        let key = Name::new(namespace, name);
        let (facts, storage) = (ClaimFacts::from(self), &mut cache.storage);
        if storage.claims.get(&key.namespace, &key.name) == Some(&facts) {
            return;
        }
        if facts.is_bound() {
            storage.unsettled.remove(&key);
        } else {
            storage.unsettled.insert(key.clone());
        }
        storage.claims.insert(&key.namespace, &key.name, facts);
        if cache.is_listed(Self::KIND) {
            cache.wake_claim(&key, changes);
        }
    }

    fn names(cache: &Cache) -> impl Iterator<Item = (&str, &str)> {
        cache.storage.claims.names()
    }

    fn remove(cache: &mut Cache, namespace: &str, name: &str, changes: &mut Vec<Change>) {
        let claim = Name::new(namespace, name);
        cache.storage.claims.remove(namespace, name);
        cache.storage.unsettled.remove(&claim);
        cache.events.retain(Self::KIND, namespace, name, |_| false);
        cache.wake_claim(&claim, changes);
    }

    fn on_first_list(cache: &mut Cache, changes: &mut Vec<Change>) {
        cache.wake_all_storage(changes);
    }
}

impl Kind for Volume {
    const KIND: &'static str = "PersistentVolume";
    const IS_LISTED: bool = false;

    fn apply(self, cache: &mut Cache, changes: &mut Vec<Change>) {
        let name = name_of(&self.metadata).1.to_owned();
        cache.update_volume(&name, Some(self.into()), changes);
    }

    fn names(cache: &Cache) -> impl Iterator<Item = (&str, &str)> {
        cluster_scoped(&cache.storage.volumes)
    }

    fn remove(cache: &mut Cache, _: &str, name: &str, changes: &mut Vec<Change>) {
        cache.update_volume(name, None, changes);
    }

    fn on_first_list(cache: &mut Cache, changes: &mut Vec<Change>) {
        cache.wake_all_storage(changes);
    }
}

impl Kind for Class {
    const KIND: &'static str = "StorageClass";
    const IS_LISTED: bool = false;

    fn apply(self, cache: &mut Cache, changes: &mut Vec<Change>) {
        let name = name_of(&self.metadata).1.to_owned();
        cache.update_class(&name, Some(self.into()), changes);
    }

    fn names(cache: &Cache) -> impl Iterator<Item = (&str, &str)> {
        cluster_scoped(&cache.storage.classes)
    }

    fn remove(cache: &mut Cache, _: &str, name: &str, changes: &mut Vec<Change>) {
        cache.update_class(name, None, changes);
    }

    fn on_first_list(cache: &mut Cache, changes: &mut Vec<Change>) {
        cache.wake_all_storage(changes);
    }
}
