//! What can be wrong with a Service itself, as the root of its clients' trouble.

use super::graph::{Audience, Graph, Member, Root};
use crate::{
    api::{ObjectRef, Reason},
    cache::{Kind, Name, ServiceRecord},
    diagnose::{
        pending::words::list,
        service::{self, clients, names},
    },
    model::Service,
};

pub fn reference(name: &Name) -> ObjectRef {
    ObjectRef::new(&name.namespace, Service::KIND, &name.name)
}

/// All that one namespace is told of a fault in another.
pub fn veiled(name: &Name) -> Root {
    let summary = "The cause is behind this Service, in another namespace".to_owned();
    Root::new(reference(name), Reason::Unknown, summary).advise(format!(
        "Ask the owners of namespace {0}, or run: crashlens explain -n {0} service/{1}",
        name.namespace, name.name
    ))
}

pub fn not_found(graph: &Graph<'_>, client: &Member, missing: &Name) -> Root {
    let Name { namespace, name } = missing;
    let services = &graph.inputs.cache.services.records;
    let near = services.in_namespace(namespace).map(|it| it.0);
    let near = near.filter(|it| names::is_typo(name, it) || names::are_namesakes(name, it));
    let elsewhere = || {
        let all = services
            .names()
            .filter(|_| graph.inputs.audience == Audience::Asker);
        let other = all.filter(|it| *it.1 == **name).min()?;
        Some(format!("; there is one in namespace {}", other.0))
    };
    let hint = (near.min().map(|it| format!("; the nearest is {it}"))).or_else(elsewhere);
    let summary = format!(
        "There is no Service {name} in namespace {namespace}{}",
        hint.unwrap_or_default()
    );
    let policy = graph.policy_of(client);
    // The name is the log's.
    Root {
        summary_without_log: Some("There is no such Service".to_owned()),
        disclosure: policy.disclosure_revision(),
        ..Root::new(reference(missing), Reason::ServiceNotFound, summary)
    }
    .advise("Correct the name that the client uses, or create the Service.")
}

/// A fault that keeps a client of this port from the pods, however well they are.
pub fn own_fault(
    graph: &Graph<'_>,
    name: &Name,
    record: &ServiceRecord,
    port: Option<u16>,
) -> Option<Root> {
    let ports = &record.facts.ports;
    let is_used = |number: i32| port.is_none_or(|port| number == i32::from(port));
    if let Some(port) =
        port.filter(|_| !ports.is_empty() && !ports.iter().any(|it| is_used(it.number)))
    {
        let offered = list(std::collections::BTreeSet::from_iter(
            ports.iter().map(|it| it.number),
        ));
        let summary = format!("Service/{} has no port {port}, only {offered}", name.name);
        let root = Root::new(reference(name), Reason::ServicePortMismatch, summary);
        return Some(
            root.advise("Correct the port that the client uses, or add it to the Service."),
        );
    }
    let is_concerned = record.selects_nothing()
        || ports
            .iter()
            .filter(|it| is_used(it.number))
            .all(|it| record.is_odd(it));
    if !record.looks_wrong() || !is_concerned {
        return None;
    }
    scaled_to_zero(graph, name, record).or_else(|| {
        let finding = service::fault(graph.inputs.cache, name, graph.inputs.policy_for)?;
        Some(Root::with_finding(reference(name), finding))
    })
}

pub fn scaled_to_zero(graph: &Graph<'_>, name: &Name, record: &ServiceRecord) -> Option<Root> {
    let (workload, _) = clients::parked(graph.inputs.cache, &name.namespace, record)?;
    let summary = format!("{workload} is scaled to zero");
    let object = ObjectRef::of(&name.namespace, workload);
    Some(Root::new(object, Reason::ScaledToZero, summary))
}
