//! What one pod should show, and the writes that it takes. No I/O and no clock.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::ObjectReference;

use super::state::PodState;
use crate::{
    api::{Finding, Reason},
    cache::{Cache, TrackedPod},
    controller::reports::PendingReports,
    diagnose::{self, PodView, crash},
    findings::{
        Attribution, ObjectFindings,
        counting::{Count, CountInputs, Crash, CrashCounter, ObservedCrash, Outlook},
        is_about_a_dependency,
    },
    model::{InstanceId, Pod, Role, Termination, after, earliest, workload::Origin},
    policy::Policy,
    sinks::{Disclosed, Write, Written},
};

pub struct PodInputs<'a> {
    pub cache: &'a Cache,
    pub tracked: &'a TrackedPod,
    /// Its findings in the store.
    pub previous: &'a [Finding],
    pub attributions: &'a [Attribution],
    pub policy: &'a Policy,
    /// `None` where reports can't be kept.
    pub reports: Option<&'a PendingReports>,
}

pub struct PodPlan {
    pub findings: ObjectFindings,
    pub counts: Vec<Count>,
    pub writes: Vec<Write>,
    /// When time alone changes the plan.
    pub recheck_at: Option<Timestamp>,
}

pub fn plan(state: &mut PodState, inputs: &PodInputs<'_>, now: Timestamp) -> PodPlan {
    let PodInputs {
        cache,
        tracked,
        policy,
        ..
    } = *inputs;
    let (pod, namespace) = (&*tracked.pod, tracked.pod.namespace());
    let is_going = pod.is_terminating() || tracked.is_gone;
    let workload = (state.workload.take().filter(|_| is_going))
        .unwrap_or_else(|| cache.workload(namespace, &Origin::of(pod)));
    state.workload = Some(workload.clone());
    let mut previous = (state.inherited.take()).unwrap_or_else(|| inputs.previous.to_vec());
    // Findings can come from annotations, which anyone who may patch the pod can write.
    previous.retain(|finding| policy.can_give(&finding.reason));

    let view = PodView::of(cache, pod, &previous, &state.history);
    let mut diagnosis = diagnose::diagnose(&view, policy, now);
    state.regressions.add_to(&mut diagnosis.findings);
    let mut crashes = observe_crashes(&view, &diagnosis.findings, &state.counter, inputs, now);
    for observed in &mut crashes {
        let container = observed.container.as_deref().unwrap_or_default();
        observed.crash.previous_image = state.regressions.previous_image(container);
        Attribution::add_all(inputs.attributions, observed.finding.as_mut_slice());
        policy.mark_ignored(observed.finding.as_mut_slice(), now);
    }
    state.counter.forget_lost_reports(&cache.reports, |report| {
        cache.reports.digests.get(namespace, report).is_none()
            && !inputs
                .reports
                .is_some_and(|it| it.holds(namespace, report, pod.uid()))
    });
    let counting = CountInputs {
        namespace,
        workload: &workload,
        reports: &cache.reports,
        reported_after: (policy.writes.reports && inputs.reports.is_some())
            .then(|| after(now, -policy.retention)),
        outlook: match tracked.is_gone {
            true => Outlook::Final,
            false if state.log_reads.is_awaited() => Outlook::AwaitingLog,
            false => Outlook::Usual,
        },
    };
    let (counts, settles_at) = state.counter.count(crashes, &counting, now);

    let mut findings = diagnosis.findings;
    findings.retain(|_| !tracked.is_gone);
    for finding in &mut findings {
        if state.counter.is_settling(finding.container.as_deref()) {
            crash::keep_firmer_cause(finding, &previous);
        }
    }
    policy.mark_ignored(&mut findings, now);
    let recheck_at = earliest([diagnosis.recheck_at, settles_at]);
    if findings.is_empty() && recheck_at.is_none() && !pod.status.has_waiting() {
        state.history.forget_logs();
    }

    // A pod on its way out keeps what it shows; a write would only add to a rollout's load.
    let is_left_alone = is_going && findings.is_empty();
    state.events.owes_recovered &= !is_left_alone && policy.writes.events;
    // The next correlation wakes it.
    let mut shown = findings.clone();
    let awaits_root = !Attribution::add_all(inputs.attributions, &mut shown);
    let (writes, next_write) = match is_left_alone || awaits_root {
        true => (Vec::new(), None),
        false => plan_writes(state, pod, &shown, policy, now),
    };
    // A log that came due since the reads.
    let unread = Some(after(now, SignedDuration::from_secs(5)))
        .filter(|_| !diagnosis.wanted_logs.is_empty() && !tracked.is_gone);
    let expiry = policy.next_expiry(now).filter(|_| !findings.is_empty());
    PodPlan {
        findings: ObjectFindings {
            workload,
            labels: pod.labels(),
            findings,
        },
        counts,
        writes,
        recheck_at: earliest([
            recheck_at,
            next_write,
            expiry,
            unread,
            state.log_reads.retry_at,
        ]),
    }
}

