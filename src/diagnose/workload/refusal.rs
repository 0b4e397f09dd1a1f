//! A workload whose pods the API server refuses to create.

use jiff::{SignedDuration, Timestamp};

use super::{ControllerView, WorkloadCheck, missing::lacking, refusal_words::describe};
use crate::{
    api::{Finding, Reason},
    cache::Cache,
    model::{EventRecord, Schedule, after, earliest},
};

/// A controller can make one pod and be refused the next, and writes its status after both.
const STATUS_LAG: SignedDuration = SignedDuration::from_secs(5);

struct Refusal<'a> {
    message: &'a str,
    since: Option<Timestamp>,
    /// When the controller was last seen to get on.
    moved_at: Option<Timestamp>,
    missing_pods: u32,
}

/// Returns whether there is a refusal, even one that is too recent to tell of.
pub(super) fn diagnose(check: &mut WorkloadCheck<'_>) -> bool {
    let cache = check.cache;
    let known = (check.previous.iter()).find(|it| it.reason == Reason::PodCreationRejected);
    // A Deployment that can't see its ReplicaSets tells itself whether they have caught up.
    let may_lack = |it: &&ControllerView<'_>| it.record.is_some() || check.own.detail.is_some();
    let children = check.children.iter().filter(may_lack);
    let mut refusals: Vec<_> = children.filter_map(|it| refusal(it, cache)).collect();
    // A Deployment only repeats what its ReplicaSet was first told.
    if refusals.is_empty() {
        refusals.extend(refusal(check.own, cache));
    }
    let Some(latest) = refusals.iter().max_by_key(|it| it.since) else {
        return known.is_some_and(|known| recall(known, check));
    };
    let since = earliest(
        refusals
            .iter()
            .map(|it| it.since)
            .chain(known.map(|it| it.since)),
    );
    let stuck_since = earliest(refusals.iter().map(|it| it.since.max(it.moved_at)));
    if known.is_none() && stuck_since.is_some_and(|it| check.is_early(it, SignedDuration::ZERO)) {
        return true;
    }
    let missing_pods = (refusals.iter().map(|it| it.missing_pods)).fold(0, u32::saturating_add);
    let draft = describe(
        latest.message,
        &check.own.key.namespace,
        cache,
        check.policy,
    );
    check.report_pending(draft, since, missing_pods);
    true
}

/// Events expire or are dropped, and the pods are still missing.
fn recall(known: &Finding, check: &mut WorkloadCheck<'_>) -> bool {
    let missing = check.family().map(|it| lacking(it, check.cache)).max();
    let Some(missing_pods @ 1..) = missing else {
        return false;
    };
    let finding = Finding {
        missing_pods,
        ..known.clone()
    };
    check.diagnosis.findings.push(finding);
    true
}

fn refusal<'a>(view: &ControllerView<'a>, cache: &Cache) -> Option<Refusal<'a>> {
    let facts = view.detail.map(|it| &it.facts);
    let recorded = facts.and_then(|it| it.refusal.as_deref());
    let with_reason = |reason| {
        view.events
            .iter()
            .copied()
            .filter(move |it| it.reason == reason)
    };
    if view.record.is_some() && facts.is_none_or(|it| it.wanted == Some(0))
        || facts.is_some_and(|it| it.cron.is_some() && it.is_held)
        || recorded.is_none() && with_reason("FailedCreate").next().is_none()
    {
        return None;
    }
    let made_at = last_made(view, cache);
    let stands = |it: &&EventRecord| Some(it.last) >= made_at;
    let failures: Vec<_> = with_reason("FailedCreate").filter(stands).collect();

    let live = cache.pods_of(&view.key);
    let live = live.filter(|(_, it)| it.pod_requests.is_some() && !it.is_terminating);
    let live = u32::try_from(live.count()).unwrap_or(u32::MAX);
    let missing_pods = facts.and_then(|it| Some(it.wanted?.saturating_sub(it.existing.max(live))));
    if recorded.is_none() && missing_pods == Some(0) {
        return None;
    }
    // The condition keeps the first refusal's message, even when the cause has changed.
    let message = failures.last().map(|it| &it.message);
    let first = failures.iter().map(|it| it.first).min();
    Some(Refusal {
        message: message.or(recorded.map(|it| &it.message))?,
        since: (recorded.and_then(|it| it.last_transition_time))
            .or(first.map(|it| made_at.map_or(it, |made| it.max(made)))),
        moved_at: view.detail.and_then(|it| it.moved_at),
        missing_pods: missing_pods.unwrap_or(0).max(1),
    })
}

/// Refusals before this time were overcome. The operator doesn't watch for SuccessfulCreate.
fn last_made(view: &ControllerView<'_>, cache: &Cache) -> Option<Timestamp> {
    let key = &view.key;
    let made = |name: &str, uid: &str| {
        let events = cache.events.about(key.kind, &key.namespace, name, uid);
        let made = events
            .into_iter()
            .rfind(|it| it.reason == "SuccessfulCreate");
        made.map(|it| it.last)
    };
    let told = match view.record {
        // A rollout that mends the template leaves the refused ReplicaSet behind.
        None if key.kind == "ReplicaSet" => {
            let stem = |name: &'_ str| name.rsplit_once('-').map_or(name, |it| it.0).to_owned();
            let all = cache.events.objects(key.kind);
            let siblings =
                all.filter(|it| *it.0 == *key.namespace && stem(it.1) == stem(&key.name));
            siblings.filter_map(|(_, name)| made(name, "")).max()
        }
        record => made(&key.name, record.map_or("", |it| &it.uid)),
    };
    let facts = view.detail.map(|it| &it.facts);
    told.max(
        match facts.and_then(|it| Some((it.cron.as_ref()?, it.started))) {
            // Until the next run was due, the attempts were for one that got its Job in the end.
            Some((cron, last_run)) => {
                let schedule = Schedule::parse(&cron.schedule, cron.time_zone.as_deref());
                let schedule = schedule.filter(|it| it.is_certain(last_run));
                last_run.map(|last| schedule.and_then(|it| it.next(last)).unwrap_or(last))
            }
            None => {
                let moved_at = view.detail.and_then(|it| it.moved_at);
                moved_at
                    .max(view.newest_pod(cache))
                    .map(|it| after(it, -STATUS_LAG))
            }
        },
    )
}
