//! One diagnosis, as it appears in annotations, reports and command output.

use std::sync::Arc;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::{CausedBy, Reason, RolloutChange, WITHHELD};

pub const MAX_EVIDENCE_LINES: usize = 5;
pub const MAX_EVIDENCE_BYTES: usize = 400;

/// How the trouble shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Symptom {
    Disrupted,
    CrashLoop,
    Restarting,
    Crashed,
    Pending,
    Waiting,
    NotReady,
    Terminating,
    Unreachable,
}

impl Symptom {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Disrupted => "Disrupted",
            Self::CrashLoop => "CrashLoop",
            Self::Restarting => "Restarting",
            Self::Crashed => "Crashed",
            Self::Pending => "Pending",
            Self::Waiting => "Waiting",
            Self::NotReady => "NotReady",
            Self::Terminating => "Terminating",
            Self::Unreachable => "Unreachable",
        }
    }

    /// Whether the container keeps dying, as opposed to having died once.
    pub fn is_repeated(self) -> bool {
        matches!(self, Self::CrashLoop | Self::Restarting)
    }

    /// Whether a container or a pod ended.
    pub fn is_an_ending(self) -> bool {
        self.is_repeated() || matches!(self, Self::Disrupted | Self::Crashed)
    }

    /// Whether a pod or a container has not started.
    pub fn is_before_start(self) -> bool {
        matches!(self, Self::Pending | Self::Waiting)
    }

    /// Whether something is wrong, as opposed to waiting by design.
    pub fn is_a_fault(self) -> bool {
        self != Self::Waiting
    }

    /// What has the higher one is told first.
    fn severity(self) -> u8 {
        match self {
            Self::Disrupted => 60,
            Self::CrashLoop => 50,
            Self::Restarting => 40,
            Self::Crashed => 30,
            Self::NotReady => 25,
            Self::Pending => 20,
            Self::Unreachable => 18,
            Self::Terminating => 15,
            Self::Waiting => 10,
        }
    }
}

/// A later version may have written a symptom that this one doesn't know.
fn known_symptom<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Symptom>, D::Error> {
    Ok(Symptom::deserialize(serde_json::Value::deserialize(deserializer)?).ok())
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
pub enum Confidence {
    Low,
    Medium,
    High,
}

/// The first stack frame that isn't the runtime's own.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Frame {
    pub function: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
}

/// What a fault is about.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct Target {
    /// Endpoint, Port, Path, Variable, Flag, Module, Image, User, Permission, APIResource, Finalizer, or a Kubernetes kind.
    pub kind: String,
    /// Such as postgres:5432. An ellipsis stands for a part that looked generated.
    pub name: String,
}

impl Target {
    pub fn new(kind: &str, name: impl Into<String>) -> Self {
        Self {
            kind: kind.to_owned(),
            name: name.into(),
        }
    }
}

