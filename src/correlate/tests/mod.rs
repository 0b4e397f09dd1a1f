//! Small clusters, diagnosed from their statuses and logs and then correlated.

mod chains;
mod changes;
mod innocent;
mod nodes;
mod shared;

use std::{collections::HashMap, sync::Arc};

use k8s_openapi::api::apps::v1::{Deployment, StatefulSet};
use serde_json::{Value, json};

use super::*;
use crate::{
    api::{Finding, Incident, Labels, Workload},
    cache::{Cache, Kind},
    diagnose::{
        self, PodView,
        crash::{History, LogDiagnosis},
    },
    findings::{FindingStore, ObjectFindings},
    model::{
        ControllerOf, Node, Pod, Service,
        testing::{ago, now},
        workload::Origin,
    },
    policy::Policy,
};

const REFUSED: &str = "panic: dial tcp postgres:5432: connect: connection refused";

fn refused(endpoint: &str) -> String {
    REFUSED.replace("postgres:5432", endpoint)
}

/// A pod of StatefulSet `app`, named `APP-0`, that has been Ready for an hour. `app` may be `NS/APP`.
fn ready(app: &str) -> Value {
    let (namespace, app) = app.split_once('/').unwrap_or(("shop", app));
    json!({
        "metadata": {
            "namespace": namespace, "name": format!("{app}-0"), "labels": {"app": app},
            "creationTimestamp": ago(3600),
            "ownerReferences": [{"kind": "StatefulSet", "name": app}],
        },
        "spec": {"nodeName": "n1", "containers": [{"name": "app", "image": "app:1"}]},
        "status": {
            "phase": "Running",
            "conditions": [{"type": "Ready", "status": "True", "lastTransitionTime": ago(3600)}],
            "containerStatuses": [
                {"name": "app", "ready": true, "state": {"running": {"startedAt": ago(3600)}}},
            ],
        },
    })
}

/// The same after its fourth crash, so many seconds ago.
fn crashing(app: &str, seconds_ago: i64) -> Value {
    let ended = json!({
        "containerID": "containerd://1", "exitCode": 2, "reason": "Error",
        "startedAt": ago(seconds_ago + 2), "finishedAt": ago(seconds_ago),
    });
    ready(app)
        .with("/status/conditions/0/status", "False")
        .with("/status/conditions/0/lastTransitionTime", json!(ago(seconds_ago)))
        .with("/status/containerStatuses/0", json!({
            "name": "app", "ready": false, "restartCount": 3,
            "state": {"waiting": {"reason": "CrashLoopBackOff"}}, "lastState": {"terminated": ended},
        }))
}

fn oom_killed(app: &str, seconds_ago: i64) -> Value {
    crashing(app, seconds_ago)
        .with(
            "/spec/containers/0/resources",
            json!({"limits": {"memory": "64Mi"}}),
        )
        .with(
            "/status/containerStatuses/0/lastState/terminated/reason",
            "OOMKilled",
        )
        .with(
            "/status/containerStatuses/0/lastState/terminated/exitCode",
            137,
        )
}

/// A pod whose container can't be started.
fn waiting(app: &str, reason: &str, message: &str) -> Value {
    let state = json!({"waiting": {"reason": reason, "message": message}});
    ready(app)
        .with("/metadata/creationTimestamp", json!(ago(300)))
        .with(
            "/status",
            json!({"phase": "Pending", "containerStatuses": [{"name": "app", "state": state}]}),
        )
}

trait Edit: Sized {
    fn with(self, pointer: &str, value: impl Into<Value>) -> Self;

    fn named(self, name: &str) -> Self {
        self.with("/metadata/name", name)
    }

    /// Up and Ready again since so many seconds.
    fn up_for(self, seconds: i64) -> Self {
        self.with("/status/conditions/0/status", "True")
            .with(
                "/status/conditions/0/lastTransitionTime",
                json!(ago(seconds)),
            )
            .with("/status/containerStatuses/0/ready", true)
            .with(
                "/status/containerStatuses/0/state",
                json!({"running": {"startedAt": ago(seconds)}}),
            )
    }

    fn with_env(self, variables: &[(&str, &str)]) -> Self {
        let all = variables
            .iter()
            .map(|(name, value)| json!({"name": name, "value": value}));
        self.with("/spec/containers/0/env", Value::from_iter(all))
    }
}

impl Edit for Value {
    fn with(mut self, pointer: &str, value: impl Into<Value>) -> Self {
        let place =
            pointer
                .split('/')
                .skip(1)
                .fold(&mut self, |it, key| match key.parse::<usize>() {
                    Ok(index) => &mut it[index],
                    Err(_) => &mut it[key],
                });
        *place = value.into();
        self
    }
}

#[derive(Default)]
struct Shop {
    cache: Cache,
    logs: HashMap<String, String>,
    /// Of objects other than pods.
    others: Vec<(ObjectKey, Finding)>,
    findings: FindingStore,
    incidents: Vec<Incident>,
    policy: Policy,
}

impl Shop {
    /// With the Service `postgres`, and none of its pods.
    fn new() -> Self {
        let mut shop = Self::default();
        let (cache, changes) = (&mut shop.cache, &mut Vec::new());
        cache.end_list::<Pod>(&|_, _| true, changes);
        cache.end_list::<Service>(&|_, _| true, changes);
        cache.end_list::<Node>(&|_, _| true, changes);
        shop.service("postgres", json!({"clusterIP": "10.96.0.7"}));
        shop
    }

