//! Collects one pod's or claim's evidence from the cache.

use jiff::Timestamp;

use crate::{
    api::{Finding, Labels},
    cache::{Cache, Name, PodKey},
    diagnose::{
        Diagnosis, PodView,
        crash::History,
        pending::{self, ClaimView, ClusterView},
    },
    model::Pod,
    policy::Policy,
};

impl Cache {
    pub fn evidence<'a>(
        &'a self,
        pod: &'a Pod,
        previous: &'a [Finding],
        history: &'a History,
    ) -> PodView<'a> {
        let claims = pod.claims().map(|(_, claim)| claim);
        let tracked = self.pods.tracked(&PodKey::of(pod));
        let milestones = tracked
            .map(|tracked| tracked.milestones)
            .unwrap_or_default();
        PodView {
            pod,
            events: self
                .pod_events
                .about(pod.namespace(), pod.name(), pod.event_uid()),
            previous,
            history,
            cluster: ClusterView {
                milestones,
                ..self.cluster(pod.namespace(), claims)
            },
        }
    }

    /// The UID and labels of a claim.
    pub fn claim_identity(&self, claim: &Name) -> Option<(String, Labels)> {
        let facts = self.storage.claims.get(&claim.namespace, &claim.name)?;
        Some((facts.uid.clone(), facts.labels.clone()))
    }

    /// The pods with detail that use a claim.
    pub fn tracked_using(&self, claim: &Name) -> Vec<PodKey> {
        self.pods.tracked_using(claim).cloned().collect()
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
        let cluster = self.cluster(&claim.namespace, [claim.name.to_string()]);
        pending::diagnose_claim(&cluster, previous, policy, now)
    }

    fn cluster(
        &self,
        namespace: &str,
        claims: impl IntoIterator<Item = String>,
    ) -> ClusterView<'_> {
        let claims = claims.into_iter().filter_map(|name| {
            let facts = self.storage.claims.get(namespace, &name)?;
            let events = self.claim_events.about(namespace, &name, &facts.uid);
            Some(ClaimView {
                namespace: namespace.to_owned(),
                name,
                facts,
                events,
            })
        });
        ClusterView {
            nodes: self.nodes.listed(),
            requested: Some(&self.pods.requested.by_node),
            has_every_pod: self.has_every_pod,
            claims: claims.collect(),
            has_every_claim: self.storage.claims_are_listed,
            volumes: self.storage.volumes.listed(),
            classes: self.storage.classes.listed(),
            ..ClusterView::default()
        }
    }
}