/// Why a container crashed or a pod is stuck.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Finding {
    /// How the trouble shows: Disrupted, CrashLoop, Restarting, Crashed, Pending, Waiting, NotReady, Terminating or Unreachable.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[serde(deserialize_with = "known_symptom")]
    #[schemars(with = "Option<String>")]
    pub symptom: Option<Symptom>,
    /// The cause, or Unknown when the evidence doesn't show it.
    pub reason: Reason,
    /// The container concerned; absent when the finding is about the whole pod.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
    /// One line that names the specifics.
    pub summary: String,
    /// The host, file, variable, module, image or object that the fault is about.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<Target>,
    /// The root of the chain that leads here, when that is another object.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub caused_by: Option<Box<CausedBy>>,
    /// The rollout that brought the fault.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<Arc<RolloutChange>>,
    /// Up to five redacted lines, the decisive one first.
    pub evidence: Vec<String>,
    /// The next step.
    pub advice: String,
    /// The runbook that the policy's rule links to.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runbook: Option<String>,
    /// How firmly the evidence supports the reason.
    pub confidence: Confidence,
    /// The exit code of the instance that died.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub exit_code: Option<i32>,
    /// The language runtime that wrote the trace.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runtime: Option<String>,
    /// The first stack frame that isn't the runtime's own.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub frame: Option<Frame>,
    /// The claim at the root of a storage finding.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub claim: Option<String>,
    /// Whether the fault is over. Only `explain` shows such a finding, so it is never stored.
    #[serde(skip_deserializing, skip_serializing_if = "std::ops::Not::not")]
    #[schemars(skip)]
    pub recovered: bool,
    /// The same for one fault in every replica and cluster.
    pub fingerprint: String,
    /// When this episode began.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<k8s_openapi::apimachinery::pkg::apis::meta::v1::Time>")]
    pub since: Option<Timestamp>,
    /// Set when the summary, evidence or frame holds text that the program wrote: the summary
    /// to use where a policy forbids such text.
    #[serde(skip)]
    pub summary_without_log: Option<String>,
    /// Whether a policy's `ignore` matches it.
    #[serde(skip)]
    pub is_ignored: bool,
    /// Whether the container that crashed is running now.
    #[serde(skip)]
    pub runs_again: bool,
    /// Whether it has been up for so long that it is `Restarting` only by its past.
    #[serde(skip)]
    pub has_steadied: bool,
    /// For a workload whose pods can't be created: how many it lacks.
    #[serde(skip)]
    pub missing_pods: u32,
    /// The endpoint that failed, where `target` is something else.
    #[serde(skip)]
    pub depends_on: Option<Box<str>>,
}

impl Finding {
    /// A confident finding with only the fields that every finding has.
    pub fn new(reason: Reason, summary: String, advice: &str, fingerprint: String) -> Self {
        Self {
            symptom: None,
            reason,
            container: None,
            summary,
            target: None,
            caused_by: None,
            change: None,
            evidence: Vec::new(),
            advice: advice.to_owned(),
            runbook: None,
            confidence: Confidence::High,
            exit_code: None,
            runtime: None,
            frame: None,
            claim: None,
            recovered: false,
            fingerprint,
            since: None,
            summary_without_log: None,
            is_ignored: false,
            runs_again: false,
            has_steadied: false,
            missing_pods: 0,
            depends_on: None,
        }
    }

    /// Whether something ended, as opposed to not having started.
    pub fn is_about_an_ending(&self) -> bool {
        self.symptom.is_some_and(Symptom::is_an_ending)
    }

    pub fn severity(&self) -> u8 {
        self.symptom.map_or(0, Symptom::severity)
    }

    pub fn quotes_log(&self) -> bool {
        self.summary_without_log.is_some()
    }

    /// This finding with nothing left in it that the program wrote.
    pub fn without_log(mut self) -> Self {
        if let Some(summary) = self.summary_without_log.take() {
            self.summary = summary;
            self.evidence.clear();
            self.frame = None;
            self.target = None;
            let changes = self.change.iter_mut().map(Arc::make_mut);
            let inputs = (changes.flat_map(|it| &mut it.fields)).filter(|it| it.is_program_input());
            (inputs.flat_map(|it| it.values_mut())).for_each(|it| WITHHELD.clone_into(it));
        }
        self.caused_by = self.caused_by.map(|it| Box::new(it.without_log()));
        self
    }

    /// Whether it can stand for another replica's: they differ only in when they began and, for an
    /// ending, in the lines that they quote, which have times in them.
    pub fn is_replica_of(&self, other: &Self) -> bool {
        let lasts = self.symptom.is_some_and(|it| !it.is_an_ending());
        self.same_fault(other)
            && self.evidence.is_empty() == other.evidence.is_empty()
            && (!lasts || self.evidence == other.evidence)
            && *self
                == Self {
                    since: self.since,
                    evidence: self.evidence.clone(),
                    ..other.clone()
                }
    }

    /// Whether both name one fault, whatever their wording, figures and symptoms.
    pub fn same_fault(&self, other: &Self) -> bool {
        self.reason == other.reason
            && self.fingerprint == other.fingerprint
            && self.container == other.container
    }
}
