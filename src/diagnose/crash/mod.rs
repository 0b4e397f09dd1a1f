//! Why a container died, joined from its status, the pod's Events and its log.

mod cause;
mod guides;
mod history;
mod kubelet_kill;
mod log;
mod memory;
mod memory_advice;
mod platform;
mod pod_ending;
mod reboot;
mod symptom;
#[cfg(test)]
mod tests;

use jiff::Timestamp;

pub use cause::cause;
pub use guides::GUIDES;
pub use history::History;
pub use log::LogDiagnosis;
pub use pod_ending::pod_ending;
use symptom::Showing;

use super::{Diagnosis, PodView};
use crate::{
    api::{Finding, Reason},
    logs,
    model::{LogGap, Pod, Termination, after},
    policy::Policy,
};

/// The terminations that give a finding now, and whose logs are yet to be read under this policy.
pub fn unread<'a>(
    pod: &'a Pod,
    history: &History,
    policy: &Policy,
    now: Timestamp,
) -> Vec<Termination<'a>> {
    let shows =
        |termination: &Termination<'_>| showing(termination, history, policy, now).is_some();
    pod.terminations()
        .filter(|termination| needs_reading(termination, history, policy) && shows(termination))
        .collect()
}

/// Whether the termination is shown only because the policy explains past crashes.
pub fn has_recovered(
    termination: &Termination<'_>,
    history: &History,
    policy: &Policy,
    now: Timestamp,
) -> bool {
    showing(termination, history, policy, now).is_some_and(|showing| showing.has_recovered)
}

/// As far as the status tells, without the Events.
fn showing(
    termination: &Termination<'_>,
    history: &History,
    policy: &Policy,
    now: Timestamp,
) -> Option<Showing> {
    let unheeded = &mut Diagnosis::default();
    symptom::symptom(
        termination,
        termination.vanished(),
        history,
        policy,
        now,
        unheeded,
    )
}

/// Whether the log can tell something that `history` doesn't hold.
pub fn needs_reading(termination: &Termination<'_>, history: &History, policy: &Policy) -> bool {
    let pod = termination.pod;
    let has_own_ending = ["Evicted", "DeadlineExceeded"].contains(&pod.status.reason.as_str());
    termination.has_log()
        && !pod.is_terminating()
        && !has_own_ending
        && history
            .reading(termination)
            .is_none_or(|read| read.revision != policy.reading_revision)
}

/// Returns whether the pod was ended as a whole, which leaves nothing else to diagnose.
pub(super) fn diagnose_pod_ending(
    view: &PodView<'_>,
    policy: &Policy,
    now: Timestamp,
    diagnosis: &mut Diagnosis,
) -> bool {
    let Some(finding) = pod_ending(view, policy) else {
        return false;
    };
    if diagnosis.is_before(
        now,
        after(finding.since.unwrap_or(now), policy.restart_window),
    ) {
        diagnosis.findings.push(finding);
    }
    true
}

pub(super) fn diagnose_containers(
    view: &PodView<'_>,
    policy: &Policy,
    now: Timestamp,
    diagnosis: &mut Diagnosis,
) {
    for termination in view.pod.terminations() {
        let of_container =
            |finding: &&Finding| finding.container.as_deref() == Some(termination.name());
        let was_rejected = |finding: &Finding| finding.reason == Reason::KubeletRejected;
        if diagnosis
            .findings
            .iter()
            .any(|found| of_container(&found) || was_rejected(found))
        {
            continue;
        }
        let is_lost = reboot::went_down_with_node(&termination, &view.events);
        let Some(Showing {
            symptom,
            has_recovered,
            has_steadied,
        }) = symptom::symptom(&termination, is_lost, view.history, policy, now, diagnosis)
        else {
            continue;
        };
        let Some(mut finding) = cause(&termination, view, policy) else {
            continue;
        };
        let episode = view
            .previous
            .iter()
            .find(of_container)
            .and_then(|known| known.since);
        // By itself, a restart count doesn't tell a crash from a reboot.
        if termination.is_forgotten() && episode.is_none() && !symptom.is_repeated() {
            continue;
        }
        finding.symptom = Some(symptom);
        finding.runs_again = termination.status.state.running.is_some();
        finding.recovered = has_recovered;
        finding.has_steadied = has_steadied;
        finding.since = episode.or(termination.time());
        diagnosis.findings.push(finding);

        let gap = view
            .history
            .reading(&termination)
            .and_then(|reading| reading.gap);
        if let Some(gap) = gap.filter(|gap| *gap != LogGap::Off) {
            let pod = view.pod;
            let container = format!(
                "{}/{} container {}",
                pod.namespace(),
                pod.name(),
                termination.name()
            );
            diagnosis.incomplete.push(format!("{container}: {gap}"));
        }
    }
}

/// Whether the runtime or an Event may yet name another reason, a moment after the crash.
pub fn may_give_way(finding: &Finding) -> bool {
    use Reason::*;
    matches!(finding.reason, Killed | ExitedCleanly | Unknown)
}

/// Keeps a loop of OOM or probe kills from flickering to Killed at each new crash.
pub fn keep_firmer_cause(finding: &mut Finding, previous: &[Finding]) {
    let known = previous.iter().find(|it| it.container == finding.container);
    if let Some(known) = known.filter(|it| may_give_way(finding) && it.is_about_an_ending()) {
        *finding = known.clone();
    }
}

/// A finding with the reason's usual advice. `traits` tell faults of one reason apart.
fn finding(reason: Reason, summary: String, traits: &[&str]) -> Finding {
    let guide = super::guides().find(|guide| guide.reason == reason);
    let fingerprint = logs::fingerprint(&[&[reason.as_str()], traits].concat());
    Finding::new(
        reason,
        summary,
        guide.map_or("", |guide| guide.advice),
        fingerprint,
    )
}
