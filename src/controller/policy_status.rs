//! Keeps the status of a namespace's policies true.

use jiff::Timestamp;
use parking_lot::RwLock;

use super::queue::Outcome;
use crate::{
    api::{Selector, Symptom},
    cache::{CONTROLLER_KINDS, Cache},
    findings::FindingStore,
    model::earliest,
    sinks::{
        Write, Writer, Written,
        policy_status::{PodCounts, wanted},
    },
    source::receivers::Receivers,
};

fn plan(
    namespace: &str,
    cache: &Cache,
    findings: &FindingStore,
    receivers: &Receivers,
    now: Timestamp,
) -> Vec<Write> {
    let may_use = |name: &str| receivers.get(name).is_some_and(|it| it.serves(namespace));
    let outdated = cache
        .policies
        .in_namespace(namespace)
        .filter_map(|(name, policy)| {
            let counts = count_pods(namespace, &policy.compiled.selector, cache, findings);
            let (name, status) = (name.to_owned(), wanted(policy, counts, may_use, now));
            (status != policy.status).then(|| Write::PolicyStatus {
                name,
                status: status.into(),
            })
        });
    outdated.collect()
}

fn count_pods(
    namespace: &str,
    selector: &Selector,
    cache: &Cache,
    findings: &FindingStore,
) -> PodCounts {
    let mut counts = PodCounts::default();
    for (_, pod) in cache.pods.records.in_namespace(namespace) {
        counts.matched += u32::from(!pod.is_terminating && selector.matches(&pod.labels));
    }
    let objects = findings.in_namespace(namespace);
    for (key, object) in objects.filter(|(_, it)| selector.matches(&it.labels)) {
        let shows = |symptom| u32::from(object.shows(|shown| shown == symptom));
        if key.is_pod() {
            counts.restarting += u32::from(object.shows(Symptom::is_repeated));
            counts.pending += shows(Symptom::Pending);
            counts.not_ready += shows(Symptom::NotReady);
            counts.terminating += shows(Symptom::Terminating);
        } else {
            counts.workloads += u32::from(CONTROLLER_KINDS.contains(&key.kind));
            counts.services += shows(Symptom::Unreachable);
        }
    }
    counts
}

pub async fn reconcile(
    namespace: &str,
    cache: &RwLock<Cache>,
    findings: &RwLock<FindingStore>,
    receivers: &Receivers,
    writer: &Writer,
) -> Outcome {
    let writes = plan(
        namespace,
        &cache.read(),
        &findings.read(),
        receivers,
        Timestamp::now(),
    );
    let mut outcome = Ok(None);
    for write in writes {
        match (writer.apply(namespace, &write).await, write) {
            (Ok(Written::Deferred(until)), _) => {
                outcome = outcome.map(|it| earliest([it, Some(until)]))
            }
            (Ok(_), Write::PolicyStatus { name, mut status }) => {
                status.writer = Some(writer.identity.install.clone());
                if let Some(policy) = cache.write().policies.get_mut(namespace, &name) {
                    policy.status = *status;
                }
            }
            (written, _) => outcome = written.and(outcome),
        }
    }
    outcome
}
