//! What is kept of the cluster: a digest of each object, and detail only where there is trouble.

mod cluster_scoped;
mod compacted;
mod events;
mod interner;
mod nodes;
mod owners;
mod pods;
mod requested;
mod storage;
mod table;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use cluster_scoped::ClusterScoped;
use compacted::Compacted;
pub use events::EventRecords;
use interner::Interner;
pub use owners::Link;
use owners::Owners;
use pods::Pods;
pub use pods::{PodKey, PodRecord, TrackedPod};
use requested::RequestedByNode;
use storage::Storage;
pub use table::{Name, Table, name_of};

use crate::{
    api::{CONTROLLER, Workload},
    model::{Event, EventRecord, NodeFacts, Pod, workload::Origin},
};

/// What a changed object calls for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Change {
    /// The pod, or something that its diagnosis rests on, changed.
    Pod(PodKey),
    /// The claim, or something that its diagnosis rests on, changed.
    Claim(Name),
    /// A pod of this namespace came, went or was relabelled.
    Census(Arc<str>),
    /// The spec of a policy of this namespace changed.
    Policy(Arc<str>),
    /// A CrashReport of this namespace changed.
    Report(Arc<str>),
    /// The CrashReports were listed afresh.
    ReportsListed,
}

/// Keeps digests of the objects that a watch, a list or a dump yields.
pub trait Store<K> {
    fn apply(&mut self, object: K, changes: &mut Vec<Change>);

    fn delete(&mut self, object: K, changes: &mut Vec<Change>);

    /// Ends a complete list: drops what `exists` denies by namespace and name.
    fn prune(&mut self, exists: &dyn Fn(&str, &str) -> bool, changes: &mut Vec<Change>);
}

#[derive(Debug, Default)]
pub struct Cache {
    pub pods: Pods,
    pub pod_events: EventRecords,
    pub claim_events: EventRecords,
    pub nodes: ClusterScoped<NodeFacts>,
    pub storage: Storage,
    owners: Owners,
    /// Whether the pods of every namespace are here, so that a node's free room is known.
    pub has_every_pod: bool,
}

impl Cache {
    pub fn workload(&self, namespace: &str, origin: &Origin) -> Workload {
        let above = origin
            .link
            .as_ref()
            .and_then(|link| self.owners.workload_of(namespace, link));
        above.unwrap_or(&origin.guess).clone()
    }

    /// Drops the detail of a pod that is gone or healthy again. Returns whether it did.
    pub fn release(&mut self, key: &PodKey) -> bool {
        let released = self.pods.release(key);
        let is_replaced = self
            .pods
            .key(&key.namespace, &key.name)
            .map(|current| current != *key);
        if released && is_replaced != Some(true) {
            let is_gone = is_replaced.is_none();
            let keep = |event: &EventRecord| !is_gone && event.explains_an_ending();
            self.pod_events.retain(&key.namespace, &key.name, keep);
        }
        released
    }
}

impl Store<Pod> for Cache {
    fn apply(&mut self, pod: Pod, changes: &mut Vec<Change>) {
        self.pods.apply(pod, changes);
    }

    fn delete(&mut self, pod: Pod, changes: &mut Vec<Change>) {
        let key = PodKey::of(&pod);
        self.pods.apply(pod, changes);
        self.pods.remove(&key.namespace, &key.name, changes);
    }

    fn prune(&mut self, exists: &dyn Fn(&str, &str) -> bool, changes: &mut Vec<Change>) {
        for gone in Name::missing(self.pods.records.names(), exists) {
            self.pods.remove(&gone.namespace, &gone.name, changes);
        }
    }
}

impl Store<Event> for Cache {
    fn apply(&mut self, event: Event, changes: &mut Vec<Change>) {
        // Some of our reasons have the same names as Kubernetes' own.
        if event.reporting_component == CONTROLLER {
            return;
        }
        let object = Name::new(name_of(&event.metadata).0, &event.involved_object.name);
        let Name { namespace, name } = &object;
        match event.involved_object.kind.as_str() {
            "Pod" => {
                let event = EventRecord::from(event);
                let key = self.pods.key(namespace, name);
                let tracked = key.as_ref().and_then(|key| self.pods.tracked(key));
                let is_tracked = tracked.is_some();
                // An Event can arrive before its pod does, or before the status that it explains.
                let is_useful = key.is_none() || is_tracked || event.explains_an_ending();
                if is_useful && self.pod_events.insert(namespace, name, event) && is_tracked {
                    changes.extend(key.map(Change::Pod));
                }
            }
            "PersistentVolumeClaim" => {
                let is_news = self.claim_events.insert(namespace, name, event.into());
                if is_news {
                    self.wake_claim(object, changes);
                }
            }
            _ => {}
        }
    }

    fn delete(&mut self, event: Event, _: &mut Vec<Change>) {
        let (namespace, name) = name_of(&event.metadata);
        for events in [&mut self.pod_events, &mut self.claim_events] {
            events.retain(namespace, &event.involved_object.name, |event| {
                event.event_name != name
            });
        }
    }

    fn prune(&mut self, exists: &dyn Fn(&str, &str) -> bool, _: &mut Vec<Change>) {
        self.pod_events.prune(exists);
        self.claim_events.prune(exists);
    }
}
