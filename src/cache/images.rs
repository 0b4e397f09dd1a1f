//! The image that each workload ran before its current one, to tell when a fault came with it.

use std::collections::{HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};

use crate::{
    api::Workload,
    model::{Pod, after, workload::Origin},
};

/// A fault that appears later than this is no longer put down to the image.
const NEW_FOR: SignedDuration = SignedDuration::from_hours(24);

#[derive(Debug, Default)]
pub struct Images {
    namespaces: HashMap<String, HashMap<Workload, Record>>,
}

#[derive(Debug, Default)]
struct Record {
    containers: Vec<ContainerImages>,
    /// Set by a sweep that found no pod. A Recreate rollout has none for a moment.
    is_deserted: bool,
}

#[derive(Debug)]
struct ContainerImages {
    name: Box<str>,
    current: Box<str>,
    /// The creation of the oldest and the newest pod seen with the current image.
    since: Timestamp,
    newest: Timestamp,
    previous: Option<Box<str>>,
}

impl Images {
    pub fn observe(&mut self, pod: &Pod) {
        let Some(created) = pod
            .created()
            .filter(|_| pod.metadata.owner_references.is_some())
        else {
            return;
        };
        let workloads = self
            .namespaces
            .entry(pod.namespace().to_owned())
            .or_default();
        let record = workloads.entry(Origin::of(pod).guess).or_default();
        for (_, container, _) in pod.containers() {
            let image = container.image.as_str();
            match record
                .containers
                .iter_mut()
                .find(|known| *known.name == container.name)
            {
                Some(known) if *known.current == *image => {
                    (known.since, known.newest) =
                        (known.since.min(created), known.newest.max(created));
                }
                Some(known) if created > known.newest => {
                    known.previous = Some(std::mem::replace(&mut known.current, image.into()));
                    (known.since, known.newest) = (created, created);
                }
                // A list yields old and new pods in any order.
                Some(known) => drop(known.previous.get_or_insert_with(|| image.into())),
                None => {
                    record.containers.reserve_exact(1);
                    record.containers.push(ContainerImages {
                        name: container.name.as_str().into(),
                        current: image.into(),
                        since: created,
                        newest: created,
                        previous: None,
                    });
                }
            }
        }
    }

    /// What the container ran before `image`, if `image` was still new at the time.
    pub fn before(&self, pod: &Pod, container: &str, image: &str, at: Timestamp) -> Option<String> {
        let record = self
            .namespaces
            .get(pod.namespace())?
            .get(&Origin::of(pod).guess)?;
        let known = record
            .containers
            .iter()
            .find(|known| *known.name == *container)?;
        let is_new = *known.current == *image && at < after(known.since, NEW_FOR);
        known
            .previous
            .as_deref()
            .filter(|_| is_new)
            .map(str::to_owned)
    }

    pub fn sweep(&mut self, workloads_in: impl Fn(&str) -> HashSet<Workload>) {
        self.namespaces.retain(|namespace, workloads| {
            let alive = workloads_in(namespace);
            workloads.retain(|workload, record| {
                let is_deserted = !alive.contains(workload);
                !(std::mem::replace(&mut record.is_deserted, is_deserted) && is_deserted)
            });
            !workloads.is_empty()
        });
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::testing::{ago, now, pod};

    fn replica(image: &str, age: i64) -> Pod {
        pod(json!({
            "metadata": {
                "creationTimestamp": ago(age),
                "ownerReferences": [{"kind": "StatefulSet", "name": "db"}],
            },
            "spec": {"containers": [{"name": "app", "image": image}]},
        }))
    }

    #[test]
    fn a_new_image_is_known_for_a_day_in_whatever_order_the_pods_come() {
        let (old, new) = (replica("app:1", 9000), replica("app:2", 60));
        for order in [[&old, &new, &old], [&new, &old, &new]] {
            let mut images = Images::default();
            order.into_iter().for_each(|pod| images.observe(pod));
            assert_eq!(
                images.before(&new, "app", "app:2", now()).as_deref(),
                Some("app:1")
            );
            assert_eq!(images.before(&old, "app", "app:1", now()), None);
            assert_eq!(images.before(&new, "app", "app:2", ago(-86_400)), None);
        }
    }
}
