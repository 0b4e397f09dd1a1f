//! The operator: watches feed a queue, and the leader works it off.

mod case;
mod claim;
mod classifiers;
mod context;
mod counter;
mod crds;
mod dispatch;
mod handover;
mod http;
mod images;
mod installs;
mod lease;
mod log_reads;
mod pod;
mod policies;
mod queue;
mod readiness;
mod reports;
mod roll_call;
mod standby;
mod throttle;
mod watches;

use std::{future::pending, net::SocketAddr, num::NonZeroU32, pin::pin, sync::Arc, time::Duration};

use anyhow::{Context as _, Result, anyhow};
use context::Context;
use jiff::Timestamp;
use lease::Elector;
use tokio::{
    signal::unix::{SignalKind, signal},
    sync::mpsc,
};

use crate::{api::EvidenceLevel, policy::Compiled, sinks::metrics::Metrics, source};

/// Leaves time to release the lease and be replaced within three seconds of SIGTERM.
const LAST_WRITES_DEADLINE: Duration = Duration::from_secs(1);

pub struct Settings {
    pub listen: SocketAddr,
    /// Empty means all.
    pub namespaces: Vec<String>,
    pub excluded_namespaces: Vec<String>,
    pub default_policy: Option<Compiled>,
    pub max_evidence: EvidenceLevel,
    pub dry_run: bool,
    pub install_crds: bool,
    /// The Lease to compete for, in the operator's own namespace.
    pub lease: Option<String>,
    pub requests_per_second: NonZeroU32,
    /// The name of this replica.
    pub instance: String,
}

/// Runs until SIGTERM or SIGINT.
pub async fn run(settings: Settings) -> Result<()> {
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut stop = pin!(async {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    });
    let mut config = source::find_cluster().await?;
    // Failed work goes back to the queue, where it holds no worker while it waits.
    config.default_retry = false;
    source::connect(config.clone()).await?;
    let listener = http::listen(settings.listen).with_context(|| {
        format!(
            "cannot listen on {}; choose another address with --listen",
            settings.listen
        )
    })?;
    let (version, address) = (env!("CARGO_PKG_VERSION"), listener.local_addr()?);
    tracing::info!(version, cluster = %config.cluster_url, listen = %address, "starting");

    let metrics = Metrics::new()?;
    let requests = &metrics.health.api_requests;
    let client = throttle::client(config.clone(), Some(settings.requests_per_second), requests)?;
    // A storm of crashes must delay neither the watches nor the lease.
    let unthrottled = throttle::client(config, None, requests)?;
    if settings.install_crds {
        tokio::select! {
            () = &mut stop => return Ok(()),
            installed = crds::install(&unthrottled) => installed?,
        }
    }
    // Two processes on one host must differ too.
    let process = format!(
        "{}_{:x}",
        settings.instance,
        Timestamp::now().as_nanosecond()
    );
    let mut elector = (settings.lease.as_deref())
        .map(|name| Elector::new(unthrottled.clone(), name, process.clone()));
    // Those who share a Lease are one install, also across an upgrade or a reinstall.
    let install = (settings.lease.as_deref()).map_or(process, |name| {
        format!("{}/{name}", client.default_namespace())
    });
    let (reads, due_reads) = mpsc::channel(standby::MAX_WAITING_READS);
    let context = Arc::new(Context::new(settings, client, metrics, install, reads));
    let mut watches = watches::start(&context, &unthrottled);
    watches.spawn(standby::read_logs(Arc::clone(&context), due_reads));

    tokio::select! {
        () = stop => tracing::info!("stopping"),
        () = lead(&context, elector.as_mut()) => {}
        served = http::serve(listener, Arc::clone(&context)) => served?,
        ended = watches.join_next() => return Err(anyhow!("a watch ended: {ended:?}")),
    }
    if context.queue.is_open() {
        let _ = tokio::time::timeout(LAST_WRITES_DEADLINE, dispatch::finish(&context)).await;
        if let Some(elector) = &mut elector {
            elector.release().await;
        }
    }
    Ok(())
}

/// Works whenever this replica holds the lease, or always if there is none.
async fn lead(context: &Arc<Context>, mut elector: Option<&mut Elector>) {
    loop {
        context.readiness.until_able_to_work().await;
        if let Some(elector) = &mut elector {
            elector.acquire().await;
        }
        tracing::info!("synced and leading");
        let lost = async {
            match &mut elector {
                Some(elector) => elector.hold().await,
                None => pending().await,
            }
        };
        tokio::select! {
            biased;
            () = lost => tracing::warn!("lost the lease; standing by"),
            () = dispatch::run(context) => {}
        }
        context.stand_by();
    }
}
