//! Reads the logs that a pod's diagnosis needs, without letting one node hold up the rest.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use jiff::{SignedDuration, Timestamp};

use super::{case::PodState, context::Context, queue::ReconcileKey};
use crate::{
    api::Reason,
    cache::PodKey,
    diagnose::crash::{self},
    model::{LogGap, Pod, Termination, after},
    policy::Policy,
    source::{Log, read_instance},
};

const READS_PER_NODE: usize = 4;
/// After this many failures in a row a node isn't asked for a while, since each costs a deadline.
const FAILURES_BEFORE_REST: u32 = 4;
const NODE_REST: SignedDuration = SignedDuration::from_secs(30);
const RETRY_DELAYS: [SignedDuration; 3] = [
    SignedDuration::from_secs(5),
    SignedDuration::from_secs(35),
    SignedDuration::from_secs(120),
];

#[derive(Default)]
pub struct Nodes {
    by_name: HashMap<String, Node>,
}

#[derive(Default)]
struct Node {
    reading: usize,
    /// Pods that wait here hold no worker.
    waiting: VecDeque<PodKey>,
    failures: u32,
    rests_until: Option<Timestamp>,
}

/// One of a node's places for reading.
struct Turn<'a> {
    context: &'a Context,
    node: &'a str,
}

impl<'a> Turn<'a> {
    /// `None` when the node is busy; the pod is queued again when a place is free.
    fn take(context: &'a Context, node: &'a str, pod: &PodKey) -> Option<Self> {
        let mut memory = context.memory.lock();
        let state = memory.nodes.by_name.entry(node.to_owned()).or_default();
        let place = state.waiting.iter().position(|waiting| waiting == pod);
        if state.reading >= READS_PER_NODE {
            state.waiting.extend(place.is_none().then(|| pod.clone()));
            return None;
        }
        place.map(|place| state.waiting.remove(place));
        state.reading += 1;
        Some(Self { context, node })
    }

    async fn read(&self, termination: &Termination<'_>) -> Result<Log, LogGap> {
        let now = Timestamp::now();
        if self.with_state(|state| state.rests_until.is_some_and(|until| now < until)) == Some(true)
        {
            return Err(LogGap::Unreachable);
        }
        let log = read_instance(&self.context.client, termination).await;
        let result = match log {
            Ok(_) => "ok",
            Err(LogGap::Forbidden) => {
                self.context.warn_rarely("pods/log", || {
                    "missing permission to get pods/log, so causes are not read from logs; grant \
                     it as deploy/ does (kubectl apply -f deploy/)"
                        .to_owned()
                });
                "forbidden"
            }
            Err(LogGap::Unreachable) => "error",
            Err(_) => "gone",
        };
        self.context
            .metrics
            .health
            .log_reads
            .with_label_values(&[result])
            .inc();
        self.with_state(|state| {
            state.failures = if result == "error" {
                state.failures + 1
            } else {
                0
            };
            if state.failures >= FAILURES_BEFORE_REST {
                state.rests_until = Some(after(Timestamp::now(), NODE_REST));
            }
        });
        log
    }

    fn with_state<T>(&self, work: impl FnOnce(&mut Node) -> T) -> Option<T> {
        self.context
            .memory
            .lock()
            .nodes
            .by_name
            .get_mut(self.node)
            .map(work)
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        let nodes = &mut self.context.memory.lock().nodes.by_name;
        let Some(state) = nodes.get_mut(self.node) else {
            return;
        };
        state.reading = state.reading.saturating_sub(1);
        // A woken pod may have gone and take no turn, so every free place wakes one.
        let woken = READS_PER_NODE
            .saturating_sub(state.reading)
            .min(state.waiting.len());
        state
            .waiting
            .drain(..woken)
            .for_each(|pod| self.context.queue.push(ReconcileKey::Pod(pod)));
        let now = Timestamp::now();
        nodes.retain(|_, state| {
            let is_tracked = state
                .rests_until
                .map_or(state.failures > 0, |until| now < until);
            state.reading > 0 || !state.waiting.is_empty() || is_tracked
        });
    }
}

