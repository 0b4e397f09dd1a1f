//! `crashlens wait`: follows rollouts until all have succeeded, or one can't.
//!
//! ```text
//! watches ──► objects ──► status ──► gate ──► verdict
//!                                    │  ▲
//!                            request ▼  │ findings, weighed by `reasons` and `faults`
//!                                ask_cluster
//! ```

mod faults;
mod gate;
mod manifests;
mod objects;
pub mod reasons;
mod status;
mod targets;
#[cfg(test)]
mod tests;
mod watches;

use std::{collections::BTreeMap, sync::Arc, time::Duration};

use anyhow::anyhow;
use futures::future::{Fuse, FusedFuture, FutureExt, LocalBoxFuture};
use gate::{ABSENCE, Gate, Request};
pub use gate::{Standing, State, Verdict};
use jiff::{SignedDuration, Timestamp};
use kube::{
    Api, Client,
    api::{DynamicObject, ListParams},
};
pub use manifests::Manifests;
use objects::Objects;
use targets::KINDS_IN_WORDS;
pub use targets::{Named, Targets};
use tokio::time::{Instant, MissedTickBehavior, interval, sleep_until, timeout, timeout_at};
use watches::{Trouble, Watches};

use super::{Answer, Error, ObjectName, Question, ask_cluster, suggestion};
use crate::{
    api::EvidenceLevel,
    cache::{Name, ObjectKey},
    model::after,
};

/// How often the objects are judged. No request comes of it.
const TICK: Duration = Duration::from_millis(200);
const DIAGNOSIS_DEADLINE: Duration = Duration::from_secs(60);
/// For what is asked once the wait is over.
const LAST_DEADLINE: Duration = Duration::from_secs(20);
const MAX_RETRY_PAUSE: u32 = 5;

pub struct Settings {
    pub timeout: Duration,
    pub stable: SignedDuration,
}

/// What a wait tells as it goes.
pub trait Listener {
    /// Called several times a second.
    fn standings(&mut self, standings: &[Standing], elapsed: Duration);
    fn notice(&mut self, text: &str, elapsed: Duration);
}

pub struct Outcome {
    pub verdict: Verdict,
    pub elapsed: Duration,
    pub standings: Vec<Standing>,
    /// The diagnosis of each namespace that has one to show.
    pub answers: Vec<Answer>,
    pub incomplete: Vec<String>,
}

type Diagnosis = (Request, Result<Answer, String>);

struct Wait<'a> {
    client: Client,
    listener: &'a mut dyn Listener,
    /// One moment on both clocks. The wall clock is read only once, since it can jump.
    began: (Instant, Timestamp),
    deadline: Instant,
    objects: Objects,
    watches: Watches,
    gate: Gate,
    diagnosis: Fuse<LocalBoxFuture<'static, Diagnosis>>,
    answers: BTreeMap<Arc<str>, Answer>,
    has_listed: bool,
    /// Whether everything was listed again to confirm a verdict.
    is_confirming: bool,
    /// Why the cluster can't be followed, and how many tries in a row have failed.
    outage: Option<(String, u32)>,
}

/// `reconnect` gives a client with fresh credentials, if the cluster answers.
pub async fn wait(
    client: Client,
    reconnect: impl AsyncFn() -> Option<Client>,
    targets: Targets,
    settings: &Settings,
    listener: &mut dyn Listener,
) -> Result<Outcome, Error> {
    let began = (Instant::now(), Timestamp::now());
    let mut wait = Wait {
        client,
        listener,
        began,
        deadline: began.0 + settings.timeout,
        objects: Objects::new(targets, began.1),
        watches: Watches::default(),
        gate: Gate::new(began.1, settings.stable),
        diagnosis: Fuse::terminated(),
        answers: BTreeMap::new(),
        has_listed: false,
        is_confirming: false,
        outage: None,
    };
    let mut ticks = interval(TICK);
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    loop {
        let step = tokio::select! {
            step = wait.watches.next(&mut wait.objects) => step,
            diagnosis = &mut wait.diagnosis, if !wait.diagnosis.is_terminated() => {
                wait.take(diagnosis);
                Ok(())
            }
            _ = ticks.tick() => match wait.judge().await? {
                Some(verdict) => return Ok(wait.conclude(verdict).await),
                None => wait.watches.align(&wait.client, &mut wait.objects),
            },
        };
        if let Err(trouble) = step {
            wait.recover(trouble, &reconnect).await?;
        }
    }
}

