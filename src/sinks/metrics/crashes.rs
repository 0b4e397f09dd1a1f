//! The crashes and disruptions that this leader has counted, with a cap on distinct label sets.

use std::collections::{BTreeMap, HashMap, HashSet};

use jiff::{SignedDuration, Timestamp};

use crate::{
    api::{Finding, Reason, Workload},
    model::after,
};

/// Combinations of workload, container and reason in one namespace; also the number of its claims.
pub const MAX_LABEL_SETS: usize = 500;
pub const OTHER: &str = "_other";
/// How long a deleted workload's counts stay, so that a short-lived crash is scraped.
const LINGER: SignedDuration = SignedDuration::from_hours(1);

/// The labels that all series about one fault share.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct SeriesLabels {
    pub workload: Workload,
    pub container: String,
    pub reason: Reason,
    pub ignored: bool,
}

impl SeriesLabels {
    pub fn of(workload: &Workload, finding: &Finding) -> Self {
        Self {
            workload: workload.clone(),
            container: finding.container.clone().unwrap_or_default(),
            reason: finding.reason.clone(),
            ignored: finding.is_ignored,
        }
    }

    /// For a fault past the cap.
    pub fn folded(self) -> Self {
        Self {
            workload: Workload::new(OTHER, OTHER),
            container: OTHER.to_owned(),
            reason: match self.reason {
                Reason::Custom(_) => OTHER.into(),
                built_in => built_in,
            },
            ..self
        }
    }
}

#[derive(Debug)]
pub(super) struct Total {
    pub count: u64,
    pub last: Timestamp,
    /// When the workload last had a pod.
    alive_at: Timestamp,
}

#[derive(Debug, Default)]
pub struct CrashTotals {
    pub(super) namespaces: BTreeMap<String, HashMap<SeriesLabels, Total>>,
}

impl CrashTotals {
    /// With `times` 0 it only starts the series.
    pub fn add(
        &mut self,
        namespace: &str,
        workload: &Workload,
        finding: &Finding,
        times: u32,
        at: Timestamp,
        now: Timestamp,
    ) {
        let totals = self.namespaces.entry(namespace.to_owned()).or_default();
        let mut labels = SeriesLabels::of(workload, finding);
        if !totals.contains_key(&labels) && totals.len() >= MAX_LABEL_SETS {
            labels = labels.folded();
        }
        let total = totals.entry(labels).or_insert(Total {
            count: 0,
            last: at,
            alive_at: now,
        });
        total.count += u64::from(times);
        (total.last, total.alive_at) = (total.last.max(at), now);
    }

    /// Drops the counts of workloads that have had no pod for an hour, and frees their places.
    pub fn sweep(&mut self, workloads_in: impl Fn(&str) -> HashSet<Workload>, now: Timestamp) {
        self.namespaces.retain(|namespace, totals| {
            let alive = workloads_in(namespace);
            totals.retain(|labels, total| {
                if alive.contains(&labels.workload) {
                    total.alive_at = now;
                }
                now < after(total.alive_at, LINGER)
            });
            !totals.is_empty()
        });
    }
}
