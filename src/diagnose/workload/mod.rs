//! What is wrong with a workload where no pod shows it.
//!
//! A Deployment speaks for its ReplicaSets and a CronJob for its Jobs, so each fault is told once.

mod job;
mod missing;
mod refusal;
mod refusal_words;
mod schedule;
#[cfg(test)]
mod tests;

use jiff::{SignedDuration, Timestamp};

pub use job::{failure_window, is_made_up_for};

use super::{
    Diagnosis,
    checks::{Check, CheckInputs, Checked},
    pending::Draft,
};
use crate::{
    api::{Finding, Symptom, Workload},
    cache::{Cache, ControllerDetail, ControllerRecord, Name, ObjectKey},
    findings::FindingStore,
    model::{EventRecord, after},
    policy::Policy,
};

pub static CHECK: Check = Check {
    candidates,
    diagnose,
    is_watched: true,
    is_explained: true,
};

/// One controller. Where its kind can't be listed, only its Events are known.
struct ControllerView<'a> {
    key: ObjectKey,
    record: Option<&'a ControllerRecord>,
    detail: Option<&'a ControllerDetail>,
    /// Oldest first.
    events: Vec<&'a EventRecord>,
}

/// One diagnosis under way.
struct WorkloadCheck<'a> {
    cache: &'a Cache,
    findings: &'a FindingStore,
    previous: &'a [Finding],
    own: &'a ControllerView<'a>,
    children: &'a [ControllerView<'a>],
    workload: &'a Workload,
    policy: &'a Policy,
    now: Timestamp,
    diagnosis: Diagnosis,
}

fn candidates(cache: &Cache, kind: &str) -> Vec<Name> {
    let troubled = cache.controllers().filter(|(_, it)| it.detail.is_some());
    let keys = troubled.map(|(key, _)| cache.parent(&key).unwrap_or(key));
    let keys = keys.filter(|key| key.kind == kind);
    let unseen = cache.events.objects(kind);
    let unseen = unseen.filter(|_| !cache.is_listed(kind));
    let others = unseen.chain(cache.reports.jobs().filter(|_| kind == "Job"));
    keys.map(|key| Name::new(&key.namespace, &key.name))
        .chain(others.map(|(namespace, name)| Name::new(namespace, name)))
        .collect()
}

fn diagnose(inputs: &CheckInputs<'_>, key: &ObjectKey) -> Option<Checked> {
    let (cache, namespace) = (inputs.cache, &*key.namespace);
    let record = cache.controller(key.kind, namespace, &key.name);
    if record.is_none()
        && let Some(checked) = job::diagnose_deleted(inputs, key)
    {
        return Some(checked);
    }
    if record.is_none() && cache.is_listed(key.kind) || cache.parent(key).is_some() {
        return None;
    }
    let own = ControllerView::of(cache, key.clone(), record);
    let children = cache.children(key).into_iter();
    let children = children.map(|(key, record)| ControllerView::of(cache, key, record));
    let children = Vec::from_iter(children);
    let labels = record.map(|it| it.pod_labels.clone()).unwrap_or_default();
    let policy = (inputs.policy_for)(namespace, &labels);
    let workload = record.map_or_else(|| own.name(), |it| it.workload.clone());
    let mut check = WorkloadCheck {
        cache,
        findings: inputs.findings,
        previous: inputs.previous(key),
        own: &own,
        children: &children,
        workload: &workload,
        policy: &policy,
        now: inputs.now,
        diagnosis: Diagnosis::default(),
    };
    // A refusal also explains the runs that it blocks.
    if !refusal::diagnose(&mut check) {
        missing::diagnose(&mut check);
        schedule::diagnose(&mut check);
    }
    job::diagnose(&mut check);
    Some(Checked {
        uid: record.map(|it| it.uid.to_string()).unwrap_or_default(),
        diagnosis: check.diagnosis,
        workload,
        labels,
        policy,
    })
}

impl<'a> ControllerView<'a> {
    fn of(cache: &'a Cache, key: ObjectKey, record: Option<&'a ControllerRecord>) -> Self {
        let uid = record.map_or("", |it| &it.uid);
        Self {
            events: cache.events.about(key.kind, &key.namespace, &key.name, uid),
            detail: record.and_then(|it| it.detail.as_deref()),
            key,
            record,
        }
    }

    fn name(&self) -> Workload {
        Workload::new(self.key.kind, &self.key.name)
    }

    /// When the newest of its pods that are tracked was made. One that is starting is tracked.
    fn newest_pod(&self, cache: &Cache) -> Option<Timestamp> {
        let created = cache.pods_of(&self.key).filter_map(|(name, _)| {
            let tracked = cache
                .pods
                .tracked(&cache.pods.key(&self.key.namespace, name)?)?;
            tracked.pod.created()
        });
        created.max()
    }
}

impl<'a> WorkloadCheck<'a> {
    fn family(&self) -> impl Iterator<Item = &'a ControllerView<'a>> + use<'a> {
        self.children.iter().chain([self.own])
    }

    /// Whether what began at `since` is still within `pending.after`, or within `least`.
    fn is_early(&mut self, since: Timestamp, least: SignedDuration) -> bool {
        let wait = self.policy.pending_after.max(least);
        !wait.is_zero() && self.diagnosis.is_before(self.now, after(since, wait))
    }

    fn report_pending(&mut self, draft: Draft, since: Option<Timestamp>, missing_pods: u32) {
        self.diagnosis.findings.push(Finding {
            symptom: Some(Symptom::Pending),
            since,
            missing_pods,
            ..draft.finish(self.policy)
        });
    }
}
