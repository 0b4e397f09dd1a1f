//! What the watches, the workers and the HTTP endpoints share.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
    time::Duration,
};

use jiff::Timestamp;
use kube::Client;
use parking_lot::{Mutex, RwLock};
use tokio::{sync::mpsc, time::Instant};

use super::{
    Settings,
    case::PodState,
    claim::Claims,
    classifiers::Classifiers,
    handover::Handover,
    images::Images,
    installs::Installs,
    log_reads::Nodes,
    queue::{Queue, ReconcileKey},
    readiness::Readiness,
    reports::PendingReports,
    standby,
};
use crate::{
    api::{Annotations, Labels},
    cache::{Cache, Change, PodKey},
    policy::{Policy, PolicySet},
    sinks::{events::Sender, metrics::Metrics, reports::ReportCache},
    source::errors::explain_error,
};

/// A rollout changes the pod counts many times a second; the status follows this much later.
const STATUS_DELAY: Duration = Duration::from_secs(5);
/// Lets writes that began under the old policy land before their Events are looked for.
const SCRUB_DELAY: Duration = Duration::from_secs(2);
const WARNING_INTERVAL: Duration = Duration::from_secs(60);

pub struct Context {
    pub settings: Settings,
    pub client: Client,
    pub events: Sender,
    pub metrics: Metrics,
    pub readiness: Readiness,
    pub queue: Queue,
    pub classifiers: Classifiers,
    pub cache: Arc<RwLock<Cache>>,
    pub policies: Arc<RwLock<PolicySet>>,
    pub catalog: Arc<RwLock<ReportCache>>,
    pub images: Arc<Mutex<Images>>,
    pub memory: Mutex<LeaderState>,
    pub installs: Mutex<Installs>,
    /// Empty on the leader.
    pub handover: Mutex<Handover>,
    pub standby_reads: mpsc::Sender<PodKey>,
    warned_at: Mutex<HashMap<&'static str, Instant>>,
}

/// What only the leader knows. All of it can be rebuilt from the cluster.
#[derive(Default)]
pub struct LeaderState {
    /// A worker takes its pod's case out while it works.
    pub cases: HashMap<PodKey, Box<PodState>>,
    /// Pods whose Events were deleted for their text, and are to be made anew.
    pub scrubbed: HashSet<PodKey>,
    /// The annotations that the confinement refused, which are not tried again.
    pub refused: HashMap<PodKey, Annotations>,
    pub claims: Claims,
    pub nodes: Nodes,
    pub outbox: PendingReports,
}

/// Work that failed, and is retried after a back-off.
pub struct Failed;

/// When a piece of work wants to run again, if time alone can change its result.
pub type Outcome = Result<Option<Timestamp>, Failed>;

pub fn earliest(times: impl IntoIterator<Item = Option<Timestamp>>) -> Option<Timestamp> {
    times.into_iter().flatten().min()
}

impl Context {
    pub fn new(
        mut settings: Settings,
        client: Client,
        metrics: Metrics,
        install: String,
        standby_reads: mpsc::Sender<PodKey>,
    ) -> Self {
        let mut cache = Cache::default();
        cache.has_every_pod = settings.namespaces.is_empty();
        cache.pods.excluded_namespaces = settings.excluded_namespaces.iter().cloned().collect();
        let policies = PolicySet::new(settings.default_policy.take(), settings.max_evidence);
        cache.pods.compacted.usual_horizon = Some(policies.horizon(None));
        Self {
            events: Sender {
                client: client.clone(),
                instance: settings.instance.clone(),
                install,
            },
            readiness: Readiness::new(metrics.health.watch_synced.clone()),
            queue: Queue::new(metrics.health.queue_depth.clone()),
            cache: Arc::new(RwLock::new(cache)),
            policies: Arc::new(RwLock::new(policies)),
            classifiers: Classifiers::default(),
            catalog: Arc::default(),
            images: Arc::default(),
            memory: Mutex::default(),
            installs: Mutex::default(),
            handover: Mutex::default(),
            standby_reads,
            warned_at: Mutex::default(),
            settings,
            client,
            metrics,
        }
    }

