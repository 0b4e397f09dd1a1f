//! Collects one pod's or claim's evidence from the index.

use jiff::Timestamp;

use crate::{
    api::{Finding, Labels},
    cache::{Index, Name, PodKey},
    diagnose::{
        Diagnosis, Evidence,
        crash::History,
        pending::{self, ClaimEvidence, Surroundings},
    },
    model::Pod,
    policy::Policy,
};

impl Index {
    pub fn evidence<'a>(
        &'a self,
        pod: &'a Pod,
        previous: &'a [Finding],
        history: &'a History,
    ) -> Evidence<'a> {
        let claims = pod.claims().map(|(_, claim)| claim);
        let suspect = self.pods.suspect(&PodKey::of(pod));
        let milestones = suspect
            .map(|suspect| suspect.milestones)
            .unwrap_or_default();
        Evidence {
            pod,
            notes: self
                .pod_notes
                .about(pod.namespace(), pod.name(), pod.event_uid()),
            previous,
            history,
            surroundings: Surroundings {
                milestones,
                ..self.surroundings(pod.namespace(), claims)
            },
        }
    }

    /// The UID and labels of a claim.
    pub fn claim_identity(&self, claim: &Name) -> Option<(String, Labels)> {
        let facts = self.storage.claims.get(&claim.namespace, &claim.name)?;
        Some((facts.uid.clone(), facts.labels.clone()))
    }

    /// The pods with detail that use a claim.
    pub fn suspects_using(&self, claim: &Name) -> Vec<PodKey> {
        self.pods.suspects_using(claim).cloned().collect()
    }

    /// The claims that are unbound or lost.
    pub fn unsettled_claims(&self) -> Vec<Name> {
        self.storage.unsettled.iter().cloned().collect()
    }

    /// Why a claim is unbound or lost, whether or not a pod uses it.
    pub fn diagnose_claim(
        &self,
        claim: &Name,
        previous: &[Finding],
        policy: &Policy,
        now: Timestamp,
    ) -> Diagnosis {
        let surroundings = self.surroundings(&claim.namespace, [claim.name.to_string()]);
        pending::diagnose_claim(&surroundings, previous, policy, now)
    }

    fn surroundings(
        &self,
        namespace: &str,
        claims: impl IntoIterator<Item = String>,
    ) -> Surroundings<'_> {
        let claims = claims.into_iter().filter_map(|name| {
            let facts = self.storage.claims.get(namespace, &name)?;
            let notes = self.claim_notes.about(namespace, &name, &facts.uid);
            Some(ClaimEvidence {
                namespace: namespace.to_owned(),
                name,
                facts,
                notes,
            })
        });
        Surroundings {
            nodes: self.nodes.listed(),
            loads: Some(&self.pods.loads.by_node),
            has_every_pod: self.has_every_pod,
            claims: claims.collect(),
            has_every_claim: self.storage.claims_are_listed,
            volumes: self.storage.volumes.listed(),
            classes: self.storage.classes.listed(),
            ..Surroundings::default()
        }
    }
}
