//! What the addresses in pods' variables lead to. Only someone who asks is told: a variable may be
//! unused.

use std::collections::{BTreeMap, BTreeSet};

use super::{
    dns,
    names::{are_namesakes, is_typo},
};
use crate::{
    api::{Confidence, Finding, Labels, Reason, Symptom, Workload},
    cache::{Cache, Kind, Name, ServiceRecord},
    diagnose::pending::{Draft, words::list},
    logs,
    model::{Address, Autoscaler, ScaledObject},
    policy::Policy,
};

/// An address that leads nowhere.
pub struct DeadEnd<'a> {
    pub namespace: &'a str,
    pub client: Workload,
    /// Those of the pods that the finding is about: the client's, or the parked workload's.
    pub labels: &'a Labels,
    /// The Service that it names, or nearly names.
    pub service: Name,
    /// Whether the fault is the Service's, as opposed to the client's.
    pub is_scaled_to_zero: bool,
    container: &'a str,
    draft: Draft,
}

impl DeadEnd<'_> {
    pub fn finding(&self, policy: &Policy) -> Finding {
        let container = Some(self.container.to_owned());
        Finding {
            symptom: Some(Symptom::Unreachable),
            container: container.filter(|_| !self.is_scaled_to_zero),
            ..self.draft.clone().finish(policy)
        }
    }
}

/// By namespace and client.
pub fn dead_ends(cache: &Cache) -> Vec<DeadEnd<'_>> {
    let mut clients = BTreeMap::new();
    for (namespace, name, addresses) in cache.services.addresses.iter() {
        let pod = cache.pods.records.get(namespace, name);
        if let Some(pod) = pod.filter(|it| it.pod_requests.is_some() && !it.is_terminating) {
            let workload = cache.workload(namespace, &pod.origin);
            clients.insert((namespace, workload, &**addresses), &pod.labels);
        }
    }
    let mut found = Vec::new();
    for ((namespace, workload, addresses), labels) in clients {
        let client = Client {
            cache,
            namespace,
            workload,
            labels,
            addresses,
        };
        found.extend(addresses.iter().filter_map(|it| client.follow(it)));
    }
    found
}

struct Client<'a> {
    cache: &'a Cache,
    namespace: &'a str,
    workload: Workload,
    labels: &'a Labels,
    addresses: &'a [Address],
}

impl<'a> Client<'a> {
    /// The namespace and the name that the cluster's DNS would look for.
    fn resolve(&self, host: &'a str) -> Option<(&'a str, &'a str)> {
        let name = dns::look_up(self.cache, self.namespace, host)?;
        name.pod.is_none().then_some((name.namespace, name.service))
    }

