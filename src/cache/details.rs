//! Makes the detail of a tracked pod small.

use std::{
    collections::HashMap,
    hash::BuildHasher,
    sync::{Arc, Weak},
};

use crate::model::{Container, Pod};

/// The containers of tracked pods, by a hash of their names and images. Their probes have no hash,
/// so they can't be interned.
#[derive(Debug, Default)]
pub struct Details {
    containers: HashMap<u64, Weak<[Container]>>,
    sweep_at: usize,
}

impl Details {
    /// Parsing leaves every list with room to spare, and a copy has none.
    pub fn of(&mut self, pod: &Pod) -> Arc<Pod> {
        let mut pod = pod.clone();
        let own = &mut pod.spec.containers;
        let names = Vec::from_iter(own.iter().map(|it| (&it.name, &it.image)));
        let key = (self.containers.hasher()).hash_one((
            &pod.metadata.namespace,
            &pod.metadata.generate_name,
            names,
        ));
        let known = self.containers.get(&key).and_then(Weak::upgrade);
        *own = known
            .filter(|it| it == own)
            .unwrap_or_else(|| Arc::from(&**own));
        if self.containers.len() >= self.sweep_at {
            self.containers.retain(|_, it| it.strong_count() > 0);
            self.sweep_at = (self.containers.len() * 2).max(64);
        }
        self.containers.insert(key, Arc::downgrade(own));
        Arc::new(pod)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::testing::pod;

    #[test]
    fn replicas_share_their_containers_until_one_is_resized() {
        let mut details = Details::default();
        let [first, second, resized] =
            [("a", "1Gi"), ("b", "1Gi"), ("c", "2Gi")].map(|(suffix, memory)| {
                details.of(&pod(json!({"spec": {"containers": [{
                    "name": "app", "resources": {"limits": {"memory": memory}},
                    "volumeMounts": [{"name": format!("kube-api-access-{suffix}")}],
                }]}})))
            });
        assert!(Arc::ptr_eq(&first.spec.containers, &second.spec.containers));
        assert_ne!(first.spec.containers, resized.spec.containers);
    }
}
