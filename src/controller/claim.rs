//! One pass over one claim: its gauge, and one Event however many pods wait for it.

use std::{
    collections::{BTreeMap, HashMap},
    sync::Arc,
};

use jiff::Timestamp;
use k8s_openapi::api::core::v1::ObjectReference;

use super::{
    context::{Context, Outcome, earliest},
    queue::ReconcileKey,
};
use crate::{
    api::{Finding, Labels, Reason},
    cache::{Name, PodKey},
    policy::Policy,
    sinks::{
        events::{EventLog, EventToEmit},
        metrics::Trouble,
    },
};

#[derive(Default)]
pub struct Claims {
    /// The findings of pods that have a claim as their root cause.
    blame: HashMap<Name, BTreeMap<PodKey, Finding>>,
    cases: HashMap<Name, PodState>,
}

#[derive(Default)]
struct PodState {
    uid: String,
    findings: Vec<Finding>,
    events: EventLog,
}

/// Tells the claims that a pod blames, or no longer does.
pub fn note_findings(context: &Context, pod: &PodKey, previous: &[Finding], findings: &[Finding]) {
    let blame = &mut context.memory.lock().claims.blame;
    for claim in previous
        .iter()
        .chain(findings)
        .filter_map(|finding| finding.claim.as_deref())
    {
        let name = Name::new(&pod.namespace, claim);
        let pods = blame.entry(name.clone()).or_default();
        let now = findings
            .iter()
            .find(|finding| finding.claim.as_deref() == Some(claim));
        let before = match now {
            Some(finding) => pods.insert(pod.clone(), finding.clone()),
            None => pods.remove(pod),
        };
        if pods.is_empty() {
            blame.remove(&name);
        }
        if !before
            .zip(now)
            .is_some_and(|(before, now)| before.same_fault(now))
        {
            context.queue.push(ReconcileKey::Claim(name));
        }
    }
}

pub async fn reconcile(context: &Context, name: &Name) -> Outcome {
    let known = context.memory.lock().claims.cases.remove(name);
    let show = |trouble: Option<Trouble<'_>>| {
        context
            .metrics
            .board
            .lock()
            .set_claim(&name.namespace, &name.name, trouble);
    };
    let Some((uid, labels)) = context.cache.read().claim_identity(name) else {
        show(None);
        return Ok(None);
    };
    let mut case = known.filter(|case| case.uid == uid).unwrap_or(PodState {
        uid,
        ..PodState::default()
    });
    let (policy, now) = (policy_of(context, name, &labels), Timestamp::now());
    let diagnosis = context
        .cache
        .read()
        .diagnose_claim(name, &case.findings, &policy, now);
    let blamed = || {
        context
            .memory
            .lock()
            .claims
            .blame
            .get(name)?
            .values()
            .next()
            .cloned()
    };
    let Some(finding) = diagnosis.findings.into_iter().next().or_else(blamed) else {
        show(None);
        return Ok(diagnosis.recheck_at);
    };
    let finding = Finding {
        container: None,
        ..finding
    };

    let ignored = policy.ignores(&finding, now);
    // Such a claim is sound: it gets the Event, as what all its pods share, but it isn't stuck.
    let is_sound = matches!(
        finding.reason,
        Reason::StaleSchedulerVerdict | Reason::VolumeNodeConflict | Reason::PvcTerminating
    );
    show((!is_sound).then_some(Trouble {
        finding: &finding,
        ignored,
    }));

    let mut told = Ok(None);
    if policy.writes.events && !ignored && !context.settings.dry_run {
        let subject = ObjectReference {
            api_version: Some("v1".to_owned()),
            kind: Some("PersistentVolumeClaim".to_owned()),
            namespace: Some(name.namespace.to_string()),
            name: Some(name.name.to_string()),
            uid: Some(case.uid.clone()),
            ..ObjectReference::default()
        };
        // Each further pod is the same occurrence, not a repeat.
        let mut notice = EventToEmit::of(&finding, Timestamp::UNIX_EPOCH);
        notice.was_reported = true;
        told = case
            .events
            .emit(&context.events, &subject, &notice, now)
            .await;
    }
    case.findings = vec![finding];
    context
        .memory
        .lock()
        .claims
        .cases
        .insert(name.clone(), case);
    let next_event =
        told.map_err(|error| context.failed("create and patch", "events.events.k8s.io", &error))?;
    Ok(earliest([
        diagnosis.recheck_at,
        next_event,
        policy.next_expiry(now),
    ]))
}

/// The policy of a pod that waits for the claim, or else the one that selects the claim's labels.
fn policy_of(context: &Context, claim: &Name, labels: &Labels) -> Arc<Policy> {
    let cache = context.cache.read();
    let mut pods = cache.tracked_using(claim);
    pods.sort();
    let policies = pods.iter().filter_map(|key| {
        Some(context.policy(
            &key.namespace,
            &cache.pods.records.get(&key.namespace, &key.name)?.labels,
        ))
    });
    let most_telling = policies.min_by_key(|policy| !policy.writes.events);
    most_telling.unwrap_or_else(|| context.policy(&claim.namespace, labels))
}
