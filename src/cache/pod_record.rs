//! The small record that every pod has.

use std::{num::NonZeroU32, ops::Deref, sync::Arc};

use jiff::Timestamp;

use super::{Interner, ObjectKey};
use crate::{
    api::Labels,
    model::{Pod, PodImages, PodPorts, PodRequests, workload::Origin},
};

#[derive(Clone, Debug, PartialEq)]
pub struct PodRecord {
    pub(super) uid: u64,
    pub node: Option<Arc<str>>,
    /// In seconds, which take a quarter of a timestamp's room.
    ready_since: Option<NonZeroU32>,
    shape: Arc<PodShape>,
}

/// The part of a record that replicas share.
#[derive(Debug, PartialEq, Eq, Hash)]
pub struct PodShape {
    pub labels: Labels,
    pub origin: Arc<Origin>,
    pub ports: Arc<PodPorts>,
    pub images: Arc<PodImages>,
    pub is_terminating: bool,
    pub is_ready: bool,
    pub has_succeeded: bool,
    /// `None` once it has finished, and so takes no room.
    pub pod_requests: Option<Arc<PodRequests>>,
}

impl Deref for PodRecord {
    type Target = PodShape;

    fn deref(&self) -> &PodShape {
        &self.shape
    }
}

impl PodRecord {
    pub fn ready_since(&self) -> Option<Timestamp> {
        Timestamp::from_second(self.ready_since?.get().into()).ok()
    }
}

/// The pods of a StatefulSet or a Job each have labels of their own, but share the other parts.
#[derive(Debug, Default)]
pub struct SharedParts {
    shapes: Interner<PodShape>,
    pod_requests: Interner<PodRequests>,
    texts: Interner<str>,
    origins: Interner<Origin>,
    ports: Interner<PodPorts>,
    images: Interner<PodImages>,
}

impl SharedParts {
    pub fn record(&mut self, key: &ObjectKey, pod: &Pod) -> PodRecord {
        let shape = PodShape {
            labels: Labels(self.texts.share(pod.labels().0)),
            origin: self.origins.share(Origin::of(pod)),
            ports: self.ports.share(PodPorts::of(pod)),
            images: self.images.share(PodImages::of(pod)),
            is_terminating: pod.is_terminating(),
            is_ready: pod.is_ready(),
            has_succeeded: pod.status.phase == "Succeeded",
            pod_requests: (!pod.status.is_final())
                .then(|| self.pod_requests.share(PodRequests::of(pod))),
        };
        let ready = pod.status.condition("Ready").filter(|_| shape.is_ready);
        let seconds = ready.and_then(|it| it.last_transition_time?.as_second().try_into().ok());
        PodRecord {
            uid: key.uid,
            node: (pod.spec.node_name.as_deref()).map(|node| self.texts.share(node)),
            ready_since: seconds.and_then(NonZeroU32::new),
            shape: self.shapes.share(shape),
        }
    }
}
