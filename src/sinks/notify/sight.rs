//! The incidents as one receiver may see them. No I/O and no clock.

use std::{
    collections::{BTreeSet, HashMap, HashSet},
    sync::Arc,
};

use crate::{
    api::{Finding, Incident, ObjectRef, Reason, Symptom},
    cache::ObjectKey,
    correlate::{Member, RootCause},
    logs,
    policy::{Interest, Policy, PolicySet},
    sinks::Disclosed,
    source::receivers::Receiver,
};

/// The length of each half of a fault's hash.
const HASH: usize = 10;

/// One incident, cut down to the findings whose policies pick the receiver.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub incident: Incident,
    /// They outlast the incident's id, which changes when a root is found or lost.
    pub faults: BTreeSet<String>,
    /// Whether it is worth a message, as opposed to keeping an earlier one true.
    pub opens: bool,
    /// Whether something fails now, as opposed to having crashed earlier.
    pub is_acute: bool,
    /// Whether nothing is known of any cause, as while a log can't be read.
    pub is_blank: bool,
}

/// The result of one correlation, which all receivers share.
#[derive(Default)]
pub struct Causes {
    all: Vec<RootCause>,
    policies: HashMap<ObjectKey, Arc<Policy>>,
}

impl Causes {
    pub fn new(all: Vec<RootCause>, policies: &PolicySet) -> Self {
        let members = all.iter().flat_map(|it| &it.parts).map(|it| &it.member);
        let policies = members.filter_map(|Member { key, object, .. }| {
            let policy = policies.resolve(&key.namespace, &object.labels);
            (!policy.routes.is_empty()).then(|| (key.clone(), policy))
        });
        let policies = policies.collect();
        Self { all, policies }
    }

    /// Worst first.
    pub fn seen_by(&self, receiver: &Receiver) -> Vec<Arc<Sighting>> {
        let all = self.all.iter();
        all.filter_map(|it| self.sight(it, receiver).map(Arc::new))
            .collect()
    }

    /// The fault and symptom of each finding that isn't for the receiver.
    pub fn kept_from(&self, receiver: &Receiver) -> HashSet<(String, &'static str)> {
        let members = self
            .all
            .iter()
            .flat_map(|it| &it.parts)
            .map(|it| &it.member);
        let kept = members.filter(|it| self.interest(it, receiver) == Interest::None);
        kept.filter_map(|it| Some((fault(it), it.finding().symptom?.as_str())))
            .collect()
    }

    fn interest(&self, member: &Member, receiver: &Receiver) -> Interest {
        match self.policies.get(&member.key) {
            Some(policy) if receiver.serves(&member.key.namespace) => {
                policy.interest(&receiver.name, member.finding(), member.key.is_pod())
            }
            _ => Interest::None,
        }
    }

    fn disclose(&self, member: &Member, finding: Finding) -> Finding {
        let policy = self.policies.get(&member.key);
        let disclosed = policy.map(|policy| Disclosed::of(&[finding], policy));
        // A part without a policy, or an ignored one, has been narrowed away.
        (disclosed.and_then(|it| it.findings().first().cloned()))
            .unwrap_or_else(|| Finding::new(Reason::Unknown, String::new(), "", String::new()))
    }

    fn sight(&self, cause: &RootCause, receiver: &Receiver) -> Option<Sighting> {
        let cause = cause.narrowed(|it| {
            self.interest(it, receiver) != Interest::None && !it.finding().has_steadied
        });
        let mut incident = cause.incident(|it| self.disclose(&it.member, it.attributed()))?;
        if !may_name(receiver, &incident.root) {
            // The chain leaves the receiver's namespaces, so it is told where it starts.
            let lead = &cause.lead()?.member;
            let own = self.disclose(lead, lead.finding().clone());
            let root = ObjectRef::of(&lead.key.namespace, &lead.object.workload);
            incident.affected.retain(|it| it.object != root);
            incident.affected.iter_mut().for_each(|it| it.via.clear());
            incident = Incident {
                root,
                container: own.container,
                reason: own.reason,
                summary: own.summary,
                advice: own.advice,
                confidence: own.confidence,
                ..incident
            };
        }
        let members = || cause.parts.iter().map(|it| &it.member);
        Some(Sighting {
            incident,
            faults: members().map(fault).collect(),
            opens: members().any(|it| self.interest(it, receiver) == Interest::Opens),
            is_acute: members().any(|it| match it.finding().symptom {
                Some(Symptom::Restarting) => false,
                Some(Symptom::Crashed) => !it.key.is_pod(),
                _ => true,
            }),
            is_blank: members().map(Member::finding).all(|it| {
                it.is_about_an_ending() && it.reason == Reason::Unknown && it.evidence.is_empty()
            }),
        })
    }
}

pub fn may_name(receiver: &Receiver, object: &ObjectRef) -> bool {
    object.namespace.is_empty() || receiver.serves(&object.namespace)
}

/// The workload's hash, and then the fault's. An unknown cause has only the first.
fn fault(member: &Member) -> String {
    let (workload, finding) = (&member.object.workload, member.finding());
    let hash = |parts: &[&str]| String::from_iter(logs::fingerprint(parts).chars().take(HASH));
    let place = hash(&[&member.key.namespace, &workload.kind, &workload.name]);
    match &finding.reason {
        Reason::Unknown => place,
        reason => place + &hash(&[reason.as_str(), &finding.fingerprint]),
    }
}

/// What a fault becomes when its log can't be read, as a new leader may find.
pub fn as_unknown(fault: &str) -> &str {
    fault.get(..HASH).unwrap_or(fault)
}
