//! CrashPolicies, compiled and resolved to the one in force for a pod. No I/O.

mod compile;
mod pattern;
mod route;
mod set;

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

pub use compile::{Compiled, is_a_name};
pub use route::{Interest, Route};
pub use set::{PolicySet, StoredPolicy};

use crate::{
    api::{CrashPolicySpec, EvidenceLevel, Finding, MAX_EVIDENCE_BYTES, Reason, Symptom},
    logs::{self, Redactor},
};

/// The settings in force for one pod.
#[derive(Clone, Debug)]
pub struct Policy {
    pub restart_threshold: u32,
    pub restart_window: SignedDuration,
    pub recover_after: SignedDuration,
    /// Whether a crash is explained however long the container has been up since.
    pub explains_past_crashes: bool,
    pub pending_after: SignedDuration,
    pub readiness_after: SignedDuration,
    pub terminating_after: SignedDuration,
    pub scale_up_timeout: SignedDuration,
    pub read_logs: bool,
    pub writes: Writes,
    pub evidence: EvidenceLevel,
    pub retention: SignedDuration,
    pub redactor: Redactor,
    /// Changes with whatever makes a log read differently: the rules and the redaction.
    pub reading_revision: Arc<str>,
    /// Changes with the redaction.
    pub redaction_revision: String,
    pub routes: Vec<Route>,
    rules: Vec<ContainerRule>,
    ignores: Vec<Ignore>,
}

/// What may be written. Nothing, for a pod that no policy selects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Writes {
    pub annotations: bool,
    pub events: bool,
    pub reports: bool,
}

#[derive(Clone, Debug)]
struct ContainerRule {
    container: Option<String>,
    rule: logs::PolicyRule,
}

#[derive(Clone, Debug)]
struct Ignore {
    symptom: Option<Symptom>,
    reason: Option<Reason>,
    container: Option<String>,
    until: Option<Timestamp>,
}

impl Default for Policy {
    fn default() -> Self {
        Compiled::new(&CrashPolicySpec::default()).policy
    }
}

/// Stands for a policy's settings for log text. The default is no policy's.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct DisclosureRevision(Option<(Arc<str>, EvidenceLevel)>);

impl Policy {
    /// The policy for someone who is asking now: no grace period, and no crash is too old.
    pub fn on_demand(self) -> Self {
        Self {
            pending_after: SignedDuration::ZERO,
            readiness_after: SignedDuration::ZERO,
            terminating_after: SignedDuration::from_secs(30),
            explains_past_crashes: true,
            ..self
        }
    }

    /// The rules for a container; for `None`, those that name no container.
    pub fn rules_for(&self, container: Option<&str>) -> Vec<logs::PolicyRule> {
        self.rules
            .iter()
            .filter(|rule| rule.container.is_none() || rule.container.as_deref() == container)
            .map(|rule| rule.rule.clone())
            .collect()
    }

    /// Whether logs are matched against patterns that a user wrote.
    pub fn has_patterns(&self) -> bool {
        !self.rules.is_empty() || self.redactor.has_patterns()
    }

    /// Whether a diagnosis under this policy can give the reason.
    pub fn can_give(&self, reason: &Reason) -> bool {
        !matches!(reason, Reason::Custom(_))
            || self.rules.iter().any(|rule| rule.rule.reason == *reason)
    }

    /// Changes whenever a log would be read or quoted differently.
    pub fn disclosure_revision(&self) -> DisclosureRevision {
        DisclosureRevision(Some((Arc::clone(&self.reading_revision), self.evidence)))
    }

    /// Whether log text may be shown at all.
    pub fn quotes_logs(&self) -> bool {
        self.evidence > EvidenceLevel::None
    }

    /// The finding as it may be written in a place that needs `level` to show log text. Where that
    /// is `Everywhere`, only what the allow-list passes is left of it.
    pub fn disclose(&self, finding: &Finding, level: EvidenceLevel) -> Finding {
        let mut finding = finding.clone();
        if self.evidence < level {
            finding = finding.without_log();
        }
        // A finding can be older than the policy's redact patterns.
        let clean = |text: &mut String| *text = self.redactor.clean(text);
        clean(&mut finding.summary);
        for line in &mut finding.evidence {
            *line = self.redactor.line(line, MAX_EVIDENCE_BYTES);
        }
        finding.target.iter_mut().for_each(|it| clean(&mut it.name));
        finding
            .caused_by
            .iter_mut()
            .for_each(|it| clean(&mut it.summary));
        if let Some(change) = finding.change.as_mut().map(Arc::make_mut) {
            for field in &mut change.fields {
                clean(&mut field.path);
                field.values_mut().for_each(clean);
            }
        }
        if let Some(frame) = &mut finding.frame {
            clean(&mut frame.function);
            frame.file.iter_mut().for_each(clean);
        }
        if level == EvidenceLevel::Everywhere && finding.quotes_log() {
            let known = self.known_words(&finding);
            let passed = finding.evidence.iter();
            let passed = passed.filter_map(|line| logs::allowed_evidence(line, &known));
            finding.evidence = passed.collect();
            finding.evidence.dedup();
            finding.frame = finding.frame.as_ref().map(logs::allowed_frame);
        }
        finding
    }

    /// What the allow-list passes for this finding, besides its own words.
    pub fn known_words<'a>(&'a self, finding: &'a Finding) -> Vec<&'a str> {
        let rules = self.rules.iter().map(|it| &it.rule);
        let rules = rules.filter(|rule| rule.reason == finding.reason);
        let wording = rules.flat_map(|rule| rule.wording().into_iter().chain([&*rule.name]));
        let target = finding.target.as_ref().map(|target| &*target.name);
        let names = target.into_iter().chain(finding.container.as_deref());
        names.chain(wording).collect()
    }

    pub fn mark_ignored(&self, findings: &mut [Finding], now: Timestamp) {
        for finding in findings {
            finding.is_ignored = self.ignores(finding, now);
        }
    }

    pub fn ignores(&self, finding: &Finding, now: Timestamp) -> bool {
        self.ignores.iter().any(|ignore| {
            ignore.until.is_none_or(|until| now < until)
                && ignore
                    .reason
                    .as_ref()
                    .is_none_or(|reason| *reason == finding.reason)
                && (ignore.symptom.is_none() || ignore.symptom == finding.symptom)
                && (ignore.container.is_none() || ignore.container == finding.container)
        })
    }

    /// What the finding is to a receiver.
    pub fn interest(&self, receiver: &str, finding: &Finding, is_of_a_pod: bool) -> Interest {
        let routes = self
            .routes
            .iter()
            .filter(|it| it.receiver == receiver && !finding.is_ignored);
        routes
            .map(|it| it.interest(finding, is_of_a_pod))
            .fold(Interest::None, Ord::max)
    }

    /// When the next `ignore` entry expires.
    pub fn next_expiry(&self, now: Timestamp) -> Option<Timestamp> {
        self.ignores
            .iter()
            .filter_map(|ignore| ignore.until)
            .filter(|until| now < *until)
            .min()
    }
}

#[cfg(test)]
impl Policy {
    pub fn from_json(spec: serde_json::Value) -> Self {
        let compiled = Compiled::new(&serde_json::from_value(spec).unwrap());
        assert_eq!(compiled.problems, []);
        compiled.policy
    }
}

#[cfg(test)]
mod tests;
