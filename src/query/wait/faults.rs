//! Follows one revision's findings from diagnosis to diagnosis, until one is past mending.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};

use super::{
    reasons::{self, Fails},
    status::Observed,
};
use crate::{
    api::Finding,
    model::{Pod, after},
};

/// The kubelet's longest back-off.
const MAX_BACK_OFF: SignedDuration = SignedDuration::from_mins(5);

/// The number of each container's latest crash, by the pod's UID and the container's name.
#[derive(Clone, Debug, Default, Hash)]
pub struct Crashes(BTreeMap<(String, String), u32>);

impl Crashes {
    pub fn of(pods: &[&Pod]) -> Self {
        let all = pods.iter().flat_map(|pod| pod.terminations());
        let entries = all.map(|it| ((it.pod.uid().to_owned(), it.name().to_owned()), it.number));
        Self(entries.collect())
    }

    /// Zero for none.
    pub fn number(&self, pod: &Pod, container: &str) -> u32 {
        let key = (pod.uid().to_owned(), container.to_owned());
        self.0.get(&key).copied().unwrap_or(0)
    }
}

/// One diagnosis of one workload, and what else bears on it.
pub struct Diagnosed<'a> {
    /// The workload as it was when the diagnosis ended.
    pub workload: &'a Observed<'a>,
    pub findings: Vec<(Option<&'a Pod>, &'a Finding)>,
    /// When the diagnosis began, and the crashes that were known then.
    pub at: Timestamp,
    pub crashes_before: &'a Crashes,
    pub wait_began: Timestamp,
    pub has_starting_peer: bool,
}

/// A pod's UID (none where the workload's pods are one series), a container and a fingerprint.
type FaultKey = (Option<String>, Option<String>, String);

struct Recurring {
    since: Timestamp,
    /// By the pod's UID, the latest crash that may have been counted.
    counted: BTreeMap<String, u32>,
}

#[derive(Clone, Copy)]
struct Lasting {
    fails: Fails,
    since: Timestamp,
    /// How long it had stood when the wait began.
    age: SignedDuration,
}

impl Lasting {
    /// `moved_at` is when an awaited workload last moved.
    fn due(&self, moved_at: Timestamp) -> Timestamp {
        let stood = match self.fails {
            Fails::AfterStandstill(_) => moved_at.duration_since(self.since),
            _ => SignedDuration::ZERO,
        };
        let stood = stood.max(SignedDuration::ZERO);
        let back_off = match self.fails {
            Fails::After(_) => SignedDuration::ZERO,
            _ => (self.age + stood).min(MAX_BACK_OFF),
        };
        after(self.since, stood + back_off + self.fails.patience())
    }
}

#[derive(Default)]
pub struct Faults {
    /// Those from before the revision was first seen. They alone fail nothing: their cause may
    /// have been mended while the kubelet backs off.
    pub old_crashes: Crashes,
    recurring: BTreeMap<FaultKey, Recurring>,
    lasting: BTreeMap<FaultKey, Lasting>,
}

impl Faults {
    pub fn new(workload: &Observed<'_>) -> Self {
        Self {
            old_crashes: Crashes::of(&workload.new_pods),
            ..Self::default()
        }
    }

    /// When another diagnosis could fail the wait, if nothing changes.
    pub fn next_due(&self, moved_at: Timestamp) -> Option<Timestamp> {
        self.lasting.values().map(|it| it.due(moved_at)).min()
    }

    /// Nothing is in the way any more, so a fault that comes back starts afresh.
    pub fn clear(&mut self) {
        self.lasting.clear();
    }

    /// Returns a finding that waiting won't mend.
    pub fn take<'a>(&mut self, seen: &Diagnosed<'a>, moved_at: Timestamp) -> Option<&'a Finding> {
        let (earlier, mut fatal) = (std::mem::take(&mut self.lasting), None);
        for &(pod, finding) in &seen.findings {
            let Some(fails) = reasons::fails(finding, pod) else {
                continue;
            };
            let series = pod.filter(|_| !seen.workload.retries_with_pods);
            let key = (
                series.map(|it| it.uid().to_owned()),
                finding.container.clone(),
                finding.fingerprint.clone(),
            );
            let is_fatal = match fails {
                Fails::AgainAlone(_) if seen.has_starting_peer => false,
                Fails::Again(_) | Fails::AgainAlone(_) => pod
                    .and_then(|pod| self.recurs(key, pod, seen))
                    .is_some_and(|since| seen.at >= after(since, fails.patience())),
                // A refusal on record may be an earlier revision's.
                _ if pod.is_none() && !seen.workload.lacks_pods => false,
                _ => {
                    let age = finding.since.map(|it| seen.wait_began.duration_since(it));
                    let lasting = earlier.get(&key).copied().unwrap_or(Lasting {
                        fails,
                        since: seen.at,
                        age: age.unwrap_or_default().max(SignedDuration::ZERO),
                    });
                    self.lasting.insert(key, lasting);
                    seen.at >= lasting.due(moved_at)
                }
            };
            fatal = fatal.or(is_fatal.then_some(finding));
        }
        fatal
    }

    /// If this is another crash by the same fault, when the first was seen.
    fn recurs(&mut self, key: FaultKey, pod: &Pod, seen: &Diagnosed<'_>) -> Option<Timestamp> {
        let container = key.1.clone()?;
        // The container may have crashed again meanwhile, so the finding is of one of these.
        let earliest = seen.crashes_before.number(pod, &container);
        let latest = Crashes::of(&[pod]).number(pod, &container).max(1);
        let fault = self.recurring.entry(key).or_insert_with(|| Recurring {
            since: seen.at,
            counted: BTreeMap::new(),
        });
        let counted = fault.counted.get(pod.uid());
        if counted.is_some_and(|it| earliest <= *it) {
            return None;
        }
        let is_first = fault.counted.is_empty();
        fault.counted.insert(pod.uid().to_owned(), latest);
        let is_old = latest <= self.old_crashes.number(pod, &container);
        (!is_first && !is_old).then_some(fault.since)
    }
}
