//! Workloads that fail on order, and healthy ones that must never be blamed.
//!
//! An order is a file in a folder of the host. The container removes it, and then fails for real.

use std::{fs, path::PathBuf};

use fastrand::Rng;
use serde_json::{Value, json};

use crate::{
    PATIENCE, Soak, api,
    harness::{self, FILLS_THE_DISK, cluster_dir, deployment, pod_spec, shell, text, with},
    ledger::{Episode, Span, Story, now, say},
    pause, until, within,
};

const STORIES: [Story; 5] = [
    Story::RecoversInPlace,
    Story::MendedByRollout,
    Story::FailedJob,
    Story::Unschedulable,
    Story::OneCrash,
];
/// Each begins with another story. It has one at a time, which keeps its receiver under the caps.
pub const TEAMS: usize = STORIES.len();
const HEALTHY: &str = "soak-healthy";
const FAILURES: [(&str, &str); 3] = [
    ("DiskFull", FILLS_THE_DISK),
    ("FileNotFound", "exec cat /etc/mailer/config.yaml"),
    ("ConnectionFailed", "exec wget -qO- http://127.0.0.1:5984/"),
];
/// Seconds between the crashes of a loop. The policy's `recoverAfter` is twice that.
const LOOP_PERIOD: u32 = 15;

fn namespace_of(team: usize) -> String {
    format!("soak-{team}")
}

pub fn namespaces() -> impl Iterator<Item = String> {
    (0..TEAMS).map(namespace_of).chain([HEALTHY.to_owned()])
}

fn path(namespace: &str, rest: &str) -> String {
    let group = match rest.split(['/', '?']).next().unwrap() {
        "crashpolicies" => "apis/crashlens.dev/v1alpha1",
        "deployments" => "apis/apps/v1",
        "jobs" => "apis/batch/v1",
        _ => "api/v1",
    };
    format!("/{group}/namespaces/{namespace}/{rest}")
}

fn orders() -> PathBuf {
    cluster_dir().join("orders")
}

pub fn prepare() {
    fs::create_dir(orders()).unwrap();
    for namespace in namespaces() {
        let object = json!({"metadata": {"name": namespace}});
        api::create("/api/v1/namespaces", &object);
        let usual = json!({
            "notify": [{"receiver": namespace}],
            "restarts": {"recoverAfter": format!("{}s", 2 * LOOP_PERIOD)},
            // On a busy machine, a healthy pod can wait for minutes after a restart of the API server.
            "pending": {"after": "10m"},
        });
        let stuck = json!({"priority": 1, "selector": {"matchLabels": {"stuck": "yes"}}, "pending": {"after": "5s"}});
        for (name, spec) in [("usual", usual.clone()), ("stuck", with(usual, stuck))] {
            let policy = json!({
                "apiVersion": "crashlens.dev/v1alpha1", "kind": "CrashPolicy",
                "metadata": {"name": name}, "spec": spec,
            });
            api::create(&path(&namespace, "crashpolicies"), &policy);
        }
    }
    let idle = harness::looping("idle", "exec sleep 2147483647");
    api::create(&path(HEALTHY, "pods"), &idle);
}

/// Returns the resource version of the change.
pub fn touch_a_pod() -> u64 {
    let change = json!({"metadata": {"annotations": {"example.com/touched": now().to_string()}}});
    let pod = api::patch(&path(HEALTHY, "pods/idle"), &change);
    text(&pod["metadata"]["resourceVersion"]).parse().unwrap()
}

fn job(name: &str, spec: Value) -> Value {
    let template = json!({
        "metadata": {"labels": {"app": name}},
        "spec": pod_spec(with(spec, json!({"restartPolicy": "Never"}))),
    });
    json!({
        "apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name},
        "spec": {"backoffLimit": 0, "template": template},
    })
}

/// A name for each number, with no part that looks generated.
fn name_of(number: usize) -> String {
    let syllables = ["ba", "de", "ki", "lo", "mu", "na", "ro", "su"];
    (0..4)
        .map(|place| syllables[(number >> (3 * place)) % 8])
        .collect()
}

