//! Moments that a pod's status doesn't record, and that only a watch can see.

use jiff::Timestamp;

use super::Pod;

#[derive(Clone, Copy, Debug, Default)]
pub struct Milestones {
    /// PodScheduled stays False when the gates go, so its transition time doesn't move.
    pub ungated: Option<Timestamp>,
    /// When the pod was last nominated to a node, or a pod that it waited for ended.
    pub preemption_moved: Option<Timestamp>,
}

impl Milestones {
    pub fn observe(&mut self, old: &Pod, new: &Pod, now: Timestamp) {
        if !old.spec.scheduling_gates.is_empty() && new.spec.scheduling_gates.is_empty() {
            self.ungated = Some(now);
        }
        if old.status.nominated_node_name != new.status.nominated_node_name {
            self.preemption_moved = Some(now);
        }
    }
}
