//! One version of a workload's pod template, and the tool that rolls such versions out.

use jiff::Timestamp;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::ObjectMeta;
use serde_json::Value;

use super::{slim_meta, workload};
use crate::api::{Labels, Workload};

/// The kinds that hold a revision.
pub const REVISION_KINDS: [&str; 3] = ["ReplicaSet", "ControllerRevision", "Job"];

const NUMBERS: [&str; 2] = [
    "deployment.kubernetes.io/revision",
    "rollout.argoproj.io/revision",
];
/// Set on a ReplicaSet that a rollback has given a new number.
const EARLIER_NUMBERS: &str = "deployment.kubernetes.io/revision-history";

const HELM_RELEASE: &str = "meta.helm.sh/release-name";
const HELM_NAMESPACE: &str = "meta.helm.sh/release-namespace";
const ARGO_TRACKING: &str = "argocd.argoproj.io/tracking-id";
pub const MANAGER_ANNOTATIONS: [&str; 3] = [HELM_RELEASE, HELM_NAMESPACE, ARGO_TRACKING];

#[derive(Debug)]
pub struct Revision {
    pub namespace: String,
    pub workload: Workload,
    pub name: String,
    /// A Job has none.
    pub number: Option<i64>,
    pub created: Option<Timestamp>,
    pub is_renumbered: bool,
    /// When its controller last wrote more than its status. Most dumps don't say.
    pub touched: Option<Timestamp>,
    /// Of a Job that has ended.
    pub has_succeeded: Option<bool>,
    /// As JSON, which takes a tenth of the room.
    template: String,
}

impl Revision {
    pub fn of(kind: &str, object: &Value) -> Option<Self> {
        let template = match kind {
            "ControllerRevision" => object.pointer("/data/spec/template")?,
            _ => object.pointer("/spec/template")?,
        };
        let (raw, meta) = (&object["metadata"], slim_meta(&object["metadata"]).ok()?);
        let annotation = |key: &str| raw["annotations"][key].as_str();
        let annotated = || NUMBERS.into_iter().find_map(annotation)?.parse().ok();
        let writes = raw["managedFields"].as_array().into_iter().flatten();
        let writes = writes.filter(|it| it["subresource"].is_null());
        let conditions = object["status"]["conditions"].as_array();
        let ending = (conditions.into_iter().flatten())
            .filter(|it| it["status"] == "True")
            .find(|it| it["type"] == "Complete" || it["type"] == "Failed");
        meta.owner_references.as_ref()?;
        Some(Self {
            workload: workload::above(kind, &meta),
            number: object["revision"].as_i64().or_else(annotated),
            created: meta.creation_timestamp.map(|time| time.0),
            is_renumbered: annotation(EARLIER_NUMBERS).is_some(),
            touched: (writes.filter_map(|it| it["time"].as_str()?.parse().ok())).max(),
            has_succeeded: ending.map(|it| it["type"] == "Complete"),
            template: template.to_string(),
            namespace: meta.namespace?,
            name: meta.name?,
        })
    }

    pub fn template(&self) -> Value {
        serde_json::from_str(&self.template).unwrap_or_default()
    }

    /// `mark` is what [`revision_mark`] gives for a pod. A DaemonSet's pods have only the hash.
    pub fn is_marked(&self, mark: &str) -> bool {
        let rest = self.name.strip_suffix(mark);
        rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('-'))
    }

    pub fn title(&self) -> String {
        (self.number).map_or_else(|| self.name.clone(), |number| number.to_string())
    }
}

/// What tells a pod's revision from the others of its workload.
pub fn revision_mark<'a>(origin: &'a workload::Origin, labels: &'a Labels) -> Option<&'a str> {
    let link = origin.link.as_ref().map(|link| &*link.name);
    link.or_else(|| labels.get("controller-revision-hash"))
}

/// How a workload is rolled out.
#[derive(Debug)]
pub struct Rollouts {
    /// Its `matchLabels`, which all of its revisions have.
    pub selector: Labels,
    pub is_on_delete: bool,
    /// Whether it is a Deployment that says it is past its first revision.
    pub has_rolled_out: bool,
    pub manager: Option<Manager>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Manager {
    Helm {
        namespace: Box<str>,
        release: Box<str>,
    },
    ArgoCd {
        application: Box<str>,
    },
    Flux(Workload),
    Owner(Workload),
}

impl Manager {
    /// Flux and Argo CD come before Helm, whose marks they can leave too.
    pub fn of(meta: &ObjectMeta) -> Option<Self> {
        let label = |key: &str| Some(meta.labels.as_ref()?.get(key)?.as_str());
        let annotation = |key: &str| Some(meta.annotations.as_ref()?.get(key)?.as_str());
        let flux = |key, kind| label(key).map(|name| Self::Flux(Workload::new(kind, name)));
        let mut owners = meta.owner_references.iter().flatten();
        let owner = owners.find(|it| it.controller == Some(true));
        let argo = || {
            let tracked = annotation(ARGO_TRACKING).and_then(|id| id.split(':').next());
            let application = tracked.or(label("argocd.argoproj.io/instance"))?.into();
            Some(Self::ArgoCd { application })
        };
        let helm = || {
            let namespace = annotation(HELM_NAMESPACE).or(meta.namespace.as_deref())?;
            Some(Self::Helm {
                namespace: namespace.into(),
                release: annotation(HELM_RELEASE)?.into(),
            })
        };
        (owner.map(|it| Self::Owner(Workload::new(&it.kind, &it.name))))
            .or_else(|| flux("helm.toolkit.fluxcd.io/name", "HelmRelease"))
            .or_else(|| flux("kustomize.toolkit.fluxcd.io/name", "Kustomization"))
            .or_else(argo)
            .or_else(helm)
    }
}
