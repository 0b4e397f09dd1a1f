//! The CrashPolicy resource. Doc comments here are what `kubectl explain` prints.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use kube::CustomResource;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{DurationText, Selector};

pub const MAX_RESTART_THRESHOLD: u32 = 100;
pub const MAX_RULES: usize = 32;
pub const MAX_IGNORES: usize = 32;
pub const MAX_ROUTES: usize = 16;
pub const MAX_ROUTE_FILTERS: usize = 64;
pub const MAX_REDACT_PATTERNS: usize = 16;
pub const MAX_PATTERN_LENGTH: usize = 512;
pub const MAX_ADVICE_LENGTH: usize = 512;
pub const MAX_RUNBOOK_LENGTH: usize = 256;
pub const REASON_SHAPE: &str = "^[A-Z][A-Za-z0-9]{0,62}$";
pub const NAME_SHAPE: &str = "^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$";
pub const RUNBOOK_SHAPE: &str = "^https?://[!-~]+$";

/// Which pods crashlens reports on, and how. Every field has a default.
#[derive(CustomResource, Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[kube(
    group = "crashlens.dev",
    version = "v1alpha1",
    kind = "CrashPolicy",
    plural = "crashpolicies",
    shortname = "crashpol",
    category = "crashlens",
    namespaced,
    status = "CrashPolicyStatus",
    doc = "CrashPolicy selects the pods of its namespace for which crashlens writes annotations, Events and CrashReports.",
    printcolumn = r#"{"name": "Ready", "type": "string", "jsonPath": ".status.conditions[?(@.type==\"Ready\")].status"}"#,
    printcolumn = r#"{"name": "Matched", "type": "integer", "jsonPath": ".status.matchedPods"}"#,
    printcolumn = r#"{"name": "Restarting", "type": "integer", "jsonPath": ".status.restartingPods"}"#,
    printcolumn = r#"{"name": "Pending", "type": "integer", "jsonPath": ".status.pendingPods"}"#,
    printcolumn = r#"{"name": "Not Ready", "type": "integer", "jsonPath": ".status.notReadyPods"}"#,
    printcolumn = r#"{"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}"#,
    printcolumn = r#"{"name": "Message", "type": "string", "priority": 1, "jsonPath": ".status.conditions[?(@.type==\"Ready\")].message"}"#
)]
#[serde(default)]
pub struct CrashPolicySpec {
    /// The pods that this policy covers. Empty selects every pod of the namespace.
    pub selector: Selector,
    /// Of several policies that select a pod, the highest priority wins, then the first by name.
    #[schemars(range(min = -1_000_000, max = 1_000_000))]
    pub priority: i32,
    /// When a container counts as restarting, and when as recovered.
    pub restarts: Restarts,
    /// When a pod counts as stuck.
    pub pending: Pending,
    /// When a pod that runs counts as not ready, and a Service as unreachable.
    pub readiness: Readiness,
    /// When a pod that is being deleted counts as stuck.
    pub terminating: Terminating,
    /// Access to container logs.
    pub logs: Logs,
    /// What is written, and for how long it is kept.
    pub report: Report,
    /// Your own log rules. The first that matches wins, over the built-in ones too.
    #[schemars(length(max = MAX_RULES))]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["name"]))]
    pub rules: Vec<Rule>,
    /// Findings that are not written. They stay in the metrics, with ignored="true".
    #[schemars(length(max = MAX_IGNORES))]
    pub ignore: Vec<Ignore>,
    /// Regular expressions whose matches are removed from log text, on top of the built-in ones.
    /// They apply to every pod that this policy selects, even where another policy wins.
    #[schemars(length(max = MAX_REDACT_PATTERNS), inner(length(min = 1, max = MAX_PATTERN_LENGTH)))]
    pub redact: Vec<String>,
    /// Who is told of incidents. The administrator sets up the receivers.
    #[schemars(length(max = MAX_ROUTES))]
    pub notify: Vec<Notify>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Notify {
    /// The name of a receiver that this namespace may use.
    #[schemars(length(max = 63), regex(pattern = NAME_SHAPE))]
    pub receiver: String,
    /// Only findings with one of these reasons. Omitted, it matches every reason.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_ROUTE_FILTERS), inner(length(max = 63), regex(pattern = REASON_SHAPE)))]
    pub reasons: Vec<String>,
    /// Only findings with one of these symptoms. Omitted, it matches all but Waiting, and Crashed
    /// only for a failed Job.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(length(max = MAX_ROUTE_FILTERS), inner(length(max = 63), regex(pattern = REASON_SHAPE)))]
    pub symptoms: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Restarts {
    /// This many restarts within `window` make a container Restarting.
    #[schemars(range(min = 1, max = MAX_RESTART_THRESHOLD))]
    pub threshold: u32,
    /// The period in which restarts are counted, and for which a failed pod keeps its finding.
    pub window: DurationText<1>,
    /// How long a container must stay up to count as recovered from a crash.
    pub recover_after: DurationText<1>,
}

impl Default for Restarts {
    fn default() -> Self {
        Self {
            threshold: 3,
            window: "24h".into(),
            recover_after: "10m".into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Pending {
    /// How long a pod may wait to be scheduled, or a container to be started.
    pub after: DurationText<0>,
    /// How long a node that an autoscaler announced may take to arrive.
    pub scale_up_timeout: DurationText<1>,
}

impl Default for Pending {
    fn default() -> Self {
        Self {
            after: "2m".into(),
            // Cluster Autoscaler's --max-node-provision-time.
            scale_up_timeout: "15m".into(),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Readiness {
    /// How long a pod may be unready past its probes' own start budget, or a Service lead nowhere.
    pub after: DurationText<0>,
}

impl Default for Readiness {
    fn default() -> Self {
        Self { after: "5m".into() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Terminating {
    /// How long a pod may stay past its grace period.
    pub after: DurationText<0>,
}

impl Default for Terminating {
    fn default() -> Self {
        Self { after: "5m".into() }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Logs {
    /// When false, neither logs nor termination messages are read: only the cluster's own
    /// signals name a cause.
    pub read: bool,
}

impl Default for Logs {
    fn default() -> Self {
        Self { read: true }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, rename_all = "camelCase")]
pub struct Report {
    /// Write the crashlens.dev/ annotations on troubled pods.
    pub annotations: bool,
    /// Emit Events on troubled pods and stuck claims.
    pub events: bool,
    /// Keep a CrashReport for each workload, container and fault.
    pub crash_reports: bool,
    /// Where text from a log may be written, summaries included: Everywhere, only in Reports,
    /// or None. Tightening it scrubs what was written.
    pub evidence: EvidenceLevel,
    /// How long a CrashReport is kept after its last crash.
    pub retention: DurationText<1>,
}

impl Default for Report {
    fn default() -> Self {
        Self {
            annotations: true,
            events: true,
            crash_reports: true,
            evidence: EvidenceLevel::Everywhere,
            retention: "168h".into(),
        }
    }
}

// Declared strictest first, so that `min` is the cap.
#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Serialize,
    Deserialize,
    JsonSchema,
    clap::ValueEnum,
)]
#[value(rename_all = "PascalCase")]
pub enum EvidenceLevel {
    None,
    Reports,
    Everywhere,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Rule {
    /// Names the rule in findings and errors. Unique in the policy.
    #[schemars(length(min = 1, max = 63))]
    pub name: String,
    /// A regular expression (RE2 syntax), matched against each line of a crashed container's log.
    #[schemars(length(min = 1, max = MAX_PATTERN_LENGTH))]
    pub pattern: String,
    /// The reason to report: a built-in one, or your own in CamelCase.
    #[schemars(length(max = 63), regex(pattern = REASON_SHAPE))]
    pub reason: String,
    /// What the on-call engineer should do.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_ADVICE_LENGTH))]
    pub advice: Option<String>,
    /// An http or https link, added to the finding and its Event.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = MAX_RUNBOOK_LENGTH), regex(pattern = RUNBOOK_SHAPE))]
    pub runbook: Option<String>,
    /// Apply the rule only to the container of this name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 63))]
    pub container: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Ignore {
    /// The reason to ignore. Omitted, it matches every reason.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 63), regex(pattern = REASON_SHAPE))]
    pub reason: Option<String>,
    /// The symptom to ignore, such as NotReady for a standby. Omitted, it matches every symptom.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 63), regex(pattern = REASON_SHAPE))]
    pub symptom: Option<String>,
    /// The container to ignore. Omitted, it matches every container and the pod as a whole.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(min = 1, max = 63))]
    pub container: Option<String>,
    /// When the entry expires, in RFC 3339, such as 2030-01-31T09:00:00Z. Omitted, it never does.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    #[schemars(length(max = 64), extend("format" = "date-time"))]
    pub until: Option<String>,
}

/// What the operator made of this policy.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct CrashPolicyStatus {
    /// The generation of the spec that is in force.
    pub observed_generation: Option<i64>,
    /// Ready is False, naming the field, when part of the spec can't be used.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    #[schemars(extend("x-kubernetes-list-type" = "map", "x-kubernetes-list-map-keys" = ["type"]))]
    pub conditions: Vec<Condition>,
    /// Pods that the selector matches.
    pub matched_pods: Option<u32>,
    /// Matched pods with a container in CrashLoop or Restarting.
    pub restarting_pods: Option<u32>,
    /// Matched pods that are stuck Pending.
    pub pending_pods: Option<u32>,
    /// Matched pods that run but are not Ready.
    pub not_ready_pods: Option<u32>,
    /// Matched pods that are stuck Terminating.
    pub terminating_pods: Option<u32>,
    /// Workloads whose pods it would match, and that can't create them or whose Job failed.
    pub failing_workloads: Option<u32>,
    /// Services whose pods it would match, and that lead to none that works.
    pub unreachable_services: Option<u32>,
    /// The install of crashlens that wrote this status.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub writer: Option<String>,
}
