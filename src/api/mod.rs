//! What users see: the custom resources, annotations, findings and reasons.

pub mod annotations;
mod change;
mod crds;
mod duration;
mod finding;
mod incident;
mod labels;
pub mod notification;
pub mod policy;
mod reason;
pub mod report;

pub use annotations::Annotations;
pub use change::{FieldChange, RolloutChange, WITHHELD};
pub use crds::{CRD_VERSION, crds};
pub use duration::DurationText;
pub use finding::{
    Confidence, Finding, Frame, MAX_EVIDENCE_BYTES, MAX_EVIDENCE_LINES, Symptom, Target,
};
pub use incident::{Affected, CausedBy, Incident, ObjectRef};
pub use labels::{Labels, Operator, Requirement, Selector};
pub use policy::{CrashPolicy, CrashPolicySpec, CrashPolicyStatus, EvidenceLevel};
pub use reason::{Group, Guide, Reason};
pub use report::{CrashReport, CrashReportStatus, Workload};

/// The start of `name`, cut so that a suffix can follow in an object's name or a label.
pub fn name_prefix(name: &str, max_bytes: usize) -> String {
    let allowed = |c: char| {
        if c.is_ascii_alphanumeric() || c == '.' {
            c
        } else {
            '-'
        }
    };
    let prefix: String = name.chars().map(allowed).take(max_bytes).collect();
    prefix.trim_matches(['-', '.']).to_owned()
}

/// The `reportingController` of our Events.
pub const CONTROLLER: &str = "crashlens.dev/operator";
