//! Reads and classifies logs, without letting one node hold up the rest.

use std::{
    collections::{HashMap, VecDeque},
    sync::Arc,
};

use jiff::{SignedDuration, Timestamp};
use kube::Client;
use parking_lot::Mutex;
use prometheus::IntCounterVec;

use super::{
    classifiers::Classifiers,
    queue::{Queue, ReconcileKey},
};
use crate::{
    cache::ObjectKey,
    model::{LogGap, Pod, Termination, after},
    sinks::Warnings,
    source::{Log, read_instance, read_live},
};

const READS_PER_NODE: usize = 4;
/// After this many failures in a row a node isn't asked for a while, since each costs a deadline.
const FAILURES_BEFORE_REST: u32 = 4;
const NODE_REST: SignedDuration = SignedDuration::from_secs(30);

#[derive(Default)]
struct NodeReads {
    reading: usize,
    /// Pods that wait here hold no worker.
    waiting: VecDeque<ObjectKey>,
    failures: u32,
    rests_until: Option<Timestamp>,
}

impl NodeReads {
    /// Whether the pod may read now. If not, it waits in line.
    fn admit(&mut self, pod: &ObjectKey) -> bool {
        let is_free = self.reading < READS_PER_NODE;
        if is_free {
            self.waiting.retain(|waiting| waiting != pod);
            self.reading += 1;
        } else if !self.waiting.contains(pod) {
            self.waiting.push_back(pod.clone());
        }
        is_free
    }

    /// Returns the pods to wake. One may have gone and take no turn, so every free place wakes one.
    fn leave(&mut self) -> Vec<ObjectKey> {
        self.reading = self.reading.saturating_sub(1);
        let woken = (READS_PER_NODE - self.reading).min(self.waiting.len());
        self.waiting.drain(..woken).collect()
    }

    fn record(&mut self, has_failed: bool, now: Timestamp) {
        self.failures = if has_failed { self.failures + 1 } else { 0 };
        if self.failures >= FAILURES_BEFORE_REST {
            self.rests_until = Some(after(now, NODE_REST));
        }
    }

    fn is_resting(&self, now: Timestamp) -> bool {
        self.rests_until.is_some_and(|until| now < until)
    }

    fn is_idle(&self, now: Timestamp) -> bool {
        let is_failing = self.is_resting(now) || self.rests_until.is_none() && self.failures > 0;
        self.reading == 0 && self.waiting.is_empty() && !is_failing
    }
}

pub struct LogReader {
    pub client: Client,
    pub classifiers: Classifiers,
    results: IntCounterVec,
    warnings: Arc<Warnings>,
    nodes: Mutex<HashMap<String, NodeReads>>,
}

impl LogReader {
    pub fn new(client: Client, results: IntCounterVec, warnings: Arc<Warnings>) -> Self {
        Self {
            client,
            classifiers: Classifiers::default(),
            results,
            warnings,
            nodes: Mutex::default(),
        }
    }

    /// `None` when the node is busy; the pod is queued again when a place is free.
    pub fn turn<'a>(
        &'a self,
        node: &'a str,
        pod: &ObjectKey,
        queue: &'a Queue,
    ) -> Option<Turn<'a>> {
        let is_admitted = self.on_node(node, |reads| reads.admit(pod));
        is_admitted.then(|| Turn {
            reader: self,
            node,
            queue,
        })
    }

    fn on_node<T>(&self, node: &str, work: impl FnOnce(&mut NodeReads) -> T) -> T {
        work(self.nodes.lock().entry(node.to_owned()).or_default())
    }
}

/// One of a node's places for reading.
pub struct Turn<'a> {
    reader: &'a LogReader,
    node: &'a str,
    queue: &'a Queue,
}

impl Turn<'_> {
    pub async fn read(&self, termination: &Termination<'_>) -> Result<Log, LogGap> {
        self.counted(read_instance(&self.reader.client, termination))
            .await
    }

    pub async fn read_live(&self, pod: &Pod, container: &str) -> Result<Vec<u8>, LogGap> {
        self.counted(read_live(&self.reader.client, pod, container))
            .await
    }

    async fn counted<T>(&self, read: impl Future<Output = Result<T, LogGap>>) -> Result<T, LogGap> {
        let reader = self.reader;
        if reader.on_node(self.node, |reads| reads.is_resting(Timestamp::now())) {
            return Err(LogGap::Unreachable);
        }
        let log = read.await;
        let result = match log {
            Ok(_) => "ok",
            Err(LogGap::Forbidden) => {
                reader.warnings.warn("pods/log", || {
                    "missing permission to get pods/log, so causes are not read from logs; grant \
                     it as deploy/ does (kubectl apply -f deploy/)"
                        .to_owned()
                });
                "forbidden"
            }
            Err(LogGap::Unreachable) => "error",
            Err(_) => "gone",
        };
        reader.results.with_label_values(&[result]).inc();
        reader.on_node(self.node, |reads| {
            reads.record(result == "error", Timestamp::now())
        });
        log
    }
}

impl Drop for Turn<'_> {
    fn drop(&mut self) {
        for pod in self.reader.on_node(self.node, NodeReads::leave) {
            self.queue.push(ReconcileKey::Object(pod));
        }
        let now = Timestamp::now();
        (self.reader.nodes.lock()).retain(|_, reads| !reads.is_idle(now));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::testing::{ago, now};

    #[test]
    fn a_busy_node_keeps_a_line_and_wakes_it_in_order() {
        let pod = |number: usize| ObjectKey::new("Pod", "shop", &number.to_string());
        let mut node = NodeReads::default();
        let admitted = [0, 1, 2, 3, 4, 5, 4].map(|number| node.admit(&pod(number)));
        assert_eq!(admitted, [true, true, true, true, false, false, false]);
        assert_eq!(node.leave(), [pod(4)]);
        assert_eq!(node.leave(), [pod(5)]);
        assert!(node.leave().is_empty() && !node.is_idle(now()));
        assert!(node.leave().is_empty() && node.is_idle(now()));
    }

    #[test]
    fn only_failures_in_a_row_give_a_node_a_rest() {
        let mut node = NodeReads::default();
        for has_failed in [true, true, true, false, true, true, true] {
            node.record(has_failed, ago(100));
            assert!(!node.is_resting(ago(100)));
        }
        node.record(true, ago(100));
        assert!(node.is_resting(ago(71)) && !node.is_idle(ago(71)));
        assert!(!node.is_resting(ago(70)) && node.is_idle(ago(70)));
    }
}
