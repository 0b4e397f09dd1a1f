//! A running total of what each node's pods take, so that no diagnosis has to visit every pod.

use std::{collections::HashMap, sync::Arc};

use jiff::Timestamp;

use super::{PodKey, PodRecord};
use crate::model::{Load, PODS, Tenant};

#[derive(Debug, Default)]
pub struct Loads {
    pub by_node: HashMap<Arc<str>, Load>,
}

impl Loads {
    pub fn add(&mut self, key: &PodKey, record: &PodRecord, due_to_end: Option<Timestamp>) {
        let (Some(node), Some(footprint)) = (&record.node, &record.footprint) else {
            return;
        };
        let load = self.by_node.entry(Arc::clone(node)).or_default();
        // Wrapping, so that taking away a pod with an absurd request restores the total.
        load.requested.merge(&footprint.requests, i64::wrapping_add);
        if footprint.belongs_to_node {
            load.fixed.merge(&footprint.requests, i64::wrapping_add);
        }
        if due_to_end.is_some() || !footprint.host_ports.is_empty() || !footprint.claims.is_empty()
        {
            load.tenants.push(Tenant {
                namespace: Arc::clone(&key.namespace),
                name: Arc::clone(&key.name),
                footprint: Arc::clone(footprint),
                due_to_end,
            });
        }
    }

    /// Returns when the pod was due to end, if it was terminating.
    pub fn remove(&mut self, key: &PodKey, record: &PodRecord) -> Option<Timestamp> {
        let (node, footprint) = (record.node.as_ref()?, record.footprint.as_ref()?);
        let load = self.by_node.get_mut(node)?;
        load.requested.merge(&footprint.requests, i64::wrapping_sub);
        if footprint.belongs_to_node {
            load.fixed.merge(&footprint.requests, i64::wrapping_sub);
        }
        let is_it = |tenant: &Tenant| tenant.name == key.name && tenant.namespace == key.namespace;
        let tenant = load
            .tenants
            .iter()
            .position(is_it)
            .map(|at| load.tenants.swap_remove(at));
        if load.requested.get(PODS) == 0 {
            self.by_node.remove(node);
        }
        tenant?.due_to_end
    }
}
