//! Claims, volumes and classes. A change travels up the chain: class or volume, claim, pod.

use std::collections::BTreeSet;

use super::{Cache, Change, ClusterScoped, Name, Store, Table, name_of};
use crate::model::{Claim, ClaimFacts, Class, ClassFacts, Volume, VolumeFacts};

#[derive(Debug, Default)]
pub struct Storage {
    pub claims: Table<ClaimFacts>,
    /// Until then, a claim that isn't here is unknown rather than absent.
    pub claims_are_listed: bool,
    /// The claims that are unbound or lost.
    pub unsettled: BTreeSet<Name>,
    pub volumes: ClusterScoped<VolumeFacts>,
    pub classes: ClusterScoped<ClassFacts>,
}

impl Cache {
    pub(super) fn wake_claim(&self, claim: Name, changes: &mut Vec<Change>) {
        changes.extend(self.pods.tracked_using(&claim).cloned().map(Change::Pod));
        changes.push(Change::Claim(claim));
    }

    fn wake_unsettled(&self, is_affected: impl Fn(&ClaimFacts) -> bool, changes: &mut Vec<Change>) {
        for claim in &self.storage.unsettled {
            if self
                .storage
                .claims
                .get(&claim.namespace, &claim.name)
                .is_some_and(&is_affected)
            {
                self.wake_claim(claim.clone(), changes);
            }
        }
    }

    /// For when a kind has been listed for the first time.
    fn wake_all_storage(&self, changes: &mut Vec<Change>) {
        let all_tracked = self.pods.all_tracked();
        let users = all_tracked.filter(|(_, tracked)| tracked.pod.claims().next().is_some());
        changes.extend(users.map(|(key, _)| Change::Pod(key.clone())));
        changes.extend(self.storage.unsettled.iter().cloned().map(Change::Claim));
    }

    fn remove_claim(&mut self, claim: Name, changes: &mut Vec<Change>) {
        self.storage.claims.remove(&claim.namespace, &claim.name);
        self.storage.unsettled.remove(&claim);
        self.claim_events
            .retain(&claim.namespace, &claim.name, |_| false);
        self.wake_claim(claim, changes);
    }

    fn update_volume(&mut self, name: &str, facts: Option<VolumeFacts>, changes: &mut Vec<Change>) {
        let old_and_new = self.storage.volumes.update(name, facts, |volume| {
            let claim = volume.claim.as_ref();
            (
                claim.map(|claim| Name::new(&claim.namespace, &claim.name)),
                volume.class.clone(),
            )
        });
        if old_and_new.is_empty() {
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
            self.wake_claim(holder, changes);
        }
    }

    fn update_class(&mut self, name: &str, facts: Option<ClassFacts>, changes: &mut Vec<Change>) {
        let was_and_is_default = self
            .storage
            .classes
            .update(name, facts, |class| class.is_default);
        let is_affected = |claim: &ClaimFacts| match &claim.class {
            Some(class) => class == name,
            None => was_and_is_default.contains(&true),
        };
        if !was_and_is_default.is_empty() {
            self.wake_unsettled(is_affected, changes);
        }
    }
}

impl Store<Claim> for Cache {
    fn apply(&mut self, claim: Claim, changes: &mut Vec<Change>) {
        let (namespace, name) = name_of(&claim.metadata);
        let key = Name::new(namespace, name);
        let facts = ClaimFacts::from(claim);
        if self.storage.claims.get(&key.namespace, &key.name) == Some(&facts) {
            return;
        }
        if facts.is_bound() {
            self.storage.unsettled.remove(&key);
        } else {
            self.storage.unsettled.insert(key.clone());
        }
        self.storage.claims.insert(&key.namespace, &key.name, facts);
        if self.storage.claims_are_listed {
            self.wake_claim(key, changes);
        }
    }

    fn delete(&mut self, claim: Claim, changes: &mut Vec<Change>) {
        let (namespace, name) = name_of(&claim.metadata);
        self.remove_claim(Name::new(namespace, name), changes);
    }

    fn prune(&mut self, exists: &dyn Fn(&str, &str) -> bool, changes: &mut Vec<Change>) {
        for gone in Name::missing(self.storage.claims.names(), exists) {
            self.remove_claim(gone, changes);
        }
        if !std::mem::replace(&mut self.storage.claims_are_listed, true) {
            self.wake_all_storage(changes);
        }
    }
}

impl Store<Volume> for Cache {
    fn apply(&mut self, volume: Volume, changes: &mut Vec<Change>) {
        let name = name_of(&volume.metadata).1.to_owned();
        self.update_volume(&name, Some(volume.into()), changes);
    }

    fn delete(&mut self, volume: Volume, changes: &mut Vec<Change>) {
        self.update_volume(name_of(&volume.metadata).1, None, changes);
    }

    fn prune(&mut self, exists: &dyn Fn(&str, &str) -> bool, changes: &mut Vec<Change>) {
        for gone in self.storage.volumes.missing(exists) {
            self.update_volume(&gone, None, changes);
        }
        if self.storage.volumes.end_list() {
            self.wake_all_storage(changes);
        }
    }
}

impl Store<Class> for Cache {
    fn apply(&mut self, class: Class, changes: &mut Vec<Change>) {
        let name = name_of(&class.metadata).1.to_owned();
        self.update_class(&name, Some(class.into()), changes);
    }

    fn delete(&mut self, class: Class, changes: &mut Vec<Change>) {
        self.update_class(name_of(&class.metadata).1, None, changes);
    }

    fn prune(&mut self, exists: &dyn Fn(&str, &str) -> bool, changes: &mut Vec<Change>) {
        for gone in self.storage.classes.missing(exists) {
            self.update_class(&gone, None, changes);
        }
        if self.storage.classes.end_list() {
            self.wake_all_storage(changes);
        }
    }
}
