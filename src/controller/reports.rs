//! Holds crashes back for a moment, writes them to their reports, and retires old reports.

use std::{collections::HashMap, sync::Arc};

use jiff::{SignedDuration, Timestamp};

use super::{
    context::{Context, Failed, Outcome, earliest},
    installs::Access,
};
use crate::{
    api::CrashReportStatus,
    model::after,
    sinks::reports::{self, ReportSubject, ReportUpdate, Reports, Room},
};

pub const RESOURCE: &str = "crashreports.crashlens.dev";
/// A report is written at most this often, however many pods crash into it.
const WRITE_INTERVAL: SignedDuration = SignedDuration::from_secs(20);

#[derive(Default)]
pub struct PendingReports {
    /// By namespace and report name.
    slots: HashMap<Arc<str>, HashMap<String, Slot>>,
}

#[derive(Default)]
struct Slot {
    update: Option<ReportUpdate>,
    held_until: Option<Timestamp>,
}

impl PendingReports {
    pub fn update(
        &mut self,
        namespace: &Arc<str>,
        report: &str,
        subject: &ReportSubject,
    ) -> &mut ReportUpdate {
        self.slot(namespace, report)
            .update
            .get_or_insert_with(|| ReportUpdate::new(subject.clone()))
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

    fn slot(&mut self, namespace: &Arc<str>, report: &str) -> &mut Slot {
        self.slots
            .entry(Arc::clone(namespace))
            .or_default()
            .entry(report.to_owned())
            .or_default()
    }

    /// The reports that may be written now, and when the next hold ends.
    fn due(&mut self, namespace: &str, now: Timestamp) -> (Vec<String>, Option<Timestamp>) {
        let Some(slots) = self.slots.get_mut(namespace) else {
            return (Vec::new(), None);
        };
        slots.retain(|_, slot| {
            slot.held_until.take_if(|until| *until <= now);
            slot.update.is_some() || slot.held_until.is_some()
        });
        let due = slots.iter().filter(|(_, slot)| slot.held_until.is_none());
        let due = due.map(|(name, _)| name.clone()).collect();
        let next = earliest(slots.values().map(|slot| slot.held_until));
        if slots.is_empty() {
            self.slots.remove(namespace);
        }
        (due, next)
    }
}

pub async fn reconcile(context: &Context, namespace: &Arc<str>) -> Outcome {
    let desk = Desk {
        context,
        namespace,
        reports: Reports::new(&context.client, namespace),
    };
    // One report that can't be written must not hold up the others.
    let began = Timestamp::now();
    let tidied = desk.tidy().await;
    let mut all_written = true;
    let (due, _) = context
        .memory
        .lock()
        .outbox
        .due(namespace, Timestamp::now());
    for name in due {
        all_written &= desk.file(&name).await.is_ok();
    }
    let recheck_at = tidied?;
    if !all_written {
        return Err(Failed);
    }
    let now = Timestamp::now();
    let (due, next_hold) = context.memory.lock().outbox.due(namespace, now);
    let catalog = context.catalog.read();
    let expiries = (catalog.reports.in_namespace(namespace)).map(|(_, report)| {
        let expiry = report.expiry(&context.policy(namespace, &report.bookkeeping.pod_labels));
        // One that has outlasted the tidying is another install's.
        expiry.filter(|expiry| recheck_at.is_none() || began < *expiry)
    });
    Ok(earliest(expiries.chain([
        recheck_at,
        next_hold,
        (!due.is_empty()).then_some(now),
    ])))
}

struct Desk<'a> {
    context: &'a Context,
    namespace: &'a Arc<str>,
    reports: Reports,
}

