//! How far a rollout has come, and which pods are its new revision's.
//!
//! "Rolled out" is what `kubectl rollout status` means by it: see the three `Status` methods of
//! <https://github.com/kubernetes/kubectl/blob/a2792a62c5/pkg/polymorphichelpers/rollout_status.go>.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, OwnerReference};

use crate::{
    cache::ObjectKey,
    diagnose::pending::words::count,
    model::{Pod, RolloutProgress},
};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum Status {
    #[default]
    Missing,
    /// With what it waits for.
    Rolling(String),
    /// A Deployment that is past its own `progressDeadlineSeconds`.
    Stalled,
    RolledOut,
    /// A Job or a pod that has ended well.
    Complete,
    Failed(String),
}

/// One workload at one moment.
pub struct Observed<'a> {
    pub key: ObjectKey,
    pub status: Status,
    /// The object's UID and its template's digest.
    pub revision: (Option<&'a str>, u64),
    /// Those of the new revision that aren't being stopped. No others are judged.
    pub new_pods: Vec<&'a Pod>,
    pub other_pods: Vec<&'a Pod>,
    /// Whether its controller owes the new revision a pod.
    pub lacks_pods: bool,
    /// Whether Ready pods are serving out their `minReadySeconds`.
    pub is_maturing: bool,
    /// Whether each pod is another attempt at the same work, as those of a plain Job are.
    pub retries_with_pods: bool,
}

impl<'a> Observed<'a> {
    pub fn missing(key: ObjectKey) -> Self {
        Self {
            key,
            status: Status::Missing,
            revision: (None, 0),
            new_pods: Vec::new(),
            other_pods: Vec::new(),
            lacks_pods: false,
            is_maturing: false,
            retries_with_pods: false,
        }
    }

    pub fn of_pod(key: ObjectKey, pod: &'a Pod) -> Self {
        Self {
            status: pod_status(pod),
            revision: (Some(pod.uid()), 0),
            new_pods: vec![pod],
            ..Self::missing(key)
        }
    }

