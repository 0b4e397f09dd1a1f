//! The change that brought a fault. It rests on the revisions and the pods as they are now, and on
//! no memory.

mod diff;
mod rank;
mod siblings;
mod undo;

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use siblings::{Health, Siblings};

use crate::{
    api::{FieldChange, Finding, Reason, RolloutChange, Workload},
    cache::Cache,
    findings::counting::ReportSubject,
    model::{Pod, Revision, after, earliest},
};

const MAX_FIELDS: usize = 5;
/// A fault that appears later than this is no longer put down to a rollout.
const NEW_FOR: SignedDuration = SignedDuration::from_hours(24);
/// Without a field that fits the cause, the pod must have been part of the rollout,
const ROLLOUT: SignedDuration = SignedDuration::from_hours(1);
/// and have failed this soon.
const PROMPTLY: SignedDuration = SignedDuration::from_mins(15);

const ONLY_A_CHECKSUM: &str = "Only a checksum of its configuration changed: the cause is likely in a ConfigMap or Secret, which kubectl rollout undo doesn't restore.";
const TAG_MOVED: &str = "The tag now points at another image than the one that its Ready pods run.";

pub struct ChangeInputs<'a> {
    pub cache: &'a Cache,
    pub namespace: &'a str,
    pub workload: &'a Workload,
    /// `None` for a finding of the workload itself, which is about its newest revision.
    pub pod: Option<&'a Pod>,
    pub finding: &'a Finding,
}

#[derive(Clone, Debug, Default)]
pub struct Regression {
    change: Option<Arc<RolloutChange>>,
    /// What the container ran until less than a day before the fault, whatever its cause.
    pub previous_image: Option<String>,
}

impl Regression {
    pub fn add_to(&self, finding: &mut Finding) {
        finding.change.clone_from(&self.change);
        let Some(change) = self.change.as_ref().filter(|it| it.is_specific) else {
            return;
        };
        let limit = (change.fields.first()).filter(|it| it.path.ends_with("limits.memory"));
        if let Some(FieldChange {
            from: Some(limit), ..
        }) = limit
            && finding.reason == Reason::OOMKilled
        {
            let advice = format!("The last limit that worked was {limit}. ");
            if !finding.advice.contains(&advice) {
                finding.advice.insert_str(0, &advice);
            }
        }
    }
}

impl ChangeInputs<'_> {
    fn onset(&self) -> Option<Timestamp> {
        self.pod.map_or(self.finding.since, |pod| {
            pod.onset(self.finding, self.finding.since)
        })
    }

    /// Whether the revisions are worth a request. No pod is older than its revision.
    pub fn may_be_new(&self) -> bool {
        let times = self.onset().zip(self.pod.and_then(Pod::created));
        rank::can_follow_a_rollout(self.finding)
            && times.is_none_or(|(onset, created)| onset <= after(created, NEW_FOR))
    }

    /// When any replica first crashed this way, as far as a report tells.
    fn first_reported(&self) -> Option<Timestamp> {
        let subject = ReportSubject {
            workload: self.workload.clone(),
            container: self.finding.container.clone(),
        };
        let name = subject.report_name(self.finding);
        self.cache
            .reports
            .digests
            .get(self.namespace, &name)?
            .first_seen
    }
}

pub fn regression(inputs: &ChangeInputs<'_>, revisions: &[Revision]) -> Regression {
    if !inputs.may_be_new() {
        return Regression::default();
    }
    let siblings = Siblings::of(inputs);
    let mut history = Vec::from_iter(revisions);
    history.sort_by_key(|it| std::cmp::Reverse((it.number, it.created, &it.name)));
    let own = match (inputs.pod, siblings.own_mark()) {
        (None, _) => Some(0),
        (_, mark) => history
            .iter()
            .position(|it| mark.is_some_and(|mark| it.is_marked(mark))),
    };
    let search = Search {
        history: own.and_then(|own| history.get(own..)).unwrap_or_default(),
        siblings: &siblings,
        inputs,
    };
    let change = search.rollout().or_else(|| siblings.moved_tag(TAG_MOVED));
    Regression {
        change: change.map(Arc::new),
        previous_image: match search.history {
            [] => siblings.other_image(),
            _ => search.previous_image(),
        },
    }
}

struct Search<'a> {
    inputs: &'a ChangeInputs<'a>,
    siblings: &'a Siblings<'a>,
    /// The failing revision, and then the earlier ones.
    history: &'a [&'a Revision],
}

