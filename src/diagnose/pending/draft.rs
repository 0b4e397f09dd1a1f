//! A finding in the making, and the one place where its text is redacted and bounded.

use super::words::abridge;
use crate::{
    api::{Confidence, Finding, MAX_EVIDENCE_BYTES, MAX_EVIDENCE_LINES, Reason, Target},
    diagnose::guides,
    logs,
    policy::Policy,
};

const MAX_SUMMARY_BYTES: usize = 300;

/// Holds text as the cluster wrote it.
#[derive(Clone, Debug)]
pub struct Draft(Finding);

impl Draft {
    /// `traits` tell faults of one reason apart. They must not drift or vary by replica.
    pub fn new(reason: Reason, summary: impl Into<String>, traits: &[&str]) -> Self {
        let guide = guides().find(|guide| guide.reason == reason);
        let fingerprint = logs::fingerprint(&[&[reason.as_str()], traits].concat());
        let advice = guide.map_or("", |guide| guide.advice);
        Self(Finding::new(reason, summary.into(), advice, fingerprint))
    }

    /// An earlier finding whose proof has since expired.
    pub fn recalled(finding: &Finding) -> Self {
        Self(finding.clone())
    }

    /// To be kept until it is recalled. Its text is not redacted yet.
    pub(super) fn unfinished(self) -> Finding {
        self.0
    }

    pub fn reason(&self) -> &Reason {
        &self.0.reason
    }

    pub fn summary(&self) -> &str {
        &self.0.summary
    }

    pub fn quote(mut self, line: impl Into<String>) -> Self {
        let line = line.into();
        if !line.trim().is_empty() && !self.0.evidence.contains(&line) {
            self.0.evidence.push(line);
        }
        self
    }

    pub fn quote_all(self, lines: impl IntoIterator<Item = impl Into<String>>) -> Self {
        lines.into_iter().fold(self, Self::quote)
    }

    /// In place of the reason's usual advice, unless it is empty.
    pub fn advise(mut self, advice: &str) -> Self {
        if !advice.is_empty() {
            advice.clone_into(&mut self.0.advice);
        }
        self
    }

    pub fn at_most(mut self, confidence: Confidence) -> Self {
        self.0.confidence = self.0.confidence.min(confidence);
        self
    }

    pub fn about(mut self, kind: &str, name: &str) -> Self {
        self.0.target = Some(Target::new(kind, name));
        self
    }

    /// Marks it as holding a program's text or command line. `plain` is the summary without that.
    pub fn guarded(mut self, plain: String) -> Self {
        self.0.summary_without_log = Some(plain);
        self
    }

    pub fn depending_on(mut self, endpoint: Option<&str>) -> Self {
        self.0.depends_on = endpoint.map(Box::from);
        self
    }

    pub fn on_claim(mut self, claim: &str) -> Self {
        self.0.claim = Some(claim.to_owned());
        self
    }

    pub fn finish(self, policy: &Policy) -> Finding {
        let mut finding = self.0;
        finding.summary = policy.redactor.line(&finding.summary, MAX_SUMMARY_BYTES);
        if let Some(target) = &mut finding.target {
            target.name = policy.redactor.line(&target.name, MAX_SUMMARY_BYTES);
        }
        finding.evidence.truncate(MAX_EVIDENCE_LINES);
        for line in &mut finding.evidence {
            *line = abridge(policy.redactor.clean(line).trim(), MAX_EVIDENCE_BYTES);
        }
        finding
    }
}
