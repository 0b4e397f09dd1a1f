//! How to take a rollout back.

use super::ChangeInputs;
use crate::{api::RolloutChange, model::Manager};

const MAX_NAMED_PODS: usize = 10;

/// `stuck` are the revision's pods that aren't Ready.
pub fn add(
    change: &mut RolloutChange,
    inputs: &ChangeInputs<'_>,
    stuck: &[&str],
    is_only_a_checksum: bool,
) {
    let (namespace, workload) = (inputs.namespace, inputs.workload);
    let record = inputs
        .cache
        .controller(&workload.kind, namespace, &workload.name);
    let rollouts = record.and_then(|it| it.rollouts.as_deref());
    let (kind, name) = (workload.kind.to_ascii_lowercase(), &workload.name);
    let kubectl = format!("kubectl -n {namespace}");
    let (manager, step) = match rollouts.and_then(|it| it.manager.as_ref()) {
        Some(Manager::Helm { namespace, release }) => (
            Some("Helm".to_owned()),
            format!("helm -n {namespace} rollback {release}"),
        ),
        Some(Manager::ArgoCd { application }) => (
            Some("Argo CD".to_owned()),
            format!("# Revert it in the source of the Argo CD application {application}"),
        ),
        Some(Manager::Flux(object)) => (
            Some("Flux".to_owned()),
            format!("# Revert it in the source of Flux's {object}"),
        ),
        Some(Manager::Owner(owner)) => (
            Some(owner.to_string()),
            format!("# Revert it in {owner}, which owns this {}", workload.kind),
        ),
        None if is_only_a_checksum => return,
        None => match (&*kind, &change.previous_revision) {
            ("deployment" | "statefulset" | "daemonset", Some(number)) => (
                None,
                format!("{kubectl} rollout undo {kind}/{name} --to-revision={number}"),
            ),
            _ => return,
        },
    };
    change.managed_by = manager;
    change.undo.push(step);
    // A StatefulSet waits for a broken pod to become Ready before it replaces it: "Forced rollback",
    // in Kubernetes' documentation of StatefulSets.
    if (kind == "statefulset" || rollouts.is_some_and(|it| it.is_on_delete)) && !stuck.is_empty() {
        let pods = stuck.chunks(MAX_NAMED_PODS).next().unwrap_or_default();
        (change.undo).push(format!("{kubectl} delete pod {}", pods.join(" ")));
    }
    // People paste these, and a dump or an annotation can hold anything.
    let is_inert = |line: &String| {
        let rest = line
            .strip_prefix("# ")
            .map(|it| it.replace(['\'', ','], ""));
        let mut chars = rest.as_ref().unwrap_or(line).chars();
        chars.all(|c| c.is_ascii_alphanumeric() || " -_./=".contains(c))
    };
    if !change.undo.iter().all(is_inert) {
        change.undo.clear();
    }
}