    fn follow(&self, address: &'a Address) -> Option<DeadEnd<'a>> {
        let (namespace, name) = self.resolve(&address.host)?;
        let variable = logs::allowed(&address.variable, &[]);
        let port = address.port?.to_string();
        let whole = format!("{}:{port}", address.host);
        let endpoint = logs::allowed(&whole, &[]);
        let dead_end = |name, draft| DeadEnd {
            namespace: self.namespace,
            client: self.workload.clone(),
            labels: self.labels,
            service: Name::new(namespace, name),
            is_scaled_to_zero: false,
            container: &address.container,
            draft,
        };
        let blame = |reason, name, why: String| {
            let traits = [&*address.host, &port];
            let draft = Draft::new(reason, format!("{variable} holds {endpoint}, {why}"), &traits)
                .guarded(format!("A variable holds an address, {why}"))
                .about("Variable", &variable)
                .depending_on(Some(&whole))
                .advise("Correct the variable, or the Service. If the program doesn't use the variable, remove it.")
                .at_most(Confidence::Medium);
            dead_end(name, draft)
        };

        let Some(service) = self.cache.services.records.get(namespace, name) else {
            let near = self.near(namespace, name, address)?;
            let why = format!("but no Service has that name; the nearest is {near}");
            return Some(blame(Reason::ServiceNotFound, near, why));
        };
        if !accepts(service, address) {
            // A pod's own name, with a port that it listens on.
            let is_own = namespace == self.namespace && service.facts.selects(self.labels);
            let ports = BTreeSet::from_iter(service.facts.ports.iter().map(|it| it.number));
            let why = format!("but Service/{name} has only port {}", list(ports));
            return (!is_own).then(|| blame(Reason::ServicePortMismatch, name, why));
        }
        let (parked, labels) = parked(self.cache, namespace, service)?;
        let mut client = self.workload.to_string();
        if namespace != self.namespace {
            client += &format!(" in namespace {}", self.namespace);
        }
        let plain = format!("{parked} is scaled to zero, and {client} is set to use it");
        let summary = format!("{plain}: {variable} holds {endpoint}");
        let draft = Draft::new(Reason::ScaledToZero, summary, &[name])
            .guarded(plain)
            .about(&parked.kind, &parked.name)
            .at_most(match self.cache.is_listed(Autoscaler::KIND) {
                true => Confidence::High,
                false => Confidence::Medium,
            });
        Some(DeadEnd {
            labels,
            is_scaled_to_zero: true,
            ..dead_end(name, draft)
        })
    }

    /// A Service with nearly this name and with the port, which no other variable names.
    fn near(&self, namespace: &str, name: &str, address: &Address) -> Option<&'a str> {
        let is_used = |near: &str| {
            let mut others = self.addresses.iter();
            others.any(|it| self.resolve(&it.host) == Some((namespace, near)))
        };
        let services = self.cache.services.records.in_namespace(namespace);
        let near = services.filter(|(near, service)| {
            let has_port = !service.facts.ports.is_empty();
            (is_typo(name, near) || has_port && are_namesakes(name, near))
                && accepts(service, address)
                && !is_used(near)
        });
        near.map(|(near, _)| near).min()
    }
}

fn accepts(service: &ServiceRecord, address: &Address) -> bool {
    let ports = &service.facts.ports;
    ports.is_empty()
        || ports
            .iter()
            .any(|it| Some(it.number) == address.port.map(i32::from))
}

/// The Service's workload and its pods' labels, if someone has scaled it to zero.
pub fn parked<'a>(
    cache: &'a Cache,
    namespace: &'a str,
    service: &'a ServiceRecord,
) -> Option<(&'a Workload, &'a Labels)> {
    if !service.selects_nothing() {
        return None;
    }
    let templates = Vec::from_iter(cache.templates_of(namespace, &service.facts));
    let is_parked = templates.iter().all(|(kind, it)| {
        let workload = &it.workload;
        let own = cache.controller(&workload.kind, namespace, &workload.name);
        let mut groups = cache.services.groups(namespace);
        // A DaemonSet wants none where no node suits it.
        *kind != "DaemonSet"
            && own.unwrap_or(it).desired == Some(0)
            && !groups.any(|(pods, _)| cache.workload(namespace, &pods.origin) == *workload)
            && !it.pod_labels.0.contains("knative.dev/")
            && !is_autoscaled(cache, namespace, workload)
    });
    let parked = templates
        .iter()
        .map(|(_, it)| (&it.workload, &it.pod_labels));
    parked.min_by_key(|it| it.0).filter(|_| is_parked)
}

fn is_autoscaled(cache: &Cache, namespace: &str, workload: &Workload) -> bool {
    let plain = cache.objects::<Autoscaler>().into_iter();
    let plain = plain.flat_map(|all| all.in_namespace(namespace).map(|it| &it.1.spec));
    let keda = cache.objects::<ScaledObject>().into_iter();
    let keda = keda.flat_map(|all| all.in_namespace(namespace).map(|it| &it.1.spec));
    plain.chain(keda).any(|spec| spec.scales(workload))
}
