//! An object that creates pods: a Deployment, a Job and the like.

use std::{borrow::Cow, collections::BTreeMap, marker::PhantomData};

use jiff::{SignedDuration, Timestamp};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::Resource;
use serde::{Deserialize, de::IgnoredAny};

use super::{Condition, Manager, Rollouts, slim_meta, time};
use crate::api::Labels;

/// A controller that is served as a `K`.
#[derive(Clone, Debug, Deserialize)]
#[serde(transparent)]
pub struct ControllerOf<K> {
    pub controller: Controller,
    #[serde(skip)]
    kind: PhantomData<K>,
}

impl<K: Resource<DynamicType = ()>> Resource for ControllerOf<K> {
    type DynamicType = ();
    type Scope = K::Scope;

    fn kind((): &()) -> Cow<'_, str> {
        K::kind(&())
    }

    fn group((): &()) -> Cow<'_, str> {
        K::group(&())
    }

    fn version((): &()) -> Cow<'_, str> {
        K::version(&())
    }

    fn plural((): &()) -> Cow<'_, str> {
        K::plural(&())
    }

    fn meta(&self) -> &ObjectMeta {
        &self.controller.metadata
    }

    fn meta_mut(&mut self) -> &mut ObjectMeta {
        &mut self.controller.metadata
    }
}

