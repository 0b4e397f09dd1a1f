//! Holds every scenario to this: what `kubectl describe` prints gives the answer that the cluster gives.

use std::{
    collections::{BTreeMap, BTreeSet},
    fs::{self, File},
    path::{Path, PathBuf},
    process::{Command, Stdio},
    thread::sleep,
    time::{Duration, Instant},
};

use serde_json::{Value, json};

use super::{NODE, api::get_text, cluster_dir, items, list, patience, text, try_with_input};

/// What a description can't show: the live reason, words of its summary, and words that must then
/// be under "Not seen". The description may give `Unknown` or nothing in its place, but no other cause.
const HIDDEN: &[(&str, &str, &str)] = &[
    ("SchedulingGated", "", "scheduling gates"),
    ("SchedulerNotResponding", "", "scheduler"),
    (
        "ResourceClaimUnavailable",
        "has not tried",
        "resource claims",
    ),
    (
        "ScheduleMissed",
        "startingDeadlineSeconds",
        "made or edited",
    ),
    ("FinalizerPending", "", "finalizers"),
    ("VolumeUnmountFailed", "", "finalizers"),
    // A node that is gone can't be told from one that wasn't described.
    ("NodeLost", "", "node's condition"),
    // Such a pod's description has no time at all.
    ("Unknown", "has not picked up", "exact times"),
    ("ServicePortMismatch", "", "names of container ports"),
    (
        "ReadinessProbeFailed",
        "Keeps dropping out",
        "past conditions",
    ),
];

/// The comparisons of one namespace.
#[derive(Default)]
pub struct Comparisons {
    rounds: usize,
    /// The objects and reasons that have been compared.
    covered: BTreeSet<(String, String)>,
    pub disagreements: Vec<String>,
}

impl Comparisons {
    /// Compares the whole namespace, unless that was done while it had this fault.
    pub fn cover(&mut self, namespace: &str, object: &str, reason: &str) {
        if self.covered.insert((object.to_owned(), reason.to_owned())) {
            self.compare(namespace);
        }
    }

    pub fn waive(&mut self) {
        self.rounds += 1;
    }

    pub fn compare_unless_done(&mut self, namespace: &str) {
        if self.rounds == 0 {
            self.compare(namespace);
        }
    }

    /// Objects change between the two readings, so each has to agree only once.
    fn compare(&mut self, namespace: &str) {
        let deadline = Instant::now() + patience();
        let mut open = self.round(namespace);
        let mut pause = Duration::from_millis(500);
        while !open.is_empty() && Instant::now() < deadline {
            sleep(pause);
            pause = (pause * 2).min(Duration::from_secs(5));
            let mut latest = self.round(namespace);
            latest.retain(|object, _| open.contains_key(object));
            open = latest;
        }
        if !open.is_empty() {
            let dump = [
                "-n",
                namespace,
                "get",
                "all,events,pvc,pv,sc,nodes",
                "-o",
                "json",
            ];
            kubectl_to(&self.file(namespace, "dump.json"), &dump);
            let files = format!("described/{namespace}.{}.*", self.rounds);
            let lines = (open.iter()).map(|(object, how)| format!("{object}: {how}; see {files}"));
            self.disagreements.extend(lines);
        }
    }

    /// Among the cluster's logs, which are saved when a test fails.
    fn file(&self, namespace: &str, ending: &str) -> PathBuf {
        let folder = cluster_dir().join("logs/described");
        fs::create_dir_all(&folder).unwrap();
        folder.join(format!("{namespace}.{}.{ending}", self.rounds))
    }

    /// Asks both ways, and returns how the answers differ for each object.
    fn round(&mut self, namespace: &str) -> BTreeMap<String, String> {
        self.rounds += 1;
        let [description, rest] = ["txt", "rest.txt"].map(|it| self.file(namespace, it));
        let pods = items(&format!("/api/v1/namespaces/{namespace}/pods"));
        let kinds = kinds(namespace, &pods);
        kubectl_to(&description, &["-n", namespace, "describe", &kinds]);
        fs::write(&rest, own_objects(namespace) + &logs(namespace)).unwrap();
        let live = explain(namespace, &[]);
        fs::write(self.file(namespace, "live.json"), live.to_string()).unwrap();
        let paths = [&description, &rest].map(|it| it.to_str().unwrap());
        let described = match fs::metadata(&description).unwrap().len() {
            // An empty file is refused, as it should be.
            0 => json!({}),
            _ => explain(namespace, &["-f", paths[0], "-f", paths[1]]),
        };

        let differences = differences(&live, &described);
        let agreed = findings_in(&live).filter(|(name, _)| !differences.contains_key(*name));
        (self.covered).extend(agreed.map(|(name, it)| (name.into(), text(&it["reason"]).into())));
        differences
    }
}

