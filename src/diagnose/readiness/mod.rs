//! Why a pod whose containers run is not Ready.

mod container;
mod init;
mod live_log;
pub mod probe;
#[cfg(test)]
mod tests;
mod whole_pod;

use jiff::Timestamp;

pub use live_log::{LiveLog, WantedLog};

use super::{Diagnosis, PodView};
use crate::{
    api::{Finding, Reason, Symptom},
    logs,
    model::{Blocker, Dropouts, LogGap, Role, after},
    policy::Policy,
};

/// Starts the summary of a pod that flaps, and so tells a new leader and `explain` that it does.
const FLAPS: &str = "Keeps dropping out of Ready. ";

/// One diagnosis under way.
struct ReadinessCheck<'a> {
    view: &'a PodView<'a>,
    policy: &'a Policy,
    now: Timestamp,
    diagnosis: &'a mut Diagnosis,
}

/// It comes after the other checks, whose findings it takes into account.
pub fn diagnose(view: &PodView<'_>, policy: &Policy, now: Timestamp, diagnosis: &mut Diagnosis) {
    let pod = view.pod;
    let mut check = ReadinessCheck {
        view,
        policy,
        now,
        diagnosis,
    };
    if pod.status.is_final() || check.lost_node() {
        return;
    }
    let Some(since) = pod.unready_since() else {
        return check.hold_flapping();
    };
    for blocker in pod.blockers() {
        check.container(&blocker, since);
    }
    if let Some(ready_since) = pod.containers_ready_since() {
        check.held_back(since, ready_since);
    }
}

/// The live logs that a diagnosis would now use, and lacks or holds for too long.
pub fn wanted_logs(view: &PodView<'_>, policy: &Policy, now: Timestamp) -> Vec<WantedLog> {
    match view.pod.blockers().next() {
        Some(_) => super::diagnose(view, policy, now).wanted_logs,
        None => Vec::new(),
    }
}

impl<'a> ReadinessCheck<'a> {
    fn is_before(&mut self, deadline: Timestamp) -> bool {
        self.diagnosis.is_before(self.now, deadline)
    }

    /// When `readiness.after` ran out, if it has. A dump without any time is taken to be late.
    fn overdue_since(&mut self, late_since: Timestamp) -> Option<Timestamp> {
        let due = after(late_since, self.policy.readiness_after);
        (self.now == Timestamp::UNIX_EPOCH || !self.is_before(due)).then_some(due)
    }

