//! A test's own namespace, and what the operator has written in it.

use std::{
    any::Any,
    sync::{
        Once,
        atomic::{AtomicUsize, Ordering},
    },
    time::{SystemTime, UNIX_EPOCH},
};

use http::Method;
use parking_lot::{Mutex, RwLock};
use serde_json::{Value, json};
use tokio::sync::{Semaphore, SemaphorePermit};

use super::{
    FILLS_THE_DISK, Metrics, OPERATOR_USER, Request, api::RUNTIME, audit, described::Comparisons,
    eventually, get, items, kubectl, once, send, text, try_kubectl, until,
};

/// Every test holds this shared. One that disturbs the whole cluster holds it alone.
pub static CLUSTER: RwLock<()> = RwLock::new(());
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";
const PRIVATE_NAMESPACES: usize = 64;
/// How many tests share the cluster. There are more threads than this, since the tests that need it
/// alone each block one until the end.
static TURNS: Semaphore = Semaphore::const_new(6);

/// Waits for this test's turn, which lasts until its thread ends.
fn share_cluster() -> Box<dyn Any> {
    thread_local! {
        static TURN: SemaphorePermit<'static> = RUNTIME.block_on(TURNS.acquire()).unwrap();
    }
    TURN.with(|_| Box::new(CLUSTER.read_recursive()))
}

pub struct Namespace {
    pub name: String,
    comparisons: Mutex<Comparisons>,
    _hold: Box<dyn Any>,
}

fn prepare_cluster() {
    static PREPARED: Once = Once::new();
    PREPARED.call_once(exclude_private_namespaces);
}

/// Makes the deployed operator leave the private namespaces to operators that tests start.
pub fn exclude_private_namespaces() {
    let names: Vec<_> = (0..PRIVATE_NAMESPACES)
        .map(|number| format!("private-{number}"))
        .collect();
    let flag = format!("--exclude-namespaces={}", names.join(","));
    let deployed = get("/apis/apps/v1/namespaces/crashlens/deployments/crashlens");
    if !deployed["spec"].to_string().contains(&flag) {
        let add = json!([{"op": "add", "path": "/spec/template/spec/containers/0/args/-", "value": flag}]);
        kubectl(&[
            "-n",
            "crashlens",
            "patch",
            "deploy/crashlens",
            "--type=json",
            "-p",
            &add.to_string(),
        ]);
    }
    until("the operator to run with the flag", || {
        let pods = items("/api/v1/namespaces/crashlens/pods");
        pods.len() == 2
            && pods
                .iter()
                .all(|pod| pod["spec"].to_string().contains(&flag))
    });
    Metrics::of_leader();
}

fn policy(name: &str, spec: Value) -> Value {
    json!({
        "apiVersion": "crashlens.dev/v1alpha1", "kind": "CrashPolicy",
        "metadata": {"name": name}, "spec": spec,
    })
}

impl Namespace {
    /// A namespace without a policy.
    pub fn new(prefix: &str) -> Self {
        let shared = share_cluster();
        prepare_cluster();
        let unique = SystemTime::now()
            .duration_since(UNIX_EPOCH)
            .unwrap()
            .as_micros()
            % 100_000_000;
        Self::create(format!("{prefix}-{unique}"), shared)
    }

    /// A namespace with the policy `default`.
    pub fn with_policy(prefix: &str, spec: Value) -> Self {
        let namespace = Self::new(prefix);
        namespace.policy("default", spec);
        namespace
    }

    /// A namespace that the deployed operator leaves alone.
    pub fn private() -> Self {
        Self::next_private(share_cluster())
    }

    /// A private namespace, once no other test runs. None starts until it is dropped.
    pub fn exclusive() -> Self {
        Self::next_private(Box::new(CLUSTER.write()))
    }

