//! A Service that leads to no working pod, by its own fault.

pub mod clients;
pub mod dns;
pub mod names;
mod ports;
mod selector;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use jiff::Timestamp;

use super::{
    Diagnosis,
    checks::{Check, CheckInputs, Checked},
    pending::Draft,
};
use crate::{
    api::{Finding, Labels, Symptom, Workload},
    cache::{Cache, Name, ObjectKey, PodGroup, ServiceRecord},
    model::{ServiceFacts, after},
    policy::Policy,
};

pub static CHECK: Check = Check {
    candidates: |cache, _| {
        let services = cache.services.records.iter();
        let doubtful = services.filter(|(.., service)| service.looks_wrong());
        let name = |(namespace, name, _)| Name::new(namespace, name);
        doubtful.map(name).collect()
    },
    diagnose,
    is_watched: true,
    // A query runs it itself, since a Service is also asked about through its pods.
    is_explained: false,
};

struct ServiceView<'a> {
    cache: &'a Cache,
    namespace: &'a str,
    name: &'a str,
    record: &'a ServiceRecord,
}

struct Fault {
    draft: Draft,
    /// Those of the pods that it was meant to lead to.
    labels: Labels,
    /// Since when the cache has shown it.
    since: Timestamp,
}

impl<'a> ServiceView<'a> {
    fn fault(&self) -> Option<Fault> {
        match self.record.selects_nothing() {
            true => selector::mismatch(self),
            false => ports::mismatch(self),
        }
    }

    fn workload(&self, pods: &PodGroup) -> Workload {
        self.cache.workload(self.namespace, &pods.origin)
    }

    /// The other Services that select these pods.
    fn siblings(&self, pods: &'a PodGroup) -> impl Iterator<Item = &'a ServiceFacts> {
        let services = self.cache.services.records.in_namespace(self.namespace);
        let others = services.filter(|(name, _)| *name != self.name);
        (others.map(|(_, it)| &it.facts)).filter(|it| it.selects(&pods.labels))
    }
}

/// What is wrong with it now. A client's failure is proof enough, so there is no wait.
pub fn fault(
    cache: &Cache,
    service: &Name,
    policy_for: &dyn Fn(&str, &Labels) -> Arc<Policy>,
) -> Option<Finding> {
    let (namespace, name) = (&*service.namespace, &*service.name);
    let record = cache.services.records.get(namespace, name)?;
    let Fault { draft, labels, .. } = ServiceView {
        cache,
        namespace,
        name,
        record,
    }
    .fault()?;
    Some(draft.finish(&policy_for(namespace, &labels)))
}

fn diagnose(inputs: &CheckInputs<'_>, key: &ObjectKey) -> Option<Checked> {
    let (cache, namespace, name) = (inputs.cache, &*key.namespace, &*key.name);
    let record = cache.services.records.get(namespace, name)?;
    let view = ServiceView {
        cache,
        namespace,
        name,
        record,
    };
    let fault = view.fault();
    let labels = fault.as_ref().map(|fault| &fault.labels);
    let labels = labels.unwrap_or(&record.facts.selector).clone();
    let policy = (inputs.policy_for)(namespace, &labels);
    let mut diagnosis = Diagnosis::default();
    if let Some(Fault { draft, since, .. }) = fault {
        let mut finding = Finding {
            symptom: Some(Symptom::Unreachable),
            ..draft.finish(&policy)
        };
        // A rollout of the pods is no new fault.
        let previous = (inputs.previous(key).iter()).find(|it| it.same_fault(&finding));
        // Kubernetes doesn't record when a Service broke, so someone who asks isn't told.
        let waits = !policy.readiness_after.is_zero();
        finding.since = previous.map_or(waits.then_some(since), |it| it.since);
        let due = finding.since.map(|it| after(it, policy.readiness_after));
        if !due.is_some_and(|due| diagnosis.is_before(inputs.now, due)) {
            diagnosis.findings.push(finding);
        }
    }
    Some(Checked {
        uid: record.facts.uid.to_string(),
        workload: Workload::new(key.kind, name),
        labels,
        policy,
        diagnosis,
    })
}
