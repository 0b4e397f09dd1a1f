//! Services, and the variables that name them.

use serde_json::{Value, json};

use super::*;

fn server(name: &str) -> Value {
    let mut pod = replica(name, 1, healthy());
    pod["spec"]["containers"][0]["ports"] = json!([{"containerPort": 8080}]);
    pod
}

fn client(value: &str) -> Value {
    let mut pod = replica("web", 1, healthy());
    pod["spec"]["containers"][0]["env"] = json!([{"name": "BACKEND_URL", "value": value}]);
    pod
}

fn service(name: &str, app: &str) -> Value {
    let spec = json!({"selector": {"app": app}, "ports": [{"port": 8080}]});
    object("Service", name, json!({"spec": spec}))
}

fn parked(name: &str) -> Value {
    let spec = json!({"replicas": 0, "template": {"metadata": {"labels": {"app": name}}}});
    object("Deployment", name, json!({"spec": spec}))
}

fn ask(arguments: &[&str], items: &[Value]) -> Run {
    let dump = list(items).to_string();
    run(&[&["-f", "-"], arguments].concat(), dump.as_bytes())
}

/// `name Reason: summary` for each finding of a workload or a Service.
fn found(arguments: &[&str], items: &[Value]) -> Vec<String> {
    let answer = ask(&[arguments, &["-o", "json"]].concat(), items).json();
    let mut lines = Vec::new();
    let lists = [&answer["workloads"], &answer["services"]];
    for object in lists.into_iter().filter_map(Value::as_array).flatten() {
        for it in object["findings"].as_array().unwrap() {
            assert_eq!(it["symptom"], "Unreachable");
            let line = format!("{} {}: {}", object["name"], it["reason"], it["summary"]);
            lines.push(line.replace('"', ""));
        }
    }
    lines
}

#[test]
fn a_service_is_told_of_when_it_or_its_workload_is_asked_about() {
    let items = [
        server("checkout"),
        service("pay", "chekout"),
        replica("cart", 1, unpullable()),
        service("cart", "cart"),
    ];
    for (arguments, expected) in [
        ("", 1),
        ("svc/pay", 1),
        ("services pay", 1),
        ("deploy/checkout", 1),
        ("checkout-7d9f-1", 1),
        ("-l app=checkout", 1),
        ("deploy/cart", 0),
        ("svc/cart", 0),
        ("-l app=cart", 0),
        ("-n other", 0),
    ] {
        let words = Vec::from_iter(arguments.split_whitespace());
        assert_eq!(found(&words, &items).len(), expected, "{arguments}");
    }
    let behind = ask(&["svc/cart", "-o", "json"], &items).reasons();
    assert_eq!(behind, ["cart-7d9f-1 ImageNotFound"]);
    let run = ask(&["svc/pay", "--exit-status"], &items);
    let opening = "ServiceSelectorMismatch: unreachable\n  shop: Service/pay\n";
    assert!(
        run.status == 3 && run.out.starts_with(opening),
        "{}",
        run.out
    );
    ask(&["svc/carts"], &items).is_refused_with("found no service/carts; did you mean");
    ask(&["svc/pay"], &items[..1]).is_refused_with("the dump holds no Service");
}

#[test]
fn all_is_well_counts_the_services() {
    let items = [server("api"), service("api", "api"), service("old", "old")];
    let text = ask(&[], &items).out;
    let expected = "Checked:  1 pod, 1 workload and 2 Services (1 without pods).\n";
    assert!(text.ends_with(expected), "{text}");
    let text = ask(&["deploy/api"], &items).out;
    assert!(text.ends_with("1 workload and 1 Service.\n"), "{text}");
}

#[test]
fn a_selector_written_by_hand_may_lack_its_quotes() {
    let mut service = service("api", "api");
    service["spec"]["selector"]["shard"] = 1.into();
    let mut pod = server("api");
    pod["metadata"]["labels"]["shard"] = 1.into();
    assert!(found(&[], &[pod, service]).is_empty());
}

#[test]
fn a_variable_with_a_wrong_port_or_name_is_a_finding_on_its_workload() {
    let with = |value: &str| [client(value), server("cart"), service("cart", "cart")];
    for host in ["cart", "cart.shop", "cart.shop.svc.cluster.local."] {
        let items = with(&format!("http://anna:tulip-harbour@{host}:8081/v1?k=tulip"));
        let lines = found(&[], &items);
        assert_eq!(lines.len(), 1, "{host}");
        assert!(lines[0].starts_with("web ServicePortMismatch: BACKEND_URL holds cart"));
        assert!(lines[0].ends_with(":8081, but Service/cart has only port 8080"));
        assert_eq!(found(&["svc/cart"], &items), lines);
        assert!(found(&["deploy/cart"], &items).is_empty());
        assert!(!ask(&["-o", "yaml"], &items).out.contains("tulip"));
        assert_eq!(ask(&["--exit-status"], &items).status, 3);
    }
    assert_eq!(
        found(&[], &with("carts:8080")),
        [
            "web ServiceNotFound: BACKEND_URL holds carts:8080, but no Service has that name; the nearest is cart"
        ]
    );
    for value in [
        "cart:8080",
        "assistant:8080",
        "carts:9000",
        "carts:8080,cart:8080",
        "cart.example.com:443",
        "cart.io:443",
        "cart.elsewhere.svc:9000",
        "cart.shop.svc.clusterset.local:9000",
        "cart-0.cart:9000",
        "localhost:9000",
    ] {
        assert_eq!(found(&[], &with(value)), [""; 0], "{value}");
    }
    for (field, value) in [("clusterIP", "None"), ("type", "ExternalName")] {
        let mut items = with("cart:9000");
        items[2]["spec"][field] = value.into();
        assert_eq!(found(&[], &items), [""; 0], "{value}");
    }
}

#[test]
fn a_used_service_that_is_scaled_to_zero_is_told_unless_it_has_an_autoscaler() {
    let items = [client("cart:8080"), parked("cart"), service("cart", "cart")];
    let expected = "cart ScaledToZero: Deployment/cart is scaled to zero, and Deployment/web is set to use it: BACKEND_URL holds cart:8080";
    for arguments in [&[][..], &["deploy/web"], &["deploy/cart"], &["svc/cart"]] {
        assert_eq!(found(arguments, &items), [expected], "{arguments:?}");
    }
    assert_eq!(ask(&["--exit-status"], &items).status, 0);

    for (version, kind) in [
        ("autoscaling/v1", "HorizontalPodAutoscaler"),
        ("keda.sh/v1alpha1", "ScaledObject"),
    ] {
        for (target, expected) in [("cart", 0), ("web", 1)] {
            let spec = json!({"scaleTargetRef": {"name": target}});
            let mut scaler = object(kind, "scaler", json!({"spec": spec}));
            scaler["apiVersion"] = version.into();
            let items = [&items[..], &[scaler]].concat();
            assert_eq!(found(&[], &items).len(), expected, "{kind}");
        }
    }
    let mut knative = items.clone();
    knative[1]["spec"]["template"]["metadata"]["labels"]["serving.knative.dev/revision"] =
        "a".into();
    let (mut unused, mut finished) = (items.clone(), items.clone());
    unused[0] = client("");
    finished[0]["status"]["phase"] = "Succeeded".into();
    for items in [knative, unused, finished] {
        assert_eq!(found(&[], &items), [""; 0]);
    }
}
