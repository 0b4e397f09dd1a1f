use std::sync::Arc;

use jiff::SignedDuration;
use k8s_openapi::api::apps::v1::{Deployment, ReplicaSet};
use serde_json::{Value, json};

use super::*;
use crate::{
    cache::{Change, Kind},
    findings::{FindingStore, ObjectFindings},
    model::{ControllerOf, Pod, Service},
    policy::Policy,
};

struct Shop(Cache);

fn labels(text: &str) -> Value {
    let labels = Labels(text.into());
    Value::from_iter(labels.iter())
}

fn web_server() -> Value {
    let probe = json!({"httpGet": {"port": "http"}});
    json!({"ports": [{"name": "http", "containerPort": 8080}], "readinessProbe": probe})
}

fn pod(name: &str, workload: &str, its_labels: &str, containers: Value) -> Value {
    let owners = json!([{"kind": "StatefulSet", "name": workload}]);
    json!({
        "metadata": {"namespace": "shop", "name": name, "labels": labels(its_labels), "ownerReferences": owners},
        "spec": {"containers": containers, "schedulerName": "default-scheduler"},
        "status": {"phase": "Running"},
    })
}

impl Shop {
    fn new() -> Self {
        let mut cache = Cache::default();
        cache.end_list::<Pod>(&|_, _| true, &mut Vec::new());
        cache.end_list::<Service>(&|_, _| true, &mut Vec::new());
        cache.end_list::<ControllerOf<Deployment>>(&|_, _| true, &mut Vec::new());
        Self(cache)
    }

    /// Returns the Services that it wakes.
    fn change(&mut self, change: impl FnOnce(&mut Cache, &mut Vec<Change>)) -> Vec<String> {
        let mut changes = Vec::new();
        change(&mut self.0, &mut changes);
        let woken = changes.into_iter().filter_map(|change| match change {
            Change::Object(key) if key.kind == "Service" => Some(key.name.to_string()),
            _ => None,
        });
        Vec::from_iter(std::collections::BTreeSet::from_iter(woken))
    }

    fn add<K: Kind>(&mut self, object: Value) -> Vec<String> {
        let object: K = serde_json::from_value(object).unwrap();
        self.change(|cache, changes| object.apply(cache, changes))
    }

    fn remove<K: Kind>(&mut self, name: &str) -> Vec<String> {
        self.change(|cache, changes| K::remove(cache, "shop", name, changes))
    }

    fn workload(&mut self, name: &str, labels: &str) -> Vec<String> {
        self.add::<Pod>(pod(name, name, labels, json!([web_server()])))
    }

    fn service_with(&mut self, name: &str, spec: Value) -> Vec<String> {
        self.add::<Service>(json!({"metadata": {"namespace": "shop", "name": name}, "spec": spec}))
    }

    fn service(&mut self, name: &str, selector: &str) -> Vec<String> {
        let ports = json!([{"port": 80, "targetPort": 8080}]);
        self.service_with(name, json!({"selector": labels(selector), "ports": ports}))
    }

    fn check(&self, name: &str, policy: Policy, store: &FindingStore, now: Timestamp) -> Checked {
        let policy = Arc::new(policy);
        let inputs = CheckInputs {
            cache: &self.0,
            findings: store,
            policy_for: &|_, _| Arc::clone(&policy),
            now,
        };
        diagnose(&inputs, &ObjectKey::new("Service", "shop", name)).unwrap()
    }

    fn summary(&self, name: &str) -> String {
        let (policy, store) = (Policy::default().on_demand(), FindingStore::default());
        let checked = self.check(name, policy, &store, Timestamp::UNIX_EPOCH);
        let summary =
            String::from_iter(checked.diagnosis.findings.into_iter().map(|it| it.summary));
        let record = self.0.services.records.get("shop", name).unwrap();
        assert!(summary.is_empty() || record.looks_wrong(), "{summary}");
        summary
    }
}

fn controller(name: &str, owner: Option<&str>, replicas: u32, its_labels: &str) -> Value {
    let owners = Vec::from_iter(owner.map(|name| json!({"kind": "StatefulSet", "name": name})));
    json!({
        "metadata": {"namespace": "shop", "name": name, "ownerReferences": owners},
        "spec": {"replicas": replicas, "template": {"metadata": {"labels": labels(its_labels)}}},
    })
}

