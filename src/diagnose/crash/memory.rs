//! Kills for memory, of the container or of one of its processes.

use super::{cause::status_line, finding, memory_advice};
use crate::{
    api::{Confidence, Finding, MAX_EVIDENCE_BYTES, Reason, Target},
    model::{Resources, Termination, amount},
    policy::Policy,
};

pub const SIGKILL: i32 = 137;

const NO_LIMIT: &str = "Set a memory request that covers what the container really uses, so that it is placed on a node with room, and a limit. Check the node for pods that use far more than they request.";
const CHILD_NOTE: &str = ". Before that, a child process was killed for memory";

/// The memory limit in force, and the one that the spec asks for if that is another.
fn limit<'a>(spec: &'a Resources, status: &'a Resources) -> Option<(&'a str, Option<&'a str>)> {
    let [asked, enacted] =
        [spec, status].map(|resources| resources.limits.get("memory").map(|it| it.0.as_str()));
    let in_force = enacted.or(asked)?;
    let differs = |asked: &&str| amount("memory", asked) != amount("memory", in_force);
    Some((in_force, asked.filter(differs)))
}

pub fn out_of_memory(termination: &Termination<'_>, policy: &Policy) -> Finding {
    let pod = termination.pod;
    let own = limit(
        &termination.container.resources,
        &termination.status.resources,
    );
    let shared = limit(&pod.spec.resources, &pod.status.resources);
    let killed = |summary| finding(Reason::OOMKilled, summary, &[]);
    let mut finding = match (own, shared) {
        (Some((limit, _)), _) => killed(format!(
            "Killed for using more than its memory limit of {limit}"
        )),
        (None, Some((limit, _))) => killed(format!(
            "Killed when the pod reached its memory limit of {limit}"
        )),
        (None, None) => {
            let node = pod.spec.node_name.as_deref().unwrap_or("its node");
            let summary = format!("Killed for memory with no limit set: {node} ran out of memory");
            Finding {
                advice: NO_LIMIT.to_owned(),
                target: (pod.spec.node_name.as_ref()).map(|it| Target::new("Node", it)),
                ..finding(Reason::OOMKilled, summary, &["no limit"])
            }
        }
    };
    if let Some((limit, _)) = own.or(shared) {
        let sentences = memory_advice::sentences(termination, limit);
        if !sentences.is_empty() {
            finding.advice = sentences.join(" ")
                + " Raise resources.limits.memory, or make the program use less.";
        }
    }
    finding.evidence.push(status_line(termination));
    if let Some((_, Some(asked))) = own.or(shared) {
        let line = format!("the resize to a memory limit of {asked} has not taken effect");
        finding.evidence.push(line);
    }
    if termination.never_started() {
        let message = &termination.ended.message;
        (finding.evidence).push(policy.redactor.line(message, MAX_EVIDENCE_BYTES));
        finding.summary_without_log = Some(finding.summary.clone());
    }
    finding
}

/// For a container whose main process outlived the kill, and then had this `ending`.
pub fn after_child_kill(
    mut ending: Finding,
    termination: &Termination<'_>,
    policy: &Policy,
) -> Finding {
    let code = termination.ended.exit_code;
    let has_own_cause = match ending.reason {
        Reason::Unknown | Reason::ExitedCleanly | Reason::OutOfMemory => false,
        // With any other code than a signal's, it is the log that tells of the child's end.
        Reason::Killed => (129..160).contains(&code),
        _ => true,
    };
    if has_own_cause {
        let summaries = [&mut ending.summary].into_iter();
        for summary in summaries.chain(&mut ending.summary_without_log) {
            // A cause that is carried over has it already.
            if !summary.contains(CHILD_NOTE) {
                summary.push_str(CHILD_NOTE);
            }
        }
        return ending;
    }
    let mut finding = out_of_memory(termination, policy);
    let how = finding.summary.replacen("Killed", "killed", 1);
    finding.summary = format!(
        "A child process was {}. Then the container exited with code {code}",
        how.replacen("its memory", "the container's memory", 1)
    );
    finding.confidence = Confidence::Medium;
    finding
}
