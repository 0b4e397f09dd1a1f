//! The deciding: when to ask for a diagnosis, and when the wait is over. No I/O and no clock.

use std::{
    collections::{BTreeMap, BTreeSet},
    hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash},
    sync::Arc,
};

use jiff::{SignedDuration, Timestamp};
use serde::Serialize;

use super::{
    faults::{Crashes, Diagnosed, Faults},
    status::{Observed, Status},
};
use crate::{
    api::{Finding, Workload},
    cache::ObjectKey,
    findings::FindingStore,
    model::{Pod, after},
};

/// An object may be on its way, or being replaced.
pub const ABSENCE: SignedDuration = seconds(10);
/// A Deployment keeps its last revision's condition until this one has made progress.
const STALL: SignedDuration = seconds(5);
/// A controller that can make a pod does so sooner.
const NO_POD: SignedDuration = seconds(2);
/// Failed mounts and probes show only in Events, so a standstill is cause to look.
const STANDSTILL: SignedDuration = seconds(30);
/// Each may cost a read of its log.
const MAX_DIAGNOSED_PODS: usize = 20;
/// The waiting reasons that are no sign of a fault, or only repeat a crash.
const ORDINARY_WAITS: [&str; 3] = ["ContainerCreating", "PodInitializing", "CrashLoopBackOff"];

