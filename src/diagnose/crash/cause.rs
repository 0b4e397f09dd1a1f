//! Who or what ended an instance: the runtime's word first, then the kubelet's, then the log's.

use super::{LogDiagnosis, finding, kubelet_kill, memory, platform, reboot};
use crate::{
    api::{Confidence, Finding, Group, MAX_EVIDENCE_LINES, Reason},
    diagnose::{PodView, pending},
    model::{LogGap, Termination},
    policy::Policy,
};

/// The cause of a termination, without symptom and start time. `None` when it was no failure.
pub fn cause(
    termination: &Termination<'_>,
    view: &PodView<'_>,
    policy: &Policy,
) -> Option<Finding> {
    if termination.is_forgotten() {
        return Some(forgotten(termination, view));
    }
    // containerd says so after any kill in the cgroup, also one that the main process outlived.
    let saw_oom = termination.ended.reason == "OOMKilled";
    let mut finding = if reboot::went_down_with_node(termination, &view.events) {
        vanished(termination)
    } else if saw_oom && !outlived_oom(termination, view) || was_too_small_to_start(termination) {
        memory::out_of_memory(termination, policy)
    } else if let Some(killed) = platform::seccomp_kill(termination) {
        killed
    } else if termination.never_started() {
        pending::start_error(&termination.ended.message, termination.container, policy)
    } else if kubelet_kill::was_replaced(termination, view) {
        return None;
    } else if saw_oom {
        memory::after_child_kill(exited(termination, view, policy)?, termination, policy)
    } else {
        exited(termination, view, policy)?
    };
    finding.container = Some(termination.name().to_owned());
    finding.exit_code = Some(termination.ended.exit_code);
    Some(finding)
}

fn outlived_oom(termination: &Termination<'_>, view: &PodView<'_>) -> bool {
    match termination.ended.exit_code {
        memory::SIGKILL => kubelet_kill::ran_out_of_grace(termination, view),
        // The runtime's own code, for a process that it could not start.
        128 => false,
        _ => true,
    }
}

fn exited(termination: &Termination<'_>, view: &PodView<'_>, policy: &Policy) -> Option<Finding> {
    let fallback;
    let reading = match view.history.reading(termination) {
        Some(reading) => reading,
        None => {
            let gap = if policy.read_logs {
                LogGap::Gone
            } else {
                LogGap::Off
            };
            fallback = LogDiagnosis::new(termination, Err(gap), policy);
            &fallback
        }
    };
    let logged = &reading.classification.finding;
    let is_named = logged.reason != Reason::Unknown;
    let previous = previous(termination, view);

    let announced =
        kubelet_kill::announced(termination, view).map(|check| (check, Confidence::High));
    let inferred = || {
        // What is doubtful about an unfamiliar exception is its cause, not that it was fatal.
        let sure = if logged.reason == Reason::UnhandledError {
            Confidence::Medium
        } else {
            Confidence::High
        };
        let died_by_itself = is_named && logged.confidence >= sure;
        let check = kubelet_kill::inferred(termination, view, previous).filter(|_| !died_by_itself);
        check.map(|check| (check, Confidence::Medium))
    };
    if let Some((check, confidence)) = announced.or_else(inferred) {
        let mut killed = kubelet_kill::describe(check, confidence, termination, view, policy);
        if let Some(known) = previous.filter(|known| known.reason == killed.reason)
            && killed.evidence.is_empty()
        {
            return Some(Finding {
                summary_without_log: killed.summary_without_log,
                ..known.clone()
            });
        }
        let error = if is_named {
            Some(logged)
        } else {
            reading.classification.last_error.as_ref()
        };
        killed
            .evidence
            .extend(error.and_then(|error| error.evidence.first().cloned()));
        return Some(killed);
    }

    let code = termination.ended.exit_code;
    if code == 0 && !termination.must_keep_running() {
        return None;
    }
    if is_named {
        return Some(logged.clone());
    }
    // An empty log is most often the next instance's, or one that the runtime dropped.
    if reading
        .gap
        .map_or(logged.evidence.is_empty(), |gap| gap != LogGap::Off)
        && let Some(known) = previous.filter(|known| is_log_cause(known, code, policy))
    {
        return Some(known.clone());
    }
    let Some(mut ended) = by_exit_code(termination) else {
        return Some(logged.clone());
    };
    if code == 0 && reading.classification.last_error.is_some() {
        ended.confidence = Confidence::Medium;
    }
    if !logged.evidence.is_empty() {
        ended.summary_without_log = Some(ended.summary.clone());
        ended.evidence.extend(logged.evidence.iter().cloned());
        ended.evidence.truncate(MAX_EVIDENCE_LINES);
    }
    Some(ended)
}

