//! From the endpoint that a finding names to a place in the cluster.

use std::net::IpAddr;

use super::graph::{Graph, Member};
use crate::{
    api::Confidence,
    cache::{Kind, Name, ObjectKey},
    diagnose::service::dns::{self, DnsName},
    model::Service,
};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Place {
    /// With the one pod that is meant, if any.
    Service(Name, Option<String>),
    NoService(Name),
    /// It may be a Service, in a namespace of which nothing is known. With whether it surely is one.
    Unseen(Name, bool),
    Pod(ObjectKey),
    Elsewhere,
}

pub struct Endpoint {
    pub place: Place,
    pub port: Option<u16>,
    pub confidence: Confidence,
}

/// The one that the finding names, or else the only one in its container's variables.
pub fn of(graph: &Graph<'_>, member: &Member) -> Option<Endpoint> {
    let finding = member.finding();
    let target = finding.target.as_ref().filter(|it| it.kind == "Endpoint");
    if let Some(text) = (finding.depends_on.as_deref()).or(target.map(|it| &*it.name)) {
        let (host, port) = split(text);
        return Some(Endpoint {
            place: locate(graph, member, &host.to_ascii_lowercase()),
            port,
            confidence: Confidence::High,
        });
    }
    let is_own = |place: &Place| match place {
        Place::Service(name, _) => (graph.inputs.cache.services.records)
            .get(&name.namespace, &name.name)
            .is_some_and(|it| {
                name.namespace == member.key.namespace && it.facts.selects(&member.object.labels)
            }),
        _ => false,
    };
    let pod = graph.pod(member)?;
    let addresses = pod.addresses();
    let addresses = addresses.filter(|it| Some(&it.container) == finding.container.as_ref());
    let mut places = (addresses.filter(|it| it.host != "localhost"))
        .map(|it| (locate(graph, member, &it.host), it.port))
        .filter(|(place, _)| !is_own(place));
    let (place, mut port) = places.next()?;
    for (other, other_port) in places {
        if other != place {
            return None;
        }
        port = port.filter(|_| port == other_port);
    }
    Some(Endpoint {
        place,
        port,
        confidence: Confidence::Medium,
    })
}

fn split(text: &str) -> (&str, Option<u16>) {
    let parts = text
        .rsplit_once(':')
        .filter(|_| text.parse::<IpAddr>().is_err());
    let (host, port) = parts.map_or((text, None), |(host, port)| (host, port.parse().ok()));
    (host.trim_matches(['[', ']']), port)
}

fn locate(graph: &Graph<'_>, member: &Member, host: &str) -> Place {
    let cache = graph.inputs.cache;
    if let Ok(address) = host.parse::<IpAddr>() {
        return match cache.services.by_address.get(&address) {
            Some(service) => Place::Service(service.clone(), None),
            None => (graph.pod_at(address))
                .filter(|pod| graph.may_see(member, &pod.namespace))
                .map_or(Place::Elsewhere, |pod| Place::Pod(pod.clone())),
        };
    }
    let asks_dns = graph
        .pod(member)
        .is_none_or(|pod| pod.asks_cluster_dns(host));
    let found = dns::look_up(cache, &member.key.namespace, host);
    let Some(DnsName {
        namespace,
        service,
        pod,
        is_certain,
    }) = found.filter(|_| asks_dns && cache.is_listed(Service::KIND))
    else {
        return Place::Elsewhere;
    };
    let (name, services) = (Name::new(namespace, service), &cache.services.records);
    let is_seen = *namespace == *member.key.namespace
        || graph.may_see(member, namespace) && services.in_namespace(namespace).next().is_some();
    match services.get(namespace, service) {
        Some(_) => Place::Service(name, pod.map(str::to_owned)),
        None if !is_seen => Place::Unseen(name, is_certain),
        // `db.shop` is more likely ours than `db.example.shop`.
        None if is_certain || pod.is_none() => Place::NoService(name),
        None => Place::Elsewhere,
    }
}
