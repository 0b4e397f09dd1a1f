//! A claim's own finding: one, however many pods wait for it.

use super::{
    checks::{Check, CheckInputs, Checked},
    pending::{self, ClusterView},
};
use crate::{
    api::{Finding, Workload},
    cache::{Name, ObjectKey},
};

pub static CHECK: Check = Check {
    candidates: |cache, _| cache.storage.unsettled.iter().cloned().collect(),
    diagnose,
    is_watched: true,
    // It tells of a claim through the pods that wait for it.
    is_explained: false,
};

fn diagnose(inputs: &CheckInputs<'_>, key: &ObjectKey) -> Option<Checked> {
    let (cache, namespace) = (inputs.cache, &*key.namespace);
    let claim = cache.storage.claims.get(namespace, &key.name)?;
    let name = Name::new(namespace, &key.name);
    let pods = || cache.pods.tracked_using(&name);
    // The policy of a pod that waits for the claim, or else the one that selects the claim's labels.
    let policy = pods()
        .filter_map(|pod| cache.pods.records.get(namespace, &pod.name))
        .map(|pod| (inputs.policy_for)(namespace, &pod.labels))
        .min_by_key(|policy| !policy.writes.events)
        .unwrap_or_else(|| (inputs.policy_for)(namespace, &claim.labels));

    let cluster = ClusterView::of(cache, namespace, [key.name.to_string()]);
    let mut diagnosis =
        pending::diagnose_claim(&cluster, inputs.previous(key), &policy, inputs.now);
    if diagnosis.findings.is_empty() {
        let mut findings = pods().flat_map(|pod| inputs.findings.of(pod));
        let blame = findings.find(|finding| finding.claim.as_deref() == Some(&key.name));
        diagnosis.findings.extend(blame.map(|finding| Finding {
            container: None,
            ..finding.clone()
        }));
    }
    Some(Checked {
        uid: claim.uid.clone(),
        workload: Workload::new(key.kind, &key.name),
        labels: claim.labels.clone(),
        policy,
        diagnosis,
    })
}
