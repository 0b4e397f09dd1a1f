//! Collects what bears on one pod or claim from the cache.

use super::{
    PodView,
    crash::History,
    pending::{ClaimView, ClusterView},
};
use crate::{
    api::Finding,
    cache::{Cache, Kind, ObjectKey},
    model::{Claim, Class, Node, Pod, Volume},
};

impl<'a> PodView<'a> {
    pub fn of(
        cache: &'a Cache,
        pod: &'a Pod,
        previous: &'a [Finding],
        history: &'a History,
    ) -> Self {
        let claims = pod.claims().map(|(_, claim)| claim);
        let unready = cache.pods.unready.get(pod.namespace(), pod.name());
        Self {
            pod,
            events: (cache.events).about(Pod::KIND, pod.namespace(), pod.name(), pod.event_uid()),
            previous,
            history,
            cluster: ClusterView {
                milestones: cache.pods.milestones(&ObjectKey::of_pod(pod)),
                node: (pod.spec.node_name.as_ref()).and_then(|it| cache.nodes.get(it)),
                dropouts: unready.map(|it| it.dropouts).unwrap_or_default(),
                is_made_up_for: super::workload::is_made_up_for(cache, pod),
                ..ClusterView::of(cache, pod.namespace(), claims)
            },
        }
    }
}

impl<'a> ClusterView<'a> {
    pub fn of(cache: &'a Cache, namespace: &str, claims: impl IntoIterator<Item = String>) -> Self {
        let storage = &cache.storage;
        let claims = claims.into_iter().filter_map(|name| {
            let facts = storage.claims.get(namespace, &name)?;
            Some(ClaimView {
                events: cache
                    .events
                    .about(Claim::KIND, namespace, &name, &facts.uid),
                namespace: namespace.to_owned(),
                name,
                facts,
            })
        });
        Self {
            nodes: cache.is_listed(Node::KIND).then_some(&cache.nodes),
            zones: Some(&cache.zones),
            requested: Some(&cache.pods.requested.by_node),
            has_every_pod: cache.has_every_pod,
            misfits: Some(&cache.misfits),
            claims: claims.collect(),
            has_every_claim: cache.is_listed(Claim::KIND),
            volumes: cache.is_listed(Volume::KIND).then_some(&storage.volumes),
            classes: cache.is_listed(Class::KIND).then_some(&storage.classes),
            ..Self::default()
        }
    }
}
