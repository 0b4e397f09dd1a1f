//! The diagnosis of each pod that was asked about.

use std::{
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use jiff::Timestamp;
use serde::Serialize;

use super::question::Question;
use crate::{
    api::{EvidenceLevel, Finding, Symptom, Workload},
    cache::Name,
    diagnose::{
        self,
        crash::{self, History, LogDiagnosis},
        stored,
    },
    model::{LogGap, Pod, Termination},
    policy::Policy,
    source::snapshot::Snapshot,
};

/// A pod that may be in trouble, and what its logs said.
pub struct Subject {
    pub pod: Arc<Pod>,
    workload: Workload,
    policy: Policy,
    history: History,
}

impl Subject {
    pub fn all(snapshot: &Snapshot, question: &Question) -> Vec<Self> {
        let cache = &snapshot.cache;
        let all_tracked: BTreeMap<_, _> = cache
            .pods
            .all_tracked()
            .filter(|(_, tracked)| !tracked.is_gone)
            .collect();
        let subjects = all_tracked.into_iter().filter_map(|(key, tracked)| {
            let record = cache.pods.records.get(&key.namespace, &key.name)?;
            question
                .covers_pod(cache, &key.namespace, &key.name, record)
                .then(|| Self {
                    pod: Arc::clone(&tracked.pod),
                    workload: cache.workload(&key.namespace, &record.origin),
                    policy: question.policy_for(snapshot, &key.namespace, &record.labels),
                    history: History::default(),
                })
        });
        subjects.collect()
    }

    /// The terminations whose logs are wanted. `pod` is this subject's, borrowed apart from it.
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

    pub fn record(&mut self, termination: &Termination<'_>, log: Result<&[u8], LogGap>) {
        self.history.record(
            termination.name(),
            LogDiagnosis::new(termination, log, &self.policy),
        );
    }
}

#[derive(Serialize)]
pub struct Answer {
    /// Only those with findings.
    pub pods: Vec<Entry>,
    /// Those whose pods can't be created.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub workloads: Vec<Entry>,
    /// How many findings were left out because their containers have recovered.
    #[serde(skip_serializing_if = "is_zero")]
    pub recovered: usize,
    pub incomplete: Vec<String>,
    #[serde(skip)]
    pub context: Context,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

#[derive(Serialize)]
pub struct Entry {
    pub namespace: String,
    /// Of the pod, or of the controller that creates them.
    pub name: String,
    pub node: Option<String>,
    pub workload: Workload,
    pub findings: Vec<Finding>,
    /// The containers that are running now.
    #[serde(skip)]
    pub running: Vec<String>,
}

/// What only the text shows.
#[derive(Default)]
pub struct Context {
    pub now: Timestamp,
    /// " in namespace shop", or nothing.
    pub place: String,
    /// Whether one pod or workload was asked about.
    pub is_named: bool,
    pub pods_seen: usize,
    /// Pending, with nothing wrong so far.
    pub pods_starting: usize,
    /// The phase and class of each claim that a finding names.
    pub claims: BTreeMap<Name, (String, Option<String>)>,
}

impl Answer {
    pub fn new(snapshot: &Snapshot, subjects: &[Subject], question: &Question) -> Self {
        let (cache, now) = (&snapshot.cache, snapshot.now);
        let records = cache.pods.records.iter();
        let seen = records
            .filter(|(namespace, name, pod)| question.covers_pod(cache, namespace, name, pod));
        let mut context = Context {
            now,
            place: question.place(),
            is_named: question.target.is_some(),
            pods_seen: seen.count(),
            ..Context::default()
        };
        let mut gaps = BTreeSet::new();
        let mut pods = Vec::new();
        let mut recovered = 0;
        for Subject {
            pod,
            workload,
            policy,
            history,
        } in subjects
        {
            // The operator may have seen an Event or a log that is gone by now.
            let previous = stored::on_pod(pod, policy);
            let diagnosis =
                diagnose::diagnose(&cache.evidence(pod, &previous, history), policy, now);
            gaps.extend(diagnosis.incomplete);
            let mut findings = shown(&diagnosis.findings, policy, now);
            if !context.is_named {
                recovered += findings.extract_if(.., |finding| finding.recovered).count();
            }
            if findings.is_empty() {
                let is_starting = diagnosis.findings.is_empty() && pod.status.phase == "Pending";
                context.pods_starting += usize::from(is_starting);
                continue;
            }
            for claim in findings.iter().filter_map(|finding| finding.claim.as_ref()) {
                let facts = cache.storage.claims.get(pod.namespace(), claim);
                let state = facts.map(|facts| (facts.phase.clone(), facts.class.clone()));
                context
                    .claims
                    .extend(state.map(|state| (Name::new(pod.namespace(), claim), state)));
            }
            let running = pod
                .status
                .containers()
                .filter(|status| status.state.running.is_some());
            pods.push(Entry {
                namespace: pod.namespace().to_owned(),
                name: pod.name().to_owned(),
                node: pod.spec.node_name.clone(),
                workload: workload.clone(),
                findings,
                running: running.map(|status| status.name.clone()).collect(),
            });
        }
        let incomplete = snapshot.incomplete.iter().cloned().chain(gaps).collect();
        Self {
            pods,
            workloads: podless_workloads(snapshot, question),
            recovered,
            incomplete,
            context,
        }
    }

    pub fn has_trouble(&self) -> bool {
        let mut findings = self
            .pods
            .iter()
            .chain(&self.workloads)
            .flat_map(|entry| &entry.findings);
        findings.any(|finding| !finding.recovered && finding.symptom != Some(Symptom::Waiting))
    }
}

fn shown(findings: &[Finding], policy: &Policy, now: Timestamp) -> Vec<Finding> {
    let heeded = findings
        .iter()
        .filter(|finding| !policy.ignores(finding, now));
    heeded
        .map(|finding| Finding {
            // A dump without timestamps has no clock.
            since: finding.since.filter(|_| now != Timestamp::UNIX_EPOCH),
            ..policy.disclose(finding, EvidenceLevel::Reports)
        })
        .collect()
}

fn podless_workloads(snapshot: &Snapshot, question: &Question) -> Vec<Entry> {
    // A Deployment repeats its ReplicaSet's refusal.
    let mut by_workload = BTreeMap::new();
    for (key @ (namespace, controller), record) in &snapshot.controllers {
        let names = || vec![controller.clone(), record.workload.clone()];
        if !question.covers(namespace, &record.pod_labels, names) {
            continue;
        }
        let policy = &question.policy_for(snapshot, namespace, &record.pod_labels);
        let failure = snapshot.creation_failure(key, policy);
        let findings = shown(failure.as_slice(), policy, snapshot.now);
        if !findings.is_empty() {
            let entry = Entry {
                namespace: namespace.clone(),
                name: controller.name.to_string(),
                node: None,
                workload: record.workload.clone(),
                findings,
                running: Vec::new(),
            };
            by_workload.insert((namespace, &record.workload), entry);
        }
    }
    by_workload.into_values().collect()
}
