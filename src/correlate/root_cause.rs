//! The findings that have one root, and the incident that tells of them.

use std::{
    cmp::Reverse,
    collections::{BTreeMap, BTreeSet},
    sync::Arc,
};

use super::graph::{Member, Root};
use crate::{
    api::{Affected, Finding, Incident, ObjectRef, Reason, Symptom},
    cache::Kind,
    findings::Attribution,
    model::Claim,
};

#[derive(Clone, Debug)]
pub struct Part {
    pub member: Member,
    attribution: Attribution,
    /// Whether a link leads from it to the root, as opposed to its having the root's fault itself.
    pub is_dependant: bool,
}

impl Part {
    pub(super) fn new(member: Member, attribution: Attribution, is_dependant: bool) -> Self {
        Self {
            member,
            attribution,
            is_dependant,
        }
    }

    /// With its `causedBy`.
    pub fn attributed(&self) -> Finding {
        let mut finding = self.member.finding().clone();
        finding.since = self.member.since;
        self.attribution.add_to(&mut finding);
        finding
    }

    fn workload(&self) -> ObjectRef {
        ObjectRef::of(&self.member.key.namespace, &self.member.object.workload)
    }
}

#[derive(Clone, Debug)]
pub struct RootCause {
    pub id: String,
    pub parts: Vec<Part>,
    /// What the parts that aren't dependants have in common.
    shared: Option<ObjectRef>,
    /// The root as its dependants met it, where it needn't have a finding.
    told: Option<Arc<Root>>,
}

impl RootCause {
    pub(super) fn new(id: &str) -> Self {
        Self {
            id: id.to_owned(),
            parts: Vec::new(),
            shared: None,
            told: None,
        }
    }

    pub(super) fn add_own(&mut self, part: Part, shared: Option<ObjectRef>) {
        self.shared = self.shared.take().or(shared);
        self.parts.push(part);
    }

    pub(super) fn add_dependant(&mut self, part: Part, root: Option<Arc<Root>>) {
        self.told = self.told.take().or(root);
        self.parts.push(part);
    }

    /// Without the parts that a reader may not see, or has no use for.
    pub fn narrowed(&self, keep: impl Fn(&Member) -> bool) -> Self {
        let parts = self.parts.iter().filter(|part| keep(&part.member));
        Self {
            id: self.id.clone(),
            parts: parts.cloned().collect(),
            shared: self.shared.clone(),
            told: self.told.clone(),
        }
    }

    /// The part that speaks for all: the worst that has the root's fault, or else the nearest to it.
    pub fn lead(&self) -> Option<&Part> {
        self.parts.iter().min_by_key(|part| {
            let (member, blame) = (&part.member, part.attribution.blame.as_ref());
            let distance = blame.map_or(0, |it| it.caused_by.via.len());
            let severity = Reverse(member.finding().severity());
            (
                part.is_dependant,
                distance,
                member.key.kind == Claim::KIND,
                severity,
            )
        })
    }

    fn findings(&self) -> impl Iterator<Item = &Finding> {
        self.parts.iter().map(|part| part.member.finding())
    }

    pub fn severity(&self) -> u8 {
        self.findings().map(Finding::severity).max().unwrap_or(0)
    }

    pub fn is_recovered(&self) -> bool {
        self.findings().all(|it| it.recovered)
    }

    /// Whether each container crashed just once or twice, and is running again.
    pub fn is_past(&self) -> bool {
        (self.findings())
            .all(|it| it.recovered || it.symptom == Some(Symptom::Crashed) && it.runs_again)
    }

    /// `disclose` makes a part's finding fit for the incident's readers.
    pub fn incident(&self, disclose: impl Fn(&Part) -> Finding) -> Option<Incident> {
        let lead = self.lead()?;
        let finding = disclose(lead);
        let own = self.parts.iter().filter(|it| !it.is_dependant);
        let owners = BTreeSet::from_iter(own.map(Part::workload));
        let has_dependants = self.parts.iter().any(|it| it.is_dependant);
        let told = (self.told.as_ref())
            .filter(|_| lead.is_dependant || has_dependants && self.shared.is_some());
        let shared = self.shared.as_ref().filter(|it| {
            owners.len() > 1 || it.kind == Claim::KIND || finding.reason == Reason::ScaledToZero
        });
        let cause = finding.caused_by.as_ref().filter(|_| lead.is_dependant);
        let (root, reason, summary) = match (cause, told) {
            (Some(it), _) => (it.object.clone(), it.reason.clone(), it.summary.clone()),
            (None, Some(it)) => (it.object.clone(), it.reason.clone(), it.summary.clone()),
            (None, None) => {
                let root = shared.cloned().unwrap_or_else(|| lead.workload());
                (root, finding.reason.clone(), finding.summary.clone())
            }
        };
        let is_own = root == lead.workload();
        let pods = self.parts.iter().map(|it| &it.member.key);
        let worst = self.findings().max_by_key(|it| it.severity());
        Some(Incident {
            id: self.id.clone(),
            affected: self.affected(&root),
            container: finding
                .container
                .filter(|_| is_own || finding.change.is_some()),
            symptom: worst.and_then(|it| it.symptom),
            advice: told.map_or(finding.advice, |it| it.advice.clone()),
            runbook: finding.runbook.filter(|_| !lead.is_dependant),
            confidence: cause.map_or(finding.confidence, |it| it.confidence),
            change: finding.change.map(Arc::unwrap_or_clone),
            since: self.parts.iter().filter_map(|it| it.member.since).min(),
            pods: BTreeSet::from_iter(pods.filter(|it| it.is_pod())).len(),
            recovered: self.is_recovered(),
            root,
            reason,
            summary,
        })
    }

    /// The nearest to the root first.
    fn affected(&self, root: &ObjectRef) -> Vec<Affected> {
        let mut all = BTreeMap::new();
        let is_workload = |it: &&Part| ![Claim::KIND, "Service"].contains(&it.member.key.kind);
        for part in self.parts.iter().filter(is_workload) {
            let member = &part.member;
            (all.entry((&member.key.namespace, &member.object.workload))).or_insert(part);
        }
        let mut all = Vec::from_iter(all.into_values().map(|part| Affected {
            object: part.workload(),
            reason: part.member.finding().reason.clone(),
            via:
                (part.attribution.blame.as_ref()).map_or(Vec::new(), |it| it.caused_by.via.clone()),
        }));
        all.retain(|it| it.object != *root);
        all.sort_by_key(|it| it.via.len());
        all
    }
}
