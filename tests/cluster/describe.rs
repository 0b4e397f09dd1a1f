//! What `kubectl describe` prints gives the answer that the cluster gives.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::{harness::*, stuck::*};

/// The symptom is left out: it changes as a container restarts.
const EXPECTED: [(&str, &str); 19] = [
    ("absent-claim", "PvcNotFound"),
    ("api", "ServiceSelectorMismatch"),
    ("crashed", "DiskFull"),
    ("finished-early", "ExitedCleanly"),
    ("gated", "ReadinessGatePending"),
    ("huge", "InsufficientResources"),
    ("init", "DiskFull"),
    ("killed", "LivenessProbeFailed"),
    ("late", "DeadlineExceeded"),
    ("no-class", "StorageClassNotFound"),
    ("no-command", "CommandNotFound"),
    ("no-image", "ImageNotFound"),
    ("no-secret", "MissingConfigSource"),
    ("no-volume", "MissingConfigSource"),
    ("refused", "PodCreationRejected"),
    ("selective", "NodeAffinityMismatch"),
    ("tainted", "UntoleratedTaint"),
    ("unready", "ReadinessProbeFailed"),
    ("web", "ServicePortMismatch"),
];

/// By the name of the pod, workload or Service.
fn reasons(answer: &Value) -> BTreeMap<String, String> {
    let lists = ["pods", "workloads", "services"].map(|key| answer[key].as_array());
    let objects = lists.into_iter().flatten().flatten();
    let reason = |it: &Value| text(&it["findings"][0]["reason"]).to_owned();
    objects
        .map(|it| (text(&it["name"]).to_owned(), reason(it)))
        .collect()
}

fn service(name: &str, app: &str, target: Value) -> Value {
    json!({
        "apiVersion": "v1", "kind": "Service", "metadata": {"name": name},
        "spec": {"selector": {"app": app}, "ports": [{"port": 80, "targetPort": target}]},
    })
}

fn job(name: &str, script: &str, spec: Value) -> Value {
    let pod = pod_spec(json!({"restartPolicy": "Never", "containers": [shell("app", script)]}));
    json!({
        "apiVersion": "batch/v1", "kind": "Job", "metadata": {"name": name},
        "spec": with(spec, json!({"template": {"spec": pod}})),
    })
}

fn faults(site: &Site) -> Vec<Value> {
    let failing =
        json!({"exec": {"command": ["false"]}, "periodSeconds": 1, "failureThreshold": 1});
    let once_with = |fields| with(container(fields), json!({"restartPolicy": "Never"}));
    let claiming = |claim| {
        let volume = json!({"name": "data", "persistentVolumeClaim": {"claimName": claim}});
        with(container(json!({})), json!({"volumes": [volume]}))
    };
    let idle = |spec| with(container(json!({})), spec);
    let secret =
        json!({"name": "KEY", "valueFrom": {"secretKeyRef": {"name": "keys", "key": "k"}}});
    let mut no_volume = container(json!({"volumeMounts": [{"name": "v", "mountPath": "/v"}]}));
    no_volume["volumes"] = json!([{"name": "v", "configMap": {"name": "settings"}}]);
    let two = |fields| json!([shell("proxy", "exec sleep 3600"), with(sleeper(), fields)]);
    let serving = container(json!({
        "command": ["httpd", "-f", "-p", "8080"],
        "ports": [{"name": "http", "containerPort": 8080}],
        "readinessProbe": {"tcpSocket": {"port": "http"}, "periodSeconds": 1},
    }));
    let claim = json!({
        "apiVersion": "v1", "kind": "PersistentVolumeClaim", "metadata": {"name": "data"},
        "spec": {
            "storageClassName": site.own("fast"), "accessModes": ["ReadWriteOnce"],
            "resources": {"requests": {"storage": "1Gi"}},
        },
    });
    let mut gated = container(json!({"readinessProbe": {"exec": {"command": ["true"]}}}));
    gated["readinessGates"] = json!([{"conditionType": "example.com/open"}]);
    let sidecar = with(
        shell("proxy", "exec sleep 3600"),
        json!({"restartPolicy": "Always"}),
    );
    vec![
        pod("gated", gated),
        once("crashed", FILLS_THE_DISK),
        looping("finished-early", "true"),
        pod(
            "init",
            idle(
                json!({"restartPolicy": "Never", "initContainers": [shell("migrate", FILLS_THE_DISK)]}),
            ),
        ),
        pod("killed", once_with(json!({"livenessProbe": failing}))),
        pod("no-command", once_with(json!({"command": ["/absent"]}))),
        pod(
            "no-image",
            container(json!({"image": "api:1.9", "imagePullPolicy": "Never"})),
        ),
        pod(
            "no-secret",
            json!({"containers": two(json!({"env": [secret]}))}),
        ),
        pod("no-volume", no_volume),
        pod(
            "unready",
            json!({"containers": two(json!({"readinessProbe": failing}))}),
        ),
        site.pool_pod("huge", asking(json!({"cpu": "999"}))),
        site.pool_pod("selective", json!({"nodeSelector": {"disk": "ssd"}})),
        pod(
            "tainted",
            with(site.spec(json!({})), json!({"tolerations": []})),
        ),
        pod("absent-claim", claiming("absent")),
        claim,
        pod("no-class", claiming("data")),
        deployment("refused", 1, idle(json!({"serviceAccountName": "absent"}))),
        job(
            "late",
            "exec sleep 3600",
            json!({"activeDeadlineSeconds": 1}),
        ),
        deployment("web", 1, serving.clone()),
        service("web", "web", json!(8000)),
        deployment("api", 1, serving),
        service("api", "apii", json!("http")),
        // These are well.
        service("web-by-name", "web", json!("http")),
        job("done", "true", json!({})),
        pod("with-sidecar", idle(json!({"initContainers": [sidecar]}))),
    ]
}

#[test]
#[ignore = "needs a cluster"]
fn a_description_of_each_family_of_fault_gives_the_live_reason() {
    let site = Site::unreported("describe");
    site.add_nodes(&[site.node("a", json!({}))]);
    site.apply(&faults(&site));
    let expected = BTreeMap::from(EXPECTED.map(|(name, reason)| (name.into(), reason.into())));

    let folder = tempfile::tempdir().unwrap();
    let mut differences = Vec::new();
    let mut agree = |source: &str, answer: &Value| {
        let found = reasons(answer);
        let difference = format!("{source}: {found:?}");
        if found != expected && !differences.contains(&difference) {
            eprintln!("{difference}");
            differences.push(difference);
        }
        found == expected
    };
    until("the live answer", || {
        agree("live", &explain(&["-n", &site.name], ""))
    });
    // Events come a moment after the status that they explain.
    until("the same answer from the descriptions", || {
        let mut paste = site.kubectl(&["describe", "pods,pvc,deploy,rs,jobs,svc"]);
        paste += &kubectl(&["describe", "node", NODE, &site.own("a")]);
        paste += "$ kubectl logs crashed\n";
        paste += &site.kubectl(&["logs", "crashed"]);
        let log = folder.path().join("init.log");
        std::fs::write(&log, site.kubectl(&["logs", "init", "-c", "migrate"])).unwrap();
        let log = format!("init/migrate={}", log.display());
        agree("described", &explain(&["-f", "-", "--log", &log], &paste))
    });
}
