//! What a correlation could use, for a reader who has looked at only part of the cluster.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    dependency::{DNS_PODS, dns_pods, may_lack_dns},
    endpoint::{self, Place},
    graph::{CorrelateInputs, Graph},
    network_policy::is_timeout,
    nodes::pressures_behind,
};
use crate::{
    cache::{Name, ObjectKey},
    findings::is_about_a_dependency,
};

#[derive(Debug, Default)]
pub struct Unseen {
    /// The pods that the findings depend on.
    pub pods: BTreeSet<ObjectKey>,
    /// Services in other namespaces, each with whether its name can be nothing else.
    pub services: BTreeMap<Name, bool>,
    /// The namespaces in which to look for the cluster's DNS.
    pub dns: BTreeSet<&'static str>,
    /// The namespaces whose NetworkPolicies may explain a timeout.
    pub network_policies: BTreeSet<String>,
    pub nodes: bool,
}

pub fn unseen(inputs: &CorrelateInputs<'_>) -> Unseen {
    let (graph, mut unseen) = (Graph::new(inputs), Unseen::default());
    let mut selectors = std::collections::HashSet::new();
    for member in graph.members.iter().filter(|it| !it.finding().recovered) {
        let finding = member.finding();
        unseen.nodes |= !pressures_behind(finding).is_empty();
        if may_lack_dns(&graph, member) {
            match dns_pods(&graph) {
                Some((namespace, pods)) => {
                    unseen.dns.insert(namespace);
                    unseen.pods.extend(pods.iter().map(|it| it.key.clone()));
                }
                None => unseen.dns.extend(DNS_PODS.map(|it| it.0)),
            }
        }
        let endpoint = is_about_a_dependency(finding).then(|| endpoint::of(&graph, member));
        match endpoint.flatten().map(|it| it.place) {
            Some(Place::Service(name, _)) => {
                let record = (inputs.cache.services.records).get(&name.namespace, &name.name);
                let selector = record.filter(|it| it.facts.has_selector());
                selectors.extend(selector.map(|it| (name.namespace.clone(), &it.facts.selector)));
                let ends = [&name.namespace, &member.key.namespace].into_iter();
                let ends = ends.filter(|_| is_timeout(finding));
                unseen
                    .network_policies
                    .extend(ends.map(|it| it.to_string()));
            }
            Some(Place::Unseen(name, is_certain)) => drop(unseen.services.insert(name, is_certain)),
            Some(Place::Pod(key)) => drop(unseen.pods.insert(key)),
            _ => {}
        }
    }
    for (namespace, selector) in selectors {
        let pods = graph.selected(&namespace, selector);
        unseen.pods.extend(pods.iter().map(|it| it.key.clone()));
    }
    unseen
}
