//! An error that keeps repeating in the log of a workload that is Ready.

use jiff::{SignedDuration, Timestamp};
use kube::{Api, Client, api::ListParams};

use super::{answer::Answer, question::Question};
use crate::{
    api::EvidenceLevel,
    cache::Cache,
    diagnose::readiness::LiveLog,
    model::{LogGap, Pod, after},
    policy::Policy,
    source,
};

/// An error that was last seen longer ago has stopped repeating.
const RECENT: SignedDuration = SignedDuration::from_mins(5);
const DEFAULT_CONTAINER: &str = "kubectl.kubernetes.io/default-container";

/// Reads one log, if one pod or workload was asked about and nothing is wrong with it.
pub async fn add(answer: &mut Answer, client: &Client, cache: &Cache, question: &Question) {
    let pods = cache.pods.records.iter().filter(|(namespace, name, pod)| {
        !pod.is_terminating
            && pod.pod_requests.is_some()
            && question.covers_pod(cache, namespace, name, pod)
    });
    let pods = Vec::from_iter(pods);
    let is_well = !answer.has_trouble() && pods.iter().all(|(.., pod)| pod.is_ready);
    let first = pods
        .iter()
        .min_by_key(|(namespace, name, _)| (*namespace, *name));
    let Some((namespace, name, record)) = first.filter(|_| is_well && question.is_named()) else {
        return;
    };
    let policy = question.policy_for(cache, namespace, &record.labels);
    if !policy.read_logs {
        return;
    }
    match repeating_error(client, namespace, name, &policy).await {
        Ok(note) => answer.notes.extend(note),
        Err(gap) => answer.incomplete.push(format!("{namespace}/{name}: {gap}")),
    }
}

async fn repeating_error(
    client: &Client,
    namespace: &str,
    name: &str,
    policy: &Policy,
) -> Result<Option<String>, LogGap> {
    // The cache keeps no containers of a healthy pod.
    let by_name = ListParams::default().fields(&format!("metadata.name={name}"));
    let pods = Api::<Pod>::namespaced(client.clone(), namespace);
    let listed = tokio::time::timeout(source::LOG_DEADLINE, pods.list(&by_name)).await;
    let listed = listed
        .ok()
        .and_then(Result::ok)
        .ok_or(LogGap::Unreachable)?;
    let pod = listed.items.first().ok_or(LogGap::Gone)?;
    let chosen = (pod.metadata.annotations.as_ref()).and_then(|it| it.get(DEFAULT_CONTAINER));
    let containers = &pod.spec.containers;
    let container = containers.iter().find(|it| Some(&it.name) == chosen);
    let container = container.or(containers.first()).ok_or(LogGap::Gone)?;

    let text = source::read_live(client, pod, &container.name).await?;
    let log = LiveLog::new(container, Ok(&text), policy, Timestamp::now());
    let complaint = log
        .reading?
        .complaint
        .filter(|it| it.times > 1 && it.last_at.is_some_and(|at| log.read_at < after(at, RECENT)));
    Ok(complaint.map(|it| {
        let summary = policy.disclose(&it.finding, EvidenceLevel::Reports).summary;
        let (container, times) = (&container.name, it.times);
        format!("{name} is Ready, but container {container} keeps logging an error ({times} times lately). {summary}")
    }))
}
