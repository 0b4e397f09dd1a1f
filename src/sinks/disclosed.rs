//! The one way from a finding to a place that more people read than read the log.

use crate::{
    api::{EvidenceLevel, Finding},
    policy::Policy,
};

/// Findings that aren't ignored, with only what the allow-list and the policy pass of a log.
pub struct Disclosed {
    findings: Vec<Finding>,
    /// The revision of the redaction that they went through.
    pub(super) redaction: String,
}

impl Disclosed {
    pub fn of(findings: &[Finding], policy: &Policy) -> Self {
        let heeded = findings.iter().filter(|finding| !finding.is_ignored);
        let disclose = |finding| policy.disclose(finding, EvidenceLevel::Everywhere);
        Self {
            findings: heeded.map(disclose).collect(),
            redaction: policy.redaction_revision.clone(),
        }
    }

    pub(super) fn findings(&self) -> &[Finding] {
        &self.findings
    }
}
