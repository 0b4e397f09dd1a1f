//! Broken rollouts, and healthy but awkward ones. The tests play some, and the benchmark all.

use serde_json::{Value, json};

use crate::harness::*;

const SERVES: &str = "exec sleep 3600";
const BAD_SETTING: &str = ": ${DATABASE_URL:?environment variable is not set}";
const RUNS_OUT_OF_MEMORY: &str = "exec tail /dev/zero";
const SEGFAULTS: &str = "sh -c 'kill -SEGV $$$$'; exit $?";
const MISSES_ITS_DATABASE: &str = "wget -q http://127.0.0.1:5432";

pub struct Case {
    pub name: String,
    /// The revision before, if there is one, and what it comes to: Ready, or restarts.
    pub before: Option<Value>,
    pub is_broken_before: bool,
    /// The workload, and then whatever is applied with it.
    pub objects: Vec<Value>,
    /// Applied once the wait has named `reason`.
    pub later: Vec<Value>,
    /// What fails the wait, or what it must wait through.
    pub reason: &'static str,
}

impl Case {
    fn new(reason: &'static str, workload: Value) -> Self {
        Self {
            name: text(&workload["metadata"]["name"]).to_owned(),
            before: None,
            is_broken_before: false,
            objects: vec![workload],
            later: Vec::new(),
            reason,
        }
    }

    pub fn kind(&self) -> &str {
        text(&self.objects[0]["kind"])
    }

    pub fn target(&self) -> String {
        format!("{}/{}", self.kind().to_lowercase(), self.name)
    }

    /// Makes it an update of a revision that runs the script.
    fn after(mut self, script: &str) -> Self {
        let mut before = self.objects[0].clone();
        before["spec"]["template"]["spec"] = pod_spec(running(script, json!({})));
        (self.before, self.is_broken_before) = (Some(before), script != SERVES);
        self
    }

    fn having(mut self, spec: Value) -> Self {
        let workload = &mut self.objects[0];
        workload["spec"] = with(workload["spec"].take(), spec);
        self
    }
}

/// With one pod.
pub fn workload(kind: &str, name: &str, spec: Value) -> Value {
    if kind == "Pod" {
        return pod(name, spec);
    }
    let mut object = with(deployment(name, 1, spec), json!({"kind": kind}));
    object["metadata"]["labels"] = json!({"app": name});
    let spec = object["spec"].as_object_mut().unwrap();
    if matches!(kind, "DaemonSet" | "Job") {
        spec.remove("replicas");
    }
    if kind == "Job" {
        spec.remove("selector");
        object["spec"]["template"]["spec"]["restartPolicy"] = json!("OnFailure");
        object["apiVersion"] = json!("batch/v1");
    }
    // Other tests add nodes that have no kubelet.
    object["spec"]["template"]["spec"]["nodeSelector"] = json!({"kubernetes.io/hostname": NODE});
    object
}

/// A pod spec. `more` is for its container.
pub fn running(script: &str, more: Value) -> Value {
    json!({"containers": [with(shell("app", script), more)]})
}

pub fn serving() -> Value {
    running(SERVES, json!({}))
}

/// A pod spec that waits for the Secret of this name, and that Secret.
pub fn needing_a_secret(name: &str, script: &str) -> (Value, Value) {
    let spec = running(script, json!({"envFrom": [{"secretRef": {"name": name}}]}));
    (spec, object("Secret", name))
}

fn object(kind: &str, name: &str) -> Value {
    json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}})
}

fn little_memory() -> Value {
    json!({"resources": {"limits": {"memory": "24Mi"}}})
}

/// A Job that makes a new pod for each try.
fn job(name: &str, script: &str, retries: u32) -> Value {
    let mut job = workload("Job", name, running(script, json!({})));
    job["spec"]["template"]["spec"]["restartPolicy"] = json!("Never");
    job["spec"]["backoffLimit"] = json!(retries);
    job
}

/// The namespace must enforce the `baseline` level of Pod Security.
#[rustfmt::skip]
pub fn broken() -> Vec<Case> {
    let update = |reason, kind, name, spec| Case::new(reason, workload(kind, name, spec)).after(SERVES);
    let container = |more| running(SERVES, more);
    let script = |script| running(script, json!({}));
    let dies_later = format!("sleep 3; {BAD_SETTING}");
    vec![
        update("ImageNotFound", "Deployment", "absent-image", container(json!({"image": "busybox:2", "imagePullPolicy": "Never"}))),
        update("InvalidImageName", "DaemonSet", "malformed-image", container(json!({"image": "busybox:${TAG}"}))),
        update("CommandNotFound", "StatefulSet", "missing-command", container(json!({"command": ["serve"]}))),
        update("InvalidConfig", "Deployment", "ready-then-dies", script(&dies_later)),
        update("PodCreationRejected", "Deployment", "pod-security", with(serving(), json!({"hostPID": true}))),
        update("PodCreationRejected", "StatefulSet", "pod-security-set", with(serving(), json!({"hostPID": true}))),
        Case::new("DiskFull", job("failed-job", FILLS_THE_DISK, 0)),
        Case::new("DiskFull", once("failed-pod", FILLS_THE_DISK)),
        update("InvalidConfig", "Deployment", "bad-setting", script(BAD_SETTING)),
        update("OOMKilled", "Deployment", "out-of-memory", running(RUNS_OUT_OF_MEMORY, little_memory())),
        update("NativeCrash", "DaemonSet", "segfault", script(SEGFAULTS)),
        update("PodCreationRejected", "Deployment", "missing-account", with(serving(), json!({"serviceAccountName": "nobody"}))),
        Case::new("InvalidConfig", job("retrying-job", BAD_SETTING, 6)),
    ]
}

