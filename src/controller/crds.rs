//! `--install-crds`. Were the CRDs in deploy/, `kubectl delete -f deploy/` would delete every policy
//! and report with them.

use std::time::Duration;

use anyhow::{Result, bail};
use k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::CustomResourceDefinition as Crd;
use kube::{
    Api, Client, ResourceExt,
    api::{Patch, PatchParams},
    runtime::wait::{Condition, conditions::is_crd_established},
};
use semver::Version;
use tokio::time::{sleep, timeout};

use crate::{
    api::{self, CRD_VERSION},
    sinks::FIELD_MANAGER,
    source::errors::explain_error,
};

/// Within what the liveness probe allows for the start.
const DEADLINE: Duration = Duration::from_secs(45);
const RETRY_INTERVAL: Duration = Duration::from_millis(500);

/// Returns once all are served, so that a policy can be applied as soon as the operator is Ready.
/// It runs only at the start, so no two replicas or installs can keep undoing each other.
pub async fn install(client: &Client) -> Result<()> {
    let crds = Api::<Crd>::all(client.clone());
    let mut trouble = "the API server did not answer".to_owned();
    let install_all = async {
        for ours in api::crds() {
            let name = ours.name_any();
            loop {
                trouble = match apply(&crds, &ours).await {
                    Ok(crd) if crd.metadata.deletion_timestamp.is_some() => {
                        format!("{name} is still being deleted")
                    }
                    Ok(crd) if is_crd_established().matches_object(Some(&crd)) => break,
                    Ok(_) => format!("{name} is not established"),
                    Err(error) => {
                        explain_error(&error, "get, create and patch", "customresourcedefinitions")
                    }
                };
                sleep(RETRY_INTERVAL).await;
            }
        }
    };
    if timeout(DEADLINE, install_all).await.is_err() {
        bail!(
            "cannot install the CRDs: {trouble}. To install them yourself, run \
             `crashlens crds | kubectl apply -f -` and drop --install-crds"
        );
    }
    Ok(())
}

/// Returns the CRD as it now stands.
async fn apply(crds: &Api<Crd>, ours: &Crd) -> kube::Result<Crd> {
    let (name, mut ours) = (ours.name_any(), ours.clone());
    if let Some(found) = crds.get_opt(&name).await? {
        if found.metadata.deletion_timestamp.is_some() || is_newer(&found, &ours) {
            return Ok(found);
        }
        // The write fails if a newer operator has written since.
        ours.metadata.resource_version = found.metadata.resource_version;
    }
    // Unlike a POST, an apply that creates is authorized by name, so RBAC can narrow it.
    let params = PatchParams::apply(FIELD_MANAGER).force();
    crds.patch(&name, &params, &Patch::Apply(ours)).await
}

/// An older schema would have the server drop the fields that it doesn't know.
fn is_newer(found: &Crd, ours: &Crd) -> bool {
    let version = |crd: &Crd| Version::parse(crd.annotations().get(CRD_VERSION)?).ok();
    version(found) > version(ours)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_later_versions_crd_is_left_as_it_is() {
        let crd = |version: Option<&str>| {
            let mut crd = Crd::default();
            let annotation = version.map(|version| (CRD_VERSION.into(), version.into()));
            crd.annotations_mut().extend(annotation);
            crd
        };
        let stays = |found| is_newer(&crd(found), &crd(Some("0.9.0")));
        assert!(stays(Some("0.10.0")) && stays(Some("1.0.0-rc.1")));
        for older in [Some("0.9.0"), Some("0.9.0-rc.1"), Some("junk"), None] {
            assert!(!stays(older), "{older:?}");
        }
        assert!(api::crds().iter().all(|ours| is_newer(ours, &crd(None))));
    }
}