    pub fn policy(&self, namespace: &str, labels: &Labels) -> Arc<Policy> {
        self.policies.read().resolve(namespace, labels)
    }

    /// Queues the work that a change calls for.
    pub fn on_change(&self, change: Change) {
        if let Change::Policy(namespace) = &change {
            let horizon = self.policies.read().horizon(Some(namespace));
            let compacted = &mut self.cache.write().pods.compacted;
            compacted.set_horizon(namespace, horizon);
        }
        if !self.queue.is_open() {
            if let Change::Pod(key) = change {
                standby::on_pod_change(self, &key);
            }
            return;
        }
        match change {
            Change::Pod(key) => self.queue.push(ReconcileKey::Pod(key)),
            Change::Claim(name) => self.queue.push(ReconcileKey::Claim(name)),
            Change::Report(namespace) => self.queue.push(ReconcileKey::Reports(namespace)),
            Change::ReportsListed => self.queue_diagnoses(|_| true),
            Change::Census(namespace) => {
                if self
                    .policies
                    .read()
                    .in_namespace(&namespace)
                    .next()
                    .is_some()
                {
                    self.queue
                        .push_after(ReconcileKey::PolicyStatus(namespace), STATUS_DELAY);
                }
            }
            Change::Policy(namespace) => {
                self.queue
                    .push(ReconcileKey::PolicyStatus(Arc::clone(&namespace)));
                self.queue_diagnoses(|other| other == &*namespace);
                self.queue
                    .push(ReconcileKey::Reports(Arc::clone(&namespace)));
                self.queue
                    .push_after(ReconcileKey::ScrubEvents(Some(namespace)), SCRUB_DELAY);
            }
        }
    }

    /// Queues every pod and claim that may be in trouble, in the namespaces that are `wanted`.
    pub fn queue_diagnoses(&self, wanted: impl Fn(&str) -> bool) {
        let cache = self.cache.read();
        let all_tracked = cache.pods.all_tracked().map(|(key, _)| key.clone());
        let pods = all_tracked
            .chain(cache.pods.wanted_back())
            .map(ReconcileKey::Pod);
        let claims = cache
            .unsettled_claims()
            .into_iter()
            .map(ReconcileKey::Claim);
        for work in pods.chain(claims).filter(|work| wanted(work.namespace())) {
            self.queue.push(work);
        }
    }

    pub fn stand_by(&self) {
        self.queue.close();
        self.metrics.health.leader.set(0);
        *self.memory.lock() = LeaderState::default();
        *self.metrics.board.lock() = Default::default();
        self.metrics.health.annotations_refused.set(0);
        let all_tracked = Vec::from_iter(
            self.cache
                .read()
                .pods
                .all_tracked()
                .map(|(key, _)| key.clone()),
        );
        for key in all_tracked {
            standby::on_pod_change(self, &key);
        }
    }

    /// Notes what the confinement refused for a pod, or with `None` that it no longer matters.
    pub fn set_refused(&self, pod: &PodKey, annotations: Option<Annotations>) {
        let refused = &mut self.memory.lock().refused;
        match annotations {
            Some(annotations) => refused.insert(pod.clone(), annotations),
            None => refused.remove(pod),
        };
        let count = refused.len().try_into().unwrap_or(i64::MAX);
        self.metrics.health.annotations_refused.set(count);
    }

    /// Counts a failed request, and logs it unless a like one was logged in the last minute.
    pub fn failed(&self, verb: &str, resource: &'static str, error: &kube::Error) -> Failed {
        self.metrics
            .health
            .errors
            .with_label_values(&[resource])
            .inc();
        // A webhook's refusal can quote our patch, and so a log.
        let message =
            || crate::logs::Redactor::default().line(&explain_error(error, verb, resource), 600);
        self.warn_rarely(resource, message);
        Failed
    }

    pub fn warn_rarely(&self, topic: &'static str, message: impl FnOnce() -> String) {
        let now = Instant::now();
        let mut warned_at = self.warned_at.lock();
        if warned_at
            .get(topic)
            .is_none_or(|last| now - *last >= WARNING_INTERVAL)
        {
            warned_at.insert(topic, now);
            tracing::warn!("{}", message());
        }
    }
}
