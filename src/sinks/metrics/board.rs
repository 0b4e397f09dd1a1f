//! The current findings and the crash counts, by namespace, with a cap on distinct label sets.

use std::{
    collections::{BTreeMap, HashMap, HashSet},
    sync::Arc,
};

use jiff::{SignedDuration, Timestamp};

use crate::{
    api::{Finding, Labels, Reason, Symptom, Workload},
    model::after,
};

/// Combinations of workload, container and reason in one namespace; also the number of its claims.
pub const MAX_TOPICS_PER_NAMESPACE: usize = 500;
pub const OTHER: &str = "_other";
/// How long a deleted workload's counts stay, so that a short-lived crash is scraped.
const LINGER: SignedDuration = SignedDuration::from_hours(1);

/// The labels that all series about one fault share.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) struct SeriesLabels {
    pub workload: Workload,
    pub container: String,
    pub reason: Reason,
    pub ignored: bool,
}

/// A finding, as far as metrics show it.
pub struct Trouble<'a> {
    pub finding: &'a Finding,
    pub ignored: bool,
}

#[derive(Debug, PartialEq)]
pub struct PodLine {
    pub labels: Labels,
    pub(super) findings: Vec<(Arc<SeriesLabels>, Symptom, Option<Timestamp>)>,
}

impl PodLine {
    pub fn shows(&self, wanted: impl Fn(Symptom) -> bool) -> bool {
        self.findings.iter().any(|(_, symptom, _)| wanted(*symptom))
    }
}

#[derive(Debug)]
pub(super) struct Count {
    pub total: u64,
    pub last: Timestamp,
    /// When the workload last had a pod.
    alive_at: Timestamp,
}

#[derive(Debug, Default)]
pub(super) struct Namespace {
    topics: HashSet<Arc<SeriesLabels>>,
    /// By UID.
    pub pods: HashMap<String, PodLine>,
    /// The reason of each stuck claim, and whether it is ignored.
    pub claims: BTreeMap<Arc<str>, (Reason, bool)>,
    pub crashes: HashMap<Arc<SeriesLabels>, Count>,
    pub disruptions: HashMap<Arc<SeriesLabels>, Count>,
}

impl Namespace {
    fn topic(&mut self, workload: &Workload, trouble: &Trouble<'_>) -> Arc<SeriesLabels> {
        let mut topic = SeriesLabels {
            workload: workload.clone(),
            container: trouble.finding.container.clone().unwrap_or_default(),
            reason: trouble.finding.reason.clone(),
            ignored: trouble.ignored,
        };
        if !self.topics.contains(&topic) && self.topics.len() >= MAX_TOPICS_PER_NAMESPACE {
            topic.workload = Workload::new(OTHER, OTHER);
            topic.container = OTHER.to_owned();
            if matches!(topic.reason, Reason::Custom(_)) {
                topic.reason = OTHER.into();
            }
        }
        let topic = self
            .topics
            .get(&topic)
            .cloned()
            .unwrap_or_else(|| Arc::new(topic));
        self.topics.insert(Arc::clone(&topic));
        topic
    }
}

#[derive(Debug, Default)]
pub struct FindingStore {
    pub(super) namespaces: BTreeMap<Arc<str>, Namespace>,
}

impl FindingStore {
    /// Replaces a pod's findings. Returns whether they changed.
    pub fn set_pod(
        &mut self,
        namespace: &Arc<str>,
        uid: &str,
        labels: Labels,
        workload: &Workload,
        troubles: &[Trouble<'_>],
    ) -> bool {
        if troubles.is_empty() {
            let board = self.namespaces.get_mut(namespace);
            return board.and_then(|board| board.pods.remove(uid)).is_some();
        }
        let board = self.namespaces.entry(Arc::clone(namespace)).or_default();
        let findings = troubles.iter().filter_map(|trouble| {
            let finding = trouble.finding;
            Some((
                board.topic(workload, trouble),
                finding.symptom?,
                finding.since,
            ))
        });
        let line = PodLine {
            labels,
            findings: findings.collect(),
        };
        let is_new = board.pods.get(uid) != Some(&line);
        board.pods.insert(uid.to_owned(), line);
        is_new
    }

    pub fn set_claim(
        &mut self,
        namespace: &Arc<str>,
        name: &Arc<str>,
        trouble: Option<Trouble<'_>>,
    ) {
        if let Some(Trouble { finding, ignored }) = trouble {
            let board = self.namespaces.entry(Arc::clone(namespace)).or_default();
            board
                .claims
                .insert(Arc::clone(name), (finding.reason.clone(), ignored));
        } else if let Some(board) = self.namespaces.get_mut(namespace) {
            board.claims.remove(name);
        }
    }

    /// Counts crashes or disruptions. With `times` 0 it only starts their series.
    pub fn count(
        &mut self,
        namespace: &Arc<str>,
        workload: &Workload,
        trouble: &Trouble<'_>,
        times: u32,
        at: Timestamp,
        now: Timestamp,
    ) {
        let board = self.namespaces.entry(Arc::clone(namespace)).or_default();
        let topic = board.topic(workload, trouble);
        let counts = match trouble.finding.reason {
            Reason::Evicted | Reason::NodeLost => &mut board.disruptions,
            _ => &mut board.crashes,
        };
        let count = counts.entry(topic).or_insert(Count {
            total: 0,
            last: at,
            alive_at: now,
        });
        count.total += u64::from(times);
        count.last = count.last.max(at);
        count.alive_at = now;
    }

    pub fn pods_in(&self, namespace: &str) -> impl Iterator<Item = &PodLine> {
        self.namespaces
            .get(namespace)
            .into_iter()
            .flat_map(|board| board.pods.values())
    }

    /// Drops the counts of workloads that have had no pod for an hour, and frees their places.
    pub fn sweep(&mut self, workloads_in: impl Fn(&str) -> HashSet<Workload>, now: Timestamp) {
        self.namespaces.retain(|namespace, board| {
            let alive = workloads_in(namespace);
            for counts in [&mut board.crashes, &mut board.disruptions] {
                counts.retain(|topic, count| {
                    if alive.contains(&topic.workload) {
                        count.alive_at = now;
                    }
                    now < after(count.alive_at, LINGER)
                });
            }
            board.topics.retain(|topic| Arc::strong_count(topic) > 1);
            !board.topics.is_empty() || !board.claims.is_empty()
        });
    }
}