    fn known(&self, container: Option<&str>) -> Option<&'a Finding> {
        self.view.previous.iter().find(|it| {
            it.symptom == Some(Symptom::NotReady) && it.container.as_deref() == container
        })
    }

    /// Whether the log is missing for another reason than the policy.
    fn is_unread(&self, log: Option<&LiveLog>) -> bool {
        self.policy.read_logs && log.is_none_or(|it| it.reading.is_err())
    }

    fn container(&mut self, blocker: &Blocker<'_>, since: Timestamp) {
        let name = &blocker.container.name;
        // A crash says more, until the container has been up for long enough to be over it.
        let is_its = |it: &Finding| it.container.as_ref() == Some(name);
        if self
            .diagnosis
            .findings
            .iter()
            .any(|it| is_its(it) && !it.recovered)
            && self.is_before(after(blocker.started, self.policy.recover_after))
        {
            return;
        }
        let is_init = blocker.role == Role::Init;
        let flaps_since = self.flaps_since(name, since).filter(|_| !is_init);
        let overdue = flaps_since.or_else(|| self.overdue_since(blocker.budget_ends().max(since)));
        let Some(overdue_since) = overdue else {
            return;
        };
        let log = self.live_log(blocker, overdue_since);
        let finding = match (is_init, flaps_since) {
            (true, _) => self.stuck_init(blocker, log),
            (false, None) => Some(self.unready_container(blocker, since, log)),
            (false, Some(_)) => {
                Some(self.flapping(name, self.unready_container(blocker, since, log)))
            }
        };
        if let Some(finding) = finding {
            self.diagnosis.findings.retain(|it| !is_its(it));
            let began = flaps_since.map(|at| after(at, -self.policy.readiness_after));
            let began = began.unwrap_or(since.max(blocker.started));
            self.report(finding, Some(name), began);
        }
    }

    fn live_log(&mut self, blocker: &Blocker<'_>, overdue_since: Timestamp) -> Option<&'a LiveLog> {
        let (pod, name) = (self.view.pod, &blocker.container.name);
        let wanted = WantedLog {
            container: name.clone(),
            started: blocker.started,
            overdue_since,
        };
        let log = self
            .view
            .history
            .live(name)
            .filter(|it| wanted.fits(it, self.policy));
        if log.is_none_or(|it| !self.is_before(wanted.next_read(it))) {
            self.diagnosis.wanted_logs.push(wanted);
        }
        let gap = log.and_then(|it| it.reading.as_ref().err());
        if let Some(gap) = gap.filter(|gap| **gap != LogGap::Off) {
            let (namespace, pod) = (pod.namespace(), pod.name());
            (self.diagnosis.incomplete).push(format!("{namespace}/{pod} container {name}: {gap}"));
        }
        log
    }

    /// Asks for a log that no earlier read can stand in for.
    fn want_anew(&mut self, container: &str) {
        let wanted = &mut self.diagnosis.wanted_logs;
        wanted.retain(|it| it.container != container);
        wanted.push(WantedLog {
            container: container.to_owned(),
            started: self.now,
            overdue_since: self.now,
        });
    }

    fn known_flapping(&self, container: &str) -> Option<&'a Finding> {
        self.known(Some(container))
            .filter(|it| it.summary.starts_with(FLAPS))
    }

    /// Since when the flapping has been a finding. A pod that stays out has stopped flapping.
    fn flaps_since(&mut self, container: &str, dropped: Timestamp) -> Option<Timestamp> {
        let dropouts = Some(self.view.cluster.dropouts).filter(|it| it.is_flapping());
        let known = self.known_flapping(container);
        let began = known
            .and_then(|it| it.since)
            .or(dropouts.map(|it| it.first))?;
        let due = self.overdue_since(began)?;
        self.is_before(after(dropped, Dropouts::CALM))
            .then_some(due)
    }

    /// The first cause stands for every later dropout, unless it was none.
    fn flapping(&self, container: &str, mut cause: Finding) -> Finding {
        let is_vague = |it: &Finding| it.reason == Reason::ReadinessProbeFailed;
        match self.known_flapping(container) {
            Some(known) if !is_vague(known) || is_vague(&cause) => known.clone(),
            _ if cause.summary.starts_with(FLAPS) => cause,
            _ => {
                cause.summary.insert_str(0, FLAPS);
                cause
                    .summary_without_log
                    .iter_mut()
                    .for_each(|it| it.insert_str(0, FLAPS));
                cause.fingerprint = logs::fingerprint(&[&cause.fingerprint, "flaps"]);
                cause
            }
        }
    }

    /// A pod that flaps has recovered only once it stays Ready.
    fn hold_flapping(&mut self) {
        let pod = self.view.pod;
        let ready = pod.status.condition("Ready").filter(|_| pod.is_ready());
        let Some(ready_since) = ready.and_then(|it| it.last_transition_time) else {
            return;
        };
        let recovers_at = after(ready_since, self.policy.recover_after.min(Dropouts::CALM));
        for (_, container, _) in pod.containers() {
            let is_its = |it: &Finding| it.container.as_ref() == Some(&container.name);
            if let Some(known) = self.known_flapping(&container.name)
                && !self.diagnosis.findings.iter().any(is_its)
                && self.is_before(recovers_at)
            {
                self.diagnosis.findings.push(known.clone());
            }
        }
    }

    fn report(&mut self, mut finding: Finding, container: Option<&str>, since: Timestamp) {
        finding.symptom = Some(Symptom::NotReady);
        finding.container = container.map(str::to_owned);
        finding.since = Some(since);
        self.diagnosis.findings.push(finding);
    }
}
