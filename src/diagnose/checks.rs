//! Every kind that is read, and the check of each that can have findings of its own.

use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use k8s_openapi::api::{
    apps::v1::{DaemonSet, Deployment, ReplicaSet, StatefulSet},
    batch::v1::{CronJob, Job},
    core::v1::ReplicationController,
};

use super::{Diagnosis, claim, creation};
use crate::{
    api::{Finding, Labels, Workload},
    cache::{Cache, Kind, Name, ObjectKey, ReportSummary},
    findings::FindingStore,
    model::{Claim, Class, ControllerOf, Event, Node, Pod, PolicyObject, Volume},
    policy::Policy,
};

/// The one list. Watches, lists, dumps, the operator and `explain` all follow it. Pods have the
/// checks of [`super::diagnose`], which need their logs.
pub fn each_kind(visitor: &mut impl KindVisitor) {
    visitor.visit::<Pod>(None);
    visitor.visit::<PolicyObject>(None);
    visitor.visit::<ReportSummary>(None);
    visitor.visit::<Claim>(Some(&claim::CHECK));
    visitor.visit::<Volume>(None);
    visitor.visit::<Class>(None);
    visitor.visit::<Node>(None);
    visitor.visit::<ControllerOf<Deployment>>(Some(&creation::CHECK));
    visitor.visit::<ControllerOf<ReplicaSet>>(Some(&creation::CHECK));
    visitor.visit::<ControllerOf<StatefulSet>>(Some(&creation::CHECK));
    visitor.visit::<ControllerOf<DaemonSet>>(Some(&creation::CHECK));
    visitor.visit::<ControllerOf<Job>>(Some(&creation::CHECK));
    visitor.visit::<ControllerOf<CronJob>>(Some(&creation::CHECK));
    visitor.visit::<ControllerOf<ReplicationController>>(Some(&creation::CHECK));
    visitor.visit::<Event>(None);
}

pub trait KindVisitor {
    fn visit<K: Kind>(&mut self, check: Option<&'static Check>);
}

pub struct Check {
    /// The objects of a kind that may have a finding.
    pub candidates: fn(&Cache, &str) -> Vec<Name>,
    /// `None` for an object that is gone.
    pub diagnose: fn(&CheckInputs<'_>, &ObjectKey) -> Option<Checked>,
    /// Whether the operator runs it.
    pub is_watched: bool,
    /// Whether `explain` runs it.
    pub is_explained: bool,
}

pub struct CheckInputs<'a> {
    pub cache: &'a Cache,
    /// Those of pods, and the object's own last ones.
    pub findings: &'a FindingStore,
    /// The policy in force for pods with these labels in a namespace.
    pub policy_for: &'a dyn Fn(&str, &Labels) -> Arc<Policy>,
    pub now: Timestamp,
}

impl CheckInputs<'_> {
    pub fn previous(&self, key: &ObjectKey) -> &[Finding] {
        self.findings.of(key)
    }
}

pub struct Checked {
    pub uid: String,
    pub workload: Workload,
    /// The labels of its pods.
    pub labels: Labels,
    pub policy: Arc<Policy>,
    pub diagnosis: Diagnosis,
}

pub struct KindCheck {
    pub kind: &'static str,
    pub api_version: String,
    pub check: &'static Check,
}

impl KindCheck {
    pub fn candidates(&self, cache: &Cache) -> impl Iterator<Item = ObjectKey> {
        let names = (self.check.candidates)(cache, self.kind).into_iter();
        names.map(|it| ObjectKey::new(self.kind, &it.namespace, &it.name))
    }
}

impl KindVisitor for Vec<KindCheck> {
    fn visit<K: Kind>(&mut self, check: Option<&'static Check>) {
        self.extend(check.map(|check| KindCheck {
            kind: K::KIND,
            api_version: K::api_version(&()).into_owned(),
            check,
        }));
    }
}

pub static CHECKS: LazyLock<Vec<KindCheck>> = LazyLock::new(|| {
    let mut checks = Vec::new();
    each_kind(&mut checks);
    checks
});
