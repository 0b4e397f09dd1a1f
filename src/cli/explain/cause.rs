//! The blocks of the text: an incident each, but one for workloads that are stuck in the same way.

use std::{cmp::Reverse, collections::HashMap};

use crate::{
    api::{Finding, Incident},
    correlate::Member,
    query::Answer,
};

pub struct Cause<'a> {
    pub incident: &'a Incident,
    /// The finding that speaks for all.
    pub finding: &'a Finding,
    /// Those that have the root's fault; where none has, those that it holds up.
    pub members: Vec<&'a Member>,
    pub has_dependants: bool,
    /// Whether the root has no finding of its own.
    pub is_inferred: bool,
    pub is_past: bool,
    weight: (u8, usize),
}

/// Worst first.
pub fn causes(answer: &Answer) -> Vec<Cause<'_>> {
    let (mut causes, mut stories) = (Vec::<Cause<'_>>::new(), HashMap::new());
    for (incident, cause) in answer.incidents.iter().zip(&answer.causes) {
        let Some(lead) = cause.lead() else { continue };
        let finding = lead.member.finding();
        let alike = cause
            .parts
            .iter()
            .filter(|it| it.is_dependant == lead.is_dependant);
        let new = Cause {
            incident,
            finding,
            members: alike.map(|it| &it.member).collect(),
            has_dependants: cause.parts.iter().any(|it| it.is_dependant),
            is_inferred: lead.is_dependant,
            is_past: cause.is_past(),
            weight: (cause.severity(), cause.parts.len()),
        };
        let is_stuck = finding.symptom.is_some_and(|it| !it.is_an_ending());
        let story = (
            &lead.member.key.namespace,
            &finding.reason,
            &finding.fingerprint,
            &finding.summary,
        );
        let position = match is_stuck && !new.has_dependants && incident.change.is_none() {
            true => *stories.entry(story).or_insert(causes.len()),
            false => causes.len(),
        };
        match causes.get_mut(position) {
            Some(known) => {
                known.members.extend(new.members);
                known.weight.1 += new.weight.1;
            }
            None => causes.push(new),
        }
    }
    causes.sort_by_key(|it| (it.incident.recovered, it.is_past, Reverse(it.weight)));
    causes
}
