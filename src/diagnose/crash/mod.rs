//! Why a container died, joined from its status, the pod's Events and its log.

mod cause;
mod guides;
mod history;
mod kubelet_kill;
mod log;
mod memory;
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
pub use log::Reading;
pub use pod_ending::pod_ending;
use symptom::Showing;

use super::{Diagnosis, Evidence};
use crate::{
    api::{Finding, Reason},
    logs,
    model::{Death, LogGap, Pod, after},
    policy::Policy,
};

/// The deaths that give a finding now, and whose logs are yet to be read under this policy.
pub fn unread<'a>(
    pod: &'a Pod,
    history: &History,
    policy: &Policy,
    now: Timestamp,
) -> Vec<Death<'a>> {
    let shows = |death: &Death<'_>| showing(death, history, policy, now).is_some();
    pod.terminations()
        .filter(|death| needs_reading(death, history, policy) && shows(death))
        .collect()
}

/// Whether the death is shown only because the policy explains past crashes.
pub fn has_recovered(
    death: &Death<'_>,
    history: &History,
    policy: &Policy,
    now: Timestamp,
) -> bool {
    showing(death, history, policy, now).is_some_and(|showing| showing.has_recovered)
}

/// As far as the status tells, without the Events.
fn showing(
    death: &Death<'_>,
    history: &History,
    policy: &Policy,
    now: Timestamp,
) -> Option<Showing> {
    let unheeded = &mut Diagnosis::default();
    symptom::symptom(death, death.vanished(), history, policy, now, unheeded)
}

/// Whether the log can tell something that `history` doesn't hold.
pub fn needs_reading(death: &Death<'_>, history: &History, policy: &Policy) -> bool {
    let pod = death.pod;
    let has_own_ending = ["Evicted", "DeadlineExceeded"].contains(&pod.status.reason.as_str());
    death.has_log()
        && !pod.is_leaving()
        && !has_own_ending
        && history
            .reading(death)
            .is_none_or(|read| read.revision != policy.reading_revision)
}

/// Returns whether the pod was ended as a whole, which leaves nothing else to diagnose.
pub(super) fn diagnose_pod_ending(
    evidence: &Evidence<'_>,
    policy: &Policy,
    now: Timestamp,
    diagnosis: &mut Diagnosis,
) -> bool {
    let Some(finding) = pod_ending(evidence, policy) else {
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
    evidence: &Evidence<'_>,
    policy: &Policy,
    now: Timestamp,
    diagnosis: &mut Diagnosis,
) {
    for death in evidence.pod.terminations() {
        let of_container = |finding: &&Finding| finding.container.as_deref() == Some(death.name());
        let was_rejected = |finding: &Finding| finding.reason == Reason::KubeletRejected;
        if diagnosis
            .findings
            .iter()
            .any(|found| of_container(&found) || was_rejected(found))
        {
            continue;
        }
        let is_lost = reboot::went_down_with_node(&death, &evidence.notes);
        let Some(Showing {
            symptom,
            has_recovered,
        }) = symptom::symptom(&death, is_lost, evidence.history, policy, now, diagnosis)
        else {
            continue;
        };
        let Some(mut finding) = cause(&death, evidence, policy) else {
            continue;
        };
        let episode = evidence
            .previous
            .iter()
            .find(of_container)
            .and_then(|known| known.since);
        // By itself, a restart count doesn't tell a crash from a reboot.
        if death.is_forgotten() && episode.is_none() && !symptom.is_repeated() {
            continue;
        }
        finding.symptom = Some(symptom);
        finding.recovered = has_recovered;
        finding.since = episode.or(death.time());
        diagnosis.findings.push(finding);

        let gap = evidence
            .history
            .reading(&death)
            .and_then(|reading| reading.gap);
        if let Some(gap) = gap.filter(|gap| *gap != LogGap::Off) {
            let pod = evidence.pod;
            let container = format!(
                "{}/{} container {}",
                pod.namespace(),
                pod.name(),
                death.name()
            );
            diagnosis.incomplete.push(format!("{container}: {gap}"));
        }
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
