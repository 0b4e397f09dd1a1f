//! A running total of what each node's pods take, so that no diagnosis has to visit every pod.

use std::{collections::HashMap, sync::Arc};

use jiff::Timestamp;

use super::{ObjectKey, PodRecord};
use crate::model::{NodeRequested, PODS, PlacedPod};

#[derive(Debug, Default)]
pub struct RequestedByNode {
    pub by_node: HashMap<Arc<str>, NodeRequested>,
}

impl RequestedByNode {
    pub fn add(&mut self, key: &ObjectKey, record: &PodRecord, due_to_end: Option<Timestamp>) {
        let (Some(node), Some(pod_requests)) = (&record.node, &record.pod_requests) else {
            return;
        };
        let load = self.by_node.entry(Arc::clone(node)).or_default();
        // Wrapping, so that taking away a pod with an absurd request restores the total.
        load.requested
            .merge(&pod_requests.requests, i64::wrapping_add);
        if pod_requests.belongs_to_node {
            load.fixed.merge(&pod_requests.requests, i64::wrapping_add);
        }
        if due_to_end.is_some()
            || !pod_requests.host_ports.is_empty()
            || !pod_requests.claims.is_empty()
        {
            load.placed_pods.push(PlacedPod {
                namespace: Arc::clone(&key.namespace),
                name: Arc::clone(&key.name),
                pod_requests: Arc::clone(pod_requests),
                due_to_end,
            });
        }
    }

    /// Returns when the pod was due to end, if it was terminating.
    pub fn remove(&mut self, key: &ObjectKey, record: &PodRecord) -> Option<Timestamp> {
        let (node, pod_requests) = (record.node.as_ref()?, record.pod_requests.as_ref()?);
        let load = self.by_node.get_mut(node)?;
        load.requested
            .merge(&pod_requests.requests, i64::wrapping_sub);
        if pod_requests.belongs_to_node {
            load.fixed.merge(&pod_requests.requests, i64::wrapping_sub);
        }
        let is_it =
            |placed: &PlacedPod| placed.name == key.name && placed.namespace == key.namespace;
        let placed = load
            .placed_pods
            .iter()
            .position(is_it)
            .map(|at| load.placed_pods.swap_remove(at));
        if load.requested.get(PODS) == 0 {
            self.by_node.remove(node);
        }
        placed?.due_to_end
    }
}