/// Nodes and volumes cost the most to describe, so they are left out where a person would.
fn kinds(namespace: &str, pods: &[Value]) -> String {
    let claims = items(&format!(
        "/api/v1/namespaces/{namespace}/persistentvolumeclaims"
    ));
    let is_plain = |it: &Value| {
        it["spec"]["nodeName"] == NODE && it["metadata"]["deletionTimestamp"].is_null()
    };
    let mut kinds = vec!["pods,svc,deploy,rs,sts,ds,jobs,cj,hpa"];
    kinds.extend((!claims.is_empty()).then_some("pvc,pv,sc"));
    kinds.extend((!pods.iter().all(is_plain)).then_some("nodes"));
    kinds.join(",")
}

/// It fails over another test's node that has just gone, and prints the rest all the same.
fn kubectl_to(file: &Path, arguments: &[&str]) {
    let mut command = Command::new("kubectl");
    command.args(arguments).stderr(Stdio::null());
    command
        .stdout(File::create(file).unwrap())
        .status()
        .unwrap();
}

/// The policies and reports, which the live answer has too.
fn own_objects(namespace: &str) -> String {
    let path = format!("/apis/crashlens.dev/v1alpha1/namespaces/{namespace}");
    let all = ["crashpolicies", "crashreports"].map(|it| items(&format!("{path}/{it}")));
    format!("{}\n", json!({"kind": "List", "items": all.concat()}))
}

/// The logs of the containers that have died or aren't ready, as they would be pasted.
fn logs(namespace: &str) -> String {
    let (path, mut paste) = (
        format!("/api/v1/namespaces/{namespace}/pods"),
        String::new(),
    );
    for pod in items(&format!("{path}?fieldSelector=spec.nodeName%3D{NODE}")) {
        let name = text(&pod["metadata"]["name"]);
        let statuses = ["initContainerStatuses", "containerStatuses"].map(|it| &pod["status"][it]);
        for status in statuses.into_iter().flat_map(list) {
            let container = text(&status["name"]);
            let has_died = status["lastState"]["terminated"].is_object();
            let is_unwell = status["ready"] == false && status["containerID"].is_string();
            for (flag, is_wanted) in [("", is_unwell), (" --previous", has_died)] {
                let previous = !flag.is_empty();
                let query = format!("container={container}&previous={previous}&timestamps=true");
                let log = is_wanted.then(|| get_text(&format!("{path}/{name}/log?{query}")));
                let command = format!("kubectl logs {name} -c {container} --timestamps{flag}");
                paste.extend(log.flatten().map(|log| format!("$ {command}\n{log}\n")));
            }
        }
    }
    paste
}

fn explain(namespace: &str, arguments: &[&str]) -> Value {
    let arguments = [&["explain", "-o", "json", "-n", namespace], arguments].concat();
    let answer = try_with_input(env!("CARGO_BIN_EXE_crashlens"), &arguments, "");
    serde_json::from_str(&answer.unwrap()).unwrap()
}

/// Each with the name of its pod, workload or Service.
pub fn findings_in(answer: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let objects = ["pods", "workloads", "services"].map(|it| list(&answer[it]));
    let objects = objects.into_iter().flatten();
    objects.flat_map(|it| list(&it["findings"]).map(|finding| (text(&it["name"]), finding)))
}

fn differences(live: &Value, described: &Value) -> BTreeMap<String, String> {
    let gaps = described["incomplete"].to_string();
    let is_hidden = |finding: &Value| {
        HIDDEN.iter().any(|(reason, words, gap)| {
            finding["reason"] == *reason
                && text(&finding["summary"]).contains(words)
                && gaps.contains(gap)
        })
    };
    let fault = |it: &Value| format!("{} {}", text(&it["container"]), text(&it["reason"]));
    let faults = |all: &[&Value]| BTreeSet::from_iter(all.iter().map(|it| fault(it)));
    let names = findings_in(live)
        .chain(findings_in(described))
        .map(|it| it.0);
    let differences = BTreeSet::from_iter(names).into_iter().filter_map(|name| {
        let [live, described] = [live, described].map(|answer| {
            Vec::from_iter(findings_in(answer).filter(|it| it.0 == name).map(|it| it.1))
        });
        let (expected, found) = (faults(&live), faults(&described));
        let missed = Vec::from_iter(live.iter().filter(|it| !found.contains(&fault(it))));
        let mut added = described.iter().filter(|it| !expected.contains(&fault(it)));
        let agrees = missed.iter().all(|it| is_hidden(it))
            && added.all(|it| it["reason"] == "Unknown" && !missed.is_empty());
        (!agrees).then(|| {
            (
                name.to_owned(),
                format!("live {expected:?}, described {found:?}"),
            )
        })
    });
    differences.collect()
}
