//! Arguments and terminal output.

mod classify;
mod cleanup;
mod completions;
pub mod crds;
mod explain;
mod kubeconfig;
mod mcp;
mod output;
pub mod policy_file;
mod progress;
mod run;
mod selector;
mod test_receiver;
mod wait;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Tells you why a Kubernetes pod is crashing or stuck.
#[derive(Parser)]
#[command(name = "crashlens", version, max_term_width = 100)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run the operator
    Run(run::Args),
    /// Say why pods are crashing or stuck, from a cluster or a saved dump
    Explain(explain::Args),
    /// Wait for a rollout; fail as soon as it can't succeed, and say why
    Wait(wait::Args),
    /// Name the cause of a crash from its log, without a cluster
    Classify(classify::Args),
    /// Serve the diagnosis to an agent, as a read-only MCP server on standard input and output
    Mcp(mcp::Args),
    /// Check a receivers file, and send a test message to one receiver
    TestReceiver(test_receiver::Args),
    /// Print the CustomResourceDefinitions
    Crds,
    /// Remove the crashlens.dev annotations from pods, after uninstalling the operator
    Cleanup(cleanup::Args),
    /// Print a script that completes commands and flags in a shell
    Completions { shell: clap_complete::Shell },
}

/// Why a command gave no answer.
#[derive(Debug)]
pub enum Failure {
    /// Bad usage or input: exit status 2.
    Input(anyhow::Error),
    /// The cluster can't be asked: exit status 1.
    Cluster(anyhow::Error),
}

pub fn main() -> ExitCode {
    let outcome = match Cli::parse().command {
        Command::Run(args) => run::run(args),
        Command::Explain(args) => explain::run(&args),
        Command::Wait(args) => wait::run(&args),
        Command::Classify(args) => classify::run(args),
        Command::Mcp(args) => mcp::run(args),
        Command::TestReceiver(args) => test_receiver::run(&args),
        Command::Crds => crds::run(),
        Command::Cleanup(args) => cleanup::run(args),
        Command::Completions { shell } => completions::run(shell),
    };
    outcome.unwrap_or_else(|failure| {
        let (error, status) = match failure {
            Failure::Input(error) => (error, 2),
            Failure::Cluster(error) => (error, 1),
        };
        eprintln!("crashlens: {error:#}");
        ExitCode::from(status)
    })
}

/// Runs a command that talks to a cluster.
fn block_on<T>(command: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
    // The work is waiting on the network, so one thread does; each further one costs memory.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build();
    let runtime = runtime.map_err(|error| Failure::Cluster(error.into()))?;
    let outcome = runtime.block_on(command);
    runtime.shutdown_background();
    outcome
}
