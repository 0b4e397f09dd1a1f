//! The little that is kept of a pod that isn't Ready, until it is late enough to be tracked.

use jiff::Timestamp;

use super::{Cache, ObjectKey};
use crate::model::{Dropouts, Pod, after, earliest};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Unready {
    /// See [`Pod::late_since`]. `None` for a pod that is Ready again.
    late_since: Option<Timestamp>,
    ready_since: Option<Timestamp>,
    pub dropouts: Dropouts,
}

impl Unready {
    /// `None` where there is nothing to remember.
    pub(super) fn next(old: Option<&Self>, was_ready: bool, pod: &Pod) -> Option<Self> {
        let changed = (pod.status.condition("Ready")).and_then(|it| it.last_transition_time);
        let mut dropouts = old.map(|it| it.dropouts).unwrap_or_default();
        // A restart or a lost node also ends Ready, but is not the probe's doing.
        let is_probes = |at: &Timestamp| pod.blockers().any(|it| it.started < *at);
        if let Some(at) = changed.filter(|at| was_ready && is_probes(at)) {
            let ready_since = old.and_then(|it| it.ready_since);
            if ready_since.is_none_or(|since| after(since, Dropouts::CALM) <= at) {
                dropouts = Dropouts {
                    count: 0,
                    first: at,
                };
            }
            dropouts.count = dropouts.count.saturating_add(1);
        }
        let late_since = pod.late_since();
        let is_going = pod.is_terminating() || pod.status.is_final();
        (late_since.is_some() || dropouts.count > 0 && !is_going).then_some(Self {
            late_since,
            ready_since: changed.filter(|_| pod.is_ready()),
            dropouts,
        })
    }

    pub(super) fn is_unready(&self) -> bool {
        self.late_since.is_some()
    }
}

impl Cache {
    /// When a pod that stays as it is can first have a finding for not being Ready. On a node that
    /// is down, that depends on the other nodes.
    pub fn promotes_at(&self, key: &ObjectKey) -> Option<Timestamp> {
        let (namespace, name) = (&*key.namespace, &*key.name);
        let unready = self.pods.unready.get(namespace, name)?;
        let record = (self.pods.records.get(namespace, name))
            .filter(|_| self.pods.key(namespace, name).as_ref() == Some(key))?;
        if self.is_node_down(record.node.as_deref()) {
            return unready.late_since.and(Some(Timestamp::MIN));
        }
        let dropouts = Some(unready.dropouts).filter(|it| it.is_flapping());
        let since = earliest([Some(unready.late_since?), dropouts.map(|it| it.first)])?;
        let policy = self.policies.resolve(namespace, &record.labels);
        Some(after(since, policy.readiness_after))
    }

    /// Whether the pod's detail is needed, and has to be fetched.
    pub fn wants_detail(&self, key: &ObjectKey, now: Timestamp) -> bool {
        !self.pods.is_tracked(key)
            && (self.pods.compacted.is_wanted(&key.namespace, &key.name)
                || self.promotes_at(key).is_some_and(|at| at <= now))
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{
        cache::{Change, Kind},
        model::{
            Event,
            testing::{ago, now, pod},
        },
    };

    fn api(is_ready: bool, changed: i64, started: i64) -> Pod {
        let status = if is_ready { "True" } else { "False" };
        pod(json!({
            "metadata": {"namespace": "shop", "name": "api", "uid": "1"},
            "spec": {"containers": [{"name": "app"}]},
            "status": {
                "phase": "Running",
                "conditions": [{"type": "Ready", "status": status, "lastTransitionTime": ago(changed)}],
                "containerStatuses": [
                    {"name": "app", "ready": is_ready, "state": {"running": {"startedAt": ago(started)}}},
                ],
            },
        }))
    }

    fn operators_cache() -> (Cache, ObjectKey) {
        let mut cache = Cache::default();
        cache.pods.promotes_on_timer = true;
        (cache, ObjectKey::of_pod(&api(true, 0, 0)))
    }

    #[test]
    fn a_starting_pod_keeps_a_time_and_its_probes_events_and_a_ready_one_nothing() {
        let ((mut cache, key), mut changes) = (operators_cache(), Vec::new());
        api(false, 100, 100).apply(&mut cache, &mut changes);
        let event = json!({
            "metadata": {"namespace": "shop", "name": "e"}, "involvedObject": {"kind": "Pod", "name": "api"},
            "reason": "Unhealthy", "message": "Readiness probe failed: no",
        });
        (serde_json::from_value::<Event>(event).unwrap()).apply(&mut cache, &mut changes);
        api(false, 100, 100).apply(&mut cache, &mut changes);
        changes.retain(|it| matches!(it, Change::Object(_)));
        let events = |cache: &Cache| cache.events.about("Pod", "shop", "api", "1").len();
        assert_eq!((changes.len(), events(&cache)), (1, 1));
        assert_eq!(cache.promotes_at(&key), Some(ago(100 - 30 - 300)));
        assert!(!cache.wants_detail(&key, now()) && cache.wants_detail(&key, ago(-230)));

        changes.clear();
        api(true, 50, 100).apply(&mut cache, &mut changes);
        assert_eq!((changes.len(), events(&cache)), (0, 0));
        assert!(cache.pods.unready.names().next().is_none() && cache.pods.tracked(&key).is_none());
    }

    #[test]
    fn dropouts_are_counted_until_it_stays_ready_and_restarts_are_none() {
        let (mut cache, _) = operators_cache();
        let mut count_after = |dropped, started| {
            api(false, dropped, started).apply(&mut cache, &mut Vec::new());
            api(true, dropped - 10, started).apply(&mut cache, &mut Vec::new());
            (cache.pods.unready.get("shop", "api")).map_or(0, |it| it.dropouts.count)
        };
        let drops = [9000, 8000, 7900, 7400, 6000].map(|at| count_after(at, 9000));
        assert_eq!(drops, [0, 1, 2, 3, 1]);
        assert_eq!(count_after(5900, 5899), 1);
    }
}
