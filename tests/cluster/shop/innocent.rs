//! A database that is near a fault, but not its cause.

use super::*;

impl Shop {
    /// Asserts that the operator gave the workload this reason, and no cause elsewhere.
    #[track_caller]
    fn assert_own_fault(&self, app: &str, reason: &str) {
        let finding = self.annotation(app, reason, |it| it["reason"] == reason);
        assert_eq!(finding["causedBy"], Value::Null);
        let labels = [("workload", app)];
        assert_eq!(self.metric("crashlens_workload_caused_by", &labels), None);
    }
}

#[test]
#[ignore = "needs a cluster"]
fn a_wrong_password_is_the_clients_fault() {
    let shop = Shop::open("password", Postgres, &["orders"]);
    let password = json!({"name": "PGPASSWORD", "value": "stale-lantern", "valueFrom": null});
    shop.roll_out("deployment/orders", json!({"env": [password]}));
    let incident = shop.expect(Incident("Deployment/orders", "AuthFailed", &[]));
    assert_changed(&incident, "env[PGPASSWORD]");
    assert!(!incident.to_string().contains("lantern"), "{incident}");
    shop.assert_own_fault("orders", "AuthFailed");
}

#[test]
#[ignore = "needs a cluster"]
fn a_database_that_is_down_is_not_blamed_for_a_namesake_or_a_missing_file() {
    let shop = Shop::open("namesake", Redis, &["orders"]);
    shop.break_redis();
    let command =
        json!({"command": ["cat", "/etc/shop/rates.csv"], "env": [variable("DB_HOST", "redis")]});
    shop.create_all(&[
        Redis.client("billing", "redis.example.com"),
        server("accounts", "true", command),
    ]);
    let database = Incident("StatefulSet/redis", "InvalidConfig", &["orders"]);
    let answer = shop.expect_all(&[
        database,
        Incident("Deployment/accounts", "FileNotFound", &[]),
        Incident("Deployment/billing", "DnsFailure", &[]),
    ]);
    assert!(database.describes(&answer["incidents"][0]), "{answer}");
    shop.expect_from_operator(database);
    shop.assert_own_fault("accounts", "FileNotFound");
    shop.assert_own_fault("billing", "DnsFailure");
}
