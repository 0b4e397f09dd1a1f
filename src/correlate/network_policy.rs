//! A NetworkPolicy that may be why a connection times out. It is only ever a hint: the API doesn't
//! show whether the network plugin enforces it.

use super::graph::{Audience, Backend, Graph, Member};
use crate::{
    api::{Finding, Labels, Reason},
    cache::Name,
    diagnose::pending::words::list,
    model::{Direction, NetworkPolicy, TargetPort},
};

pub fn is_timeout(finding: &Finding) -> bool {
    finding.reason == Reason::ConnectionFailed && finding.summary.contains("timed out")
}

pub fn hint(
    graph: &Graph<'_>,
    client: &Member,
    service: &Name,
    pods: &[Backend<'_>],
    port: Option<u16>,
) -> Option<String> {
    let cache = graph.inputs.cache;
    let policies = cache.objects::<NetworkPolicy>()?;
    if graph.inputs.audience != Audience::Asker || !is_timeout(client.finding()) {
        return None;
    }
    // Policies see the pod's port, not the Service's.
    let ports = &(cache
        .services
        .records
        .get(&service.namespace, &service.name)?
        .facts)
        .ports;
    let port = port.map(i32::from).and_then(|port| {
        match ports
            .iter()
            .find(|it| it.number == port)
            .map(|it| &it.target)
        {
            Some(TargetPort::Number(number)) => Some(*number),
            Some(TargetPort::Name(_)) => None,
            None => Some(port),
        }
    });
    let refusers = |own: (&str, &Labels), other, direction| {
        let all = policies.in_namespace(own.0);
        let mut isolating = Vec::from_iter(all.filter(|(_, it)| it.isolates(own.1, direction)));
        isolating.sort_by_key(|it| it.0);
        let is_allowed = isolating
            .iter()
            .any(|it| it.1.allows(direction, other, port));
        let names = isolating.iter().map(|it| format!("{}/{}", own.0, it.0));
        (!isolating.is_empty() && !is_allowed).then(|| list(names))
    };
    let from = (&*client.key.namespace, &client.object.labels);
    let all = pods.iter().map(|pod| {
        let to = (&*service.namespace, &pod.record.labels);
        refusers(from, to, Direction::Egress).or_else(|| refusers(to, from, Direction::Ingress))
    });
    let names = all.collect::<Option<Vec<_>>>()?.into_iter().next()?;
    Some(format!(
        "Service/{} has Ready pods, but NetworkPolicy {names} doesn't allow this connection. If \
         the network plugin enforces policies, add a rule for it.",
        service.name
    ))
}