impl Wait<'_> {
    fn elapsed(&self) -> Duration {
        self.began.0.elapsed()
    }

    fn now(&self) -> Timestamp {
        let elapsed = self.elapsed().try_into().unwrap_or(SignedDuration::MAX);
        after(self.began.1, elapsed)
    }

    /// `None` while the wait goes on.
    async fn judge(&mut self) -> Result<Option<Verdict>, Error> {
        let (now, elapsed) = (self.now(), self.elapsed());
        let overdue = Instant::now().checked_duration_since(self.deadline);
        for key in self.objects.new_leftovers() {
            let text = format!(
                "{}/{} failed before this deployment, and is left out",
                key.kind, key.name
            );
            self.listener.notice(&text, elapsed);
        }
        let Some(all) = self.objects.observed() else {
            // A first or a confirming list is worth a moment more.
            let is_over = overdue.is_some_and(|it| self.outage.is_some() || it > LAST_DEADLINE / 4);
            return match &self.outage {
                _ if !is_over => Ok(None),
                _ if self.has_listed => Ok(Some(Verdict::TimedOut)),
                Some((why, _)) => Err(Error::Cluster(anyhow!("{why}"))),
                None => Err(Error::Cluster(anyhow!("the cluster didn't answer in time"))),
            };
        };
        self.has_listed = true;
        if self.outage.take().is_some_and(|(_, tries)| tries > 1) {
            self.listener.notice("the cluster answers again", elapsed);
        }
        self.gate.observe(&all, now);
        self.listener.standings(&self.gate.standings(now), elapsed);

        let has_looked_enough = overdue.is_some() || now >= after(self.began.1, ABSENCE);
        if let Some(key) = self.gate.never_seen().filter(|_| has_looked_enough) {
            return Err(Error::Question(not_found(&self.client, key).await));
        }
        let unmatched = self.objects.unmatched_selector();
        if let Some((namespace, labels)) = unmatched.as_ref().filter(|_| has_looked_enough) {
            let having = match labels.is_empty() {
                true => String::new(),
                false => format!(" whose own labels match {labels}"),
            };
            let error = anyhow!("found no {KINDS_IN_WORDS} in namespace {namespace}{having}");
            return Err(Error::Question(error));
        }
        let is_whole = |it: &Verdict| *it == Verdict::Failed || unmatched.is_none();
        let verdict = self.gate.verdict(now).filter(is_whole);
        let was_confirming = std::mem::replace(&mut self.is_confirming, verdict.is_some());
        match verdict {
            Some(_) if was_confirming => return Ok(verdict),
            // A watch can go silent without a word, so no verdict rests on one.
            Some(_) => self.watches.stop(&mut self.objects),
            None if overdue.is_some() => return Ok(Some(Verdict::TimedOut)),
            None if self.diagnosis.is_terminated() => {
                if let Some(request) = self.gate.request(&all, now) {
                    let diagnosis = diagnose(self.client.clone(), request, DIAGNOSIS_DEADLINE);
                    self.diagnosis = diagnosis.boxed_local().fuse();
                }
            }
            None => {}
        }
        Ok(None)
    }

    /// One that has failed is asked for again in its turn.
    fn take(&mut self, (request, answer): Diagnosis) {
        if let (Ok(answer), Some(all)) = (answer, self.objects.observed()) {
            self.gate.observe(&all, self.now());
            self.gate.diagnosed(&request, &answer.findings, &all);
            // A Job's pods may be deleted, and their findings with them.
            if answer.has_trouble() {
                self.answers.insert(request.namespace, answer);
            }
        }
    }

    async fn recover(
        &mut self,
        trouble: Trouble,
        reconnect: &impl AsyncFn() -> Option<Client>,
    ) -> Result<(), Error> {
        // Later on it may be a token that has expired, or a server that is starting.
        if trouble.is_refusal && !self.has_listed {
            return Err(Error::Cluster(anyhow!(trouble.why)));
        }
        self.watches.stop(&mut self.objects);
        self.is_confirming = false;
        let tries = self.outage.as_ref().map_or(1, |it| it.1.saturating_add(1));
        // One dropped connection is no news.
        if tries == 2 {
            let text = format!("{}; trying again", trouble.why);
            self.listener.notice(&text, self.elapsed());
        }
        self.outage = Some((trouble.why, tries));
        let pause = Duration::from_secs(tries.min(MAX_RETRY_PAUSE).into());
        sleep_until(self.deadline.min(Instant::now() + pause)).await;
        if let Ok(Some(client)) = timeout_at(self.deadline, reconnect()).await {
            self.client = client;
        }
        Ok(())
    }

    async fn conclude(mut self, verdict: Verdict) -> Outcome {
        let (now, elapsed) = (self.now(), self.elapsed());
        let standings = self.gate.standings(now);
        let shown = match verdict {
            Verdict::TimedOut => [State::Progressing, State::Stabilizing].as_slice(),
            _ => &[State::Failed],
        };
        self.answers.retain(|namespace, _| {
            (standings.iter()).any(|it| it.namespace == *namespace && shown.contains(&it.state))
        });
        let mut incomplete = Vec::new();
        let requests = match self.objects.observed() {
            Some(all) => self.gate.last_requests(&all, now),
            None => {
                let why = self.outage.map(|it| it.0);
                let why = why.as_deref().unwrap_or("the cluster doesn't answer");
                incomplete.push(format!("the latest state: {why}"));
                Vec::new()
            }
        };
        let ask = |request| diagnose(self.client.clone(), request, LAST_DEADLINE);
        for (request, answer) in futures::future::join_all(requests.into_iter().map(ask)).await {
            // Kubernetes deletes the pods of some failed Jobs. The earlier answer knew them.
            let knows_less = verdict == Verdict::Failed && request.pods.is_empty();
            match answer {
                _ if knows_less && self.answers.contains_key(&request.namespace) => {}
                Ok(answer) => drop(self.answers.insert(request.namespace, answer)),
                Err(why) => incomplete.push(format!("the cause: {why}")),
            }
        }
        Outcome {
            verdict,
            elapsed,
            standings,
            answers: self.answers.into_values().collect(),
            incomplete,
        }
    }
}

