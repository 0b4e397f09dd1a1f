//! Groups findings by their root cause, worst first.

use std::{cmp::Reverse, collections::BTreeMap};

use super::answer::{Answer, Entry};
use crate::api::{Finding, Symptom};

/// One fault, and all that it holds up.
pub struct Cause<'a> {
    /// The finding that speaks for all.
    pub finding: &'a Finding,
    pub members: Vec<(&'a Entry, &'a Finding)>,
}

impl<'a> Cause<'a> {
    /// Whether each container crashed just once or twice, and is running again.
    pub fn is_past(&self) -> bool {
        self.members.iter().all(|(entry, finding)| {
            finding.recovered
                || finding.symptom == Some(Symptom::Crashed)
                    && finding
                        .container
                        .as_ref()
                        .is_some_and(|name| entry.running.contains(name))
        })
    }

    /// A fingerprint alone would join unrelated programs that died the same way. Stuck pods share
    /// a cause across workloads when they are told the same thing.
    fn explains(&self, entry: &Entry, finding: &Finding) -> bool {
        let is_stuck = finding.symptom >= Some(Symptom::Pending);
        let is_same_story = self.finding.summary == finding.summary
            || finding.claim.is_some() && self.finding.claim == finding.claim;
        let is_replica = |(member, known): &(&Entry, &Finding)| {
            member.workload == entry.workload && (is_stuck || known.container == finding.container)
        };
        self.finding.recovered == finding.recovered
            && (is_stuck && is_same_story || self.members.iter().any(is_replica))
    }
}

pub fn causes(answer: &Answer) -> Vec<Cause<'_>> {
    let mut by_fault = BTreeMap::<_, Vec<Cause<'_>>>::new();
    for entry in answer.pods.iter().chain(&answer.workloads) {
        for finding in &entry.findings {
            let alike = by_fault
                .entry((&entry.namespace, &finding.reason, &finding.fingerprint))
                .or_default();
            match alike
                .iter_mut()
                .find(|cause| cause.explains(entry, finding))
            {
                Some(cause) => {
                    cause.members.push((entry, finding));
                    if finding.symptom < cause.finding.symptom {
                        cause.finding = finding;
                    }
                }
                None => alike.push(Cause {
                    finding,
                    members: vec![(entry, finding)],
                }),
            }
        }
    }
    let mut causes: Vec<_> = by_fault.into_values().flatten().collect();
    causes.sort_by_cached_key(|cause| {
        (
            cause.finding.recovered,
            cause.is_past(),
            cause.finding.symptom,
            Reverse(cause.members.len()),
        )
    });
    causes
}
