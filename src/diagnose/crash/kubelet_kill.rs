//! Kills by the kubelet: a failed probe or hook, or a changed container.
//!
//! The status doesn't show them; only Events do, and those are rate-limited and expire.

use jiff::SignedDuration;
use k8s_openapi::api::core::v1::Probe;

use super::finding;
use crate::{
    api::{Confidence, Finding, MAX_EVIDENCE_BYTES, Reason},
    diagnose::{
        PodView,
        readiness::probe::{self, Blame, Probed},
    },
    logs,
    model::{EventRecord, ProbeSettings, Termination, after},
    policy::Policy,
};

/// The kubelet sends a burst of 25 Events per pod, then one in five minutes. Older ones, such as
/// 1.30, spend that one allowance on Warnings too.
const EVENT_BURST: u32 = 25;
/// Pulled, Created, Started and Killing.
const EVENTS_PER_RUN: u32 = 4;
/// Runs longer than this earn back the Events that they spend.
const SELF_FUNDING_RUN: SignedDuration = SignedDuration::from_mins(5 * EVENTS_PER_RUN as i64);
/// Times in statuses and Events are cut to whole seconds.
const ROUNDING: SignedDuration = SignedDuration::from_secs(1);
const MAX_ACTION_BYTES: usize = 100;
const MAX_OUTPUT_BYTES: usize = 160;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Check {
    Liveness,
    Startup,
    PostStart,
}

impl Check {
    const ALL: [Self; 3] = [Self::PostStart, Self::Startup, Self::Liveness];

    fn reason(self) -> Reason {
        match self {
            Self::Liveness => Reason::LivenessProbeFailed,
            Self::Startup => Reason::StartupProbeFailed,
            Self::PostStart => Reason::PostStartHookFailed,
        }
    }

    fn probe<'a>(self, termination: &Termination<'a>) -> Option<&'a Probe> {
        match self {
            Self::Liveness => termination.container.liveness_probe.as_deref(),
            Self::Startup => termination.container.startup_probe.as_deref(),
            Self::PostStart => None,
        }
    }

    fn announces_kill(self, event: &EventRecord) -> bool {
        let killing = |words| event.reason == "Killing" && event.message.contains(words);
        match self {
            Self::Liveness => killing("failed liveness probe"),
            Self::Startup => killing("failed startup probe"),
            Self::PostStart => killing("FailedPostStartHook") || self.reports_failure(event),
        }
    }

    fn reports_failure(self, event: &EventRecord) -> bool {
        let unhealthy = |words| event.reason == "Unhealthy" && event.message.starts_with(words);
        match self {
            Self::Liveness => unhealthy("Liveness probe failed"),
            Self::Startup => unhealthy("Startup probe failed"),
            Self::PostStart => event.reason == "FailedPostStartHook",
        }
    }
}

fn events_of<'a>(
    termination: &Termination<'a>,
    view: &'a PodView<'_>,
) -> impl DoubleEndedIterator<Item = &'a EventRecord> {
    let name = termination.name();
    view.events
        .iter()
        .copied()
        .filter(move |event| event.container.as_deref() == Some(name))
}

/// Whether the Event's first or latest occurrence fell in the life of this instance.
fn is_during(event: &EventRecord, termination: &Termination<'_>) -> bool {
    let Some(end) = termination.time() else {
        return false;
    };
    // Without a start time, the kill came at most one grace period before the end.
    let grace = grace_seconds(termination, None);
    let start = termination
        .ended
        .started_at
        .unwrap_or(after(end, SignedDuration::from_secs(-grace - 2)));
    [event.first, event.last]
        .iter()
        .any(|time| (start..=after(end, ROUNDING)).contains(time))
}

fn grace_seconds(termination: &Termination<'_>, probe: Option<&Probe>) -> i64 {
    let own = probe.and_then(|probe| probe.termination_grace_period_seconds);
    let seconds = own.or(termination.pod.spec.termination_grace_period_seconds);
    seconds.unwrap_or(30).clamp(0, 3600)
}

