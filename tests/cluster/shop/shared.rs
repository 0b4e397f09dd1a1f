//! One thing that several workloads need is taken away.

use super::*;

const BOTH: &[&str] = &["billing", "orders"];

#[test]
#[ignore = "needs a cluster"]
fn the_config_map_is_deleted() {
    let shop = Shop::open("config-map", Redis, BOTH);
    shop.kubectl(&["delete", "configmap", "settings"]);
    shop.replace_pods(BOTH);
    let expected = Incident("ConfigMap/settings", "MissingConfigSource", BOTH);
    shop.expect(expected);
    shop.expect_from_operator(expected);
}

#[test]
#[ignore = "needs a cluster"]
fn the_secret_loses_its_key() {
    let shop = Shop::open("secret", Redis, BOTH);
    shop.patch("secrets/database", json!({"data": {"password": null}}));
    shop.replace_pods(BOTH);
    shop.expect(Incident("Secret/database", "MissingConfigSource", BOTH));
}

#[test]
#[ignore = "needs a cluster"]
fn a_quota_leaves_no_room_for_the_clients() {
    let shop = Shop::open("quota", Redis, &[]);
    let spec = json!({"spec": {"hard": {"pods": "1"}}});
    shop.create_all(&[object("ResourceQuota", "small", spec)]);
    until("the quota to count", || {
        shop.get("resourcequotas/small")["status"]["used"]["pods"] == "1"
    });
    shop.create_all(&[shop.client("orders"), shop.client("billing")]);
    let expected = Incident("ResourceQuota/small", "PodCreationRejected", BOTH);
    shop.expect(expected);
    shop.expect_from_dump(expected);
}

#[test]
#[ignore = "needs a cluster"]
fn the_claim_of_the_database_and_its_backup_has_no_class() {
    let shop = Shop::empty("claim", Redis);
    let spec = json!({
        "storageClassName": "no-such-class", "accessModes": ["ReadWriteMany"],
        "resources": {"requests": {"storage": "1Gi"}},
    });
    let volume = json!({"name": "snapshots", "persistentVolumeClaim": {"claimName": "snapshots"}});
    let claiming = |workload| with_spec(workload, json!({"volumes": [volume]}));
    shop.create_all(&Redis.services());
    shop.create_all(&[
        object("PersistentVolumeClaim", "snapshots", json!({"spec": spec})),
        claiming(Redis.stateful_set()),
        claiming(deployment("backup", 3, container(json!({})))),
        shop.client("orders"),
    ]);
    let expected = Incident(
        "PersistentVolumeClaim/snapshots",
        "StorageClassNotFound",
        &["backup", "orders", "redis"],
    );
    let answer = shop.expect(expected);
    assert_eq!(answer["pods"], 5);
    shop.expect_from_operator(expected);
}

#[test]
#[ignore = "needs a cluster"]
fn the_registry_of_the_clients_is_down() {
    let shop = Shop::empty("registry", Redis);
    for name in BOTH {
        let image = json!({"image": format!("registry.shop.invalid/{name}:2")});
        shop.create_all(&[server(name, "true", image)]);
    }
    let root = "Registry/registry.shop.invalid";
    shop.expect(Incident(root, "RegistryUnreachable", BOTH));
}
