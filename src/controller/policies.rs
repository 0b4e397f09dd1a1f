//! Keeps the policies current, their status true, and the Events within what they allow.

use std::sync::Arc;

use jiff::Timestamp;
use parking_lot::Mutex;

use super::{
    context::{Context, Outcome, earliest},
    queue::ReconcileKey,
};
use crate::{
    api::{CrashPolicy, EvidenceLevel, Symptom},
    cache::{Change, Name, Store, name_of},
    logs,
    policy::{Compiled, Policy, PolicySet, StoredPolicy},
    sinks::policy_status::{self, PodCounts},
};

impl Store<CrashPolicy> for PolicySet {
    fn apply(&mut self, policy: CrashPolicy, changes: &mut Vec<Change>) {
        let (namespace, name) = name_of(&policy.metadata);
        let uid = policy.metadata.uid.clone().unwrap_or_default();
        let (generation, status) = (
            policy.metadata.generation,
            policy.status.unwrap_or_default(),
        );
        match self.get_mut(namespace, name) {
            Some(known) if (&known.uid, known.generation) == (&uid, generation) => {
                if known.status != status {
                    known.status = status;
                    changes.push(Change::Census(namespace.into()));
                }
            }
            _ => {
                let compiled = Compiled::new(&policy.spec);
                self.insert(
                    namespace,
                    name,
                    StoredPolicy {
                        uid,
                        generation,
                        compiled,
                        status,
                    },
                );
                changes.push(Change::Policy(namespace.into()));
            }
        }
    }

    fn delete(&mut self, policy: CrashPolicy, changes: &mut Vec<Change>) {
        let (namespace, name) = name_of(&policy.metadata);
        self.remove(namespace, name);
        changes.push(Change::Policy(namespace.into()));
    }

    fn prune(&mut self, exists: &dyn Fn(&str, &str) -> bool, changes: &mut Vec<Change>) {
        for gone in Name::missing(self.names(), exists) {
            self.remove(&gone.namespace, &gone.name);
            changes.push(Change::Policy(gone.namespace));
        }
    }
}

pub async fn update_statuses(context: &Context, namespace: &Arc<str>) -> Outcome {
    let now = Timestamp::now();
    let outdated: Vec<_> = (context.policies.read().in_namespace(namespace))
        .map(|(name, entry)| {
            (
                name,
                entry,
                policy_status::wanted(entry, count_pods(context, namespace, entry), now),
            )
        })
        .filter(|(_, entry, wanted)| entry.status != *wanted)
        .map(|(name, _, wanted)| (name.to_owned(), wanted))
        .collect();
    let mut outcome = Ok(());
    let mut recheck_at = None;
    for (name, mut status) in outdated {
        let access = context.access(namespace, status.writer.as_deref());
        if let Some(again) = access.recheck_at() {
            recheck_at = earliest([recheck_at, Some(again)]);
            continue;
        }
        status.writer = Some(context.events.install.clone());
        match policy_status::write(&context.client, namespace, &name, &status).await {
            Ok(()) => {
                if let Some(entry) = context.policies.write().get_mut(namespace, &name) {
                    entry.status = status;
                }
            }
            Err(error) => {
                outcome =
                    Err(context.failed("patch", "crashpolicies.crashlens.dev/status", &error));
            }
        }
    }
    outcome.map(|()| recheck_at)
}

fn count_pods(context: &Context, namespace: &str, entry: &StoredPolicy) -> PodCounts {
    let selector = &entry.compiled.selector;
    let mut counts = PodCounts::default();
    for (_, pod) in context.cache.read().pods.records.in_namespace(namespace) {
        counts.matched += u32::from(!pod.is_terminating && selector.matches(&pod.labels));
    }
    let board = context.metrics.board.lock();
    for pod in board
        .pods_in(namespace)
        .filter(|pod| selector.matches(&pod.labels))
    {
        counts.restarting += u32::from(pod.shows(Symptom::is_repeated));
        counts.pending += u32::from(pod.shows(|symptom| symptom == Symptom::Pending));
    }
    counts
}

/// Deletes the Events whose log text a policy no longer allows. Those of pods that are still in
/// trouble are then made anew.
pub async fn scrub_events(context: &Context, scope: Option<&str>) -> Outcome {
    let is_forbidden = |namespace: &str, pod: &str, redaction: &str, note: &str| {
        if context
            .settings
            .excluded_namespaces
            .iter()
            .any(|excluded| excluded == namespace)
        {
            return false;
        }
        let forbids = |policy: &Policy| {
            policy.evidence < EvidenceLevel::Everywhere
                || policy.redactor.clean(note) != note
                || !redaction.starts_with(logs::GENERATION)
        };
        let labels = context
            .cache
            .read()
            .pods
            .records
            .get(namespace, pod)
            .map(|pod| pod.labels.clone());
        match labels.map(|labels| context.policy(namespace, &labels)) {
            // A pattern can need more of the line than the note kept, so any new one counts.
            Some(policy) if policy.writes.events => {
                forbids(&policy) || policy.redaction_revision != redaction
            }
            Some(policy) => forbids(&policy),
            None => forbids(&context.policies.read().strictest(namespace)),
        }
    };
    let recheck_at = Mutex::new(None);
    let must_go =
        |namespace: &str, pod: &str, redaction: &str, note: &str, writer: Option<&str>| {
            is_forbidden(namespace, pod, redaction, note) && {
                let again = context.access(namespace, writer).recheck_at();
                let mut first = recheck_at.lock();
                *first = earliest([*first, again]);
                again.is_none()
            }
        };
    let on_deleted = |namespace: &str, pod: &str| {
        let key = context.cache.read().pods.key(namespace, pod);
        if let Some(key) = key {
            context.memory.lock().scrubbed.insert(key.clone());
            context.queue.push(ReconcileKey::Pod(key));
        }
    };
    let scrubbed = context.events.scrub(scope, must_go, on_deleted).await;
    scrubbed.map_err(|error| context.failed("list and delete", "events.events.k8s.io", &error))?;
    Ok(recheck_at.into_inner())
}