    fn add<K: Kind>(&mut self, object: Value) -> &mut Self {
        let object: K = serde_json::from_value(object).unwrap();
        object.apply(&mut self.cache, &mut Vec::new());
        self
    }

    fn pod(&mut self, pod: Value) -> &mut Self {
        self.logging(pod, "")
    }

    fn logging(&mut self, pod: Value, log: &str) -> &mut Self {
        let meta = |key: &str| pod["metadata"][key].as_str().unwrap().to_owned();
        if let Some(old) = self.cache.pods.key(&meta("namespace"), &meta("name")) {
            Pod::remove(&mut self.cache, &old.namespace, &old.name, &mut Vec::new());
            self.cache.release(&old);
        }
        self.logs.insert(meta("name"), log.to_owned());
        self.add::<Pod>(pod)
    }

    /// It selects the pods of its own name, on port 5432.
    fn service(&mut self, name: &str, mut spec: Value) -> &mut Self {
        let (namespace, name) = name.split_once('/').unwrap_or(("shop", name));
        for (key, usual) in [
            ("selector", json!({"app": name})),
            ("ports", json!([{"port": 5432}])),
        ] {
            spec.as_object_mut().unwrap().entry(key).or_insert(usual);
        }
        self.add::<Service>(
            json!({"metadata": {"namespace": namespace, "name": name}, "spec": spec}),
        )
    }

    fn scaled_to_zero(&mut self, name: &str) -> &mut Self {
        self.add::<ControllerOf<Deployment>>(json!({
            "metadata": {"namespace": "shop", "name": name},
            "spec": {"replicas": 0, "template": {"metadata": {"labels": {"app": name}}}},
        }))
    }

    fn diagnose(&mut self) {
        let policy = self.policy.clone().on_demand();
        let known = Vec::from_iter(self.findings.iter().map(|it| it.0.clone()));
        for key in known
            .iter()
            .filter(|it| self.cache.pods.tracked(it).is_none())
        {
            self.findings.remove(key);
        }
        for (key, tracked) in self.cache.pods.all_tracked() {
            let (pod, mut history) = (&*tracked.pod, History::default());
            for ended in pod.terminations() {
                let log = Ok(self.logs[pod.name()].as_bytes());
                history.record(ended.name(), LogDiagnosis::new(&ended, log, &policy));
            }
            let previous = self.findings.own(key);
            let view = PodView::of(&self.cache, pod, &previous, &history);
            let object = ObjectFindings {
                workload: Origin::of(pod).guess,
                labels: pod.labels(),
                findings: diagnose::diagnose(&view, &policy, now()).findings,
            };
            self.findings.share(key, object);
        }
        for (key, finding) in &self.others {
            let object = ObjectFindings {
                workload: Workload::new(key.kind, &key.name),
                labels: Labels(format!("app={}", key.name).into()),
                findings: vec![finding.clone()],
            };
            self.findings.set(key, object);
        }
    }

    /// Returns the objects whose attributions have changed.
    fn correlate_for(&mut self, audience: Audience) -> Vec<ObjectKey> {
        self.diagnose();
        let correlation = correlate(&CorrelateInputs {
            cache: &self.cache,
            findings: &self.findings,
            policy_for: &|_, _| Arc::new(self.policy.clone()),
            audience,
            now: now(),
        });
        let parts: usize = correlation.causes.iter().map(|it| it.parts.len()).sum();
        let findings = self.findings.iter().map(|it| it.1.findings.len());
        assert_eq!(
            parts,
            findings.sum::<usize>(),
            "each finding is in one incident"
        );
        let causes = correlation.causes.iter();
        self.incidents = causes
            .filter_map(|it| it.incident(Part::attributed))
            .collect();
        self.findings.attribute(correlation.attributions)
    }

    /// `ROOT REASON` of each incident.
    fn roots(&mut self) -> Vec<String> {
        self.correlate_for(Audience::Asker);
        self.incidents
            .iter()
            .map(|it| format!("{} {}", it.root, it.reason))
            .collect()
    }

    /// As the last correlation left it.
    #[track_caller]
    fn finding(&self, name: &str) -> Finding {
        let (key, object) = self.findings.iter().find(|it| *it.0.name == *name).unwrap();
        let mut findings = object.findings.clone();
        assert!(Attribution::add_all(
            self.findings.attributions(key),
            &mut findings
        ));
        findings.remove(0)
    }

    /// `ROOT REASON` of what the pod `orders-0` is put down to, or nothing.
    #[track_caller]
    fn blamed(&mut self) -> String {
        self.correlate_for(Audience::Asker);
        let cause = self.finding("orders-0").caused_by;
        cause
            .map(|it| format!("{} {}", it.object, it.reason))
            .unwrap_or_default()
    }
}

/// The database is OOM-killed, and `orders` dies with this log.
fn outage(log: &str) -> Shop {
    let mut shop = Shop::new();
    shop.pod(oom_killed("postgres", 30))
        .logging(crashing("orders", 20), log);
    shop
}

const DATABASE: &str = "StatefulSet/postgres OOMKilled";
