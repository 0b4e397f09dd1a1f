//! Events, one series for each finding.
//!
//! An Event's name is a hash of what it is about, so a restarted operator finds its series again.
//! kube's `Recorder` would start a new one, and send every repeat.

use std::collections::BTreeMap;

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::{
    api::{
        core::v1::ObjectReference,
        events::v1::{Event, EventSeries},
    },
    apimachinery::pkg::apis::meta::v1::MicroTime,
};
use kube::{
    Api, Client,
    api::{DeleteParams, ListParams, ObjectMeta, Patch, PostParams},
};
use serde_json::json;

use super::{is_conflict, name_prefix, patch_params, send};
use crate::{
    api::{CONTROLLER, Finding, Symptom, annotations::WRITER},
    diagnose::stored,
    logs,
    model::after,
    source::retry::retrying,
};

/// The revision of the redaction that an Event's log text went through, or [`NO_LOG_TEXT`].
const REDACTION_LABEL: &str = "crashlens.dev/redaction";
const NO_LOG_TEXT: &str = "none";
const MAX_NOTE_BYTES: usize = 1024;
/// The API server's default `--event-ttl`.
const LIFETIME: SignedDuration = SignedDuration::from_hours(1);
const REFRESH: SignedDuration = SignedDuration::from_mins(30);
/// A program that fails differently each time gets this many Events in their lifetime.
const MAX_SERIES_PER_OBJECT: usize = 10;

pub struct Sender {
    pub client: Client,
    /// The operator's pod.
    pub instance: String,
    /// What all its replicas put on their writes.
    pub install: String,
}

/// Something to say about an object.
pub struct EventToEmit {
    identity: String,
    is_warning: bool,
    reason: String,
    note: String,
    /// The latest occurrence. A new value is a repeat.
    happened_at: Timestamp,
    /// A state that lasts, and so must outlive the Event's expiry.
    lasts: bool,
    pub redaction: Option<String>,
    /// Whether an earlier operator is known to have reported it.
    pub was_reported: bool,
}

impl EventToEmit {
    pub fn of(finding: &Finding, happened_at: Timestamp) -> Self {
        let container = finding.container.as_deref().unwrap_or_default();
        let about = if container.is_empty() {
            String::new()
        } else {
            format!("{container}: ")
        };
        let link = finding
            .runbook
            .as_ref()
            .map(|link| format!(" Runbook: {link}"));
        let link = link.unwrap_or_default();
        let text = format!(
            "{about}{}. {}",
            finding.summary.trim_end_matches('.'),
            finding.advice
        );
        Self {
            identity: format!("{container}/{}/{}", finding.reason, finding.fingerprint),
            is_warning: finding.symptom != Some(Symptom::Waiting),
            reason: finding.reason.to_string(),
            note: logs::cut(text.trim_end(), MAX_NOTE_BYTES.saturating_sub(link.len())) + &link,
            happened_at,
            lasts: matches!(finding.symptom, Some(Symptom::Pending | Symptom::Waiting)),
            redaction: None,
            was_reported: false,
        }
    }

    pub fn recovered(now: Timestamp) -> Self {
        Self {
            identity: "Recovered".to_owned(),
            is_warning: false,
            reason: "Recovered".to_owned(),
            note: "The pod is no longer crashing or stuck.".to_owned(),
            happened_at: now,
            lasts: false,
            redaction: None,
            was_reported: false,
        }
    }
}

/// The series of one object.
#[derive(Debug, Default)]
pub struct EventLog {
    series: Vec<Series>,
}

#[derive(Debug)]
struct Series {
    name: String,
    happened_at: Timestamp,
    count: i32,
    started: Timestamp,
    written_at: Timestamp,
    written_count: i32,
}

impl Series {
    /// Repeats are sent ever more rarely: a series waits for as long as it has existed.
    fn next_write(&self, lasts: bool) -> Option<Timestamp> {
        let wait = match self.count > self.written_count {
            true => self.written_at.duration_since(self.started).min(REFRESH),
            false if lasts => REFRESH,
            false => return None,
        };
        Some(after(self.written_at, wait))
    }
}

impl EventLog {
    /// Brings the notice's series up to date. Returns when to call again.
    pub async fn emit(
        &mut self,
        sender: &Sender,
        subject: &ObjectReference,
        notice: &EventToEmit,
        now: Timestamp,
    ) -> kube::Result<Option<Timestamp>> {
        let name = event_name(subject, notice);
        let namespace = subject.namespace.as_deref().unwrap_or_default();
        let events = Api::<Event>::namespaced(sender.client.clone(), namespace);
        let create = || {
            let event = sender.event(name.clone(), subject, notice, now);
            let events = events.clone();
            async move { send(events.create(&PostParams::default(), &event)).await }
        };

        if !self.series.iter().any(|series| series.name == name) {
            if self.series.len() >= MAX_SERIES_PER_OBJECT {
                self.series
                    .retain(|series| now < after(series.written_at, LIFETIME));
            }
            if self.series.len() >= MAX_SERIES_PER_OBJECT {
                return Ok(None);
            }
            let mut existing = match notice.was_reported {
                true => send(events.get(&name)).await?,
                false => None,
            };
            let has_expired =
                notice.was_reported && !notice.lasts && after(notice.happened_at, LIFETIME) < now;
            if existing.is_none() && !has_expired {
                match create().await {
                    Err(error) if is_conflict(&error) => existing = send(events.get(&name)).await?,
                    created => drop(created?),
                }
            }
            self.series.reserve_exact(1);
            self.series.push(adopt(name.clone(), existing, notice, now));
        }
        let Some(series) = self.series.iter_mut().find(|series| series.name == name) else {
            return Ok(None);
        };

        if notice.happened_at > series.happened_at {
            series.happened_at = notice.happened_at;
            series.count = series.count.saturating_add(1);
        }
        if series
            .next_write(notice.lasts)
            .is_some_and(|due| due <= now)
        {
            let count = series.count.max(series.written_count.saturating_add(1));
            let update = EventSeries {
                count,
                last_observed_time: MicroTime(now),
            };
            let patch = Patch::Merge(json!({"series": update}));
            if send(events.patch(&name, &patch_params(), &patch))
                .await?
                .is_some()
            {
                (series.count, series.written_count, series.written_at) = (count, count, now);
            } else {
                create().await?;
                *series = adopt(name.clone(), None, notice, now);
            }
        }
        Ok(series.next_write(notice.lasts))
    }
}

