//! The least that must be remembered of a pod's terminations, so that none is counted again.

use jiff::Timestamp;

use super::{InstanceId, Pod};

#[derive(Debug)]
pub struct RestartBaseline {
    pub terminations: Box<[PastTermination]>,
    /// Whether the pod as a whole has ended.
    pub has_ended: bool,
    /// Since when nothing has happened to it. `None` while a container is down or its node is in
    /// doubt, which no passing of time ends.
    pub calm_since: Option<Timestamp>,
}

#[derive(Debug)]
pub struct PastTermination {
    pub container: Box<str>,
    pub instance: InstanceId,
    pub number: u32,
    pub at: Option<Timestamp>,
}

impl RestartBaseline {
    pub fn of(pod: &Pod) -> Self {
        let terminations = pod.terminations().map(|termination| PastTermination {
            container: termination.name().into(),
            instance: termination.instance(),
            number: termination.number,
            at: termination.time(),
        });
        Self {
            terminations: terminations.collect(),
            has_ended: pod.status.is_final() || pod.may_have_lost_its_node(),
            calm_since: calm_since(pod),
        }
    }

    /// Compares numbers and not instances, whose IDs the kubelet forgets.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let is_same = |(a, b): (&PastTermination, &PastTermination)| {
            (&a.container, a.number) == (&b.container, b.number)
        };
        (self.has_ended, self.terminations.len()) == (other.has_ended, other.terminations.len())
            && self
                .terminations
                .iter()
                .zip(&other.terminations)
                .all(is_same)
    }
}

fn calm_since(pod: &Pod) -> Option<Timestamp> {
    let status = &pod.status;
    let latest = pod
        .terminations()
        .flat_map(|termination| [termination.time(), termination.restarted_at()]);
    if status.is_final() {
        return latest.chain([pod.ended_at(), status.start_time]).max()?;
    }
    let is_up = status.phase == "Running"
        && !pod.may_have_lost_its_node()
        && status.containers().all(|it| it.state.waiting.is_none())
        && pod
            .terminations()
            .all(|it| it.status.state.running.is_some() || it.is_overcome() || it.is_for_good());
    latest.max()?.filter(|_| is_up)
}
