//! Reads the logs of containers that aren't ready, one replica of a revision for the others.

use std::{hash::Hash, sync::Arc};

use jiff::Timestamp;

use super::{PodReconciler, state::PodState};
use crate::{
    cache::{ObjectKey, TrackedPod},
    diagnose::{
        PodView,
        readiness::{self, LiveLog, WantedLog},
    },
    model::{LogGap, Pod, Role},
    policy::Policy,
};

/// The latest log that was read of one container of a revision. It is locked during a read.
pub type SharedLog = tokio::sync::Mutex<Option<Arc<LiveLog>>>;

/// What the pods have in common whose container is alike.
fn revision(pod: &Pod, container: &str) -> impl Hash {
    // Only these make pods that are alike.
    let replicates = [
        "ReplicaSet",
        "StatefulSet",
        "DaemonSet",
        "ReplicationController",
    ];
    let mut owners = pod.metadata.owner_references.iter().flatten();
    let owner = owners.find(|it| it.controller == Some(true) && replicates.contains(&&*it.kind));
    let spec = pod.containers().find(|(_, it, _)| it.name == container);
    (
        pod.namespace(),
        owner.map_or(pod.uid(), |it| &it.uid),
        (pod.metadata.labels.as_ref()).and_then(|it| it.get("controller-revision-hash")),
        spec.map(|(_, it, _)| &it.image),
        container,
    )
}

/// Whether another replica's log can stand for this one's.
fn stands_in(theirs: &LiveLog, own: Option<&LiveLog>, role: Role) -> bool {
    let stall = |log: &LiveLog| {
        let reading = log.reading.as_ref().ok().filter(|it| it.is_stalled)?;
        let words = reading.wait.as_ref().map(|it| it.words.clone());
        Some((words, log.complaint().map(|it| it.fingerprint.clone())))
    };
    // One replica may be migrating while the others wait for its lock.
    role != Role::Init || stall(theirs).is_some() && stall(theirs) == own.and_then(stall)
}

impl PodReconciler<'_> {
    /// Returns whether it read any; `None` while the node or another replica is busy reading.
    pub(super) async fn read_live_logs(
        &self,
        key: &ObjectKey,
        tracked: &TrackedPod,
        state: &mut PodState,
        policy: &Arc<Policy>,
    ) -> Option<bool> {
        let wanted = {
            let (findings, cache) = (self.findings.read(), self.cache.read());
            let previous = state.inherited.clone().unwrap_or_else(|| findings.own(key));
            let view = PodView::of(&cache, &tracked.pod, &previous, &state.history);
            readiness::wanted_logs(&view, policy, Timestamp::now())
        };
        for wanted in wanted.iter().filter(|_| !tracked.is_gone) {
            self.read_live_log(key, &tracked.pod, wanted, state, policy)
                .await?;
        }
        Some(!wanted.is_empty() && !tracked.is_gone)
    }

    async fn read_live_log(
        &self,
        key: &ObjectKey,
        pod: &Pod,
        wanted: &WantedLog,
        state: &mut PodState,
        policy: &Arc<Policy>,
    ) -> Option<()> {
        let name = &wanted.container;
        let (role, container, _) = pod.containers().find(|(_, it, _)| it.name == *name)?;
        let shared =
            (self.states.lock().live_logs).share(revision(pod, name), |_| true, Arc::default);
        if !state.shared_logs.iter().any(|it| Arc::ptr_eq(it, &shared)) {
            state.shared_logs.push(Arc::clone(&shared));
        }
        let mut latest = shared.try_lock().ok()?;
        let borrowed = latest.clone().filter(|theirs| {
            wanted.fits(theirs, policy)
                && Timestamp::now() < wanted.next_read(theirs)
                && stands_in(theirs, state.history.live(name), role)
        });
        if let Some(theirs) = borrowed {
            state.history.record_live(name, theirs);
            return Some(());
        }
        let text = match pod.spec.node_name.as_ref().filter(|_| policy.read_logs) {
            Some(node) => {
                self.logs
                    .turn(node, key, self.queue)?
                    .read_live(pod, name)
                    .await
            }
            None if policy.read_logs => Err(LogGap::Gone),
            None => Err(LogGap::Off),
        };
        let classifiers = &self.logs.classifiers;
        let log = Arc::new(
            classifiers
                .classify_live(pod, container, text, policy)
                .await,
        );
        if log.reading.is_ok() {
            *latest = Some(Arc::clone(&log));
        }
        state.history.record_live(name, log);
        Some(())
    }
}
