//! The next message that a receiver is due. No I/O and no clock.

use std::{
    cmp::Reverse,
    collections::{BTreeSet, HashSet},
    sync::Arc,
};

use jiff::{SignedDuration, Timestamp};

use super::{
    caps::Cap,
    message::{Message, MessageKind, Undelivered},
    sight::{Sighting, may_name},
    tracker::{self, MAX_OPEN, Tracker, Untold},
};
use crate::{
    api::{
        Incident, ObjectRef,
        notification::{NotificationRecordSpec, OpenIncident},
    },
    model::after,
    source::receivers::{Receiver, ReceiverKind},
};

/// For a root to be found, and its dependants to join it.
pub const GATHER: SignedDuration = SignedDuration::from_secs(15);
/// For a log that couldn't be read to be tried twice more. Its cause would be a second message.
const GATHER_WHILE_BLANK: SignedDuration = SignedDuration::from_secs(60);
/// For a pod's replacement to show the same fault.
pub const LINGER: SignedDuration = SignedDuration::from_secs(40);
/// The same while the replacement isn't Ready: `pending.after` and the like must pass first.
const LINGER_WHILE_STARTING: SignedDuration = SignedDuration::from_mins(15);
/// More than this many old incidents, or ends of listed ones, make a digest.
const FEW: usize = 5;
const OLD: SignedDuration = SignedDuration::from_mins(10);
const HELD_BACK: SignedDuration = SignedDuration::from_mins(2);
/// Alertmanager keeps nothing over a restart, so its clients repeat alerts, and their ends for five
/// minutes (docs/alerts_api.md in its repository).
const REFRESH: SignedDuration = SignedDuration::from_mins(1);
const REPEAT_ENDS: SignedDuration = SignedDuration::from_mins(5);
const LAST_RETRY: SignedDuration = SignedDuration::from_mins(2);
const MAX_RETRY_AFTER: SignedDuration = SignedDuration::from_hours(1);
/// A message that is rejected this often is dropped, so that those behind it get through.
const MAX_REJECTIONS: u32 = 5;

pub struct NotifyInputs<'a> {
    pub receiver: &'a Receiver,
    /// All of them: the store must have been filled.
    pub sightings: &'a [Arc<Sighting>],
    /// Whether a finding has this fault and symptom, and isn't for the receiver.
    pub is_kept_from: &'a dyn Fn(&str, &str) -> bool,
    /// Whether the pods' changes arrive. By a status that is out of date, any crash loop ends in time.
    pub is_current: bool,
    /// Whether the workload has a pod that is neither Ready nor diagnosed.
    pub is_starting: &'a dyn Fn(&ObjectRef) -> bool,
}

/// Of one receiver. What must outlast a leader is in its record.
pub struct NotifyState {
    tracker: Tracker,
    began: Timestamp,
    retry_at: Timestamp,
    failures: u32,
    rejections: u32,
    refresh_at: Timestamp,
    ended_alerts: Vec<(OpenIncident, Timestamp)>,
}

impl NotifyState {
    pub fn new(record: NotificationRecordSpec, now: Timestamp) -> Self {
        Self {
            tracker: Tracker::new(record),
            began: now,
            retry_at: now,
            failures: 0,
            rejections: 0,
            refresh_at: now,
            ended_alerts: Vec::new(),
        }
    }

    pub fn record(&self) -> &NotificationRecordSpec {
        &self.tracker.record
    }

    /// Whether only a new incident can make a message due.
    pub fn is_idle(&self) -> bool {
        self.record().open.is_empty()
            && self.tracker.untold.is_empty()
            && self.ended_alerts.is_empty()
    }

    /// Takes an edit of the receiver. A mended URL is tried at once, and a namespace that it no longer
    /// serves is never named again.
    pub fn adopt(&mut self, receiver: &Receiver, now: Timestamp) {
        (self.retry_at, self.refresh_at, self.failures) = (now, now, 0);
        self.ended_alerts.clear();
        self.tracker.forget_sightings();
        (self.tracker.record.open).retain(|it| may_name(receiver, &it.root));
    }

