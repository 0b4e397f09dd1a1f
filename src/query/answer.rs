//! The findings of all that was asked about.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use serde::{Serialize, Serializer};

use super::question::Question;
use crate::{
    api::{EvidenceLevel, Finding, Reason, Symptom, Workload},
    cache::{Cache, Name, ObjectKey},
    diagnose::{
        self, PodView,
        checks::{CHECKS, CheckInputs},
        crash::{self, History, LogDiagnosis},
        readiness::{self, LiveLog},
        stored,
    },
    findings::{FindingStore, ObjectFindings},
    model::{Container, LogGap, Pod, Termination},
    policy::Policy,
    source::snapshot::Snapshot,
};

/// A pod that may be in trouble, and what its logs said.
pub struct AskedPod {
    pub pod: Arc<Pod>,
    workload: Workload,
    policy: Policy,
    history: History,
}

impl AskedPod {
    pub fn all(cache: &Cache, question: &Question) -> Vec<Self> {
        let all_tracked: BTreeMap<_, _> = cache
            .pods
            .all_tracked()
            .filter(|(_, tracked)| !tracked.is_gone)
            .collect();
        let asked = all_tracked.into_iter().filter_map(|(key, tracked)| {
            let record = cache.pods.records.get(&key.namespace, &key.name)?;
            question
                .covers_pod(cache, &key.namespace, &key.name, record)
                .then(|| Self {
                    pod: Arc::clone(&tracked.pod),
                    workload: cache.workload(&key.namespace, &record.origin),
                    policy: policy_of(&tracked.pod, cache, question),
                    history: History::default(),
                })
        });
        asked.collect()
    }

    /// The terminations whose logs are wanted. `pod` is this one's, borrowed apart from it.
    pub fn unread<'a>(
        &self,
        pod: &'a Pod,
        question: &Question,
        now: Timestamp,
    ) -> Vec<Termination<'a>> {
        let (history, policy) = (&self.history, &self.policy);
        let mut terminations = crash::unread(pod, history, policy, now);
        terminations.retain(|termination| {
            policy.read_logs
                && (question.target.is_some()
                    || !crash::has_recovered(termination, history, policy, now))
        });
        terminations
    }

    /// The running containers whose logs are wanted.
    pub fn unready(&self, cache: &Cache, now: Timestamp) -> Vec<Container> {
        let previous = stored::on_pod(&self.pod, &self.policy);
        let view = PodView::of(cache, &self.pod, &previous, &self.history);
        let wanted = readiness::wanted_logs(&view, &self.policy, now);
        let containers = self.pod.containers().map(|(_, it, _)| it);
        let is_wanted = |it: &&Container| wanted.iter().any(|log| log.container == it.name);
        (containers
            .filter(|it| self.policy.read_logs && is_wanted(it))
            .cloned())
        .collect()
    }

    pub fn record_live(
        &mut self,
        container: &Container,
        log: Result<&[u8], LogGap>,
        now: Timestamp,
    ) {
        let log = LiveLog::new(container, log, &self.policy, now);
        self.history.record_live(&container.name, log.into());
    }

    pub fn record(&mut self, termination: &Termination<'_>, log: Result<&[u8], LogGap>) {
        self.history.record(
            termination.name(),
            LogDiagnosis::new(termination, log, &self.policy),
        );
    }
}

fn policy_of(pod: &Pod, cache: &Cache, question: &Question) -> Policy {
    let mut policy = question.policy_for(cache, pod.namespace(), &pod.labels());
    if let Some(window) = diagnose::workload::failure_window(cache, pod, question.target.is_some())
    {
        policy.restart_window = policy.restart_window.max(window);
    }
    policy
}

#[derive(Default)]
pub struct Answer {
    pub findings: FindingStore,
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
                is_named: question.target.is_some(),
                pods_seen: seen.count(),
                ..Overview::default()
            },
            ..Self::default()
        };
        let gaps: BTreeSet<_> = pods
            .iter()
            .flat_map(|pod| answer.add_pod(pod, cache))
            .collect();
        answer.incomplete = snapshot.incomplete.iter().cloned().chain(gaps).collect();
        answer.add_other_objects(cache, question);
        answer
    }

    /// Returns what could not be seen.
    fn add_pod(&mut self, asked: &AskedPod, cache: &Cache) -> Vec<String> {
        let (AskedPod { pod, policy, .. }, overview) = (asked, &mut self.overview);
        // The operator may have seen an Event or a log that is gone by now.
        let previous = stored::on_pod(pod, policy);
        let view = PodView::of(cache, pod, &previous, &asked.history);
        let diagnosis = diagnose::diagnose(&view, policy, overview.now);
        overview.pods_starting += usize::from(
            diagnosis.findings.is_empty()
                && (pod.status.phase == "Pending" || pod.blockers().next().is_some())
                && !pod.is_terminating(),
        );
        let mut findings = shown(&diagnosis.findings, policy, overview.now);
        if !overview.is_named {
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
                policy.explains_past_crashes = question.target.is_some();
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
                let mut findings = shown(&checked.diagnosis.findings, &checked.policy, inputs.now);
                findings.retain(|it| !is_told_by_a_pod(it, &key, &workload, inputs.findings));
                let names = || {
                    let children = cache.children(&key).into_iter();
                    let troubled = children.filter(|it| it.1.is_none_or(|it| it.detail.is_some()));
                    let keys = troubled.map(|it| it.0).chain([key.clone()]);
                    let names = keys.map(|it| Workload::new(it.kind, &it.name));
                    names.chain([workload.clone()]).collect()
                };
                if !findings.is_empty() && question.covers(cache, &key.namespace, &labels, names) {
                    for gap in checked.diagnosis.incomplete {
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

pub(super) fn shown(findings: &[Finding], policy: &Policy, now: Timestamp) -> Vec<Finding> {
    let heeded = findings.iter().filter(|it| !policy.ignores(it, now));
    let show = |finding: &Finding| Finding {
        // A dump without timestamps has no clock.
        since: finding.since.filter(|_| now != Timestamp::UNIX_EPOCH),
        ..policy.disclose(finding, EvidenceLevel::Reports)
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
            recovered: Some(self.recovered).filter(|count| *count > 0),
            notes: &self.notes,
            incomplete: &self.incomplete,
        };
        document.serialize(serializer)
    }
}
