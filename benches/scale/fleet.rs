//! Pods of a usual size, with the status that a kubelet would give them.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::{
    api::{Api, for_each},
    nodes, now,
};

/// Of the scenarios that aren't about nodes.
pub const NODES: usize = 100;
pub const REPLICAS: usize = 10;
const HASH: &str = "6d8f7b9c5";

pub struct Pod {
    pub namespace: String,
    pub workload: String,
    pub number: usize,
    pub node: usize,
}

impl Pod {
    /// One of ten replicas of a Deployment. No two Deployments have the same labels or images.
    pub fn replica(namespace: &str, number: usize) -> Self {
        let workload = format!("service-{}-of-{namespace}", number / REPLICAS);
        Self::new(namespace, &workload, number)
    }

    pub fn new(namespace: &str, workload: &str, number: usize) -> Self {
        Self {
            namespace: namespace.to_owned(),
            workload: workload.to_owned(),
            number,
            node: number % NODES,
        }
    }

    pub fn name(&self) -> String {
        format!("{}-{HASH}-{:05}", self.workload, self.number)
    }

    pub fn path(&self) -> String {
        format!("/api/v1/namespaces/{}/pods/{}", self.namespace, self.name())
    }

    fn container(&self, name: &str) -> Value {
        let setting = |n| json!({"name": format!("SETTING_NUMBER_{n}"), "value": format!("https://{}.example.com/{n}", self.workload)});
        let probe = json!({"httpGet": {"path": "/healthz", "port": 8080}});
        json!({
            "name": name, "image": format!("registry.example.com/{}/{name}:1.42.0", self.workload),
            "env": (0..4).map(setting).collect::<Vec<_>>(),
            "ports": [{"name": name, "containerPort": if name == "app" { 8080 } else { 9090 }}],
            "resources": {"requests": {"cpu": "100m", "memory": "128Mi"}, "limits": {"memory": "256Mi"}},
            "livenessProbe": probe, "readinessProbe": probe,
            "volumeMounts": [{"name": "config", "mountPath": "/etc/config"}],
        })
    }

    fn template(&self, hash: &str) -> Value {
        json!({
            "metadata": {
                "labels": {"app.kubernetes.io/name": self.workload, "team": "shop", "pod-template-hash": hash},
                "annotations": {"prometheus.io/scrape": "true", "checksum/config": "c".repeat(64)},
            },
            "spec": {
                "containers": [self.container("app"), self.container("proxy")],
                "volumes": [{"name": "config", "configMap": {"name": self.workload}}],
            },
        })
    }

    /// Creates the pod as its ReplicaSet would, and lets `edit` change it first.
    pub async fn create(&self, api: &Api, edit: impl FnOnce(&mut Value)) {
        let (mut pod, owner) = (self.template(HASH), format!("{}-{HASH}", self.workload));
        pod["metadata"]["name"] = self.name().into();
        pod["metadata"]["ownerReferences"] = owned_by("apps/v1", "ReplicaSet", &owner);
        pod["spec"]["nodeName"] = nodes::name(self.node).into();
        edit(&mut pod);
        let pods = format!("/api/v1/namespaces/{}/pods", self.namespace);
        api.send("POST", &pods, &pod).await;
    }

    pub async fn start(&self, api: &Api) {
        self.create(api, |_| {}).await;
        self.run(api).await;
    }

    pub async fn run(&self, api: &Api) {
        let running = json!({"running": {"startedAt": now()}});
        self.set_state(api, 0, running, json!({})).await;
    }

    pub async fn delete(&self, api: &Api) {
        let path = format!("{}?gracePeriodSeconds=0", self.path());
        api.send("DELETE", &path, &Value::Null).await;
    }

    pub async fn restart_a_week_ago(&self, api: &Api) {
        let then = format!("{:.0}", Timestamp::now() - SignedDuration::from_hours(168));
        let id = format!("containerd://{:064}", self.number);
        let ended =
            json!({"containerID": id, "exitCode": 2, "reason": "Error", "finishedAt": then});
        let running = json!({"running": {"startedAt": then}});
        self.set_state(api, 1, running, json!({"terminated": ended}))
            .await;
    }

    fn ending(&self, restarts: u32) -> Value {
        let id = format!("containerd://{:060}{restarts:04}", self.number);
        json!({"terminated": {"containerID": id, "exitCode": 2, "reason": "Error", "startedAt": now(), "finishedAt": now()}})
    }

    pub async fn crash(&self, api: &Api, restarts: u32) {
        self.set_state(api, restarts, self.ending(restarts), json!({}))
            .await;
    }

    pub async fn back_off(&self, api: &Api, restarts: u32) {
        let (name, namespace) = (self.name(), &self.namespace);
        let message =
            format!("back-off 40s restarting failed container=app pod={name}_{namespace}");
        let waiting = json!({"waiting": {"reason": "CrashLoopBackOff", "message": message}});
        self.set_state(api, restarts, waiting, self.ending(restarts))
            .await;
    }

    pub async fn restart(&self, api: &Api, restarts: u32) {
        let running = json!({"running": {"startedAt": now()}});
        self.set_state(api, restarts, running, self.ending(restarts - 1))
            .await;
    }

