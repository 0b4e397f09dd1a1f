//! Lets replicas that died alike share one finding and excerpt.

use std::sync::Arc;

use super::state::PodState;
use crate::{cache::Latest, logs::Classification};

#[derive(Default)]
pub struct SharedReadings(Latest<Classification>);

impl SharedReadings {
    /// A pod keeps its own until its crash is counted, so its annotation and report quote its own log.
    pub fn share(&mut self, namespace: &str, state: &mut PodState) {
        for (container, reading) in state.history.readings_mut() {
            if state.counter.is_settling(Some(container)) {
                continue;
            }
            let own = &reading.classification;
            let fault = (&own.finding.fingerprint, &own.finding.summary);
            let key = (
                namespace,
                &state.workload,
                container,
                &reading.revision,
                fault,
            );
            reading.classification = self
                .0
                .share(key, |it| is_alike(it, own), || Arc::clone(own));
        }
    }
}

fn is_alike(one: &Classification, other: &Classification) -> bool {
    one.finding.is_replica_of(&other.finding)
        && match (&one.last_error, &other.last_error) {
            (Some(one), Some(other)) => one.is_replica_of(other),
            (one, other) => one == other,
        }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::{
        api::Workload,
        diagnose::crash::LogDiagnosis,
        model::{RestartBaseline, testing::pod},
        policy::Policy,
    };

    #[test]
    fn only_counted_crashes_of_one_workload_and_fault_share_an_excerpt() {
        let pod = pod(json!({
            "spec": {"containers": [{"name": "app"}]},
            "status": {"containerStatuses": [{"name": "app", "state": {"terminated": {"exitCode": 1}}}]},
        }));
        let (ended, policy) = (pod.terminations().next().unwrap(), Policy::default());
        let (mut shared, mut states) = (SharedReadings::default(), Vec::new());
        let mut is_shared = |namespace, workload, error: &str, is_settling: bool| {
            let baseline = is_settling.then(|| RestartBaseline::of(&pod));
            let mut state = PodState::new(&pod, baseline.as_ref(), &policy);
            let time = format!("10:00:0{}", states.len());
            let log = format!("2026-03-14 {time} FATAL {error}\n");
            state.workload = Some(Workload::new("Deployment", workload));
            (state.history).record(
                "app",
                LogDiagnosis::new(&ended, Ok(log.as_bytes()), &policy),
            );
            shared.share(namespace, &mut state);
            let reading = state.history.reading(&ended).unwrap();
            let is_own = reading.classification.excerpt.contains(&time);
            states.push(state);
            !is_own
        };
        let full = "no space left on device";
        assert!(!is_shared("shop", "api", full, false));
        assert!(is_shared("shop", "api", full, false));
        assert!(!is_shared("shop", "api", full, true));
        assert!(!is_shared("shop", "web", full, false));
        assert!(!is_shared("blog", "api", full, false));
        assert!(!is_shared("shop", "api", "too many open files", false));
    }
}
