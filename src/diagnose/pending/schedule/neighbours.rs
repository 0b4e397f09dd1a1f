//! Nodes that turn a pod away for the pods that they run.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::LabelSelector;

use super::{
    fit::Fit,
    verdict::{Obstacle, Verdict},
};
use crate::{
    api::Reason,
    diagnose::pending::{
        Draft,
        words::{list, pods},
    },
    model::{Pod, Port},
};

const LACKS_COMPANION: &str = "Start the pods that it must run near, correct the term's labels or namespaces, or make room next to them. Check too that the nodes have the topologyKey as a label.";
const LACKS_LABEL: &str =
    "Give the nodes the label that the constraint's topologyKey names, or correct the key.";

pub fn port_taken(fit: &Fit<'_>) -> Draft {
    let show = |port: &Port| format!("{}/{}", port.host_port, port.protocol());
    let wanted = list(fit.pod_requests.host_ports.iter().map(show));
    let nodes = fit
        .cluster
        .each_node()
        .filter(|node| fit.obstacle(node) == Some(Obstacle::HostPort));
    let clashes: Vec<_> = nodes
        .filter_map(|node| Some((&node.name, fit.port_holders(node).next()?)))
        .collect();
    let summary = match clashes.first() {
        Some((_, (port, _))) => {
            let same_port = || clashes.iter().filter(|(_, (other, _))| other == port);
            let holders = pods(
                same_port().map(|(_, (_, holder))| *holder),
                fit.pod.namespace(),
            );
            let nodes = list(same_port().map(|(node, _)| node));
            format!("Host port {} is held by {holders} on {nodes}", show(port))
        }
        None if wanted.is_empty() => {
            "A host port is taken on every node that it may use".to_owned()
        }
        None => format!("Needs host port {wanted}, which no node that it may use has free"),
    };
    Draft::new(Reason::HostPortConflict, summary, &[&wanted])
}

pub fn spread(pod: &Pod, verdict: &Verdict<'_>) -> Draft {
    let all = pod.spec.topology_spread_constraints.iter();
    let binding: Vec<_> = all
        .filter(|rule| rule.when_unsatisfiable != "ScheduleAnyway")
        .collect();
    let keys = list(binding.iter().map(|rule| &rule.topology_key));
    let draft = |summary: String| Draft::new(Reason::TopologySpreadUnsatisfied, summary, &[&keys]);
    if binding.is_empty() {
        return draft("Every node left would break a topology spread constraint".to_owned());
    }
    if verdict
        .of(Obstacle::Spread)
        .all(|clause| clause.text.contains("missing required label"))
    {
        let summary = format!("Must spread over {keys}, a label that the nodes left don't have");
        return draft(summary).advise(LACKS_LABEL);
    }
    let rules = binding.iter().map(|rule| {
        let domains = rule
            .min_domains
            .map(|least| format!(", minDomains {least}"));
        format!(
            "{} (maxSkew {}{})",
            rule.topology_key,
            rule.max_skew,
            domains.unwrap_or_default()
        )
    });
    draft(format!(
        "Every node left would break its spread over {}",
        list(rules)
    ))
}

pub fn affinity(pod: &Pod, verdict: &Verdict<'_>) -> Draft {
    let rules = pod.spec.affinity.as_deref();
    let near = rules.and_then(|all| {
        all.pod_affinity
            .as_ref()?
            .required_during_scheduling_ignored_during_execution
            .as_deref()
    });
    let apart = rules.and_then(|all| {
        all.pod_anti_affinity
            .as_ref()?
            .required_during_scheduling_ignored_during_execution
            .as_deref()
    });
    let says = |words: &str| {
        verdict
            .of(Obstacle::PodAffinity)
            .any(|clause| clause.text.contains(words))
    };
    let is_kept_away = says("existing pods");
    // Old schedulers can leave it at "affinity/anti-affinity".
    let is_apart =
        says("match pod anti-affinity") || !says("pod affinity rules") && apart.is_some();

    let (kind, terms, advice) = if is_apart {
        ("not share", apart, "")
    } else {
        ("share", near, LACKS_COMPANION)
    };
    let terms = terms.unwrap_or_default();
    if terms.is_empty() || is_kept_away && !is_apart && !says("pod affinity rules") {
        let summary = if is_kept_away {
            "The anti-affinity of pods that are already running keeps it off every node left"
        } else {
            "A pod affinity or anti-affinity rule excludes every node left"
        };
        return Draft::new(Reason::PodAffinityConflict, summary, &[]);
    }
    let shown = terms.iter().map(|term| {
        format!(
            "a {} with pods {}",
            term.topology_key,
            show_selector(term.label_selector.as_ref())
        )
    });
    let keys = list(terms.iter().map(|term| &term.topology_key));
    let summary = format!(
        "Must {kind} {}, which excludes every node left",
        list(shown)
    );
    Draft::new(Reason::PodAffinityConflict, summary, &[kind, &keys]).advise(advice)
}

fn show_selector(selector: Option<&LabelSelector>) -> String {
    let selector = selector
        .cloned()
        .and_then(|found| kube::core::Selector::try_from(found).ok());
    match selector
        .map(|selector| selector.to_string())
        .filter(|text| !text.is_empty())
    {
        Some(text) => format!("labelled {text}"),
        None => "that its term selects".to_owned(),
    }
}
