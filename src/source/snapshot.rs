//! The cluster at one moment, as listed or read from a dump.

use std::collections::BTreeSet;

use jiff::Timestamp;

use crate::{
    cache::{Cache, Interner, Kind},
    model::Address,
};

#[derive(Debug, Default)]
pub struct Snapshot {
    pub cache: Cache,
    pub now: Timestamp,
    /// What could not be read at all.
    pub incomplete: Vec<String>,
    addresses: Interner<Vec<Address>>,
}

impl Snapshot {
    pub fn add<K: Kind>(&mut self, object: K) {
        object.apply(&mut self.cache, &mut Vec::new());
    }

    /// Takes from a whole object what its slim type skips.
    pub fn add_details(&mut self, kind: &str, object: &serde_json::Value) {
        if kind == "Pod" {
            let text = |key| object["metadata"][key].as_str().unwrap_or_default();
            self.add_addresses(text("namespace"), text("name"), Address::all_of(object));
        }
    }

    /// Takes the addresses in a pod's variables, which the slim `Pod` skips.
    pub fn add_addresses(&mut self, namespace: &str, pod: &str, addresses: Vec<Address>) {
        if !addresses.is_empty() {
            let shared = self.addresses.share(addresses);
            (self.cache.services.addresses).insert(namespace, pod, shared);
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
