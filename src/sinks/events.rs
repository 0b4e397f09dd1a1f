//! Events, one series for each finding.
//!
//! An Event's name is a hash of what it is about, so a restarted operator finds its series again.
//! kube's `Recorder` would start a new one, and send every repeat.

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::{
    api::{
        core::v1::ObjectReference,
        events::v1::{Event, EventSeries},
    },
    apimachinery::pkg::apis::meta::v1::MicroTime,
};
use kube::{
    Api, Client, ResourceExt,
    api::{DeleteParams, Patch, PostParams},
};
use serde_json::json;

use super::{
    Disclosed, Identity,
    request::{is_conflict, patch_params, send},
};
use crate::{
    api::{CONTROLLER, Finding, Symptom, name_prefix},
    logs,
    model::{after, earliest},
};

/// The revision of the redaction that an Event's log text went through, or [`NO_LOG_TEXT`].
pub const REDACTION_LABEL: &str = "crashlens.dev/redaction";
pub const NO_LOG_TEXT: &str = "none";
pub const RECOVERED: &str = "Recovered";
const MAX_NOTE_BYTES: usize = 1024;
/// The API server's default `--event-ttl`.
const LIFETIME: SignedDuration = SignedDuration::from_hours(1);
const REFRESH: SignedDuration = SignedDuration::from_mins(30);
/// A program that fails differently each time gets this many Events in their lifetime.
const MAX_SERIES_PER_OBJECT: usize = 10;

/// What a finding's Event is about, and when it last occurred. A later time is a repeat.
pub type Occurrence = (ObjectReference, Timestamp);

#[derive(Debug)]
pub struct EventWrite {
    about: ObjectReference,
    is_warning: bool,
    reason: String,
    note: String,
    redaction: String,
    /// With a `written_count` of 0, this process has yet to make or find its Event.
    series: Series,
    /// Whether an earlier operator is known to have emitted it.
    was_emitted: bool,
    now: Timestamp,
}

#[derive(Clone, Debug)]
pub struct Series {
    name: String,
    /// A state that lasts, and so must outlive the Event's expiry.
    lasts: bool,
    happened_at: Timestamp,
    count: i32,
    started: Timestamp,
    written_at: Timestamp,
    written_count: i32,
}

impl Series {
    /// Repeats are sent ever more rarely: a series waits for as long as it has existed.
    fn next_write(&self) -> Option<Timestamp> {
        let wait = match self.count > self.written_count {
            true => self.written_at.duration_since(self.started).min(REFRESH),
            false if self.lasts => REFRESH,
            false => return None,
        };
        Some(after(self.written_at, wait))
    }

    fn observe(&mut self, happened_at: Timestamp) {
        if happened_at > self.happened_at {
            self.happened_at = happened_at;
            self.count = self.count.saturating_add(1);
        }
    }
}

/// The Events of one object.
#[derive(Debug, Default)]
pub struct EventState {
    series: Vec<Series>,
    /// The faults that an earlier operator had reported.
    inherited: Vec<String>,
    /// Whether a Warning stands that no `Recovered` has followed.
    pub owes_recovered: bool,
}

impl EventState {
    pub fn inheriting(findings: &[Finding]) -> Self {
        Self {
            series: Vec::new(),
            inherited: findings.iter().map(identity).collect(),
            owes_recovered: !findings.is_empty(),
        }
    }

    /// For when its Events were deleted, and are to be made anew.
    pub fn forget(&mut self) {
        (self.series, self.inherited) = Default::default();
    }

    /// Returns the writes that are due, and when the next is. A finding for which `occurrence`
    /// gives none waits: an Event can't be corrected.
    pub fn plan(
        &mut self,
        disclosed: &Disclosed,
        occurrence: impl Fn(&Finding) -> Option<Occurrence>,
        now: Timestamp,
    ) -> (Vec<EventWrite>, Option<Timestamp>) {
        let (mut writes, mut next) = (Vec::new(), None);
        for finding in disclosed.findings() {
            let Some((about, at)) = occurrence(finding) else {
                continue;
            };
            let (identity, symptom) = (identity(finding), finding.symptom);
            let lasts = symptom.is_some_and(|it| !it.is_an_ending());
            let Some(series) = self.series(event_name(&about, &identity), lasts, at, now) else {
                continue;
            };
            let is_warning = symptom.is_none_or(Symptom::is_a_fault);
            self.owes_recovered |= is_warning;
            match series.next_write() {
                Some(due) if due <= now => writes.push(EventWrite {
                    about,
                    is_warning,
                    reason: finding.reason.to_string(),
                    note: note(finding),
                    redaction: match finding.quotes_log() {
                        true => disclosed.redaction.clone(),
                        false => NO_LOG_TEXT.to_owned(),
                    },
                    was_emitted: self.inherited.contains(&identity),
                    series,
                    now,
                }),
                due => next = earliest([next, due]),
            }
        }
        (writes, next)
    }