impl Desk<'_> {
    /// Deletes the reports past their retention, and scrubs those with text now forbidden.
    /// Returns when to look again at those that are another install's.
    async fn tidy(&self) -> Outcome {
        let (now, mut recheck_at) = (Timestamp::now(), None);
        let (mut expired, mut unclean) = (Vec::new(), Vec::new());
        for (name, report) in self
            .context
            .catalog
            .read()
            .reports
            .in_namespace(self.namespace)
        {
            let policy = self
                .context
                .policy(self.namespace, &report.bookkeeping.pod_labels);
            let list = if report.expiry(&policy).is_some_and(|expiry| expiry <= now) {
                &mut expired
            } else if report.needs_scrubbing(&policy) {
                &mut unclean
            } else {
                continue;
            };
            match self
                .context
                .access(self.namespace, report.writer.as_deref())
            {
                Access::Write => list.push(name.to_owned()),
                access => recheck_at = earliest([recheck_at, access.recheck_at()]),
            }
        }
        let mut outcome = Ok(());
        for name in expired {
            outcome = self.delete(&name).await.and(outcome);
        }
        for name in unclean {
            outcome = self.update(&name, |report| report).await.and(outcome);
        }
        outcome.map(|()| recheck_at)
    }

    async fn file(&self, name: &str) -> Result<(), Failed> {
        let writer = (self
            .context
            .catalog
            .read()
            .reports
            .get(self.namespace, name))
        .and_then(|report| report.writer.clone());
        let access = self.context.access(self.namespace, writer.as_deref());
        if let Access::Wait(until) = access {
            self.with_slot(name, |slot| slot.held_until = Some(until));
            return Ok(());
        }
        let Some(update) = self.with_slot(name, |slot| slot.update.take()) else {
            return Ok(());
        };
        let written = match access {
            Access::Leave(_) => {
                self.store(name, None, |report| Some(update.count_into(report?)))
                    .await
            }
            _ => self.write(name, &update).await,
        };
        self.with_slot(name, |slot| match (&written, &mut slot.update) {
            (Ok(()), _) => slot.held_until = Some(after(Timestamp::now(), WRITE_INTERVAL)),
            (Err(Failed), Some(newer)) => newer.follow(update),
            (Err(Failed), empty) => *empty = Some(update),
        });
        written
    }

    async fn write(&self, name: &str, update: &ReportUpdate) -> Result<(), Failed> {
        let room = {
            let catalog = self.context.catalog.read();
            match catalog.reports.get(self.namespace, name) {
                Some(_) => Room::Free,
                None if update.merge_into(None).is_none() => return Ok(()),
                None => catalog.room_for(self.namespace, &update.subject, Timestamp::now()),
            }
        };
        let dropped = &self.context.metrics.health.reports_dropped;
        match room {
            Room::Free => {}
            Room::InPlaceOf(other, cap) => {
                self.delete(&other).await?;
                dropped.with_label_values(&[cap]).inc();
            }
            Room::Full => {
                dropped.with_label_values(&["namespace"]).inc();
                return Ok(());
            }
        }
        self.update(name, |report| update.merge_into(report)).await
    }

    /// Whatever `change` makes is scrubbed by the policy in force at the moment of writing.
    async fn update(
        &self,
        name: &str,
        change: impl FnOnce(Option<CrashReportStatus>) -> Option<CrashReportStatus>,
    ) -> Result<(), Failed> {
        let scrubbed = |report| {
            let status = change(report)?;
            let policy = self
                .context
                .policy(self.namespace, &status.bookkeeping.pod_labels);
            Some(reports::scrub(status, &policy))
        };
        self.store(name, Some(&self.context.events.install), scrubbed)
            .await
    }

    async fn store(
        &self,
        name: &str,
        writer: Option<&str>,
        change: impl FnOnce(Option<CrashReportStatus>) -> Option<CrashReportStatus>,
    ) -> Result<(), Failed> {
        let report = self.reports.update(name, writer, change).await;
        let report = report.map_err(|error| self.context.failed("update", RESOURCE, &error))?;
        self.context
            .catalog
            .write()
            .note(self.namespace, name, report);
        Ok(())
    }

    async fn delete(&self, name: &str) -> Result<(), Failed> {
        let deleted = self.reports.delete(name).await;
        deleted.map_err(|error| self.context.failed("delete", RESOURCE, &error))?;
        self.context
            .catalog
            .write()
            .note(self.namespace, name, None);
        Ok(())
    }

    fn with_slot<T>(&self, name: &str, work: impl FnOnce(&mut Slot) -> T) -> T {
        work(self.context.memory.lock().outbox.slot(self.namespace, name))
    }
}
