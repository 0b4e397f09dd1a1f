//! The latest instance of a container that died, as its status tells.

use std::hash::{DefaultHasher, Hash, Hasher};

use jiff::{SignedDuration, Timestamp};

use super::{Container, ContainerStatus, Pod, Role, Terminated};

#[derive(Clone, Copy, Debug)]
pub struct Termination<'a> {
    pub pod: &'a Pod,
    pub role: Role,
    pub container: &'a Container,
    pub status: &'a ContainerStatus,
    pub ended: &'a Terminated,
    /// How many instances have ended, this one included.
    pub number: u32,
    /// Whether the kubelet serves its log as `previous`.
    pub is_previous: bool,
}

/// Tells an instance from the container's others, within this process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct InstanceId(u64);

impl InstanceId {
    /// Stands for the pod as a whole.
    pub const WHOLE_POD: Self = Self(1);

    pub fn of(id: impl Hash) -> Self {
        let mut hasher = DefaultHasher::new();
        id.hash(&mut hasher);
        Self(hasher.finish())
    }
}

/// Stands for an instance that the kubelet has collected, and with it `lastState`.
static FORGOTTEN: Terminated = Terminated {
    container_id: String::new(),
    exit_code: -1,
    reason: String::new(),
    message: String::new(),
    started_at: None,
    finished_at: None,
};

/// Puts back each `lastState` that an earlier status of the pod had, and this one has lost.
pub fn restore_last_states(pod: &mut Pod, earlier: &Pod) {
    let statuses = pod
        .status
        .init_container_statuses
        .iter_mut()
        .chain(&mut pod.status.container_statuses);
    for status in statuses {
        let is_lost = status.state.running.is_some() && status.last_state.terminated.is_none()
            || status.state.terminated.is_none() && was_restarted_with_all(status);
        let is_the_last = |termination: &Termination<'_>| {
            termination.name() == status.name
                && termination.number == status.restart_count
                && !termination.is_forgotten()
        };
        if is_lost && let Some(termination) = earlier.terminations().find(is_the_last) {
            status.last_state.terminated = Some(Box::new(termination.ended.clone()));
            status.is_restart_counted = true;
        }
    }
}

/// A RestartAllContainers rule has the kubelet count a restart of every container, and overwrite
/// each `lastState` with an exit code 137 that no process had (kubelet_pods.go).
fn was_restarted_with_all(status: &ContainerStatus) -> bool {
    let last = status.last_state.terminated.as_ref();
    last.is_some_and(|ended| ended.reason == "RestartingAllContainers")
}

/// Why there is no log.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum LogGap {
    #[error("the policy turns log reading off")]
    Off,
    #[error("the log is gone")]
    Gone,
    #[error("reading the log is forbidden")]
    Forbidden,
    #[error("the log could not be read from the node")]
    Unreachable,
    #[error("the dump holds no log")]
    NotSaved,
}

impl Pod {
    /// The latest termination of each container that has had one.
    pub fn terminations(&self) -> impl Iterator<Item = Termination<'_>> {
        let pod = self;
        pod.containers()
            .filter_map(move |(role, container, status)| {
                let status = status?;
                let termination = |ended, number, is_previous| Termination {
                    pod,
                    role,
                    container,
                    status,
                    ended,
                    number,
                    is_previous,
                };
                let (restarts, next) =
                    (status.restart_count, status.restart_count.saturating_add(1));
                let before = status.last_state.terminated.as_deref();
                let earlier = |ended| termination(ended, restarts.max(1), true);
                match status
                    .state
                    .terminated
                    .as_deref()
                    .map(|ended| termination(ended, next, false))
                {
                    Some(current) if !current.is_orderly_end() => Some(current),
                    // Only a container with such a rule can have set it off.
                    current if was_restarted_with_all(status) => (current.is_none()
                        && container.can_restart_all())
                    .then(|| earlier(&FORGOTTEN)),
                    Some(_) => before.map(earlier),
                    None if status.state.running.is_some() || status.is_restart_counted => {
                        before.or((restarts > 0).then_some(&FORGOTTEN)).map(earlier)
                    }
                    // The kubelet counts a restart only when the next instance exists.
                    None => before.map(|ended| termination(ended, next, true)),
                }
            })
    }

    /// Whether the pod's own status allows that its node was lost.
    pub fn may_have_lost_its_node(&self) -> bool {
        let mark = self.status.disruption().map(|mark| mark.reason.as_str());
        // Autoscalers drain all but these, and leave them to the pod garbage collector.
        if mark == Some("DeletionByPodGC") && self.belongs_to_node() {
            return false;
        }
        self.status.reason == "NodeLost"
            || self.status.phase == "Unknown"
            || matches!(mark, Some("DeletionByPodGC" | "DeletionByTaintManager"))
    }

    pub fn ended_at(&self) -> Option<Timestamp> {
        let conditions = self
            .status
            .conditions
            .iter()
            .map(|condition| condition.last_transition_time);
        let exits = self
            .status
            .containers()
            .map(|status| status.state.terminated.as_ref()?.finished_at);
        let marked = self
            .status
            .disruption()
            .and_then(|mark| mark.last_transition_time);
        marked
            .or(conditions.chain(exits).max().flatten())
            .or(self.status.start_time)
            .or(self.created())
    }
}

