//! What a workload's other pods tell of its revisions.

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};

use super::ChangeInputs;
use crate::{
    api::{FieldChange, RolloutChange},
    cache::PodRecord,
    model::{Pod, PodImages, Revision, after, revision_mark, workload::Origin},
};

/// A replica of the failing revision proves it sound once it has been Ready for this long.
const PROVEN: SignedDuration = SignedDuration::from_mins(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Health {
    Well,
    /// None of its pods is well.
    Failing(Timestamp),
    Unknown,
}

struct Sibling<'a> {
    name: &'a str,
    record: &'a PodRecord,
    /// `None` for a pod that is in no trouble.
    detail: Option<Arc<Pod>>,
}

impl Sibling<'_> {
    fn mark(&self) -> Option<&str> {
        revision_mark(&self.record.origin, &self.record.labels)
    }

    fn has_crashed(&self) -> bool {
        (self.detail.as_ref()).is_some_and(|it| it.terminations().next().is_some())
    }

    /// At `time`, and for long enough that it isn't just between two crashes.
    fn is_well(&self, time: Option<Timestamp>, is_new: bool) -> bool {
        let is_proven = (self.record.ready_since().zip(time))
            .is_none_or(|(since, time)| after(since, PROVEN) <= time);
        self.record.is_ready && (is_proven || !is_new && !self.has_crashed())
    }
}

pub struct Siblings<'a> {
    inputs: &'a ChangeInputs<'a>,
    pods: Vec<Sibling<'a>>,
}

impl<'a> Siblings<'a> {
    pub fn of(inputs: &'a ChangeInputs<'a>) -> Self {
        let (pods, namespace) = (&inputs.cache.pods, inputs.namespace);
        let guess = inputs.pod.map(|pod| Origin::of(pod).guess);
        let all = pods.records.in_namespace(namespace);
        let own =
            all.filter(|(_, it)| it.origin.guess == *guess.as_ref().unwrap_or(inputs.workload));
        let mut pods = Vec::from_iter(own.map(|(name, record)| {
            let tracked = pods.key(namespace, name).and_then(|key| pods.tracked(&key));
            let detail = tracked.map(|it| Arc::clone(it.alive()));
            Sibling {
                name,
                record,
                detail,
            }
        }));
        pods.sort_by_key(|it| it.name);
        Self { inputs, pods }
    }

    pub fn own_mark(&self) -> Option<&str> {
        let name = self.inputs.pod?.name();
        self.pods.iter().find(|it| it.name == name)?.mark()
    }

    fn of_revision(&self, revision: &Revision) -> impl Iterator<Item = &Sibling<'a>> {
        (self.pods.iter()).filter(|it| it.mark().is_some_and(|mark| revision.is_marked(mark)))
    }

    fn well(&self) -> impl Iterator<Item = &Sibling<'a>> {
        let (finding, own) = (self.inputs.finding, self.own_mark());
        let crash = self
            .inputs
            .pod
            .and_then(|it| it.termination_of(finding)?.time());
        let is_other = |it: &&Sibling<'_>| Some(it.name) != self.inputs.pod.map(Pod::name);
        let others = self.pods.iter().filter(is_other);
        others.filter(move |it| it.is_well(crash.or(finding.since), it.mark() == own))
    }

    pub fn health(&self, revision: &Revision) -> Health {
        if self
            .well()
            .any(|it| it.mark().is_some_and(|mark| revision.is_marked(mark)))
        {
            return Health::Well;
        }
        let details = self
            .of_revision(revision)
            .filter_map(|it| it.detail.as_deref());
        let since = details.filter_map(Pod::unwell_since).min();
        since.map_or(Health::Unknown, Health::Failing)
    }

    pub fn first_created(&self, revision: &Revision) -> Option<Timestamp> {
        let times = self.of_revision(revision).filter_map(|it| {
            it.detail
                .as_deref()
                .map_or(it.record.ready_since(), Pod::created)
        });
        times.min()
    }

    pub fn unready_pods(&self, revision: &Revision) -> Vec<&'a str> {
        let pods = self.of_revision(revision);
        let unready = pods.filter(|it| !it.record.is_ready || it.has_crashed());
        unready.map(|it| it.name).collect()
    }

    /// Where the revisions can't be seen: the image that the pods which are well still run.
    pub fn other_image(&self) -> Option<String> {
        let (pod, container) = (self.inputs.pod?, self.inputs.finding.container.as_deref()?);
        let own = PodImages::of(pod);
        let older = self
            .well()
            .filter(|it| it.record.ready_since() <= pod.created());
        let mut images = older.filter_map(|it| it.record.images.get(container));
        let other = images.find(|it| Some(&it.image) != own.get(container).map(|it| &it.image))?;
        Some(other.image.to_string())
    }

    /// If all the pods that are well pulled the same tag earlier, and got another image.
    pub fn moved_tag(&self, note: &str) -> Option<RolloutChange> {
        let finding = self.inputs.finding;
        let container = finding
            .container
            .as_deref()
            .filter(|_| super::rank::is_the_programs(finding))?;
        let images = PodImages::of(self.inputs.pod?);
        let own = images.get(container)?;
        let alike = self.well().filter_map(|it| it.record.images.get(container));
        let mut digests =
            (alike.filter(|it| it.image == own.image)).filter_map(|it| it.digest.as_ref());
        let (worked, now) = (digests.next()?, own.digest.as_ref()?);
        (worked != now && digests.all(|it| it != now)).then(|| RolloutChange {
            fields: vec![FieldChange {
                path: format!("containers[{container}].imageID"),
                from: Some(worked.to_string()),
                to: Some(now.to_string()),
            }],
            note: Some(note.to_owned()),
            ..RolloutChange::default()
        })
    }
}
