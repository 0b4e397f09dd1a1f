//! Findings in a store, through correlation and the plan, to the messages of one receiver.

mod formats;
mod simulation;
mod stories;

use std::sync::Arc;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{message::Undelivered, *};
use crate::{
    api::{Finding, Labels, Reason, Symptom, Workload, notification::NotificationRecordSpec},
    cache::{Cache, ObjectKey},
    correlate::{Audience, CorrelateInputs, correlate},
    findings::{FindingStore, ObjectFindings},
    model::testing::now,
    policy::{Compiled, PolicySet},
    source::receivers::{Receiver, Receivers},
};

/// `team`, which serves `shop` and `mall`.
pub fn receiver_at(kind: &str, url: &str) -> Receiver {
    let entry = json!({"name": "team", "type": kind, "url": url, "namespaces": ["shop", "mall"]});
    let file = json!({"receivers": [entry]}).to_string();
    Receivers::parse(file.as_bytes()).unwrap().all.remove(0)
}

struct World {
    now: Timestamp,
    receiver: Receiver,
    cache: Cache,
    store: FindingStore,
    state: NotifyState,
    is_current: bool,
    is_starting: bool,
    answer: Result<(), Undelivered>,
    /// Every attempt.
    posts: Vec<(Timestamp, Message)>,
}

impl World {
    fn new(kind: &str) -> Self {
        let mut world = Self {
            now: now(),
            receiver: receiver_at(kind, "http://localhost/"),
            cache: Cache::default(),
            store: FindingStore::default(),
            state: NotifyState::new(
                NotificationRecordSpec::default(),
                now() - SignedDuration::from_secs(1),
            ),
            is_current: true,
            is_starting: false,
            answer: Ok(()),
            posts: Vec::new(),
        };
        world.policy(json!({"notify": [{"receiver": "team"}]}));
        world
    }

    /// For every namespace.
    fn policy(&mut self, spec: Value) {
        let compiled = Compiled::new(&serde_json::from_value(spec).unwrap());
        self.cache.policies = PolicySet::new(Some(compiled), crate::api::EvidenceLevel::Everywhere);
    }

    fn key(name: &str) -> ObjectKey {
        let (namespace, name) = name.split_once('/').unwrap_or(("shop", name));
        ObjectKey::new("Pod", namespace, name)
    }

    fn set(&mut self, name: &str, symptom: Symptom, reason: Reason, edit: impl Fn(&mut Finding)) {
        let (key, fingerprint) = (Self::key(name), reason.to_string());
        let mut finding = Finding::new(reason, "It broke".to_owned(), "Mend it.", fingerprint);
        (finding.symptom, finding.since) = (Some(symptom), Some(self.now));
        edit(&mut finding);
        let object = ObjectFindings {
            workload: Workload::new("Deployment", &key.name),
            labels: Labels::default(),
            findings: vec![finding],
        };
        self.store.set(&key, object);
    }

    fn fail(&mut self, name: &str) {
        self.set(name, Symptom::CrashLoop, Reason::DiskFull, |_| {});
    }

    fn mend(&mut self, name: &str) {
        self.store.remove(&Self::key(name));
    }

    /// A new leader, with the record as the API server would return it.
    fn restart(&mut self) {
        let record = serde_json::from_value(json!(self.state.record())).unwrap();
        self.state = NotifyState::new(record, self.now);
    }

    fn causes(&self) -> Causes {
        let correlation = correlate(&CorrelateInputs {
            cache: &self.cache,
            findings: &self.store,
            policy_for: &|namespace, labels| self.cache.policies.resolve(namespace, labels),
            audience: Audience::Tenants,
            now: self.now,
        });
        Causes::new(correlation.causes, &self.cache.policies)
    }

    /// `KIND ROOT` or `KIND COUNT` of each message that is posted in so many seconds.
    fn pass(&mut self, seconds: i64) -> Vec<String> {
        let sightings = self.causes().seen_by(&self.receiver);
        self.pass_seeing(&sightings, seconds)
    }

    fn pass_seeing(&mut self, sightings: &[Arc<Sighting>], seconds: i64) -> Vec<String> {
        let (kept, before) = (self.causes().kept_from(&self.receiver), self.posts.len());
        for _ in 0..seconds {
            let inputs = NotifyInputs {
                receiver: &self.receiver,
                sightings,
                is_kept_from: &|fault, symptom| kept.contains(&(fault.to_owned(), symptom)),
                is_current: self.is_current,
                is_starting: &|_| self.is_starting,
            };
            if let Some(message) = self.state.plan(&inputs, self.now) {
                self.state
                    .confirm(&message, &self.answer, self.now, self.now);
                self.posts.push((self.now, message));
            }
            self.now += SignedDuration::from_secs(1);
        }
        let brief = |(_, it): &(_, Message)| match &it.incidents[..] {
            [only] => format!("{:?} {}", it.kind, only.root.name),
            all => format!("{:?} {}", it.kind, all.len()),
        };
        self.posts[before..].iter().map(brief).collect()
    }

    #[track_caller]
    fn expect(&mut self, seconds: i64, messages: &[&str]) {
        assert_eq!(self.pass(seconds), messages);
    }

    fn last(&self) -> &Message {
        &self.posts.last().unwrap().1
    }
}
