//! The cluster at one moment, as listed or read from a dump.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::{
    cache::{Cache, Kind},
    model::{REVISION_KINDS, Revision},
};

#[derive(Debug, Default)]
pub struct Snapshot {
    pub cache: Cache,
    pub now: Timestamp,
    /// What could not be read at all.
    pub incomplete: Vec<String>,
}

impl Snapshot {
    pub fn add<K: Kind>(&mut self, object: K) {
        object.apply(&mut self.cache, &mut Vec::new());
    }

    /// Takes from a whole object what its slim type skips.
    pub fn add_details(&mut self, kind: &str, object: &serde_json::Value) {
        if let Some(revision) = REVISION_KINDS
            .contains(&kind)
            .then(|| Revision::of(kind, object))
            .flatten()
        {
            self.cache.revisions.add(revision);
        }
    }

    /// From now on, an object of this kind that wasn't added doesn't exist.
    pub fn end_list<K: Kind>(&mut self) {
        self.cache.end_list::<K>(&|_, _| true, &mut Vec::new());
    }

    /// Those with a pod or a controller.
    pub fn namespaces(&self) -> BTreeSet<String> {
        let of_pods = self.cache.pods.records.names().map(|it| it.0);
        let of_pods = BTreeSet::from_iter(of_pods).into_iter().map(str::to_owned);
        let of_controllers = self
            .cache
            .controllers()
            .map(|it| it.0.namespace.to_string());
        of_pods.chain(of_controllers).collect()
    }
}
