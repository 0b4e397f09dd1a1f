//! Root causes: what one finding points at, and all that one cause holds up.

use std::fmt;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Confidence, Reason, RolloutChange, Symptom, Workload};

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct ObjectRef {
    /// Absent for what is in no namespace, such as a node.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub namespace: String,
    /// A Kubernetes kind, or Zone, Registry, Image or ClusterDNS.
    pub kind: String,
    /// The object's name.
    pub name: String,
}

impl ObjectRef {
    pub fn new(namespace: &str, kind: &str, name: &str) -> Self {
        Self {
            namespace: namespace.to_owned(),
            kind: kind.to_owned(),
            name: name.to_owned(),
        }
    }

    pub fn of(namespace: &str, workload: &Workload) -> Self {
        Self::new(namespace, &workload.kind, &workload.name)
    }
}

impl fmt::Display for ObjectRef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind, self.name)
    }
}

/// The root of the chain that leads to a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub struct CausedBy {
    #[serde(flatten)]
    pub object: ObjectRef,
    /// What is wrong with it. Unknown where that is another namespace's business.
    pub reason: Reason,
    /// One line that names the specifics.
    pub summary: String,
    /// The links between, the nearest first.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub via: Vec<String>,
    /// How firmly the evidence supports the weakest link.
    #[serde(default = "high")]
    pub confidence: Confidence,
    /// Whether what the container depends on works again.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub recovered: bool,
    /// Set when the summary holds text that a program wrote.
    #[serde(skip)]
    pub summary_without_log: Option<String>,
}

fn high() -> Confidence {
    Confidence::High
}

impl CausedBy {
    pub fn without_log(mut self) -> Self {
        self.summary = self.summary_without_log.take().unwrap_or(self.summary);
        self
    }
}

/// One root cause, and all that it holds up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Incident {
    /// The same whenever, and by whomever, this fault of this object is found.
    pub id: String,
    pub root: ObjectRef,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub container: Option<String>,
    /// The worst among its findings.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub symptom: Option<Symptom>,
    pub reason: Reason,
    pub summary: String,
    pub advice: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub runbook: Option<String>,
    pub confidence: Confidence,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<RolloutChange>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub since: Option<Timestamp>,
    /// How many pods have a finding in it.
    pub pods: usize,
    /// The workloads besides the root.
    #[serde(default)]
    pub affected: Vec<Affected>,
    /// Whether all of it is over.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub recovered: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Affected {
    #[serde(flatten)]
    pub object: ObjectRef,
    /// Its own.
    pub reason: Reason,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub via: Vec<String>,
}