/// Whether it lived through the grace period of a kill, so that the SIGKILL was the kubelet's.
pub fn ran_out_of_grace(termination: &Termination<'_>, view: &PodView<'_>) -> bool {
    let probe = announced(termination, view).and_then(|check| check.probe(termination));
    let grace = grace_seconds(termination, probe);
    let is_one_grace_before = |time| {
        let waited = termination
            .time()
            .map(|end| end.duration_since(time).as_secs());
        waited.is_some_and(|waited| (grace..=grace + 3).contains(&waited))
    };
    events_of(termination, view)
        .filter(|event| event.reason == "Killing" && event.explains_an_ending())
        .any(|event| {
            is_during(event, termination)
                && [event.first, event.last]
                    .into_iter()
                    .any(is_one_grace_before)
        })
}

/// Whether the kubelet restarted it to apply a new image or size.
pub fn was_replaced(termination: &Termination<'_>, view: &PodView<'_>) -> bool {
    events_of(termination, view).any(|event| {
        let replaces = ["definition changed", "resize requires restart"];
        event.reason == "Killing"
            && replaces.iter().any(|words| event.message.contains(words))
            && is_during(event, termination)
    })
}

/// The failed check that an Event ties to this very instance.
pub fn announced(termination: &Termination<'_>, view: &PodView<'_>) -> Option<Check> {
    let waiting = termination.status.state.waiting.as_ref();
    if waiting.is_some_and(|waiting| waiting.reason == "PostStartHookError") {
        return Some(Check::PostStart);
    }
    Check::ALL.into_iter().find(|check| {
        lived_long_enough(*check, termination)
            && events_of(termination, view).any(|event| {
                (check.announces_kill(event) || stopped_the_pod(*check, event, termination))
                    && is_during(event, termination)
            })
    })
}

/// Where no container is to be kept or restarted, the kubelet stops the whole pod, and its Event
/// says only "Stopping container" (`computePodActions`). Then the probe's own failures must tell.
fn stopped_the_pod(check: Check, event: &EventRecord, termination: &Termination<'_>) -> bool {
    let failures = check
        .probe(termination)
        .map(|probe| ProbeSettings::of(probe).failures);
    let grace = termination
        .pod
        .spec
        .termination_grace_period_seconds
        .unwrap_or(30);
    // The kubelet grants at least two seconds.
    let latest = after(
        event.last,
        SignedDuration::from_secs(grace.clamp(2, 3600) + 2),
    );
    termination.is_for_good()
        && [137, 143].contains(&termination.ended.exit_code)
        && check.reports_failure(event)
        && failures.is_some_and(|failures| i64::from(event.count) >= failures)
        && termination.time().is_some_and(|end| end <= latest)
}

/// The check that ended earlier instances, if this one died the same way and its own Event may
/// be missing: dropped by the rate limit, expired, or overwritten by a later occurrence.
pub fn inferred(
    termination: &Termination<'_>,
    view: &PodView<'_>,
    previous: Option<&Finding>,
) -> Option<Check> {
    let runs: u32 = (termination.pod.status.containers()).fold(0, |runs, status| {
        runs.saturating_add(status.restart_count).saturating_add(1)
    });
    let spent = (view.events.iter())
        .filter(|event| ["Unhealthy", "BackOff"].contains(&&*event.reason))
        .fold(runs.saturating_mul(EVENTS_PER_RUN), |spent, event| {
            spent.saturating_add(event.count)
        });
    let silenced = spent > EVENT_BURST
        && termination
            .lifetime()
            .is_none_or(|lifetime| lifetime < SELF_FUNDING_RUN);
    let code = termination.ended.exit_code;

    Check::ALL
        .into_iter()
        .filter(|check| lived_long_enough(*check, termination))
        .find(|check| {
            let kills = || events_of(termination, view).filter(|event| check.announces_kill(event));
            let known = previous.is_some_and(|finding| {
                finding.reason == check.reason() && finding.exit_code == Some(code)
            });
            let stopped = [0, 137, 143].contains(&code);
            let spans = |event: &EventRecord| {
                termination
                    .time()
                    .is_some_and(|end| (event.first..event.last).contains(&end))
            };
            (known && (silenced || kills().next().is_none()))
                || (stopped && kills().any(|event| silenced || spans(event)))
        })
}

