//! The controllers. Of their status a description has only counts.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{annotations, conditions, events::Event, outline::Block, spec::pod_spec};
use crate::model::after;

/// A Job's conditions are not shown, but an Event has the reason of its failure.
const JOB_FAILURES: [&str; 5] = [
    "BackoffLimitExceeded",
    "DeadlineExceeded",
    "PodFailurePolicy",
    "MaxFailedIndexesExceeded",
    "FailedIndexes",
];

/// The number before a word, as in `2 desired | 1 total`.
fn count(text: &str, word: &str) -> Option<u32> {
    let before = text.split_once(word)?.0;
    before.split_whitespace().next_back()?.parse().ok()
}

fn amount(owner: Block<'_>, key: &str) -> Option<u32> {
    owner.str(key).parse().ok()
}

fn template(owner: Block<'_>) -> Value {
    let template = owner.get("Pod Template");
    let labels = template.get("Labels").pairs();
    json!({
        "metadata": {"labels": labels, "annotations": annotations(template)},
        "spec": pod_spec(template),
    })
}

/// A Deployment, ReplicaSet, ReplicationController or StatefulSet.
pub fn replicated(workload: Block<'_>, events: &[Event<'_>], now: Timestamp) -> Value {
    let replicas = |word| count(workload.str("Replicas"), word);
    let mut conditions = conditions(workload);
    // A Deployment's conditions change as it scales. Without that time, one that is in the middle of
    // a rollout would seem to have lacked its pods since it was made.
    let scaled = events.iter().rfind(|it| it.reason == "ScalingReplicaSet");
    for condition in conditions
        .iter_mut()
        .filter(|it| it["type"] == "Progressing")
    {
        condition["lastTransitionTime"] = json!(scaled.and_then(|it| Some(it.last?.before(now))));
    }
    let is_paused = (conditions.iter()).any(|it| it["reason"] == "DeploymentPaused");
    let status = replicas("total").or(replicas("current")).map(|existing| {
        json!({
            "replicas": existing,
            "updatedReplicas": replicas("updated"),
            "availableReplicas": replicas("available"),
            "conditions": conditions,
        })
    });
    json!({
        "spec": {
            "replicas": replicas("desired"),
            "paused": is_paused,
            "podManagementPolicy": workload.some("Pod Management Policy"),
            "updateStrategy": {"type": workload.some("Update Strategy")},
            "selector": {"matchLabels": workload.get("Selector").pairs()},
            "template": template(workload),
        },
        "status": status,
    })
}

/// The ReplicaSet in `Scaled up replica set NAME from 0 to 3`. Older versions leave `from 0` out.
pub fn scaled_from_zero(message: &str) -> Option<&str> {
    let rest = message.strip_prefix("Scaled up replica set ")?;
    let (name, counts) = rest.split_once(' ')?;
    (counts.starts_with("from 0 ") || !counts.contains("from")).then_some(name)
}

pub fn daemon_set(set: Block<'_>) -> Value {
    let status = amount(set, "Current Number of Nodes Scheduled").map(|existing| {
        json!({
            "desiredNumberScheduled": amount(set, "Desired Number of Nodes Scheduled"),
            "currentNumberScheduled": existing,
            "numberReady": amount(set, "Number of Nodes Scheduled with Available Pods"),
        })
    });
    json!({"spec": {"template": template(set)}, "status": status})
}

fn job_spec(job: Block<'_>) -> Value {
    json!({
        "parallelism": amount(job, "Parallelism"),
        "completions": amount(job, "Completions"),
        "backoffLimit": amount(job, "Backoff Limit"),
        "activeDeadlineSeconds": job.number("Active Deadline Seconds"),
        "template": template(job),
    })
}

pub fn job(job: Block<'_>, events: &[Event<'_>], now: Timestamp) -> Value {
    let pods = |word| count(job.str("Pods Statuses"), word);
    let (started, completed) = (job.time("Start Time"), job.time("Completed At"));
    let told = events.iter().rfind(|it| JOB_FAILURES.contains(&it.reason));
    let failure = |reason: &str, message: &str, at: Option<Timestamp>| {
        json!({
            "type": "Failed", "status": "True",
            "reason": reason, "message": message, "lastTransitionTime": at,
        })
    };
    let is_past_limit = (pods("Failed").zip(amount(job, "Backoff Limit")))
        .is_some_and(|(failed, limit)| failed > limit && completed.is_none());
    let failure = match told {
        Some(it) => Some(failure(
            it.reason,
            it.message,
            it.last.map(|it| it.before(now)),
        )),
        None => {
            is_past_limit.then(|| failure(JOB_FAILURES[0], "more pods failed than its limit", None))
        }
    };
    let mut spec = job_spec(job);
    // Older versions don't show the field, but a Job that is suspended has no start.
    spec["suspend"] = (job.is_true("Suspend") || !job.has("Suspend") && started.is_none()).into();
    json!({
        "metadata": {"creationTimestamp": started},
        "spec": spec,
        "status": {
            "active": pods("Active").or(pods("Running")),
            "succeeded": pods("Succeeded"),
            "failed": pods("Failed"),
            "startTime": started,
            "completionTime": completed,
            "conditions": Vec::from_iter(failure),
        },
    })
}

pub fn cron_job(cron: Block<'_>, events: &[Event<'_>], now: Timestamp) -> Value {
    let active = cron.str("Active Jobs").split_terminator(", ");
    let success = events
        .iter()
        .rfind(|it| it.reason == "SawCompletedJob" && it.message.ends_with("Complete"));
    let first_event = events.iter().filter_map(|it| Some(it.first?.before(now)));
    let last_run = cron.time("Last Schedule Time");
    // Only what came after it counts.
    let created = first_event.chain(last_run).min();
    json!({
        "metadata": {"creationTimestamp": created.map(|it| after(it, -SignedDuration::from_secs(1)))},
        "spec": {
            "schedule": cron.str("Schedule"),
            "timeZone": cron.some("Time Zone"),
            "concurrencyPolicy": cron.some("Concurrency Policy"),
            "suspend": cron.is_true("Suspend"),
            "startingDeadlineSeconds": cron.number("Starting Deadline Seconds"),
            "jobTemplate": {"spec": job_spec(cron)},
        },
        "status": {
            "active": Vec::from_iter(active.map(|name| json!({"name": name}))),
            "lastScheduleTime": last_run,
            "lastSuccessfulTime": success.and_then(|it| Some(it.last?.before(now))),
        },
    })
}

pub fn autoscaler(autoscaler: Block<'_>) -> Value {
    let (kind, name) = autoscaler.str("Reference").split_once('/').unzip();
    json!({"spec": {"scaleTargetRef": {"kind": kind, "name": name}}})
}
