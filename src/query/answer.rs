//! The findings of all that was asked about.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use serde::{Serialize, Serializer};

use super::{pods::AskedPod, question::Question};
use crate::{
    api::{Finding, Incident, Reason, Symptom, Workload},
    cache::{Cache, Name, ObjectKey},
    correlate::RootCause,
    diagnose::{
        self, PodView,
        checks::{CHECKS, CheckInputs},
        stored,
    },
    findings::{FindingStore, ObjectFindings},
    policy::Policy,
    source::snapshot::Snapshot,
};

#[derive(Default)]
pub struct Answer {
    pub findings: FindingStore,
    /// The objects among them that were not asked about. They leave once the roots are found.
    pub(super) context: BTreeSet<ObjectKey>,
    /// Worst first, each with the findings that it holds.
    pub incidents: Vec<Incident>,
    pub causes: Vec<RootCause>,
    /// The node of each pod that has findings.
    pub nodes: BTreeMap<ObjectKey, String>,
    /// How many findings were left out because their containers have recovered.
    pub recovered: usize,
    pub incomplete: Vec<String>,
    /// What is worth knowing, and is no finding.
    pub notes: Vec<String>,
    pub overview: Overview,
}

/// What only the text shows.
#[derive(Default)]
pub struct Overview {
    pub now: Timestamp,
    /// " in namespace shop", or nothing.
    pub place: String,
    /// Whether one pod or workload was asked about.
    pub is_named: bool,
    pub pods_seen: usize,
    pub coverage: Coverage,
    /// Pending or not Ready, with nothing wrong so far.
    pub pods_starting: usize,
    /// The phase and class of each claim that a finding names.
    pub claims: BTreeMap<Name, (String, Option<String>)>,
}

/// What was checked, besides pods.
#[derive(Default)]
pub struct Coverage {
    pub workloads: usize,
    /// `None` where none could be seen.
    pub services: Option<usize>,
    /// Those with a selector that matches no pod.
    pub idle_services: usize,
}

impl Answer {
    pub fn new(snapshot: &Snapshot, pods: &[AskedPod], question: &Question) -> Self {
        let (cache, now) = (&snapshot.cache, snapshot.now);
        let records = cache.pods.records.iter();
        let seen = records
            .filter(|(namespace, name, pod)| question.covers_pod(cache, namespace, name, pod));
        let mut answer = Self {
            overview: Overview {
                now,
                place: question.place(),
                is_named: question.is_named(),
                pods_seen: seen.count(),
                ..Overview::default()
            },
            ..Self::default()
        };
        let gaps: BTreeSet<_> = pods
            .iter()
            .flat_map(|pod| answer.add_pod(pod, cache, question))
            .collect();
        answer.incomplete = snapshot.incomplete.iter().cloned().chain(gaps).collect();
        answer.add_other_objects(cache, question);
        answer.add_services(cache, question);
        answer
    }

    /// Returns what could not be seen.
    fn add_pod(&mut self, asked: &AskedPod, cache: &Cache, question: &Question) -> Vec<String> {
        let (AskedPod { pod, policy, .. }, overview) = (asked, &mut self.overview);
        // The operator may have seen an Event or a log that is gone by now.
        let previous = stored::on_pod(pod, policy);
        let view = PodView::of(cache, pod, &previous, &asked.history);
        let diagnosis = diagnose::diagnose(&view, policy, overview.now);
        overview.pods_starting += usize::from(
            diagnosis.findings.is_empty()
                && (pod.status.phase == "Pending" || pod.blockers().next().is_some())
                && !pod.is_terminating()
                && !asked.is_context,
        );
        let mut findings = shown(&diagnosis.findings, policy, question, overview.now);
        if !overview.is_named && !asked.is_context {
            self.recovered += findings.extract_if(.., |finding| finding.recovered).count();
        }
        for claim in findings.iter().filter_map(|finding| finding.claim.as_ref()) {
            let facts = cache.storage.claims.get(pod.namespace(), claim);
            let state = facts.map(|facts| (facts.phase.clone(), facts.class.clone()));
            (overview.claims).extend(state.map(|state| (Name::new(pod.namespace(), claim), state)));
        }
        let (key, workload, labels) =
            (ObjectKey::of_pod(pod), asked.workload.clone(), pod.labels());
        self.findings.set(
            &key,
            ObjectFindings {
                workload,
                labels,
                findings,
            },
        );
        self.context.extend(asked.is_context.then(|| key.clone()));
        self.nodes
            .extend(pod.spec.node_name.clone().map(|node| (key, node)));
        diagnosis.incomplete
    }