    async fn set_state(&self, api: &Api, restarts: u32, state: Value, last: Value) {
        let status = |name, restarts: u32, state: Value, last: Value| {
            json!({
                "name": name, "restartCount": restarts, "ready": state["running"].is_object(), "state": state, "lastState": last,
                "image": "registry.example.com/app:1.42.0",
                "imageID": format!("registry.example.com/app@sha256:{}", "a".repeat(64)),
                "containerID": format!("containerd://{:064}", self.number),
            })
        };
        let conditions = conditions("True");
        let status = json!({"status": {
            "phase": "Running", "startTime": now(), "conditions": conditions, "hostIP": "10.200.0.1",
            "containerStatuses": [status("app", restarts, state, last), status("proxy", 0, json!({"running": {"startedAt": now()}}), json!({}))],
        }});
        self.set_status(api, &status).await;
    }

    pub async fn set_status(&self, api: &Api, status: &Value) {
        let path = format!("{}/status?fieldManager=kubelet", self.path());
        api.send("PATCH", &path, status).await;
    }

    /// Its Deployment and ReplicaSets, as they are after rollouts. Two in three have a Service.
    pub async fn add_workload(&self, api: &Api, old_replica_sets: usize) {
        let (name, namespace) = (&self.workload, &self.namespace);
        let labels = json!({"app.kubernetes.io/name": name});
        let revision =
            json!({"deployment.kubernetes.io/revision": (old_replica_sets + 1).to_string()});
        let add = async |resource, name: String, owners: Value, hash: &str, replicas| {
            let path = format!("/apis/apps/v1/namespaces/{namespace}/{resource}");
            let object = json!({
                "metadata": {"name": name, "labels": labels, "ownerReferences": owners, "annotations": revision},
                "spec": {"replicas": replicas, "selector": {"matchLabels": labels}, "template": self.template(hash)},
            });
            let status = json!({"status": {
                "observedGeneration": 1, "replicas": replicas, "readyReplicas": replicas, "availableReplicas": replicas,
            }});
            api.send("POST", &path, &object).await;
            api.send("PATCH", &format!("{path}/{name}/status"), &status)
                .await;
        };
        add("deployments", name.clone(), json!([]), HASH, REPLICAS).await;
        let old = (0..old_replica_sets).map(|it| (format!("5c{it:07}"), 0));
        for (hash, replicas) in old.chain([(HASH.to_owned(), REPLICAS)]) {
            let owners = owned_by("apps/v1", "Deployment", name);
            add(
                "replicasets",
                format!("{name}-{hash}"),
                owners,
                &hash,
                replicas,
            )
            .await;
        }
        if self.number / REPLICAS % 3 < 2 {
            let service = json!({
                "metadata": {"name": name},
                "spec": {"selector": labels, "ports": [{"port": 80, "targetPort": 8080}]},
            });
            let path = format!("/api/v1/namespaces/{namespace}/services");
            api.send("POST", &path, &service).await;
        }
    }
}

pub fn conditions(ready: &str) -> Value {
    let kinds = [
        "PodReadyToStartContainers",
        "Initialized",
        "Ready",
        "ContainersReady",
        "PodScheduled",
    ];
    json!(kinds.map(|kind| {
        let status = if kind == "Ready" { ready } else { "True" };
        json!({"type": kind, "status": status, "lastTransitionTime": now()})
    }))
}

pub fn owned_by(api_version: &str, kind: &str, name: &str) -> Value {
    json!([{"apiVersion": api_version, "kind": kind, "name": name, "uid": name, "controller": true}])
}

/// Starts Deployments' replicas in a new namespace with a policy.
pub async fn start_namespace(api: &Api, namespace: &str, pods: usize) {
    start_namespace_on(api, namespace, pods, |number| number % NODES).await;
}

/// `node` places each pod.
pub async fn start_namespace_on(
    api: &Api,
    namespace: &str,
    pods: usize,
    node: impl Fn(usize) -> usize,
) {
    api.add_namespace(namespace, true).await;
    for_each(0..pods, async |number| {
        let pod = Pod {
            node: node(number),
            ..Pod::replica(namespace, number)
        };
        if number % REPLICAS == 0 {
            pod.add_workload(api, 0).await;
        }
        pod.start(api).await;
    })
    .await;
}

pub const PODS_PER_TEAM: usize = 1000;

pub fn team(number: usize) -> String {
    format!("team-96-{number}")
}

/// Adds namespaces as they are in a cluster that has run for a while, with a node for each 30 pods.
/// A Deployment has the ten old ReplicaSets that it keeps by default, and one pod in five restarted.
pub async fn add_teams(api: &Api, teams: std::ops::Range<usize>) {
    let node = |team, pod| (team * PODS_PER_TEAM + pod) / 30;
    let first = |team: usize| (team * PODS_PER_TEAM).div_ceil(30);
    nodes::add(api, first(teams.start)..first(teams.end)).await;
    for index in teams {
        let namespace = team(index);
        api.add_namespace(&namespace, true).await;
        for_each(0..PODS_PER_TEAM, async |number| {
            let pod = Pod {
                node: node(index, number * 7 % PODS_PER_TEAM),
                ..Pod::replica(&namespace, number)
            };
            if number % REPLICAS == 0 {
                pod.add_workload(api, 10).await;
            }
            pod.create(api, |_| {}).await;
            match number % 5 {
                0 => pod.restart_a_week_ago(api).await,
                _ => pod.run(api).await,
            }
        })
        .await;
    }
}
