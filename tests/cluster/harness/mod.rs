//! What the tests share: one cluster, with a namespace for each test.

mod api;
mod audit;
mod described;
mod metrics;
mod namespace;
mod operator;
mod proxy;
mod webhook;

use std::{
    path::PathBuf,
    thread::sleep,
    time::{Duration, Instant},
};

pub use api::{get, items, kubectl, send, try_kubectl, try_with_input};
pub use audit::Request;
pub use described::findings_in;
pub use metrics::{Metrics, http_get};
pub use namespace::{Namespace, exclude_private_namespaces};
pub use operator::Operator;
pub use proxy::{Fault, Proxy};
use serde_json::{Value, json};
pub use webhook::Webhook;

/// Generous, for a busy machine. It only ends a test that would otherwise hang.
const PATIENCE: Duration = Duration::from_secs(240);
pub const OPERATOR_USER: &str = "system:serviceaccount:crashlens:crashlens";
pub const NODE: &str = "crashlens-node";

pub fn cluster_dir() -> PathBuf {
    let dir = std::env::var_os("CRASHLENS_CLUSTER_DIR");
    dir.expect("run cluster tests with `make test`, or under `tooling/cluster exec`")
        .into()
}

fn patience() -> Duration {
    let seconds = std::env::var("CRASHLENS_PATIENCE").ok();
    seconds.map_or(PATIENCE, |it| Duration::from_secs(it.parse().unwrap()))
}

/// Polls until `probe` gives a value.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + patience();
    loop {
        if let Some(value) = probe() {
            return value;
        }
        assert!(Instant::now() < deadline, "gave up waiting for {what}");
        sleep(Duration::from_millis(400));
    }
}

#[track_caller]
pub fn until(what: &str, mut holds: impl FnMut() -> bool) {
    eventually(what, || holds().then_some(()));
}

/// The string at a value, or the empty one.
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// The items at a value, or none.
pub fn list(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

#[track_caller]
pub fn assert_contains(value: &Value, expected: &str) {
    let found = value
        .as_str()
        .map_or_else(|| value.to_string(), str::to_owned);
    assert!(found.contains(expected), "{expected:?} is not in {found}");
}

/// A container that runs a shell script.
pub fn shell(name: &str, script: &str) -> Value {
    json!({"name": name, "image": "busybox:1", "command": ["sh", "-c", script]})
}

/// `base` with the top-level fields of `more`.
pub fn with(mut base: Value, more: Value) -> Value {
    for (key, value) in more.as_object().unwrap() {
        base[key] = value.clone();
    }
    base
}

/// A pod spec that stops at once when deleted, unless `spec` says otherwise.
pub fn pod_spec(spec: Value) -> Value {
    with(
        json!({"terminationGracePeriodSeconds": 1, "automountServiceAccountToken": false}),
        spec,
    )
}

pub fn pod(name: &str, spec: Value) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Pod",
        "metadata": {"name": name, "labels": {"app": name}},
        "spec": pod_spec(spec),
    })
}

/// A pod whose container `app` runs the script again and again.
pub fn looping(name: &str, script: &str) -> Value {
    pod(name, json!({"containers": [shell("app", script)]}))
}

/// A pod whose container `app` runs the script once.
pub fn once(name: &str, script: &str) -> Value {
    pod(
        name,
        json!({"restartPolicy": "Never", "containers": [shell("app", script)]}),
    )
}

pub fn deployment(name: &str, replicas: u32, spec: Value) -> Value {
    json!({
        "apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": name},
        "spec": {
            "replicas": replicas,
            "selector": {"matchLabels": {"app": name}},
            "template": {"metadata": {"labels": {"app": name}}, "spec": pod_spec(spec)},
        },
    })
}

/// A script that dies of a real ENOSPC.
pub const FILLS_THE_DISK: &str = "echo starting; echo data | cat >/dev/full";

/// A pod spec whose container `app` runs the failing script so many times, and then stays up.
pub fn crashing_spec(times: u32, script: &str) -> Value {
    let script = format!(
        "echo >>/state/runs; [ $(wc -l </state/runs) -gt {times} ] && exec sleep 3600; {script}"
    );
    let mount = json!({"volumeMounts": [{"name": "state", "mountPath": "/state"}]});
    json!({
        "containers": [with(shell("app", &script), mount)],
        "volumes": [{"name": "state", "emptyDir": {}}],
    })
}

pub fn crashing_times(name: &str, times: u32, script: &str) -> Value {
    pod(name, crashing_spec(times, script))
}