#[test]
#[rustfmt::skip]
fn a_selector_that_nearly_matches_names_the_label_and_both_values() {
    for (service, selector, workload, its_labels, asks, has) in [
        ("checkout", "app=chekout", "checkout", "app=checkout", "app=chekout", "app=checkout"),
        ("pay", "app=Checkout", "checkout", "app=checkout", "app=Checkout", "app=checkout"),
        ("cart", "app=basket", "cart", "app=cart", "app=basket", "app=cart"),
        ("cart-svc", "app=cart-v2", "cart-deployment", "app=cart", "app=cart-v2", "app=cart"),
        ("cart", "app=cart", "cart", "app.kubernetes.io/name=cart", "app=cart", "app.kubernetes.io/name=cart"),
        ("cart", "app=cart,env=prod", "cart", "app=cart", "env=prod", "no label env"),
        ("cart", "app=cart,version=v2", "cart", "app=cart,version=v1", "version=v2", "version=v1"),
        ("cart", "app=cart,tier=api", "cart-server", "app=cart,tier=web", "tier=api", "tier=web"),
        ("web", "role=fronted", "site", "role=frontend", "role=fronted", "role=frontend"),
        ("web", "app=x,team=y", "web", "app=web,team=shop", "app=x and team=y", "app=web and team=shop"),
    ] {
        let mut shop = Shop::new();
        shop.workload("other", "app=other");
        shop.workload(workload, its_labels);
        shop.service(service, selector);
        let expected = format!("Selects no pod: it asks for {asks}, and StatefulSet/{workload} has {has}");
        assert_eq!(shop.summary(service), expected);
    }
}

#[test]
#[rustfmt::skip]
fn a_selector_that_may_match_nothing_by_design_is_well() {
    for (service, selector, workload, its_labels) in [
        ("api", "", "api", "app=api"),
        ("legacy", "app=legacy", "api", "app=api"),
        ("api", "app=apy", "api", ""),
        ("shop-web", "app=shop,component=web", "shop-worker", "app=shop,component=worker"),
        ("api-canary", "app=api-canary", "api", "app=api"),
        ("api-canary", "app=api", "api-primary", "app=api-primary"),
        ("api-v2", "app=api,version=v2", "api-v1", "app=api,version=v1"),
        ("api", "app=api,color=green", "api", "app=api,color=blue"),
        ("api", "app=api,deployment=api-green", "api", "app=api,deployment=api-blue"),
        ("api", "app=api,rollouts-pod-template-hash=5d8f9c", "api", "app=api,rollouts-pod-template-hash=5d8f9b"),
        ("db", "app=db,spilo-role=master", "db", "app=db,spilo-role=replica"),
        ("db", "app=db,role=primary", "db", "app=db"),
        ("db", "app=db,cnpg.io/instanceRole=rw", "db", "app=db"),
        ("vault", "app=vault,elected=true", "vault", "app=vault"),
        ("db-2", "app=db,statefulset.kubernetes.io/pod-name=db-2", "db", "app=db,statefulset.kubernetes.io/pod-name=db-0"),
        ("db", "app=db,apps.kubernetes.io/pod-index=2", "db", "app=db,apps.kubernetes.io/pod-index=0"),
        ("shard-2", "app=shard-2", "shard-1", "app=shard-1"),
        ("monitor-kube-proxy", "k8s-app=kube-proxy", "kube-proxy", "component=kube-proxy"),
    ] {
        let mut shop = Shop::new();
        shop.workload(workload, its_labels);
        shop.service(service, selector);
        assert_eq!(shop.summary(service), "", "{selector}");
    }
}

#[test]
fn what_excuses_a_selector_also_wakes_its_service() {
    let mut shop = Shop::new();
    shop.workload("mysql", "app=mysql");
    assert_eq!(shop.service("mssql", "app=mssql"), ["mssql"]);
    let is_blamed = |shop: &Shop| !shop.summary("mssql").is_empty();
    assert!(is_blamed(&shop));

    // The pods have a Service of their own.
    assert_eq!(shop.service("mysql", "app=mysql"), ["mssql"]);
    assert!(!is_blamed(&shop));
    assert_eq!(shop.remove::<Service>("mysql"), ["mssql"]);

    // Scaled to zero, or yet to get its pods.
    for replicas in [0, 2] {
        let own = controller("mssql", None, replicas, "app=mssql");
        assert_eq!(shop.add::<ControllerOf<Deployment>>(own), ["mssql"]);
        assert!(!is_blamed(&shop));
    }
    assert_eq!(shop.remove::<ControllerOf<Deployment>>("mssql"), ["mssql"]);

    // A rollout changed the label.
    let old = controller("mysql-1", Some("mysql"), 0, "app=mssql");
    shop.add::<ControllerOf<ReplicaSet>>(old);
    assert!(is_blamed(&shop));

    let alias = json!({"type": "ExternalName", "selector": {"app": "mssql"}});
    assert_eq!(shop.service_with("mssql", alias), ["mssql"]);
    assert!(!is_blamed(&shop));
}

