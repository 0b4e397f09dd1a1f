//! The objects that create pods, and through them the workload of each pod.

use kube::Resource;

use super::{Cache, Change, Kind, ObjectKey, Scope, Table, name_of};
use crate::{
    api::{Labels, Workload},
    model::{
        Controller, ControllerOf,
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

#[derive(Debug)]
pub struct ControllerRecord {
    pub workload: Workload,
    pub pod_labels: Labels,
    /// How many pods it wants. `None` for Jobs and CronJobs, and where a dump doesn't say.
    pub desired: Option<u32>,
    /// Kept only while it may have fewer pods than it wants.
    pub detail: Option<Box<Controller>>,
}

impl Cache {
    pub fn controller(&self, kind: &str, namespace: &str, name: &str) -> Option<&ControllerRecord> {
        self.controllers.get(kind)?.get(namespace, name)
    }

    pub fn controllers(&self) -> impl Iterator<Item = (ObjectKey, &ControllerRecord)> {
        self.controllers.iter().flat_map(|(kind, table)| {
            let keyed = |(namespace, name, record)| (ObjectKey::new(kind, namespace, name), record);
            table.iter().map(keyed)
        })
    }

    pub fn workload(&self, namespace: &str, origin: &Origin) -> Workload {
        let link = origin.link.as_ref();
        let above = link.and_then(|link| self.controller(&link.kind, namespace, &link.name));
        above.map_or(&origin.guess, |it| &it.workload).clone()
    }
}

impl<K> Kind for ControllerOf<K>
where
    K: k8s_openapi::Resource + Resource<DynamicType = (), Scope: Scope>,
    K: Clone + std::fmt::Debug + Send + Sync + 'static,
{
    const KIND: &'static str = K::KIND;

    fn apply(self, cache: &mut Cache, _: &mut Vec<Change>) {
        let controller = self.controller;
        let (namespace, name) = name_of(&controller.metadata);
        let record = ControllerRecord {
            workload: match K::KIND {
                "ReplicaSet" | "ReplicationController" | "Job" => {
                    workload::above(K::KIND, &controller.metadata)
                }
                kind => Workload::new(kind, name),
            },
            pod_labels: controller.pod_labels(),
            desired: controller.desired(),
            detail: (controller.lacks_pods()).then(|| Box::new(controller.clone())),
        };
        let table = cache.controllers.entry(K::KIND).or_default();
        table.insert(namespace, name, record);
    }

    fn names(cache: &Cache) -> impl Iterator<Item = (&str, &str)> {
        let table = cache.controllers.get(K::KIND);
        table.into_iter().flat_map(Table::names)
    }

    fn remove(cache: &mut Cache, namespace: &str, name: &str, _: &mut Vec<Change>) {
        let table = cache.controllers.entry(K::KIND).or_default();
        table.remove(namespace, name);
    }
}
