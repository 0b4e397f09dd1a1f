//! Matches the incidents that there are with those that a receiver was told of. No I/O and no clock.

use std::{
    collections::{HashMap, HashSet},
    sync::Arc,
};

use jiff::{SignedDuration, Timestamp};

use super::sight::{Sighting, as_unknown};
use crate::{
    api::{
        Confidence, Incident, Symptom,
        notification::{NotificationRecordSpec, OpenIncident},
    },
    diagnose::guides,
    model::after,
};

/// A reason that wavers, or a pod that is replaced, doesn't start the wait anew.
const BLINK: SignedDuration = SignedDuration::from_secs(10);
/// Occasional crashes can hold an incident open for days. One that flares up after this long is news.
const RELAPSE: SignedDuration = SignedDuration::from_mins(30);
/// How long an incident that is over waits for a receiver that is down.
const OWED: SignedDuration = SignedDuration::from_hours(1);
/// Text that is older may have been disclosed under another policy.
const FRESH: SignedDuration = SignedDuration::from_mins(2);
/// These keep a record under etcd's 1.5 MiB.
pub const MAX_OPEN: usize = 1500;
const MAX_FAULTS: usize = 10_000;

/// An incident that the receiver hasn't been told of.
pub struct Untold {
    pub sighting: Arc<Sighting>,
    pub first_seen: Timestamp,
    /// Without a gap.
    pub steady_since: Timestamp,
    pub last_seen: Timestamp,
    /// An attempt failed, and may yet have arrived.
    pub is_owed: bool,
}

impl Untold {
    pub fn incident(&self, now: Timestamp) -> Incident {
        aged(self.sighting.incident.clone(), self.last_seen, now)
    }
}

#[derive(Default)]
pub struct Tracker {
    pub record: NotificationRecordSpec,
    /// By id, as are the others.
    pub untold: HashMap<String, Untold>,
    /// Of open incidents.
    pub absent_since: HashMap<String, Timestamp>,
    latest: HashMap<String, (Arc<Sighting>, Timestamp)>,
    observed_at: Option<Timestamp>,
}

impl Tracker {
    pub fn new(record: NotificationRecordSpec) -> Self {
        Self {
            record,
            ..Self::default()
        }
    }

    pub fn observe(&mut self, sightings: &[Arc<Sighting>], now: Timestamp) {
        let open = &self.record.open;
        let (mut by_id, mut by_fault) = (HashMap::new(), HashMap::<_, HashSet<_>>::new());
        for (position, told) in open.iter().enumerate() {
            by_id.insert(&*told.id, position);
            for key in told.faults.iter().flat_map(|it| [it, as_unknown(it)]) {
                by_fault.entry(key).or_default().insert(position);
            }
        }
        // For each open incident that goes on, whether it is acute.
        let mut going_on = HashMap::<usize, bool>::new();
        let (mut same, mut news) = (Vec::new(), Vec::new());
        for sighting in sightings {
            let Sighting {
                incident, is_acute, ..
            } = &**sighting;
            let mut is_told_by = |position: usize| {
                let told = &open[position];
                // A DaemonSet has the same fault on each node that is lost.
                if told.id != incident.id
                    && told.root.kind == "Node"
                    && incident.root.kind == "Node"
                {
                    return false;
                }
                let was_calm = told.calm_since.is_some_and(|it| after(it, RELAPSE) <= now);
                *going_on.entry(position).or_default() |= *is_acute && !was_calm;
                !(*is_acute && was_calm)
            };
            let mut has_new_fault = false;
            for fault in &sighting.faults {
                let holders = by_fault.get(&**fault).into_iter().flatten();
                has_new_fault |= holders.filter(|it| is_told_by(**it)).count() == 0;
            }
            let own = by_id.get(&*incident.id).copied();
            same.extend(own.map(|position| (position, sighting)));
            if !own.map_or(!has_new_fault, is_told_by) && sighting.opens {
                news.push(sighting);
            }
        }

        let mut room = self.room_for_faults();
        for (position, sighting) in same {
            let told = &mut self.record.open[position];
            for fault in &sighting.faults {
                if room > 0 && !told.faults.contains(fault) {
                    told.faults.insert(fault.clone());
                    room -= 1;
                }
            }
            symptom(&sighting.incident).clone_into(&mut told.symptom);
            if sighting.incident.reason == told.reason {
                self.latest
                    .insert(told.id.clone(), (Arc::clone(sighting), now));
            }
        }
        for (position, told) in self.record.open.iter_mut().enumerate() {
            match going_on.get(&position) {
                Some(is_acute) => {
                    self.absent_since.remove(&told.id);
                    told.calm_since = told.calm_since.or(Some(now)).filter(|_| !is_acute);
                }
                None => drop(self.absent_since.entry(told.id.clone()).or_insert(now)),
            }
        }
        self.await_news(&news, now);
    }

