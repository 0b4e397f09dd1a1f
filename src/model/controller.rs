//! An object that creates pods: a Deployment, ReplicaSet, StatefulSet, DaemonSet or Job.

use std::{borrow::Cow, marker::PhantomData};

use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use kube::Resource;
use serde::Deserialize;

use super::{Condition, slim_meta};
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

/// The fields of all five kinds; each has only some.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
pub struct Controller {
    #[serde(deserialize_with = "slim_meta")]
    pub metadata: ObjectMeta,
    spec: Spec,
    status: Status,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default)]
struct Spec {
    replicas: Option<u32>,
    suspend: bool,
    template: Template,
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
    replicas: u32,
    desired_number_scheduled: Option<u32>,
    current_number_scheduled: u32,
    conditions: Vec<Condition>,
}

impl Controller {
    pub fn pod_labels(&self) -> Labels {
        self.spec
            .template
            .metadata
            .labels
            .as_ref()
            .map(Labels::from)
            .unwrap_or_default()
    }

    pub fn desired(&self) -> Option<u32> {
        self.spec.replicas.or(self.status.desired_number_scheduled)
    }

    /// Whether it may have fewer pods than it wants.
    pub fn lacks_pods(&self) -> bool {
        match (self.spec.replicas, self.status.desired_number_scheduled) {
            _ if self.replica_failure().is_some() => true,
            (Some(wanted), _) => self.status.replicas < wanted,
            (None, Some(wanted)) => self.status.current_number_scheduled < wanted,
            (None, None) => {
                let has_ended = ["Complete", "Failed"]
                    .iter()
                    .any(|kind| self.holds(kind).is_some());
                !has_ended && !self.spec.suspend
            }
        }
    }

    /// Only ReplicaSets and Deployments record a refusal; the rest tell of it in Events.
    pub fn replica_failure(&self) -> Option<&Condition> {
        self.holds("ReplicaFailure")
            .filter(|failure| failure.reason == "FailedCreate")
    }

    fn holds(&self, kind: &str) -> Option<&Condition> {
        self.status
            .conditions
            .iter()
            .find(|found| found.kind == kind && found.status == "True")
    }
}
