//! A CronJob that misses its runs.

use jiff::{SignedDuration, Timestamp};

use super::WorkloadCheck;
use crate::{
    api::{Confidence, Reason},
    diagnose::pending::{Draft, words::list},
    model::{EventRecord, Schedule, after},
};

/// The least wait where the cause is plain.
const PROMPT: SignedDuration = SignedDuration::from_secs(15);
/// Where only the clock shows it. The parts of a dump can be minutes apart.
const LENIENT: SignedDuration = SignedDuration::from_mins(5);
/// What a run may take where those that succeeded are gone.
const USUAL_RUN: SignedDuration = SignedDuration::from_hours(1);
/// Covers any time zone.
const DAY: SignedDuration = SignedDuration::from_hours(24);
/// A shorter startingDeadlineSeconds may be missed (kubernetes.io, "CronJob limitations").
const SHORTEST_DEADLINE: i64 = 10;

pub(super) fn diagnose(check: &mut WorkloadCheck<'_>) -> Option<()> {
    let detail = check.own.detail.filter(|it| !it.facts.is_held)?;
    let (facts, cron) = (&detail.facts, detail.facts.cron.as_ref()?);
    let is_blocked = cron.forbids_overlap && facts.existing > 0;
    let successes = check
        .family()
        .filter_map(|it| it.record?.success.as_deref());
    let successes = Vec::from_iter(successes);
    // Runs that fell due during one that has ended are past mending.
    let jobs = check.children.iter().filter_map(|it| it.detail);
    let ends = jobs
        .map(|it| it.facts.last_transition)
        .chain(successes.iter().map(|it| it.at));
    let last = facts.started.or(facts.created)?;
    let last = ends.flatten().filter(|_| !is_blocked).fold(last, Ord::max);
    let is_pertinent = |it: &&EventRecord| {
        it.tells_of_a_missed_run()
            && it.last > last
            && (it.reason == "JobAlreadyActive") == is_blocked
            && (is_blocked || Some(it.last) >= detail.changed_at.map(|at| after(at, -PROMPT)))
    };
    let event = check.own.events.iter().copied().rfind(is_pertinent);

    let deadline = cron.starting_deadline_seconds;
    // Past a deadline, runs from before an edit or a suspension are rightly dropped.
    let may_be_edited = deadline.is_some() && !is_blocked && facts.generation != Some(1);
    let from = if may_be_edited {
        last.max(detail.spec_seen_at)
    } else {
        last
    };
    let schedule = Schedule::parse(&cron.schedule, cron.time_zone.as_deref());
    // What lacks a generation was written by hand, and its times prove nothing.
    let schedule = schedule.filter(|_| is_blocked || facts.generation.is_some());
    let reckoned = schedule.and_then(|it| match it.is_certain(facts.started) {
        true => it.next(from),
        false => it.next(after(from, DAY)),
    });
    let told = event.map(|it| if it.first > last { it.first } else { it.last });
    let due = reckoned.into_iter().chain(told).min()?;

    let is_too_short = deadline.is_some_and(|it| it < SHORTEST_DEADLINE);
    let is_plain = is_blocked || is_too_short || event.is_some();
    let mut overdue = due.max(detail.changed_at.unwrap_or(due));
    if is_blocked && !successes.is_empty() {
        // Forbid is also how a job that outlasts its period is kept from overlapping.
        let longest = successes.iter().filter_map(|it| it.took).max();
        overdue = overdue.max(after(
            last,
            longest.map_or(USUAL_RUN, |it| it.saturating_mul(2)),
        ));
    }
    if check.is_early(overdue, if is_plain { PROMPT } else { LENIENT }) {
        return None;
    }

    let (id, why, advice) = match (event.map(|it| &*it.reason), deadline) {
        _ if is_blocked => {
            let is_running = |it: &&super::ControllerView<'_>| {
                it.record.is_some_and(|it| it.success.is_none())
                    && it.detail.is_none_or(|it| it.facts.failure.is_none())
            };
            let running = list(
                check
                    .children
                    .iter()
                    .filter(is_running)
                    .map(|it| format!("Job {}", it.key.name)),
            );
            let running = if running.is_empty() {
                "the last run"
            } else {
                &running
            };
            (
                "blocked",
                format!("{running} hasn't ended, and concurrencyPolicy is Forbid"),
                "Find out why the run doesn't end, or delete its Job. An activeDeadlineSeconds in the jobTemplate ends such runs.",
            )
        }
        (Some("UnknownTimeZone" | "UnparseableSchedule" | "InvalidSchedule"), _) => (
            "invalid",
            "the controller can't follow its schedule or timeZone".to_owned(),
            "Correct spec.schedule or spec.timeZone.",
        ),
        (Some("FailedNeedsStart"), _) => (
            "given up",
            "the controller has given up after too many missed runs".to_owned(),
            "Set startingDeadlineSeconds, which limits how far back missed runs are counted.",
        ),
        (reason, Some(seconds))
            if reason.is_some() || after(due, SignedDuration::from_secs(seconds)) < check.now =>
        {
            (
                "deadline",
                format!("none was started within its startingDeadlineSeconds of {seconds}"),
                "Raise startingDeadlineSeconds, to a minute or more. If it is that already, check that kube-controller-manager was running.",
            )
        }
        _ => (
            "idle",
            "the controller hasn't started it".to_owned(),
            "Check that kube-controller-manager is running, and read its log.",
        ),
    };
    let summary = format!("No run since one was due at {}: {why}", minute(due));
    let draft = Draft::new(Reason::ScheduleMissed, summary, &[id])
        .at_most(if is_plain {
            Confidence::High
        } else {
            Confidence::Medium
        })
        .advise(advice)
        .quote_all(event.map(|it| &it.message))
        .quote(format!("schedule: {}", cron.schedule))
        .quote_all(
            facts
                .started
                .map(|it| format!("last scheduled for {}", minute(it))),
        );
    check.report_pending(draft, Some(due), 1);
    Some(())
}

fn minute(time: Timestamp) -> String {
    time.strftime("%Y-%m-%d %H:%M UTC").to_string()
}
