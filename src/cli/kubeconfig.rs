//! Which cluster to ask and how to reach it, as kubectl would decide.

use std::{net::IpAddr, path::PathBuf};

use anyhow::{Context, anyhow};
use http::Uri;
use kube::{
    Client, Config,
    config::{ExecInteractiveMode, KubeConfigOptions, Kubeconfig},
};

use super::Failure;
use crate::{query::suggestion, source};

/// The connection flags of each command that asks a cluster.
#[derive(Clone, Debug, Default, clap::Args)]
pub struct Connection {
    /// The kubeconfig context to use
    #[arg(long, value_name = "NAME")]
    context: Option<String>,
    /// The kubeconfig file to use
    #[arg(long, value_name = "FILE")]
    kubeconfig: Option<PathBuf>,
    /// Whether standard input is spoken for, so that a credential plugin must not read it.
    #[arg(skip)]
    pub has_no_prompt: bool,
}

impl Connection {
    /// A client for a cluster that has just answered. Its default namespace is the context's.
    pub async fn connect(&self) -> Result<Client, Failure> {
        let mut config = choose(self).await?;
        if let Some(plugin) = config
            .auth_info
            .exec
            .as_mut()
            .filter(|_| self.has_no_prompt)
        {
            plugin.interactive_mode = Some(ExecInteractiveMode::Never);
        }
        let proxy = config.proxy_url.take();
        config.proxy_url = proxy.and_then(|proxy| proxy_to(&config.cluster_url, proxy));
        source::connect(config).await.map_err(Failure::Cluster)
    }
}

/// Go's habits with `HTTPS_PROXY`: it needs no scheme, and is not used for a cluster on this machine.
fn proxy_to(cluster: &Uri, proxy: Uri) -> Option<Uri> {
    let host = cluster.host().unwrap_or_default().trim_matches(['[', ']']);
    let is_local = host == "localhost" || host.parse::<IpAddr>().is_ok_and(|ip| ip.is_loopback());
    let is_from_environment = ["HTTPS_PROXY", "https_proxy"]
        .into_iter()
        .filter_map(|name| std::env::var(name).ok()?.parse::<Uri>().ok())
        .any(|set| set == proxy);
    match proxy.scheme() {
        _ if is_local && is_from_environment => None,
        None => Some(format!("http://{proxy}").parse().unwrap_or(proxy)),
        Some(_) => Some(proxy),
    }
}

async fn choose(args: &Connection) -> Result<Config, Failure> {
    let kubeconfig = match (&args.kubeconfig, &args.context) {
        (None, None) => return source::find_cluster().await.map_err(Failure::Cluster),
        (Some(path), _) => Kubeconfig::read_from(path),
        (None, Some(_)) => Kubeconfig::read(),
    };
    // A parser's error can quote the file, credentials and all.
    let unreadable = |error: kube::config::KubeconfigError| {
        let cause = source::errors::root_cause(&error);
        let path = args
            .kubeconfig
            .as_ref()
            .map(|path| format!(" {}", path.display()));
        anyhow!(
            "cannot read the kubeconfig{}: {}",
            path.unwrap_or_default(),
            cause.lines().next().unwrap_or_default()
        )
    };
    let kubeconfig = kubeconfig.map_err(unreadable).map_err(Failure::Input)?;
    let names = || {
        kubeconfig
            .contexts
            .iter()
            .map(|context| context.name.as_str())
    };
    if let Some(wanted) = args
        .context
        .as_deref()
        .filter(|wanted| names().all(|name| name != *wanted))
    {
        let hint = suggestion(wanted, names().map(|name| (name, name.to_owned())));
        return Err(Failure::Input(anyhow!(
            "the kubeconfig has no context {wanted}{hint}"
        )));
    }
    let options = KubeConfigOptions {
        context: args.context.clone(),
        ..KubeConfigOptions::default()
    };
    let config = Config::from_custom_kubeconfig(kubeconfig, &options).await;
    config
        .context("cannot use the kubeconfig")
        .map_err(Failure::Input)
}
