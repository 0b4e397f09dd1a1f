//! What a standby keeps of crashed pods that are deleted, in case no leader has reported them.

use std::collections::{HashMap, VecDeque};

use jiff::{SignedDuration, Timestamp};

use crate::{
    api::Workload,
    cache::ObjectKey,
    diagnose::crash::History,
    model::{Pod, after},
};

/// A crash this recent may have been missed: the last leader held it back, or there was none.
const WINDOW: SignedDuration = SignedDuration::from_mins(5);
const MAX_PODS: usize = 500;

pub fn is_recent(at: Timestamp, now: Timestamp) -> bool {
    now < after(at, WINDOW)
}

/// Whether the pod has a crash, or an ending of its own, that the last leader may have missed.
pub fn has_news(pod: &Pod, now: Timestamp) -> bool {
    !pod.status.reason.is_empty()
        || pod.may_have_lost_its_node()
        // What a container exits with once it is told to stop is no crash.
        || !pod.is_terminating() && pod
            .terminations()
            .any(|termination| termination.time().is_some_and(|at| is_recent(at, now)))
}

/// What goes with the pod, or with its Job. The pod's own status stays in the cache.
#[derive(Debug)]
pub struct Kept {
    pub workload: Workload,
    pub history: History,
}

#[derive(Debug, Default)]
pub struct Handover {
    pods: HashMap<ObjectKey, Kept>,
    /// By when each pod last changed, oldest first.
    order: VecDeque<(Timestamp, ObjectKey)>,
}

impl Handover {
    /// The workload that was seen first stands, since a Job can be deleted before its pod.
    pub fn keep(&mut self, key: &ObjectKey, workload: Workload, now: Timestamp) {
        self.order.retain(|(_, other)| other != key);
        self.order.push_back((now, key.clone()));
        let history = History::default();
        (self.pods.entry(key.clone())).or_insert(Kept { workload, history });
    }

    pub fn get_mut(&mut self, key: &ObjectKey) -> Option<&mut Kept> {
        self.pods.get_mut(key)
    }

    /// Drops the pods that are too old or too many, and returns them.
    pub fn trim(&mut self, now: Timestamp) -> Vec<ObjectKey> {
        let too_old = (self.order.iter()).take_while(|(at, _)| !is_recent(*at, now));
        let count = (too_old.count()).max(self.order.len().saturating_sub(MAX_PODS));
        let dropped: Vec<_> = self.order.drain(..count).map(|(_, key)| key).collect();
        for key in &dropped {
            self.pods.remove(key);
        }
        dropped
    }

    pub fn into_pods(self) -> HashMap<ObjectKey, Kept> {
        self.pods
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::testing::{ago, now, pod};

    fn key(number: usize) -> ObjectKey {
        ObjectKey::of_pod(&pod(json!({"metadata": {"name": number.to_string()}})))
    }

    #[test]
    fn a_pod_is_kept_for_a_while_after_its_last_change_with_its_first_workload() {
        let mut handover = Handover::default();
        let nightly = Workload::new("CronJob", "nightly");
        handover.keep(&key(0), nightly.clone(), ago(400));
        handover.keep(&key(1), nightly.clone(), ago(300));
        handover.keep(&key(0), Workload::new("Job", "nightly-1"), ago(299));
        assert_eq!(handover.trim(now()), [key(1)]);
        assert_eq!(handover.get_mut(&key(0)).unwrap().workload, nightly);
        assert_eq!(handover.trim(ago(-1)), [key(0)]);
        assert!(handover.into_pods().is_empty());
    }

    #[test]
    fn in_a_storm_the_oldest_make_way() {
        let mut handover = Handover::default();
        for number in 0..MAX_PODS + 2 {
            handover.keep(&key(number), Workload::new("Job", "storm"), now());
        }
        assert_eq!(handover.trim(now()), [key(0), key(1)]);
        assert_eq!(handover.into_pods().len(), MAX_PODS);
    }

    #[test]
    fn only_a_recent_failure_is_news() {
        let is_news = |exit_code: i32, seconds_ago| {
            let ended = json!({"exitCode": exit_code, "finishedAt": ago(seconds_ago)});
            let pod = pod(json!({
                "spec": {"restartPolicy": "Never", "containers": [{"name": "app"}]},
                "status": {"containerStatuses": [{"name": "app", "state": {"terminated": ended}}]},
            }));
            has_news(&pod, now())
        };
        assert!(is_news(1, 10) && !is_news(0, 10) && !is_news(1, 3600));
    }
}
