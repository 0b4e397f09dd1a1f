//! A rollout breaks one workload: the incident says what changed, and its undo works.

use std::{fs, os::unix::fs::PermissionsExt};

use super::*;
use crate::starting::registry;

#[test]
#[ignore = "needs a cluster"]
fn the_databases_memory_limit_is_lowered() {
    let shop = Shop::empty("memory", Postgres);
    // The data outlives the pod, as on a claim.
    let data = cluster_dir().join(&shop.name);
    fs::create_dir(&data).unwrap();
    fs::set_permissions(&data, fs::Permissions::from_mode(0o777)).unwrap();
    let mut database = Postgres.stateful_set();
    database["spec"]["template"]["spec"]["volumes"] =
        json!([{"name": "data", "hostPath": {"path": data}}]);
    shop.start_database(database);
    shop.start(&["orders", "billing", "accounts"].map(|it| shop.client(it)));
    shop.start_gateway();
    let limit = json!({"resources": {"limits": {"memory": "64Mi"}}});
    shop.roll_out("statefulset/postgres", limit);

    let clients = ["accounts", "billing", "gateway", "orders"];
    let expected = Incident("StatefulSet/postgres", "OOMKilled", &clients);
    let incident = shop.expect(expected);
    assert_contains(&incident["summary"], "memory limit of 64Mi");
    assert_eq!(incident["pods"], 5);

    shop.expect_from_operator(expected);
    let has_change = |it: &Value| it["reason"] == "OOMKilled" && it["change"].is_object();
    let annotation = shop.annotation("postgres", "the change", has_change);
    let report = eventually("a report with the change", || {
        let reports = shop.reports("postgres").into_iter();
        reports.map(|mut it| it["finding"].take()).find(has_change)
    });
    let dumped = shop.expect_from_dump(expected);
    assert_eq!(dumped["id"], incident["id"]);
    for holder in [&incident, &annotation, &report, &dumped] {
        let field = assert_changed(holder, "resources.limits.memory");
        assert_eq!([&field["from"], &field["to"]], ["512Mi", "64Mi"]);
    }

    shop.undo(&incident, &["postgres", "orders", "gateway"]);
}

#[test]
#[ignore = "needs a cluster"]
fn the_database_gets_an_image_that_does_not_exist() {
    let shop = Shop::open("image", Redis, &["orders"]);
    let image = format!("{}/404:8", registry());
    shop.roll_out("statefulset/redis", json!({"image": image}));
    let incident = shop.expect(Incident("StatefulSet/redis", "ImageNotFound", &["orders"]));
    assert_eq!(assert_changed(&incident, "image")["to"], image);
    shop.undo(&incident, &["redis"]);
}

#[test]
#[ignore = "needs a cluster"]
fn the_database_gets_a_misspelt_flag_and_recovers() {
    let shop = Shop::open("flag", Redis, &["orders"]);
    shop.break_redis();
    let expected = Incident("StatefulSet/redis", "InvalidConfig", &["orders"]);
    let incident = shop.expect(expected);
    assert_changed(&incident, "args");
    assert!(!incident["change"].to_string().contains("noeviction"));
    shop.expect_from_operator(expected);

    // This kubelet's back-off lasts a second, so a dump has to hold the client in it.
    let is_client = |pod: &Value| pod["metadata"]["labels"]["app"] == "orders";
    shop.annotation("orders", "a crash loop", |it| it["symptom"] == "CrashLoop");
    let (dump, file, mut pods) = eventually("a dump of the client's back-off", || {
        let dump = shop.dump();
        let file = dump.path().join(&shop.name).join("pods.json");
        let pods: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
        let client = list(&pods["items"]).find(|it| is_client(it))?;
        let is_down = client["status"]["containerStatuses"][0]["state"]["running"].is_null();
        let has_log = expected.describes(&shop.explain_dump(&dump)["incidents"][0]);
        (is_down && has_log).then_some((dump, file, pods))
    });
    shop.undo(&incident, &["redis"]);
    let items = pods["items"].as_array_mut().unwrap();
    items.retain(is_client);
    items.push(shop.pod("redis-0"));
    fs::write(file, pods.to_string()).unwrap();
    let advice = &shop.explain_dump(&dump)["incidents"][0]["advice"];
    assert_contains(advice, "Service/redis has recovered");
    assert_contains(advice, "only waits for its back-off");
    shop.annotation("orders", "the recovery of its cause", |it| {
        it["causedBy"]["recovered"] == true
    });
}

