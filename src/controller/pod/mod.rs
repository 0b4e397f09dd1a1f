//! Reconciles one pod: reads its logs, plans, and applies the plan.

mod live_logs;
mod log_reads;
mod plan;
mod readings;
#[cfg(test)]
mod simulation;
mod state;

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use jiff::{SignedDuration, Timestamp};
use kube::{Api, api::ListParams};
use live_logs::SharedLog;
use parking_lot::{Mutex, RwLock};
use plan::{PodInputs, PodPlan};
use readings::SharedReadings;
use state::PodState;
use tokio::time::Instant;

use super::{
    changes::ChangeFinder,
    handover::Kept,
    log_reader::LogReader,
    queue::{Outcome, Queue, ReconcileKey},
    readiness::Readiness,
    reports::PendingReports,
};
use crate::{
    api::annotations::REASON,
    cache::{Cache, Kind, Latest, ObjectKey, TrackedPod},
    diagnose::{self, PodView},
    findings::{FindingStore, ObjectFindings, counting::Count},
    model::{Claim, LogGap, Pod, after, earliest, workload::Origin},
    policy::Policy,
    sinks::{self, Failed, Write, Writer, Written, metrics::Metrics},
};

/// A pod that restarts faster than its log is read gets its diagnosis after this many tries.
const MAX_READ_ROUNDS: usize = 3;
/// In case no finishing read wakes a pod that waits for its node.
const BUSY_NODE_RECHECK: SignedDuration = SignedDuration::from_secs(10);

#[derive(Default)]
pub struct PodStates {
    /// A reconcile takes its pod's state out, and nothing else reads it.
    by_pod: HashMap<ObjectKey, Box<PodState>>,
    /// Pods whose Events were deleted for their text, and are to be made anew.
    pub scrubbed: HashSet<ObjectKey>,
    /// By revision and container. The pods that use one keep it alive.
    live_logs: Latest<SharedLog>,
    readings: SharedReadings,
}

impl PodStates {
    /// Takes the cluster as it stands: crashes so far are diagnosed and reported, but not counted.
    pub fn taken_over(cache: &Cache, mut kept: HashMap<ObjectKey, Kept>, now: Timestamp) -> Self {
        let states = cache.pods.all_tracked().map(|(key, tracked)| {
            let policy = cache.policy_of(&tracked.pod);
            (
                key.clone(),
                PodState::taken_over(&tracked, kept.remove(key), &policy, now),
            )
        });
        Self {
            by_pod: states.collect(),
            ..Self::default()
        }
    }
}

pub struct PodReconciler<'a> {
    pub states: &'a Mutex<PodStates>,
    pub cache: &'a RwLock<Cache>,
    pub findings: &'a RwLock<FindingStore>,
    pub reports: &'a Mutex<PendingReports>,
    pub logs: &'a LogReader,
    pub writer: &'a Writer,
    pub metrics: &'a Metrics,
    pub readiness: &'a Readiness,
    pub queue: &'a Queue,
    pub changes: &'a ChangeFinder<'a>,
}

