//! A NetworkPolicy, and whether it lets a connection through.
//!
//! What can't be told from the API counts as allowed: an IP block, a named port, or a label of a
//! namespace other than its name.

use k8s_openapi::{
    api::networking::v1 as networking,
    apimachinery::pkg::{apis::meta::v1::ObjectMeta, util::intstr::IntOrString},
};
use serde::{Deserialize, de::IgnoredAny};

use super::slim_meta;
use crate::api::{Labels, Selector};

const NAMESPACE_NAME: &str = "kubernetes.io/metadata.name";

#[derive(Clone, Debug, Default, Deserialize, kube::Resource)]
#[resource(inherit = networking::NetworkPolicy)]
#[serde(default)]
pub struct NetworkPolicy {
    #[serde(deserialize_with = "slim_meta")]
    pub metadata: ObjectMeta,
    spec: Spec,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    pod_selector: Selector,
    policy_types: Vec<String>,
    ingress: Vec<Rule>,
    egress: Vec<Rule>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Rule {
    #[serde(rename = "from", alias = "to")]
    peers: Vec<Peer>,
    ports: Vec<networking::NetworkPolicyPort>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Peer {
    pod_selector: Option<Selector>,
    namespace_selector: Option<Selector>,
    ip_block: Option<IgnoredAny>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Ingress,
    Egress,
}

impl NetworkPolicy {
    /// Whether such a pod gets only the connections that some policy allows.
    pub fn isolates(&self, pod: &Labels, direction: Direction) -> bool {
        let Spec {
            policy_types: types,
            egress,
            ..
        } = &self.spec;
        let applies = match direction {
            Direction::Ingress => types.is_empty() || types.iter().any(|it| it == "Ingress"),
            Direction::Egress if types.is_empty() => !egress.is_empty(),
            Direction::Egress => types.iter().any(|it| it == "Egress"),
        };
        applies && self.spec.pod_selector.matches(pod)
    }

    /// `other` is the namespace and the labels of the pod at the other end.
    pub fn allows(&self, direction: Direction, other: (&str, &Labels), port: Option<i32>) -> bool {
        let rules = match direction {
            Direction::Ingress => &self.spec.ingress,
            Direction::Egress => &self.spec.egress,
        };
        let is_port = |it: &networking::NetworkPolicyPort| match (&it.port, port) {
            (Some(IntOrString::Int(first)), Some(port)) => {
                (*first..=it.end_port.unwrap_or(*first)).contains(&port)
            }
            _ => true,
        };
        rules.iter().any(|Rule { peers, ports }| {
            (peers.is_empty() || peers.iter().any(|peer| self.may_select(peer, other)))
                && (ports.is_empty() || ports.iter().any(is_port))
        })
    }

    fn may_select(&self, peer: &Peer, (namespace, labels): (&str, &Labels)) -> bool {
        let is_namespace = match &peer.namespace_selector {
            None => self.metadata.namespace.as_deref() == Some(namespace),
            Some(selector) => {
                let mut by_name = selector.clone();
                by_name.match_labels.retain(|key, _| key == NAMESPACE_NAME);
                (by_name.match_expressions).retain(|it| it.key == NAMESPACE_NAME);
                by_name.matches(&Labels(format!("{NAMESPACE_NAME}={namespace}").into()))
            }
        };
        peer.ip_block.is_some()
            || is_namespace && (peer.pod_selector.as_ref()).is_none_or(|it| it.matches(labels))
    }
}