    fn add_other_objects(&mut self, cache: &Cache, question: &Question) {
        let inputs = CheckInputs {
            cache,
            findings: &self.findings,
            policy_for: &|namespace, labels| {
                let mut policy = question.policy_for(cache, namespace, labels);
                policy.explains_past_crashes = question.is_named();
                policy.into()
            },
            now: self.overview.now,
        };
        // Each workload is told once: a CronJob stands for the runs that are gone.
        let mut by_workload = BTreeMap::new();
        for kind in CHECKS.iter().filter(|kind| kind.check.is_explained) {
            for key in BTreeSet::from_iter(kind.candidates(cache)) {
                let Some(checked) = (kind.check.diagnose)(&inputs, &key) else {
                    continue;
                };
                let (workload, labels) = (checked.workload, checked.labels);
                let mut findings = shown(
                    &checked.diagnosis.findings,
                    &checked.policy,
                    question,
                    inputs.now,
                );
                findings.retain(|it| !is_told_by_a_pod(it, &key, &workload, inputs.findings));
                let names = || {
                    let children = cache.children(&key).into_iter();
                    let troubled = children.filter(|it| it.1.is_none_or(|it| it.detail.is_some()));
                    let keys = troubled.map(|it| it.0).chain([key.clone()]);
                    let names = keys.map(|it| Workload::new(it.kind, &it.name));
                    names.chain([workload.clone()]).collect()
                };
                let is_asked =
                    !findings.is_empty() && question.covers(cache, &key.namespace, &labels, names);
                // What was asked about may depend on the pods that it lacks.
                if is_asked || findings.iter().any(|it| it.missing_pods > 0) {
                    self.context.extend((!is_asked).then(|| key.clone()));
                    for gap in checked
                        .diagnosis
                        .incomplete
                        .into_iter()
                        .filter(|_| is_asked)
                    {
                        if !self.incomplete.contains(&gap) {
                            self.incomplete.push(gap);
                        }
                    }
                    let place = (Arc::clone(&key.namespace), workload.clone());
                    by_workload.insert(
                        place,
                        (
                            key,
                            ObjectFindings {
                                workload,
                                labels,
                                findings,
                            },
                        ),
                    );
                }
            }
        }
        for (key, findings) in by_workload.into_values() {
            self.findings.set(&key, findings);
        }
    }

    pub fn has_trouble(&self) -> bool {
        let mut findings = self.findings.iter().flat_map(|(_, it)| &it.findings);
        // Parking a workload can be deliberate.
        let counts = |it: &Finding| !it.recovered && it.reason != Reason::ScaledToZero;
        findings.any(|it| counts(it) && it.symptom.is_none_or(Symptom::is_a_fault))
    }
}

/// Whether it is a Job's failure for which one of its pods already shows the cause.
fn is_told_by_a_pod(
    finding: &Finding,
    key: &ObjectKey,
    workload: &Workload,
    pods: &FindingStore,
) -> bool {
    let mut pods = pods.in_namespace(&key.namespace);
    finding.is_about_an_ending()
        && pods.any(|(_, pod)| {
            pod.workload == *workload && pod.findings.iter().any(|it| it.same_fault(finding))
        })
}

pub(super) fn shown(
    findings: &[Finding],
    policy: &Policy,
    question: &Question,
    now: Timestamp,
) -> Vec<Finding> {
    let heeded = findings.iter().filter(|it| !policy.ignores(it, now));
    let show = |finding: &Finding| Finding {
        // A dump without timestamps has no clock.
        since: finding.since.filter(|_| now != Timestamp::UNIX_EPOCH),
        ..policy.disclose(finding, question.evidence)
    };
    heeded.map(show).collect()
}

impl Serialize for Answer {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct Document<'a> {
            pods: Vec<Item<'a>>,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            workloads: Vec<Item<'a>>,
            #[serde(skip_serializing_if = "Vec::is_empty")]
            services: Vec<ServiceItem<'a>>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            incidents: &'a [Incident],
            #[serde(skip_serializing_if = "Option::is_none")]
            recovered: Option<usize>,
            #[serde(skip_serializing_if = "<[_]>::is_empty")]
            notes: &'a [String],
            incomplete: &'a [String],
        }

        #[derive(Serialize)]
        struct Item<'a> {
            namespace: &'a str,
            name: &'a str,
            node: Option<&'a String>,
            workload: &'a Workload,
            findings: &'a [Finding],
        }

        #[derive(Serialize)]
        struct ServiceItem<'a> {
            namespace: &'a str,
            name: &'a str,
            findings: &'a [Finding],
        }

        let items = |are_pods: bool| {
            let objects = self.findings.iter().filter(|it| it.0.is_pod() == are_pods);
            Vec::from_iter(objects.map(|(key, object)| Item {
                namespace: &key.namespace,
                name: &key.name,
                node: self.nodes.get(key),
                workload: &object.workload,
                findings: &object.findings,
            }))
        };
        let mut workloads = items(false);
        let services = workloads.extract_if(.., |it| &*it.workload.kind == "Service");
        let services = Vec::from_iter(services.map(|it| ServiceItem {
            namespace: it.namespace,
            name: it.name,
            findings: it.findings,
        }));
        workloads.sort_by_key(|it| (it.namespace, it.workload));
        let document = Document {
            pods: items(true),
            workloads,
            services,
            incidents: &self.incidents,
            recovered: Some(self.recovered).filter(|count| *count > 0),
            notes: &self.notes,
            incomplete: &self.incomplete,
        };
        document.serialize(serializer)
    }
}
