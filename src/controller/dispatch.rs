//! Runs the queue's work for as long as this replica leads.

use std::{collections::HashSet, panic::AssertUnwindSafe, sync::Arc, time::Duration};

use futures::FutureExt;
use jiff::Timestamp;
use tokio::{task::JoinSet, time::Instant};

use super::{
    case::PodState,
    claim,
    context::{Context, Failed},
    pod, policies,
    queue::ReconcileKey,
    reports, roll_call, standby,
};
use crate::cache::Change;

/// The wall clock and the timers' clock drift apart; a timer that fired early would spin.
const TIMER_SLACK: Duration = Duration::from_millis(20);

/// Dropping the future stops every write in flight.
pub async fn run(context: &Arc<Context>) {
    begin(context);
    let mut workers = JoinSet::new();
    loop {
        tokio::select! {
            (work, since) = context.queue.next() => {
                // Tokio aligns a task to a cache line, and glibc seldom reuses such a block for
                // the next one. Large ones would leave the heap half empty.
                workers.spawn(Box::pin(perform(Arc::clone(context), work, since)));
            }
            Some(_) = workers.join_next() => {}
        }
    }
}

/// Takes the cluster as it stands: crashes so far are diagnosed and reported, but not counted.
fn begin(context: &Context) {
    let cache = context.cache.read();
    let mut kept = std::mem::take(&mut *context.handover.lock()).into_pods();
    let cases = cache.pods.all_tracked().map(|(key, tracked)| {
        let policy = context.policy(&key.namespace, &tracked.pod.labels());
        let case = PodState::take_over(tracked, kept.remove(key), &policy, Timestamp::now());
        (key.clone(), case)
    });
    context.memory.lock().cases = cases.collect();
    drop(cache);
    context.metrics.health.leader.set(1);
    context.queue.open();
    context.queue_diagnoses(|_| true);

    for (namespace, _) in context.policies.read().names() {
        context
            .queue
            .push(ReconcileKey::PolicyStatus(namespace.into()));
    }
    for (namespace, _) in context.catalog.read().reports.names() {
        context.queue.push(ReconcileKey::Reports(namespace.into()));
    }
    for namespace in &context.installs.lock().unanswered {
        context
            .queue
            .push(ReconcileKey::RollCall(namespace.as_str().into()));
    }
    // A policy or --max-evidence may have been tightened while no operator ran.
    for namespace in super::watches::scopes(&context.settings) {
        context
            .queue
            .push(ReconcileKey::ScrubEvents(namespace.map(Into::into)));
    }
}

async fn perform(context: Arc<Context>, work: ReconcileKey, since: Instant) {
    let outcome = async {
        match &work {
            ReconcileKey::Pod(key) => pod::reconcile(&context, key, since).await,
            ReconcileKey::Claim(name) => claim::reconcile(&context, name).await,
            _ if context.settings.dry_run => Ok(None),
            ReconcileKey::PolicyStatus(namespace) => {
                policies::update_statuses(&context, namespace).await
            }
            ReconcileKey::Reports(namespace) => reports::reconcile(&context, namespace).await,
            ReconcileKey::RollCall(namespace) => roll_call::reconcile(&context, namespace).await,
            ReconcileKey::ScrubEvents(scope) => {
                policies::scrub_events(&context, scope.as_deref()).await
            }
        }
    };
    // A bug that one pod sets off must not stop the diagnosis of the others.
    let outcome = AssertUnwindSafe(outcome)
        .catch_unwind()
        .await
        .unwrap_or_else(|_| {
            context
                .metrics
                .health
                .errors
                .with_label_values(&["panic"])
                .inc();
            tracing::error!(?work, "this is a bug in crashlens; please report it");
            Err(Failed)
        });
    if let Ok(Some(again)) = outcome {
        let delay = Duration::try_from(again.duration_since(Timestamp::now())).unwrap_or_default();
        context.queue.push_after(work.clone(), delay + TIMER_SLACK);
    }
    context.queue.finish(work, outcome.is_ok());
}

/// Writes the crashes that are still held back. Those of deleted pods would be lost otherwise.
pub async fn finish(context: &Context) {
    let namespaces = context.memory.lock().outbox.hurry();
    let writes = namespaces
        .iter()
        .map(|namespace| reports::reconcile(context, namespace));
    futures::future::join_all(writes).await;
}

/// Forgets workloads that have gone, and the detail of old crashes. It makes no request.
pub async fn sweep(context: Arc<Context>) {
    loop {
        tokio::time::sleep(Duration::from_secs(60)).await;
        standby::sweep(&context);
        let (cache, now) = (context.cache.read(), Timestamp::now());
        let origins = |namespace: &str| -> HashSet<_> {
            cache
                .pods
                .records
                .in_namespace(namespace)
                .map(|(_, pod)| Arc::clone(&pod.origin))
                .collect()
        };
        let workloads = |namespace: &str| {
            origins(namespace)
                .iter()
                .map(|origin| cache.workload(namespace, origin))
                .collect()
        };
        context.metrics.board.lock().sweep(workloads, now);
        let guesses = |namespace: &str| {
            origins(namespace)
                .iter()
                .map(|origin| origin.guess.clone())
                .collect()
        };
        context.images.lock().sweep(guesses);
        let bygones: Vec<_> = (cache.pods.all_tracked())
            .filter(|(_, tracked)| cache.pods.compactable(&tracked.pod).is_some())
            .map(|(key, _)| Change::Pod(key.clone()))
            .collect();
        drop(cache);
        bygones
            .into_iter()
            .for_each(|change| context.on_change(change));
    }
}
