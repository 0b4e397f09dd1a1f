//! Adds the changes and the root causes to an answer.

use std::collections::{BTreeMap, HashMap};

use super::{answer::Answer, question::Question};
use crate::{
    api::{EvidenceLevel, Finding, Workload},
    cache::{Cache, ObjectKey, RevisionQuery, TrackedPod},
    correlate::{
        self, Audience, CorrelateInputs, Part, Unseen,
        change::{self, ChangeInputs},
    },
    findings::{Attribution, ObjectFindings},
    model::revision_mark,
};

fn change_inputs<'a>(
    cache: &'a Cache,
    (key, object): (&'a ObjectKey, &'a ObjectFindings),
    tracked: Option<&'a TrackedPod>,
    finding: &'a Finding,
) -> ChangeInputs<'a> {
    ChangeInputs {
        cache,
        namespace: &key.namespace,
        workload: &object.workload,
        pod: tracked.map(|it| &*it.pod),
        finding,
    }
}

impl Answer {
    fn correlating<T>(
        &self,
        cache: &Cache,
        question: &Question,
        work: fn(&CorrelateInputs<'_>) -> T,
    ) -> T {
        work(&CorrelateInputs {
            cache,
            findings: &self.findings,
            policy_for: &|namespace, labels| question.policy_for(cache, namespace, labels).into(),
            audience: Audience::Asker,
            now: self.overview.now,
        })
    }

    pub(super) fn unseen(&self, cache: &Cache, question: &Question) -> Unseen {
        self.correlating(cache, question, correlate::unseen)
    }

    /// By namespace and workload.
    pub(super) fn wanted_revisions(
        &self,
        cache: &Cache,
    ) -> BTreeMap<(&str, &Workload), Option<RevisionQuery>> {
        let mut wanted = BTreeMap::new();
        for (key, object) in self.findings.iter() {
            let tracked = cache.pods.tracked(key);
            let inputs = |it| change_inputs(cache, (key, object), tracked.as_ref(), it);
            if object.findings.iter().any(|it| inputs(it).may_be_new()) {
                let query = || cache.revision_query(&key.namespace, &object.workload);
                wanted
                    .entry((&*key.namespace, &object.workload))
                    .or_insert_with(query);
            }
        }
        wanted
    }

    /// The last step of an answer.
    pub fn add_roots(&mut self, cache: &Cache, question: &Question) {
        self.add_changes(cache, question);
        let correlation = self.correlating(cache, question, correlate::correlate);
        for (key, attributions) in &correlation.attributions {
            if let Some(mut object) = self.findings.remove(key) {
                Attribution::add_all(attributions, &mut object.findings);
                self.findings.set(key, object);
            }
        }
        for key in &self.context {
            self.findings.remove(key);
        }
        for cause in correlation.causes {
            if (cause.parts.iter()).any(|it| !self.context.contains(&it.member.key))
                && let Some(incident) = cause.incident(Part::attributed)
            {
                self.incidents.push(incident);
                self.causes.push(cause);
            }
        }
    }

    fn add_changes(&mut self, cache: &Cache, question: &Question) {
        // The replicas of a revision share one.
        let mut known = HashMap::new();
        let mut changed = Vec::new();
        for (key, object) in self.findings.iter() {
            let revisions = cache.revisions.of(&key.namespace, &object.workload);
            let record =
                (cache.pods.records.get(&key.namespace, &key.name)).filter(|_| key.is_pod());
            let mark = record.and_then(|it| revision_mark(&it.origin, &it.labels));
            let tracked = cache.pods.tracked(key);
            let findings = object.findings.iter().map(|finding| {
                let inputs = change_inputs(cache, (key, object), tracked.as_ref(), finding);
                let fault = (
                    &key.namespace,
                    &object.workload,
                    mark,
                    &finding.container,
                    &finding.fingerprint,
                );
                let mut finding = finding.clone();
                if inputs.may_be_new() {
                    (known
                        .entry(fault)
                        .or_insert_with(|| change::regression(&inputs, revisions)))
                    .add_to(&mut finding);
                }
                match finding.change {
                    Some(_) => (question.policy_for(cache, &key.namespace, &object.labels))
                        .disclose(&finding, EvidenceLevel::Reports),
                    None => finding,
                }
            });
            let findings = Vec::from_iter(findings);
            if findings.iter().any(|it| it.change.is_some()) {
                changed.push((
                    key.clone(),
                    ObjectFindings {
                        findings,
                        ..object.clone()
                    },
                ));
            }
        }
        for (key, object) in changed {
            self.findings.set(&key, object);
        }
    }
}