impl<'a> Termination<'a> {
    pub fn name(&self) -> &'a str {
        &self.container.name
    }

    /// Restart counts can reset; IDs can be absent.
    pub fn instance(&self) -> InstanceId {
        match self.ended.container_id.as_str() {
            "" => InstanceId::of(self.number),
            id => InstanceId::of(id),
        }
    }

    pub fn must_keep_running(&self) -> bool {
        self.role != Role::Init && self.pod.restart_policy_of(self.container) == "Always"
    }

    /// Whether this was the container's last instance.
    pub fn is_for_good(&self) -> bool {
        let last = self.status.state.terminated.as_ref();
        let stays_down = last.is_some_and(|it| !self.pod.restarts(self.container, it.exit_code));
        stays_down || self.pod.status.is_final()
    }

    /// Whether a later instance has finished the container's work.
    pub fn is_overcome(&self) -> bool {
        self.is_previous && self.status.state.terminated.is_some()
    }

    /// Whether another container's RestartAllContainers rule had it stopped.
    fn was_stopped_with_all(&self) -> bool {
        let restart = self.pod.status.condition("AllContainersRestarting");
        restart.is_some_and(|restart| {
            let times = self.ended.finished_at.zip(restart.last_transition_time);
            restart.status == "True"
                && (!self.container.restarts_all_on(self.ended.exit_code)
                    || times.is_some_and(|(ended, began)| ended > began))
        })
    }

    /// Whether it is known only that a RestartAllContainers rule restarted the pod.
    pub fn was_restarted_with_all(&self) -> bool {
        self.is_forgotten() && was_restarted_with_all(self.status)
    }

    /// Finished work, a sidecar stopped because the work is over, or a restart of the whole pod.
    fn is_orderly_end(&self) -> bool {
        match self.role {
            _ if self.was_stopped_with_all() => true,
            Role::Sidecar => work_is_over(self.pod),
            Role::Init | Role::Regular => self.ended.exit_code == 0 && !self.must_keep_running(),
        }
    }

    /// Whether the runtime failed before there was a process.
    pub fn never_started(&self) -> bool {
        ["StartError", "ContainerCannotRun"].contains(&self.ended.reason.as_str())
    }

    /// Whether the instance vanished with its node or runtime, rather than exiting.
    pub fn vanished(&self) -> bool {
        let reason = self.ended.reason.as_str();
        reason == "ContainerStatusUnknown" || reason == "Unknown" && self.ended.exit_code == 255
    }

    /// Whether nothing is known but that the container has restarted.
    pub fn is_forgotten(&self) -> bool {
        std::ptr::eq(self.ended, &FORGOTTEN)
    }

    pub fn has_log(&self) -> bool {
        !self.never_started() && !self.vanished() && !self.is_forgotten()
    }

    /// When it died, or the nearest time that the status gives.
    pub fn time(&self) -> Option<Timestamp> {
        let ready = self
            .pod
            .status
            .condition("Ready")
            .and_then(|ready| ready.last_transition_time);
        (self.ended.finished_at)
            .or(self.restarted_at())
            .or(ready.max(self.ended.started_at))
            .or(self.pod.status.start_time)
            .or(self.pod.created())
    }

    pub fn restarted_at(&self) -> Option<Timestamp> {
        self.status.state.running.as_ref()?.started_at
    }

    pub fn lifetime(&self) -> Option<SignedDuration> {
        Some(
            self.ended
                .finished_at?
                .duration_since(self.ended.started_at?),
        )
    }
}

/// Whether the containers that sidecars serve have ended for good. The phase says so only later.
fn work_is_over(pod: &Pod) -> bool {
    let last_exits = |wanted: Role| {
        let of_role = pod.containers().filter(move |(role, ..)| *role == wanted);
        of_role.map(|(_, container, status)| {
            let code = status?.state.terminated.as_ref()?.exit_code;
            (!pod.restarts(container, code)).then_some(code)
        })
    };
    pod.status.is_final()
        || last_exits(Role::Regular).all(|code| code.is_some())
        || last_exits(Role::Init).flatten().any(|code| code != 0)
}
