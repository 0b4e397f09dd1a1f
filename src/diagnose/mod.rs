//! The cache, a policy and a time in; findings out. No I/O and no clock.

pub mod checks;
mod claim;
pub mod crash;
mod guides;
pub mod pending;
pub mod readiness;
pub mod service;
pub mod stored;
mod terminating;
mod view;
pub mod workload;

use jiff::Timestamp;

use crate::{
    api::{Finding, Guide},
    logs,
    model::{EventRecord, Pod},
    policy::Policy,
};

/// All that is known about one pod.
pub struct PodView<'a> {
    pub pod: &'a Pod,
    /// The pod's Events, oldest first.
    pub events: Vec<&'a EventRecord>,
    /// The findings of the last diagnosis. A cause outlives the Event or log that showed it.
    pub previous: &'a [Finding],
    pub history: &'a crash::History,
    /// The nodes, claims and volumes around it.
    pub cluster: pending::ClusterView<'a>,
}

#[derive(Debug, Default)]
pub struct Diagnosis {
    /// Root causes first.
    pub findings: Vec<Finding>,
    /// When time alone changes the answer.
    pub recheck_at: Option<Timestamp>,
    /// What could not be seen, and made the answer shallower.
    pub incomplete: Vec<String>,
    /// The logs of running containers that are due to be read.
    pub wanted_logs: Vec<readiness::WantedLog>,
}

impl Diagnosis {
    /// Whether `deadline` is still ahead; if so, the diagnosis is repeated then.
    pub fn is_before(&mut self, now: Timestamp, deadline: Timestamp) -> bool {
        if now < deadline {
            self.recheck_at = Some(
                self.recheck_at
                    .map_or(deadline, |other| other.min(deadline)),
            );
        }
        now < deadline
    }
}

pub fn diagnose(view: &PodView<'_>, policy: &Policy, now: Timestamp) -> Diagnosis {
    let mut diagnosis = Diagnosis::default();
    let has_ended = view.cluster.is_made_up_for
        || crash::diagnose_pod_ending(view, policy, now, &mut diagnosis);
    terminating::diagnose(view, policy, now, &mut diagnosis);
    if has_ended || view.pod.is_terminating() || view.pod.status.phase == "Succeeded" {
        return diagnosis;
    }
    // What keeps a container from starting now matters more than how it last died.
    pending::diagnose(view, policy, now, &mut diagnosis);
    crash::diagnose_containers(view, policy, now, &mut diagnosis);
    readiness::diagnose(view, policy, now, &mut diagnosis);

    let start_order = |name: &str| view.pod.containers().position(|(_, c, _)| c.name == name);
    let init_count = view.pod.spec.init_containers.len();
    diagnosis.findings.sort_by_key(|finding| {
        let position = finding.container.as_deref().and_then(start_order);
        // The pod as a whole, then the init containers that the rest waits for, then the worst.
        let stage = position.map(|position| position.min(init_count));
        (stage, std::cmp::Reverse(finding.severity()), position)
    });
    diagnosis
}

/// What users are told about each built-in reason.
pub fn guides() -> impl Iterator<Item = &'static Guide> {
    logs::GUIDES
        .iter()
        .chain(crash::GUIDES)
        .chain(pending::GUIDES)
        .chain(guides::GUIDES)
}
