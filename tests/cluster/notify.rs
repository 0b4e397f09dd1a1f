//! Notifications, from a test's own operator to receivers on loopback and a real Alertmanager.

use std::{fs, path::Path, sync::Arc, time::Instant};

use axum::{
    Router,
    http::{StatusCode, Uri},
};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{net::TcpListener, runtime::Runtime};

use crate::{harness::*, tools::*};

/// Keeps what is posted to each path. `hung` never answers, and `busy` asks for a pause at first.
struct Inbox {
    address: String,
    posts: Arc<Mutex<Vec<(String, Instant, Value)>>>,
    _runtime: Runtime,
}

impl Inbox {
    fn start() -> Self {
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap().to_string();
        let posts = Arc::<Mutex<Vec<(String, Instant, Value)>>>::default();
        let received = Arc::clone(&posts);
        let routes = Router::new().fallback(async move |uri: Uri, body: String| {
            let name = uri.path()[1..].to_owned();
            let is_first = !received.lock().iter().any(|it| it.0 == name);
            let post = (
                name.clone(),
                Instant::now(),
                serde_json::from_str(&body).unwrap(),
            );
            received.lock().push(post);
            let status = match &*name {
                "hung" => std::future::pending().await,
                "busy" if is_first => StatusCode::TOO_MANY_REQUESTS,
                _ => StatusCode::OK,
            };
            (status, [("retry-after", "4")])
        });
        runtime.spawn(axum::serve(listener, routes).into_future());
        Self {
            address,
            posts,
            _runtime: runtime,
        }
    }

    fn receiver(&self, name: &str, kind: &str, namespace: &str) -> Value {
        let url = format!("http://{}/{name}?token=s3cret", self.address);
        json!({"name": name, "type": kind, "url": url, "namespaces": [namespace]})
    }

    fn of(&self, name: &str) -> Vec<(Instant, Value)> {
        let posts = self.posts.lock();
        let wanted = posts.iter().filter(|it| it.0 == name);
        wanted.map(|it| (it.1, it.2.clone())).collect()
    }

    #[track_caller]
    fn wait_for(&self, name: &str, count: usize) -> Vec<(Instant, Value)> {
        eventually(&format!("{count} posts to {name}"), || {
            Some(self.of(name)).filter(|it| it.len() >= count)
        })
    }
}

/// As the kubelet does, at one stroke.
fn replace(file: &Path, text: &str) {
    fs::write(file.with_extension("new"), text).unwrap();
    fs::rename(file.with_extension("new"), file).unwrap();
}

/// `STATUS REASON KIND/NAME` of a webhook's messages, sorted.
fn briefs(posts: &[(Instant, Value)]) -> Vec<String> {
    let mut all = Vec::from_iter(posts.iter().map(|(_, it)| {
        let (incident, root) = (&it["incident"], &it["incident"]["root"]);
        let [status, reason, kind, name] = [
            &it["status"],
            &incident["reason"],
            &root["kind"],
            &root["name"],
        ]
        .map(text);
        format!("{status} {reason} {kind}/{name}")
    }));
    all.sort();
    all
}

fn break_workloads(ns: &Namespace) {
    let running = |script| json!({"containers": [shell("app", script)]});
    let failing = with(
        running("cat /etc/absent.yaml"),
        json!({"restartPolicy": "Never"}),
    );
    ns.apply(&[
        json!({
            "apiVersion": "v1", "kind": "Service", "metadata": {"name": "db"},
            "spec": {"selector": {"app": "db"}, "ports": [{"port": 5432}]},
        }),
        deployment("db", 1, running(FILLS_THE_DISK)),
        deployment(
            "orders",
            2,
            running("echo 'panic: dial tcp db:5432: connect: connection refused'; exit 2"),
        ),
        json!({
            "apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "migrate"},
            "spec": {"backoffLimit": 0, "template": {"spec": pod_spec(failing)}},
        }),
        once("single", FILLS_THE_DISK),
        pod(
            "known",
            json!({"containers": [shell("known", FILLS_THE_DISK)]}),
        ),
    ]);
}

