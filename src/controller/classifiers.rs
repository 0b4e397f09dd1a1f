//! Classifies logs off the thread that serves everyone, on as few other threads as is safe.
//!
//! Each thread costs a heap and a cache for every pattern, so logs wait in line. A policy's own
//! patterns can be slow, so a namespace that has some gets a line to itself.

use std::{collections::HashMap, sync::Arc};

use jiff::Timestamp;
use parking_lot::Mutex;

use crate::{
    diagnose::{crash::LogDiagnosis, readiness::LiveLog},
    model::{Container, LogGap, Pod, Termination},
    policy::Policy,
};

type Line = Arc<tokio::sync::Mutex<()>>;

#[derive(Default)]
pub struct Classifiers {
    shared: Line,
    by_namespace: Mutex<HashMap<String, Line>>,
}

impl Classifiers {
    pub async fn classify(
        &self,
        pod: &Arc<Pod>,
        termination: &Termination<'_>,
        log: Result<Vec<u8>, LogGap>,
        policy: &Arc<Policy>,
    ) -> LogDiagnosis {
        let turn = self.line(pod.namespace(), policy).lock_owned().await;
        let (pod, rules, name) = (
            Arc::clone(pod),
            Arc::clone(policy),
            termination.name().to_owned(),
        );
        let reading = tokio::task::spawn_blocking(move || {
            let termination = pod
                .terminations()
                .find(|termination| termination.name() == name)?;
            let log = log.as_deref().map_err(|gap| *gap);
            Some(LogDiagnosis::new(&termination, log, &rules))
        });
        let reading = reading.await.ok().flatten();
        drop(turn);
        // A copy has no spare capacity, and leaves nothing lasting in the other thread's heap.
        (reading.as_ref().cloned())
            .unwrap_or_else(|| LogDiagnosis::new(termination, Err(LogGap::Unreachable), policy))
    }

    pub async fn classify_live(
        &self,
        pod: &Pod,
        container: &Container,
        log: Result<Vec<u8>, LogGap>,
        policy: &Arc<Policy>,
    ) -> LiveLog {
        let read_at = Timestamp::now();
        let _turn = self.line(pod.namespace(), policy).lock_owned().await;
        let (spec, rules) = (container.clone(), Arc::clone(policy));
        let reading = tokio::task::spawn_blocking(move || {
            LiveLog::new(&spec, log.as_deref().map_err(|gap| *gap), &rules, read_at)
        });
        (reading.await.ok().as_ref().cloned())
            .unwrap_or_else(|| LiveLog::new(container, Err(LogGap::Unreachable), policy, read_at))
    }

    fn line(&self, namespace: &str, policy: &Policy) -> Line {
        if !policy.has_patterns() {
            return Arc::clone(&self.shared);
        }
        let mut lines = self.by_namespace.lock();
        lines.retain(|_, line| Arc::strong_count(line) > 1);
        Arc::clone(lines.entry(namespace.to_owned()).or_default())
    }
}

#[cfg(test)]
mod tests {
    use std::pin::pin;

    use futures::FutureExt;
    use serde_json::json;

    use super::*;
    use crate::model::testing::pod;

    async fn reason(classifiers: &Classifiers, namespace: &str, policy: &Arc<Policy>) -> String {
        let status = json!({"name": "app", "state": {"terminated": {"exitCode": 1}}});
        let pod = Arc::new(pod(json!({
            "metadata": {"namespace": namespace},
            "spec": {"containers": [{"name": "app"}]},
            "status": {"containerStatuses": [status]},
        })));
        let termination = pod.terminations().next().unwrap();
        let log = classifiers.classify(&pod, &termination, Ok(b"disk is full".into()), policy);
        log.await.classification.finding.reason.to_string()
    }

    #[tokio::test(start_paused = true)]
    async fn a_namespaces_own_patterns_hold_up_no_other() {
        let rule = json!({"name": "a", "pattern": "disk", "reason": "Mine"});
        let own = Arc::new(Policy::from_json(json!({"rules": [rule]})));
        let classifiers = Classifiers::default();
        // Stands for a log that its patterns take long over.
        let busy = classifiers.line("slow", &own).lock_owned().await;
        let mut slow = pin!(reason(&classifiers, "slow", &own));
        assert_eq!((&mut slow).now_or_never(), None);

        // The paused clock moves only once nothing else can.
        for (policy, expected) in [(&own, "Mine"), (&Arc::default(), "DiskFull")] {
            let other = reason(&classifiers, "other", policy);
            let other = tokio::time::timeout(std::time::Duration::from_secs(1), other);
            assert_eq!(other.await.unwrap(), expected);
        }
        assert_eq!((&mut slow).now_or_never(), None);
        drop(busy);
        assert_eq!(slow.await, "Mine");
    }
}