/// A current log that named no cause, and that the next instance may have written: the kubelet can
/// restart a container within a second, and the status says so only later.
#[derive(Debug)]
pub struct UnverifiedLogRead {
    container: String,
    instance: String,
    /// The first line's time, or that of the read where there was no line.
    began: Timestamp,
}

impl UnverifiedLogRead {
    fn is_confirmed_by(&self, termination: &Termination<'_>) -> bool {
        (self.container.as_str(), &self.instance) == (termination.name(), &termination.instance())
            && termination
                .restarted_at()
                .is_some_and(|restarted| restarted <= self.began)
    }
}

pub enum Progress {
    /// The case holds a reading of every log that matters.
    Complete,
    /// Logs were read. The pod and its policy may have changed meanwhile.
    Read,
    NodeIsBusy,
}

/// `is_gone` spares the requests for a pod that is known to be deleted.
pub async fn read_missing(
    context: &Context,
    key: &PodKey,
    pod: &Arc<Pod>,
    is_gone: bool,
    case: &mut PodState,
    policy: &Arc<Policy>,
) -> Progress {
    let now = Timestamp::now();
    let is_retry = case.retry_logs_at.is_some_and(|due| due <= now);
    let shown = crash::unread(pod, &case.history, policy, now);
    let wanted: Vec<_> = pod
        .terminations()
        .filter(|termination| {
            let (name, at) = (termination.name(), termination.time().unwrap_or_default());
            let gap = case
                .history
                .reading(termination)
                .and_then(|reading| reading.gap);
            shown.iter().any(|other| other.name() == name)
                || case
                    .doubts
                    .iter()
                    .any(|doubt| doubt.is_confirmed_by(termination))
                || is_retry && gap == Some(LogGap::Unreachable)
                || crash::needs_reading(termination, &case.history, policy)
                    && case.counter.will_count(
                        Some(name),
                        &termination.instance(),
                        termination.number,
                        at,
                    )
        })
        .collect();
    let turn = match (
        &pod.spec.node_name,
        !wanted.is_empty() && policy.read_logs && !is_gone,
    ) {
        (Some(node), true) => match Turn::take(context, node, key) {
            None => return Progress::NodeIsBusy,
            turn => turn,
        },
        _ => None,
    };
    if is_retry {
        case.retry_logs_at = None;
    }
    if wanted.is_empty() {
        return Progress::Complete;
    }

    let mut logs = Vec::new();
    for termination in &wanted {
        logs.push(match &turn {
            Some(turn) => turn.read(termination).await,
            None if policy.read_logs => Err(LogGap::Gone),
            None => Err(LogGap::Off),
        });
    }
    drop(turn);
    if logs
        .iter()
        .any(|log| matches!(log, Err(LogGap::Unreachable)))
    {
        let delay = RETRY_DELAYS.get(usize::from(case.failed_log_reads));
        case.retry_logs_at = delay.map(|delay| after(Timestamp::now(), *delay));
        case.failed_log_reads = case.failed_log_reads.saturating_add(1);
    } else {
        case.failed_log_reads = 0;
    }

    // Another pod may have taken the name, and answered in this one's place.
    let is_replaced = context
        .cache
        .read()
        .pods
        .key(&key.namespace, &key.name)
        .is_some_and(|now| now != *key);
    for (termination, log) in wanted.iter().zip(logs) {
        let log = if is_replaced && log.is_ok() {
            Err(LogGap::Gone)
        } else {
            log
        };
        let doubt = log
            .as_ref()
            .ok()
            .filter(|log| !log.is_previous)
            .map(|log| UnverifiedLogRead {
                container: termination.name().to_owned(),
                instance: termination.instance(),
                began: log.first_line_at.unwrap_or_else(Timestamp::now),
            });
        let text = log.map(|log| log.text);
        let reading = context
            .classifiers
            .classify(pod, termination, text, policy)
            .await;
        let is_open = reading.verdict.finding.reason == Reason::Unknown
            && termination.ended.reason != "OOMKilled";
        case.doubts
            .retain(|earlier| earlier.container != termination.name());
        case.doubts.extend(doubt.filter(|_| is_open));
        case.history.record(termination.name(), reading);
    }
    Progress::Read
}