/// Rolls and scales a server that is slow to be Ready and is killed at its end, and runs Jobs that succeed.
pub fn keep_rolling(soak: &Soak, mut random: Rng) {
    let noise = "echo 'ERROR connection refused, retrying'; sleep 2";
    let server = with(
        shell("app", &format!("{noise}; exec httpd -f -p 8080")),
        json!({"readinessProbe": {"tcpSocket": {"port": 8080}, "periodSeconds": 3, "timeoutSeconds": 10}}),
    );
    let mut web = deployment("web", 2, json!({"containers": [server]}));
    web["spec"]["revisionHistoryLimit"] = json!(2);
    api::create(&path(HEALTHY, "deployments"), &web);
    let service = json!({
        "metadata": {"name": "web"},
        "spec": {"selector": {"app": "web"}, "ports": [{"port": 8080}]},
    });
    api::create(&path(HEALTHY, "services"), &service);

    for number in 0.. {
        pause(random.u32(20..40));
        if now() > soak.seconds {
            return;
        }
        let release = json!({"metadata": {"annotations": {"release": number.to_string()}}});
        let change = json!({"spec": {"replicas": random.u8(1..=2), "template": release}});
        api::patch(&path(HEALTHY, "deployments/web"), &change);
        let name = format!("chore{}", name_of(number));
        let mut chore = job(&name, json!({"containers": [shell("app", noise)]}));
        chore["spec"]["ttlSecondsAfterFinished"] = json!(10);
        api::create(&path(HEALTHY, "jobs"), &chore);
        soak.ledger.lock().healthy_rollouts += 1;
    }
}

pub fn keep_failing(soak: &Soak, team: usize, mut random: Rng) {
    let mut story = STORIES[team];
    for number in (team..).step_by(TEAMS) {
        let workload = Workload {
            soak,
            namespace: namespace_of(team),
            name: name_of(number),
            story,
        };
        workload.play(&mut random);
        pause(random.u32(..10));
        if now() > soak.seconds {
            return;
        }
        story = random.choice(STORIES).unwrap();
    }
}

struct Workload<'a> {
    soak: &'a Soak,
    namespace: String,
    name: String,
    story: Story,
}

