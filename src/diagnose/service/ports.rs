//! A port of a Service that leads to nothing in the pods that it selects.
//!
//! A container needn't declare the ports that it listens on, so only a name is wrong by itself.

use super::{
    Fault, ServiceView,
    names::{has_word, is_typo},
};
use crate::{
    api::{Confidence, Reason},
    cache::PodGroup,
    diagnose::pending::{Draft, words::list},
    model::{DeclaredPort, ServicePort, TargetPort},
};

const METRICS: &[&str] = &["metrics", "prom", "prometheus", "exporter", "monitoring"];
/// The other ports that a program has beside its main one. Either may be the undeclared one.
#[rustfmt::skip]
const SIDE_PORTS: &[&str] = &[
    "health", "healthz", "healthcheck", "probe", "probes", "liveness", "readiness", "status",
    "admin", "management", "mgmt", "actuator", "telemetry", "debug", "pprof", "jmx", "webhook",
];
/// Where a container's port is UDP although its `protocol` was left at the default, which works.
const UDP_NAMES: &[&str] = &["udp", "dns", "statsd", "syslog", "quic", "gossip"];
const UDP_NUMBERS: &[i32] = &[
    53, 67, 69, 123, 161, 162, 443, 500, 514, 1053, 1194, 1812, 2055, 3478, 4500, 5060, 5140, 5353,
    5514, 6831, 6832, 7946, 8125, 9125, 12201, 51820,
];

fn is_side_port(name: &str) -> bool {
    has_word(name, METRICS) || has_word(name, SIDE_PORTS)
}

struct Judge<'a> {
    view: &'a ServiceView<'a>,
    pods: &'a PodGroup,
    port: &'a ServicePort,
}

impl<'a> Judge<'a> {
    /// What the pods have in place of the port, if that shows it to be wrong.
    fn verdict(&self) -> Option<(String, Confidence)> {
        let mut declared = self.pods.ports.declared();
        match (declared.find(|it| self.port.targets(it)), &self.port.target) {
            (Some(declared), _) => self.protocol(declared),
            (None, TargetPort::Name(name)) => self.name(name),
            (None, TargetPort::Number(number)) => self.number(*number),
        }
    }

