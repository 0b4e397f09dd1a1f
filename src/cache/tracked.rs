//! The detail of a pod that may be in trouble.

use std::sync::Arc;

use jiff::Timestamp;

use super::packed::{PackedPod, Packer};
use crate::model::{Milestones, Pod, RestartBaseline, restore_last_states};

/// A copy for one reader. It takes some microseconds to make.
#[derive(Clone, Debug)]
pub struct TrackedPod {
    pub pod: Arc<Pod>,
    /// For a pod that is terminating, its last state before: any crash shown there was a real one.
    pub before_terminating: Option<Arc<Pod>>,
    /// Deleted. It is kept until its last crashes are counted.
    pub is_gone: bool,
    /// For a pod that was compacted, what had happened to it until then.
    pub past: Option<Arc<RestartBaseline>>,
}

impl TrackedPod {
    /// The pod as it was before its deletion began to stop its containers.
    pub fn alive(&self) -> &Arc<Pod> {
        self.before_terminating.as_ref().unwrap_or(&self.pod)
    }
}

/// The same, as the cache keeps it.
#[derive(Debug)]
pub(super) struct PodDetail {
    pub node: Option<Arc<str>>,
    pub pod: PackedPod,
    before_terminating: Option<Box<PackedPod>>,
    pub is_gone: bool,
    pub milestones: Milestones,
    past: Option<Arc<RestartBaseline>>,
}

impl PodDetail {
    pub fn new(pod: PackedPod, node: Option<Arc<str>>, past: Option<Arc<RestartBaseline>>) -> Self {
        Self {
            node,
            pod,
            before_terminating: None,
            is_gone: false,
            milestones: Milestones::default(),
            past,
        }
    }

    pub fn update(&mut self, pod: &mut Pod, node: Option<Arc<str>>, packer: &mut Packer) {
        let old = self.pod.unpack();
        restore_last_states(pod, &old);
        self.milestones.observe(&old, pod, Timestamp::now());
        self.node = node;
        let packed = std::mem::replace(&mut self.pod, packer.pack(pod));
        if !pod.is_terminating() {
            self.before_terminating = None;
        } else if !old.is_terminating() {
            self.before_terminating = Some(packed.into());
        }
    }

    pub fn unpack(&self) -> TrackedPod {
        TrackedPod {
            pod: self.pod.unpack().into(),
            before_terminating: (self.before_terminating.as_ref()).map(|it| it.unpack().into()),
            is_gone: self.is_gone,
            past: self.past.clone(),
        }
    }
}