/// A pod spec that runs `trouble` at its first starts, and `work` from then on.
fn at_first(times: u32, trouble: &str, work: &str, more: Value) -> Value {
    let mut spec = crashing_spec(times, trouble);
    let app = with(spec["containers"][0].take(), more);
    spec["containers"][0] = app;
    let script = &mut spec["containers"][0]["command"][2];
    *script = json!(text(script).replace(SERVES, work));
    spec
}

/// One awkward start, as this kind of workload.
#[rustfmt::skip]
fn awkward_start(how: &str, kind: &str) -> Case {
    let name = &format!("{how}-{}", kind.to_lowercase());
    let work = if kind == "Job" { "exit 0" } else { SERVES };
    let plain = running(work, json!({}));
    let (reason, spec, later) = match how {
        "dependency" => ("ConnectionFailed", at_first(4, MISSES_ITS_DATABASE, work, json!({})), None),
        "silent-dependency" => ("", at_first(3, &format!("{MISSES_ITS_DATABASE} 2>/dev/null"), work, json!({})), None),
        "one-crash" => ("", at_first(1, BAD_SETTING, work, json!({})), None),
        "one-oom" => ("", at_first(1, RUNS_OUT_OF_MEMORY, work, little_memory()), None),
        "late-file" => ("", at_first(3, "cat /state/token", work, json!({})), None),
        "slow-start" => {
            let probe = json!({"readinessProbe": {"exec": {"command": ["ls", "/tmp/up"]}, "periodSeconds": 3, "timeoutSeconds": 5}});
            ("", running(&format!("sleep 40; mkdir -p /tmp/up; {work}"), probe), None)
        }
        "late-secret" => {
            let (spec, secret) = needing_a_secret(name, work);
            ("MissingConfigSource", spec, Some(secret))
        }
        "late-volume" => {
            let mount = json!({"volumeMounts": [{"name": "it", "mountPath": "/config"}]});
            let volume = json!({"volumes": [{"name": "it", "configMap": {"name": name}}]});
            ("MissingConfigSource", with(running(work, mount), volume), Some(object("ConfigMap", name)))
        }
        "late-account" => {
            let spec = with(plain, json!({"serviceAccountName": name}));
            ("PodCreationRejected", spec, Some(object("ServiceAccount", name)))
        }
        // Unschedulable for a while, as in a scale-up.
        "late-place" => {
            let host = format!("{name}-host");
            let term = json!({"labelSelector": {"matchLabels": {"app": host}}, "topologyKey": "kubernetes.io/hostname"});
            let affinity = json!({"podAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [term]}});
            ("PodAffinityConflict", with(plain, json!({"affinity": affinity})), Some(pod(&host, serving())))
        }
        other => panic!("there is no awkward start {other}"),
    };
    Case { later: Vec::from_iter(later), ..Case::new(reason, workload(kind, name, spec)) }
}

#[rustfmt::skip]
pub fn awkward() -> Vec<Case> {
    let case = |kind, name, spec| Case::new("", workload(kind, name, spec));
    let changed = || running(SERVES, json!({"env": [{"name": "VERSION", "value": "2"}]}));
    let slow = || with(serving(), json!({"initContainers": [shell("migrate", "sleep 8")]}));
    let partition = json!({"replicas": 2, "updateStrategy": {"rollingUpdate": {"partition": 1}}});
    let mut cases = vec![
        case("Deployment", "mended", slow()).after(BAD_SETTING),
        case("Deployment", "mended-recreate", slow()).having(json!({"strategy": {"type": "Recreate"}})).after(BAD_SETTING),
        case("DaemonSet", "mended-daemon", slow()).after(BAD_SETTING),
        case("StatefulSet", "partition", changed()).having(partition).after(SERVES),
        case("StatefulSet", "on-delete", changed()).having(json!({"updateStrategy": {"type": "OnDelete"}})).after(SERVES),
        case("Deployment", "min-ready", changed()).having(json!({"minReadySeconds": 20})).after(SERVES),
        case("Deployment", "no-replicas", serving()).having(json!({"replicas": 0})),
        case("Job", "vanishing-job", running("sleep 8", json!({}))).having(json!({"ttlSecondsAfterFinished": 0})),
        awkward_start("one-crash", "Pod"),
        tight_quota(),
    ];
    for how in [
        "slow-start", "late-volume", "dependency", "silent-dependency", "one-crash", "one-oom",
        "late-file", "late-secret", "late-account", "late-place",
    ] {
        cases.extend(["Deployment", "StatefulSet", "DaemonSet", "Job"].map(|kind| awkward_start(how, kind)));
    }
    cases
}

/// The new pod is refused until the old one, which takes 35 seconds to stop, has gone.
fn tight_quota() -> Case {
    let with_storage = |script| {
        let spec = running(
            script,
            json!({"resources": {"requests": {"ephemeral-storage": "1Mi"}}}),
        );
        let spec = with(spec, json!({"terminationGracePeriodSeconds": 35}));
        workload("Deployment", "tight-quota", spec)
    };
    let strategy = json!({"strategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}});
    let mut case =
        Case::new("PodCreationRejected", with_storage("exec sleep 3601")).having(strategy);
    let hard = json!({"spec": {"hard": {"requests.ephemeral-storage": "1Mi"}}});
    case.before = Some(with_storage(SERVES));
    case.objects
        .push(with(object("ResourceQuota", "storage"), hard));
    case
}