impl Search<'_> {
    /// When the revision at this position was rolled out, and whether that is sure. A rollback gives
    /// an old object a new number.
    fn rolled_out(&self, position: usize) -> Option<(Timestamp, bool)> {
        let (revision, earlier) = (self.history.get(position)?, self.history.get(position + 1));
        let earlier = earlier.and_then(|it| it.created);
        if !revision.is_renumbered && revision.created >= earlier {
            return Some((revision.created?, true));
        }
        let at = earliest([self.siblings.first_created(revision), revision.touched])?;
        let is_sure =
            revision.touched.is_some() || earlier.is_some_and(|it| at < after(it, NEW_FOR));
        Some((at, is_sure))
    }

    /// Since when the revision at this position is known to have failed.
    fn failing_since(&self, position: usize) -> Option<Timestamp> {
        let revision = self.history.get(position)?;
        if revision.has_succeeded == Some(false) {
            return revision.created;
        }
        let (next, _) = self.rolled_out(position.checked_sub(1)?)?;
        // A report outlasts a rollback, after which the fault is new again.
        let was_rolled_back = self
            .history
            .iter()
            .take(position + 1)
            .any(|it| it.is_renumbered)
            || revision.created > self.history.first()?.created;
        let reported = self
            .inputs
            .first_reported()
            .filter(|at| *at < next && !was_rolled_back);
        match self.siblings.health(revision) {
            Health::Failing(since) => earliest([Some(since), reported]),
            Health::Well => None,
            Health::Unknown => reported,
        }
    }

    /// The position of the last revision that worked.
    fn base(&self) -> Option<usize> {
        for position in 1..self.history.len() {
            let Some(since) = self.failing_since(position) else {
                return Some(position);
            };
            // One that broke only later was not broken by its template, and nor is this one.
            let broke_at_once = since <= after(self.rolled_out(position)?.0, PROMPTLY)
                && since >= after(self.rolled_out(position)?.0, -PROMPTLY);
            let before = self.history.get(position + 1)?;
            if !broke_at_once || diff::between(before, self.history[position]).is_empty() {
                return None;
            }
        }
        None
    }

    fn rollout(&self) -> Option<RolloutChange> {
        let ChangeInputs { finding, pod, .. } = *self.inputs;
        let (own, base) = (*self.history.first()?, *self.history.get(self.base()?)?);
        let (at, is_dated) = self.rolled_out(0)?;
        let ranked = rank::ranked(diff::between(base, own), finding)?;
        let onset = self.inputs.onset().unwrap_or(at);
        let created = pod.and_then(Pod::created).unwrap_or(onset);

        let runs_well = self.siblings.health(own) == Health::Well;
        let base_is_well =
            base.has_succeeded == Some(true) || self.siblings.health(base) == Health::Well;
        let is_prompt =
            is_dated && created <= after(at, ROLLOUT) && onset <= after(created, PROMPTLY);
        let fits = match ranked.is_specific {
            true => base_is_well || onset <= after(at, NEW_FOR),
            false => !runs_well && (is_prompt || base_is_well && onset <= after(created, PROMPTLY)),
        };
        if !fits || onset < after(at, -PROMPTLY) {
            return None;
        }
        let mut change = RolloutChange {
            revision: Some(own.title()),
            previous_revision: Some(base.title()),
            at: Some(at),
            fields: ranked.fields.into_iter().take(MAX_FIELDS).collect(),
            note: ranked
                .is_only_a_checksum
                .then(|| ONLY_A_CHECKSUM.to_owned()),
            is_specific: ranked.is_specific,
            ..RolloutChange::default()
        };
        let stuck = self.siblings.unready_pods(own);
        undo::add(&mut change, self.inputs, &stuck, ranked.is_only_a_checksum);
        Some(change)
    }

    fn previous_image(&self) -> Option<String> {
        let container = self.inputs.finding.container.as_deref()?;
        let mut images = self.history.iter().map(|it| diff::image(it, container));
        let own = images.next()??;
        let (later, image) = images
            .enumerate()
            .find(|(_, it)| it.as_ref() != Some(&own))?;
        image.filter(|_| {
            let times = self.inputs.onset().zip(self.rolled_out(later));
            times.is_some_and(|(onset, (at, _))| onset < after(at, NEW_FOR))
        })
    }
}