fn with_ports(ports: Value, containers: Value, edit: impl Fn(&mut Value, &mut Value)) -> Shop {
    let mut shop = Shop::new();
    let mut spec = json!({"selector": {"app": "api"}, "ports": ports});
    let mut pod = pod("api-0", "api", "app=api", containers);
    edit(&mut spec, &mut pod);
    shop.service_with("api", spec);
    shop.add::<Pod>(pod);
    shop
}

fn declaring(name: &str, number: u16) -> Value {
    json!({"ports": [{"name": name, "containerPort": number}]})
}

#[test]
#[rustfmt::skip]
fn a_wrong_port_or_protocol_is_named_beside_the_pods_own() {
    let grpc = json!({"ports": [{"containerPort": 7070}], "livenessProbe": {"grpc": {"port": 7070}}});
    for (ports, containers, expected) in [
        (json!([{"port": 80, "targetPort": 8081}]), json!([web_server()]), "Port 80 leads to targetPort 8081/TCP, but StatefulSet/api declares and probes 8080/TCP (http)"),
        (json!([{"port": 80}]), json!([web_server(), declaring("metrics", 9100)]), "declares and probes 8080"),
        (json!([{"name": "grpc", "port": 7070, "targetPort": 7071}]), json!([grpc]), "declares and probes 7070"),
        (json!([{"port": 9090, "targetPort": 9999}]), json!([declaring("", 9090)]), "declares 9090/TCP, like the Service's own port"),
        (json!([{"port": 80, "targetPort": "web"}]), json!([declaring("http", 3000)]), "web/TCP, but StatefulSet/api declares only 3000/TCP (http)"),
        (json!([{"port": 80, "targetPort": "web"}]), json!([{}]), "declares no port"),
        (json!([{"port": 80, "targetPort": "htpp"}, {"port": 9100}]), json!([web_server(), declaring("metrics", 9100)]), "htpp/TCP"),
        (json!([{"port": 80, "targetPort": 8080, "protocol": "UDP"}]), json!([web_server()]), "8080/UDP, but StatefulSet/api has it as 8080/TCP"),
        (json!([{"port": 53, "targetPort": "dns", "protocol": "UDP"}]), json!([declaring("dns", 53)]), "has it as 53/TCP"),
        (json!([{"port": 514}]), json!([{"ports": [{"containerPort": 514, "protocol": "UDP"}]}]), "has it as 514/UDP"),
    ] {
        let summary = with_ports(ports, containers, |_, _| {}).summary("api");
        assert!(summary.contains(expected), "{expected}: {summary}");
    }
}

#[test]
#[rustfmt::skip]
fn a_port_that_may_be_served_is_well() {
    let health = json!({"ports": [{"name": "health", "containerPort": 8081}], "livenessProbe": {"httpGet": {"port": 8081}}});
    let stale = json!({"ports": [{"containerPort": 9000}], "readinessProbe": {"tcpSocket": {"port": 9001}}});
    for (ports, containers) in [
        (json!([{"port": 80, "targetPort": "http"}]), json!([web_server()])),
        (json!([{"port": 80, "targetPort": "8080"}]), json!([web_server()])),
        (json!([{"port": 80, "targetPort": 3000}]), json!([{}])),
        (json!([{"port": 80, "targetPort": 3000}]), json!([{"readinessProbe": {"httpGet": {"port": 8081}}}])),
        (json!([{"port": 80, "targetPort": 3000}]), json!([declaring("", 9090)])),
        (json!([{"port": 80, "targetPort": 8080}]), json!([declaring("http", 80)])),
        (json!([{"port": 9000, "targetPort": 9001}]), json!([stale])),
        (json!([{"port": 443, "targetPort": 9443}]), json!([health])),
        (json!([{"port": 443, "targetPort": 8443}]), json!([web_server(), {}])),
        (json!([{"port": 443, "targetPort": 8443}]), json!([web_server(), declaring("admin", 9901)])),
        (json!([{"name": "grpc", "port": 9000}]), json!([web_server()])),
        (json!([{"name": "http-metrics", "port": 9090}]), json!([web_server()])),
        (json!([{"port": 8080}, {"port": 9000}]), json!([web_server()])),
        (json!([{"port": 8080}, {"port": 9100, "targetPort": "metrics"}]), json!([web_server()])),
        (json!([{"port": 8080}, {"port": 8080, "protocol": "UDP"}]), json!([web_server()])),
        (json!([{"port": 8125, "protocol": "UDP"}]), json!([declaring("", 8125)])),
    ] {
        assert_eq!(with_ports(ports.clone(), containers, |_, _| {}).summary("api"), "", "{ports}");
    }
}

