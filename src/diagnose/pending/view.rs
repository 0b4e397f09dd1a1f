//! The nodes, claims and volumes around a pod.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use crate::model::{
    ClaimFacts, ClassFacts, Load, Milestones, NodeFacts, Note, Tenant, VolumeFacts,
};

/// A kind is `None` where it could not be read.
#[derive(Default)]
pub struct Surroundings<'a> {
    pub nodes: Option<&'a BTreeMap<String, NodeFacts>>,
    /// By node.
    pub loads: Option<&'a HashMap<Arc<str>, Load>>,
    /// Whether the loads count the pods of every namespace.
    pub has_every_pod: bool,
    /// Those of the pod's claims that were found.
    pub claims: Vec<ClaimEvidence<'a>>,
    /// Whether a claim that wasn't found is known not to exist.
    pub has_every_claim: bool,
    pub volumes: Option<&'a BTreeMap<String, VolumeFacts>>,
    pub classes: Option<&'a BTreeMap<String, ClassFacts>>,
    pub milestones: Milestones,
}

pub struct ClaimEvidence<'a> {
    pub namespace: String,
    pub name: String,
    pub facts: &'a ClaimFacts,
    /// The claim's Events, oldest first.
    pub notes: Vec<&'a Note>,
}

impl<'a> Surroundings<'a> {
    /// Whether the node is known to have stopped reporting, or to be gone.
    pub fn node_is_lost(&self, node: &str) -> bool {
        self.nodes
            .is_some_and(|nodes| nodes.get(node).is_none_or(|node| node.is_down))
    }

    pub(super) fn each_node(&self) -> impl Iterator<Item = &'a NodeFacts> + use<'a> {
        self.nodes.into_iter().flat_map(BTreeMap::values)
    }

    pub(super) fn load(&self, node: &str) -> Option<&'a Load> {
        self.loads?.get(node)
    }

    pub(super) fn tenants(&self, node: &str) -> &'a [Tenant] {
        self.load(node).map_or(&[], |load| &load.tenants)
    }

    /// The scheduled pods that use a claim, each with its node.
    pub(super) fn users(&self, namespace: &str, claim: &str) -> Vec<(&'a str, &'a Tenant)> {
        let loads = self.loads.into_iter().flatten();
        let tenants =
            loads.flat_map(|(node, load)| load.tenants.iter().map(|tenant| (&**node, tenant)));
        let uses_it = |tenant: &Tenant| {
            *tenant.namespace == *namespace
                && tenant.footprint.claims.iter().any(|used| used == claim)
        };
        tenants.filter(|(_, tenant)| uses_it(tenant)).collect()
    }

    pub(super) fn claim(&self, name: &str) -> Option<&ClaimEvidence<'a>> {
        self.claims.iter().find(|claim| claim.name == name)
    }

    pub(super) fn volume_of(&self, claim: &ClaimEvidence<'_>) -> Option<&'a VolumeFacts> {
        self.volumes?.get(claim.facts.volume.as_ref()?)
    }
}
