//! Whether a pod is Ready, and how long its probes give it to become so.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::api::core::v1::Probe;

use super::{Container, ContainerStatus, Pod, Role, after};

/// What a readiness probe with the default settings allows. It is given to what has no probe.
pub const USUAL_BUDGET: SignedDuration = SignedDuration::from_secs(30);

/// A probe's timing in seconds, with Kubernetes' defaults.
pub struct ProbeSettings {
    pub delay: i64,
    pub period: i64,
    pub timeout: i64,
    pub failures: i64,
}

impl ProbeSettings {
    pub fn of(probe: &Probe) -> Self {
        Self {
            delay: probe.initial_delay_seconds.unwrap_or(0).into(),
            period: probe.period_seconds.unwrap_or(10).into(),
            timeout: probe.timeout_seconds.unwrap_or(1).into(),
            failures: probe.failure_threshold.unwrap_or(3).into(),
        }
    }

    fn budget(probe: &Probe) -> SignedDuration {
        let settings = Self::of(probe);
        let successes = probe.success_threshold.unwrap_or(1).into();
        let rounds = settings.failures.max(successes);
        SignedDuration::from_secs(settings.delay + rounds * settings.period)
    }
}

impl Container {
    /// How long its author expects a start to take.
    pub fn start_budget(&self) -> SignedDuration {
        let startup = self.startup_probe.as_deref().map(ProbeSettings::budget);
        let readiness = self.readiness_probe.as_deref().map(ProbeSettings::budget);
        let liveness = self.liveness_probe.as_deref().map(ProbeSettings::of);
        let delay = SignedDuration::from_secs(liveness.map_or(0, |it| it.delay));
        (startup.unwrap_or_default())
            .saturating_add(readiness.unwrap_or(USUAL_BUDGET))
            .max(delay)
    }
}

/// A container that runs, and that its pod waits for.
#[derive(Clone, Copy)]
pub struct Blocker<'a> {
    pub role: Role,
    pub container: &'a Container,
    pub status: &'a ContainerStatus,
    pub started: Timestamp,
}

impl Blocker<'_> {
    pub fn budget_ends(&self) -> Timestamp {
        after(self.started, self.container.start_budget())
    }
}

impl Pod {
    pub fn is_ready(&self) -> bool {
        self.status.is_true("Ready")
    }

    /// For a pod with a running container that is meant to be Ready, and is not. A time that a
    /// dump lacks is the epoch.
    pub fn unready_since(&self) -> Option<Timestamp> {
        let condition = self.status.condition("Ready");
        let runs = |status: &ContainerStatus| status.state.running.is_some();
        let is_unready = match condition {
            Some(ready) => ready.status != "True" && self.status.containers().any(runs),
            None => self.blockers().next().is_some(),
        };
        let since = condition.and_then(|it| it.last_transition_time);
        (is_unready && !self.is_terminating() && !self.status.is_final())
            .then(|| since.or(self.started()).unwrap_or_default())
    }

    fn started(&self) -> Option<Timestamp> {
        self.status.start_time.or(self.created())
    }

    /// The init container that runs, and the other running containers that aren't ready.
    pub fn blockers(&self) -> impl Iterator<Item = Blocker<'_>> {
        let is_blamed = |container: &Container| {
            // For a dump that was trimmed of the containers' own flags.
            self.status.condition("Ready").is_some()
                && !self.status.is_true("ContainersReady")
                && (container.readiness_probe.is_some() || self.spec.containers.len() == 1)
        };
        self.containers()
            .filter_map(move |(role, container, status)| {
                let status = status?;
                let started = status.state.running.as_ref()?.started_at;
                let blocks = match role {
                    Role::Init => self.status.phase == "Pending",
                    _ => status.ready.map_or_else(|| is_blamed(container), |it| !it),
                };
                (blocks && !self.is_ready()).then(|| Blocker {
                    role,
                    container,
                    status,
                    started: started.or(self.started()).unwrap_or_default(),
                })
            })
    }

    /// When its containers became ready, if all are.
    pub fn containers_ready_since(&self) -> Option<Timestamp> {
        let lasting = || self.containers().filter(|(role, ..)| *role != Role::Init);
        let running = |status: Option<&ContainerStatus>| status?.state.running.clone();
        if self.blockers().next().is_some() || lasting().any(|it| running(it.2).is_none()) {
            return None;
        }
        let started = lasting().filter_map(|it| running(it.2)?.started_at).max();
        let condition = self.status.condition("ContainersReady");
        let since = condition.and_then(|it| it.last_transition_time);
        Some(since.max(started).or(self.started()).unwrap_or_default())
    }

    /// From when `readiness.after` is counted, at the earliest.
    pub fn late_since(&self) -> Option<Timestamp> {
        let since = self.unready_since()?;
        let budget_ends = self.blockers().map(|it| it.budget_ends()).min();
        let gates = || Some(after(self.containers_ready_since()?, USUAL_BUDGET));
        Some(budget_ends.or_else(gates).map_or(since, |it| it.max(since)))
    }
}

/// How often a pod has dropped out of Ready, without staying Ready for [`Self::CALM`] between.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Dropouts {
    pub count: u32,
    pub first: Timestamp,
}

impl Dropouts {
    pub const CALM: SignedDuration = SignedDuration::from_mins(10);

    pub fn is_flapping(self) -> bool {
        self.count >= 3
    }
}
