//! Takes a snapshot of a live cluster with paged lists, reading no more than the question needs.

use std::{collections::BTreeSet, time::Duration};

use anyhow::{Result, anyhow};
use jiff::Timestamp;
use k8s_openapi::api::{
    apps::v1::{DaemonSet, ReplicaSet, StatefulSet},
    batch::v1::{CronJob, Job},
    core::v1::{Namespace, ReplicationController},
};
use kube::{Client, Resource, api::ListParams, core::Request};
use serde::{Deserialize, de::DeserializeOwned};

use super::{
    errors::{explain_error, status_code},
    snapshot::Snapshot,
    watch::Watched,
};
use crate::{
    api::CrashPolicy,
    cache::{Cache, Store},
    model::{Claim, Class, Event, Node, Pod, Volume},
};

const PAGE_SIZE: u32 = 500;
const PAGE_DEADLINE: Duration = Duration::from_secs(60);

pub struct Lister<'a> {
    pub client: &'a Client,
    /// `None` for all.
    pub namespace: Option<&'a str>,
    /// Told what is being read.
    pub progress: &'a dyn Fn(&str),
}

enum Gap {
    Forbidden,
    NotServed(String),
    Failed(String),
}

impl Lister<'_> {
    /// The pods, their controllers, Events and policies. Only the pods are indispensable.
    pub async fn take(&self) -> Result<Snapshot> {
        let mut snapshot = Snapshot::default();
        let pods = self
            .list::<Pod, _>(self.namespace, None, |pod| snapshot.add_pod(pod))
            .await;
        pods.map_err(|gap| match (gap, self.namespace) {
            (Gap::Failed(why) | Gap::NotServed(why), _) => anyhow!(why),
            (Gap::Forbidden, Some(namespace)) => anyhow!("you may not list pods in namespace {namespace}; name another with -n, or ask for the view role there"),
            (Gap::Forbidden, None) => anyhow!("you may not list pods in all namespaces; name one with -n"),
        })?;
        snapshot.now = Timestamp::now();
        snapshot.cache.has_every_pod = self.namespace.is_none();

        self.controllers::<ReplicaSet>(&mut snapshot).await;
        self.controllers::<StatefulSet>(&mut snapshot).await;
        self.controllers::<DaemonSet>(&mut snapshot).await;
        self.controllers::<Job>(&mut snapshot).await;
        self.controllers::<CronJob>(&mut snapshot).await;
        self.controllers::<ReplicationController>(&mut snapshot)
            .await;
        let events = self
            .list::<Event, _>(self.namespace, None, |event| snapshot.add_event(event))
            .await;
        note_gap::<Event>(events, &mut snapshot);
        let policies = self
            .list::<CrashPolicy, _>(self.namespace, None, |policy| snapshot.add_policy(&policy))
            .await;
        // Where crashlens is not installed, all but administrators are told Forbidden.
        if matches!(policies, Err(Gap::Failed(_))) {
            note_gap::<CrashPolicy>(policies, &mut snapshot);
        }
        Ok(snapshot)
    }

    /// Adds what the diagnosis of these pods can use. The diagnosis says itself when it misses
    /// something that is forbidden.
    pub async fn look_around(&self, snapshot: &mut Snapshot, pods: &[&Pod]) {
        let unstarted = || pods.iter().filter(|pod| pod.status.phase == "Pending");
        if unstarted().next().is_some() || pods.iter().any(|pod| pod.status.disruption().is_some())
        {
            self.all::<Node>(None, snapshot).await;
        }
        if unstarted().any(|pod| pod.claims().next().is_some()) {
            self.all::<Claim>(self.namespace, snapshot).await;
            self.all::<Volume>(None, snapshot).await;
            self.all::<Class>(None, snapshot).await;
        }
        if let Some(namespace) = self.namespace
            && unstarted().any(|pod| pod.spec.node_name.is_none())
        {
            let others = format!(
                "metadata.namespace!={namespace},spec.nodeName!=,status.phase!=Succeeded,status.phase!=Failed"
            );
            let listed = self
                .list::<Pod, _>(None, Some(others), |pod| snapshot.add_pod(pod))
                .await;
            snapshot.cache.has_every_pod = listed.is_ok();
        }
    }

    /// `None` where they may not be listed, as with the view role.
    pub async fn namespaces(&self) -> Option<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        let take = |found: Namespace| names.extend(found.metadata.name);
        self.list::<Namespace, _>(None, None, take).await.ok()?;
        Some(names)
    }

    async fn controllers<K: Watched>(&self, snapshot: &mut Snapshot) {
        let kind = K::kind(&());
        let listed = self
            .list::<K, _>(self.namespace, None, |found| {
                snapshot.add_controller(&kind, found)
            })
            .await;
        if listed.is_ok() {
            snapshot.end_controller_list(&kind);
        }
        note_gap::<K>(listed, snapshot);
    }

    async fn all<K: Watched>(&self, namespace: Option<&str>, snapshot: &mut Snapshot)
    where
        Cache: Store<K>,
    {
        match self
            .list::<K, K>(namespace, None, |object| snapshot.add(object))
            .await
        {
            Ok(()) => snapshot.end_list::<K>(),
            Err(Gap::Forbidden) => {}
            failed => note_gap::<K>(failed, snapshot),
        }
    }

    /// Lists the resource `K`, reading each object as a `T`.
    async fn list<K: Watched, T: DeserializeOwned>(
        &self,
        namespace: Option<&str>,
        field_selector: Option<String>,
        mut take: impl FnMut(T),
    ) -> Result<(), Gap> {
        #[derive(Deserialize)]
        struct Page<T> {
            metadata: kube::core::ListMeta,
            items: Option<Vec<T>>,
        }

        let resource = K::resource_name();
        let url = Request::new(<K as Resource>::url_path(&(), namespace));
        let mut params = ListParams {
            field_selector,
            ..ListParams::default()
        }
        .limit(PAGE_SIZE);
        let mut count = 0;
        loop {
            (self.progress)(&format!("Listing {resource} ({count} so far)"));
            let request = url
                .list(&params)
                .map_err(|error| Gap::Failed(error.to_string()))?;
            let page = tokio::time::timeout(PAGE_DEADLINE, self.client.request::<Page<T>>(request));
            let page = page.await.map_err(|_| {
                Gap::Failed(format!(
                    "cannot list {resource}: no answer in {PAGE_DEADLINE:?}"
                ))
            })?;
            let page = page.map_err(|error| match status_code(&error) {
                Some(403) => Gap::Forbidden,
                Some(404) => Gap::NotServed(explain_error(&error, "list", &resource)),
                _ => Gap::Failed(explain_error(&error, "list", &resource)),
            })?;
            for object in page.items.into_iter().flatten() {
                count += 1;
                take(object);
            }
            params.continue_token = page.metadata.continue_.filter(|token| !token.is_empty());
            if params.continue_token.is_none() {
                return Ok(());
            }
        }
    }
}

fn note_gap<K: Watched>(listed: Result<(), Gap>, snapshot: &mut Snapshot) {
    let why = match listed {
        Ok(()) => return,
        Err(Gap::Forbidden) => "you may not list them".to_owned(),
        Err(Gap::Failed(why) | Gap::NotServed(why)) => why,
    };
    snapshot
        .incomplete
        .push(format!("{}: {why}", K::resource_name()));
}
