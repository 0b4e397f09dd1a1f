//! Finds the cluster, and checks that it answers.

use std::time::Duration;

use anyhow::{Result, anyhow};
use kube::{Client, Config};

use super::errors::{explain_error, root_cause, status_code};

const DEADLINE: Duration = Duration::from_secs(10);

/// The kubeconfig's current context, or else the pod's ServiceAccount.
pub async fn find_cluster() -> Result<Config> {
    Config::infer().await.map_err(|error| {
        anyhow!(
            "no cluster is configured: set KUBECONFIG to a kubeconfig with a current context, or \
             run in a pod with a ServiceAccount token ({})",
            root_cause(&error)
        )
    })
}

/// A client for a cluster that has just answered.
pub async fn connect(config: Config) -> Result<Client> {
    let url = config.cluster_url.to_string();
    let unreachable = |cause: String| {
        anyhow!(
            "cannot reach the cluster at {url}: {cause}; check that it is running and that \
             `kubectl version` works with the same kubeconfig"
        )
    };
    let client = Client::try_from(config).map_err(|error| unreachable(root_cause(&error)))?;
    match tokio::time::timeout(DEADLINE, client.apiserver_version()).await {
        Ok(Err(error)) if status_code(&error) == Some(401) => {
            Err(anyhow!(explain_error(&error, "get", "the version")))
        }
        Ok(Err(error)) if status_code(&error).is_none() => Err(unreachable(root_cause(&error))),
        Ok(_) => Ok(client),
        Err(_) => Err(unreachable(format!("no answer in {DEADLINE:?}"))),
    }
}
