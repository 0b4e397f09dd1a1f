//! A Job that has failed, with the cause from its pods or from the reports that outlive them.

use jiff::SignedDuration;

use super::{ControllerView, WorkloadCheck};
use crate::{
    api::{Confidence, Finding, Reason, Symptom},
    cache::{Cache, Kind, ObjectKey, ReportDigest, ReportSummary},
    diagnose::{
        Diagnosis,
        checks::{CheckInputs, Checked},
        pending::{Draft, words::count},
        stored,
    },
    model::{Condition, Pod, after, workload::Origin},
    policy::Policy,
};

/// How long a failure is told where no later run can make up for it, or its Job is gone.
const RELEVANCE: SignedDuration = SignedDuration::from_hours(24);
/// The last crash reaches its report within this time, and an Event can't be corrected.
const SETTLING: SignedDuration = SignedDuration::from_secs(10);

const NO_REPORTS: &str = "crashreports: they may hold the cause of a Job whose pods are gone";

/// Whether the pod failed, and its Job or a later run of its CronJob has since succeeded.
pub fn is_made_up_for(cache: &Cache, pod: &Pod) -> bool {
    if pod.status.phase != "Failed" {
        return false;
    }
    let (origin, namespace) = (Origin::of(pod), pod.namespace());
    let Some(job) = origin.link.as_ref().filter(|it| &*it.kind == "Job") else {
        return false;
    };
    let record = cache.controller("Job", namespace, &job.name);
    let workload = cache.workload(namespace, &origin);
    // Without the Jobs, only its successors tell. The names of runs end in their time.
    let has_successor = || {
        let labels = pod.labels();
        let pods = cache.pods.records.in_namespace(namespace);
        pods.filter(|(_, it)| it.has_succeeded).any(|(_, it)| {
            it.origin
                .link
                .as_ref()
                .is_some_and(|other| match other == job {
                    true => it.labels == labels,
                    false => {
                        &*workload.kind == "CronJob"
                            && it.origin.guess == workload
                            && other.name > job.name
                    }
                })
        })
    };
    record.is_some_and(|it| it.success.is_some())
        || (pod.ended_at()).is_some_and(|end| cache.has_succeeded_since(namespace, &workload, end))
        || !cache.is_listed("Job") && has_successor()
}

/// For a pod of a failed Job, how long that failure is told. The pod's log has its cause.
pub fn failure_window(cache: &Cache, pod: &Pod, is_named: bool) -> Option<SignedDuration> {
    let job = Origin::of(pod).link.filter(|it| &*it.kind == "Job")?;
    let facts = |kind, name: &str| {
        Some(
            &cache
                .controller(kind, pod.namespace(), name)?
                .detail
                .as_ref()?
                .facts,
        )
    };
    facts("Job", &job.name)?.failure.as_ref()?;
    let parent = cache.parent(&ObjectKey::new("Job", pod.namespace(), &job.name));
    let runs_again = parent
        .and_then(|it| facts(it.kind, &it.name))
        .is_some_and(|it| !it.is_held);
    Some(if is_named || runs_again {
        SignedDuration::MAX
    } else {
        RELEVANCE
    })
}

pub(super) fn diagnose(check: &mut WorkloadCheck<'_>) {
    let failures = check
        .family()
        .filter(|it| it.key.kind == "Job")
        .filter_map(|job| {
            let facts = &job.detail?.facts;
            let failure = facts.failure.as_deref()?;
            Some((
                failure
                    .last_transition_time
                    .or(facts.started)
                    .or(facts.created),
                job,
                failure,
            ))
        });
    let known = check.previous.iter().find(|it| it.is_about_an_ending());
    let latest = failures.max_by_key(|(at, ..)| *at);
    let finding = match latest {
        Some((Some(at), ..))
            if !check.policy.pending_after.is_zero()
                && check.diagnosis.is_before(check.now, after(at, SETTLING)) =>
        {
            known.cloned()
        }
        Some((at, job, failure)) => Some(Finding {
            symptom: Some(Symptom::Crashed),
            since: at,
            ..failed(job, failure, known.filter(|it| it.since == at), check)
        }),
        None if check.own.key.kind == "CronJob" => deleted_run(check).or(known.cloned()),
        None => None,
    };
    let Some(finding) = finding else {
        return;
    };
    if let Some(at) = finding.since {
        let facts = check.own.detail.map(|it| &it.facts);
        let runs_again = facts.is_some_and(|it| it.cron.is_some() && !it.is_held);
        let lasts = runs_again && latest.is_some() || check.policy.explains_past_crashes;
        if (check.cache).has_succeeded_since(&check.own.key.namespace, check.workload, at)
            || !lasts && !check.diagnosis.is_before(check.now, after(at, RELEVANCE))
        {
            return;
        }
    }
    check.diagnosis.findings.push(finding);
}

