//! The scheduler's first filters, repeated on our copy of the nodes.

use k8s_openapi::api::core::v1::{NodeSelectorRequirement, NodeSelectorTerm, Toleration};

use super::verdict::Obstacle;
use crate::{
    diagnose::pending::ClusterView,
    model::{NodeFacts, PlacedPod, Pod, PodRequests, Port, Taint},
};

/// One pod, to be tried on nodes.
pub struct Fit<'a> {
    pub pod: &'a Pod,
    pub pod_requests: PodRequests,
    pub cluster: &'a ClusterView<'a>,
}

impl<'a> Fit<'a> {
    pub fn new(pod: &'a Pod, cluster: &'a ClusterView<'a>) -> Self {
        Self {
            pod,
            pod_requests: PodRequests::of(pod),
            cluster,
        }
    }

    /// The first filter that the node fails, of those up to its resources.
    pub fn obstacle(&self, node: &NodeFacts) -> Option<Obstacle> {
        if node.is_cordoned && !self.tolerates(&cordon()) {
            Some(Obstacle::Cordon)
        } else if self.untolerated(node).next().is_some() {
            Some(Obstacle::Taint)
        } else if !self.selects(node) {
            Some(Obstacle::NodeAffinity)
        } else if self.port_holders(node).next().is_some() {
            Some(Obstacle::HostPort)
        } else if self.short_of(node).next().is_some() {
            Some(Obstacle::Resources)
        } else {
            None
        }
    }

    /// Whether the pod's selectors and volumes allow the node, and it offers the devices needed.
    pub fn is_meant_for(&self, node: &NodeFacts) -> bool {
        let mut extended = self
            .requests()
            .filter(|(resource, _)| resource.contains('/'));
        self.selects(node)
            && self.reaches_volumes(node)
            && extended.all(|(resource, _)| node.allocatable.get(resource) > 0)
            && !self.is_set_aside(node)
    }

    /// Whether it is a control-plane node that is closed to the pod, and that the pod's rules
    /// merely fail to exclude.
    pub fn is_set_aside(&self, node: &NodeFacts) -> bool {
        let is_closed = || {
            let mut taints = self.untolerated(node);
            node.is_cordoned || taints.any(|taint| Taint::marks_control_plane(&taint.key))
        };
        let workers = || self.cluster.each_node().filter(|it| !it.is_control_plane());
        let singles_it_out = |wanted: &NodeSelectorRequirement| {
            ["In", "Exists"].contains(&wanted.operator.as_str())
                && !describes_the_machine(&wanted.key)
                && meets(wanted, node)
                && !workers().any(|worker| meets(wanted, worker))
        };
        let selector = self.selector();
        let affinity = self.affinity_terms().iter().flat_map(requirements);
        node.is_control_plane()
            && is_closed()
            && workers().any(|worker| self.reaches_volumes(worker))
            && !selector.iter().chain(affinity).any(singles_it_out)
    }

    /// The nodeSelector, in the terms of an affinity.
    pub fn selector(&self) -> Vec<NodeSelectorRequirement> {
        let labels = self.pod.spec.node_selector.iter();
        let required = labels.map(|(key, value)| NodeSelectorRequirement {
            key: key.clone(),
            operator: "In".to_owned(),
            values: Some(vec![value.clone()]),
        });
        required.collect()
    }

    pub fn selects(&self, node: &NodeFacts) -> bool {
        let mut selector = self.pod.spec.node_selector.iter();
        selector.all(|(key, value)| node.labels.get(key) == Some(value))
            && meets_any(self.affinity_terms(), node)
    }

    pub fn reaches_volumes(&self, node: &NodeFacts) -> bool {
        let claims = self.cluster.claims.iter();
        let mut volumes = claims.filter_map(|claim| self.cluster.volume_of(claim));
        volumes.all(|volume| meets_any(&volume.node_terms, node))
    }

    pub fn affinity_terms(&self) -> &'a [NodeSelectorTerm] {
        let affinity = self
            .pod
            .spec
            .affinity
            .as_ref()
            .and_then(|all| all.node_affinity.as_ref());
        let required = affinity.and_then(|a| {
            a.required_during_scheduling_ignored_during_execution
                .as_ref()
        });
        required.map_or(&[], |required| &required.node_selector_terms)
    }

    pub fn untolerated<'n>(&self, node: &'n NodeFacts) -> impl Iterator<Item = &'n Taint> {
        node.taints.iter().filter(|taint| !self.tolerates(taint))
    }

    fn tolerates(&self, taint: &Taint) -> bool {
        self.pod
            .spec
            .tolerations
            .iter()
            .any(|toleration| covers(toleration, taint))
    }

    /// Each of the pod's host ports that is taken on the node, and by whom.
    pub fn port_holders(&self, node: &NodeFacts) -> impl Iterator<Item = (&Port, &'a PlacedPod)> {
        let placed_pods = self.cluster.placed_pods(&node.name);
        self.pod_requests.host_ports.iter().flat_map(move |port| {
            let holds = move |placed: &&PlacedPod| {
                placed
                    .pod_requests
                    .host_ports
                    .iter()
                    .any(|held| held.clashes_with(port))
            };
            placed_pods
                .iter()
                .filter(holds)
                .map(move |placed| (port, placed))
        })
    }

    pub fn requests(&self) -> impl Iterator<Item = (&str, i64)> {
        self.pod_requests
            .requests
            .iter()
            .filter(|(_, amount)| *amount > 0)
    }

    /// The resources of which the node has too little left.
    pub fn short_of(&self, node: &NodeFacts) -> impl Iterator<Item = &str> {
        let short = self
            .requests()
            .filter(|(resource, amount)| *amount > self.free(node, resource));
        short.map(|(resource, _)| resource)
    }

    pub fn free(&self, node: &NodeFacts, resource: &str) -> i64 {
        let taken = self
            .cluster
            .load(&node.name)
            .map_or(0, |load| load.requested.get(resource));
        node.allocatable.get(resource).saturating_sub(taken).max(0)
    }
}

