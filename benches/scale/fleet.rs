//! Pods of a usual size, with the status that a kubelet would give them.

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use crate::api::{Api, for_each};

pub const NODES: usize = 100;
const REPLICAS: usize = 10;

pub struct Pod {
    pub namespace: String,
    pub workload: String,
    pub number: usize,
}

fn now() -> String {
    format!("{:.0}", Timestamp::now())
}

impl Pod {
    /// One of ten replicas of a Deployment.
    pub fn replica(namespace: &str, number: usize) -> Self {
        Self {
            namespace: namespace.to_owned(),
            workload: format!("service-{}", number / REPLICAS),
            number,
        }
    }

    pub fn name(&self) -> String {
        format!("{}-6d8f7b9c5-{:05}", self.workload, self.number)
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

    /// Creates the pod under an owner, and gives it a healthy status.
    pub async fn start_under(&self, api: &Api, owner_api: &str, kind: &str, owner: &str) {
        let pod = json!({
            "metadata": {
                "name": self.name(),
                "labels": {"app.kubernetes.io/name": self.workload, "team": "shop", "pod-template-hash": "6d8f7b9c5"},
                "annotations": {"prometheus.io/scrape": "true", "checksum/config": "c".repeat(64)},
                "ownerReferences": [{"apiVersion": owner_api, "kind": kind, "name": owner, "uid": owner, "controller": true}],
            },
            "spec": {
                "nodeName": format!("node-{}", self.number % NODES),
                "containers": [self.container("app"), self.container("proxy")],
                "volumes": [{"name": "config", "configMap": {"name": self.workload}}],
            },
        });
        api.send(
            "POST",
            &format!("/api/v1/namespaces/{}/pods", self.namespace),
            &pod,
        )
        .await;
        self.set_state(api, 0, json!({"running": {"startedAt": now()}}), json!({}))
            .await;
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

    pub async fn start(&self, api: &Api) {
        self.start_under(
            api,
            "apps/v1",
            "ReplicaSet",
            &format!("{}-6d8f7b9c5", self.workload),
        )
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

    pub async fn restart(&self, api: &Api, restarts: u32) {
        let running = json!({"running": {"startedAt": now()}});
        self.set_state(api, restarts, running, self.ending(restarts - 1))
            .await;
    }

    async fn set_state(&self, api: &Api, restarts: u32, state: Value, last: Value) {
        let status = |name, restarts: u32, state: Value, last: Value| {
            json!({
                "name": name, "restartCount": restarts, "ready": state["terminated"].is_null(), "state": state, "lastState": last,
                "image": "registry.example.com/app:1.42.0",
                "imageID": format!("registry.example.com/app@sha256:{}", "a".repeat(64)),
                "containerID": format!("containerd://{:064}", self.number),
            })
        };
        let conditions = [
            "PodReadyToStartContainers",
            "Initialized",
            "Ready",
            "ContainersReady",
            "PodScheduled",
        ]
        .map(|kind| json!({"type": kind, "status": "True", "lastTransitionTime": now()}));
        let status = json!({"status": {
            "phase": "Running", "startTime": now(), "conditions": conditions, "hostIP": "10.200.0.1",
            "containerStatuses": [status("app", restarts, state, last), status("proxy", 0, json!({"running": {"startedAt": now()}}), json!({}))],
        }});
        api.send(
            "PATCH",
            &format!("{}/status?fieldManager=kubelet", self.path()),
            &status,
        )
        .await;
    }
}

/// Starts Deployments' replicas in a new namespace with a policy.
pub async fn start_namespace(api: &Api, namespace: &str, pods: usize) {
    api.add_namespace(namespace, true).await;
    for_each(0..pods, async |number| {
        let pod = Pod::replica(namespace, number);
        if number % REPLICAS == 0 {
            add_workload(api, &pod).await;
        }
        pod.start(api).await;
    })
    .await;
}

/// The pod's Deployment, ReplicaSet and Service, as they are after a rollout.
async fn add_workload(api: &Api, pod: &Pod) {
    let (name, namespace) = (&pod.workload, &pod.namespace);
    let labels = json!({"app.kubernetes.io/name": name});
    let containers = [pod.container("app"), pod.container("proxy")];
    let volumes = json!([{"name": "config", "configMap": {"name": name}}]);
    let spec = json!({
        "replicas": REPLICAS,
        "selector": {"matchLabels": labels},
        "template": {"metadata": {"labels": labels}, "spec": {"containers": containers, "volumes": volumes}},
    });
    let status = json!({"status": {
        "observedGeneration": 1, "replicas": REPLICAS, "readyReplicas": REPLICAS, "availableReplicas": REPLICAS,
    }});
    let owner = json!({"apiVersion": "apps/v1", "kind": "Deployment", "name": name, "uid": name, "controller": true});
    for (resource, name, owners) in [
        ("deployments", name.clone(), json!([])),
        ("replicasets", format!("{name}-6d8f7b9c5"), json!([owner])),
    ] {
        let path = format!("/apis/apps/v1/namespaces/{namespace}/{resource}");
        let object = json!({"metadata": {"name": name, "ownerReferences": owners}, "spec": spec});
        api.send("POST", &path, &object).await;
        api.send("PATCH", &format!("{path}/{name}/status"), &status)
            .await;
    }
    let service = json!({
        "metadata": {"name": name},
        "spec": {"selector": labels, "ports": [{"port": 80, "targetPort": 8080}]},
    });
    let path = format!("/api/v1/namespaces/{namespace}/services");
    api.send("POST", &path, &service).await;
}
