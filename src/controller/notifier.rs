//! Tells each receiver of its incidents. Each has a loop of its own beside the queue, so a dead one
//! delays nothing else.

use std::{cell::LazyCell, collections::HashSet, sync::Arc, time::Duration};

use futures::{StreamExt, stream::FuturesUnordered};
use jiff::Timestamp;
use tokio::{
    sync::watch,
    time::{Instant, sleep},
};

use super::{
    record_keeper::{RecordKeeper, UnsavedRecords},
    replica::Replica,
};
use crate::{
    api::ObjectRef,
    cache::Kind,
    correlate::RootCause,
    model::Pod,
    sinks::notify::{Causes, Message, NotifyInputs, NotifyState, Sighting, deliver},
    source::receivers::{Receiver, ReceiverKind},
};

/// Also the least time between two messages to one receiver, which chat services ask for.
const TICK: Duration = Duration::from_secs(1);
/// In a cluster so busy that the queue never runs dry, the store counts as filled after this long.
const MAX_WARM_UP: Duration = Duration::from_secs(120);

/// For one term of leadership.
pub struct Notifier<'a> {
    replica: &'a Replica,
    causes: watch::Sender<Arc<Causes>>,
    pub unsaved: UnsavedRecords,
}

impl<'a> Notifier<'a> {
    pub fn new(replica: &'a Replica, unsaved: UnsavedRecords) -> Self {
        Self {
            replica,
            causes: watch::Sender::default(),
            unsaved,
        }
    }

    /// Takes the result of a correlation.
    pub fn publish(&self, causes: Vec<RootCause>) {
        let causes = match self.causes.is_closed() {
            true => Causes::default(),
            false => Causes::new(causes, &self.replica.cache.read().policies),
        };
        self.causes.send_replace(causes.into());
    }

    /// Never returns. Without receivers it only waits for some.
    pub async fn run(&self) {
        let Replica {
            receivers,
            queue,
            writer,
            ..
        } = self.replica;
        let mut file = receivers.current.subscribe();
        let _ = file
            .wait_for(|it| !it.all.is_empty() && !writer.is_dry_run())
            .await;
        // Until every log has been read again, a missing finding or root means nothing.
        let began = Instant::now();
        while queue.has_objects() && began.elapsed() < MAX_WARM_UP {
            sleep(TICK / 10).await;
        }
        let (mut names, mut loops) = (HashSet::new(), FuturesUnordered::new());
        loop {
            for receiver in &file.borrow_and_update().all {
                if names.insert(receiver.name.clone()) {
                    let (name, causes) = (receiver.name.clone(), self.causes.subscribe());
                    loops.push(async move {
                        self.serve(&name, causes).await;
                        name
                    });
                    queue.push_incidents();
                }
            }
            tokio::select! {
                _ = file.changed() => {}
                Some(name) = loops.next() => drop(names.remove(&name)),
            }
        }
    }

    /// Until the receiver leaves the file.
    async fn serve(&self, name: &str, mut causes: watch::Receiver<Arc<Causes>>) {
        let mut file = self.replica.receivers.current.subscribe();
        for result in ["sent", "failed", "dropped"] {
            self.count(name, result, 0);
        }
        let Replica { logs, writer, .. } = self.replica;
        let record = format!("{}.{name}", self.replica.lease_name);
        let (mut keeper, told) =
            RecordKeeper::load(record, &logs.client, writer, &self.unsaved).await;
        let mut state = NotifyState::new(told, Timestamp::now());
        let (mut adopted, mut seen, mut sightings) = (None, Arc::default(), Vec::new());
        loop {
            let receivers = Arc::clone(&file.borrow_and_update());
            let Some(receiver) = receivers.get(name) else {
                return;
            };
            let is_edited = adopted.as_ref() != Some(receiver);
            if is_edited {
                state.adopt(adopted.insert(receiver.clone()), Timestamp::now());
            }
            let latest = Arc::clone(&causes.borrow_and_update());
            if is_edited || !Arc::ptr_eq(&latest, &seen) {
                (sightings, seen) = (latest.seen_by(receiver), latest);
            }

            let turn = self.replica.deliveries.read().await;
            let now = Timestamp::now();
            if let Some(message) = self.plan(&mut state, receiver, &seen, &sightings, now)
                // Alerts are meant to be repeated.
                && (receiver.kind == ReceiverKind::Alertmanager || keeper.may_send().await)
            {
                let outcome = deliver(receiver, &receivers.cluster, &message).await;
                let is_done = state.confirm(&message, &outcome, now, Timestamp::now());
                self.report(name, &message, outcome.err().map(|it| it.why), is_done);
            }
            keeper.save(state.record()).await;
            drop(turn);

            sleep(TICK).await;
            if state.is_idle() && keeper.has_saved(state.record()) {
                tokio::select! {
                    _ = causes.changed() => {}
                    _ = file.changed() => {}
                }
            }
        }
    }

    fn plan(
        &self,
        state: &mut NotifyState,
        receiver: &Receiver,
        causes: &Causes,
        sightings: &[Arc<Sighting>],
        now: Timestamp,
    ) -> Option<Message> {
        let kept = LazyCell::new(|| causes.kept_from(receiver));
        let inputs = NotifyInputs {
            receiver,
            sightings,
            is_kept_from: &|fault, symptom| kept.contains(&(fault.to_owned(), symptom)),
            is_current: self.replica.readiness.is_synced(&Pod::resource_name()),
            is_starting: &|workload| self.is_starting(workload),
        };
        state.plan(&inputs, now)
    }

    fn is_starting(&self, workload: &ObjectRef) -> bool {
        let (cache, findings) = (self.replica.cache.read(), self.replica.findings.read());
        let namespace = &*workload.namespace;
        cache
            .pods
            .records
            .in_namespace(namespace)
            .any(|(name, pod)| {
                let has_finished = pod.pod_requests.is_none();
                !(pod.is_ready || pod.is_terminating || has_finished)
                    && ObjectRef::of(namespace, &cache.workload(namespace, &pod.origin))
                        == *workload
                    && (cache.pods.key(namespace, name))
                        .is_none_or(|it| findings.of(&it).is_empty())
            })
    }

    fn count(&self, receiver: &str, result: &str, number: u64) {
        let counters = &self.replica.metrics.health.notifications;
        counters
            .with_label_values(&[receiver, result])
            .inc_by(number);
    }

    fn report(&self, receiver: &str, message: &Message, failure: Option<String>, is_done: bool) {
        let (kind, incidents) = (message.kind, message.incidents.len());
        let Some(why) = failure else {
            tracing::debug!(receiver, ?kind, incidents, "notified");
            return self.count(receiver, "sent", 1);
        };
        let (result, next) = match is_done {
            true => ("dropped", "the message is dropped"),
            false => ("failed", "trying again"),
        };
        tracing::warn!(receiver, "cannot notify: {why}; {next}");
        self.count(receiver, result, 1);
    }
}
