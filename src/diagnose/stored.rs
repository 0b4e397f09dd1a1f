//! Findings that are read back from an annotation or a report.
//!
//! They don't say which of their text a program wrote, and whoever stored them may have passed more
//! of it than the allow-list does.

use super::guides;
use crate::{
    api::{Finding, Group, Reason, Symptom},
    logs,
    model::Pod,
    policy::Policy,
};

/// The findings in a pod's annotation.
pub fn on_pod(pod: &Pod, policy: &Policy) -> Vec<Finding> {
    let findings = pod.annotations().findings().into_iter().flatten();
    findings
        .map(|finding| checked(uncorrelated(finding), policy))
        .collect()
}

/// A root and a change are worked out afresh, so nobody can plant an undo command.
fn uncorrelated(mut finding: Finding) -> Finding {
    let guide = guides().find(|guide| guide.reason == finding.reason);
    // A description cuts the advice off.
    if let Some(guide) = guide.filter(|_| finding.caused_by.is_some() || finding.advice.is_empty())
    {
        guide.advice.clone_into(&mut finding.advice);
    }
    (finding.caused_by, finding.change) = (None, None);
    finding
}

/// Whether a summary with this reason can hold a program's output or its command line.
pub fn may_quote_a_program(reason: &Reason, summary: &str) -> bool {
    use Reason::*;
    reason.group() == Group::Log
        || matches!(
            reason,
            LivenessProbeFailed
                | StartupProbeFailed
                | PostStartHookFailed
                | ProbeMisconfigured
                | ReadinessProbeFailed
                | InitContainerStuck
        )
        || summary.contains("Can't start ")
}

/// The finding with a summary that the allow-list passes, and marked as holding a program's text.
pub fn checked(mut finding: Finding, policy: &Policy) -> Finding {
    // A pod that never started has no log, so what is unknown about it is told in our own words.
    let is_ours = finding.reason == Reason::Unknown
        && matches!(
            finding.symptom,
            Some(Symptom::Pending | Symptom::NotReady | Symptom::Terminating)
        );
    if is_ours || !may_quote_a_program(&finding.reason, &finding.summary) {
        // Any ending can have lines of the log as evidence.
        if finding.exit_code.is_some() && finding.summary_without_log.is_none() {
            finding.summary_without_log = Some(finding.summary.clone());
        }
        return finding;
    }
    let guide = guides().find(|guide| guide.reason == finding.reason);
    let meaning = guide.map_or("A rule of the policy matched the log", |it| it.meaning);
    let place = finding.frame.as_ref().map(logs::place).unwrap_or_default();
    let known = [&[meaning, &place][..], &policy.known_words(&finding)].concat();
    let check = |text: &str| logs::allowed(&policy.redactor.clean(text), &known);
    let plain = check(finding.summary_without_log.as_deref().unwrap_or(meaning));
    (finding.summary, finding.summary_without_log) = (check(&finding.summary), Some(plain));
    finding
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::api::Target;

    fn summary(reason: Reason, summary: &str) -> String {
        let finding = Finding {
            symptom: Some(Symptom::CrashLoop),
            container: Some("mailer".into()),
            target: Some(Target::new("Path", "gunicorn")),
            ..Finding::new(reason, summary.into(), "", String::new())
        };
        checked(finding, &Policy::default()).summary
    }

    #[test]
    fn what_the_allow_list_would_not_pass_goes() {
        for (reason, stored, expected) in [
            (
                Reason::UnhandledError,
                "Unhandled error: ValueError: no plan 'hunter two'",
                "Unhandled error: ValueError: no plan …",
            ),
            (
                Reason::ContainerCreateFailed,
                "Can't start mailer: exec: \"migrate -p hunter\": failed",
                "Can't start mailer: exec: \"migrate …\": failed",
            ),
            (
                Reason::PostStartHookFailed,
                "Killed after its postStart hook failed (exec login hunter)",
                "Killed after its postStart hook failed (exec login …)",
            ),
        ] {
            assert_eq!(summary(reason, stored), expected);
        }
    }

    #[test]
    fn our_own_words_and_checked_specifics_stay() {
        for (reason, stored) in [
            (Reason::CommandNotFound, "Command not found: gunicorn"),
            (
                Reason::Evicted,
                "Evicted because pool-x7k2 was low on memory",
            ),
            (
                Reason::NativeCrash,
                "Died of SIGSEGV (exit code 139) with no trace",
            ),
            (
                Reason::LivenessProbeFailed,
                "Killed after its liveness probe failed (GET :8080/healthz; initialDelaySeconds \
                 1200, periodSeconds 10, timeoutSeconds 1, failureThreshold 3)",
            ),
        ] {
            assert_eq!(summary(reason, stored), stored);
        }
    }
}