/// A zone, an architecture and the like, which a control-plane node has by chance.
fn describes_the_machine(label: &str) -> bool {
    label.contains("kubernetes.io/") && !label.contains("role") && !label.ends_with("/hostname")
}

fn cordon() -> Taint {
    Taint {
        key: "node.kubernetes.io/unschedulable".to_owned(),
        value: String::new(),
        effect: "NoSchedule".to_owned(),
    }
}

fn covers(toleration: &Toleration, taint: &Taint) -> bool {
    let is_blank_or = |field: &Option<String>, wanted: &str| {
        field
            .as_deref()
            .is_none_or(|field| field.is_empty() || field == wanted)
    };
    let value = toleration.value.as_deref().unwrap_or_default();
    is_blank_or(&toleration.effect, &taint.effect)
        && is_blank_or(&toleration.key, &taint.key)
        && match toleration.operator.as_deref() {
            Some("Exists") => true,
            Some(operator @ ("Gt" | "Lt")) => compares(&taint.value, operator, value),
            _ => value == taint.value,
        }
}

fn compares(left: &str, operator: &str, right: &str) -> bool {
    match (left.parse::<i64>(), right.parse::<i64>()) {
        (Ok(left), Ok(right)) if operator == "Gt" => left > right,
        (Ok(left), Ok(right)) => left < right,
        _ => false,
    }
}

/// Terms are alternatives. No terms allow every node, but an empty term allows none.
pub fn meets_any(terms: &[NodeSelectorTerm], node: &NodeFacts) -> bool {
    terms.is_empty()
        || terms.iter().any(|term| {
            requirements(term).next().is_some()
                && requirements(term).all(|wanted| meets(wanted, node))
        })
}

pub fn requirements(term: &NodeSelectorTerm) -> impl Iterator<Item = &NodeSelectorRequirement> {
    term.match_expressions
        .iter()
        .chain(&term.match_fields)
        .flatten()
}

/// What the node has for a requirement's key: a label, or the one field that can be selected.
pub fn value_of<'n>(key: &str, node: &'n NodeFacts) -> Option<&'n str> {
    match key {
        "metadata.name" => Some(&node.name),
        _ => node.labels.get(key),
    }
}

pub fn meets(requirement: &NodeSelectorRequirement, node: &NodeFacts) -> bool {
    let value = value_of(&requirement.key, node);
    let mut listed = requirement.values.iter().flatten();
    match (requirement.operator.as_str(), value) {
        ("In", Some(value)) => listed.any(|listed| listed == value),
        ("NotIn", Some(value)) => listed.all(|listed| listed != value),
        ("Exists", Some(_)) | ("NotIn" | "DoesNotExist", None) => true,
        (operator @ ("Gt" | "Lt"), Some(value)) => {
            listed.any(|bound| compares(value, operator, bound))
        }
        _ => false,
    }
}

/// As `kubectl get -l` takes it: `zone=a`, `zone in (a, b)`, `!spot`.
pub fn show(requirement: &NodeSelectorRequirement) -> String {
    let key = &requirement.key;
    let values = requirement.values.as_deref().unwrap_or_default();
    match (requirement.operator.as_str(), values) {
        ("In", [value]) => format!("{key}={value}"),
        ("NotIn", [value]) => format!("{key}!={value}"),
        ("Gt", [value]) => format!("{key}>{value}"),
        ("Lt", [value]) => format!("{key}<{value}"),
        ("Exists", _) => key.clone(),
        ("DoesNotExist", _) => format!("!{key}"),
        (operator, _) => format!("{key} {} ({})", operator.to_lowercase(), values.join(", ")),
    }
}

/// `a=1, b=2 or c=3`.
pub fn show_terms(terms: &[NodeSelectorTerm]) -> String {
    let show_term = |term| requirements(term).map(show).collect::<Vec<_>>().join(", ");
    terms.iter().map(show_term).collect::<Vec<_>>().join(" or ")
}
