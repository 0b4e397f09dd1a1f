//! Answers a question from a cluster, and follows what its findings depend on.

use std::collections::BTreeSet;

use anyhow::anyhow;
use futures::{StreamExt, stream};
use kube::Client;

use super::{answer::Answer, kinds::kinds, note, pods::AskedPod, question::Question};
use crate::{
    correlate::Unseen,
    diagnose::service::clients,
    findings::is_about_a_dependency,
    model::Pod,
    source::{
        self,
        errors::{explain_error, status_code},
        list::Lister,
        snapshot::Snapshot,
    },
};

const PARALLEL_READS: usize = 8;
/// How many namespaces besides its own a question may lead to.
const MAX_OTHER_NAMESPACES: usize = 8;

pub enum Error {
    /// The question names something that isn't there.
    Question(anyhow::Error),
    Cluster(anyhow::Error),
}

/// `progress` is told what is being read.
pub async fn ask_cluster(
    client: &Client,
    question: &Question,
    progress: &dyn Fn(&str),
) -> Result<Answer, Error> {
    let mut lister = Lister {
        client,
        namespace: question.namespace.as_deref(),
        selector: None,
        progress,
    };
    let selector = match &question.targets[..] {
        [it] => {
            lister
                .selector_of(&it.name, |kind| it.is(kind, &it.name))
                .await
        }
        _ => None,
    };
    lister.selector = selector.as_ref();
    let mut snapshot = lister.take(&kinds()).await.map_err(Error::Cluster)?;
    // A workload without pods can be at fault only in its clients' eyes.
    let pods = &snapshot.cache.pods;
    if pods.records.names().next().is_none()
        || pods
            .all_tracked()
            .any(|(_, it)| competes_with_others(&it.pod))
    {
        lister.widen(&mut snapshot).await;
    }
    if snapshot.namespaces().is_empty()
        && let Some(existing) = lister.namespaces().await
        && let Some(doubt) = question.unknown_namespace(&existing, "it doesn't exist")
    {
        if question.is_named() {
            return Err(Error::Question(anyhow!(doubt)));
        }
        snapshot.incomplete.push(doubt);
    }
    lister
        .look_behind_controllers(&mut snapshot, question.names_a_job())
        .await;
    (question.check_targets(&snapshot.cache)).map_err(Error::Question)?;
    if (clients::dead_ends(&snapshot.cache).iter()).any(|it| it.is_scaled_to_zero) {
        lister.autoscalers(&mut snapshot).await;
    }

    let (mut pods, mut unread) = (Vec::new(), AskedPod::all(&snapshot.cache, question));
    let mut visited = Visited::default();
    let mut answer = loop {
        read(&lister, &mut snapshot, &mut unread, question).await;
        pods.append(&mut unread);
        let answer = Answer::new(&snapshot, &pods, question);
        if answer.rests_on_other_pods() && lister.widen(&mut snapshot).await {
            continue;
        }
        let unseen = answer.unseen(&snapshot.cache, question);
        let has_grown = visited.add(&lister, &mut snapshot, &unseen).await;
        unread = AskedPod::context(&snapshot.cache, unseen.pods, &pods, question);
        if unread.is_empty() && !has_grown {
            break answer;
        }
    };
    add_revisions(&lister, &mut snapshot, &mut answer).await;
    answer.add_roots(&snapshot.cache, question);
    note::add(&mut answer, client, &snapshot.cache, question).await;
    Ok(answer)
}

/// Whether other pods may hold the room or the volume that it waits for.
fn competes_with_others(pod: &Pod) -> bool {
    pod.status.phase == "Pending" && (pod.spec.node_name.is_none() || pod.claims().next().is_some())
}

impl Answer {
    /// Whether it has more than the pods' own faults: a Service's, a controller's or a dependency's.
    fn rests_on_other_pods(&self) -> bool {
        let mut asked = (self.findings.iter()).filter(|(key, _)| !self.context.contains(key));
        asked.any(|(key, it)| !key.is_pod() || it.findings.iter().any(is_about_a_dependency))
    }
}

