//! Why a pod has no node. The scheduler's verdict decides; our copy of the nodes adds the figures.

pub(super) mod fit;
mod held;
mod neighbours;
mod obstacle;
mod placement;
mod preemption;
mod resources;
mod scale_up;
pub(super) mod verdict;

use jiff::{SignedDuration, Timestamp};

use fit::Fit;
use preemption::Preemption;
use scale_up::ScaleUp;
use verdict::{Obstacle, Verdict, is_reserving};

use super::{
    Draft, PendingCheck, scheduling_time, storage, unseen,
    words::{gist, list},
};
use crate::{
    api::{Confidence, Reason, Symptom},
    model::{Pod, after},
};

/// A working scheduler has looked at a pod by then, even behind a long queue.
const FIRST_LOOK: SignedDuration = SignedDuration::from_secs(20);
const DEFAULT_SCHEDULER: &str = "default-scheduler";

pub(super) fn diagnose(pod: &Pod, check: &mut PendingCheck<'_>) {
    if !pod.spec.scheduling_gates.is_empty() {
        let gates = list(pod.spec.scheduling_gates.iter().map(|gate| &gate.name));
        let draft = Draft::new(
            Reason::SchedulingGated,
            format!("Held by the scheduling gate {gates}"),
            &[&gates],
        );
        return check.report(draft, None, pod.created().unwrap_or(check.now));
    }
    // Only the last finding knows that the pod was stuck before a late scheduler's verdict or,
    // after a restart, when it was ungated.
    let known = check
        .known(None)
        .filter(|known| known.symptom == Some(Symptom::Pending));
    let since = known
        .and_then(|known| known.since)
        .or(scheduling_time(pod))
        .max(check.cluster.milestones.ungated)
        .unwrap_or(check.now);

    let verdict = last_verdict(pod, check).filter(|_| !held::outdates_verdict(pod, check));
    let verdict = verdict.map(Verdict::parse);
    let draft = match (storage::blocker(pod, verdict.as_ref(), check), &verdict) {
        (Some(draft), _) => draft,
        (None, Some(verdict)) if pod.spec.is_described && verdict.message.is_empty() => {
            held::out_of_sight("scheduling gates, or the verdict in its condition")
        }
        (None, Some(verdict)) => return diagnose_refusal(pod, verdict, since, check),
        (None, None) if is_in_the_queue(pod, since, check) => return,
        (None, None) => unanswered(pod, since, check),
    };
    if !check.is_early(since) {
        check.report(
            draft.quote_all(verdict.map(|verdict| verdict.message)),
            None,
            since,
        );
    }
}

fn last_verdict<'a>(pod: &'a Pod, check: &PendingCheck<'a>) -> Option<&'a str> {
    let condition = pod.status.condition("PodScheduled");
    let refusal =
        condition.filter(|found| found.status == "False" && found.reason != "SchedulingGated");
    // The condition holds the whole message. The Event is cut, but some schedulers write no other.
    let event =
        check.latest(|event| event.reason == "FailedScheduling" && !scale_up::is_refusal(event));
    match (refusal, event) {
        (Some(refusal), Some(event)) if refusal.message.is_empty() => Some(&event.message),
        (Some(refusal), _) => Some(&refusal.message),
        (None, event) => event.map(|event| event.message.as_str()),
    }
}

fn scheduler_of(pod: &Pod) -> &str {
    let named = pod.spec.scheduler_name.as_deref();
    named.unwrap_or(DEFAULT_SCHEDULER)
}

/// A busy scheduler is not a dead one, however short `pending.after` is. On demand there is no
/// waiting: a dump's clock can stand at the pod's creation.
fn is_in_the_queue(pod: &Pod, since: Timestamp, check: &mut PendingCheck<'_>) -> bool {
    scheduler_of(pod) == DEFAULT_SCHEDULER
        && !check.policy.pending_after.is_zero()
        && check.is_before(after(since, FIRST_LOOK))
}