async fn diagnose(client: Client, request: Request, deadline: Duration) -> Diagnosis {
    let pod = |name: &String| Name::new(&request.namespace, name);
    let question = Question {
        namespace: Some(request.namespace.to_string()),
        targets: Vec::from_iter(
            request
                .workloads()
                .map(|it| ObjectName::new(it.kind, &it.name)),
        ),
        pods: Some(request.pods.iter().map(pod).collect()),
        // More people read a CI log than a pod's.
        evidence: EvidenceLevel::Everywhere,
        selector: Default::default(),
        policy: None,
    };
    let answer = match timeout(deadline, ask_cluster(&client, &question, &|_| {})).await {
        Ok(Ok(answer)) => Ok(answer),
        Ok(Err(Error::Question(error) | Error::Cluster(error))) => Err(format!("{error:#}")),
        Err(_) => Err(format!("no answer in {deadline:?}")),
    };
    (request, answer)
}

async fn not_found(client: &Client, key: &ObjectKey) -> anyhow::Error {
    let (kind, namespace) = (key.kind.to_lowercase(), &key.namespace);
    let resource = targets::resource(key.kind);
    let api = Api::<DynamicObject>::namespaced_with(client.clone(), namespace, &resource);
    let others = timeout(
        LAST_DEADLINE,
        api.list_metadata(&ListParams::default().limit(500)),
    )
    .await;
    let others = others.iter().flatten().flatten();
    let names = others.filter_map(|it| it.metadata.name.as_deref());
    let hint = suggestion(&key.name, names.map(|it| (it, format!("{kind}/{it}"))));
    anyhow!(
        "found no {kind}/{} in namespace {namespace}{hint}",
        key.name
    )
}
