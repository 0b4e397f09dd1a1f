//! Holds crashes back for a moment, writes them to their reports, and retires old reports.

use std::{collections::HashMap, sync::Arc};

use jiff::{SignedDuration, Timestamp};
use parking_lot::{Mutex, RwLock};
use prometheus::IntCounterVec;

use super::queue::Outcome;
use crate::{
    cache::{Cache, Kind, ReportCache, ReportSummary},
    findings::counting::{ReportSubject, ReportUpdate},
    model::{after, earliest},
    sinks::{
        Failed, Write, Writer, Written,
        reports::{ReportChange, ReportWrite, needs_scrubbing},
    },
};

pub const MAX_PER_NAMESPACE: usize = 200;
pub const MAX_PER_CONTAINER: usize = 5;
/// A report is written at most this often, however many pods crash into it.
const WRITE_INTERVAL: SignedDuration = SignedDuration::from_secs(20);
/// In a full namespace, a report makes way only once its fault has been quiet for this long.
/// Otherwise a storm would have reports evict each other without end.
const MIN_QUIET: SignedDuration = SignedDuration::from_hours(1);

#[derive(Default)]
pub struct PendingReports {
    /// By namespace and report name.
    slots: HashMap<Arc<str>, HashMap<String, Slot>>,
}

#[derive(Default)]
struct Slot {
    update: Option<ReportUpdate>,
    held_until: Option<Timestamp>,
    failures: u32,
}

#[derive(Default)]
pub struct ReportsPlan {
    pub writes: Vec<ReportWrite>,
    /// How many new reports found the namespace full.
    pub dropped: u64,
    pub recheck_at: Option<Timestamp>,
}

impl PendingReports {
    pub fn add(&mut self, namespace: &Arc<str>, report: String, update: ReportUpdate) {
        match &mut self.slot(namespace, report).update {
            Some(earlier) => earlier.append(update),
            empty => *empty = Some(update),
        }
    }

    /// Whether a crash of the pod is on its way to the report.
    pub fn holds(&self, namespace: &str, report: &str, pod_uid: &str) -> bool {
        let update = || self.slots.get(namespace)?.get(report)?.update.as_ref();
        update().is_some_and(|update| update.has_crash_of(pod_uid))
    }

    /// Makes everything due. Returns the namespaces that have something.
    pub fn hurry(&mut self) -> Vec<Arc<str>> {
        for slot in self.slots.values_mut().flat_map(HashMap::values_mut) {
            slot.held_until = None;
        }
        self.slots.keys().cloned().collect()
    }

    fn slot(&mut self, namespace: &Arc<str>, report: String) -> &mut Slot {
        let slots = self.slots.entry(Arc::clone(namespace)).or_default();
        slots.entry(report).or_default()
    }

    pub fn plan(&mut self, namespace: &str, cache: &Cache, now: Timestamp) -> ReportsPlan {
        let mut plan = tidy(namespace, cache, now);
        let Some(slots) = self.slots.get_mut(namespace) else {
            return plan;
        };
        slots.retain(|_, slot| {
            slot.held_until.take_if(|until| *until <= now);
            slot.update.is_some() || slot.held_until.is_some()
        });
        // One report that can't be written must not hold up the others.
        let mut in_turn = Vec::from_iter(slots.iter_mut());
        in_turn.sort_by(|a, b| (a.1.failures, a.0).cmp(&(b.1.failures, b.0)));
        let mut made: Vec<ReportSubject> = Vec::new();
        let mut free =
            MAX_PER_NAMESPACE.saturating_sub(cache.reports.digests.in_namespace(namespace).count());
        for (name, slot) in in_turn {
            plan.recheck_at = earliest([plan.recheck_at, slot.held_until]);
            let Some(update) = slot.update.take_if(|_| slot.held_until.is_none()) else {
                continue;
            };
            let existing = cache.reports.digests.get(namespace, name);
            if existing.is_none() {
                // The room for this one depends on how an earlier write of the plan turns out.
                if made.contains(&update.subject) || free == 0 && !made.is_empty() {
                    (slot.update, plan.recheck_at) = (Some(update), Some(now));
                    continue;
                }
                if update.merge_into(None).is_none() {
                    continue;
                }
                match room_for(&cache.reports, namespace, &update.subject, now) {
                    Room::Free => free = free.saturating_sub(1),
                    Room::InPlaceOf(name, cap) => plan.writes.push(ReportWrite {
                        name,
                        owner: None,
                        change: ReportChange::Delete(Some(cap)),
                    }),
                    Room::Full => {
                        plan.dropped += 1;
                        slot.held_until = Some(after(now, WRITE_INTERVAL));
                        continue;
                    }
                }
                made.push(update.subject.clone());
            }
            let labels = update
                .pod_labels()
                .or(existing.map(|it| &it.bookkeeping.pod_labels));
            let policy = cache
                .policies
                .resolve(namespace, &labels.cloned().unwrap_or_default());
            plan.writes.push(ReportWrite {
                name: name.clone(),
                owner: existing.and_then(|report| report.writer.clone()),
                change: ReportChange::Update(Some(Box::new(update)), policy),
            });
        }
        if slots.is_empty() {
            self.slots.remove(namespace);
        }
        plan
    }