    fn next_private(hold: Box<dyn Any>) -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        prepare_cluster();
        let name = eventually("a free private namespace", || {
            let name = format!(
                "private-{}",
                NEXT.fetch_add(1, Ordering::Relaxed) % PRIVATE_NAMESPACES
            );
            get(&format!("/api/v1/namespaces/{name}"))
                .is_null()
                .then_some(name)
        });
        Self::create(name, hold)
    }

    fn create(name: String, hold: Box<dyn Any>) -> Self {
        let object = json!({"metadata": {"name": name}});
        send(Method::POST, "/api/v1/namespaces", &object).unwrap();
        let namespace = Self {
            name,
            comparisons: Mutex::default(),
            _hold: hold,
        };
        until("the default ServiceAccount", || {
            !namespace.get("serviceaccounts/default").is_null()
        });
        namespace
    }

    #[track_caller]
    pub fn kubectl(&self, arguments: &[&str]) -> String {
        kubectl(&[&["-n", &self.name], arguments].concat())
    }

    pub fn try_apply(&self, manifest: &str) -> Result<String, String> {
        try_kubectl(&["-n", &self.name, "apply", "-f", "-"], manifest)
    }

    /// As `kubectl apply`, which costs so much CPU that it gets only what can't simply be created.
    #[track_caller]
    pub fn apply(&self, objects: &[Value]) {
        let rest = objects.iter().skip_while(|it| self.create_as_applied(it));
        // Not as a List, which kubectl would validate itself against the whole OpenAPI schema.
        let rest = String::from_iter(rest.map(Value::to_string));
        if !rest.is_empty() {
            self.try_apply(&rest).unwrap();
        }
    }

    /// With the annotation by which a later `kubectl apply` knows which fields to remove.
    fn create_as_applied(&self, object: &Value) -> bool {
        let mut applied = object.clone();
        applied["metadata"]["annotations"][LAST_APPLIED] = object.to_string().into();
        self.try_create(&applied).is_ok()
    }

    #[track_caller]
    pub fn create_all(&self, objects: &[Value]) {
        for object in objects {
            self.try_create(object).unwrap();
        }
    }

    fn try_create(&self, object: &Value) -> kube::Result<Value> {
        let version = text(&object["apiVersion"]);
        let root = if version == "v1" { "api" } else { "apis" };
        let plural = format!("{}s", text(&object["kind"]).to_lowercase());
        let plural = plural.replace("cys", "cies").replace("sss", "sses");
        let post = |scope: &str| {
            let path = format!("/{root}/{version}/{scope}{plural}?fieldValidation=Strict");
            send(Method::POST, &path, object)
        };
        match post(&format!("namespaces/{}/", self.name)) {
            Err(kube::Error::Api(status)) if status.code == 404 => post(""),
            outcome => outcome,
        }
    }

    pub fn try_policy(&self, name: &str, spec: Value) -> Result<String, String> {
        self.try_apply(&policy(name, spec).to_string())
    }

    /// Creates or edits a policy.
    #[track_caller]
    pub fn policy(&self, name: &str, spec: Value) {
        self.apply(&[policy(name, spec)]);
    }

    fn path(&self, rest: &str) -> String {
        let group = match rest.split(['/', '?']).next().unwrap() {
            "crashpolicies" | "crashreports" => "apis/crashlens.dev/v1alpha1",
            "events" => "apis/events.k8s.io/v1",
            "deployments" | "statefulsets" | "daemonsets" => "apis/apps/v1",
            "jobs" => "apis/batch/v1",
            "leases" => "apis/coordination.k8s.io/v1",
            _ => "api/v1",
        };
        format!("/{group}/namespaces/{}/{rest}", self.name)
    }

    /// An object such as "pods/api", or null.
    pub fn get(&self, object: &str) -> Value {
        get(&self.path(object))
    }

    /// Applies a JSON merge patch.
    #[track_caller]
    pub fn patch(&self, object: &str, patch: Value) {
        send(Method::PATCH, &self.path(object), &patch).unwrap();
    }

    pub fn list(&self, resource: &str) -> Vec<Value> {
        items(&self.path(resource))
    }

    pub fn pod(&self, name: &str) -> Value {
        self.get(&format!("pods/{name}"))
    }

    /// The names of the pods with the label `app`, once there are `count` of them.
    pub fn pods_of(&self, app: &str, count: usize) -> Vec<String> {
        eventually(&format!("{count} pods of {app}"), || {
            let pods = self.list(&format!("pods?labelSelector=app%3D{app}"));
            let names = pods
                .iter()
                .map(|pod| text(&pod["metadata"]["name"]).to_owned());
            (pods.len() == count).then(|| names.collect())
        })
    }

    pub fn wait_for_phase(&self, pod: &str, phase: &str) {
        until(&format!("{pod} to be {phase}"), || {
            self.pod(pod)["status"]["phase"] == phase
        });
    }

    pub fn restarts(&self, pod: &str) -> u64 {
        self.pod(pod)["status"]["containerStatuses"][0]["restartCount"]
            .as_u64()
            .unwrap_or(0)
    }

    /// Hurries the kubelet, which looks at a pod again when it changes.
    pub fn nudge(&self, pod: &str) {
        let now = format!("{:?}", SystemTime::now());
        let change = json!({"metadata": {"annotations": {"example.com/nudge": now}}});
        self.patch(&format!("pods/{pod}"), change);
    }

    /// Waits for restarts, and hurries them.
    pub fn wait_for_restarts(&self, pod: &str, count: u64) {
        until(&format!("{count} restarts of {pod}"), || {
            let is_done = self.restarts(pod) >= count;
            if !is_done
                && self.pod(pod)["status"]["containerStatuses"][0]["state"]["running"].is_null()
            {
                self.nudge(pod);
            }
            is_done
        });
    }

    /// The findings in a pod's annotation.
    pub fn findings(&self, pod: &str) -> Vec<Value> {
        let pod = self.pod(pod);
        serde_json::from_str(text(
            &pod["metadata"]["annotations"]["crashlens.dev/findings"],
        ))
        .unwrap_or_default()
    }

    /// Waits for a finding with this reason.
    #[track_caller]
    pub fn finding(&self, pod: &str, reason: &str) -> Value {
        self.finding_where(pod, reason, |finding| finding["reason"] == reason)
    }

    #[track_caller]
    pub fn finding_where(&self, pod: &str, what: &str, wanted: impl Fn(&Value) -> bool) -> Value {
        let finding = eventually(&format!("{what} on {pod}"), || {
            self.findings(pod).into_iter().find(&wanted)
        });
        self.compare_description(pod, text(&finding["reason"]));
        finding
    }

    /// Call it once an object has a fault. The namespace's description must then give the live
    /// answer, or the test fails at its end.
    pub fn compare_description(&self, object: &str, reason: &str) {
        self.comparisons.lock().cover(&self.name, object, reason);
    }

    /// For generated objects that are too many to describe.
    pub fn waive_description(&self) {
        self.comparisons.lock().waive();
    }

    /// For a test that has waited for no fault.
    pub fn compare_description_unless_done(&self) {
        if !std::thread::panicking() {
            self.comparisons.lock().compare_unless_done(&self.name);
        }
    }

    pub fn is_annotated(&self, pod: &str) -> bool {
        self.pod(pod)["metadata"]["annotations"]
            .to_string()
            .contains("\"crashlens.dev/")
    }

    /// The operator's Events about an object.
    pub fn events(&self, object: &str) -> Vec<Value> {
        let mut events =
            self.list("events?fieldSelector=reportingController%3Dcrashlens.dev/operator");
        events.retain(|event| event["regarding"]["name"] == object);
        events
    }

    #[track_caller]
    pub fn event(&self, object: &str, reason: &str) -> Value {
        let event = eventually(&format!("a {reason} Event on {object}"), || {
            self.events(object)
                .into_iter()
                .find(|event| event["reason"] == reason)
        });
        if event["type"] == "Warning" {
            self.compare_description(object, reason);
        }
        event
    }

    /// The statuses of a workload's reports.
    pub fn reports(&self, workload: &str) -> Vec<Value> {
        let reports = self.list(&format!(
            "crashreports?labelSelector=crashlens.dev/workload%3D{workload}"
        ));
        reports
            .into_iter()
            .map(|report| report["status"].clone())
            .collect()
    }

    /// Waits until the workload has exactly one report, and it has this reason and count.
    #[track_caller]
    pub fn report(&self, workload: &str, reason: &str, count: u64) -> Value {
        eventually(
            &format!("one {reason} report of {workload} with count {count}"),
            || {
                let [report] = <[Value; 1]>::try_from(self.reports(workload)).ok()?;
                (report["finding"]["reason"] == reason && report["count"] == count)
                    .then_some(report)
            },
        )
    }

    /// Asserts that a pod's one crash was told exactly once: an annotation, an Event, a count of 1.
    #[track_caller]
    pub fn assert_reported_once(&self, pod: &str, reason: &str) {
        self.finding(pod, reason);
        self.report(pod, reason, 1);
        let event = self.event(pod, reason);
        assert_eq!(
            (self.events(pod).len(), &event["series"]),
            (1, &Value::Null)
        );
    }

    /// The sum of this namespace's series with these labels, on the leader.
    pub fn metric(&self, name: &str, labels: &[(&str, &str)]) -> Option<f64> {
        Metrics::of_leader().sum(name, &[labels, &[("namespace", &self.name)]].concat())
    }

    #[track_caller]
    pub fn wait_for_metric(&self, name: &str, labels: &[(&str, &str)], value: Option<f64>) {
        until(&format!("{name}{labels:?} to be {value:?}"), || {
            self.metric(name, labels) == value
        });
    }

    /// Crashes a pod named `sentinel` and waits until it is counted. By then the operator has dealt
    /// with everything that happened before, which lets a test assert that nothing was done.
    pub fn catch_up(&self) {
        self.apply(&[once("sentinel", FILLS_THE_DISK)]);
        self.wait_for_metric(
            "crashlens_container_crashes_total",
            &[("workload", "sentinel")],
            Some(1.0),
        );
    }

    /// What the deployed operator has asked about this namespace.
    pub fn requests(&self) -> Vec<Request> {
        self.requests_by(OPERATOR_USER)
    }

    pub fn requests_by(&self, user: &str) -> Vec<Request> {
        audit::requests(user, &self.name)
    }

    /// How often the deployed operator did `verb` to an object.
    pub fn count(&self, verb: &str, resource: &str, name: &str) -> usize {
        let is_wanted = |r: &&Request| r.verb == verb && r.resource == resource && r.name == name;
        self.requests().iter().filter(is_wanted).count()
    }
}

impl Drop for Namespace {
    fn drop(&mut self) {
        self.compare_description_unless_done();
        if std::thread::panicking() {
            let columns = "custom-columns=NAME:.metadata.name,STATUS:.status.containerStatuses[*].state,\
                           FINDINGS:.metadata.annotations.crashlens\\.dev/findings";
            for what in [
                &["pods", "-o", columns][..],
                &["events,crashreports,crashpolicies"],
            ] {
                let shown = try_kubectl(&[&["-n", &self.name, "get"], what].concat(), "");
                eprintln!("{}", shown.unwrap_or_else(|error| error));
            }
        }
        let path = format!("/api/v1/namespaces/{}", self.name);
        let _ = send(Method::DELETE, &path, &json!({}));
        // The namespace controller waits five seconds, which crash loops would spend on restarts.
        let _ = send(Method::DELETE, &self.path("pods"), &json!({}));
        let disagreements = self.comparisons.get_mut().disagreements.join("\n");
        assert!(
            disagreements.is_empty() || std::thread::panicking(),
            "kubectl describe gives another answer than the cluster:\n{disagreements}"
        );
    }
}