/// The fields of all kinds; each has only some.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Controller {
    #[serde(deserialize_with = "slim_meta")]
    pub metadata: ObjectMeta,
    spec: Spec,
    /// The API server always serves one, but a dump may have lost it.
    status: Option<Status>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Spec {
    replicas: Option<u32>,
    #[serde(alias = "paused")]
    suspend: bool,
    template: Template,
    selector: serde_json::Value,
    update_strategy: UpdateStrategy,
    pod_management_policy: String,
    parallelism: Option<u32>,
    completions: Option<u32>,
    backoff_limit: Option<u32>,
    active_deadline_seconds: Option<i64>,
    ttl_seconds_after_finished: Option<u32>,
    managed_by: Option<String>,
    schedule: String,
    time_zone: Option<String>,
    concurrency_policy: String,
    starting_deadline_seconds: Option<i64>,
    job_template: Option<Box<JobTemplate>>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct UpdateStrategy {
    #[serde(rename = "type")]
    kind: String,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct JobTemplate {
    spec: Spec,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Template {
    #[serde(deserialize_with = "slim_meta")]
    metadata: ObjectMeta,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Status {
    observed_generation: Option<i64>,
    #[serde(alias = "currentNumberScheduled")]
    replicas: u32,
    #[serde(alias = "numberReady")]
    ready_replicas: u32,
    available_replicas: Option<u32>,
    updated_replicas: u32,
    desired_number_scheduled: Option<u32>,
    conditions: Vec<Condition>,
    active: Option<Active>,
    succeeded: u32,
    failed: u32,
    #[serde(alias = "lastScheduleTime", deserialize_with = "time")]
    start_time: Option<Timestamp>,
    #[serde(alias = "lastSuccessfulTime", deserialize_with = "time")]
    completion_time: Option<Timestamp>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
enum Active {
    Pods(u32),
    Jobs(Vec<IgnoredAny>),
}

/// What a diagnosis reads of a controller.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct ControllerFacts {
    pub created: Option<Timestamp>,
    pub generation: Option<i64>,
    /// Whether its counts mean something, and were not trimmed from a dump.
    pub has_status: bool,
    /// Whether its controller has yet to look at its spec.
    pub is_unobserved: bool,
    /// Paused, suspended, or run by another controller than Kubernetes' own.
    pub is_held: bool,
    /// Whether each pod waits for the one before.
    pub is_ordered: bool,
    /// How many pods it should have just now.
    pub wanted: Option<u32>,
    /// Its pods; of a Job the active ones, and of a CronJob its active Jobs.
    pub existing: u32,
    pub available: u32,
    pub updated: u32,
    /// Of a Job's pods.
    pub succeeded: u32,
    pub failed: u32,
    /// When a Job started or was resumed, or a CronJob's last run was due.
    pub started: Option<Timestamp>,
    pub last_transition: Option<Timestamp>,
    /// Only ReplicaSets and Deployments record a refusal; the rest tell of it in Events.
    pub refusal: Option<Box<Condition>>,
    /// A Job's failure, or a Deployment's to make progress.
    pub failure: Option<Box<Condition>>,
    pub active_deadline_seconds: Option<i64>,
    pub cron: Option<Box<CronFacts>>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CronFacts {
    pub schedule: String,
    pub time_zone: Option<String>,
    pub forbids_overlap: bool,
    pub starting_deadline_seconds: Option<i64>,
    /// Whether a run may succeed on a retry, and be deleted before the CronJob has noted that.
    pub may_miss_a_success: bool,
}

/// That of a Job, or a CronJob's latest.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Success {
    pub at: Option<Timestamp>,
    pub took: Option<SignedDuration>,
}

impl Controller {
    pub fn pod_labels(&self) -> Labels {
        let job = self.spec.job_template.as_ref();
        let template = &job.map_or(&self.spec, |job| &job.spec).template;
        let labels = template.metadata.labels.as_ref();
        labels.map(Labels::from).unwrap_or_default()
    }

    /// Its `matchLabels`, which all of its pods and revisions have.
    pub fn selector(&self) -> Labels {
        let labels = BTreeMap::deserialize(&self.spec.selector["matchLabels"]);
        Labels::from(&labels.unwrap_or_default())
    }

    /// `None` for one that was never edited.
    pub fn rollouts(&self) -> Option<Rollouts> {
        let annotations = self.metadata.annotations.as_ref();
        let revision = annotations.and_then(|it| it.get("deployment.kubernetes.io/revision"));
        (self.metadata.generation != Some(1)).then(|| Rollouts {
            has_rolled_out: revision.is_some_and(|it| it != "1"),
            selector: self.selector(),
            is_on_delete: self.spec.update_strategy.kind == "OnDelete",
            manager: Manager::of(&self.metadata),
        })
    }

    pub fn desired(&self) -> Option<u32> {
        let of_nodes = || self.status.as_ref()?.desired_number_scheduled;
        self.spec.replicas.or_else(of_nodes)
    }

    pub fn success(&self, kind: &str) -> Option<Success> {
        let status = self.status.as_ref()?;
        let complete = status.holds(&["Complete", "SuccessCriteriaMet"]);
        let at = status.completion_time;
        let at = at.or(complete.and_then(|it| it.last_transition_time));
        let run = at.zip(status.start_time).filter(|_| kind == "Job");
        let took = run.map(|(end, start)| end.duration_since(start));
        let has_failed = status.holds(&["Failed"]).is_some();
        ((complete.is_some() || at.is_some()) && !has_failed).then_some(Success { at, took })
    }

    /// `None` for one that is surely well.
    pub fn facts(&self, kind: &str) -> Option<ControllerFacts> {
        let (meta, spec, unknown) = (&self.metadata, &self.spec, Status::default());
        let status = self.status.as_ref().unwrap_or(&unknown);
        let has_succeeded = kind == "Job" && self.success(kind).is_some();
        if has_succeeded || meta.deletion_timestamp.is_some() {
            return None;
        }
        let stalled = |reason: &str| {
            let mut conditions = status.conditions.iter();
            conditions.find(|it| it.kind == "Progressing" && it.reason == reason)
        };
        let refusal = status.holds(&["ReplicaFailure"]);
        let refusal = refusal.filter(|it| it.reason == "FailedCreate");
        let refusal = refusal.or(stalled("ReplicaSetCreateError"));
        let failure = status.holds(&["Failed", "FailureTarget"]);
        let failure = failure.or(stalled("ProgressDeadlineExceeded"));
        let wanted = match kind {
            "Job" if failure.is_some() || spec.suspend => Some(0),
            "Job" => Some(spec.parallelism.unwrap_or(1).min(match spec.completions {
                Some(completions) => completions.saturating_sub(status.succeeded),
                // A work queue is empty once any of its pods has succeeded.
                None if status.succeeded > 0 => 0,
                None => u32::MAX,
            })),
            _ => self.desired(),
        };
        let existing = match &status.active {
            Some(Active::Pods(pods)) => *pods,
            Some(Active::Jobs(jobs)) => jobs.len().try_into().unwrap_or(u32::MAX),
            None => (status.replicas.max(status.ready_replicas))
                .max(status.available_replicas.unwrap_or(0)),
        };
        let is_well = match wanted {
            Some(0) if kind != "Job" => true,
            Some(wanted) => existing >= wanted && refusal.or(failure).is_none(),
            None => false,
        };
        let is_foreign = |manager: &String| manager != "kubernetes.io/job-controller";
        let transitions = status.conditions.iter().map(|it| it.last_transition_time);
        (!is_well).then(|| ControllerFacts {
            created: meta.creation_timestamp.as_ref().map(|time| time.0),
            generation: meta.generation,
            has_status: self.status.is_some()
                && (existing > 0 || status.holds(&["Available"]).is_none()),
            is_unobserved: kind != "Job" && status.observed_generation < meta.generation,
            is_held: spec.suspend || spec.managed_by.as_ref().is_some_and(is_foreign),
            is_ordered: kind == "StatefulSet" && spec.pod_management_policy != "Parallel",
            wanted,
            existing,
            available: status.available_replicas.unwrap_or(status.ready_replicas),
            updated: status.updated_replicas,
            succeeded: status.succeeded,
            failed: status.failed,
            started: status.start_time,
            last_transition: transitions.max().flatten(),
            refusal: refusal.cloned().map(Box::new),
            failure: failure.cloned().map(Box::new),
            active_deadline_seconds: spec.active_deadline_seconds,
            cron: (kind == "CronJob").then(|| Box::new(spec.cron())),
        })
    }
}

impl Spec {
    fn cron(&self) -> CronFacts {
        CronFacts {
            schedule: self.schedule.clone(),
            time_zone: self.time_zone.clone(),
            forbids_overlap: self.concurrency_policy == "Forbid",
            starting_deadline_seconds: self.starting_deadline_seconds,
            may_miss_a_success: self.job_template.as_ref().is_some_and(|job| {
                job.spec.ttl_seconds_after_finished == Some(0) && job.spec.backoff_limit != Some(0)
            }),
        }
    }
}

impl Status {
    fn holds(&self, kinds: &[&str]) -> Option<&Condition> {
        let mut conditions = self.conditions.iter();
        conditions.find(|it| kinds.contains(&&*it.kind) && it.status == "True")
    }
}