fn previous<'a>(termination: &Termination<'_>, view: &PodView<'a>) -> Option<&'a Finding> {
    let mut endings = view
        .previous
        .iter()
        .filter(|finding| finding.is_about_an_ending());
    endings.find(|finding| finding.container.as_deref() == Some(termination.name()))
}

fn forgotten(termination: &Termination<'_>, view: &PodView<'_>) -> Finding {
    if let Some(known) = previous(termination, view) {
        return known.clone();
    }
    let summary = "It restarted, but the kubelet no longer has its exit code or its log";
    let mut finding = Finding {
        container: Some(termination.name().to_owned()),
        confidence: Confidence::Low,
        ..finding(Reason::Unknown, summary.to_owned(), &["forgotten"])
    };
    if termination.was_restarted_with_all() {
        finding.summary = "A RestartAllContainers rule restarted the pod, and the kubelet keeps \
                           neither the exit code that set it off nor the log"
            .to_owned();
        finding.advice = "Look for the exit in your log collector, or run kubectl logs -f until \
                          the next one. The container's restartPolicyRules list the exit codes."
            .to_owned();
    }
    finding
}

fn is_log_cause(finding: &Finding, exit_code: i32, policy: &Policy) -> bool {
    finding.reason.group() == Group::Log
        && finding.reason != Reason::Unknown
        && finding.exit_code == Some(exit_code)
        && policy.can_give(&finding.reason)
}

pub(super) fn status_line(termination: &Termination<'_>) -> String {
    format!(
        "terminated: reason {}, exit code {}",
        termination.ended.reason, termination.ended.exit_code
    )
}

fn vanished(termination: &Termination<'_>) -> Finding {
    let node = termination
        .pod
        .spec
        .node_name
        .as_deref()
        .unwrap_or("its node");
    let summary = format!(
        "The container vanished without exiting: {node} rebooted or its runtime lost it. \
         This is not the application's fault"
    );
    let mut finding = finding(Reason::NodeLost, summary, &[]);
    finding.evidence.push(status_line(termination));
    if !termination.vanished() {
        finding.confidence = Confidence::Medium;
    }
    finding
}

/// runc's guess when its own set-up is killed inside the container's cgroup.
fn was_too_small_to_start(termination: &Termination<'_>) -> bool {
    termination.never_started() && termination.ended.message.contains("OOM-killed")
}

/// What the exit code proves when the log names no cause.
fn by_exit_code(termination: &Termination<'_>) -> Option<Finding> {
    let code = termination.ended.exit_code;
    let (reason, signal) = match code {
        0 => {
            let summary = "Exited with code 0, but it must keep running, so it is restarted";
            return Some(finding(Reason::ExitedCleanly, summary.to_owned(), &[]));
        }
        129 => (Reason::Killed, "SIGHUP"),
        130 => (Reason::Killed, "SIGINT"),
        131 => (Reason::Killed, "SIGQUIT"),
        137 => (Reason::Killed, "SIGKILL"),
        141 => (Reason::Killed, "SIGPIPE"),
        143 => (Reason::Killed, "SIGTERM"),
        132 => (Reason::NativeCrash, "SIGILL"),
        134 => (Reason::NativeCrash, "SIGABRT"),
        135 => (Reason::NativeCrash, "SIGBUS"),
        136 => (Reason::NativeCrash, "SIGFPE"),
        139 => (Reason::NativeCrash, "SIGSEGV"),
        _ => return platform::by_exit_code(termination),
    };
    let summary = match (&reason, signal) {
        (Reason::NativeCrash, _) => format!("Died of {signal} (exit code {code}) with no trace"),
        (_, "SIGKILL") => "Killed by SIGKILL (exit code 137) from an unknown sender; the runtime \
                           reported no OOM kill"
            .to_owned(),
        _ => format!("Killed by {signal} (exit code {code}) from an unknown sender"),
    };
    let mut finding = finding(reason, summary, &[signal]);
    finding.confidence = Confidence::Medium;
    finding.evidence.push(status_line(termination));
    Some(finding)
}