fn failed(
    job: &ControllerView<'_>,
    failure: &Condition,
    known: Option<&Finding>,
    check: &mut WorkloadCheck<'_>,
) -> Finding {
    let (cache, key, policy) = (check.cache, &job.key, check.policy);
    let facts = job.detail.map(|it| it.facts.clone()).unwrap_or_default();
    let told = format!("{}: {}", failure.reason, failure.message);
    let of_pods = cache
        .pods_of(key)
        .filter_map(|(name, _)| cache.pods.key(&key.namespace, name));
    let of_pods = of_pods.flat_map(|pod| {
        check
            .findings
            .of(&pod)
            .iter()
            .find(|it| it.is_about_an_ending())
    });
    let is_of_this_run = |it: &&ReportDigest| it.last_seen >= facts.created;
    let cause = of_pods
        .max_by_key(|it| (it.reason != Reason::Unknown, it.since))
        .cloned()
        .or_else(|| {
            let latest = reports_of(cache, key)
                .filter(is_of_this_run)
                .max_by_key(|it| it.last_seen);
            reported(latest?, policy)
        });
    if failure.reason == "DeadlineExceeded" {
        let limit = facts.active_deadline_seconds.map(|it| format!(" of {it}"));
        let summary = format!(
            "Job {} was stopped at its activeDeadlineSeconds{}",
            key.name,
            limit.unwrap_or_default()
        );
        let refusal = job.events.iter().rfind(|it| it.reason == "FailedCreate");
        // Only the reason: the summary may hold a program's text.
        let crash = cause.map(|it| format!("a pod had ended before that, with {}", it.reason));
        let draft = Draft::new(Reason::DeadlineExceeded, summary, &["Job"]).quote(told);
        let draft = draft
            .quote_all(refusal.map(|it| &it.message))
            .quote_all(crash);
        let advice = "See in a run's log and Events where the time goes, or raise the Job's activeDeadlineSeconds.";
        return draft.advise(advice).finish(policy);
    }
    if let Some(cause) = cause {
        return retold(cause, &format!("Job {} failed", key.name));
    }
    if let Some(known) = known {
        return known.clone();
    }
    if !cache.is_listed(ReportSummary::KIND) {
        check.diagnosis.incomplete.push(NO_REPORTS.to_owned());
    }
    let summary = format!(
        "Job {} failed ({}, {}), and nothing on record says why",
        key.name,
        failure.reason,
        count(facts.failed as usize, "failed pod")
    );
    let advice = "Read its pods' logs, or if they are gone, run it again. With restartPolicy Never and a ttlSecondsAfterFinished of hours, a failed Job keeps its pods and their logs.";
    let draft = Draft::new(Reason::Unknown, summary, &["Job", &failure.reason]).quote(told);
    draft.at_most(Confidence::Low).advise(advice).finish(policy)
}

/// The CronJob's last run, if that crashed, is gone and never succeeded.
fn deleted_run(check: &WorkloadCheck<'_>) -> Option<Finding> {
    let facts = &check.own.detail?.facts;
    let reports = check
        .cache
        .reports
        .digests
        .in_namespace(&check.own.key.namespace);
    let own = reports
        .map(|it| it.1)
        .filter(|it| it.workload.as_ref() == Some(check.workload));
    let report = own.max_by_key(|it| it.last_seen)?;
    let has_ended = facts.existing == 0
        && check
            .children
            .iter()
            .all(|it| it.record.is_none_or(|it| it.success.is_some()));
    if !has_ended
        || facts.cron.as_ref()?.may_miss_a_success
        || report.last_seen < facts.started.or(facts.created)
    {
        return None;
    }
    gone(
        report,
        "Its last run crashed, and its Job is gone",
        check.policy,
    )
}

/// A Job that only reports still tell of, for someone who asks about it by name.
pub(super) fn diagnose_deleted(inputs: &CheckInputs<'_>, key: &ObjectKey) -> Option<Checked> {
    let cache = inputs.cache;
    let report = reports_of(cache, key).max_by_key(|it| it.last_seen)?;
    let (workload, labels) = (
        report.workload.clone()?,
        report.bookkeeping.pod_labels.clone(),
    );
    let policy = (inputs.policy_for)(&key.namespace, &labels);
    if !policy.explains_past_crashes {
        return None;
    }
    let mut finding = gone(
        report,
        &format!("Job {} is gone, and its pod had crashed", key.name),
        &policy,
    )?;
    finding.recovered = cache.has_succeeded_since(&key.namespace, &workload, report.last_seen?);
    Some(Checked {
        uid: String::new(),
        workload,
        labels,
        policy,
        diagnosis: Diagnosis {
            findings: vec![finding],
            ..Diagnosis::default()
        },
    })
}

fn reports_of<'a>(cache: &'a Cache, job: &'a ObjectKey) -> impl Iterator<Item = &'a ReportDigest> {
    let reports = cache
        .reports
        .digests
        .in_namespace(&job.namespace)
        .map(|it| it.1);
    reports.filter(|it| {
        job.kind == "Job"
            && it
                .job_crash
                .as_ref()
                .is_some_and(|it| it.jobs.contains(&*job.name))
    })
}

fn reported(report: &ReportDigest, policy: &Policy) -> Option<Finding> {
    let finding = report.job_crash.as_ref()?.finding.clone();
    Some(stored::checked(finding, policy))
}

/// Nothing says how a deleted Job ended.
fn gone(report: &ReportDigest, opening: &str, policy: &Policy) -> Option<Finding> {
    let finding = retold(reported(report, policy)?, opening);
    Some(Finding {
        symptom: Some(Symptom::Crashed),
        since: report.last_seen,
        confidence: finding.confidence.min(Confidence::Medium),
        ..finding
    })
}

/// A pod's finding as its Job's.
fn retold(cause: Finding, opening: &str) -> Finding {
    let retell = |summary| format!("{opening}: {summary}");
    Finding {
        summary: retell(cause.summary),
        summary_without_log: cause.summary_without_log.map(retell),
        runs_again: false,
        recovered: false,
        ..cause
    }
}