impl PodReconciler<'_> {
    pub async fn reconcile(&self, key: &ObjectKey, queued_at: Instant) -> Outcome {
        let began = Timestamp::now();
        self.refetch(key, began).await?;
        let (known, was_scrubbed) = {
            let mut states = self.states.lock();
            (states.by_pod.remove(key), states.scrubbed.remove(key))
        };
        let Some((mut tracked, mut policy)) = self.look_up(key) else {
            return Ok(self.cache.read().promotes_at(key).filter(|at| *at > began));
        };
        let mut state =
            known.unwrap_or_else(|| PodState::new(&tracked.pod, tracked.past.as_deref(), &policy));
        if was_scrubbed {
            state.events.forget();
        }
        for _ in 0..MAX_READ_ROUNDS {
            let has_read = match self.read_logs(key, &tracked, &mut state, &policy).await {
                Some(0) => {
                    self.read_live_logs(key, &tracked, &mut state, &policy)
                        .await
                }
                read => read.map(|_| true),
            };
            match has_read {
                Some(false) => break,
                // The pod and its policy may have changed meanwhile.
                Some(true) => (tracked, policy) = self.look_up(key).unwrap_or((tracked, policy)),
                None => {
                    self.states.lock().by_pod.insert(key.clone(), state);
                    return Ok(Some(after(Timestamp::now(), BUSY_NODE_RECHECK)));
                }
            }
        }

        self.find_changes(key, &tracked, &mut state, &policy).await;
        let was_refused = state.annotations.is_refused();
        let plan = self.plan(key, &tracked, &mut state, &policy);
        let is_well = plan.findings.findings.is_empty();
        let outcome = self.apply(key, &mut state, plan, queued_at).await;
        // Until then, a pod that only isn't Ready yet needs no detail.
        let promotes_at = self.cache.read().promotes_at(key).filter(|at| *at > began);
        let is_idle =
            |due: &Option<_>| due.is_none() || promotes_at.is_some() && promotes_at <= *due;
        let is_over = tracked.is_gone
            || is_well && outcome.as_ref().is_ok_and(is_idle) && !state.events.owes_recovered;
        let is_released = is_over && {
            let mut cache = self.cache.write();
            let current = cache.pods.tracked(key);
            current.is_some_and(|it| it.pod == tracked.pod) && cache.release(key)
        };
        let is_refused = !is_released && state.annotations.is_refused();
        (self.metrics.health.annotations_refused)
            .add(i64::from(is_refused) - i64::from(was_refused));
        if is_released {
            return Ok(promotes_at);
        }
        let mut states = self.states.lock();
        states.readings.share(&key.namespace, &mut state);
        states.by_pod.insert(key.clone(), state);
        outcome
    }

    fn look_up(&self, key: &ObjectKey) -> Option<(TrackedPod, Arc<Policy>)> {
        let cache = self.cache.read();
        let tracked = cache.pods.tracked(key)?;
        let policy = cache.policy_of(&tracked.pod);
        Some((tracked, policy))
    }

    /// Fetches a pod that is late to be Ready, or a compacted one whose policy has come to look
    /// further back.
    async fn refetch(&self, key: &ObjectKey, now: Timestamp) -> Result<(), Failed> {
        if !self.cache.read().wants_detail(key, now) {
            return Ok(());
        }
        // A list of one spares us the permission to get pods.
        let by_name = ListParams::default().fields(&format!("metadata.name={}", key.name));
        let pods = Api::<Pod>::namespaced(self.logs.client.clone(), &key.namespace);
        let listed = sinks::send(pods.list(&by_name)).await;
        let listed = listed.map_err(|error| self.writer.warnings.failed("list", "pods", &error))?;
        for pod in listed.iter().flatten() {
            self.cache.write().refetch(pod, now);
        }
        Ok(())
    }

    /// Returns how many logs were due; `None` while the node is too busy for them.
    async fn read_logs(
        &self,
        key: &ObjectKey,
        tracked: &TrackedPod,
        state: &mut PodState,
        policy: &Arc<Policy>,
    ) -> Option<usize> {
        let pod = tracked.alive();
        pod.terminations().for_each(|it| state.history.observe(&it));
        let now = Timestamp::now();
        let due = (state.log_reads).due(pod, &state.history, &state.counter, policy, now);
        let can_read = !due.is_empty() && policy.read_logs && !tracked.is_gone;
        let turn = match pod.spec.node_name.as_ref().filter(|_| can_read) {
            Some(node) => Some(self.logs.turn(node, key, self.queue)?),
            None => None,
        };
        let mut logs = Vec::new();
        for termination in &due {
            logs.push(match &turn {
                Some(turn) => turn.read(termination).await,
                None if policy.read_logs => Err(LogGap::Gone),
                None => Err(LogGap::Off),
            });
        }
        drop(turn);
        let gaps = Vec::from_iter(logs.iter().map(|log| log.as_ref().err().copied()));
        state.log_reads.finish(
            &gaps,
            if due.is_empty() {
                now
            } else {
                Timestamp::now()
            },
        );

        // Another pod may have taken the name, and answered in this one's place.
        let current = self.cache.read().pods.key(&key.namespace, &key.name);
        let is_replaced = current.is_some_and(|current| current != *key);
        for (termination, log) in due.iter().zip(logs) {
            let log = log.and_then(|log| (!is_replaced).then_some(log).ok_or(LogGap::Gone));
            let current = log.as_ref().ok().filter(|log| !log.is_previous);
            let began = current.map(|log| log.first_line_at.unwrap_or_else(Timestamp::now));
            let text = log.map(|log| log.text);
            let diagnosis = (self
                .logs
                .classifiers
                .classify(pod, termination, text, policy))
            .await;
            state.log_reads.record(termination, &diagnosis, began);
            state.history.record(termination.name(), diagnosis);
        }
        Some(due.len())
    }

    /// Comes before the plan, so that the first annotation has the change.
    async fn find_changes(
        &self,
        key: &ObjectKey,
        tracked: &TrackedPod,
        state: &mut PodState,
        policy: &Policy,
    ) {
        let pod = &*tracked.pod;
        if tracked.is_gone || pod.is_terminating() || pod.metadata.owner_references.is_none() {
            return;
        }
        let (workload, findings) = {
            let (cache, store) = (self.cache.read(), self.findings.read());
            let previous = state.inherited.clone().unwrap_or_else(|| store.own(key));
            let view = PodView::of(&cache, pod, &previous, &state.history);
            let diagnosis = diagnose::diagnose(&view, policy, Timestamp::now());
            (
                cache.workload(&key.namespace, &Origin::of(pod)),
                diagnosis.findings,
            )
        };
        let place = (&key.namespace, &workload);
        self.changes
            .update(&mut state.regressions, place, Some(pod), &findings)
            .await;
    }

    fn plan(
        &self,
        key: &ObjectKey,
        tracked: &TrackedPod,
        state: &mut PodState,
        policy: &Policy,
    ) -> PodPlan {
        let (findings, reports) = (self.findings.read(), self.reports.lock());
        let keeps_reports = !self.readiness.is_unavailable(sinks::reports::RESOURCE);
        let inputs = PodInputs {
            cache: &self.cache.read(),
            tracked,
            previous: &findings.own(key),
            attributions: findings.attributions(key),
            policy,
            reports: keeps_reports.then_some(&reports),
        };
        plan::plan(state, &inputs, Timestamp::now())
    }

    async fn apply(
        &self,
        key: &ObjectKey,
        state: &mut PodState,
        plan: PodPlan,
        queued_at: Instant,
    ) -> Outcome {
        let (namespace, workload) = (&key.namespace, &plan.findings.workload);
        for count in plan.counts {
            match count {
                Count::Metric { finding, times, at } => {
                    let mut totals = self.metrics.crashes.lock();
                    totals.add(namespace, workload, &finding, times, at, Timestamp::now());
                }
                Count::Report { name, update } => {
                    self.reports.lock().add(namespace, name, *update);
                    self.queue
                        .push(ReconcileKey::Reports(Arc::clone(namespace)));
                }
            }
        }
        self.store(key, plan.findings);
        // A webhook that refuses the patch must not cost the Event too.
        let mut outcome = Ok(plan.recheck_at);
        for write in plan.writes {
            let written = self.writer.apply(namespace, &write).await;
            if let (Write::Annotations(patch), Ok(Written::PodVersion(_))) = (&write, &written)
                && let Some(reason) = patch.annotations().get(REASON)
            {
                (self.metrics.health.diagnosis_seconds).observe(queued_at.elapsed().as_secs_f64());
                tracing::info!(
                    namespace = &**namespace,
                    pod = &*key.name,
                    reason,
                    "annotated"
                );
            }
            let next = written.map(|written| plan::confirm(state, write, written));
            outcome = outcome.and_then(|earlier| Ok(earliest([earlier, next?])));
        }
        outcome
    }

    /// Wakes what rests on the pod's findings, if it could tell the old from the new.
    fn store(&self, key: &ObjectKey, new: ObjectFindings) {
        let mut store = self.findings.write();
        let old = store
            .share(key, new)
            .map(|old| old.findings)
            .unwrap_or_default();
        let new = store.of(key);
        let mut pairs = old.iter().zip(new);
        if old.len() == new.len() && pairs.all(|(a, b)| a.same_fault(b) && a.symptom == b.symptom) {
            return;
        }
        for claim in old.iter().chain(new).filter_map(|it| it.claim.as_deref()) {
            let claim = ObjectKey::new(Claim::KIND, &key.namespace, claim);
            self.queue.push(ReconcileKey::Object(claim));
        }
        self.queue.push_policy_status(&key.namespace);
        self.queue.push_incidents();
    }
}
