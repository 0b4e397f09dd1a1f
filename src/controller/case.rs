//! What the operator remembers about one troubled pod.

use jiff::Timestamp;

use super::{
    handover::{self, Kept},
    log_reads::Doubt,
    tally::{Filed, Tally},
};
use crate::{
    api::{Annotations, Finding, Workload},
    cache::Suspect,
    diagnose::{
        crash::{self, History},
        stored,
    },
    model::{Past, Pod},
    policy::Policy,
    sinks::events::EventLog,
};

/// The instance name under which the ending of a whole pod is counted.
pub const WHOLE_POD: &str = "pod";

#[derive(Debug, Default)]
pub struct Case {
    pub findings: Vec<Finding>,
    pub history: History,
    pub tally: Tally,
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
    pub doubts: Vec<Doubt>,
    pub failed_log_reads: u8,
    pub retry_logs_at: Option<Timestamp>,
}

impl Case {
    /// `past` is what happened before this process was there to count it.
    pub fn open(pod: &Pod, past: Option<&Past>, policy: &Policy) -> Box<Self> {
        let findings = stored::on_pod(pod, policy);
        let mut case = Box::new(Self {
            owes_recovered: !findings.is_empty(),
            inherited: findings.clone(),
            findings,
            ..Self::default()
        });
        for death in past.iter().flat_map(|past| &past.deaths) {
            let (name, at) = (&*death.container, death.at.unwrap_or_default());
            case.history.note(name, death.number, death.at);
            (case.tally).inherit(Some(name), death.instance.to_string(), death.number, at);
            // The next crash must not stand in its report for those of long ago.
            if pod
                .terminations()
                .any(|now| now.name() == name && now.number > death.number)
            {
                *case.tally.filed(Some(name)) = Some(Filed {
                    instance: death.instance.to_string(),
                    number: death.number,
                    report: None,
                    disclosure: String::new(),
                });
            }
        }
        if past.is_some_and(|past| past.has_ended) {
            (case.tally).inherit(None, WHOLE_POD.to_owned(), 1, Timestamp::MAX);
        }
        case
    }

    /// For a pod that was there when this process began to lead.
    pub fn take_over(
        suspect: &Suspect,
        kept: Option<Kept>,
        policy: &Policy,
        now: Timestamp,
    ) -> Box<Self> {
        let past = Past {
            has_ended: Past::of(&suspect.pod).has_ended,
            ..Past::of(suspect.alive())
        };
        let mut case = Self::open(suspect.alive(), Some(&past), policy);
        for death in &past.deaths {
            if death.at.is_some_and(|at| handover::is_recent(at, now)) {
                case.tally.doubt_report(Some(&death.container));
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
