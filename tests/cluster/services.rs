//! Services that lead nowhere, and those that only look so.

use serde_json::{Value, json};

use crate::{harness::*, stuck::*};

const UNREACHABLE: &str = "crashlens_service_unreachable";

/// A web server that declares and probes 8080, and also listens on 9000.
fn server(name: &str, replicas: u32, more: Value) -> Value {
    let script = "httpd -p 9000 -h /; exec httpd -f -p 8080 -h /";
    let ports = json!({
        "ports": [{"name": "http", "containerPort": 8080}],
        "readinessProbe": {"tcpSocket": {"port": "http"}, "periodSeconds": 2, "timeoutSeconds": 10},
    });
    let container = with(with(shell("app", script), ports), more);
    deployment(name, replicas, json!({"containers": [container]}))
}

fn service(name: &str, app: &str, spec: Value) -> Value {
    let usual = json!({"selector": {"app": app}, "ports": [{"port": 80, "targetPort": "http"}]});
    json!({"apiVersion": "v1", "kind": "Service", "metadata": {"name": name}, "spec": with(usual, spec)})
}

fn wait_until_ready(ns: &Namespace, names: &[&str]) {
    for name in names {
        until(&format!("{name} to be ready"), || {
            ns.get(&format!("deployments/{name}"))["status"]["readyReplicas"] == 1
        });
    }
}

/// `name Reason` for each finding in a list of the answer.
fn found(answer: &Value, list: &str) -> Vec<String> {
    let mut lines = Vec::new();
    for object in answer[list].as_array().into_iter().flatten() {
        let findings = object["findings"].as_array().unwrap().iter();
        let name = text(&object["name"]);
        lines.extend(findings.map(|it| format!("{name} {}", text(&it["reason"]))));
    }
    lines
}

fn dump(ns: &Namespace) -> String {
    ns.kubectl(&["get", "all,events", "-o", "yaml"])
}

#[test]
#[ignore = "needs a cluster"]
fn a_service_is_blamed_only_for_its_own_fault_and_until_it_is_mended() {
    let ns = Namespace::with_policy("services", json!({"readiness": {"after": "3s"}}));
    let port = |port: Value| json!({"ports": [port]});
    let selecting = |key: &str, value| json!({"selector": {"app": "api", key: value}});
    let undeclared = json!({"ports": [], "readinessProbe": null});
    ns.apply(&[
        server("checkout", 1, json!({})),
        server("api", 1, json!({})),
        server("cart", 1, json!({})),
        server("plain", 1, undeclared),
        server("carts", 0, json!({})),
        service("checkout", "chekout", json!({})),
        service(
            "number",
            "cart",
            port(json!({"port": 80, "targetPort": 8081})),
        ),
        service(
            "name",
            "cart",
            port(json!({"port": 80, "targetPort": "web"})),
        ),
        service(
            "protocol",
            "cart",
            port(json!({"port": 8080, "protocol": "UDP"})),
        ),
        // None of the rest is at fault.
        service("api", "api", json!({})),
        service("api-second", "api", port(json!({"port": 9000}))),
        service("plain", "plain", port(json!({"port": 9000}))),
        service(
            "headless",
            "cart",
            json!({"clusterIP": "None", "ports": [{"port": 1}]}),
        ),
        service("manual", "", json!({"selector": null})),
        service(
            "alias",
            "chekout",
            json!({"type": "ExternalName", "externalName": "example.com"}),
        ),
        service("leftover", "legacy", json!({})),
        service("carts", "carts", json!({})),
        service("api-svc", "", selecting("role", "primary")),
        service(
            "api-lb",
            "",
            selecting("rollouts-pod-template-hash", "5d8f9c"),
        ),
        service(
            "api-0",
            "",
            selecting("statefulset.kubernetes.io/pod-name", "api-0"),
        ),
    ]);
    wait_until_ready(&ns, &["checkout", "api", "cart", "plain"]);
    let faults = [
        (
            "checkout",
            "ServiceSelectorMismatch",
            "app=chekout, and Deployment/checkout has app=checkout",
        ),
        (
            "name",
            "ServicePortMismatch",
            "web/TCP, but Deployment/cart declares only 8080",
        ),
        (
            "number",
            "ServicePortMismatch",
            "8081/TCP, but Deployment/cart declares and probes 8080",
        ),
        (
            "protocol",
            "ServicePortMismatch",
            "8080/UDP, but Deployment/cart has it as 8080/TCP",
        ),
    ];
    for (name, reason, words) in faults {
        let event = ns.event(name, reason);
        assert_eq!(event["regarding"]["kind"], "Service");
        assert_contains(&event["note"], words);
        ns.wait_for_metric(
            UNREACHABLE,
            &[("service", name), ("reason", reason)],
            Some(1.0),
        );
    }
    let expected = faults.map(|(name, reason, _)| format!("{name} {reason}"));
    let saved = ns.kubectl(&["cluster-info", "dump", "--namespaces", &ns.name]);
    for answer in [
        explain(&["-n", &ns.name], ""),
        explain(&["-f", "-"], &dump(&ns)),
        explain(&["-f", "-"], &saved),
    ] {
        assert_eq!(found(&answer, "services"), expected);
    }
    for target in ["svc/checkout", "deploy/checkout"] {
        let answer = explain(&["-n", &ns.name, target], "");
        assert_eq!(found(&answer, "services"), expected[..1]);
    }
    ns.catch_up();
    assert_eq!(ns.metric(UNREACHABLE, &[]), Some(4.0));
    let mut events = ns.list("events?fieldSelector=regarding.kind%3DService");
    events.retain(|event| event["reportingController"] == "crashlens.dev/operator");
    assert_eq!(events.len(), 4, "{events:?}");

    ns.apply(&[service("checkout", "checkout", json!({}))]);
    ns.kubectl(&["delete", "service", "name"]);
    ns.wait_for_metric(UNREACHABLE, &[], Some(2.0));
    ns.kubectl(&["scale", "deploy/cart", "--replicas=0"]);
    ns.wait_for_metric(UNREACHABLE, &[], None);
}

