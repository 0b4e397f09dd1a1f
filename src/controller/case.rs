//! What the operator remembers about one troubled pod.

use jiff::Timestamp;

use super::{
    counter::{CrashCounter, LastReported},
    handover::{self, Kept},
    log_reads::UnverifiedLogRead,
};
use crate::{
    api::{Annotations, Finding, Workload},
    cache::TrackedPod,
    diagnose::{
        crash::{self, History},
        stored,
    },
    model::{Pod, RestartBaseline},
    policy::Policy,
    sinks::events::EventLog,
};

/// The instance name under which the ending of a whole pod is counted.
pub const WHOLE_POD: &str = "pod";

#[derive(Debug, Default)]
pub struct PodState {
    pub findings: Vec<Finding>,
    pub history: History,
    pub counter: CrashCounter,
    pub events: EventLog,
    /// Kept because a Job can be deleted before its pod.
    pub workload: Option<Workload>,
    /// Our last patch, until the watch has caught up with it.
    pub patched: Option<(String, Annotations)>,
    /// The policy's settings for log text when the annotations were last looked at.
    pub disclosure: Option<String>,
    /// The findings that an earlier operator had reported.
    pub inherited: Vec<Finding>,
    pub owes_recovered: bool,
    /// The list of reports that the tally's filings were last checked against.
    pub report_list: u32,
    pub doubts: Vec<UnverifiedLogRead>,
    pub failed_log_reads: u8,
    pub retry_logs_at: Option<Timestamp>,
}

impl PodState {
    /// `past` is what happened before this process was there to count it.
    pub fn open(pod: &Pod, past: Option<&RestartBaseline>, policy: &Policy) -> Box<Self> {
        let findings = stored::on_pod(pod, policy);
        let mut case = Box::new(Self {
            owes_recovered: !findings.is_empty(),
            inherited: findings.clone(),
            findings,
            ..Self::default()
        });
        for termination in past.iter().flat_map(|past| &past.terminations) {
            let (name, at) = (&*termination.container, termination.at.unwrap_or_default());
            case.history.note(name, termination.number, termination.at);
            (case.counter).inherit(
                Some(name),
                termination.instance.to_string(),
                termination.number,
                at,
            );
            // The next crash must not stand in its report for those of long ago.
            if pod
                .terminations()
                .any(|now| now.name() == name && now.number > termination.number)
            {
                *case.counter.filed(Some(name)) = Some(LastReported {
                    instance: termination.instance.to_string(),
                    number: termination.number,
                    report: None,
                    disclosure: String::new(),
                });
            }
        }
        if past.is_some_and(|past| past.has_ended) {
            (case.counter).inherit(None, WHOLE_POD.to_owned(), 1, Timestamp::MAX);
        }
        case
    }

    /// For a pod that was there when this process began to lead.
    pub fn take_over(
        tracked: &TrackedPod,
        kept: Option<Kept>,
        policy: &Policy,
        now: Timestamp,
    ) -> Box<Self> {
        let past = RestartBaseline {
            has_ended: RestartBaseline::of(&tracked.pod).has_ended,
            ..RestartBaseline::of(tracked.alive())
        };
        let mut case = Self::open(tracked.alive(), Some(&past), policy);
        for termination in &past.terminations {
            if termination
                .at
                .is_some_and(|at| handover::is_recent(at, now))
            {
                case.counter.doubt_report(Some(&termination.container));
            }
        }
        if let Some(kept) = kept {
            (case.workload, case.history) = (Some(kept.workload), kept.history);
        }
        case
    }

    /// The pod's annotations, allowing for a patch that the watch has yet to bring.
    pub fn annotations(&mut self, pod: &Pod) -> Annotations {
        let seen = pod.metadata.resource_version.as_deref().unwrap_or_default();
        // Resource versions of one kind compare as numbers of any length.
        self.patched
            .take_if(|(written, _)| (seen.len(), seen) >= (written.len(), written.as_str()));
        self.patched
            .as_ref()
            .map_or_else(|| pod.annotations(), |(_, written)| written.clone())
    }
}
