//! A Service, and the autoscalers that may keep its workload at zero.

use std::{borrow::Cow, collections::BTreeMap, net::IpAddr};

use k8s_openapi::{
    NamespaceResourceScope,
    api::{autoscaling::v2::HorizontalPodAutoscaler, core::v1 as core},
    apimachinery::pkg::{apis::meta::v1::ObjectMeta, util::intstr::IntOrString},
};
use serde::Deserialize;

use super::{DeclaredPort, slim_meta};
use crate::api::{Labels, Workload};

#[derive(Clone, Debug, Default, Deserialize, kube::Resource)]
#[resource(inherit = core::Service)]
#[serde(default)]
pub struct Service {
    #[serde(deserialize_with = "slim_meta")]
    pub metadata: ObjectMeta,
    spec: Spec,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Spec {
    #[serde(rename = "type")]
    kind: String,
    #[serde(rename = "clusterIP")]
    cluster_ip: String,
    #[serde(rename = "clusterIPs")]
    cluster_ips: Vec<String>,
    selector: BTreeMap<String, String>,
    ports: Vec<core::ServicePort>,
}

#[derive(Debug, PartialEq)]
pub struct ServiceFacts {
    pub uid: Box<str>,
    /// Empty where Kubernetes selects no pods for it, and while it is being deleted.
    pub selector: Labels,
    /// Empty for a headless or ExternalName Service: its clients get an address, and use any port.
    pub ports: Box<[ServicePort]>,
    pub is_headless: bool,
    /// Its cluster IPs.
    pub addresses: Box<[IpAddr]>,
}

#[derive(Debug, PartialEq)]
pub struct ServicePort {
    /// Empty where it has none.
    pub name: Box<str>,
    pub number: i32,
    pub protocol: Box<str>,
    pub target: TargetPort,
}

#[derive(Debug, PartialEq, Eq)]
pub enum TargetPort {
    Number(i32),
    Name(Box<str>),
}

impl From<Service> for ServiceFacts {
    fn from(Service { metadata, spec }: Service) -> Self {
        let is_alias = spec.kind == "ExternalName";
        let selects = !is_alias && metadata.deletion_timestamp.is_none();
        let is_proxied = !is_alias && spec.cluster_ip != "None";
        let ports = spec.ports.into_iter();
        let ports = ports.filter(|port| is_proxied && port.port > 0);
        let mut addresses = spec.cluster_ips;
        addresses.insert(0, spec.cluster_ip.clone());
        addresses.dedup();
        Self {
            is_headless: spec.cluster_ip == "None",
            addresses: addresses.iter().filter_map(|it| it.parse().ok()).collect(),
            uid: metadata.uid.unwrap_or_default().into(),
            selector: match selects {
                true => Labels::from(&spec.selector),
                false => Labels::default(),
            },
            ports: ports.map(ServicePort::from).collect(),
        }
    }
}

impl From<core::ServicePort> for ServicePort {
    fn from(port: core::ServicePort) -> Self {
        let target = match port.target_port {
            Some(IntOrString::Int(number)) if number > 0 => TargetPort::Number(number),
            Some(IntOrString::String(name)) if !name.is_empty() => {
                (name.parse()).map_or_else(|_| TargetPort::Name(name.into()), TargetPort::Number)
            }
            _ => TargetPort::Number(port.port),
        };
        Self {
            name: port.name.unwrap_or_default().into(),
            number: port.port,
            protocol: port.protocol.as_deref().unwrap_or("TCP").into(),
            target,
        }
    }
}

impl ServiceFacts {
    pub fn has_selector(&self) -> bool {
        !self.selector.0.is_empty()
    }

    pub fn selects(&self, labels: &Labels) -> bool {
        self.has_selector() && labels.has_all(&self.selector)
    }

    pub fn leads_to(&self, declared: &DeclaredPort) -> bool {
        self.ports.iter().any(|port| port.leads_to(declared))
    }
}

impl ServicePort {
    /// Whether `targetPort` names this port, whatever the protocols.
    pub fn targets(&self, declared: &DeclaredPort) -> bool {
        match &self.target {
            TargetPort::Number(number) => *number == declared.number,
            TargetPort::Name(name) => *name == declared.name,
        }
    }

    /// Kubernetes' `FindPort` too resolves a name only within the Service's protocol.
    pub fn leads_to(&self, declared: &DeclaredPort) -> bool {
        self.targets(declared) && self.protocol == declared.protocol
    }
}

impl std::fmt::Display for TargetPort {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Number(number) => number.fmt(formatter),
            Self::Name(name) => name.fmt(formatter),
        }
    }
}

#[derive(Clone, Debug, Default, Deserialize, kube::Resource)]
#[resource(inherit = HorizontalPodAutoscaler)]
#[serde(default)]
pub struct Autoscaler {
    #[serde(deserialize_with = "slim_meta")]
    pub metadata: ObjectMeta,
    pub spec: ScalerSpec,
}

/// KEDA's autoscaler.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct ScaledObject {
    #[serde(deserialize_with = "slim_meta")]
    pub metadata: ObjectMeta,
    pub spec: ScalerSpec,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ScalerSpec {
    scale_target_ref: ScaleTarget,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct ScaleTarget {
    kind: Option<String>,
    name: String,
}

impl ScalerSpec {
    pub fn scales(&self, workload: &Workload) -> bool {
        let ScaleTarget { kind, name } = &self.scale_target_ref;
        *name == *workload.name && kind.as_deref().is_none_or(|kind| *kind == *workload.kind)
    }
}

impl kube::Resource for ScaledObject {
    type DynamicType = ();
    type Scope = NamespaceResourceScope;

    fn kind((): &()) -> Cow<'_, str> {
        "ScaledObject".into()
    }

    fn group((): &()) -> Cow<'_, str> {
        "keda.sh".into()
    }

    fn version((): &()) -> Cow<'_, str> {
        "v1alpha1".into()
    }

    fn plural((): &()) -> Cow<'_, str> {
        "scaledobjects".into()
    }

    fn meta(&self) -> &ObjectMeta {
        &self.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.metadata
    }
}
