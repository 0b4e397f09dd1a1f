//! The Services that a question touches, and the variables that name them.

use std::collections::{BTreeSet, HashSet};

use super::{
    answer::{Answer, Coverage, shown},
    question::Question,
};
use crate::{
    api::{Finding, Labels, Workload},
    cache::{CONTROLLER_KINDS, Cache, Kind, ObjectKey},
    diagnose::{
        checks::CheckInputs,
        service::{self, clients},
    },
    findings::{FindingStore, ObjectFindings},
    model::{Service, ServiceFacts},
};

/// The workloads that were asked about, and their pods' labels. Each is with its namespace.
#[derive(Default)]
struct Asked {
    workloads: BTreeSet<(String, Workload)>,
    labels: HashSet<(String, Labels)>,
}

impl Asked {
    fn of(cache: &Cache, question: &Question) -> Self {
        let mut asked = Self::default();
        let mut add = |namespace: &str, workload, labels: &Labels| {
            asked.workloads.insert((namespace.to_owned(), workload));
            asked.labels.insert((namespace.to_owned(), labels.clone()));
        };
        for (namespace, name, pod) in cache.pods.records.iter() {
            if question.covers_pod(cache, namespace, name, pod) {
                add(
                    namespace,
                    cache.workload(namespace, &pod.origin),
                    &pod.labels,
                );
            }
        }
        for (key, it) in cache.controllers() {
            let names = || vec![Workload::new(key.kind, &key.name), it.workload.clone()];
            if question.covers(cache, &key.namespace, &it.pod_labels, names) {
                add(&key.namespace, it.workload.clone(), &it.pod_labels);
            }
        }
        asked
    }

    fn has(&self, namespace: &str, workload: Workload) -> bool {
        self.workloads.contains(&(namespace.to_owned(), workload))
    }

    fn is_behind(&self, namespace: &str, service: &ServiceFacts) -> bool {
        (self.labels.iter()).any(|it| it.0 == namespace && service.selects(&it.1))
    }
}

impl Answer {
    pub(super) fn add_services(&mut self, cache: &Cache, question: &Question) {
        let (asked, now) = (Asked::of(cache, question), self.overview.now);
        let inputs = CheckInputs {
            cache,
            findings: &FindingStore::default(),
            policy_for: &|namespace, labels| question.policy_for(cache, namespace, labels).into(),
            now,
        };
        let (mut covered, mut idle_services) = (HashSet::new(), 0);
        for (namespace, name, service) in cache.services.records.iter() {
            let key = ObjectKey::new(Service::KIND, namespace, name);
            let checked = (service.looks_wrong() && question.covers_namespace(namespace))
                .then(|| (service::CHECK.diagnose)(&inputs, &key));
            let checked = checked.flatten();
            let findings = checked.iter().flat_map(|it| &it.diagnosis.findings);
            let mut meant = findings.filter_map(|finding| finding.target.as_ref());
            if !question.covers_service(namespace, name, || {
                meant.any(|it| asked.has(namespace, Workload::new(&it.kind, &it.name)))
                    || asked.is_behind(namespace, &service.facts)
            }) {
                continue;
            }
            idle_services += usize::from(service.selects_nothing());
            if let Some(it) = checked {
                let findings = shown(&it.diagnosis.findings, &it.policy, question, now);
                self.add_to(&key, it.workload, it.labels, findings);
            }
            covered.insert(key);
        }

        for dead_end in clients::dead_ends(cache) {
            let (namespace, name) = (&*dead_end.service.namespace, &*dead_end.service.name);
            let service = ObjectKey::new(Service::KIND, namespace, name);
            let is_asked = asked.has(dead_end.namespace, dead_end.client.clone())
                || question.names_service(name) && covered.contains(&service);
            let (key, workload) = match dead_end.is_scaled_to_zero {
                true if is_asked || covered.contains(&service) => {
                    (service, Workload::new(Service::KIND, name))
                }
                false if is_asked => (
                    self.key_of(dead_end.namespace, &dead_end.client),
                    dead_end.client.clone(),
                ),
                _ => continue,
            };
            let policy = question.policy_for(cache, &key.namespace, dead_end.labels);
            let findings = shown(&[dead_end.finding(&policy)], &policy, question, now);
            self.add_to(&key, workload, dead_end.labels.clone(), findings);
        }
        self.overview.coverage = Coverage {
            workloads: asked.workloads.len(),
            services: cache.is_listed(Service::KIND).then_some(covered.len()),
            idle_services,
        };
    }

    /// Where a workload's findings are, or would be.
    fn key_of(&self, namespace: &str, workload: &Workload) -> ObjectKey {
        let mut objects = self.findings.in_namespace(namespace);
        let known = objects.find(|(key, it)| !key.is_pod() && it.workload == *workload);
        let kind = CONTROLLER_KINDS
            .into_iter()
            .find(|it| *it == &*workload.kind);
        let new = || ObjectKey::new(kind.unwrap_or("Workload"), namespace, &workload.name);
        known.map_or_else(new, |(key, _)| key.clone())
    }

    fn add_to(&mut self, key: &ObjectKey, workload: Workload, labels: Labels, new: Vec<Finding>) {
        let mut object = self.findings.remove(key).unwrap_or(ObjectFindings {
            workload,
            labels,
            findings: Vec::new(),
        });
        for finding in new {
            if !object.findings.iter().any(|it| it.same_fault(&finding)) {
                object.findings.push(finding);
            }
        }
        self.findings.set(key, object);
    }
}
