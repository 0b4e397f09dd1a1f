use super::*;
use crate::model::Claim;

fn without_secret(app: &str, secret: &str) -> Value {
    waiting(
        app,
        "CreateContainerConfigError",
        &format!("secret \"{secret}\" not found"),
    )
}

fn unpullable(app: &str, image: &str) -> Value {
    let message = format!("failed to pull image \"{image}\": dial tcp 192.0.2.1:443: i/o timeout");
    waiting(app, "ErrImagePull", &message).with("/spec/containers/0/image", image)
}

#[test]
fn a_secret_becomes_the_root_with_its_second_workload_and_the_id_stays() {
    let mut shop = Shop::new();
    assert_eq!(shop.pod(without_secret("orders", "db")).blamed(), "");
    let id = shop.incidents[0].id.clone();
    shop.pod(without_secret("billing", "db"))
        .pod(without_secret("mall/web", "db"));
    shop.pod(without_secret("mailer", "smtp"));
    assert_eq!(shop.blamed(), "Secret/db MissingConfigSource");
    assert_eq!(shop.incidents.len(), 3);
    assert_eq!(
        (&shop.incidents[0].id, shop.incidents[0].affected.len()),
        (&id, 2)
    );
}

#[test]
fn a_registry_is_one_incident_but_tells_no_namespace_of_another() {
    let mut shop = Shop::new();
    shop.pod(unpullable("orders", "registry.example.com/orders:1"));
    shop.pod(unpullable("mall/web", "registry.example.com/web:2"));
    shop.pod(unpullable("cache", "redis:7"));
    assert_eq!(
        shop.roots(),
        [
            "Registry/registry.example.com RegistryUnreachable",
            "StatefulSet/cache RegistryUnreachable"
        ]
    );
    shop.correlate_for(Audience::Tenants);
    assert_eq!(shop.finding("orders-0").caused_by, None);
}

#[test]
fn the_pods_on_one_claim_are_one_incident() {
    let mut shop = Shop::new();
    shop.cache.end_list::<Claim>(&|_, _| true, &mut Vec::new());
    let verdict = "0/1 nodes are available: persistentvolumeclaim \"data\" not found.";
    for number in 0..54 {
        let pod = ready(["orders", "billing"][number % 2])
            .named(&format!("orders-{number}"))
            .with("/spec/nodeName", Value::Null)
            .with("/spec/volumes", json!([{"name": "v", "persistentVolumeClaim": {"claimName": "data"}}]))
            .with("/status", json!({"phase": "Pending", "conditions": [
                {"type": "PodScheduled", "status": "False", "reason": "Unschedulable", "message": verdict},
            ]}));
        shop.pod(pod);
    }
    assert_eq!(shop.roots(), ["PersistentVolumeClaim/data PvcNotFound"]);
    assert_eq!(shop.incidents[0].pods, 54);
}
