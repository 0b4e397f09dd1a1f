//! The cluster at one moment, as listed or read from a dump.

use std::collections::{BTreeMap, BTreeSet};

use jiff::Timestamp;
use k8s_openapi::{
    api::{apps::v1::ReplicaSet, batch::v1::Job},
    apimachinery::pkg::apis::meta::v1::ObjectMeta,
};
use serde::Deserialize;

use crate::{
    api::{CrashPolicySpec, Finding, Labels, Workload},
    cache::{Cache, EventRecords, Link, PodKey, Store, name_of},
    diagnose::pending::creation_rejected,
    model::{Controller, Event, Pod, slim_meta, workload},
    policy::{Compiled, Policy, PolicySet, StoredPolicy},
};

/// The kinds that create pods.
pub const CONTROLLER_KINDS: [&str; 7] = [
    "Deployment",
    "ReplicaSet",
    "StatefulSet",
    "DaemonSet",
    "Job",
    "CronJob",
    "ReplicationController",
];

#[derive(Debug, Default)]
pub struct Snapshot {
    pub cache: Cache,
    pub now: Timestamp,
    pub policies: PolicySet,
    /// What could not be read at all.
    pub incomplete: Vec<String>,
    /// By namespace and the controller's own kind and name.
    pub controllers: BTreeMap<(String, Workload), ControllerRecord>,
    /// The kinds of controller that were listed.
    seen_kinds: BTreeSet<String>,
    /// By `Kind/name`.
    controller_events: EventRecords,
}

#[derive(Debug)]
pub struct ControllerRecord {
    pub workload: Workload,
    pub pod_labels: Labels,
    state: ControllerState,
}

#[derive(Debug)]
enum ControllerState {
    /// Known only from its Events.
    Unseen,
    HasItsPods,
    LacksPods(Box<Controller>),
}

/// A CrashPolicy without its status.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct PolicyObject {
    #[serde(deserialize_with = "slim_meta")]
    metadata: ObjectMeta,
    spec: CrashPolicySpec,
}

impl Snapshot {
    pub fn add<K>(&mut self, object: K)
    where
        Cache: Store<K>,
    {
        self.cache.apply(object, &mut Vec::new());
    }

    /// From now on, an object of this kind that wasn't added doesn't exist.
    pub fn end_list<K>(&mut self)
    where
        Cache: Store<K>,
    {
        self.cache.prune(&|_, _| true, &mut Vec::new());
    }

    pub fn add_pod(&mut self, pod: Pod) {
        let key = PodKey::of(&pod);
        self.add(pod);
        // Drops the Events that came before a healthy pod.
        self.cache.release(&key);
    }

    pub fn add_policy(&mut self, policy: &PolicyObject) {
        let (namespace, name) = name_of(&policy.metadata);
        let entry = StoredPolicy {
            uid: String::new(),
            generation: None,
            compiled: Compiled::new(&policy.spec),
            status: Default::default(),
        };
        self.policies.insert(namespace, name, entry);
    }

    pub fn add_event(&mut self, event: Event) {
        let subject = &event.involved_object;
        if !CONTROLLER_KINDS.contains(&subject.kind.as_str()) {
            return self.add(event);
        }
        let namespace = name_of(&event.metadata).0.to_owned();
        let controller = Workload::new(&subject.kind, &subject.name);
        if event.reason == "FailedCreate" {
            let unseen = ControllerRecord {
                workload: controller.clone(),
                pod_labels: Labels::default(),
                state: ControllerState::Unseen,
            };
            self.controllers
                .entry((namespace.clone(), controller.clone()))
                .or_insert(unseen);
        }
        if event.reason.ends_with("Create") {
            self.controller_events
                .insert(&namespace, &controller.to_string(), event.into());
        }
    }

    pub fn add_controller(&mut self, kind: &str, controller: Controller) {
        let meta = controller.metadata.clone();
        let (namespace, name) = name_of(&meta);
        let key = (namespace.to_owned(), Workload::new(kind, name));
        let is_link = ["ReplicaSet", "ReplicationController", "Job"].contains(&kind);
        let record = ControllerRecord {
            workload: if is_link {
                workload::above(kind, &meta)
            } else {
                key.1.clone()
            },
            pod_labels: controller.pod_labels(),
            state: if controller.lacks_pods() {
                ControllerState::LacksPods(Box::new(controller))
            } else {
                ControllerState::HasItsPods
            },
        };
        self.controllers.insert(key, record);
        match kind {
            "ReplicaSet" => self.add(Link::<ReplicaSet>::from(meta)),
            "Job" => self.add(Link::<Job>::from(meta)),
            _ => {}
        }
    }

    /// From now on, a controller of this kind that wasn't added has been deleted.
    pub fn end_controller_list(&mut self, kind: &str) {
        self.seen_kinds.insert(kind.to_owned());
    }

    /// Those with a pod or a controller.
    pub fn namespaces(&self) -> BTreeSet<String> {
        let of_pods = self
            .cache
            .pods
            .records
            .names()
            .map(|(namespace, _)| namespace);
        let of_controllers = self.controllers.keys().map(|(namespace, _)| &**namespace);
        let all: BTreeSet<&str> = of_pods.chain(of_controllers).collect();
        all.into_iter().map(str::to_owned).collect()
    }

    /// Why the controller's pods can't be created, if that is so.
    pub fn creation_failure(&self, key: &(String, Workload), policy: &Policy) -> Option<Finding> {
        let (namespace, name) = key;
        let controller = match &self.controllers.get(key)?.state {
            ControllerState::LacksPods(controller) => Some(&**controller),
            ControllerState::Unseen if !self.seen_kinds.contains(&*name.kind) => None,
            ControllerState::Unseen | ControllerState::HasItsPods => return None,
        };
        let uid = controller
            .and_then(|found| found.metadata.uid.as_deref())
            .unwrap_or_default();
        let events = self
            .controller_events
            .about(namespace, &name.to_string(), uid);
        creation_rejected(controller, &events, policy)
    }
}
