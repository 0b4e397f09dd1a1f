//! The CustomResourceDefinitions, generated from the types.

use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition;
use kube::CustomResourceExt;

use super::{CrashPolicy, CrashReport, notification::NotificationRecord};

/// The annotation that names the crashlens a CRD came from.
pub const CRD_VERSION: &str = "crashlens.dev/version";

/// Deleting a CRD deletes every policy or report, so Helm, Argo CD and Flux are told not to.
const KEEP: [(&str, &str); 3] = [
    ("helm.sh/resource-policy", "keep"),
    (
        "argocd.argoproj.io/sync-options",
        "Prune=false,Delete=false",
    ),
    ("kustomize.toolkit.fluxcd.io/prune", "disabled"),
];

pub fn crds() -> [CustomResourceDefinition; 3] {
    let mut reports = CrashReport::crd();
    // Without a status subresource a report is made in one request, and a backup restores it whole.
    for version in &mut reports.spec.versions {
        version.subresources = None;
    }
    [CrashPolicy::crd(), reports, NotificationRecord::crd()].map(|mut crd| {
        let version = (CRD_VERSION, env!("CARGO_PKG_VERSION"));
        let all = KEEP.into_iter().chain([version]);
        crd.metadata.annotations =
            Some(all.map(|(key, value)| (key.into(), value.into())).collect());
        crd
    })
}
