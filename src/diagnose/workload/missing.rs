//! A workload that lacks pods, or whose rollout has stalled, with no refusal on record.

use jiff::SignedDuration;

use super::{ControllerView, WorkloadCheck};
use crate::{
    api::{Confidence, Reason, Symptom},
    cache::Cache,
    diagnose::pending::{Draft, words::count},
    model::ControllerFacts,
};

/// A controller that is at work moves within this time. Even `explain` waits for it.
const CONTROLLER_PACE: SignedDuration = SignedDuration::from_secs(60);
/// Longer than a Job backs off after a failed pod (`MaxJobPodFailureBackOff`, 10 minutes).
const JOB_BACK_OFF: SignedDuration = SignedDuration::from_mins(11);

const ADVICE: &str = "Look for FailedCreate Events with kubectl describe, and try the pod \
    template with kubectl create --dry-run=server. If nothing refuses it, check that \
    kube-controller-manager is running, and read its log.";

/// How many pods it should make just now, and hasn't.
pub(super) fn lacking(view: &ControllerView<'_>, cache: &Cache) -> u32 {
    let Some(facts) = view.detail.map(|it| &it.facts) else {
        return 0;
    };
    let short = facts.wanted.unwrap_or(0).saturating_sub(facts.existing);
    if short == 0 || !facts.has_status || facts.is_held {
        return 0;
    }
    // A pod that is still there tells its own story, even if it is terminating. Only ReplicaSets
    // replace one that has ended at once.
    let counts_ended = matches!(view.key.kind, "StatefulSet" | "DaemonSet" | "Job");
    let pods = cache.pods_of(&view.key);
    let pods = Vec::from_iter(pods.filter(|(_, it)| counts_ended || it.pod_requests.is_some()));
    let existing = facts
        .existing
        .max(pods.len().try_into().unwrap_or(u32::MAX));
    let is_waiting = match view.key.kind {
        "Job" => existing > 0,
        _ => {
            facts.is_ordered
                && (facts.available < existing
                    || pods.iter().any(|(_, it)| it.is_terminating || !it.is_ready))
        }
    };
    match is_waiting {
        true => 0,
        false => facts.wanted.unwrap_or(0).saturating_sub(existing),
    }
}

pub(super) fn diagnose(check: &mut WorkloadCheck<'_>) {
    // A Deployment counts the pods of all its ReplicaSets. A CronJob counts none.
    let views = check
        .family()
        .filter(|it| it.key.kind == "Job" || it.key == check.own.key);
    for view in Vec::from_iter(views) {
        if diagnose_one(view, check).is_some() {
            return;
        }
    }
}

fn diagnose_one(view: &ControllerView<'_>, check: &mut WorkloadCheck<'_>) -> Option<()> {
    let (cache, detail) = (check.cache, view.detail?);
    let facts = &detail.facts;
    let stall = facts
        .failure
        .as_ref()
        .filter(|_| view.key.kind == "Deployment");
    let missing = lacking(view, cache);
    if missing == 0 && !(stall.is_some() && is_stalled(view, facts, cache)) {
        return None;
    }
    let events = check.family().filter_map(|it| it.events.last());
    let moves = [
        facts.created,
        facts.started,
        facts.last_transition,
        detail.changed_at,
        view.newest_pod(cache),
        events.map(|it| it.last).max(),
    ];
    // Without any time, nothing tells this from a workload that was made a moment ago.
    let since = moves.into_iter().max().flatten()?;
    let known = (check.previous.iter())
        .find(|it| it.reason == Reason::Unknown && it.symptom == Some(Symptom::Pending));
    let pace = match facts.failed {
        // The controller has waited already.
        _ if stall.is_some() && detail.changed_at.is_none() => SignedDuration::ZERO,
        0 => CONTROLLER_PACE,
        _ => JOB_BACK_OFF,
    };
    if known.is_none() && check.is_early(since, pace) {
        return None;
    }
    let wanted = facts.wanted?;
    let subject = match view.key == check.own.key {
        true => "It".to_owned(),
        false => format!("Job {}", view.key.name),
    };
    let (of, state) = (
        count(wanted as usize, "pod"),
        wanted.saturating_sub(missing),
    );
    let state = match missing {
        0 => format!(
            "Its rollout has stalled with {} of {of} updated and {} available",
            facts.updated, facts.available
        ),
        _ => format!("{subject} has {state} of {of}"),
    };
    let why = match facts.is_unobserved {
        true => "its controller hasn't acted on its latest spec",
        false => "nothing on record says why",
    };
    let draft = Draft::new(
        Reason::Unknown,
        format!("{state}, and {why}"),
        &["missing pods"],
    )
    .at_most(Confidence::Low)
    .advise(ADVICE)
    .quote_all(stall.map(|it| format!("{}: {}", it.reason, it.message)));
    check.report_pending(
        draft,
        known.and_then(|it| it.since).or(Some(since)),
        missing,
    );
    Some(())
}

/// Whether a rollout that is past its deadline has no unready pod to show for it.
fn is_stalled(view: &ControllerView<'_>, facts: &ControllerFacts, cache: &Cache) -> bool {
    let wanted = facts.wanted.unwrap_or(0);
    let mut pods = cache.pods_of(&view.key).peekable();
    match pods.peek() {
        _ if facts.is_held || facts.is_unobserved => false,
        None => facts.available.min(facts.updated) < wanted,
        Some(_) => {
            facts.updated < wanted
                && facts.available >= facts.existing
                && pods.all(|(_, it)| !it.is_terminating)
        }
    }
}