    pub fn plan(&mut self, inputs: &NotifyInputs<'_>, now: Timestamp) -> Option<Message> {
        self.tracker.observe(inputs.sightings, now);
        if !inputs.is_current {
            self.tracker.absent_since.clear();
        }
        self.tracker.untold.retain(|_, it| {
            let Sighting {
                faults, incident, ..
            } = &*it.sighting;
            let is_kept = |fault: &String| (inputs.is_kept_from)(fault, tracker::symptom(incident));
            it.last_seen == now || !faults.iter().any(is_kept)
        });
        self.ended_alerts
            .retain(|(_, at)| now < after(*at, REPEAT_ENDS));
        if inputs.receiver.kind == ReceiverKind::Alertmanager {
            return (self.retry_at <= now).then(|| self.alerts(inputs, now))?;
        }
        // A fault that a policy has come to leave out isn't mended, so nothing is said.
        let withdrawn = self.ended(inputs, now).into_iter().filter(|told| {
            told.faults
                .iter()
                .any(|it| (inputs.is_kept_from)(it, &told.symptom))
        });
        for id in Vec::from_iter(withdrawn.map(|it| it.id.clone())) {
            self.tracker.close(&id);
        }
        (self.retry_at <= now).then(|| self.news(now).or_else(|| self.ends(inputs, now)))?
    }

    /// The widest first, then the oldest.
    fn due(&self, now: Timestamp) -> Vec<&Untold> {
        let open = &self.record().open;
        let told_roots = BTreeSet::from_iter(open.iter().map(|it| &it.root));
        let mut due = Vec::from_iter(self.tracker.untold.values().filter(|it| {
            // A second fault of one root must be steady, or it is the first one wavering.
            let since = match told_roots.contains(&it.sighting.incident.root) {
                true => it.steady_since,
                false => it.first_seen,
            };
            let gather = match it.sighting.is_blank {
                true => GATHER_WHILE_BLANK,
                false => GATHER,
            };
            it.is_owed || it.last_seen == now && after(since, gather) <= now
        }));
        due.sort_by_key(|it| {
            let Incident {
                affected, root, id, ..
            } = &it.sighting.incident;
            (Reverse(affected.len()), it.first_seen, root, id)
        });
        due.truncate(MAX_OPEN.saturating_sub(open.len()));
        due
    }

    fn ended(&self, inputs: &NotifyInputs<'_>, now: Timestamp) -> Vec<&OpenIncident> {
        let has_ended = |told: &&OpenIncident| {
            self.tracker
                .absent_since
                .get(&told.id)
                .is_some_and(|since| {
                    after(*since, LINGER) <= now
                        && (after(*since, LINGER_WHILE_STARTING) <= now
                            || !(inputs.is_starting)(&told.root))
                })
        };
        self.record().open.iter().filter(has_ended).collect()
    }

    fn news(&self, now: Timestamp) -> Option<Message> {
        let has_room = |cap: Cap<'_>| cap.has_room(&self.record().recent, now);
        let message = |kind, all: &[&Untold]| {
            let incidents = Vec::from_iter(all.iter().map(|it| it.incident(now)));
            (!incidents.is_empty()).then_some(Message { kind, incidents })
        };
        let (due, flapping): (Vec<_>, Vec<_>) = (self.due(now).into_iter())
            .partition(|it| has_room(Cap::Root(&it.sighting.incident.root)));
        if !has_room(Cap::News) {
            return has_room(Cap::StormNotice).then(|| message(MessageKind::Storm, &due))?;
        }
        let old = Vec::from_iter(due.iter().copied().filter(|it| {
            let since = it.sighting.incident.since.unwrap_or(it.first_seen);
            since <= self.began
                || after(since, OLD) <= now
                || after(it.first_seen, HELD_BACK) <= now
        }));
        if old.len() > FEW {
            return message(MessageKind::Digest, &old);
        }
        if let Some(first) = due.first() {
            return message(MessageKind::Firing, &[first]);
        }
        let mut flapping = flapping.into_iter();
        let unannounced =
            flapping.find(|it| has_room(Cap::FlappingNotice(&it.sighting.incident.root)));
        message(MessageKind::Flapping, &[unannounced?])
    }

