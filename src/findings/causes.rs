//! Groups findings by their root cause, worst first.

use std::{cmp::Reverse, collections::BTreeMap};

use super::FindingStore;
use crate::{
    api::{Finding, Symptom, Workload},
    cache::ObjectKey,
};

/// One fault, and all that it holds up.
pub struct Cause<'a> {
    /// The finding that speaks for all.
    pub finding: &'a Finding,
    pub members: Vec<Member<'a>>,
}

pub struct Member<'a> {
    pub key: &'a ObjectKey,
    pub workload: &'a Workload,
    pub finding: &'a Finding,
}

impl Cause<'_> {
    /// Whether each container crashed just once or twice, and is running again.
    pub fn is_past(&self) -> bool {
        self.members.iter().all(|Member { finding, .. }| {
            finding.recovered || finding.symptom == Some(Symptom::Crashed) && finding.runs_again
        })
    }

    /// A fingerprint alone would join unrelated programs that died the same way. Stuck pods share
    /// a cause across workloads when they are told the same thing.
    fn explains(&self, other: &Member<'_>) -> bool {
        let finding = other.finding;
        let is_stuck = finding.symptom.is_some_and(|it| !it.is_an_ending());
        let is_same_story = self.finding.summary == finding.summary
            || finding.claim.is_some() && self.finding.claim == finding.claim;
        let is_replica = |member: &Member<'_>| {
            member.workload == other.workload
                && (is_stuck || member.finding.container == finding.container)
        };
        self.finding.recovered == finding.recovered
            && (is_stuck && is_same_story || self.members.iter().any(is_replica))
    }
}

pub fn causes(store: &FindingStore) -> Vec<Cause<'_>> {
    let mut by_fault = BTreeMap::<_, Vec<Cause<'_>>>::new();
    for (key, object) in store.iter() {
        for finding in &object.findings {
            let member = Member {
                key,
                workload: &object.workload,
                finding,
            };
            let fault = (&key.namespace, &finding.reason, &finding.fingerprint);
            let alike = by_fault.entry(fault).or_default();
            match alike.iter_mut().find(|cause| cause.explains(&member)) {
                Some(cause) => {
                    cause.members.push(member);
                    if finding.severity() > cause.finding.severity() {
                        cause.finding = finding;
                    }
                }
                None => alike.push(Cause {
                    finding,
                    members: vec![member],
                }),
            }
        }
    }
    let mut causes: Vec<_> = by_fault.into_values().flatten().collect();
    causes.sort_by_cached_key(|cause| {
        let weight = (cause.finding.severity(), cause.members.len());
        (cause.finding.recovered, cause.is_past(), Reverse(weight))
    });
    causes
}