    /// Takes what became of a planned write. Returns when to plan again for its sake.
    pub fn confirm(
        &mut self,
        namespace: &Arc<str>,
        write: ReportWrite,
        written: Result<Written, Failed>,
        cache: &mut Cache,
        now: Timestamp,
    ) -> Outcome {
        let (is_written, mut next) = match &written {
            Ok(Written::Deferred(until)) => (false, Some(*until)),
            other => (other.is_ok(), None),
        };
        if let ReportChange::Update(Some(mut update), _) = write.change {
            let slot = self.slot(namespace, write.name.clone());
            if is_written {
                (next, slot.failures) = (Some(after(now, WRITE_INTERVAL)), 0);
            } else {
                slot.update
                    .take()
                    .into_iter()
                    .for_each(|newer| update.append(newer));
                (slot.update, slot.failures) = (Some(*update), slot.failures.saturating_add(1));
            }
            slot.held_until = next;
        }
        // The watch brings the same only later.
        match written? {
            Written::Report(Some(report)) => {
                ReportSummary::from(*report).apply(cache, &mut Vec::new())
            }
            Written::Report(None) => {
                ReportSummary::remove(cache, namespace, &write.name, &mut Vec::new())
            }
            _ => {}
        }
        Ok(next)
    }
}

/// Deletes the reports past their retention, and scrubs those with text now forbidden.
fn tidy(namespace: &str, cache: &Cache, now: Timestamp) -> ReportsPlan {
    let mut plan = ReportsPlan::default();
    for (name, report) in cache.reports.digests.in_namespace(namespace) {
        let policy = cache
            .policies
            .resolve(namespace, &report.bookkeeping.pod_labels);
        let expiry = report.last_seen.map(|last| after(last, policy.retention));
        let change = if expiry.is_some_and(|expiry| expiry <= now) {
            Some(ReportChange::Delete(None))
        } else {
            plan.recheck_at = earliest([plan.recheck_at, expiry]);
            needs_scrubbing(report, &policy).then(|| ReportChange::Update(None, policy))
        };
        plan.writes.extend(change.map(|change| ReportWrite {
            name: name.to_owned(),
            owner: report.writer.clone(),
            change,
        }));
    }
    plan
}

/// Whether a new report fits under the caps.
#[derive(Debug, PartialEq, Eq)]
pub enum Room {
    Free,
    /// It does once this report is deleted, for the cap that is named.
    InPlaceOf(String, &'static str),
    Full,
}

pub fn room_for(
    reports: &ReportCache,
    namespace: &str,
    subject: &ReportSubject,
    now: Timestamp,
) -> Room {
    let siblings = || subject.reports(reports, namespace);
    if siblings().count() >= MAX_PER_CONTAINER {
        // One-off errors make way for each other; the one that keeps coming back stays.
        let least = siblings().min_by_key(|(_, report)| (report.count > 1, report.last_seen));
        return least.map_or(Room::Free, |(name, _)| {
            Room::InPlaceOf(name.to_owned(), "container")
        });
    }
    let all = || reports.digests.in_namespace(namespace);
    if all().count() < MAX_PER_NAMESPACE {
        return Room::Free;
    }
    (all().min_by_key(|(_, report)| report.last_seen))
        .filter(|(_, report)| {
            report
                .last_seen
                .is_none_or(|last| after(last, MIN_QUIET) <= now)
        })
        .map_or(Room::Full, |(name, _)| {
            Room::InPlaceOf(name.to_owned(), "namespace")
        })
}

pub struct ReportReconciler<'a> {
    pub pending: &'a Mutex<PendingReports>,
    pub cache: &'a RwLock<Cache>,
    pub writer: &'a Writer,
    pub dropped: &'a IntCounterVec,
}

impl ReportReconciler<'_> {
    pub async fn reconcile(&self, namespace: &Arc<str>) -> Outcome {
        let plan = (self.pending.lock()).plan(namespace, &self.cache.read(), Timestamp::now());
        (0..plan.dropped).for_each(|_| self.dropped.with_label_values(&["namespace"]).inc());
        let mut outcome = Ok(plan.recheck_at);
        for write in plan.writes {
            let write = Write::Report(write.into());
            let written = self.writer.apply(namespace, &write).await;
            let Write::Report(write) = write else {
                continue;
            };
            if let (ReportChange::Delete(Some(cap)), Ok(Written::Report(_))) =
                (&write.change, &written)
            {
                self.dropped.with_label_values(&[cap]).inc();
            }
            let (mut pending, cache) = (self.pending.lock(), &mut self.cache.write());
            let next = pending.confirm(namespace, *write, written, cache, Timestamp::now());
            outcome = outcome.and_then(|earlier| Ok(earliest([earlier, next?])));
        }
        outcome
    }
}