/// Reads the pods' logs, and what else their diagnoses can use.
async fn read(
    lister: &Lister<'_>,
    snapshot: &mut Snapshot,
    pods: &mut [AskedPod],
    question: &Question,
) {
    let unwell: Vec<_> = pods.iter().map(|asked| &*asked.pod).collect();
    lister.look_around(snapshot, &unwell).await;
    let (
        Lister {
            client, progress, ..
        },
        cache,
        now,
    ) = (lister, &snapshot.cache, snapshot.now);
    let read_logs = async |asked: &mut AskedPod| {
        let pod = asked.pod.clone();
        for termination in asked.unread(&pod, question, now) {
            progress(&format!("Reading the log of {}", pod.name()));
            let log = source::read_log(client, &termination).await;
            asked.record(&termination, log.as_deref().map_err(|gap| *gap));
        }
        for container in asked.unready(cache, now) {
            progress(&format!("Reading the log of {}", pod.name()));
            let log = source::read_live(client, &pod, &container.name).await;
            asked.record_live(&container, log.as_deref().map_err(|gap| *gap), now);
        }
    };
    stream::iter(pods)
        .for_each_concurrent(PARALLEL_READS, &read_logs)
        .await;
}

/// The namespaces that have been listed for a chain's sake.
#[derive(Default)]
struct Visited {
    whole: BTreeSet<String>,
    network_policies: BTreeSet<String>,
}

impl Visited {
    /// Returns whether another namespace was tried.
    async fn add(&mut self, lister: &Lister<'_>, snapshot: &mut Snapshot, unseen: &Unseen) -> bool {
        let within = |namespace| Lister {
            namespace: Some(namespace),
            selector: None,
            ..*lister
        };
        if unseen.nodes {
            lister.add_nodes(snapshot).await;
        }
        for namespace in &unseen.network_policies {
            if self.network_policies.insert(namespace.clone()) {
                within(namespace).add_network_policies(snapshot).await;
            }
        }
        let Some(own) = lister.namespace else {
            return false;
        };
        let services = (unseen.services.iter())
            .map(|(it, is_certain)| (&*it.namespace, Some(&*it.name), *is_certain));
        let dns = unseen.dns.iter().map(|namespace| (*namespace, None, false));
        let before = self.whole.len();
        for (namespace, service, is_missed) in services.chain(dns) {
            if namespace != own
                && self.whole.len() < MAX_OTHER_NAMESPACES
                && self.whole.insert(namespace.to_owned())
                && !within(namespace)
                    .add_namespace(snapshot, &kinds(), service)
                    .await
                && is_missed
            {
                (snapshot.incomplete).push(format!(
                    "namespace {namespace}, where a dependency is: it could not be listed"
                ));
            }
        }
        self.whole.len() > before
    }
}

async fn add_revisions(lister: &Lister<'_>, snapshot: &mut Snapshot, answer: &mut Answer) {
    let wanted = answer.wanted_revisions(&snapshot.cache).into_iter();
    let fetches = wanted.filter_map(|(place, query)| Some((place, query?)));
    let fetches = fetches.map(async |((namespace, workload), query)| {
        (lister.progress)(&format!("Reading the revisions of {workload}"));
        let fetched = source::revisions::fetch(lister.client, namespace, workload, &query).await;
        fetched.map_err(|error| match status_code(&error) {
            Some(403) => format!("{}: you may not list them", query.resource()),
            _ => explain_error(&error, "list", query.resource()),
        })
    });
    let fetched: Vec<_> = stream::iter(fetches)
        .buffered(PARALLEL_READS)
        .collect()
        .await;
    for fetched in fetched {
        match fetched {
            Ok(revisions) => revisions
                .into_iter()
                .for_each(|it| snapshot.cache.revisions.add(it)),
            Err(gap) if answer.incomplete.contains(&gap) => {}
            Err(gap) => answer.incomplete.push(gap),
        }
    }
}
