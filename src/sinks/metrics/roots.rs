//! Which workloads fail for a root elsewhere.

use std::collections::{BTreeMap, BTreeSet};

use super::crashes::MAX_LABEL_SETS;
use crate::{
    api::{Symptom, Workload},
    cache::Kind,
    findings::{Attribution, FindingStore},
    model::Claim,
};

pub const NAME: &str = "crashlens_workload_caused_by";

/// The labels of each series, by name. Alerts are held back by it, so a workload that has a fault of
/// its own as well has none.
pub fn series(namespace: &str, findings: &FindingStore) -> Vec<[(&'static str, String); 6]> {
    let mut roots = BTreeMap::<&Workload, Option<BTreeSet<_>>>::new();
    for (key, object) in findings
        .in_namespace(namespace)
        .filter(|it| it.0.kind != Claim::KIND)
    {
        for finding in object.findings.iter().filter(|it| !it.is_ignored) {
            let attribution = Attribution::of(findings.attributions(key), finding);
            let known = roots
                .entry(&object.workload)
                .or_insert(Some(BTreeSet::new()));
            match attribution
                .and_then(|it| it.blame.as_ref())
                .map(|it| &it.caused_by)
            {
                Some(root) if !root.recovered => known
                    .iter_mut()
                    .for_each(|it| it.extend([(&root.object, &root.reason)])),
                // These raise no alert that could be held back.
                None if matches!(finding.symptom, Some(Symptom::Waiting | Symptom::Disrupted)) => {}
                None if key.is_pod() && finding.symptom == Some(Symptom::Crashed) => {}
                _ => *known = None,
            }
        }
    }
    let all = (roots.into_iter())
        .flat_map(|(workload, roots)| roots.into_iter().flatten().map(move |it| (workload, it)));
    let labelled = all.map(|(workload, (root, reason))| {
        let cause = match &*root.namespace {
            other if !other.is_empty() && other != namespace => format!("{}.{other}", root.name),
            _ => root.name.clone(),
        };
        [
            ("cause", cause),
            ("cause_kind", root.kind.clone()),
            ("namespace", namespace.to_owned()),
            ("reason", reason.to_string()),
            ("workload", workload.name.to_string()),
            ("workload_kind", workload.kind.to_string()),
        ]
    });
    labelled.take(MAX_LABEL_SETS).collect()
}
