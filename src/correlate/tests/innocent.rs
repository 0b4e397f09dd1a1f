//! What must not be blamed, although the database is down.

use super::*;

#[test]
fn an_error_that_does_not_fit_an_outage() {
    for log in [
        "psql: error: connection to server at \"postgres\" (10.96.0.7), port 5432 failed: FATAL:  password authentication failed for user \"shop\"",
        "panic: Get \"https://postgres:5432\": x509: certificate signed by unknown authority",
        "panic: dial tcp: lookup postgres on 10.96.0.10:53: server misbehaving",
        "panic: open /etc/shop.conf: no such file or directory",
        "panic: runtime error: invalid memory address or nil pointer dereference",
    ] {
        let mut shop = outage(log);
        shop.logging(
            crashing("orders", 20).with_env(&[("DB_HOST", "postgres")]),
            log,
        );
        assert_eq!(shop.blamed(), "", "{log}");
    }
}

#[test]
fn an_address_that_is_not_the_services() {
    for endpoint in [
        "postgres.example.com:5432",
        "postgres.com:5432",
        "postgres.other:5432",
        "postgres.other.svc.cluster.local:5432",
        "postgres.shop.svc.clusterset.local:5432",
        "postgres.shop.example.com:5432",
        "mypostgres:5432",
        "localhost:5432",
        "127.0.0.1:5432",
        "10.96.0.77:5432",
    ] {
        let client = crashing("orders", 20).with_env(&[("DB_HOST", "postgres")]);
        assert_eq!(
            outage("").logging(client, &refused(endpoint)).blamed(),
            "",
            "{endpoint}"
        );
    }
}

#[test]
fn a_name_outside_the_cluster_is_no_missing_service() {
    for host in [
        "db.example.com",
        "example.com",
        "db.data.svc.cluster.local",
        "db.internal",
    ] {
        let log = format!("panic: dial tcp: lookup {host} on 10.96.0.10:53: no such host");
        assert_eq!(outage(&log).blamed(), "", "{host}");
    }
}

#[test]
fn a_name_that_the_pod_resolves_some_other_way() {
    for (field, value) in [
        (
            "/spec/hostAliases",
            json!([{"ip": "192.0.2.1", "hostnames": ["postgres"]}]),
        ),
        ("/spec/dnsPolicy", json!("Default")),
        ("/spec/hostNetwork", json!(true)),
    ] {
        let client = crashing("orders", 20).with(field, value);
        assert_eq!(outage("").logging(client, REFUSED).blamed(), "", "{field}");
    }
}

#[test]
fn a_namesake_in_another_namespace() {
    let mut shop = Shop::new();
    shop.pod(ready("postgres"))
        .service("test/postgres", json!({}));
    shop.pod(oom_killed("test/postgres", 30))
        .logging(crashing("orders", 20), REFUSED);
    assert_eq!(shop.blamed(), "");
}

#[test]
fn a_replica_while_another_serves() {
    assert_eq!(
        outage(REFUSED)
            .pod(ready("postgres").named("postgres-1"))
            .blamed(),
        ""
    );
}

#[test]
fn an_outage_that_began_after_the_client_failed() {
    let client = crashing("orders", 290);
    let database = oom_killed("postgres", 5).with("/status/containerStatuses/0/restartCount", 0);
    assert_eq!(
        outage("").pod(database).logging(client, REFUSED).blamed(),
        ""
    );
}

#[test]
fn an_outage_that_was_over_before_the_client_failed() {
    assert_eq!(
        outage(REFUSED)
            .pod(oom_killed("postgres", 400).up_for(390))
            .blamed(),
        ""
    );
}

#[test]
fn an_outage_for_a_client_that_failed_while_all_was_well() {
    let mut shop = outage("");
    shop.pod(ready("postgres"))
        .logging(crashing("orders", 1800), REFUSED);
    assert_eq!(shop.blamed(), "");
    shop.pod(oom_killed("postgres", 30))
        .logging(crashing("orders", 20), REFUSED);
    assert_eq!(shop.blamed(), "");
}

#[test]
fn a_pod_that_was_evicted_long_ago() {
    let evicted = crashing("postgres", 7000)
        .with("/status/phase", "Failed")
        .with("/status/reason", "Evicted");
    assert_eq!(outage(REFUSED).pod(evicted).blamed(), "");
}

#[test]
fn either_of_two_workloads_behind_one_service() {
    let twin = crashing("standby", 30).with("/metadata/labels/app", "postgres");
    assert_eq!(
        outage(REFUSED)
            .logging(twin, "panic: assignment to entry in nil map")
            .blamed(),
        ""
    );
}

#[test]
fn a_workload_for_its_own_peers() {
    let mut shop = Shop::new();
    shop.service("orders", json!({}))
        .pod(oom_killed("orders", 30).named("orders-1"));
    assert_eq!(
        shop.logging(crashing("orders", 20), &refused("orders:5432"))
            .blamed(),
        ""
    );
}

#[test]
fn a_service_that_selects_nothing_by_design() {
    for spec in [json!({"selector": {}}), json!({"type": "ExternalName"})] {
        assert_eq!(outage(REFUSED).service("postgres", spec).blamed(), "");
    }
}

#[test]
fn a_missing_service_where_services_were_not_seen() {
    let mut shop = Shop::default();
    let log = "panic: dial tcp: lookup postgres on 10.96.0.10:53: no such host";
    assert_eq!(shop.logging(crashing("orders", 20), log).blamed(), "");
}

#[test]
fn one_program_for_another_that_dies_the_same_way() {
    let mut shop = Shop::new();
    shop.pod(oom_killed("orders", 30))
        .pod(oom_killed("billing", 30));
    assert_eq!(shop.roots().len(), 2);
}
