//! What a replica does about pods while it doesn't lead: it fills the handover.

use futures::{StreamExt, stream};
use jiff::Timestamp;
use parking_lot::{Mutex, RwLock};
use tokio::sync::mpsc;

use super::{
    handover::{self, Handover},
    log_reader::LogReader,
};
use crate::{
    cache::{Cache, ObjectKey},
    diagnose::crash,
    model::{Pod, workload::Origin},
    source::read_instance,
};

/// Further reads are dropped, and their crashes are reported without the log.
const MAX_WAITING_READS: usize = 256;
const READS_AT_ONCE: usize = 4;

pub struct Standby {
    /// Empty on the leader.
    pub handover: Mutex<Handover>,
    reads: mpsc::Sender<ObjectKey>,
}

impl Standby {
    /// The receiver is for [`Self::read_logs`].
    pub fn new() -> (Self, mpsc::Receiver<ObjectKey>) {
        let (reads, due) = mpsc::channel(MAX_WAITING_READS);
        let handover = Mutex::default();
        (Self { handover, reads }, due)
    }

    pub fn on_pod_change(&self, key: &ObjectKey, cache: &mut Cache) {
        let wanted = cache.pods.tracked(key).filter(|tracked| {
            let is_going =
                tracked.is_gone || tracked.pod.is_terminating() || is_of_a_job(&tracked.pod);
            is_going && handover::has_news(tracked.alive(), Timestamp::now())
        });
        match wanted {
            Some(tracked) => {
                let workload = cache.workload(&key.namespace, &Origin::of(&tracked.pod));
                self.handover.lock().keep(key, workload, Timestamp::now());
                if !tracked.is_gone && is_of_a_job(&tracked.pod) {
                    let _ = self.reads.try_send(key.clone());
                }
            }
            // A standby keeps no other detail that a leader would have dropped.
            None => drop(cache.release(key)),
        }
        self.trim(cache);
    }

    pub fn trim(&self, cache: &mut Cache) {
        for key in self.handover.lock().trim(Timestamp::now()) {
            cache.release(&key);
        }
    }

    /// Reads the logs of Jobs' crashes, which won't wait for a change of leader.
    pub async fn read_logs(
        &self,
        mut due: mpsc::Receiver<ObjectKey>,
        cache: &RwLock<Cache>,
        logs: &LogReader,
    ) {
        stream::poll_fn(|waker| due.poll_recv(waker))
            .for_each_concurrent(READS_AT_ONCE, |key| self.read_logs_of(key, cache, logs))
            .await;
    }

    async fn read_logs_of(&self, key: ObjectKey, cache: &RwLock<Cache>, logs: &LogReader) {
        let tracked = cache.read().pods.tracked(&key);
        let Some(tracked) = tracked.filter(|tracked| !tracked.is_gone) else {
            return;
        };
        let pod = tracked.alive();
        let policy = cache.read().policy_of(pod);
        if !policy.read_logs || !policy.writes.reports {
            return;
        }
        for termination in pod.terminations() {
            let is_unread = (self.handover.lock().get_mut(&key))
                .is_some_and(|kept| crash::needs_reading(&termination, &kept.history, &policy));
            // Where it fails, the next leader tries for itself.
            if is_unread && let Ok(log) = read_instance(&logs.client, &termination).await {
                let diagnosis =
                    (logs.classifiers).classify(pod, &termination, Ok(log.text), &policy);
                let diagnosis = diagnosis.await;
                if let Some(kept) = self.handover.lock().get_mut(&key) {
                    kept.history.record(termination.name(), diagnosis);
                }
            }
        }
    }
}

/// Kubernetes itself deletes such a pod, and so its log, moments after its last crash.
fn is_of_a_job(pod: &Pod) -> bool {
    let mut owners = pod.metadata.owner_references.iter().flatten();
    owners.any(|owner| owner.kind == "Job")
}
