//! Classifies logs off the thread that serves everyone, on as few other threads as is safe.
//!
//! Each thread costs a heap and a cache for every pattern, so logs wait in line. A policy's own
//! patterns can be slow, so a namespace that has some gets a line to itself.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;

use crate::{
    diagnose::crash::{self, LogDiagnosis},
    model::{LogGap, Pod, Termination},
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
    use serde_json::json;

    use super::*;
    use crate::policy::Compiled;

    #[test]
    fn a_namespaces_own_patterns_hold_up_no_other() {
        let policy = |spec| Compiled::new(&serde_json::from_value(spec).unwrap()).policy;
        let rule = json!({"name": "a", "pattern": "a", "reason": "Mine"});
        let (plain, own) = (policy(json!({})), policy(json!({"rules": [rule]})));
        let classifiers = Classifiers::default();
        let is_free = |namespace, policy| classifiers.line(namespace, policy).try_lock().is_ok();

        let _slow = classifiers.line("slow", &own).try_lock_owned().unwrap();
        assert!(!is_free("slow", &own));
        assert!(is_free("other", &own) && is_free("other", &plain));
    }
}