fn unanswered(pod: &Pod, since: Timestamp, check: &mut PendingCheck<'_>) -> Draft {
    if let Some(held) = held::reason(pod, since, check) {
        return held;
    }
    // The scheduler holds such a pod back without a word until its ResourceClaims exist.
    if !pod.spec.resource_claims.is_empty() {
        let names = list(pod.spec.resource_claims.iter().map(|claim| &claim.name));
        let summary = format!(
            "The scheduler has not tried the pod, as happens while the ResourceClaim for {names} doesn't exist"
        );
        let failure = check.latest(|event| event.reason == "FailedResourceClaimCreation");
        return Draft::new(Reason::ResourceClaimUnavailable, summary, &[&names])
            .quote_all(failure.map(|event| &event.message))
            .at_most(if failure.is_some() {
                Confidence::High
            } else {
                Confidence::Medium
            });
    }
    if pod.spec.is_described {
        return held::out_of_sight("its schedulerName or its ResourceClaims");
    }
    let scheduler = scheduler_of(pod);
    let mut summary = "No scheduler has looked at the pod".to_owned();
    let named = pod.spec.scheduler_name.iter();
    summary.extend(named.map(|name| format!("; its schedulerName is {name}")));
    let is_new = check.is_before(after(since, FIRST_LOOK));
    // The scheduler is just as silent while it waits for a volume to be provisioned.
    let may_be_provisioning = check.cluster.claims.len() < pod.claims().count();
    if may_be_provisioning {
        check.lacks(unseen::CLAIMS);
    }
    Draft::new(Reason::SchedulerNotResponding, summary, &[scheduler])
        .quote("the pod has neither a node nor a scheduler's verdict")
        .at_most(if is_new || may_be_provisioning {
            Confidence::Low
        } else {
            Confidence::High
        })
}

/// For a pod that the scheduler tried on the nodes, in vain.
fn diagnose_refusal(
    pod: &Pod,
    verdict: &Verdict<'_>,
    since: Timestamp,
    check: &mut PendingCheck<'_>,
) {
    let preemption = preemption::progress(pod, since, check);
    if let Preemption::UnderWay(draft) = preemption {
        return check.report(draft.quote(verdict.message), None, since);
    }
    let scale_up = scale_up::progress(check);
    if let ScaleUp::UnderWay(draft, announced) = scale_up {
        return check.report(draft.quote(verdict.message), None, announced);
    }
    if check.is_early(since) {
        return;
    }
    let cause = shared_cause(pod, verdict, check);
    let draft = match (preemption, scale_up) {
        (Preemption::Stuck(delay), _) => preemption::stuck(&delay, &cause),
        (_, ScaleUp::Overdue) => scale_up::overdue(&cause, check),
        _ => cause,
    };
    let refusal = check
        .latest(scale_up::is_refusal)
        .map(|event| &event.message);
    check.report(draft.quote(verdict.message).quote_all(refusal), None, since);
}

/// Pods of one shape share one calculation, unless volumes or host ports set them apart.
fn shared_cause(pod: &Pod, verdict: &Verdict<'_>, check: &mut PendingCheck<'_>) -> Draft {
    let (cluster, fit) = (check.cluster, Fit::new(pod, check.cluster));
    let is_plain = fit.pod_requests.claims.is_empty() && fit.pod_requests.host_ports.is_empty();
    let Some(misfits) = cluster
        .misfits
        .filter(|_| is_plain && cluster.nodes.is_some())
    else {
        return cause(&fit, verdict, check);
    };
    let redaction = &check.policy.redaction_revision;
    let circumstances = format!("{} {redaction} {}", cluster.has_every_pod, verdict.message);
    let (finding, gaps) = misfits.shared(pod, circumstances, check.now, || {
        let known = std::mem::take(&mut check.diagnosis.incomplete);
        let finding = cause(&fit, verdict, check).unfinished();
        (
            finding,
            std::mem::replace(&mut check.diagnosis.incomplete, known),
        )
    });
    gaps.iter().for_each(|gap| check.lacks(gap));
    Draft::recalled(&finding)
}