    fn await_news(&mut self, news: &[&Arc<Sighting>], now: Timestamp) {
        let before = self.observed_at.replace(now);
        for sighting in news {
            let id = sighting.incident.id.clone();
            let untold = self.untold.entry(id).or_insert_with(|| Untold {
                sighting: Arc::clone(sighting),
                first_seen: now,
                steady_since: now,
                last_seen: now,
                is_owed: false,
            });
            if Some(untold.last_seen) != before {
                untold.steady_since = now;
            }
            (untold.sighting, untold.last_seen) = (Arc::clone(sighting), now);
        }
        (self.untold)
            .retain(|_, it| now < after(it.last_seen, if it.is_owed { OWED } else { BLINK }));
    }

    fn room_for_faults(&self) -> usize {
        MAX_FAULTS.saturating_sub(self.record.open.iter().map(|it| it.faults.len()).sum())
    }

    /// The receiver has been told of it.
    pub fn open(&mut self, id: &str, listed: bool, now: Timestamp) {
        let Some(Untold {
            sighting,
            last_seen,
            ..
        }) = self.untold.remove(id)
        else {
            return;
        };
        self.close(id);
        let incident = &sighting.incident;
        self.record.open.push(OpenIncident {
            id: id.to_owned(),
            root: incident.root.clone(),
            reason: incident.reason.clone(),
            symptom: symptom(incident).to_owned(),
            since: incident.since.unwrap_or(now).min(now),
            faults: sighting
                .faults
                .iter()
                .take(self.room_for_faults())
                .cloned()
                .collect(),
            listed,
            calm_since: (!sighting.is_acute).then_some(now),
        });
        self.latest.insert(id.to_owned(), (sighting, last_seen));
    }

    pub fn close(&mut self, id: &str) {
        self.record.open.retain(|it| it.id != id);
        self.absent_since.remove(id);
        self.latest.remove(id);
    }

    /// Drops all but the record, and what was seen with it.
    pub fn forget_sightings(&mut self) {
        *self = Self::new(std::mem::take(&mut self.record));
    }

    /// As it was last seen, under the root that the receiver knows it by.
    pub fn incident(&self, told: &OpenIncident, recovered: bool, now: Timestamp) -> Incident {
        let mut incident = Incident {
            id: told.id.clone(),
            root: told.root.clone(),
            container: None,
            symptom: serde_json::from_value(told.symptom.as_str().into()).ok(),
            reason: told.reason.clone(),
            summary: String::new(),
            advice: String::new(),
            runbook: None,
            confidence: Confidence::High,
            change: None,
            since: None,
            pods: 0,
            affected: Vec::new(),
            recovered,
        };
        incident = match self.latest.get(&told.id) {
            Some((sighting, at)) => aged(sighting.incident.clone(), *at, now),
            None => in_general_words(incident),
        };
        incident.affected.retain(|it| it.object != told.root);
        Incident {
            root: told.root.clone(),
            since: Some(told.since),
            recovered,
            ..incident
        }
    }
}

pub fn symptom(incident: &Incident) -> &'static str {
    incident.symptom.map_or("", Symptom::as_str)
}

fn aged(incident: Incident, seen: Timestamp, now: Timestamp) -> Incident {
    match now < after(seen, FRESH) {
        true => incident,
        false => in_general_words(incident),
    }
}

/// With nothing that a program wrote.
fn in_general_words(incident: Incident) -> Incident {
    let guide = guides().find(|it| it.reason == incident.reason);
    Incident {
        summary: guide
            .map_or(incident.reason.as_str(), |it| it.meaning)
            .to_owned(),
        advice: guide.map_or("", |it| it.advice).to_owned(),
        change: None,
        ..incident
    }
}