    /// The declared ports that none of the Service's ports leads to.
    fn unreached(&self) -> impl Iterator<Item = &'a DeclaredPort> {
        let declared = self.pods.ports.declared();
        declared.filter(|it| !self.view.record.facts.leads_to(it))
    }

    /// Whether another Service leads there, and by another port, so that this one has another job.
    fn is_left_to_a_sibling(&self, declared: &DeclaredPort) -> bool {
        let is_twin = |it: &ServicePort| {
            it.name == self.port.name && (it.number == self.port.number || !it.name.is_empty())
        };
        let mut ports = self.view.siblings(self.pods).flat_map(|it| &it.ports);
        ports.any(|it| it.leads_to(declared) && !is_twin(it))
    }

    fn protocol(&self, declared: &DeclaredPort) -> Option<(String, Confidence)> {
        let is_probed = self.pods.ports.probes(declared.number);
        let is_udp = UDP_NUMBERS.contains(&declared.number)
            || has_word(&declared.name, UDP_NAMES)
            || has_word(&self.port.name, UDP_NAMES);
        let confidence = match self.port.target {
            // One of a pair, as for DNS.
            _ if self.view.record.facts.leads_to(declared) => return None,
            TargetPort::Name(_) => Confidence::High,
            _ if self.is_left_to_a_sibling(declared) => return None,
            _ if &*self.port.protocol == "TCP" && is_probed => return None,
            _ if &*self.port.protocol == "UDP" && is_udp => return None,
            _ if is_probed => Confidence::High,
            _ => Confidence::Medium,
        };
        Some((format!("has it as {}", show(declared)), confidence))
    }

    fn name(&self, name: &str) -> Option<(String, Confidence)> {
        let ports = &self.pods.ports;
        let is_meant = |it: &DeclaredPort| {
            is_typo(&it.name, name)
                || it.number == self.port.number
                || ports.probes(it.number) && !is_side_port(&it.name) && !is_side_port(name)
        };
        // Charts leave in the ports of features that are off, and the Service works without them.
        let is_all_dead = self.unreached().count() == ports.declared().count()
            && (self.view.record.facts.ports.iter())
                .all(|it| matches!(it.target, TargetPort::Name(_)));
        let found = match ports.declared().next() {
            Some(_) => format!("declares only {}", list(ports.declared().map(show))),
            None if ports.is_whole => "declares no port".to_owned(),
            None => return None,
        };
        (is_all_dead || self.unreached().any(is_meant)).then_some((found, Confidence::High))
    }

    fn number(&self, number: i32) -> Option<(String, Confidence)> {
        let ports = &self.pods.ports;
        // A proxy beside the program may listen there. An exporter doesn't.
        let mut servers = ports.containers.iter().filter(|container| {
            let declared = &container.declared;
            declared.is_empty() || !declared.iter().all(|it| has_word(&it.name, METRICS))
        });
        let server = servers.next().filter(|_| servers.next().is_none())?;
        // Until a probe passes, it and the declaration may be what is wrong.
        if ports.is_on_host_network
            || !ports.is_ready
            || ports.probes(number)
            || is_side_port(&self.port.name)
            || is_side_port(self.view.name)
                && self.view.name != &*self.view.workload(self.pods).name
        {
            return None;
        }
        let candidates = self.unreached().filter(|it| {
            server.declared.contains(it)
                && it.protocol == self.port.protocol
                && !is_side_port(&it.name)
                && !self.is_left_to_a_sibling(it)
        });
        let signs = candidates.filter_map(|it| {
            let has_its_number = it.number == self.port.number;
            let names = [&it.name, &self.port.name];
            let is_another = names.iter().all(|name| !name.is_empty()) && names[0] != names[1];
            let has_other_ports = self.view.record.facts.ports.len() > 1;
            let is_its_own = has_its_number || names[0] == names[1];
            if ports.probes(it.number) && (is_its_own || !is_another && !has_other_ports) {
                Some((
                    format!("declares and probes {}", show(it)),
                    Confidence::High,
                ))
            } else {
                // An image that was made rootless often keeps its old `containerPort: 80`.
                let found = format!("declares {}, like the Service's own port", show(it));
                (has_its_number && it.number > 1023).then_some((found, Confidence::Medium))
            }
        });
        signs.max_by_key(|(_, confidence)| *confidence)
    }
}

/// `8080/TCP (http)`
fn show(port: &DeclaredPort) -> String {
    match &*port.name {
        "" => format!("{}/{}", port.number, port.protocol),
        name => format!("{}/{} ({name})", port.number, port.protocol),
    }
}

pub(super) fn mismatch(view: &ServiceView<'_>) -> Option<Fault> {
    let facts = &view.record.facts;
    let groups = view.cache.services.groups(view.namespace).map(|it| it.0);
    let mut groups = Vec::from_iter(groups.filter(|it| facts.selects(&it.labels)));
    groups.sort_by_key(|it| (!it.ports.is_ready, &it.labels.0));
    groups.dedup_by(|one, other| one.ports == other.ports);
    let is_declared = |port: &ServicePort| {
        let mut declared = groups.iter().flat_map(|it| it.ports.declared());
        declared.any(|it| port.leads_to(it))
    };
    let mut undeclared = facts.ports.iter().filter(|port| !is_declared(port));
    undeclared.find_map(|port| {
        let verdict = |pods| Judge { view, pods, port }.verdict();
        let pods = *groups.first()?;
        let (found, confidence) = verdict(pods)?;
        // One pod that may serve it is enough.
        let mut ready = groups.iter().filter(|it| it.ports.is_ready);
        if ready.any(|pods| verdict(pods).is_none()) {
            return None;
        }
        let (workload, number) = (view.workload(pods), port.number);
        let target = format!("{}/{}", port.target, port.protocol);
        let summary = format!("Port {number} leads to targetPort {target}, but {workload} {found}");
        let draft = Draft::new(Reason::ServicePortMismatch, summary, &[&target])
            .about(&workload.kind, &workload.name)
            .advise("Make the Service's targetPort and protocol those that the container listens on. If it does listen on this port, declare it in the container's ports.")
            .at_most(confidence);
        Some(Fault {
            draft,
            labels: pods.labels.clone(),
            since: view.record.changed_at,
        })
    })
}
