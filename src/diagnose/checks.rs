//! Every kind that is read, and the check of each that can have findings of its own.

use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use k8s_openapi::api::{
    apps::v1::{DaemonSet, Deployment, ReplicaSet, StatefulSet},
    batch::v1::{CronJob, Job},
    core::v1::ReplicationController,
};

use super::{Diagnosis, claim, service, workload};
use crate::{
    api::{Finding, Labels, Workload},
    cache::{Cache, Kind, Name, ObjectKey, ReportSummary},
    findings::FindingStore,
    model::{
        Claim, Class, ControllerOf, Event, LimitRange, Node, Pod, PolicyObject, Service, Volume,
    },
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
    visitor.visit::<ControllerOf<Deployment>>(Some(&workload::CHECK));
    visitor.visit::<ControllerOf<ReplicaSet>>(Some(&workload::CHECK));
    visitor.visit::<ControllerOf<StatefulSet>>(Some(&workload::CHECK));
    visitor.visit::<ControllerOf<DaemonSet>>(Some(&workload::CHECK));
    visitor.visit::<ControllerOf<Job>>(Some(&workload::CHECK));
    visitor.visit::<ControllerOf<CronJob>>(Some(&workload::CHECK));
    visitor.visit::<ControllerOf<ReplicationController>>(Some(&workload::CHECK));
    visitor.visit::<LimitRange>(None);
    visitor.visit::<Service>(Some(&service::CHECK));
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

#[cfg(test)]
mod tests {
    use k8s_openapi::api::policy::v1::PodDisruptionBudget;
    use serde_json::json;

    use super::*;
    use crate::{api::Reason, cache::Change, model::testing::now};

    // All that a new kind needs, besides its line in `each_kind`.
    impl Kind for PodDisruptionBudget {
        const KIND: &'static str = "PodDisruptionBudget";
    }

    static CHECK: Check = Check {
        candidates: |cache, _| {
            let names = PodDisruptionBudget::names(cache);
            names
                .map(|(namespace, name)| Name::new(namespace, name))
                .collect()
        },
        diagnose: |inputs, key| {
            let budgets = inputs.cache.objects::<PodDisruptionBudget>()?;
            let budget = budgets.get(&key.namespace, &key.name)?;
            let finding = Finding::new(Reason::Unknown, "It blocks".into(), "", String::new());
            Some(Checked {
                uid: budget.metadata.uid.clone()?,
                workload: Workload::new(key.kind, &key.name),
                labels: Labels::default(),
                policy: (inputs.policy_for)(&key.namespace, &Labels::default()),
                diagnosis: Diagnosis {
                    findings: vec![finding],
                    ..Diagnosis::default()
                },
            })
        },
        is_watched: true,
        is_explained: true,
    };

    #[test]
    fn a_new_kind_is_cached_checked_and_pruned_with_no_other_code() {
        let (mut checks, mut cache, mut changes) =
            (Vec::<KindCheck>::new(), Cache::default(), Vec::new());
        checks.visit::<PodDisruptionBudget>(Some(&CHECK));
        let budget = json!({"metadata": {"namespace": "shop", "name": "db", "uid": "1"}});
        PodDisruptionBudget::apply(
            serde_json::from_value(budget).unwrap(),
            &mut cache,
            &mut changes,
        );
        let key = checks[0].candidates(&cache).next().unwrap();
        let findings = |cache: &Cache| {
            let inputs = CheckInputs {
                cache,
                findings: &FindingStore::default(),
                policy_for: &|_, _| Arc::default(),
                now: now(),
            };
            (CHECK.diagnose)(&inputs, &key).map(|checked| checked.diagnosis.findings.len())
        };
        assert_eq!(
            (findings(&cache), &*checks[0].api_version),
            (Some(1), "policy/v1")
        );
        cache.end_list::<PodDisruptionBudget>(&|_, _| false, &mut changes);
        assert_eq!(findings(&cache), None);
        assert_eq!(changes, [Change::Object(key.clone()), Change::Object(key)]);
    }
}