/// Takes what became of a planned write. Returns when to plan again for its sake.
pub fn confirm(state: &mut PodState, write: Write, written: Written) -> Option<Timestamp> {
    match (write, written) {
        (_, Written::Deferred(until)) => return Some(until),
        (Write::Event(write), written) => return state.events.confirm(*write, written.series()),
        (Write::Annotations(patch), Written::PodVersion(version)) => {
            state.annotations.confirm(*patch, version)
        }
        (Write::Annotations(patch), Written::Refused) => state.annotations.refuse(*patch),
        _ => {}
    }
    None
}

/// The ending of the pod, or else the latest termination of each container.
fn observe_crashes(
    view: &PodView<'_>,
    findings: &[Finding],
    counter: &CrashCounter,
    inputs: &PodInputs<'_>,
    now: Timestamp,
) -> Vec<ObservedCrash> {
    let PodInputs {
        cache,
        tracked,
        policy,
        ..
    } = *inputs;
    if let Some(ending) = crash::pod_ending(view, policy) {
        let at = ending.since.unwrap_or(now);
        let image = view.pod.spec.containers.first().map_or("", |it| &it.image);
        return vec![ObservedCrash {
            container: None,
            instance: InstanceId::WHOLE_POD,
            crash: crash_of(view.pod, image, 1, at),
            finding: (now < after(at, policy.restart_window)).then_some(ending),
            excerpt: String::new(),
            disclosure: policy.disclosure_revision(),
        }];
    }
    let alive = &**tracked.alive();
    if alive.is_terminating()
        || findings
            .iter()
            .any(|it| it.reason == Reason::KubeletRejected)
    {
        return Vec::new();
    }
    let view = PodView::of(cache, alive, view.previous, view.history);
    let observe = |termination: Termination<'_>| {
        let (name, image) = (termination.name(), &termination.container.image);
        let at = termination.time().unwrap_or_default();
        let is_shown =
            |it: &&Finding| it.container.as_deref() == Some(name) && it.is_about_an_ending();
        // A crash counts even if the container has since finished, or the pod is being deleted.
        let unshown = || {
            (counter.will_count(&termination)).then(|| crash::cause(&termination, &view, policy))?
        };
        let log = view.history.reading(&termination);
        ObservedCrash {
            container: Some(name.to_owned()),
            instance: termination.instance(),
            finding: findings.iter().find(is_shown).cloned().or_else(unshown),
            crash: crash_of(alive, image, termination.number, at),
            excerpt: log
                .map(|it| it.classification.excerpt.clone())
                .unwrap_or_default(),
            disclosure: policy.disclosure_revision(),
        }
    };
    alive.terminations().map(observe).collect()
}

fn crash_of(pod: &Pod, image: &str, number: u32, at: Timestamp) -> Crash {
    Crash {
        pod: pod.name().to_owned(),
        pod_uid: pod.uid().to_owned(),
        pod_labels: pod.labels(),
        node: pod.spec.node_name.clone(),
        image: image.to_owned(),
        previous_image: None,
        number,
        at,
    }
}

/// Only the difference, if any, and when an Event is next due.
fn plan_writes(
    state: &mut PodState,
    pod: &Pod,
    findings: &[Finding],
    policy: &Policy,
    now: Timestamp,
) -> (Vec<Write>, Option<Timestamp>) {
    let disclosed = Disclosed::of(findings, policy);
    let patch = state.annotations.plan(pod, &disclosed, policy, now);
    let root_expires = state.annotations.keeps_root_until.filter(|it| now < *it);
    let mut writes = Vec::from_iter(patch.map(|it| Write::Annotations(it.into())));
    if !policy.writes.events {
        return (writes, root_expires);
    }
    let occurrence = |finding: &Finding| {
        let container = finding.container.as_deref();
        let crashed = (pod.terminations())
            .find(|it| Some(it.name()) == container && finding.is_about_an_ending())
            .and_then(|it| it.time());
        let may_get_a_root = is_about_a_dependency(finding) && finding.caused_by.is_none();
        let may_change = (crash::may_give_way(finding) || may_get_a_root)
            && state.counter.is_settling(container);
        let at = crashed.or(finding.since).unwrap_or_default();
        (!may_change).then(|| (reference(pod, container), at))
    };
    let (mut events, next) = state.events.plan(&disclosed, occurrence, now);
    let phase = pod.status.phase.as_str();
    let is_up = ["Running", "Succeeded"].contains(&phase)
        && !pod.status.has_waiting()
        && pod.unready_since().is_none();
    if state.events.owes_recovered && findings.is_empty() && is_up {
        events.extend(state.events.plan_recovered(reference(pod, None), now));
    }
    state.events.owes_recovered &= phase != "Failed";
    writes.extend(events.into_iter().map(|event| Write::Event(event.into())));
    (writes, earliest([next, root_expires]))
}

fn reference(pod: &Pod, container: Option<&str>) -> ObjectReference {
    let container = pod
        .containers()
        .find(|(_, it, _)| Some(&*it.name) == container);
    ObjectReference {
        api_version: Some("v1".to_owned()),
        kind: Some("Pod".to_owned()),
        namespace: Some(pod.namespace().to_owned()),
        name: Some(pod.name().to_owned()),
        uid: Some(pod.event_uid().to_owned()),
        field_path: container.map(|(role, container, _)| match role {
            Role::Regular => format!("spec.containers{{{}}}", container.name),
            Role::Init | Role::Sidecar => format!("spec.initContainers{{{}}}", container.name),
        }),
        resource_version: None,
    }
}
