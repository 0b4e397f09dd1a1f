//! CrashPolicies, compiled once for each edit.

use std::sync::Arc;

use super::{Cache, Change, Kind, name_of};
use crate::{
    model::{Pod, PolicyObject},
    policy::{Compiled, Policy, StoredPolicy},
};

impl Kind for PolicyObject {
    const KIND: &'static str = "CrashPolicy";
    const IS_ESSENTIAL: bool = true;
    const IS_LISTED: bool = false;

    fn apply(self, cache: &mut Cache, changes: &mut Vec<Change>) {
        let (namespace, name) = name_of(&self.metadata);
        let uid = self.metadata.uid.clone().unwrap_or_default();
        let (generation, status) = (self.metadata.generation, self.status.unwrap_or_default());
        match cache.policies.get_mut(namespace, name) {
            Some(known) if (&known.uid, known.generation) == (&uid, generation) => {
                if known.status != status {
                    known.status = status;
                    changes.push(Change::PodCounts(namespace.into()));
                }
            }
            _ => {
                let policy = StoredPolicy {
                    uid,
                    generation,
                    compiled: Compiled::new(&self.spec),
                    status,
                };
                cache.policies.insert(namespace, name, policy);
                cache.on_new_policy(namespace, changes);
            }
        }
    }

    fn names(cache: &Cache) -> impl Iterator<Item = (&str, &str)> {
        cache.policies.names()
    }

    fn remove(cache: &mut Cache, namespace: &str, name: &str, changes: &mut Vec<Change>) {
        cache.policies.remove(namespace, name);
        cache.on_new_policy(namespace, changes);
    }
}

impl Cache {
    pub fn policy_of(&self, pod: &Pod) -> Arc<Policy> {
        self.policies.resolve(pod.namespace(), &pod.labels())
    }

    fn on_new_policy(&mut self, namespace: &str, changes: &mut Vec<Change>) {
        let horizon = self.policies.horizon(Some(namespace));
        self.pods.compacted.set_horizon(namespace, horizon);
        changes.push(Change::Policy(namespace.into()));
    }
}