    pub fn plan_recovered(&mut self, about: ObjectReference, now: Timestamp) -> Option<EventWrite> {
        let series = self.series(event_name(&about, RECOVERED), false, now, now);
        let due = series.filter(|it| it.next_write().is_some_and(|due| due <= now));
        self.owes_recovered = due.is_some();
        Some(EventWrite {
            about,
            is_warning: false,
            reason: RECOVERED.to_owned(),
            note: "The pod is no longer crashing or stuck.".to_owned(),
            redaction: NO_LOG_TEXT.to_owned(),
            series: due?,
            was_emitted: false,
            now,
        })
    }

    /// Takes the series as it was written; in a dry run, `None`. Returns when it is next due.
    pub fn confirm(&mut self, write: EventWrite, written: Option<Series>) -> Option<Timestamp> {
        self.owes_recovered &= write.reason != RECOVERED;
        let written = written?;
        let known = self.series.iter_mut().find(|it| it.name == written.name)?;
        *known = written;
        known.next_write()
    }

    /// The series with this occurrence in it, unless the object has too many.
    fn series(
        &mut self,
        name: String,
        lasts: bool,
        at: Timestamp,
        now: Timestamp,
    ) -> Option<Series> {
        if let Some(known) = self.series.iter_mut().find(|series| series.name == name) {
            known.observe(at);
            return Some(known.clone());
        }
        if self.series.len() >= MAX_SERIES_PER_OBJECT {
            (self.series).retain(|series| now < after(series.written_at, LIFETIME));
        }
        let series = (self.series.len() < MAX_SERIES_PER_OBJECT).then_some(Series {
            name,
            lasts,
            happened_at: at,
            count: 1,
            started: now,
            written_at: now,
            written_count: 0,
        })?;
        self.series.reserve_exact(1);
        self.series.push(series.clone());
        Some(series)
    }
}

impl EventWrite {
    /// The series once this write has done as planned.
    pub fn written(&self) -> Series {
        match self.series.written_count {
            0 => self.started(),
            _ => self.repeated(),
        }
    }

    /// The series once its Event has been made.
    fn started(&self) -> Series {
        Series {
            count: 1,
            written_count: 1,
            started: self.now,
            written_at: self.now,
            ..self.series.clone()
        }
    }

    /// The series once its Event has been told of the repeats.
    fn repeated(&self) -> Series {
        let count = (self.series.count).max(self.series.written_count.saturating_add(1));
        Series {
            count,
            written_count: count,
            written_at: self.now,
            ..self.series.clone()
        }
    }

    /// The series that an Event in the cluster stands for.
    fn adopted(&self, event: Event) -> Series {
        let started = event.event_time.map_or(self.now, |time| time.0);
        let count = event.series.as_ref().map_or(1, |series| series.count);
        let written_at = event.series.map_or(started, |it| it.last_observed_time.0);
        let mut series = Series {
            happened_at: written_at.min(self.series.happened_at),
            count,
            started,
            written_at,
            written_count: count,
            ..self.series.clone()
        };
        series.observe(self.series.happened_at);
        series
    }

    pub(super) async fn send(
        &self,
        client: &Client,
        namespace: &str,
        us: &Identity,
    ) -> kube::Result<Series> {
        let events = Api::<Event>::namespaced(client.clone(), namespace);
        let Series {
            name,
            lasts,
            happened_at,
            ..
        } = &self.series;
        if self.series.written_count > 0 {
            let repeated = self.written();
            let update = EventSeries {
                count: repeated.count,
                last_observed_time: MicroTime(self.now),
            };
            let patch = Patch::Merge(json!({"series": update}));
            if send(events.patch(name, &patch_params(), &patch))
                .await?
                .is_some()
            {
                return Ok(repeated);
            }
        } else if self.was_emitted {
            match send(events.get(name)).await? {
                Some(existing) => return Ok(self.adopted(existing)),
                None if !lasts && after(*happened_at, LIFETIME) < self.now => {
                    return Ok(self.started());
                }
                None => {}
            }
        }
        let existing = match send(events.create(&PostParams::default(), &self.event(us))).await {
            Err(error) if is_conflict(&error) => send(events.get(name)).await?,
            created => created?.and(None),
        };
        Ok(existing.map_or_else(|| self.started(), |event| self.adopted(event)))
    }