#[test]
#[ignore = "needs a cluster"]
fn the_databases_readiness_probe_asks_another_port() {
    let shop = Shop::open("readiness", Redis, &["orders"]);
    let probe = json!({"readinessProbe": port_probe(6380)});
    shop.roll_out("statefulset/redis", probe);
    let expected = Incident("StatefulSet/redis", "ProbeMisconfigured", &["orders"]);
    let incident = shop.expect(expected);
    assert_changed(&incident, "readinessProbe");
    shop.expect_from_operator(expected);
    shop.undo(&incident, &["redis"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_client_loses_its_command_and_takes_the_gateway_along() {
    let shop = Shop::open("command", Redis, &["orders"]);
    shop.start_gateway();
    shop.roll_out("deployment/orders", json!({"command": ["/app/orders"]}));
    let expected = Incident("Deployment/orders", "CommandNotFound", &["gateway"]);
    let incident = shop.expect(expected);
    assert_changed(&incident, "command");
    shop.undo(&incident, &["orders", "gateway"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_daemon_set_gets_a_liveness_probe_that_fails() {
    let shop = Shop::empty("liveness", Redis);
    let mut agent = server("agent", "true", json!({}));
    agent["kind"] = json!("DaemonSet");
    let spec = agent["spec"].as_object_mut().unwrap();
    spec.retain(|field, _| field == "selector" || field == "template");
    let here = json!({"nodeSelector": {"kubernetes.io/hostname": NODE}});
    shop.start(&[with_spec(agent, here)]);

    let check = json!({"command": ["test", "-e", "/tmp/alive"]});
    let probe =
        json!({"exec": check, "periodSeconds": 1, "timeoutSeconds": 10, "failureThreshold": 1});
    shop.roll_out("daemonset/agent", json!({"livenessProbe": probe}));
    let incident = shop.expect(Incident("DaemonSet/agent", "LivenessProbeFailed", &[]));
    assert_changed(&incident, "livenessProbe");
    shop.undo(&incident, &[]);
    until("a working pod without the probe", || {
        let is_mended = |pod: &Value| is_ready(pod) && !pod["spec"].to_string().contains("alive");
        shop.pods("agent").iter().any(is_mended)
    });
}

#[test]
#[ignore = "needs a cluster"]
fn a_client_gets_a_misspelt_host() {
    let shop = Shop::open("host", Redis, &["orders"]);
    let host = json!({"env": [variable("DB_HOST", "reddis")]});
    shop.roll_out("deployment/orders", host);
    let incident = shop.expect(Incident("Service/reddis", "ServiceNotFound", &["orders"]));
    assert_contains(&incident, "redis");
    assert_eq!(assert_changed(&incident, "env[DB_HOST]")["to"], "reddis");
    shop.undo(&incident, &["orders"]);
}

#[test]
#[ignore = "needs a cluster"]
fn a_client_gets_a_port_that_the_service_lacks() {
    let shop = Shop::open("port", Redis, &["orders"]);
    let port = json!({"env": [variable("DB_PORT", "6380")]});
    shop.roll_out("deployment/orders", port);
    let incident = shop.expect(Incident(
        "Service/redis",
        "ServicePortMismatch",
        &["orders"],
    ));
    assert_contains(&incident["summary"], "6380");
    assert_changed(&incident, "env[DB_PORT]");
}