#[test]
fn a_wrong_looking_port_is_excused_by_what_is_around_it() {
    let to = |target: Value, edit: &dyn Fn(&mut Value, &mut Value)| {
        with_ports(
            json!([{"port": 80, "targetPort": target}]),
            json!([web_server()]),
            edit,
        )
    };
    let unready = json!([{"type": "Ready", "status": "False"}]);
    let sidecar =
        json!([{"restartPolicy": "Always", "ports": [{"name": "proxy", "containerPort": 1}]}]);
    let mut rolling = to(json!(9000), &|_, _| {});
    rolling.add::<Pod>(pod("api-1", "api", "app=api", json!([{}])));
    let mut second = to(json!(9000), &|_, _| {});
    second.service_with(
        "web",
        json!({"selector": {"app": "api"}, "ports": [{"port": 8080}]}),
    );
    let shops = [
        to(json!("web"), &|spec, _| spec["clusterIP"] = "None".into()),
        to(json!(9000), &|_, pod| {
            pod["spec"]["hostNetwork"] = true.into()
        }),
        to(json!(9000), &|_, pod| {
            pod["status"]["conditions"] = unready.clone()
        }),
        to(json!("proxy"), &|_, pod| {
            pod["spec"]["initContainers"] = sidecar.clone()
        }),
        to(json!("http"), &|_, pod| {
            pod["spec"] = json!({"containers": [{}]})
        }),
        rolling,
        second,
    ];
    for (position, shop) in shops.iter().enumerate() {
        assert_eq!(shop.summary("api"), "", "{position}");
    }
    // The same port of a twin shows what was meant.
    let mut twin = to(json!(9000), &|_, _| {});
    twin.service("api-external", "app=api");
    assert!(twin.summary("api").contains("declares and probes 8080"));
}

#[test]
fn the_operator_waits_and_a_rollout_does_not_restart_the_wait() {
    let mut shop = Shop::new();
    shop.service("api", "app=aip");
    shop.workload("api", "app=api,revision=1");
    let (mut store, policy) = (FindingStore::default(), Policy::default);
    let early = shop
        .check("api", policy(), &store, Timestamp::now())
        .diagnosis;
    let due = early.recheck_at.unwrap();
    assert!(early.findings.is_empty() && due > Timestamp::now() + SignedDuration::from_mins(4));

    let checked = shop.check("api", policy(), &store, due);
    assert_eq!(checked.labels.get("app"), Some("api"));
    let findings = checked.diagnosis.findings;
    assert_eq!(findings.len(), 1);
    let object = ObjectFindings {
        workload: checked.workload,
        labels: checked.labels,
        findings: findings.clone(),
    };
    store.set(&ObjectKey::new("Service", "shop", "api"), object);
    shop.workload("api", "app=api,revision=2");
    let later = shop.check("api", policy(), &store, due).diagnosis.findings;
    assert_eq!(later[0].since, findings[0].since);
}

#[test]
fn a_busy_healthy_namespace_wakes_no_service() {
    let mut shop = Shop::new();
    for app in 0..50 {
        shop.workload(&format!("app-{app}"), &format!("app=app-{app},revision=1"));
        assert!(
            shop.service(&format!("app-{app}"), &format!("app=app-{app}"))
                .is_empty()
        );
    }
    shop.service("leftover", "app=gone");
    let replica = |name, labels| pod(name, "app-7", labels, json!([web_server()]));
    assert!(
        shop.add::<Pod>(replica("more", "app=app-7,revision=1"))
            .is_empty()
    );
    assert!(shop.remove::<Pod>("more").is_empty());
    let mut job = replica("run", "job-name=run");
    job["metadata"]["ownerReferences"][0]["kind"] = "Job".into();
    assert!(shop.add::<Pod>(job).is_empty());
    assert_eq!(
        shop.add::<Pod>(replica("new", "app=app-7,revision=2")),
        ["leftover"]
    );
    assert_eq!(shop.remove::<Pod>("app-7"), ["leftover"]);
    assert_eq!(shop.remove::<Pod>("new"), ["app-7", "leftover"]);
}