#[test]
#[ignore = "needs a cluster"]
fn each_receiver_hears_of_an_incident_once_and_of_its_end_across_a_restart() {
    let (ns, dir, inbox) = (
        Namespace::for_own_operator(),
        TempDir::new().unwrap(),
        Inbox::start(),
    );
    // The rules that deploy/ grants in the operator's own namespace.
    let role = get("/apis/rbac.authorization.k8s.io/v1/namespaces/crashlens/roles/crashlens-lease");
    let rules = json!({"rules": role["rules"]}).to_string();
    ns.kubectl(&["patch", "role", "lease", "-p", &rules]);
    let config = json!({
        "route": {"receiver": "test", "group_by": ["..."], "group_wait": "0s", "group_interval": "1s"},
        "receivers": [{"name": "test", "webhook_configs": [{"url": format!("http://{}/paged", inbox.address)}]}],
    });
    let program = in_repo("tooling/alertmanager").display().to_string();
    let arguments = ["--storage.path=alerts", "--cluster.listen-address="];
    let alertmanager = Server::start(&program, dir.path(), &config, &arguments);

    let names = [
        "hung", "hook", "busy", "slack", "teams", "alerts", "foreign",
    ];
    let mut notify = Vec::from(names.map(|it| json!({"receiver": it})));
    notify[2]["reasons"] = json!(["FileNotFound"]);
    ns.policy(
        "default",
        json!({"notify": notify, "ignore": [{"container": "known"}]}),
    );
    let ready = || ns.get("crashpolicies/default")["status"]["conditions"][0].take();

    // It starts without the file, as it does without the Secret.
    let file = dir.path().join("receivers.yaml");
    let flag = format!("--receivers={}", file.display());
    let operator = Operator::start(&ns, &[&flag, "--leader-elect"]);
    let dry_run = Operator::start(&ns, &[&flag, "--dry-run"]);
    until("the policy to lack its receivers", || {
        text(&ready()["message"]).contains("hook")
    });
    let url = format!("http://{}", alertmanager.address);
    let receivers = json!({"cluster": "prod", "receivers": [
        inbox.receiver("hung", "webhook", "*"),
        inbox.receiver("hook", "webhook", &ns.name),
        inbox.receiver("busy", "webhook", "*"),
        inbox.receiver("slack", "slack", "*"),
        inbox.receiver("teams", "teams", "*"),
        inbox.receiver("foreign", "webhook", "other"),
        inbox.receiver("unpicked", "webhook", "*"),
        {"name": "alerts", "type": "alertmanager", "url": url, "namespaces": ["*"]},
    ]});
    replace(&file, &receivers.to_string());
    break_workloads(&ns);
    until("the policy to lack only one", || {
        !text(&ready()["message"]).contains("hook")
    });
    assert_eq!(
        [&ready()["status"], &ready()["reason"]],
        ["False", "UnknownReceiver"]
    );
    assert_contains(&ready()["message"], "foreign");

    replace(&file, "receivers:\n  - http://example.com/s3cret\n");
    operator.wait_for_log("line 2");
    assert_eq!(
        operator
            .metrics()
            .sum("crashlens_receivers_file_refused", &[]),
        Some(1.0)
    );
    let firing = [
        "firing DiskFull Deployment/db",
        "firing FileNotFound Job/migrate",
    ];
    let posts = inbox.wait_for("hook", 2);
    assert_eq!(briefs(&posts), firing);
    let of_db = |it: &&(Instant, Value)| it.1["incident"]["root"]["name"] == "db";
    let outage = &posts.iter().find(of_db).unwrap().1;
    assert_eq!(outage["cluster"], "prod");
    assert_eq!(outage["incident"]["affected"][0]["name"], "orders");
    for chat in ["slack", "teams"] {
        let posts = Value::from_iter(inbox.wait_for(chat, 2).into_iter().map(|it| it.1));
        assert_contains(
            &posts,
            "DiskFull: Deployment/db, and 1 workload that depends on it",
        );
        assert_contains(&posts, &format!("explain deployment/db -n {}", ns.name));
    }
    let explained = run(
        env!("CARGO_BIN_EXE_crashlens"),
        &["explain", "deployment/db", "-n", &ns.name, "-ojson"],
    );
    assert_contains(&json!(explained), text(&outage["incident"]["id"]));
    let busy = inbox.wait_for("busy", 2);
    assert!((busy[1].0 - busy[0].0).as_secs() >= 4, "Retry-After");
    let paged = |status: &str| {
        eventually(&format!("a {status} alert"), || {
            let mut alerts = inbox
                .of("paged")
                .into_iter()
                .map(|it| it.1["alerts"][0].clone());
            alerts.find(|it| it["status"] == status && it["labels"]["name"] == "db")
        })
    };
    let alert = paged("firing");
    assert_eq!(alert["labels"]["incident"], outage["incident"]["id"]);
    assert_eq!(
        alert["annotations"]["description"],
        outage["incident"]["summary"]
    );
    until("the dead receiver to show", || {
        let labels = [("receiver", "hung"), ("result", "failed")];
        operator
            .metrics()
            .sum("crashlens_notifications_total", &labels)
            > Some(0.0)
    });
    let records = ns.kubectl(&["get", "notificationrecords,crashpolicies", "-ojson"]);
    assert!(records.contains("crashlens.hook"));
    for place in [operator.log(), operator.metrics().0, records] {
        assert!(
            !place.contains("s3cret") && !place.contains(&inbox.address),
            "{place}"
        );
    }

    // The outage ends while nobody leads. The Job's failure stays, and must not be told again.
    assert!(operator.terminate().success());
    replace(&file, &receivers.to_string());
    ns.kubectl(&[
        "delete",
        "deployment",
        "db",
        "orders",
        "--cascade=foreground",
    ]);
    let _operator = Operator::start(&ns, &[&flag, "--leader-elect"]);
    inbox.wait_for("hook", 3);
    assert_eq!(paged("resolved")["fingerprint"], alert["fingerprint"]);
    assert_contains(
        &inbox.wait_for("slack", 3)[2].1["text"],
        "Resolved: DiskFull",
    );
    let posts = inbox.of("hook");
    assert_eq!(
        briefs(&posts),
        [firing[0], firing[1], "resolved DiskFull Deployment/db"]
    );
    assert_eq!(posts[2].1["incident"]["id"], outage["incident"]["id"]);
    assert_eq!(briefs(&inbox.of("busy")), [firing[1]; 2]);
    assert!(inbox.of("foreign").is_empty() && inbox.of("unpicked").is_empty());
    assert_eq!(
        dry_run.metrics().sum("crashlens_notifications_total", &[]),
        None
    );

    let test = |name| {
        try_run(
            env!("CARGO_BIN_EXE_crashlens"),
            &["test-receiver", name, &flag],
        )
    };
    test("unpicked").unwrap();
    assert_eq!(inbox.of("unpicked")[0].1["status"], "test");
    test("alerts").unwrap();
    assert!(test("typo").unwrap_err().contains("no such receiver"));
    drop(alertmanager);
    assert!(
        test("alerts")
            .unwrap_err()
            .contains("cannot notify alerts: Connection refused")
    );
}