impl Workload<'_> {
    fn play(&self, random: &mut Rng) {
        let (failure, later_crashes) = (random.choice(FAILURES).unwrap(), random.u8(..3));
        self.create(failure);
        match self.story {
            Story::RecoversInPlace | Story::MendedByRollout => {
                // So quickly that the status can skip one.
                (0..3).for_each(|_| self.order_a_crash());
                self.shows_its_crashes();
                self.await_message("firing", || _ = self.loop_on());
                (0..later_crashes).for_each(|_| _ = self.loop_on());
            }
            Story::FailedJob => {
                self.crash();
                self.await_message("firing", || {});
            }
            Story::Unschedulable => {
                let is_judged = || self.pod()["status"]["conditions"][0]["status"] == "False";
                until("the scheduler's verdict", is_judged);
                let pod = format!("pods/{}", text(&self.pod()["metadata"]["name"]));
                let label = json!({"metadata": {"labels": {"stuck": "yes"}}});
                api::patch(&path(&self.namespace, &pod), &label);
                self.await_message("firing", || {});
            }
            Story::OneCrash => self.crash(),
        }
        // A Job's or a pod's message has had its time by now, and so would one that is repeated.
        if !matches!(self.story, Story::RecoversInPlace | Story::MendedByRollout) {
            pause(random.u32(20..40));
        }
        self.mend();
        if self.story != Story::OneCrash {
            self.await_message("resolved", || {});
        }
        api::delete(&self.path());
    }

    fn resource(&self) -> &'static str {
        match self.story {
            Story::FailedJob => "jobs",
            _ => "deployments",
        }
    }

    fn path(&self) -> String {
        path(
            &self.namespace,
            &format!("{}/{}", self.resource(), self.name),
        )
    }

    fn note<T>(&self, edit: impl FnOnce(&mut Episode) -> T) -> T {
        edit(
            self.soak
                .ledger
                .lock()
                .episodes
                .get_mut(&self.name)
                .unwrap(),
        )
    }

    fn create(&self, (mut reason, failure): (&'static str, &str)) {
        let Self { name, story, .. } = self;
        let order = format!("/orders/{name}");
        let script = format!("until [ -e {order} ]; do sleep 1; done; rm {order}; {failure}");
        let mount = json!({"volumeMounts": [{"name": "orders", "mountPath": "/orders"}]});
        let mut spec = json!({
            "containers": [with(shell("app", &script), mount)],
            "volumes": [{"name": "orders", "hostPath": {"path": orders()}}],
        });
        if *story == Story::Unschedulable {
            (spec["nodeSelector"], reason) = (json!({"pool": "gone"}), "NodeAffinityMismatch");
        }
        let mut object = deployment(name, 1, spec.clone());
        object["spec"]["strategy"] = json!({"type": "Recreate"});
        if *story == Story::FailedJob {
            object = job(name, spec);
        }
        say(&format!("{name}: {story:?}, {reason}"));
        let episode = Episode {
            namespace: self.namespace.clone(),
            story: *story,
            reason,
            crashes: Vec::new(),
            mended: None,
        };
        (self.soak.ledger.lock().episodes).insert(name.clone(), episode);
        api::create(&path(&self.namespace, self.resource()), &object);
    }

    fn pods(&self) -> String {
        let pods = format!("pods?labelSelector=app%3D{}", self.name);
        path(&self.namespace, &pods)
    }

    fn pod(&self) -> Value {
        api::list(&self.pods()).pop().unwrap_or_default()
    }

    fn order_a_crash(&self) {
        let (order, from) = (orders().join(&self.name), now());
        fs::write(&order, "").unwrap();
        until("a container to take its order", || !order.exists());
        self.note(|it| it.crashes.push(Span { from, to: f64::MAX }));
    }

    /// Notes which crashes the pod's status has come to show. Returns whether that is all.
    fn shows_its_crashes(&self) -> bool {
        let pod = api::glance(&self.pods()).pop().unwrap_or_default();
        let restarts = pod["status"]["containerStatuses"][0]["restartCount"].as_u64();
        let shown =
            restarts.unwrap_or(0) as usize + usize::from(pod["status"]["phase"] == "Failed");
        self.note(|episode| {
            (episode.crashes.iter_mut().take(shown)).for_each(|it| it.to = it.to.min(now()));
            shown >= episode.crashes.len()
        })
    }

    fn crash(&self) {
        self.order_a_crash();
        until("the kubelet to tell of a crash", || {
            self.shows_its_crashes()
        });
    }

    /// It doesn't wait for the API server, since a loop that paused would have recovered.
    fn loop_on(&self) -> bool {
        let last = self.note(|it| it.crashes.last().map_or(0.0, |it| it.from));
        let rest = last + f64::from(LOOP_PERIOD) - now();
        pause(rest.max(0.0) as u32);
        self.order_a_crash();
        within(LOOP_PERIOD.into(), || self.shows_its_crashes())
    }

    /// The audit tells of one that never comes.
    fn await_message(&self, status: &str, meanwhile: impl Fn()) {
        let has_come = || {
            let messages = &self.soak.ledger.lock().messages;
            (messages.iter()).any(|it| it.is_about(&self.name) && it.body["status"] == status)
        };
        within(PATIENCE, || {
            has_come() || {
                meanwhile();
                false
            }
        });
    }

    fn mend(&self) {
        let mut watched = None;
        until("a moment to mend it", || {
            watched = None;
            let is_shown = match self.story {
                // Its pod goes before this crash is in its report.
                Story::MendedByRollout => self.loop_on(),
                _ => self.shows_its_crashes(),
            };
            watched = self.soak.watches.try_read().filter(|_| is_shown);
            watched.is_some()
        });
        self.note(|it| {
            let last_crash = it
                .crashes
                .last()
                .filter(|_| it.story == Story::RecoversInPlace);
            it.mended = Some(last_crash.map_or_else(now, |it| it.from));
        });
        say(&format!("{}: mended", self.name));
        match self.story {
            Story::RecoversInPlace => {}
            Story::MendedByRollout => {
                let spec = json!({"containers": [shell("app", "exec sleep 2147483647")]});
                let change = json!({"spec": {"template": {"spec": spec}}});
                api::patch(&self.path(), &change);
            }
            _ => api::delete(&self.path()),
        }
    }
}
