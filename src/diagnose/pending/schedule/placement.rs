//! Nodes that turn a pod away for what they are: cordoned, tainted, or labelled otherwise.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
};

use super::{
    fit::{self, Fit},
    verdict::{Clause, Obstacle, Verdict, is_reserving},
};
use crate::{
    api::{Confidence, Reason},
    diagnose::pending::{
        Draft,
        words::{count, list},
    },
    model::{NodeFacts, Taint},
};

/// Taints that Kubernetes or a node's agents set by themselves while the node is unfit.
const AILMENTS: &[&str] = &[
    "node.kubernetes.io/",
    "node.cloudprovider.kubernetes.io/",
    "agent-not-ready",
];
const AILING: &str = "The taint marks a node that is unhealthy or not yet set up, and goes when it recovers. Repair the node (kubectl describe node) rather than tolerate the taint.";

/// The nodes that the pod was meant for and that `obstacle` stops it on.
fn stopped_by<'a>(fit: &Fit<'a>, obstacle: Obstacle) -> Vec<&'a NodeFacts> {
    let stops = |node: &&NodeFacts| fit.is_meant_for(node) && fit.obstacle(node) == Some(obstacle);
    fit.cluster.each_node().filter(stops).collect()
}

pub fn cordoned(fit: &Fit<'_>, verdict: &Verdict<'_>) -> Draft {
    let names: Vec<_> = stopped_by(fit, Obstacle::Cordon)
        .iter()
        .map(|node| &node.name)
        .collect();
    let ailing = verdict
        .of(Obstacle::Cordon)
        .find(|clause| !clause.text.to_lowercase().contains("unschedulable"));
    let may_be_a_taint = names.is_empty() && verdict.clauses.iter().any(Clause::has_unnamed_taint);
    let summary = match (&names[..], ailing) {
        ([name], _) => format!("The node that would suit it, {name}, is cordoned"),
        ([], Some(clause)) => format!("No node is fit to take pods: {}", clause.text),
        ([], None) => "The nodes that might suit it are cordoned".to_owned(),
        _ => format!("The nodes that would suit it are cordoned: {}", list(names)),
    };
    Draft::new(Reason::NoSchedulableNodes, summary, &[]).at_most(if may_be_a_taint {
        Confidence::Medium
    } else {
        Confidence::High
    })
}

pub fn tainted(fit: &Fit<'_>, verdict: &Verdict<'_>) -> Draft {
    let mut nodes_by_taint = BTreeMap::<&Taint, Vec<&str>>::new();
    for node in stopped_by(fit, Obstacle::Taint) {
        for taint in fit.untolerated(node) {
            nodes_by_taint.entry(taint).or_default().push(&node.name);
        }
    }
    let seen = nodes_by_taint.iter().map(|(taint, nodes)| {
        (
            taint.key.as_str(),
            nodes.len(),
            format!("{taint} on {}", list(nodes)),
        )
    });
    let stated = verdict.of(Obstacle::Taint).filter_map(stated_taint);
    let mut taints: Vec<_> = if nodes_by_taint.is_empty() {
        stated.collect()
    } else {
        seen.collect()
    };
    taints.sort_by_key(|(key, nodes, _)| (is_reserving(key), Reverse(*nodes)));

    let Some(((key, _, taint), others)) = taints.split_first() else {
        let summary = "Doesn't tolerate the nodes' taints, which the scheduler doesn't name";
        return Draft::new(Reason::UntoleratedTaint, summary, &[]);
    };
    let is_ailment = AILMENTS.iter().any(|mark| key.contains(mark));
    let others = others
        .iter()
        .take(2)
        .map(|(.., taint)| format!("nor does it tolerate {taint}"));
    Draft::new(
        Reason::UntoleratedTaint,
        format!("Doesn't tolerate the taint {taint}"),
        &[key],
    )
    .advise(if is_ailment { AILING } else { "" })
    .quote(verdict.message)
    .quote_all(others.filter(|_| !nodes_by_taint.is_empty()))
}

fn stated_taint<'a>(clause: &Clause<'a>) -> Option<(&'a str, usize, String)> {
    let (key, value) = clause.taint()?;
    let taint = Taint {
        key: key.to_owned(),
        value: value.to_owned(),
        effect: String::new(),
    };
    let nodes = clause.nodes.unwrap_or(1);
    Some((key, nodes, format!("{taint} on {}", count(nodes, "node"))))
}

pub fn unselected(fit: &Fit<'_>, verdict: &Verdict<'_>) -> Draft {
    let terms = fit.affinity_terms();
    let mut required = fit.selector();
    let mut wanted: Vec<_> = required.iter().map(fit::show).collect();
    wanted.extend((!terms.is_empty()).then(|| fit::show_terms(terms)));
    if let [only] = terms {
        required.extend(fit::requirements(only).cloned());
    }
    // The values can name a node, as in every DaemonSet's pod.
    let keys: Vec<_> = required
        .iter()
        .map(|requirement| requirement.key.as_str())
        .collect();
    let draft = |summary: String| Draft::new(Reason::NodeAffinityMismatch, summary, &keys);
    let wanted = if wanted.is_empty() {
        "its node selector or affinity".to_owned()
    } else {
        wanted.join(" and ")
    };

    let mut set_aside = fit
        .cluster
        .each_node()
        .filter(|node| fit.is_set_aside(node));
    let only_workers = set_aside.any(|node| fit.selects(node));
    let kind = if only_workers { "worker node" } else { "node" };
    let nodes =
        || (fit.cluster.each_node()).filter(|node| !only_workers || !fit.is_set_aside(node));
    if fit.cluster.nodes.is_none() || nodes().any(|node| fit.selects(node)) {
        let may_hide_a_match = verdict.has(Obstacle::Taint) || verdict.has(Obstacle::Cordon);
        let confidence = if may_hide_a_match {
            Confidence::Medium
        } else {
            Confidence::High
        };
        return draft(format!("No node that it may use matches {wanted}")).at_most(confidence);
    }
    let Some(unmet) = required
        .iter()
        .find(|wanted| !nodes().any(|node| fit::meets(wanted, node)))
    else {
        return draft(format!("No single {kind} matches {wanted}"));
    };
    let key = &unmet.key;
    let values: BTreeSet<_> = nodes()
        .filter_map(|node| fit::value_of(key, node))
        .collect();
    draft(match values.len() {
        0 => format!(
            "No {kind} matches {}: none has the label {key}",
            fit::show(unmet)
        ),
        _ => format!(
            "No {kind} matches {}; the {kind}s have {}",
            fit::show(unmet),
            list(values)
        ),
    })
}
