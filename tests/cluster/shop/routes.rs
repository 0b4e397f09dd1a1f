//! The way from a client to its database: faults of the Service, and each way to name it.

use super::*;

const BAD_FLAG: Incident = Incident("StatefulSet/redis", "InvalidConfig", &["orders"]);

#[test]
#[ignore = "needs a cluster"]
fn the_service_is_deleted() {
    let shop = Shop::open("deleted", Redis, &["orders", "billing"]);
    shop.kubectl(&["delete", "service", "redis"]);
    let expected = Incident("Service/redis", "ServiceNotFound", &["billing", "orders"]);
    shop.expect(expected);
    shop.expect_from_operator(expected);
}

#[test]
#[ignore = "needs a cluster"]
fn the_services_selector_gets_a_typo() {
    let shop = Shop::open("selector", Redis, &["orders"]);
    let selector = json!({"spec": {"selector": {"app": "reids"}}});
    shop.patch("services/redis", selector);
    let expected = Incident("Service/redis", "ServiceSelectorMismatch", &["orders"]);
    shop.expect(expected);
    shop.expect_from_operator(expected);
    shop.expect_from_dump(expected);
}

#[test]
#[ignore = "needs a cluster"]
fn the_services_target_port_is_changed() {
    let shop = Shop::open("target-port", Redis, &["orders"]);
    let port = json!({"port": 6379, "targetPort": 6380});
    shop.patch("services/redis", json!({"spec": {"ports": [port]}}));
    shop.expect(Incident(
        "Service/redis",
        "ServicePortMismatch",
        &["orders"],
    ));
}

#[test]
#[ignore = "needs a cluster"]
fn the_database_is_scaled_to_zero() {
    let shop = Shop::open("zero", Redis, &["orders"]);
    shop.patch("statefulsets/redis", json!({"spec": {"replicas": 0}}));
    let expected = Incident("StatefulSet/redis", "ScaledToZero", &["orders"]);
    shop.expect(expected);
    shop.expect_from_operator(expected);
}

/// A shop whose `orders` knows Redis as `host`.
fn calling(prefix: &str, host: impl Fn(&Shop) -> String) -> Shop {
    let shop = Shop::open(prefix, Redis, &[]);
    shop.start(&[Redis.client("orders", &host(&shop))]);
    shop
}

#[test]
#[ignore = "needs a cluster"]
fn the_database_behind_a_cluster_ip_fails() {
    let shop = calling("cluster-ip", |shop| shop.cluster_ip("redis"));
    shop.break_redis();
    shop.expect(BAD_FLAG);
}

#[test]
#[ignore = "needs a cluster"]
fn the_pod_of_a_headless_service_fails() {
    let shop = calling("headless", |shop| {
        format!("redis-0.redis-pods.{}.svc.cluster.local", shop.name)
    });
    shop.break_redis();
    shop.expect(BAD_FLAG);
    // The name of a pod that isn't Ready doesn't resolve.
    shop.annotation("orders", "a failed lookup with its cause", |it| {
        it["reason"] == "DnsFailure" && id(&it["causedBy"]) == BAD_FLAG.0
    });
}

#[test]
#[ignore = "needs a cluster"]
fn the_data_of_the_database_at_a_pod_ip_is_damaged() {
    let shop = calling("pod-ip", |shop| {
        text(&shop.pod("redis-0")["status"]["podIP"]).to_owned()
    });
    let damage = "echo not a snapshot >dump.rdb; redis-cli shutdown nosave";
    // The command may end with its container.
    let _ = try_kubectl(
        &[
            "-n", &shop.name, "exec", "redis-0", "--", "sh", "-c", damage,
        ],
        "",
    );
    let incident = shop.expect(Incident("StatefulSet/redis", "BadState", &["orders"]));
    assert_eq!(incident["change"], Value::Null);
}

#[test]
#[ignore = "needs a cluster"]
fn the_database_of_a_client_that_logs_no_host_fails() {
    let shop = Shop::open("no-host", Redis, &[]);
    let query = r#"set -o pipefail; { redis-cli -t 3 -u "$CACHE_URL" ping 2>&1 >/dev/null | sed 's/ at [^ ]*:/:/' >&2; }"#;
    let url = variable("CACHE_URL", "redis://redis:6379");
    let fields = json!({"image": "redis:8-alpine", "env": [url]});
    shop.start(&[server("orders", query, fields)]);
    shop.break_redis();
    shop.expect(BAD_FLAG);
    shop.expect_from_operator(BAD_FLAG);
}

#[test]
#[ignore = "needs a cluster"]
fn the_database_in_another_namespace_fails_and_the_operator_tells_nothing_of_it() {
    let (data, shop) = (Shop::open("data", Redis, &[]), Shop::empty("front", Redis));
    shop.start(&[Redis.client("orders", &format!("redis.{}", data.name))]);
    data.break_redis();
    let incident = shop.expect(BAD_FLAG);
    assert_eq!(incident["root"]["namespace"], data.name);

    data.annotation("redis", "its own cause", |it| it["reason"] == BAD_FLAG.1);
    let finding = shop.annotation("orders", "a cause", |it| it["causedBy"].is_object());
    assert_eq!(id(&finding["causedBy"]), "Service/redis");
    assert_eq!(finding["causedBy"]["namespace"], data.name);
    let metrics = Metrics::of_leader().0;
    let here = format!("namespace=\"{}\"", shop.name);
    let mut written = shop.kubectl(&["get", "pods,events,crashreports", "-o", "json"]);
    written.extend(metrics.lines().filter(|line| line.contains(&here)));
    for private in ["redis-0", "StatefulSet", "InvalidConfig", "maxmemory"] {
        assert!(!written.contains(private), "{private} is in {written}");
    }
}
