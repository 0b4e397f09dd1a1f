//! What the leader remembers about one tracked pod, besides its findings.

use std::sync::Arc;

use jiff::Timestamp;

use super::{live_logs::SharedLog, log_reads::LogReads};
use crate::{
    api::{Finding, Workload},
    cache::TrackedPod,
    controller::{
        changes::Regressions,
        handover::{self, Kept},
    },
    diagnose::{crash::History, stored},
    findings::counting::CrashCounter,
    model::{Pod, RestartBaseline},
    policy::Policy,
    sinks::{annotations::AnnotationState, events::EventState},
};

#[derive(Debug, Default)]
pub struct PodState {
    /// The findings in its annotation, until it has been diagnosed.
    pub inherited: Option<Vec<Finding>>,
    /// Kept because a Job can be deleted before its pod.
    pub workload: Option<Workload>,
    pub history: History,
    pub regressions: Regressions,
    pub log_reads: LogReads,
    pub shared_logs: Vec<Arc<SharedLog>>,
    pub counter: CrashCounter,
    pub annotations: AnnotationState,
    pub events: EventState,
}

impl PodState {
    /// `baseline` is what happened before this process was there to count it.
    pub fn new(pod: &Pod, baseline: Option<&RestartBaseline>, policy: &Policy) -> Box<Self> {
        let findings = stored::on_pod(pod, policy);
        let mut state = Box::new(Self {
            events: EventState::inheriting(&findings),
            inherited: Some(findings),
            counter: baseline.map_or_else(CrashCounter::default, |it| CrashCounter::after(it, pod)),
            ..Self::default()
        });
        for past in baseline.iter().flat_map(|it| &it.terminations) {
            state.history.note(&past.container, past.number, past.at);
        }
        state
    }

    /// For a pod that was there when this process began to lead.
    pub fn taken_over(
        tracked: &TrackedPod,
        kept: Option<Kept>,
        policy: &Policy,
        now: Timestamp,
    ) -> Box<Self> {
        let baseline = RestartBaseline {
            has_ended: RestartBaseline::of(&tracked.pod).has_ended,
            ..RestartBaseline::of(tracked.alive())
        };
        let mut state = Self::new(tracked.alive(), Some(&baseline), policy);
        for past in &baseline.terminations {
            if past.at.is_some_and(|at| handover::is_recent(at, now)) {
                state.counter.doubt_report(Some(&past.container));
            }
        }
        if let Some(kept) = kept {
            (state.workload, state.history) = (Some(kept.workload), kept.history);
        }
        state
    }
}
