//! monitoring/, against a real Prometheus and Alertmanager.

use std::{fs, path::Path, sync::Arc};

use parking_lot::Mutex;
use serde_json::{Value, json};
use tempfile::TempDir;
use tokio::{net::TcpListener, runtime::Runtime};

use crate::{harness::*, tools::*};

#[test]
#[ignore = "needs promtool"]
fn the_alerts_pass_their_unit_tests() {
    run("promtool", &["check", "rules", "monitoring/rules.yaml"]);
    run("promtool", &["test", "rules", "monitoring/rules.test.yaml"]);
}

#[test]
#[ignore = "needs amtool"]
fn the_slack_example_routes_our_alerts_and_shows_the_cause() {
    let example = "monitoring/alertmanager-slack.yaml";
    run("amtool", &["check-config", example]);
    let route = |label| {
        let command = ["config", "routes", "test", "--config.file", example, label];
        run("amtool", &command)
    };
    assert_eq!(route("alertname=CrashlensCrashLoop"), "crashlens-slack\n");
    assert_eq!(route("alertname=Other"), "default\n");

    let dir = TempDir::new().unwrap();
    let data = dir.path().join("data.json");
    let annotations =
        json!({"summary": "DiskFull", "description": "Look", "runbook_url": "reasons#diskfull"});
    let notification = json!({
        "status": "firing",
        "groupLabels": {"namespace": "shop", "workload": "api"},
        "alerts": [
            {"status": "firing", "annotations": annotations},
            {"status": "resolved", "annotations": {"summary": "OOMKilled"}},
        ],
    });
    fs::write(&data, notification.to_string()).unwrap();
    let slack = &document(example)["receivers"][1]["slack_configs"][0];
    let render = |field: &str| {
        let data = format!("--template.data={}", data.display());
        let text = format!("--template.text={}", text(&slack[field]));
        let no_files = format!("--template.glob={}/*.tmpl", dir.path().display());
        run("amtool", &["template", "render", &no_files, &data, &text])
    };
    assert_eq!(render("title"), "shop/api");
    assert_eq!(
        render("text"),
        "*DiskFull* (<reasons#diskfull|what to do>)\nLook\n~OOMKilled~\n"
    );
}

#[test]
#[ignore = "needs a cluster"]
fn real_failures_reach_a_webhook_with_their_cause_and_fill_every_panel() {
    let soon = json!({"after": "1s"});
    let ns = Namespace::with_policy(
        "alerts",
        json!({"pending": soon, "readiness": soon, "terminating": soon}),
    );
    let dir = TempDir::new().unwrap();
    let webhook = Webhook::start();
    let alertmanager = start_alertmanager(dir.path(), &webhook);
    let prometheus = start_prometheus(dir.path(), &alertmanager);
    break_workloads(&ns);

    for (name, subject, reason) in [
        ("CrashlensCrashLoop", ("workload", "api"), "DiskFull"),
        ("CrashlensOOMKilled", ("workload", "hog"), "OOMKilled"),
        (
            "CrashlensStuckPending",
            ("workload", "huge"),
            "InsufficientResources",
        ),
        (
            "CrashlensStuckClaim",
            ("persistentvolumeclaim", "data"),
            "StorageClassNotFound",
        ),
        (
            "CrashlensNotReady",
            ("workload", "catalog"),
            "ProbeMisconfigured",
        ),
        (
            "CrashlensPodsNotCreated",
            ("workload", "billing"),
            "PodCreationRejected",
        ),
        (
            "CrashlensJobFailed",
            ("workload", "late"),
            "DeadlineExceeded",
        ),
        (
            "CrashlensStuckTerminating",
            ("workload", "exporter"),
            "FinalizerPending",
        ),
        (
            "CrashlensServiceUnreachable",
            ("service", "checkout"),
            "ServiceSelectorMismatch",
        ),
    ] {
        let alert = eventually(&format!("{name} with {reason}"), || {
            webhook.alerts.lock().clone().into_iter().find(|alert| {
                let labels = &alert["labels"];
                (labels["alertname"] == name && labels["namespace"] == *ns.name)
                    && alert["annotations"]["reason"] == reason
            })
        });
        assert_eq!(alert["labels"][subject.0], subject.1);
        assert_contains(&alert["annotations"]["summary"], reason);
        assert_eq!(
            alert["annotations"]["runbook_url"],
            format!("docs/reasons.md#{}", reason.to_lowercase())
        );
    }
    let alerts = |labels: &str| {
        let selector = format!("ALERTS{{namespace='{}', {labels}}}", ns.name);
        query(&prometheus, &selector).len()
    };
    assert_eq!(alerts("alertname='CrashlensCrashLoop'"), 1);
    until("the claim to hold back its pods", || {
        alerts("workload='ledger'") == 0
    });
    assert_eq!(alerts("workload='gated'"), 0);
    until("both replicas", || query(&prometheus, "up == 1").len() == 2);

    let dashboard = document("monitoring/dashboard.json");
    let panels = dashboard["panels"].as_array().unwrap();
    for panel in panels.iter().filter(|panel| panel["type"] != "row") {
        for target in panel["targets"].as_array().unwrap() {
            let expression = text(&target["expr"])
                .replace("$namespace", &ns.name)
                .replace("$__rate_interval", "5m")
                .replace("$__interval", "5m");
            let series = eventually(&format!("data in the panel {}", panel["title"]), || {
                query(&prometheus, &expression).pop()
            });
            let columns = panel["transformations"][0]["options"]["renameByName"].as_object();
            for column in columns.into_iter().flat_map(|columns| columns.keys()) {
                assert!(column == "Value" || series["metric"][column].is_string());
            }
        }
    }
    let variable = text(&dashboard["templating"]["list"][1]["query"]);
    let selector = variable.strip_prefix("label_values(").unwrap();
    let choices = query(&prometheus, selector.strip_suffix(", namespace)").unwrap());
    assert!((choices.iter()).any(|series| series["metric"]["namespace"] == *ns.name));
    ns.kubectl(&[
        "patch",
        "pod",
        "exporter",
        "-p",
        r#"{"metadata": {"finalizers": null}}"#,
    ]);
}