#[test]
#[ignore = "needs a cluster"]
fn a_service_follows_the_policy_of_the_pods_that_it_was_meant_for() {
    let ns = Namespace::with_policy("svc-policy", json!({"readiness": {"after": "1h"}}));
    let selector = json!({"matchLabels": {"app": "checkout"}});
    ns.policy(
        "quick",
        json!({"priority": 1, "selector": selector, "readiness": {"after": "2s"}}),
    );
    // The Services come before their pods.
    ns.apply(&[
        service("checkout", "chekout", json!({})),
        service("search", "serach", json!({})),
    ]);
    ns.apply(&[
        server("search", 1, json!({})),
        server("checkout", 1, json!({})),
    ]);
    wait_until_ready(&ns, &["search", "checkout"]);
    ns.event("checkout", "ServiceSelectorMismatch");
    ns.catch_up();
    assert_eq!(
        (ns.events("search").len(), ns.metric(UNREACHABLE, &[])),
        (0, Some(1.0))
    );
    assert_eq!(found(&explain(&["-n", &ns.name], ""), "services").len(), 2);
}

#[test]
#[ignore = "needs a cluster"]
fn explain_follows_variables_to_services_and_the_operator_does_not() {
    let ns = Namespace::with_policy("variables", json!({"readiness": {"after": "1s"}}));
    let variables = [
        (
            "CART_ADDR",
            format!("cart.{}.svc.cluster.local:80", ns.name),
        ),
        ("SCALED_ADDR", "scaled:80".to_owned()),
        (
            "STOCK_URL",
            "http://anna:tulip-harbour@stock:8080/v1".to_owned(),
        ),
        ("SEARCH_ADDR", "serach:80".to_owned()),
        ("UNUSED_ADDR", "assistant:80".to_owned()),
        ("OUTSIDE_URL", "https://stock.example.com:443".to_owned()),
    ];
    let variables = variables.map(|(name, value)| json!({"name": name, "value": value}));
    ns.apply(&[
        server("web", 1, json!({"env": variables})),
        server("cart", 0, json!({})),
        server("scaled", 0, json!({})),
        service("cart", "cart", json!({})),
        service("scaled", "scaled", json!({})),
        service("stock", "", json!({"selector": null})),
        service("search", "", json!({"selector": null})),
    ]);
    ns.kubectl(&["autoscale", "deploy/scaled", "--max=2"]);
    wait_until_ready(&ns, &["web"]);
    for answer in [
        explain(&["-n", &ns.name], ""),
        explain(&["-n", &ns.name, "deploy/web"], ""),
        explain(&["-f", "-"], &dump(&ns)),
    ] {
        assert_eq!(found(&answer, "services"), ["cart ScaledToZero"]);
        assert_eq!(
            found(&answer, "workloads"),
            ["web ServiceNotFound", "web ServicePortMismatch"]
        );
        assert!(!answer.to_string().contains("tulip"), "{answer}");
    }
    let parked = explain_text(&["-n", &ns.name, "svc/cart", "--exit-status"], "");
    assert!(parked.starts_with("ScaledToZero"), "{parked}");
    ns.catch_up();
    assert_eq!(
        (ns.metric(UNREACHABLE, &[]), ns.events("web").len()),
        (None, 0)
    );
}