/// The series that an Event in the cluster stands for; with `None`, one that starts now.
fn adopt(name: String, existing: Option<Event>, notice: &EventToEmit, now: Timestamp) -> Series {
    let (first, series) = existing
        .map(|event| (event.event_time, event.series))
        .unzip();
    let started = first.flatten().map(|time| time.0);
    let series = series.flatten();
    let count = series.as_ref().map_or(1, |series| series.count);
    let written_at = series.map(|series| series.last_observed_time.0).or(started);
    Series {
        name,
        happened_at: written_at.map_or(notice.happened_at, |at| at.min(notice.happened_at)),
        count,
        started: started.unwrap_or(now),
        written_at: written_at.unwrap_or(now),
        written_count: count,
    }
}

fn event_name(subject: &ObjectReference, notice: &EventToEmit) -> String {
    let uid = subject.uid.as_deref().unwrap_or_default();
    let object = name_prefix(subject.name.as_deref().unwrap_or_default(), 200);
    format!("{object}.{}", logs::fingerprint(&[uid, &notice.identity]))
}

impl Sender {
    fn event(
        &self,
        name: String,
        about: &ObjectReference,
        notice: &EventToEmit,
        now: Timestamp,
    ) -> Event {
        let revision = notice.redaction.as_deref().unwrap_or(NO_LOG_TEXT);
        Event {
            metadata: ObjectMeta {
                name: Some(name),
                labels: Some(BTreeMap::from([(REDACTION_LABEL.into(), revision.into())])),
                annotations: Some([(WRITER.to_owned(), self.install.clone())].into()),
                ..ObjectMeta::default()
            },
            regarding: Some(about.clone()),
            event_time: Some(MicroTime(now)),
            type_: Some(
                if notice.is_warning {
                    "Warning"
                } else {
                    "Normal"
                }
                .to_owned(),
            ),
            action: Some("Diagnose".to_owned()),
            reason: Some(notice.reason.clone()),
            note: Some(notice.note.clone()),
            reporting_controller: Some(CONTROLLER.to_owned()),
            reporting_instance: Some(self.instance.clone()),
            ..Event::default()
        }
    }

    /// Deletes each Event that may hold log text and `must_go`, given its pod's namespace and name,
    /// its redaction, note and writer. A note can't be edited. `on_deleted` gets the pod.
    pub async fn scrub(
        &self,
        namespace: Option<&str>,
        must_go: impl Fn(&str, &str, &str, &str, Option<&str>) -> bool,
        on_deleted: impl Fn(&str, &str),
    ) -> kube::Result<()> {
        let reader = retrying(&self.client, drop);
        let listed = match namespace {
            Some(namespace) => Api::<Event>::namespaced(reader, namespace),
            None => Api::all(reader),
        };
        let mut params = ListParams::default()
            .fields(&format!("reportingController={CONTROLLER}"))
            .labels(&format!("{REDACTION_LABEL}!={NO_LOG_TEXT}"))
            .limit(200);
        while let Some(page) = send(listed.list(&params)).await? {
            for event in page.items {
                let ObjectMeta {
                    name,
                    namespace,
                    labels,
                    annotations,
                    ..
                } = event.metadata;
                let (name, namespace) = (name.unwrap_or_default(), namespace.unwrap_or_default());
                let redaction = labels.and_then(|mut labels| labels.remove(REDACTION_LABEL));
                let pod = event
                    .regarding
                    .and_then(|subject| subject.name)
                    .unwrap_or_default();
                let note = event.note.unwrap_or_default();
                let writer = annotations.and_then(|mut all| all.remove(WRITER));
                let must_go =
                    |revision| must_go(&namespace, &pod, revision, &note, writer.as_deref());
                let reason = event.reason.as_deref().unwrap_or("Recovered");
                let is_due = match &redaction {
                    Some(revision) => must_go(revision),
                    None => {
                        reason != "Recovered"
                            && stored::may_quote_a_program(&reason.into(), &note)
                            && must_go("")
                    }
                };
                if is_due {
                    let events = Api::<Event>::namespaced(self.client.clone(), &namespace);
                    send(events.delete(&name, &DeleteParams::default())).await?;
                    on_deleted(&namespace, &pod);
                }
            }
            params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if params.continue_token.is_none() {
                break;
            }
        }
        Ok(())
    }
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
        let note = EventToEmit::of(&finding, now()).note;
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
        let name = event_name(&subject, &EventToEmit::recovered(now()));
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
        };
        assert_eq!(series(0, 2).next_write(false), Some(now()));
        assert_eq!(series(90, 2).next_write(false), Some(ago(-90)));
        assert_eq!(series(9000, 2).next_write(false), Some(ago(-1800)));
        assert_eq!(series(90, 1).next_write(false), None);
        assert_eq!(series(90, 1).next_write(true), Some(ago(-1800)));
    }
}