fn cause(fit: &Fit<'_>, verdict: &Verdict<'_>, check: &mut PendingCheck<'_>) -> Draft {
    let stated = verdict.obstacle();
    let is_checkable = (Obstacle::Cordon..=Obstacle::Resources).contains(&stated)
        || stated == Obstacle::VolumeNode;
    if is_checkable && fit.cluster.nodes.is_none() {
        check.lacks(unseen::NODES);
    }
    let checked = if is_checkable {
        obstacle_where_meant(fit, verdict, stated)
    } else {
        None
    };
    match checked.unwrap_or(stated) {
        Obstacle::NoNodes => Draft::new(
            Reason::NoSchedulableNodes,
            "The cluster has no nodes",
            &["none"],
        ),
        Obstacle::Cordon => placement::cordoned(fit, verdict),
        Obstacle::Taint => placement::tainted(fit, verdict),
        Obstacle::NodeAffinity => placement::unselected(fit, verdict),
        Obstacle::HostPort => neighbours::port_taken(fit),
        Obstacle::Resources => resources::insufficient(fit, verdict, check),
        Obstacle::Spread => neighbours::spread(fit.pod, verdict),
        Obstacle::PodAffinity => neighbours::affinity(fit.pod, verdict),
        Obstacle::Devices => no_devices(fit.pod, verdict, check),
        Obstacle::Other => {
            let said = verdict
                .of(Obstacle::Other)
                .next()
                .map_or("", |clause| clause.text);
            let summary = match gist(said, check.policy).as_str() {
                "" => "The scheduler can't place the pod, and doesn't say why".to_owned(),
                said => format!("The scheduler can't place the pod: {said}"),
            };
            Draft::new(Reason::Unschedulable, summary, &[]).at_most(Confidence::Low)
        }
        about_storage => storage::as_stated(about_storage, fit, verdict, check),
    }
}

/// What stops the pod on the nodes that it was meant for, if the verdict lists that too.
///
/// "1 had an untolerated taint, 5 didn't match the selector" is about the taint if the one
/// node has the label, and about the selector if not. Only the nodes tell which.
fn obstacle_where_meant(
    fit: &Fit<'_>,
    verdict: &Verdict<'_>,
    stated: Obstacle,
) -> Option<Obstacle> {
    let meant = fit
        .cluster
        .each_node()
        .filter(|node| fit.is_meant_for(node));
    let stops = meant.map(|node| {
        let is_ordinary = !fit.untolerated(node).any(|taint| is_reserving(&taint.key));
        Some((is_ordinary, fit.obstacle(node)?))
    });
    let stops = stops.collect::<Option<Vec<_>>>()?;
    let (is_ordinary, obstacle) = *stops.iter().max()?;
    let outranks = match stated {
        // The verdict has weighed the two, and a cordoned node would indeed do.
        Obstacle::Cordon if obstacle == Obstacle::Taint => {
            is_ordinary && !stops.contains(&(true, Obstacle::Cordon))
        }
        Obstacle::NodeAffinity => true,
        // That finding says itself when the volume's nodes are tainted or cordoned.
        Obstacle::VolumeNode => obstacle >= Obstacle::HostPort,
        _ => is_ordinary,
    };
    (outranks && verdict.has(obstacle)).then_some(obstacle)
}

fn no_devices(pod: &Pod, verdict: &Verdict<'_>, check: &PendingCheck<'_>) -> Draft {
    let names = list(pod.spec.resource_claims.iter().map(|claim| &claim.name));
    let said = verdict
        .of(Obstacle::Devices)
        .next()
        .map_or("", |clause| clause.text);
    let subject = format!("Resource claim {names}");
    let summary = format!(
        "{} can't be met: {}",
        subject.trim_end(),
        gist(said, check.policy)
    );
    Draft::new(Reason::ResourceClaimUnavailable, summary, &[&names])
}