    fn event(&self, us: &Identity) -> Event {
        let mut event = Event {
            action: Some("Diagnose".to_owned()),
            reason: Some(self.reason.clone()),
            note: Some(self.note.clone()),
            ..us.event(CONTROLLER, self.about.clone(), self.now)
        };
        if self.is_warning {
            event.type_ = Some("Warning".to_owned());
        }
        event.metadata.name = Some(self.series.name.clone());
        (event.labels_mut()).insert(REDACTION_LABEL.to_owned(), self.redaction.clone());
        event
    }
}

pub(super) async fn delete(client: &Client, namespace: &str, name: &str) -> kube::Result<()> {
    let events = Api::<Event>::namespaced(client.clone(), namespace);
    send(events.delete(name, &DeleteParams::default())).await?;
    Ok(())
}

fn identity(finding: &Finding) -> String {
    let container = finding.container.as_deref().unwrap_or_default();
    format!("{container}/{}/{}", finding.reason, finding.fingerprint)
}

fn note(finding: &Finding) -> String {
    let about = finding.container.as_ref().map(|name| format!("{name}: "));
    let link = finding
        .runbook
        .as_ref()
        .map(|url| format!(" Runbook: {url}"));
    let (about, link) = (about.unwrap_or_default(), link.unwrap_or_default());
    let summary = finding.summary.trim_end_matches('.');
    // Without its summary, which another policy governs.
    let root =
        (finding.caused_by.as_ref()).map(|it| format!(" Caused by {} ({}).", it.object, it.reason));
    let change = finding.change.as_ref().map(|change| {
        let revision = change
            .revision
            .as_ref()
            .map(|it| format!(" in revision {it}"));
        let fields = change.describe_fields(finding.container.as_deref());
        format!(" Changed{}: {fields}.", revision.unwrap_or_default())
    });
    let (root, change) = (root.unwrap_or_default(), change.unwrap_or_default());
    let text = format!("{about}{summary}.{root}{change} {}", finding.advice);
    logs::cut(text.trim_end(), MAX_NOTE_BYTES.saturating_sub(link.len())) + &link
}

fn event_name(about: &ObjectReference, identity: &str) -> String {
    let uid = about.uid.as_deref().unwrap_or_default();
    let object = name_prefix(about.name.as_deref().unwrap_or_default(), 200);
    format!("{object}.{}", logs::fingerprint(&[uid, identity]))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{
        api::Reason,
        model::testing::{ago, now},
    };

    #[test]
    fn a_long_note_is_cut_and_keeps_its_runbook() {
        let mut finding = Finding::new(
            Reason::DiskFull,
            "é".repeat(150),
            &"é".repeat(512),
            "f".into(),
        );
        finding.runbook = Some("https://example.com/disk".into());
        let note = note(&finding);
        assert!(note.len() <= MAX_NOTE_BYTES);
        assert!(note.ends_with(" Runbook: https://example.com/disk"));
    }

    #[test]
    fn the_longest_pod_name_gives_a_valid_event_name() {
        let name = format!("{}.{}", "a".repeat(199), "b".repeat(53));
        let subject = ObjectReference {
            name: Some(name),
            ..ObjectReference::default()
        };
        let name = event_name(&subject, RECOVERED);
        assert!(name.len() <= 253 && !name.contains(".."), "{name}");
    }

    #[test]
    fn repeats_are_sent_ever_more_rarely() {
        let series = |age, count| Series {
            name: String::new(),
            happened_at: now(),
            count,
            started: ago(age),
            written_at: now(),
            written_count: 1,
            lasts: false,
        };
        assert_eq!(series(0, 2).next_write(), Some(now()));
        assert_eq!(series(90, 2).next_write(), Some(ago(-90)));
        assert_eq!(series(9000, 2).next_write(), Some(ago(-1800)));
        assert_eq!(series(90, 1).next_write(), None);
        assert_eq!(
            Series {
                lasts: true,
                ..series(90, 1)
            }
            .next_write(),
            Some(ago(-1800))
        );
    }
}
