//! From a client's error to what it depends on. The error must fit the fault, and the times overlap.

use std::rc::Rc;

use super::{
    backends::{Attempt, Outage, outage},
    endpoint::{self, Endpoint, Place},
    graph::{Backend, Culprit, Graph, Lead, Link, Member, Root},
    network_policy, service_roots,
};
use crate::{
    api::{Finding, Labels, ObjectRef, Reason},
    cache::{Kind, Name, ServiceRecord},
    diagnose::pending::words::has_any,
    findings::is_about_a_dependency,
    model::Service,
};

/// Where distributions run the cluster's DNS, and a label of its pods.
pub const DNS_PODS: [(&str, &str); 3] = [
    ("kube-system", "k8s-app=kube-dns"),
    ("kube-system", "k8s-app=coredns"),
    (
        "openshift-dns",
        "dns.operator.openshift.io/daemonset-dns=default",
    ),
];

/// How resolvers say that a server answered, and that there is no such name.
const NO_SUCH_NAME: &[&str] = &[
    "no such host",
    "nxdomain",
    "enotfound",
    "name or service not known",
    "name does not resolve",
    "no address associated",
];

pub fn lead(graph: &Graph<'_>, client: &Member) -> Option<Lead> {
    let finding = Some(client.finding()).filter(|it| is_about_a_dependency(it))?;
    if let Some(lead) = cluster_dns(graph, client) {
        return Some(lead);
    }
    let endpoint = endpoint::of(graph, client)?;
    let is_lookup = finding.reason == Reason::DnsFailure;
    let mut lead = match &endpoint.place {
        Place::Service(name, pod) => service(graph, client, name, pod.as_deref(), &endpoint)?,
        Place::NoService(name)
            if is_lookup || !finding.is_about_an_ending() && is_wait(finding) =>
        {
            Lead::Link(service_roots::not_found(graph, client, name).into())
        }
        Place::Pod(key) if !is_lookup => {
            let record = (graph.inputs.cache.pods.records).get(&key.namespace, &key.name)?;
            let key = key.clone();
            let found = outage(
                graph,
                client,
                &[Backend { key, record }],
                std::iter::empty(),
            );
            follow(graph, client, found, None)?
        }
        _ => return None,
    };
    if let Lead::Link(link) = &mut lead {
        link.confidence = link.confidence.min(endpoint.confidence);
    }
    Some(lead)
}

/// Such a finding doesn't say whether the name or the connection fails.
fn is_wait(finding: &Finding) -> bool {
    matches!(
        finding.reason,
        Reason::InitContainerStuck | Reason::PodCreationRejected
    )
}

pub fn may_lack_dns(graph: &Graph<'_>, client: &Member) -> bool {
    let finding = client.finding();
    let was_answered = |line: &String| has_any(&line.to_lowercase(), NO_SUCH_NAME);
    finding.reason == Reason::DnsFailure
        && !finding.evidence.iter().any(was_answered)
        && graph.pod(client).is_none_or(|it| it.asks_cluster_dns(""))
}

pub fn dns_pods<'a>(graph: &Graph<'a>) -> Option<(&'static str, Rc<[Backend<'a>]>)> {
    let all = DNS_PODS.into_iter();
    all.map(|(namespace, label)| (namespace, graph.selected(namespace, &Labels(label.into()))))
        .find(|(_, pods)| !pods.is_empty())
}

fn cluster_dns(graph: &Graph<'_>, client: &Member) -> Option<Lead> {
    if !may_lack_dns(graph, client) {
        return None;
    }
    let (namespace, link) = match dns_pods(graph) {
        Some((namespace, pods)) => match outage(graph, client, &pods, std::iter::empty()) {
            Outage::Explained(position, has_recovered) => (
                namespace,
                Link {
                    has_recovered,
                    ..Link::to(Culprit::Member(position))
                },
            ),
            Outage::Unexplained(is_up) => return kept(graph, client, DNS, is_up).map(Lead::Link),
            Outage::None => return None,
        },
        None => {
            let name = Name::new("kube-system", "kube-dns");
            let record = (graph.inputs.cache.services.records).get(&name.namespace, &name.name)?;
            let root = service_roots::scaled_to_zero(graph, &name, record)?;
            ("kube-system", root.into())
        }
    };
    let via = vec![DNS.to_owned()];
    if graph.may_see(client, namespace) {
        return Some(Lead::Link(Link { via, ..link }));
    }
    let summary = "The cluster's DNS doesn't answer".to_owned();
    let root = Root::new(
        ObjectRef::new("", "ClusterDNS", "default"),
        Reason::DnsFailure,
        summary,
    )
    .advise("Tell the cluster's administrators. This is likely to recover with the DNS.");
    Some(Lead::Link(Link {
        has_recovered: link.has_recovered,
        ..root.into()
    }))
}