    fn ends(&self, inputs: &NotifyInputs<'_>, now: Timestamp) -> Option<Message> {
        let (mut listed, single): (Vec<_>, Vec<_>) = self
            .ended(inputs, now)
            .into_iter()
            .partition(|it| it.listed);
        if !Cap::Ends.has_room(&self.record().recent, now) {
            listed.clear();
        }
        let (kind, all) = match listed.len() > FEW {
            true => (MessageKind::Digest, listed),
            false => (
                MessageKind::Resolved,
                vec![*single.first().or(listed.first())?],
            ),
        };
        let incidents = all
            .iter()
            .map(|it| self.tracker.incident(it, true, now))
            .collect();
        Some(Message { kind, incidents })
    }

    fn alerts(&self, inputs: &NotifyInputs<'_>, now: Timestamp) -> Option<Message> {
        let mut incidents = Vec::from_iter(self.due(now).iter().map(|it| it.incident(now)));
        let ended = self.ended(inputs, now);
        incidents.extend(ended.iter().map(|it| self.tracker.incident(it, true, now)));
        if self.refresh_at <= now {
            let mut ids = HashSet::<_>::from_iter(incidents.iter().map(|it| it.id.clone()));
            let open = self.record().open.iter().map(|it| (it, false));
            let all = open.chain(self.ended_alerts.iter().map(|it| (&it.0, true)));
            let others = all.filter(|(told, _)| ids.insert(told.id.clone()));
            incidents
                .extend(others.map(|(told, is_over)| self.tracker.incident(told, is_over, now)));
        }
        let kind = MessageKind::Alerts;
        (!incidents.is_empty()).then_some(Message { kind, incidents })
    }

    /// Takes what became of the message that was planned at `planned`. Returns whether it is done with.
    pub fn confirm(
        &mut self,
        message: &Message,
        outcome: &Result<(), Undelivered>,
        planned: Timestamp,
        now: Timestamp,
    ) -> bool {
        if let Err(failure) = outcome {
            self.rejections += u32::from(failure.is_rejected);
            let back_off = SignedDuration::from_secs(1 << self.failures.min(10)).min(LAST_RETRY);
            let asked = failure.retry_after.unwrap_or_default().min(MAX_RETRY_AFTER);
            (self.retry_at, self.failures) = (
                after(now, back_off.max(asked)),
                self.failures.saturating_add(1),
            );
            if self.rejections < MAX_REJECTIONS {
                let is_news = message.kind != MessageKind::Flapping;
                for incident in &message.incidents {
                    if let Some(untold) = self.tracker.untold.get_mut(&incident.id) {
                        untold.is_owed |= is_news && !incident.recovered;
                    }
                }
                return false;
            }
        }
        (self.failures, self.rejections) = (0, 0);
        if message.kind == MessageKind::Alerts && self.refresh_at <= planned {
            self.refresh_at = after(now, REFRESH);
        }
        self.count(message, now);
        if message.kind != MessageKind::Flapping {
            message
                .incidents
                .iter()
                .for_each(|it| self.settle(it, message.kind, planned));
        }
        true
    }

    fn count(&mut self, message: &Message, now: Timestamp) {
        let Some(first) = message.incidents.first() else {
            return;
        };
        let NotificationRecordSpec { open, recent } = &mut self.tracker.record;
        let caps: &[_] = match message.kind {
            MessageKind::Alerts | MessageKind::Test => &[],
            MessageKind::Firing => &[Cap::News, Cap::Root(&first.root)],
            MessageKind::Flapping => &[Cap::News, Cap::FlappingNotice(&first.root)],
            MessageKind::Storm => &[Cap::StormNotice],
            MessageKind::Digest if !first.recovered => &[Cap::News],
            _ if open.iter().any(|it| it.id == first.id && it.listed) => &[Cap::Ends],
            MessageKind::Digest | MessageKind::Resolved => &[],
        };
        caps.iter().for_each(|cap| cap.count(recent, now));
    }

    fn settle(&mut self, incident: &Incident, kind: MessageKind, now: Timestamp) {
        let id = &incident.id;
        if !incident.recovered {
            self.ended_alerts.retain(|it| it.0.id != *id);
            let is_listed = matches!(kind, MessageKind::Digest | MessageKind::Storm);
            return self.tracker.open(id, is_listed, now);
        }
        if kind == MessageKind::Alerts {
            let told = self.tracker.record.open.iter().find(|it| it.id == *id);
            self.ended_alerts.extend(told.map(|it| (it.clone(), now)));
        }
        self.tracker.close(id);
    }
}
