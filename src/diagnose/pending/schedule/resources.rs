//! By how much a pod doesn't fit, and whether any node could ever take it.

use super::{
    fit::Fit,
    verdict::{Clause, Obstacle, Verdict},
};
use crate::{
    api::Reason,
    diagnose::pending::{
        Draft, PendingCheck, unseen,
        words::{count, list},
    },
    model::{NodeFacts, PODS, show_amount},
};

const NOT_OFFERED: &str =
    "Check the resource's name, and that nodes with this hardware exist and run its device plugin.";
const TOO_LARGE: &str = "Lower the pod's requests or add a larger node; more nodes of the same size won't help. Check the unit too: 500 CPU is not 500m.";
const TOO_SMALL: &str = "Lower the pod's requests or add a larger node. DaemonSets and system pods take a share of every node, so a pod can't have all of one.";
const SCATTERED: &str = "Lower the pod's requests, move smaller pods off the nearest node, or add a node. With a higher PriorityClass the scheduler makes the room itself.";
const NO_SLOTS: &str = "Add a node, remove pods, or raise the kubelet's maxPods. Some network plugins tie that limit to the machine's size.";

pub fn insufficient(fit: &Fit<'_>, verdict: &Verdict<'_>, check: &mut PendingCheck<'_>) -> Draft {
    let mut blamed: Vec<&str> = verdict
        .of(Obstacle::Resources)
        .filter_map(Clause::resource)
        .collect();
    blamed.sort_unstable();
    blamed.dedup();
    // Which resources run out drifts with the cluster; what the pod asks for does not.
    let asked = list(
        fit.requests()
            .map(|(resource, amount)| quantity(resource, amount)),
    );
    let draft = |summary: String| Draft::new(Reason::InsufficientResources, summary, &[&asked]);
    let need = |resource: &str| fit.pod_requests.requests.get(resource);

    let nodes: Vec<&NodeFacts> = fit
        .cluster
        .each_node()
        .filter(|node| {
            fit.obstacle(node)
                .is_none_or(|obstacle| obstacle >= Obstacle::Resources)
        })
        .filter(|node| fit.reaches_volumes(node))
        .collect();
    let scope = match fit.cluster.nodes {
        Some(all) if all.len() > nodes.len() => " that it may use",
        _ => "",
    };
    if let Some((summary, advice)) = beyond_every_node(fit, &blamed, &nodes, scope) {
        return draft(summary).advise(advice);
    }

    if !fit.cluster.has_every_pod {
        check.lacks(unseen::PODS);
    }
    // Where we see room and the scheduler doesn't, it knows something that we don't.
    let agrees = nodes.iter().all(|node| fit.short_of(node).next().is_some());
    let nearest = nodes
        .iter()
        .min_by(|a, b| shortfall(fit, a).total_cmp(&shortfall(fit, b)));
    let Some(nearest) = nearest.filter(|_| agrees) else {
        let needs = blamed.iter().map(|resource| match need(resource) {
            0 if *resource == "cpu" => "more CPU".to_owned(),
            0 => format!("more {resource}"),
            amount => quantity(resource, amount),
        });
        let needs = if blamed.is_empty() {
            "more room".to_owned()
        } else {
            list(needs)
        };
        return draft(format!(
            "Needs {needs}, and no node that it may use has that much free"
        ));
    };

    let short: Vec<&str> = fit.short_of(nearest).collect();
    if short == [PODS] {
        let limit = count(nearest.allocatable.get(PODS).try_into().unwrap_or(0), "pod");
        let summary = format!(
            "Needs a pod slot; nearest is {}, which is at its limit of {limit}",
            nearest.name
        );
        return draft(summary).advise(NO_SLOTS);
    }
    let needs = list(
        short
            .iter()
            .map(|resource| quantity(resource, need(resource))),
    );
    let has = list(short.iter().map(|resource| {
        let free = show_amount(resource, fit.free(nearest, resource));
        format!(
            "{free} of {}",
            show_amount(resource, nearest.allocatable.get(resource))
        )
    }));
    let is_too_small = short.iter().all(|it| is_nearly_empty(fit, nearest, it));
    let has_larger = short.iter().all(|resource| {
        let size = |node: &NodeFacts| node.allocatable.get(resource);
        nodes.iter().any(|node| size(node) > size(nearest))
    });
    let nearest = &nearest.name;
    // Pods that we can't see may take more.
    if !fit.cluster.has_every_pod {
        return draft(format!(
            "Needs {needs}; nearest is {nearest} with at most {has} free"
        ));
    }
    let summary = format!("Needs {needs}; nearest is {nearest} with {has} free");
    if is_too_small {
        return draft(format!(
            "{summary}. That node is nearly empty, but too small"
        ))
        .advise(if has_larger { "" } else { TOO_SMALL });
    }
    let total = |resource: &str| {
        nodes
            .iter()
            .map(|node| fit.free(node, resource))
            .fold(0, i64::saturating_add)
    };
    if short
        .iter()
        .all(|resource| total(resource) >= need(resource))
    {
        let totals = list(
            short
                .iter()
                .map(|resource| quantity(resource, total(resource))),
        );
        let spread = count(nodes.len(), "node");
        draft(format!(
            "{summary}. Free room is too scattered: {totals} over {spread}"
        ))
        .advise(SCATTERED)
    } else if scope.is_empty() {
        draft(format!("{summary}. The cluster is full"))
    } else {
        draft(format!("{summary}. The nodes{scope} are full"))
    }
}

