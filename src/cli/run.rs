//! `crashlens run`

use std::{io::IsTerminal, net::SocketAddr, num::NonZeroU32, path::PathBuf, process::ExitCode};

use clap::ValueEnum;
use tracing_subscriber::EnvFilter;

use super::{Failure, block_on, policy_file};
use crate::{
    api::EvidenceLevel,
    controller::{self, ReceiversFile, Settings},
    logs,
};

#[derive(clap::Args)]
pub struct Args {
    /// Where to serve /metrics, /healthz and /readyz; without an IP address, on IPv4 and IPv6
    #[arg(long, value_name = "ADDR", default_value = ":8080", value_parser = address)]
    listen: SocketAddr,

    /// Watch only these namespaces (comma-separated); namespaced Roles are then enough
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = namespace)]
    namespaces: Vec<String>,

    /// Leave these namespaces alone (comma-separated)
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = namespace)]
    exclude_namespaces: Vec<String>,

    /// A CrashPolicy for the pods that no policy in the cluster selects
    #[arg(long, value_name = "FILE")]
    default_policy: Option<PathBuf>,

    /// Where log text may be written at most, whatever the policies say
    #[arg(
        long,
        value_name = "LEVEL",
        default_value = "Everywhere",
        ignore_case = true
    )]
    max_evidence: EvidenceLevel,

    /// Where notifications may go; it is read again when it changes, and need not exist yet
    #[arg(long, value_name = "FILE")]
    receivers: Option<PathBuf>,

    /// Write nothing to the cluster and notify nobody; only export metrics
    #[arg(long)]
    dry_run: bool,

    /// Create or upgrade the CRDs at the start, unless those in the cluster are newer
    #[arg(long)]
    install_crds: bool,

    /// Work only while holding a Lease in the operator's namespace, so that replicas can stand by
    #[arg(long)]
    leader_elect: bool,

    /// The name of that Lease; installs that share a namespace each need their own
    #[arg(long, value_name = "NAME", default_value = "crashlens")]
    lease_name: String,

    /// The most requests per second for log reads and writes together
    #[arg(long, value_name = "N", default_value = "200")]
    max_requests_per_second: NonZeroU32,

    /// The format of the operator's own log; RUST_LOG sets its level
    #[arg(long, value_name = "FORMAT", default_value = "text")]
    log_format: LogFormat,
}

#[derive(Clone, Copy, ValueEnum)]
enum LogFormat {
    Text,
    Json,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    let default_policy = args.default_policy.as_deref().map(policy_file::compile);
    let mut namespaces = args.namespaces.clone();
    namespaces.retain(|namespace| !args.exclude_namespaces.contains(namespace));
    namespaces.sort();
    namespaces.dedup();
    if namespaces.is_empty() && !args.namespaces.is_empty() {
        let error = anyhow::anyhow!("--exclude-namespaces leaves none of --namespaces to watch");
        return Err(Failure::Input(error));
    }
    let host = std::env::var("HOSTNAME")
        .ok()
        .filter(|host| !host.is_empty());
    let receivers = args.receivers.map(ReceiversFile::open).transpose();
    let settings = Settings {
        listen: args.listen,
        namespaces,
        excluded_namespaces: args.exclude_namespaces,
        default_policy: default_policy.transpose().map_err(Failure::Input)?,
        max_evidence: args.max_evidence,
        receivers: receivers.map_err(Failure::Input)?.unwrap_or_default(),
        dry_run: args.dry_run,
        install_crds: args.install_crds,
        leader_elect: args.leader_elect,
        lease_name: args.lease_name,
        requests_per_second: args.max_requests_per_second,
        instance: logs::cut(host.as_deref().unwrap_or("crashlens"), 100),
    };
    start_logging(args.log_format);
    block_on(async { controller::run(settings).await.map_err(Failure::Cluster) })?;
    Ok(ExitCode::SUCCESS)
}

fn start_logging(format: LogFormat) {
    // kube logs each failed request; we log each trouble once, with what to do.
    let usual = || EnvFilter::new("warn,crashlens=info,kube_client=off,kube_runtime=off");
    // These log the hosts of receivers.
    let secretive = [
        "reqwest=off",
        "hyper_util=off",
        "rustls=off",
        "rustls_platform_verifier=off",
    ];
    let filter = EnvFilter::try_from_default_env().unwrap_or_else(|_| usual());
    let filter = secretive
        .iter()
        .flat_map(|it| it.parse())
        .fold(filter, EnvFilter::add_directive);
    let logger = tracing_subscriber::fmt()
        .with_env_filter(filter)
        .with_target(false)
        .with_writer(std::io::stderr);
    match format {
        LogFormat::Text => logger.with_ansi(std::io::stderr().is_terminal()).init(),
        LogFormat::Json => logger.json().flatten_event(true).init(),
    }
}

/// Takes `:8080` and `localhost:8080` too, as Go programs do.
fn address(text: &str) -> Result<SocketAddr, &'static str> {
    let text = match text.rsplit_once(':') {
        Some(("", port)) => format!("[::]:{port}"),
        Some(("localhost", port)) => format!("127.0.0.1:{port}"),
        _ => text.to_owned(),
    };
    text.parse()
        .map_err(|_| "expected an IP address and a port, such as 127.0.0.1:8080 or :8080")
}

fn namespace(text: &str) -> Result<String, &'static str> {
    let name = text.trim();
    let is_valid = (1..=63).contains(&name.len())
        && name
            .bytes()
            .all(|byte| byte.is_ascii_lowercase() || byte.is_ascii_digit() || byte == b'-');
    is_valid
        .then(|| name.to_owned())
        .ok_or("expected a namespace: lower-case letters, digits and '-'")
}
