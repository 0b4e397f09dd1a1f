//! From a question to its answer, on a cluster or on a dump.

mod answer;
mod note;
mod question;
mod services;

use std::path::PathBuf;

use answer::AskedPod;
pub use answer::{Answer, Overview};
use anyhow::anyhow;
use futures::{StreamExt, stream};
use kube::Client;
pub use question::{ObjectName, Question, namespace, suggestion};

use crate::{
    cache::Kind,
    diagnose::{
        checks::{Check, KindVisitor, each_kind},
        service::clients,
    },
    model::{Autoscaler, ScaledObject},
    source::{
        self,
        dump::{self, DumpKind},
        list::{ListKind, Lister},
    },
};

const PARALLEL_LOG_READS: usize = 8;

pub enum Error {
    /// The question names something that isn't there.
    Question(anyhow::Error),
    Cluster(anyhow::Error),
}

impl KindVisitor for Vec<DumpKind> {
    fn visit<K: Kind>(&mut self, _: Option<&Check>) {
        self.push(DumpKind::of::<K>());
    }
}

impl KindVisitor for Vec<ListKind> {
    fn visit<K: Kind>(&mut self, _: Option<&Check>) {
        self.extend(K::IS_LISTED.then(ListKind::of::<K>));
    }
}

fn kinds<T>() -> Vec<T>
where
    Vec<T>: KindVisitor,
{
    let mut kinds = Vec::new();
    each_kind(&mut kinds);
    kinds
}

/// `progress` is told of each megabyte.
pub fn ask_dump(
    paths: &[PathBuf],
    question: &Question,
    progress: &dyn Fn(usize),
) -> anyhow::Result<Answer> {
    let mut kinds = kinds();
    kinds.extend([DumpKind::of::<Autoscaler>(), DumpKind::of::<ScaledObject>()]);
    let (mut snapshot, logs) = dump::read(paths, kinds, progress)?;
    question.check_target(&snapshot.cache)?;
    let doubt = question.unknown_namespace(&snapshot.namespaces(), "the dump holds no pod of it");
    snapshot.incomplete.extend(doubt);
    let mut pods = AskedPod::all(&snapshot.cache, question);
    for asked in &mut pods {
        let pod = asked.pod.clone();
        for termination in asked.unread(&pod, question, snapshot.now) {
            asked.record(&termination, logs.of(&termination));
        }
        for container in asked.unready(&snapshot.cache, snapshot.now) {
            asked.record_live(
                &container,
                logs.current(&pod, &container.name),
                snapshot.now,
            );
        }
    }
    let mut answer = Answer::new(&snapshot, &pods, question);
    answer.add_services(&snapshot.cache, question);
    Ok(answer)
}

/// `progress` is told what is being read.
pub async fn ask_cluster(
    client: &Client,
    question: &Question,
    progress: &dyn Fn(&str),
) -> Result<Answer, Error> {
    let lister = Lister {
        client,
        namespace: question.namespace.as_deref(),
        progress,
    };
    let mut snapshot = lister.take(&kinds()).await.map_err(Error::Cluster)?;
    if snapshot.namespaces().is_empty()
        && let Some(existing) = lister.namespaces().await
        && let Some(doubt) = question.unknown_namespace(&existing, "it doesn't exist")
    {
        if question.target.is_some() {
            return Err(Error::Question(anyhow!(doubt)));
        }
        snapshot.incomplete.push(doubt);
    }
    lister
        .look_behind_controllers(&mut snapshot, question.names_a_job())
        .await;
    (question.check_target(&snapshot.cache)).map_err(Error::Question)?;
    let mut pods = AskedPod::all(&snapshot.cache, question);
    let unwell: Vec<_> = pods.iter().map(|asked| &*asked.pod).collect();
    lister.look_around(&mut snapshot, &unwell).await;
    if (clients::dead_ends(&snapshot.cache).iter()).any(|it| it.is_scaled_to_zero) {
        lister.autoscalers(&mut snapshot).await;
    }

    let now = snapshot.now;
    let read_logs = async |asked: &mut AskedPod| {
        let pod = asked.pod.clone();
        for termination in asked.unread(&pod, question, now) {
            progress(&format!("Reading the log of {}", pod.name()));
            let log = source::read_log(client, &termination).await;
            asked.record(&termination, log.as_deref().map_err(|gap| *gap));
        }
        for container in asked.unready(&snapshot.cache, now) {
            progress(&format!("Reading the log of {}", pod.name()));
            let log = source::read_live(client, &pod, &container.name).await;
            asked.record_live(&container, log.as_deref().map_err(|gap| *gap), now);
        }
    };
    stream::iter(&mut pods)
        .for_each_concurrent(PARALLEL_LOG_READS, &read_logs)
        .await;
    let mut answer = Answer::new(&snapshot, &pods, question);
    answer.add_services(&snapshot.cache, question);
    note::add(&mut answer, client, &snapshot.cache, question).await;
    Ok(answer)
}