/// The summary and advice, if the pod needs more of something than any node has at all.
fn beyond_every_node(
    fit: &Fit<'_>,
    blamed: &[&str],
    nodes: &[&NodeFacts],
    scope: &str,
) -> Option<(String, &'static str)> {
    let (mut absent, mut too_large, mut taken) = (Vec::new(), Vec::new(), Vec::new());
    for &resource in blamed {
        let size = |node: &NodeFacts| node.allocatable.get(resource);
        let largest = nodes.iter().rev().max_by_key(|node| size(node))?;
        let need = fit.pod_requests.requests.get(resource);
        let needs = quantity(resource, need);
        match size(largest) {
            0 if need > 0 => absent.push(format!("{needs}, which no node{scope} offers")),
            size if size < need => too_large.push(format!(
                "{needs}, more than any node{scope} has: the largest is {} with {}",
                largest.name,
                show_amount(resource, size)
            )),
            _ if nodes.iter().all(|node| fit.free(node, resource) < need) => {
                taken.push(format!("{needs}, which none has free"));
            }
            _ => {}
        }
    }
    let advice = match (absent.is_empty(), too_large.is_empty()) {
        (true, true) => return None,
        (true, false) => TOO_LARGE,
        (false, _) => NOT_OFFERED,
    };
    let needs = [absent, too_large, taken].concat().join(". Also needs ");
    Some((format!("Needs {needs}"), advice))
}

/// Whether the pods that could make way hold at most a tenth of the node.
fn is_nearly_empty(fit: &Fit<'_>, node: &NodeFacts, resource: &str) -> bool {
    let movable = fit.cluster.load(&node.name).map_or(0, |load| {
        (load.requested.get(resource)).saturating_sub(load.fixed.get(resource))
    });
    movable <= node.allocatable.get(resource) / 10
}

/// The shares of the pod's requests that the node can't give, added up.
fn shortfall(fit: &Fit<'_>, node: &NodeFacts) -> f64 {
    let missing = fit.requests().map(|(resource, need)| {
        need.saturating_sub(fit.free(node, resource)).max(0) as f64 / need as f64
    });
    missing.sum()
}

fn quantity(resource: &str, amount: i64) -> String {
    let shown = show_amount(resource, amount);
    match resource {
        "cpu" => format!("{shown} CPU"),
        PODS => count(amount.try_into().unwrap_or(0), "pod slot"),
        _ => format!("{shown} {resource}"),
    }
}