const DNS: &str = "ClusterDNS/default";

fn service(
    graph: &Graph<'_>,
    client: &Member,
    name: &Name,
    pod: Option<&str>,
    endpoint: &Endpoint,
) -> Option<Lead> {
    let (finding, now) = (client.finding(), graph.inputs.now);
    let record = (graph.inputs.cache.services.records).get(&name.namespace, &name.name)?;
    // Only a headless Service loses its name with its pods.
    if finding.reason == Reason::DnsFailure && !record.facts.is_headless {
        return None;
    }
    let via = format!("{}/{}", Service::KIND, name.name);
    let is_unanswered = finding.reason != Reason::DependencyError;
    let own_fault = (is_unanswered && Attempt::of(graph, client).is_recent(now))
        .then(|| service_roots::own_fault(graph, name, record, endpoint.port));
    let lead = match own_fault.flatten() {
        Some(root) => Lead::Link(Link {
            via: Vec::from_iter((root.object.kind != Service::KIND).then(|| via.clone())),
            ..root.into()
        }),
        None if !record.facts.has_selector() => return None,
        None => {
            let selected = graph.selected(&name.namespace, &record.facts.selector);
            let pods = match pod {
                Some(pod) => {
                    let at = selected.iter().position(|it| *it.key.name == *pod);
                    at.map_or(&[][..], |at| &selected[at..=at])
                }
                None => &selected,
            };
            let makers = makers(graph, name, record).filter(|_| pods.is_empty());
            match outage(graph, client, pods, makers) {
                Outage::None => {
                    let hint = network_policy::hint(graph, client, name, pods, endpoint.port);
                    return hint.map(Lead::Remark);
                }
                found => follow(graph, client, found, Some(&via))?,
            }
        }
    };
    match lead {
        Lead::Link(link) if !graph.may_see(client, &name.namespace) => Some(Lead::Link(Link {
            has_recovered: link.has_recovered,
            ..service_roots::veiled(name).into()
        })),
        lead => Some(lead),
    }
}

/// The findings of the controllers whose pods the Service would select.
fn makers(graph: &Graph<'_>, name: &Name, record: &ServiceRecord) -> impl Iterator<Item = usize> {
    graph.short_of_pods.iter().copied().filter(|it| {
        let member = &graph.members[*it];
        member.key.namespace == name.namespace && record.facts.selects(&member.object.labels)
    })
}

fn follow(graph: &Graph<'_>, client: &Member, found: Outage, via: Option<&str>) -> Option<Lead> {
    match found {
        Outage::None => None,
        Outage::Explained(position, has_recovered) => Some(Lead::Link(Link {
            via: Vec::from_iter(via.map(str::to_owned)),
            has_recovered,
            ..Link::to(Culprit::Member(position))
        })),
        Outage::Unexplained(is_up) => {
            let (via, finding) = (via?, client.finding());
            let only_waits = is_up && is_backing_off(graph, client) && !finding.recovered;
            (kept(graph, client, via, is_up).map(Lead::Link))
                .or_else(|| only_waits.then(|| Lead::Remark(recovered(client, via))))
        }
    }
}

/// The last root stands while its pod is being replaced, and until the client has tried again.
fn kept(graph: &Graph<'_>, client: &Member, via: &str, has_recovered: bool) -> Option<Link> {
    let blame = graph.previous(client)?;
    let cause = blame.caused_by.clone();
    let first = cause.via.first().cloned();
    (first.unwrap_or_else(|| cause.object.to_string()) == via).then(|| {
        let (via, confidence) = (cause.via.clone(), cause.confidence);
        // Its policy can't be asked any more.
        let cause = cause.without_log();
        let root = Root {
            id: blame.incident.clone(),
            disclosure: blame.disclosure.clone(),
            ..Root::new(cause.object, cause.reason, cause.summary)
        };
        Link {
            via,
            confidence,
            has_recovered,
            ..root.into()
        }
    })
}

fn is_backing_off(graph: &Graph<'_>, client: &Member) -> bool {
    let pod = graph.pod(client);
    let ending = pod
        .as_ref()
        .and_then(|it| it.termination_of(client.finding()));
    ending.is_some_and(|it| it.status.state.running.is_none() && !it.is_for_good())
}

/// Advice for a client whose `dependency` works again.
pub fn recovered(client: &Member, dependency: &str) -> String {
    let finding = client.finding();
    let next = match finding.symptom.is_some_and(|it| it.is_repeated()) && !finding.runs_again {
        true => {
            " It only waits for its back-off, of up to 5 minutes; deleting the pod retries at once."
        }
        false => "",
    };
    format!("{dependency} has recovered since it failed.{next}")
}