    /// `replica_sets` and `pods` may hold those of other workloads too.
    pub fn of_controller(
        key: ObjectKey,
        own: &'a RolloutProgress,
        replica_sets: &[&'a RolloutProgress],
        pods: &[&'a Pod],
    ) -> Self {
        let (kind, spec, status) = (key.kind, &own.spec, &own.status);
        let sets = replica_sets.iter().filter(|it| owns(own, &it.metadata));
        let sets = Vec::from_iter(sets.copied());
        // As the controller finds it (`FindNewReplicaSet`). The revision annotation stays with the
        // old one until the new one is made, which under Recreate takes a while.
        let new_sets = sets.iter().filter(|it| it.spec.template == spec.template);
        let label = |pod: &'a Pod, key| pod.metadata.labels.as_ref()?.get(key);
        let is_new = |pod: &'a Pod| match kind {
            "Job" => true,
            // An evicted pod stays, and is replaced.
            _ if pod.status.is_final() => false,
            "Deployment" => new_sets.clone().any(|set| owns(set, &pod.metadata)),
            "StatefulSet" => {
                own.is_observed()
                    && label(pod, "controller-revision-hash") == Some(&status.update_revision)
            }
            // One of the two signs that the controller accepts (`IsPodUpdated`).
            _ => (own.metadata.annotations.as_ref())
                .and_then(|all| all.get("deprecated.daemonset.template.generation"))
                .is_some_and(|it| label(pod, "pod-template-generation") == Some(it)),
        };
        let (new_pods, other_pods) = (pods.iter().copied())
            .filter(|pod| sets.iter().chain([&own]).any(|it| owns(it, &pod.metadata)))
            .partition(|pod| is_new(pod) && !pod.is_terminating());
        let lacks_pods = match kind {
            "Job" => status.active == 0 && !spec.paused,
            _ if !own.is_observed() && !own.progress_is("ReplicaSetCreateError") => false,
            "Deployment" => match new_sets.clone().next() {
                Some(set) => set.holds("ReplicaFailure").is_some(),
                None => own.progress_is("ReplicaSetCreateError"),
            },
            _ => status.replicas < own.wanted(),
        };
        let status_now = match controller_status(kind, own) {
            // The condition is the last revision's until this one has been started.
            Status::Stalled if new_sets.clone().next().is_none() => {
                Status::Rolling("its new ReplicaSet hasn't been made".to_owned())
            }
            other => other,
        };
        Self {
            status: status_now,
            revision: (own.metadata.uid.as_deref(), spec.template),
            new_pods,
            other_pods,
            lacks_pods,
            is_maturing: status.available_replicas < status.ready_replicas,
            retries_with_pods: kind == "Job"
                && spec.parallelism <= Some(1)
                && spec.completions <= Some(1),
            key,
        }
    }

    pub fn has_ended(&self) -> bool {
        matches!(self.status, Status::Complete | Status::Failed(_))
    }

    pub fn has_unready_pod(&self) -> bool {
        (self.new_pods.iter()).any(|pod| !pod.is_ready() && !pod.status.is_final())
    }

    /// Whether it may yet give up room under a quota by itself.
    pub fn is_moving(&self) -> bool {
        let runs = |pod: &&Pod| !pod.status.is_final();
        self.is_maturing
            || self.has_unready_pod()
            || self.key.kind == "Job" && self.new_pods.iter().any(runs)
            || (self.other_pods.iter()).any(|pod| pod.is_terminating() && runs(pod))
    }
}

pub fn controller_of(metadata: &ObjectMeta) -> Option<&OwnerReference> {
    let mut owners = metadata.owner_references.iter().flatten();
    owners.find(|it| it.controller == Some(true))
}

fn owns(owner: &RolloutProgress, child: &ObjectMeta) -> bool {
    controller_of(child).is_some_and(|it| Some(&it.uid) == owner.metadata.uid.as_ref())
}

pub fn pod_status(pod: &Pod) -> Status {
    match pod.status.phase.as_str() {
        "Succeeded" => Status::Complete,
        "Failed" => Status::Failed("the pod has failed".to_owned()),
        _ if pod.is_terminating() => Status::Rolling("it is being stopped".to_owned()),
        _ if pod.is_ready() => Status::RolledOut,
        "Running" => Status::Rolling("it is running, and not Ready".to_owned()),
        _ => Status::Rolling("it hasn't started".to_owned()),
    }
}

pub fn controller_status(kind: &str, own: &RolloutProgress) -> Status {
    let awaited = match kind {
        "Job" => return job_status(own),
        _ if own.metadata.deletion_timestamp.is_some() => return Status::Missing,
        _ if !own.is_observed() => Some("its controller hasn't seen the latest spec".to_owned()),
        "Deployment" if own.progress_is("ProgressDeadlineExceeded") => return Status::Stalled,
        _ => awaited(kind, own),
    };
    match awaited {
        Some(what) if own.spec.paused => Status::Rolling(format!("it is paused; {what}")),
        Some(what) => Status::Rolling(what),
        None => Status::RolledOut,
    }
}

/// What keeps it from being rolled out.
fn awaited(kind: &str, own: &RolloutProgress) -> Option<String> {
    let (status, strategy, wanted) = (&own.status, &own.spec.update_strategy, own.wanted());
    let short = |have: u32, want: u32, state: &str| {
        (have < want).then(|| format!("{have} of {} {state}", count(want as usize, "pod")))
    };
    let left = |pods: u32| (pods > 0).then(|| format!("{} to go", count(pods as usize, "old pod")));
    let updated = |want| short(status.updated_replicas, want, "updated");
    let available = |want| short(status.available_replicas, want, "available");
    let ready = short(status.ready_replicas, wanted, "Ready");
    match kind {
        // kubectl has no answer for these.
        _ if strategy.kind == "OnDelete" => ready,
        "Deployment" => updated(wanted)
            .or_else(|| left(status.replicas.saturating_sub(status.updated_replicas)))
            .or_else(|| available(status.updated_replicas)),
        "DaemonSet" => updated(wanted).or_else(|| available(wanted)),
        _ => ready.or_else(|| match &strategy.rolling_update {
            _ if wanted == 0 => left(status.updated_replicas),
            Some(rolling) => updated(wanted.saturating_sub(rolling.partition)),
            None => (status.update_revision != status.current_revision)
                .then(|| updated(wanted).unwrap_or_else(|| "its update is ending".to_owned())),
        }),
    }
}

fn job_status(job: &RolloutProgress) -> Status {
    let status = &job.status;
    match job.holds("Failed").or(job.holds("FailureTarget")) {
        // A reason is one word, unless another controller runs the Job.
        Some(it) => Status::Failed(format!("the Job has failed: {}", it.reason.escape_debug())),
        None if job.holds("Complete").is_some() => Status::Complete,
        None if job.metadata.deletion_timestamp.is_some() => Status::Missing,
        None if job.spec.paused => Status::Rolling("it is suspended".to_owned()),
        None => Status::Rolling(format!(
            "{} active, {} succeeded, {} failed",
            count(status.active as usize, "pod"),
            status.succeeded,
            status.failed
        )),
    }
}