/// Whether the probe had time to fail often enough. This also keeps an Event from being pinned on
/// the next instance, which can start within the same second.
fn lived_long_enough(check: Check, termination: &Termination<'_>) -> bool {
    let (Some(probe), Some(lifetime)) = (check.probe(termination), termination.lifetime()) else {
        return true;
    };
    let settings = ProbeSettings::of(probe);
    // The kubelet probes early once when a container starts, so one period is not waited for.
    let soonest = settings.delay + (settings.failures - 2).max(0) * settings.period;
    lifetime.as_secs() + ROUNDING.as_secs() >= soonest
}

pub fn describe(
    check: Check,
    confidence: Confidence,
    termination: &Termination<'_>,
    view: &PodView<'_>,
    policy: &Policy,
) -> Finding {
    let action = policy
        .redactor
        .line(&action(check, termination), MAX_ACTION_BYTES);
    let plain = match check.probe(termination).map(ProbeSettings::of) {
        Some(ProbeSettings {
            delay,
            period,
            timeout,
            failures,
        }) => format!(
            "Killed after its {} probe failed ({action}; initialDelaySeconds {delay}, \
             periodSeconds {period}, timeoutSeconds {timeout}, failureThreshold {failures})",
            if check == Check::Startup {
                "startup"
            } else {
                "liveness"
            },
        ),
        None if check == Check::PostStart => {
            format!("Killed after its postStart hook failed ({action})")
        }
        None => "Killed after a probe failed".to_owned(),
    };
    let mut finding = finding(check.reason(), plain.clone(), &[]);
    finding.confidence = confidence;

    let ended = after(termination.time().unwrap_or(jiff::Timestamp::MAX), ROUNDING);
    let latest = |wanted: fn(Check, &EventRecord) -> bool| {
        events_of(termination, view).rfind(|event| wanted(check, event) && event.first <= ended)
    };
    let failure = latest(Check::reports_failure);
    let quoted = failure.into_iter().chain(latest(Check::announces_kill));
    finding.evidence = quoted
        .map(|event| {
            policy
                .redactor
                .line(event.message.trim(), MAX_EVIDENCE_BYTES)
        })
        .collect();
    finding.evidence.dedup();
    let fault = check
        .probe(termination)
        .zip(failure)
        .and_then(|(probe, failure)| {
            let log = view.history.reading(termination);
            let probed = Probed {
                pod: termination.pod,
                container: termination.container,
                probe,
                failure: &failure.message,
                listeners: log.map_or(&[], |it| &it.listeners),
            };
            probed.fault()
        });
    // A closed port alone is no more than the output says. The output is the program's own text,
    // so it is guarded as a log is.
    if let Some(fault) = fault.filter(|it| it.kind != "closed") {
        finding.summary = format!("{plain}: {}", fault.says);
        if fault.blame > Blame::None {
            fault.advice.clone_into(&mut finding.advice);
        }
    } else if let Some((_, output)) =
        failure.and_then(|event| event.message.split_once("probe failed:"))
    {
        let output = logs::allowed(&policy.redactor.clean(output.trim()), &[]);
        if output.contains(char::is_alphanumeric) {
            finding.summary = format!("{plain}: {}", logs::cut(&output, MAX_OUTPUT_BYTES));
        }
    }
    finding.summary_without_log = Some(plain);
    finding
}

fn action(check: Check, termination: &Termination<'_>) -> String {
    let hooks = termination.container.lifecycle.as_ref();
    let described = match check.probe(termination) {
        Some(probe) => probe::action(probe),
        None => (hooks.and_then(|hooks| hooks.post_start.as_ref()))
            .and_then(|hook| probe::hook_action(hook.http_get.as_ref(), hook.exec.as_ref())),
    };
    described.unwrap_or_else(|| "unknown action".to_owned())
}
