//! What the tests of stuck pods share: nodes of their own, and `crashlens explain`.

use std::{cell::RefCell, ops::Deref};

use serde_json::{Value, json};

use crate::harness::*;

/// Both a taint and a label, which keep a test's pods and nodes to each other.
const POOL: &str = "example.com/pool";

/// A namespace that reports Pending pods at once, and the cluster-scoped objects made for it.
pub struct Site {
    namespace: Namespace,
    cluster_scoped: RefCell<Vec<String>>,
}

impl Deref for Site {
    type Target = Namespace;

    fn deref(&self) -> &Namespace {
        &self.namespace
    }
}

impl Site {
    pub fn new(prefix: &str) -> Self {
        let site = Self::unreported(prefix);
        site.start_reporting();
        site
    }

    /// Without a policy, so that the operator writes nothing yet.
    pub fn unreported(prefix: &str) -> Self {
        Self {
            namespace: Namespace::new(prefix),
            cluster_scoped: RefCell::default(),
        }
    }

    pub fn start_reporting(&self) {
        self.policy("default", json!({"pending": {"after": "1s"}}));
    }

    /// A name that no other test uses.
    pub fn own(&self, name: &str) -> String {
        format!("{}-{name}", self.name)
    }

    /// A cluster-scoped object that is deleted with the site, once it is applied.
    pub fn global(&self, api_version: &str, kind: &str, name: &str, fields: Value) -> Value {
        let name = self.own(name);
        self.cluster_scoped
            .borrow_mut()
            .push(format!("{kind}/{name}"));
        merged(
            json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": name}}),
            fields,
        )
    }

    /// A Node without a kubelet, with 8 CPUs. Pods are bound to it, but never start or end.
    pub fn node(&self, name: &str, fields: Value) -> Value {
        let room = json!({"cpu": "8", "memory": "16Gi", "pods": "110"});
        let usual = json!({
            "metadata": {"labels": {POOL: self.name, "kubernetes.io/hostname": self.own(name)}},
            "spec": {"taints": [{"key": POOL, "value": self.name, "effect": "NoSchedule"}]},
            "status": {"allocatable": room, "conditions": [{"type": "Ready", "status": "True"}]},
        });
        self.global("v1", "Node", name, merged(usual, fields))
    }

    /// Creates the nodes, and waits until the node controller has let them into service.
    pub fn add_nodes(&self, nodes: &[Value]) {
        self.apply(nodes);
        until("the nodes to be ready", || {
            let nodes = items(&format!(
                "/api/v1/nodes?labelSelector={POOL}%3D{}",
                self.name
            ));
            nodes
                .iter()
                .all(|node| !node["spec"].to_string().contains("not-ready"))
        });
    }

    /// The spec of a pod that is meant for this site's nodes.
    pub fn spec(&self, spec: Value) -> Value {
        let toleration = json!({"key": POOL, "value": self.name});
        let pool = json!({"nodeSelector": {POOL: self.name}, "tolerations": [toleration]});
        let containers = spec
            .get("containers")
            .cloned()
            .unwrap_or(json!([sleeper()]));
        with(merged(pool, spec), json!({"containers": containers}))
    }

    pub fn pool_pod(&self, name: &str, spec: Value) -> Value {
        pod(name, self.spec(spec))
    }

    pub fn wait_until_scheduled(&self, pod: &str) {
        until(&format!("{pod} to be scheduled"), || {
            !self.pod(pod)["spec"]["nodeName"].is_null()
        });
    }

    /// Waits for the operator's finding, and checks that `explain` names the same fault.
    #[track_caller]
    pub fn expect(&self, pod: &str, reason: &str, summary_part: &str) -> Value {
        let is_expected = |finding: &Value| {
            finding["reason"] == reason && text(&finding["summary"]).contains(summary_part)
        };
        let finding =
            self.finding_where(pod, &format!("{reason} with {summary_part:?}"), is_expected);
        let answer = explain(&["-n", &self.name, pod], "");
        assert_eq!(
            answer["pods"][0]["findings"][0]["fingerprint"], finding["fingerprint"],
            "{answer}"
        );
        finding
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.compare_description_unless_done();
        // With no kubelet and no storage driver, nothing would ever finish deleting these.
        let at_once = [
            "--force",
            "--grace-period=0",
            "--wait=false",
            "--ignore-not-found",
        ];
        let objects = self.cluster_scoped.take();
        if !objects.is_empty() {
            let objects: Vec<_> = objects.iter().map(String::as_str).collect();
            let _ = try_kubectl(&[&["delete"], &objects[..], &at_once].concat(), "");
        }
    }
}

/// `base` with `patch` merged in at every depth; lists are joined.
pub fn merged(base: Value, patch: Value) -> Value {
    match (base, patch) {
        (Value::Object(mut base), Value::Object(patch)) => {
            for (key, value) in patch {
                let old = base.remove(&key).unwrap_or_default();
                base.insert(key, merged(old, value));
            }
            base.into()
        }
        (Value::Array(base), Value::Array(patch)) => [base, patch].concat().into(),
        (_, patch) => patch,
    }
}

pub fn sleeper() -> Value {
    shell("app", "exec sleep 3600")
}

/// A spec whose one container has these fields too.
pub fn container(fields: Value) -> Value {
    json!({"containers": [with(sleeper(), fields)]})
}

pub fn asking(requests: Value) -> Value {
    container(json!({"resources": {"requests": requests}}))
}

pub fn explain_text(arguments: &[&str], input: &str) -> String {
    let arguments = [&["explain"], arguments].concat();
    try_with_input(env!("CARGO_BIN_EXE_crashlens"), &arguments, input).unwrap()
}

pub fn explain(arguments: &[&str], input: &str) -> Value {
    serde_json::from_str(&explain_text(&[arguments, &["-o", "json"]].concat(), input)).unwrap()
}
