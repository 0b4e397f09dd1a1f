//! The nodes, claims and volumes around a pod.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use crate::cache::{Misfits, Zones};
use crate::model::{
    ClaimFacts, ClassFacts, Dropouts, EventRecord, Milestones, NodeFacts, NodeRequested, PlacedPod,
    VolumeFacts,
};

/// A kind is `None` where it could not be read.
#[derive(Default)]
pub struct ClusterView<'a> {
    pub nodes: Option<&'a BTreeMap<String, NodeFacts>>,
    pub zones: Option<&'a Zones>,
    /// The pod's own, which may be known although the others aren't.
    pub node: Option<&'a NodeFacts>,
    /// By node.
    pub requested: Option<&'a HashMap<Arc<str>, NodeRequested>>,
    /// Whether the loads count the pods of every namespace.
    pub has_every_pod: bool,
    /// Those of the pod's claims that were found.
    pub claims: Vec<ClaimView<'a>>,
    /// Whether a claim that wasn't found is known not to exist.
    pub has_every_claim: bool,
    pub volumes: Option<&'a BTreeMap<String, VolumeFacts>>,
    pub classes: Option<&'a BTreeMap<String, ClassFacts>>,
    pub misfits: Option<&'a Misfits>,
    pub milestones: Milestones,
    pub dropouts: Dropouts,
    /// Whether the pod failed, and its Job or a later run of its CronJob has since succeeded.
    pub is_made_up_for: bool,
}

pub struct ClaimView<'a> {
    pub namespace: String,
    pub name: String,
    pub facts: &'a ClaimFacts,
    /// The claim's Events, oldest first.
    pub events: Vec<&'a EventRecord>,
}

impl<'a> ClusterView<'a> {
    /// Whether the node is known to have stopped reporting, or to be gone.
    pub fn node_is_lost(&self, node: &str) -> bool {
        match self.node_named(node) {
            Some(node) => node.is_down,
            None => self.nodes.is_some(),
        }
    }

    pub fn node_named(&self, name: &str) -> Option<&'a NodeFacts> {
        let own = self.node.filter(|it| it.name == name);
        own.or_else(|| self.nodes?.get(name))
    }

    pub(super) fn each_node(&self) -> impl Iterator<Item = &'a NodeFacts> + use<'a> {
        self.nodes.into_iter().flat_map(BTreeMap::values)
    }

    pub(super) fn load(&self, node: &str) -> Option<&'a NodeRequested> {
        self.requested?.get(node)
    }

    pub(super) fn placed_pods(&self, node: &str) -> &'a [PlacedPod] {
        self.load(node).map_or(&[], |load| &load.placed_pods)
    }

    /// The scheduled pods that use a claim, each with its node.
    pub(super) fn users(&self, namespace: &str, claim: &str) -> Vec<(&'a str, &'a PlacedPod)> {
        let requested = self.requested.into_iter().flatten();
        let placed_pods = requested
            .flat_map(|(node, load)| load.placed_pods.iter().map(|placed| (&**node, placed)));
        let uses_it = |placed: &PlacedPod| {
            *placed.namespace == *namespace
                && placed.pod_requests.claims.iter().any(|used| used == claim)
        };
        placed_pods.filter(|(_, placed)| uses_it(placed)).collect()
    }

    pub(super) fn claim(&self, name: &str) -> Option<&ClaimView<'a>> {
        self.claims.iter().find(|claim| claim.name == name)
    }

    pub(super) fn volume_of(&self, claim: &ClaimView<'_>) -> Option<&'a VolumeFacts> {
        self.volumes?.get(claim.facts.volume.as_ref()?)
    }
}
