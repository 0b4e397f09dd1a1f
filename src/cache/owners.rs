//! Who owns each ReplicaSet and Job: the two links between a pod and its workload.

use std::{borrow::Cow, marker::PhantomData};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::Resource;
use serde::Deserialize;

use super::{Cache, Change, Name, Store, Table, name_of};
use crate::{
    api::Workload,
    model::{slim_meta, workload},
};

/// The metadata of a `K`, which is all that the API server is asked for.
#[derive(Clone, Debug, Deserialize)]
pub struct Link<K> {
    #[serde(deserialize_with = "slim_meta")]
    metadata: ObjectMeta,
    #[serde(skip)]
    kind: PhantomData<K>,
}

impl<K> From<ObjectMeta> for Link<K> {
    fn from(metadata: ObjectMeta) -> Self {
        Self {
            metadata,
            kind: PhantomData,
        }
    }
}

impl<K: Resource<DynamicType = ()>> Resource for Link<K> {
    type DynamicType = ();
    type Scope = K::Scope;

    fn kind((): &()) -> Cow<'_, str> {
        K::kind(&())
    }

    fn group((): &()) -> Cow<'_, str> {
        K::group(&())
    }

    fn version((): &()) -> Cow<'_, str> {
        K::version(&())
    }

    fn plural((): &()) -> Cow<'_, str> {
        K::plural(&())
    }

    fn metadata_api() -> bool {
        true
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}

/// The workload of each link.
#[derive(Debug, Default)]
pub struct Owners {
    replica_sets: Table<Workload>,
    jobs: Table<Workload>,
}

impl Owners {
    pub fn workload_of(&self, namespace: &str, link: &Workload) -> Option<&Workload> {
        match &*link.kind {
            "ReplicaSet" => self.replica_sets.get(namespace, &link.name),
            "Job" => self.jobs.get(namespace, &link.name),
            _ => None,
        }
    }

    fn table<K: Resource<DynamicType = ()>>(&mut self) -> &mut Table<Workload> {
        if K::kind(&()) == "Job" {
            &mut self.jobs
        } else {
            &mut self.replica_sets
        }
    }
}

impl<K: Resource<DynamicType = ()>> Store<Link<K>> for Cache {
    fn apply(&mut self, link: Link<K>, _: &mut Vec<Change>) {
        let (namespace, name) = name_of(&link.metadata);
        let workload = workload::above(&K::kind(&()), &link.metadata);
        self.owners.table::<K>().insert(namespace, name, workload);
    }

    fn delete(&mut self, link: Link<K>, _: &mut Vec<Change>) {
        let (namespace, name) = name_of(&link.metadata);
        self.owners.table::<K>().remove(namespace, name);
    }

    fn prune(&mut self, exists: &dyn Fn(&str, &str) -> bool, _: &mut Vec<Change>) {
        let table = self.owners.table::<K>();
        for gone in Name::missing(table.names(), exists) {
            table.remove(&gone.namespace, &gone.name);
        }
    }
}