fn break_workloads(ns: &Namespace) {
    let limit = json!({"resources": {"limits": {"memory": "24Mi"}}});
    let hog = with(shell("app", "exec tail /dev/zero"), limit);
    let idle = [shell("app", "sleep 3600")];
    let volume = json!({"name": "data", "persistentVolumeClaim": {"claimName": "data"}});
    let gate = json!({"name": "example.com/wait"});
    let filler = shell("app", FILLS_THE_DISK);
    ns.apply(&[
        deployment("api", 2, json!({"containers": [filler]})),
        pod(
            "hog",
            json!({"restartPolicy": "Never", "containers": [hog]}),
        ),
        json!({
            "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"},
            "spec": {
                "storageClassName": "absent",
                "accessModes": ["ReadWriteOnce"],
                "resources": {"requests": {"storage": "1Gi"}},
            },
        }),
        deployment(
            "ledger",
            2,
            json!({"containers": idle, "volumes": [volume]}),
        ),
        pod("huge", json!({"containers": [with(shell("app", "true"), json!({"resources": {"requests": {"cpu": "4000"}}}))]})),
        pod(
            "gated",
            json!({"containers": idle, "schedulingGates": [gate]}),
        ),
    ]);
    for example in [
        "wrong-probe",
        "missing-account",
        "selector-typo",
        "stuck-deletion",
    ] {
        let manifest = read(&format!("examples/{example}.yaml"));
        ns.try_apply(&manifest.replace("crashlens-demo", &ns.name))
            .unwrap();
    }
    ns.kubectl(&["delete", "pod", "exporter", "--wait=false"]);
    let template = json!({"spec": pod_spec(json!({"restartPolicy": "Never", "containers": idle}))});
    ns.apply(&[json!({
        "apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": "late"},
        "spec": {"activeDeadlineSeconds": 1, "template": template},
    })]);
    for name in ns.pods_of("api", 2) {
        ns.wait_for_restarts(&name, 2);
    }
}

/// With the shipped scrape config and rules. Only their waits are cut; the unit tests check those.
fn start_prometheus(dir: &Path, alertmanager: &Server) -> Server {
    let rules = read("monitoring/rules.yaml")
        .replace("# runbook_url", "runbook_url")
        .replace("offset 5m", "offset 2s")
        .replace("for: 10m", "for: 2s");
    fs::write(dir.join("rules.yaml"), rules).unwrap();
    let mut job = document("monitoring/scrape-config.yaml")["scrape_configs"][0].take();
    job["scrape_interval"] = json!("1s");
    job["kubernetes_sd_configs"][0]["kubeconfig_file"] = json!(cluster_dir().join("kubeconfig"));
    let config = json!({
        "global": {"evaluation_interval": "1s"},
        "rule_files": ["rules.yaml"],
        "scrape_configs": [job],
        "alerting": {"alertmanagers": [{"static_configs": [{"targets": [alertmanager.address]}]}]},
    });
    let arguments = [
        "--storage.tsdb.path=series",
        "--rules.alert.resend-delay=1s",
    ];
    Server::start("prometheus", dir, &config, &arguments)
}

fn start_alertmanager(dir: &Path, webhook: &Webhook) -> Server {
    let config = json!({
        "route": {"receiver": "test", "group_by": ["..."], "group_wait": "0s", "group_interval": "1s", "repeat_interval": "2s"},
        "receivers": [{"name": "test", "webhook_configs": [{"url": webhook.url}]}],
    });
    let arguments = ["--storage.path=alerts", "--cluster.listen-address="];
    let program = in_repo("tooling/alertmanager").display().to_string();
    Server::start(&program, dir, &config, &arguments)
}

#[track_caller]
fn query(prometheus: &Server, expression: &str) -> Vec<Value> {
    let url = format!("http://{}", prometheus.address);
    let command = ["query", "instant", "--format=json", &url, expression];
    serde_json::from_str(&run("promtool", &command)).unwrap()
}

/// Keeps the alerts that Alertmanager posts.
struct Webhook {
    url: String,
    alerts: Arc<Mutex<Vec<Value>>>,
    _runtime: Runtime,
}

impl Webhook {
    fn start() -> Self {
        let runtime = Runtime::new().unwrap();
        let listener = runtime.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("http://{}/", listener.local_addr().unwrap());
        let alerts = Arc::<Mutex<Vec<Value>>>::default();
        let received = Arc::clone(&alerts);
        let receive = move |body: String| async move {
            let notification: Value = serde_json::from_str(&body).unwrap();
            let alerts = notification["alerts"].as_array().unwrap();
            received.lock().extend_from_slice(alerts);
        };
        let routes = axum::Router::new().route("/", axum::routing::post(receive));
        runtime.spawn(axum::serve(listener, routes).into_future());
        Self {
            url,
            alerts,
            _runtime: runtime,
        }
    }
}
