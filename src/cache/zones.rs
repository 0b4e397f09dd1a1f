//! Which zones have failed as a whole.

use std::collections::HashMap;

use crate::model::NodeFacts;

pub const ZONE: &str = "topology.kubernetes.io/zone";

#[derive(Debug, Default)]
pub struct Zones(HashMap<Box<str>, Counts>);

#[derive(Debug, Default)]
struct Counts {
    nodes: i64,
    silent: i64,
}

impl Zones {
    /// Counts a node with 1, and takes it back with -1.
    pub(super) fn count(&mut self, node: &NodeFacts, times: i64) {
        // A node that is being drained may well be switched off.
        let Some(zone) = node.labels.get(ZONE).filter(|_| !node.is_being_removed()) else {
            return;
        };
        let counts = self.0.entry(zone.into()).or_default();
        counts.nodes += times;
        // One that is joining says that it is NotReady.
        counts.silent += times * i64::from(node.is_silent());
        if counts.nodes == 0 {
            self.0.remove(zone);
        }
    }

    /// Whether the node's zone has failed. The thresholds are those of `ComputeZoneState` in
    /// Kubernetes' node lifecycle controller: more than two nodes, and 55% of them.
    pub fn has_failed(&self, node: &NodeFacts) -> bool {
        let counts = node.labels.get(ZONE).and_then(|zone| self.0.get(zone));
        counts.is_some_and(|it| it.silent > 2 && it.silent * 100 >= it.nodes * 55)
    }
}
