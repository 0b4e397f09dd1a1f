//! Reconciles an object other than a pod: its findings, and an Event for each.

use std::collections::HashMap;

use jiff::Timestamp;
use k8s_openapi::api::core::v1::ObjectReference;
use parking_lot::{Mutex, RwLock};

use super::{
    changes::{ChangeFinder, Regressions},
    queue::{Outcome, Queue},
};
use crate::{
    api::Finding,
    cache::{Cache, ObjectKey},
    diagnose::checks::{CHECKS, CheckInputs, KindCheck},
    findings::{Attribution, FindingStore, ObjectFindings},
    model::earliest,
    sinks::{Disclosed, Write, Writer, events::EventState},
};

/// Kept while the object has findings.
pub struct ObjectState {
    uid: String,
    events: EventState,
    regressions: Regressions,
}

struct ObjectPlan {
    findings: ObjectFindings,
    writes: Vec<Write>,
    recheck_at: Option<Timestamp>,
}

/// `None` for an object that is gone.
fn plan(
    state: &mut Option<ObjectState>,
    key: &ObjectKey,
    kind: &KindCheck,
    inputs: &CheckInputs<'_>,
) -> Option<ObjectPlan> {
    let checked = (kind.check.diagnose)(inputs, key)?;
    let (policy, now, mut findings) = (checked.policy, inputs.now, checked.diagnosis.findings);
    if state.take_if(|state| state.uid != checked.uid).is_some() {
        // Another object has taken the name, and must not inherit a cause.
        findings.clear();
        return Some(ObjectPlan {
            findings: ObjectFindings {
                workload: checked.workload,
                labels: checked.labels,
                findings,
            },
            writes: Vec::new(),
            recheck_at: Some(now),
        });
    }
    policy.mark_ignored(&mut findings, now);
    let state = state.get_or_insert_with(|| ObjectState {
        events: EventState::inheriting(&findings),
        uid: checked.uid,
        regressions: Regressions::default(),
    });
    let about = ObjectReference {
        api_version: Some(kind.api_version.clone()),
        kind: Some(key.kind.to_owned()),
        namespace: Some(key.namespace.to_string()),
        name: Some(key.name.to_string()),
        uid: Some(state.uid.clone()),
        ..ObjectReference::default()
    };
    // Each further pod that a fault holds up is the same occurrence, but each failed run a repeat.
    let occurrence = |finding: &Finding| {
        let at = finding.since.filter(|_| finding.is_about_an_ending());
        (policy.writes.events).then(|| (about.clone(), at.unwrap_or(Timestamp::UNIX_EPOCH)))
    };
    let mut shown = findings.clone();
    let (events, next_event) =
        match Attribution::add_all(inputs.findings.attributions(key), &mut shown) {
            true => (state.events).plan(&Disclosed::of(&shown, &policy), occurrence, now),
            // The next correlation wakes it.
            false => (Vec::new(), None),
        };
    let expiry = policy.next_expiry(now).filter(|_| !findings.is_empty());
    Some(ObjectPlan {
        findings: ObjectFindings {
            workload: checked.workload,
            labels: checked.labels,
            findings,
        },
        writes: events
            .into_iter()
            .map(|it| Write::Event(it.into()))
            .collect(),
        recheck_at: earliest([checked.diagnosis.recheck_at, next_event, expiry]),
    })
}

pub struct ObjectReconciler<'a> {
    pub states: &'a Mutex<HashMap<ObjectKey, ObjectState>>,
    pub cache: &'a RwLock<Cache>,
    pub findings: &'a RwLock<FindingStore>,
    pub writer: &'a Writer,
    pub queue: &'a Queue,
    pub changes: &'a ChangeFinder<'a>,
}

impl ObjectReconciler<'_> {
    pub async fn reconcile(&self, key: &ObjectKey) -> Outcome {
        let mut state = self.states.lock().remove(key);
        let plan = self.plan(&mut state, key);
        let has_findings = plan
            .as_ref()
            .is_some_and(|it| !it.findings.findings.is_empty());
        if has_findings == self.findings.read().of(key).is_empty() {
            self.queue.push_policy_status(&key.namespace);
        }
        let faults =
            |findings: &[Finding]| Vec::from_iter(findings.iter().map(|it| it.fingerprint.clone()));
        let new = faults(plan.as_ref().map_or(&[], |it| &it.findings.findings));
        let has_changed = new != faults(self.findings.read().of(key));
        let Some(mut plan) = plan else {
            if has_changed {
                self.queue.push_incidents();
            }
            self.findings.write().remove(key);
            return Ok(None);
        };
        let mut state = state.filter(|_| has_findings);
        if let Some(ObjectState { regressions, .. }) = &mut state {
            let ObjectFindings {
                workload, findings, ..
            } = &mut plan.findings;
            (self
                .changes
                .update(regressions, (&key.namespace, workload), None, findings))
            .await;
            regressions.add_to(findings);
        }
        self.findings.write().set(key, plan.findings);
        if has_changed {
            self.queue.push_incidents();
        }
        let mut outcome = Ok(plan.recheck_at);
        let Some(mut state) = state else {
            return outcome;
        };
        for write in plan.writes {
            let written = self.writer.apply(&key.namespace, &write).await;
            if let Write::Event(event) = write {
                let next = written.map(|written| state.events.confirm(*event, written.series()));
                outcome = outcome.and_then(|earlier| Ok(earliest([earlier, next?])));
            }
        }
        self.states.lock().insert(key.clone(), state);
        outcome
    }

    fn plan(&self, state: &mut Option<ObjectState>, key: &ObjectKey) -> Option<ObjectPlan> {
        let kind = CHECKS
            .iter()
            .find(|it| it.kind == key.kind && it.check.is_watched)?;
        // Without the object, nothing would tell when a fault in its Events is over.
        let cache = Some(self.cache.read()).filter(|it| it.is_listed(key.kind))?;
        let inputs = CheckInputs {
            cache: &cache,
            findings: &self.findings.read(),
            policy_for: &|namespace, labels| cache.policies.resolve(namespace, labels),
            now: Timestamp::now(),
        };
        plan(state, key, kind, &inputs)
    }
}
