//! The pods that an answer needs diagnosed, and what their logs said.

use std::{collections::BTreeSet, sync::Arc};

use jiff::Timestamp;

use super::question::Question;
use crate::{
    api::Workload,
    cache::{Cache, ObjectKey},
    diagnose::{
        self, PodView,
        crash::{self, History, LogDiagnosis},
        readiness::{self, LiveLog},
        stored,
    },
    model::{Container, LogGap, Pod, Termination},
    policy::Policy,
};

/// A pod that may be in trouble, and what its logs said.
pub struct AskedPod {
    pub pod: Arc<Pod>,
    pub workload: Workload,
    pub policy: Policy,
    pub history: History,
    /// Whether it is here only because what was asked about depends on it.
    pub is_context: bool,
}

impl AskedPod {
    pub fn all(cache: &Cache, question: &Question) -> Vec<Self> {
        let keys = BTreeSet::from_iter(cache.pods.tracked_keys());
        let asked = keys.into_iter().filter(|key| {
            let record = cache.pods.records.get(&key.namespace, &key.name);
            record.is_some_and(|it| question.covers_pod(cache, &key.namespace, &key.name, it))
        });
        asked
            .filter_map(|key| Self::new(cache, key, question, false))
            .collect()
    }

    /// Those of `wanted` that may be in trouble and aren't `known` yet.
    pub fn context(
        cache: &Cache,
        mut wanted: BTreeSet<ObjectKey>,
        known: &[Self],
        question: &Question,
    ) -> Vec<Self> {
        for known in known {
            wanted.remove(&ObjectKey::of_pod(&known.pod));
        }
        wanted
            .iter()
            .filter_map(|key| Self::new(cache, key, question, true))
            .collect()
    }

    fn new(cache: &Cache, key: &ObjectKey, question: &Question, is_context: bool) -> Option<Self> {
        let tracked = cache.pods.tracked(key).filter(|it| !it.is_gone)?;
        let record = cache.pods.records.get(&key.namespace, &key.name)?;
        Some(Self {
            pod: Arc::clone(&tracked.pod),
            workload: cache.workload(&key.namespace, &record.origin),
            policy: policy_of(&tracked.pod, cache, question),
            history: History::default(),
            is_context,
        })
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
                && (question.is_named() || !crash::has_recovered(termination, history, policy, now))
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
    if let Some(window) = diagnose::workload::failure_window(cache, pod, question.is_named()) {
        policy.restart_window = policy.restart_window.max(window);
    }
    policy
}
