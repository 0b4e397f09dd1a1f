//! What the log of one dead instance says, or failing that, its termination message.

use std::sync::Arc;

use crate::{
    api::{Confidence, Reason},
    logs::{self, Classification},
    model::{InstanceId, LogGap, Termination},
    policy::Policy,
};

impl LogGap {
    fn advice(self) -> &'static str {
        match self {
            Self::Gone => {
                "Look in your log store, if there is one. With terminationMessagePolicy: \
                 FallbackToLogsOnError, the pod's status keeps the last lines of the next crash."
            }
            _ => "Read the log with `kubectl logs --previous`, and the pod's Events.",
        }
    }
}

#[derive(Clone, Debug)]
pub struct LogDiagnosis {
    pub instance: InstanceId,
    /// The policy's, when it was read.
    pub revision: Arc<str>,
    pub classification: Arc<Classification>,
    pub gap: Option<LogGap>,
    /// Only for a container that a probe can kill.
    pub listeners: Vec<logs::Listener>,
}

impl LogDiagnosis {
    /// Classifies the log. This is the costly step of a diagnosis.
    pub fn new(termination: &Termination<'_>, log: Result<&[u8], LogGap>, policy: &Policy) -> Self {
        let rules = policy.rules_for(Some(termination.name()));
        let options = logs::Options {
            image: Some(&termination.container.image),
            exit_code: Some(termination.ended.exit_code),
            ended_at: termination.ended.finished_at,
            rules: &rules,
            redactor: &policy.redactor,
        };
        let mut classification = logs::classify(log.unwrap_or_default(), &options);
        let message = if log == Err(LogGap::Off) {
            ""
        } else {
            termination.ended.message.trim()
        };
        let mut from_message = false;
        if classification.finding.reason == Reason::Unknown && !message.is_empty() {
            let told = logs::classify(message.as_bytes(), &options);
            from_message = told.finding.reason != Reason::Unknown
                || classification.finding.evidence.is_empty();
            if from_message {
                classification = told;
            }
        }

        let finding = &mut classification.finding;
        match (log.err(), from_message) {
            (Some(gap), true) => {
                finding.summary += &format!(" (from the termination message: {gap})");
                finding.confidence = finding.confidence.min(Confidence::Medium);
            }
            (None, true) => finding.summary += " (from the termination message)",
            (Some(gap), false) => {
                let code = termination.ended.exit_code;
                finding.summary = format!("Exited with code {code}; the cause is unknown: {gap}");
                finding.summary_without_log = None;
                finding.advice = gap.advice().to_owned();
            }
            (None, false) => {}
        }
        let container = termination.container;
        let is_probed = container.liveness_probe.is_some() || container.startup_probe.is_some();
        Self {
            instance: termination.instance(),
            revision: policy.reading_revision.clone(),
            classification: classification.into(),
            gap: log.err(),
            listeners: logs::listeners(log.ok().filter(|_| is_probed).unwrap_or_default()),
        }
    }
}