const fn seconds(count: i64) -> SignedDuration {
    SignedDuration::from_secs(count)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Verdict {
    Succeeded,
    Failed,
    TimedOut,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum State {
    Progressing,
    /// Rolled out, but not yet for long enough.
    Stabilizing,
    Succeeded,
    Failed,
}

/// Where one workload stands.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Standing {
    pub namespace: Arc<str>,
    #[serde(flatten)]
    pub workload: Workload,
    pub state: State,
    pub message: String,
}

/// A diagnosis that is wanted.
#[derive(Debug)]
pub struct Request {
    pub namespace: Arc<str>,
    /// The names of the pods to look at.
    pub pods: BTreeSet<String>,
    at: Timestamp,
    /// Each one's revision and crashes at that time.
    workloads: BTreeMap<ObjectKey, (u64, Crashes)>,
}

impl Request {
    pub fn workloads(&self) -> impl Iterator<Item = &ObjectKey> {
        self.workloads.keys()
    }
}

/// What is remembered of one revision of one workload.
#[derive(Default)]
struct Tracked {
    revision: u64,
    was_seen: bool,
    status: Status,
    /// A digest of the status and the new pods, and since when it has been the same.
    mark: u64,
    unchanged_since: Timestamp,
    /// A digest of what gives cause for a diagnosis, and since when anything has.
    signs: Option<(u64, Timestamp)>,
    /// The signs at the last diagnosis, and its time.
    diagnosed: Option<(u64, Timestamp)>,
    faults: Faults,
    /// The last diagnosis's first finding, in words.
    cause: Option<String>,
    /// The words for a finding that waiting won't mend.
    fatal: Option<String>,
}

pub struct Gate {
    began: Timestamp,
    stable: SignedDuration,
    tracked: BTreeMap<ObjectKey, Tracked>,
    moved_at: Timestamp,
}

fn digest(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

impl Gate {
    pub fn new(began: Timestamp, stable: SignedDuration) -> Self {
        Self {
            began,
            stable,
            tracked: BTreeMap::new(),
            moved_at: began,
        }
    }

    /// `all` are the awaited workloads as they are now.
    pub fn observe(&mut self, all: &[Observed<'_>], now: Timestamp) {
        let mut earlier = std::mem::take(&mut self.tracked);
        for workload in all {
            let revision = digest(workload.revision);
            let mut tracked = match earlier.remove(&workload.key) {
                Some(same) if same.revision == revision => same,
                other => Tracked {
                    revision,
                    was_seen: other.is_some_and(|it| it.was_seen),
                    faults: Faults::new(workload),
                    ..Tracked::default()
                },
            };
            tracked.observe(workload, now);
            self.tracked.insert(workload.key.clone(), tracked);
        }
        if all.iter().any(Observed::is_moving) {
            self.moved_at = now;
        }
    }

    /// The diagnosis that is due, if one is. It covers every workload of a namespace that gives cause.
    pub fn request(&mut self, all: &[Observed<'_>], now: Timestamp) -> Option<Request> {
        let due = (self.tracked.iter())
            .filter_map(|(key, it)| Some((it.diagnosis_due(self.moved_at)?, &key.namespace)));
        let (_, namespace) = due.min().filter(|(due, _)| *due <= now)?;
        let request = self.request_for(all, namespace, now, |it| it.signs.is_some());
        for key in request.workloads() {
            if let Some(tracked) = self.tracked.get_mut(key) {
                tracked.diagnosed = tracked.signs.map(|(signs, _)| (signs, now));
            }
        }
        Some(request)
    }

    /// The diagnoses that would explain the verdict, where the last one doesn't.
    pub fn last_requests(&self, all: &[Observed<'_>], now: Timestamp) -> Vec<Request> {
        let has_failed = self.verdict(now) == Some(Verdict::Failed);
        let is_wanted = |it: &Tracked| match it.standing(self.stable, now).0 {
            _ if it.status == Status::Missing => false,
            State::Failed => it.fatal.is_none(),
            State::Progressing | State::Stabilizing => !has_failed,
            State::Succeeded => false,
        };
        let wanted = self.tracked.iter().filter(|(_, it)| is_wanted(it));
        let namespaces = BTreeSet::from_iter(wanted.map(|(key, _)| &key.namespace));
        let is_covered = |it: &Tracked| is_wanted(it) || it.fatal.is_some();
        let request = |namespace| self.request_for(all, namespace, now, is_covered);
        namespaces.into_iter().map(request).collect()
    }

    fn request_for(
        &self,
        all: &[Observed<'_>],
        namespace: &Arc<str>,
        now: Timestamp,
        is_covered: impl Fn(&Tracked) -> bool,
    ) -> Request {
        let mut request = Request {
            namespace: Arc::clone(namespace),
            pods: BTreeSet::new(),
            at: now,
            workloads: BTreeMap::new(),
        };
        for it in all.iter().filter(|it| it.key.namespace == *namespace) {
            let Some(tracked) = self.tracked.get(&it.key).filter(|it| is_covered(it)) else {
                continue;
            };
            let mut pods = it.new_pods.clone();
            // With nothing to show for it, the rollout may be held by an old pod.
            if tracked.signs.is_none() && !it.has_unready_pod() {
                pods.extend(it.other_pods.iter().filter(|pod| !pod.status.is_final()));
            }
            pods.retain(|pod| pod.status.phase != "Succeeded");
            pods.sort_by_cached_key(|pod| {
                (
                    pod.terminations().next().is_none(),
                    pod.is_ready(),
                    pod.name(),
                )
            });
            pods.truncate(MAX_DIAGNOSED_PODS);
            (request.pods).extend(pods.iter().map(|pod| pod.name().to_owned()));
            (request.workloads).insert(it.key.clone(), (tracked.revision, Crashes::of(&pods)));
        }
        request
    }

    /// Takes the answer to a request. `all` must have been observed.
    pub fn diagnosed(&mut self, request: &Request, store: &FindingStore, all: &[Observed<'_>]) {
        let is_starting = |it: &&Observed<'_>| {
            matches!(it.status, Status::Rolling(_))
                && (it.new_pods.iter()).all(|pod| pod.terminations().next().is_none())
                && findings_of(it, store)
                    .iter()
                    .all(|it| !has_root_elsewhere(it.1))
        };
        let starting = Vec::from_iter(all.iter().filter(is_starting));
        for workload in all {
            let (Some((revision, crashes_before)), Some(tracked)) = (
                request.workloads.get(&workload.key),
                self.tracked.get_mut(&workload.key),
            ) else {
                continue;
            };
            if *revision != tracked.revision || tracked.signs.is_none() {
                continue;
            }
            let words = |it: &Finding| format!("{}: {}", it.reason, it.summary);
            let mut findings = findings_of(workload, store);
            tracked.cause = findings.first().map(|it| words(it.1));
            findings.retain(|it| !has_root_elsewhere(it.1));
            let seen = Diagnosed {
                workload,
                findings,
                at: request.at,
                crashes_before,
                wait_began: self.began,
                has_starting_peer: starting.iter().any(|it| it.key != workload.key),
            };
            tracked.fatal = tracked.faults.take(&seen, self.moved_at).map(words);
        }
    }

    /// A named workload that has never been there.
    pub fn never_seen(&self) -> Option<&ObjectKey> {
        Some(self.tracked.iter().find(|(_, it)| !it.was_seen)?.0)
    }

    /// `None` while it is open.
    pub fn verdict(&self, now: Timestamp) -> Option<Verdict> {
        let mut states = (self.tracked.values()).map(|it| it.standing(self.stable, now).0);
        if states.clone().any(|it| it == State::Failed) {
            return Some(Verdict::Failed);
        }
        (!self.tracked.is_empty() && states.all(|it| it == State::Succeeded))
            .then_some(Verdict::Succeeded)
    }

    pub fn standings(&self, now: Timestamp) -> Vec<Standing> {
        let standings = self.tracked.iter().map(|(key, tracked)| {
            let (state, message) = tracked.standing(self.stable, now);
            Standing {
                namespace: Arc::clone(&key.namespace),
                workload: Workload::new(key.kind, &key.name),
                state,
                message,
            }
        });
        standings.collect()
    }
}

/// Whether it follows from another fault: a dependency's or a node's. A root with the same reason is
/// only an object that several workloads are stuck on, such as an image.
fn has_root_elsewhere(finding: &Finding) -> bool {
    (finding.caused_by.as_ref()).is_some_and(|root| root.reason != finding.reason)
}

/// Those of the workload itself and of its new pods.
fn findings_of<'a>(
    workload: &'a Observed<'a>,
    store: &'a FindingStore,
) -> Vec<(Option<&'a Pod>, &'a Finding)> {
    let mut found = Vec::new();
    for (key, object) in store.in_namespace(&workload.key.namespace) {
        let mut pods = workload.new_pods.iter().copied();
        let pod = pods.find(|pod| pod.name() == &*key.name && ObjectKey::of_pod(pod) == *key);
        if pod.is_some() || !key.is_pod() && workload.key.is(&object.workload) {
            let present = object.findings.iter().filter(|it| !it.recovered);
            found.extend(present.map(|finding| (pod, finding)));
        }
    }
    found
}

impl Tracked {
    fn observe(&mut self, workload: &Observed<'_>, now: Timestamp) {
        let pods = Vec::from_iter(workload.new_pods.iter().map(|pod| {
            let restarts = Vec::from_iter(pod.status.containers().map(|it| it.restart_count));
            let ready = pod.status.condition("Ready");
            let ready = ready.map(|it| (&it.status, it.last_transition_time));
            (pod.uid(), restarts, ready)
        }));
        let mark = digest((&workload.status, pods));
        if std::mem::replace(&mut self.mark, mark) != mark {
            self.unchanged_since = now;
        }
        self.status = workload.status.clone();
        self.was_seen |= self.status != Status::Missing;
        let since = self.signs.map_or(now, |(_, since)| since);
        self.signs = self.signs_in(workload, now).map(|signs| (signs, since));
        if self.signs.is_none() && !workload.has_ended() {
            self.cause = None;
            self.faults.clear();
        }
    }

    fn signs_in(&self, workload: &Observed<'_>, now: Timestamp) -> Option<u64> {
        let mut signs = Vec::new();
        for pod in &workload.new_pods {
            let crashes = pod.terminations().filter(|it| {
                it.number > self.faults.old_crashes.number(pod, it.name())
                    || it.status.state.running.is_none() && !it.is_overcome()
            });
            signs.extend(crashes.map(|it| (pod.uid(), it.name(), it.number)));
            let blocked = pod.status.containers().filter(|it| {
                (it.state.waiting.as_ref()).is_some_and(|it| !ORDINARY_WAITS.contains(&&*it.reason))
            });
            signs.extend(blocked.map(|it| (pod.uid(), &*it.name, 0)));
            let scheduled = pod.status.condition("PodScheduled");
            signs.extend(
                scheduled
                    .filter(|it| it.status == "False")
                    .map(|_| (pod.uid(), "", 0)),
            );
        }
        let is_slow = match now.duration_since(self.unchanged_since) {
            _ if self.status == Status::RolledOut => false,
            still if workload.has_unready_pod() => still >= STANDSTILL,
            still => workload.lacks_pods && still >= NO_POD,
        };
        let is_open = !workload.has_ended() && self.status != Status::Missing;
        (is_open && (is_slow || !signs.is_empty())).then(|| digest(signs))
    }

    /// The longer trouble lasts, the more rarely it is looked at.
    fn diagnosis_due(&self, moved_at: Timestamp) -> Option<Timestamp> {
        let (signs, since) = self.signs?;
        let Some((seen, at)) = self.diagnosed else {
            return Some(since);
        };
        let age = at.duration_since(since);
        let soonest = after(at, (age / 10).clamp(seconds(1), seconds(15)));
        let due = match self.status {
            _ if signs != seen => soonest,
            Status::RolledOut => return None,
            // A refusal's Event, or a crash's log, can come a moment after its sign.
            _ if self.cause.is_none() => after(at, age.clamp(seconds(3), seconds(60))),
            _ => after(at, (age / 2).clamp(seconds(10), seconds(60))),
        };
        let fatal_at = self.faults.next_due(moved_at);
        Some(fatal_at.map_or(due, |it| it.clamp(soonest, due)))
    }

    fn standing(&self, stable: SignedDuration, now: Timestamp) -> (State, String) {
        let lasted = now.duration_since(self.unchanged_since);
        let (state, message) = match (&self.status, &self.fatal) {
            (Status::Complete, _) => return (State::Succeeded, "complete".to_owned()),
            (_, Some(fatal)) => return (State::Failed, fatal.clone()),
            (Status::RolledOut, _) if lasted >= stable => {
                return (State::Succeeded, "rolled out".to_owned());
            }
            (Status::RolledOut, _) => (State::Stabilizing, "rolled out; seeing that it stays so"),
            (Status::Failed(why), _) => (State::Failed, &**why),
            (Status::Rolling(what), _) => (State::Progressing, &**what),
            (Status::Stalled, _) => {
                let state = [State::Progressing, State::Failed][usize::from(lasted >= STALL)];
                (state, "it is past its progress deadline")
            }
            (Status::Missing, _) if !self.was_seen => (State::Progressing, "not found"),
            (Status::Missing, _) => {
                let state = [State::Progressing, State::Failed][usize::from(lasted >= ABSENCE)];
                (state, "it was deleted")
            }
        };
        match &self.cause {
            Some(cause) => (state, format!("{message} ({cause})")),
            None => (state, message.to_owned()),
        }
    }
}
