//! What a replica does about pods while it doesn't lead: it fills the handover.

use std::sync::Arc;

use futures::{StreamExt, stream};
use jiff::Timestamp;
use tokio::sync::mpsc;

use super::{context::Context, handover};
use crate::{
    cache::PodKey,
    diagnose::crash,
    model::{Pod, workload::Origin},
    source::read_instance,
};

/// Further reads are dropped, and their crashes are reported without the log.
pub const MAX_WAITING_READS: usize = 256;
const READS_AT_ONCE: usize = 4;

pub fn on_pod_change(context: &Context, key: &PodKey) {
    let (mut cache, now) = (context.cache.write(), Timestamp::now());
    let mut handover = context.handover.lock();
    let wanted = cache.pods.tracked(key).filter(|tracked| {
        let is_going = tracked.is_gone || tracked.pod.is_terminating() || is_of_a_job(&tracked.pod);
        is_going && handover::has_news(tracked.alive(), now)
    });
    let mut unwanted = match wanted {
        Some(tracked) => {
            let workload = cache.workload(&key.namespace, &Origin::of(&tracked.pod));
            handover.keep(key, workload, now);
            if !tracked.is_gone && is_of_a_job(&tracked.pod) {
                let _ = context.standby_reads.try_send(key.clone());
            }
            Vec::new()
        }
        None => vec![key.clone()],
    };
    unwanted.extend(handover.trim(now));
    // A standby keeps no other detail that a leader would have dropped.
    for key in unwanted {
        cache.release(&key);
    }
}

pub fn sweep(context: &Context) {
    let expired = context.handover.lock().trim(Timestamp::now());
    for key in expired {
        context.cache.write().release(&key);
    }
}

/// Kubernetes itself deletes such a pod, and so its log, moments after its last crash.
fn is_of_a_job(pod: &Pod) -> bool {
    let mut owners = pod.metadata.owner_references.iter().flatten();
    owners.any(|owner| owner.kind == "Job")
}

/// Reads the logs of Jobs' crashes, which won't wait for a change of leader.
pub async fn read_logs(context: Arc<Context>, mut keys: mpsc::Receiver<PodKey>) {
    stream::poll_fn(|waker| keys.poll_recv(waker))
        .for_each_concurrent(READS_AT_ONCE, |key| read_logs_of(&context, key))
        .await;
}

async fn read_logs_of(context: &Context, key: PodKey) {
    let tracked = context.cache.read().pods.tracked(&key).cloned();
    let Some(tracked) = tracked.filter(|tracked| !tracked.is_gone) else {
        return;
    };
    let pod = tracked.alive();
    let policy = context.policy(&key.namespace, &pod.labels());
    if !policy.read_logs || !policy.writes.reports || context.settings.dry_run {
        return;
    }
    for termination in pod.terminations() {
        let is_unread = (context.handover.lock().get_mut(&key))
            .is_some_and(|kept| crash::needs_reading(&termination, &kept.history, &policy));
        if !is_unread {
            continue;
        }
        // Where it fails, the next leader tries for itself.
        let Ok(log) = read_instance(&context.client, &termination).await else {
            continue;
        };
        let classifiers = &context.classifiers;
        let reading = classifiers
            .classify(pod, &termination, Ok(log.text), &policy)
            .await;
        if let Some(kept) = context.handover.lock().get_mut(&key) {
            kept.history.record(termination.name(), reading);
        }
    }
}
