//! Lists one workload's pods, where its namespace may have thousands.

use k8s_openapi::api::apps::v1::{DaemonSet, Deployment, ReplicaSet, StatefulSet};

use super::{Lister, Snapshot};
use crate::{
    api::Labels,
    cache::Kind,
    model::{ControllerOf, Pod},
};

impl Lister<'_> {
    /// The selector of the workload with this name, if it is of a kind that `is_meant` and can be read.
    pub async fn selector_of(&self, name: &str, is_meant: impl Fn(&str) -> bool) -> Option<Labels> {
        // The name goes into a field selector.
        let is_plain = name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "-.".contains(c));
        let fields =
            (is_plain && self.namespace.is_some()).then(|| format!("metadata.name={name}"))?;
        let kinds = ["Deployment", "StatefulSet", "DaemonSet"];
        match kinds.into_iter().find(|kind| is_meant(kind))? {
            "Deployment" => self.selector_among::<Deployment>(fields).await,
            "StatefulSet" => self.selector_among::<StatefulSet>(fields).await,
            _ => self.selector_among::<DaemonSet>(fields).await,
        }
    }

    async fn selector_among<K>(&self, fields: String) -> Option<Labels>
    where
        ControllerOf<K>: Kind,
    {
        let (resource, mut selector) = (ControllerOf::<K>::resource_name(), None);
        let take = |it: ControllerOf<K>| selector = Some(it.controller.selector());
        self.list(&resource, self.namespace, Some(fields), take)
            .await
            .ok()?;
        selector.filter(|it| !it.0.is_empty())
    }

    /// Adds what a selector had left out, if there was one.
    pub async fn widen(&mut self, snapshot: &mut Snapshot) -> bool {
        let was_narrow = self.selector.take().is_some();
        if was_narrow {
            self.all::<Pod>(snapshot, |_| true).await;
            self.all::<ControllerOf<ReplicaSet>>(snapshot, |_| false)
                .await;
        }
        was_narrow
    }
}
