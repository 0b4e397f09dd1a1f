//! `crashlens cleanup`

use std::{io::Write, num::NonZeroU32, process::ExitCode};

use anyhow::{Result, anyhow};
use futures::{StreamExt, stream};
use k8s_openapi::api::core::v1::Pod;
use kube::{
    Api, Client,
    api::{ListParams, ObjectMeta},
};

use super::{Failure, block_on, kubeconfig::Connection};
use crate::{api::Annotations, sinks::annotations, source::errors::explain_error};

const PATCHES_AT_ONCE: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// Clean only this namespace [default: all]
    #[arg(short, long, value_name = "NAME")]
    namespace: Option<String>,

    #[command(flatten)]
    connection: Connection,

    /// List the pods that would be cleaned, and change nothing
    #[arg(long)]
    dry_run: bool,

    /// How many pods to list in one request
    #[arg(long, value_name = "N", default_value = "500")]
    chunk_size: NonZeroU32,
}

pub fn run(args: Args) -> Result<ExitCode, Failure> {
    block_on(async {
        let client = args.connection.connect().await?;
        let pods = annotated_pods(&client, &args).await;
        let pods = pods.map_err(Failure::Cluster)?;
        if args.dry_run {
            pods.iter().for_each(|pod| say(&name_of(pod)));
            say(&format!("Would clean {}.", count(pods.len())));
        } else {
            clean(&client, &pods).await.map_err(Failure::Cluster)?;
        }
        Ok(ExitCode::SUCCESS)
    })
}

/// Lists to the end before anything is patched: a list's continue token expires in minutes.
async fn annotated_pods(client: &Client, args: &Args) -> Result<Vec<ObjectMeta>> {
    let api: Api<Pod> = match &args.namespace {
        Some(namespace) => Api::namespaced(client.clone(), namespace),
        None => Api::all(client.clone()),
    };
    let mut params = ListParams::default().limit(args.chunk_size.get());
    let mut annotated = Vec::new();
    loop {
        let page = (api.list_metadata(&params).await)
            .map_err(|error| anyhow!(explain_error(&error, "list", "pods")))?;
        let pods = page.items.into_iter().map(|pod| pod.metadata);
        annotated.extend(
            pods.filter(|pod| !Annotations::among(pod.annotations.as_ref()).is_empty())
                .map(|pod| ObjectMeta {
                    namespace: pod.namespace,
                    name: pod.name,
                    uid: pod.uid,
                    ..ObjectMeta::default()
                }),
        );
        params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
        if params.continue_token.is_none() {
            return Ok(annotated);
        }
    }
}

async fn clean(client: &Client, pods: &[ObjectMeta]) -> Result<()> {
    let mut outcomes = stream::iter(pods)
        .map(|pod| async move { (pod, annotations::remove(client, pod).await) })
        .buffered(PATCHES_AT_ONCE);
    let (mut cleaned, mut failed) = (0, 0);
    while let Some((pod, outcome)) = outcomes.next().await {
        match outcome {
            Ok(true) => cleaned += 1,
            // The pod has gone since it was listed.
            Ok(false) => {}
            Err(error) => {
                failed += 1;
                let trouble = explain_error(&error, "patch", "pods");
                eprintln!("crashlens: {}: {trouble}", name_of(pod));
            }
        }
    }
    say(&format!("Cleaned {}.", count(cleaned)));
    if cleaned > 0 {
        eprintln!("A running operator would write the annotations again: uninstall it first.");
    }
    anyhow::ensure!(failed == 0, "could not clean {}", count(failed));
    Ok(())
}

fn name_of(pod: &ObjectMeta) -> String {
    let [namespace, name] = [&pod.namespace, &pod.name].map(|part| part.as_deref().unwrap_or(""));
    format!("{namespace}/{name}")
}

fn count(pods: usize) -> String {
    format!("{pods} {}", if pods == 1 { "pod" } else { "pods" })
}

fn say(line: &str) {
    // A closed pipe is the reader's choice.
    let _ = writeln!(std::io::stdout(), "{line}");
}
