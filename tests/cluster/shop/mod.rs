//! A small shop of real services, broken in one way for each test. The first incident must name
//! what was broken, and nothing else may be blamed.
//!
//! ```text
//! gateway ─► orders ───┐
//!            billing ──┼─► Service ─► StatefulSet (PostgreSQL or Redis)
//!            accounts ─┘
//! ```

mod incident;
mod innocent;
mod parts;
mod platform;
mod rollouts;
mod routes;
mod shared;

use std::{any::Any, net::TcpStream, ops::Deref, time::Duration};

use parking_lot::RwLock;
use serde_json::{Value, json};

use self::{incident::*, parts::*};
use crate::{harness::*, stuck::*};

/// Every shop holds this shared. The one that breaks the cluster's DNS holds it alone.
static DNS: RwLock<()> = RwLock::new(());

struct Shop {
    site: Site,
    database: Database,
    _dns: Box<dyn Any>,
}

impl Deref for Shop {
    type Target = Site;

    fn deref(&self) -> &Site {
        &self.site
    }
}

impl Shop {
    /// A namespace with the settings and the password, and no workload yet.
    fn empty(prefix: &str, database: Database) -> Self {
        Self::holding(Box::new(DNS.read_recursive()), prefix, database)
    }

    fn holding(dns: Box<dyn Any>, prefix: &str, database: Database) -> Self {
        let site = Site::unreported(&format!("shop-{prefix}"));
        site.create_all(&[policy(), settings(), password()]);
        Self {
            site,
            database,
            _dns: dns,
        }
    }

    /// The database and these clients, all working. Each pod costs time, so have few.
    fn open(prefix: &str, database: Database, clients: &[&str]) -> Self {
        let shop = Self::empty(prefix, database);
        shop.start_database(database.stateful_set());
        shop.start(&Vec::from_iter(clients.iter().map(|it| shop.client(it))));
        shop
    }

    fn client(&self, name: &str) -> Value {
        self.database.client(name, self.database.name())
    }

    fn start_database(&self, stateful_set: Value) {
        self.create_all(&self.database.services());
        self.start(&[stateful_set]);
        self.wait_for_route(self.database.name(), self.database.port());
    }

    fn start_gateway(&self) {
        self.create_all(&[service("orders", HTTP)]);
        self.wait_for_route("orders", HTTP);
        self.start(&[gateway()]);
    }

    /// Creates workloads, and waits until they work.
    fn start(&self, workloads: &[Value]) {
        self.create_all(workloads);
        for workload in workloads {
            self.wait_until_well(text(&workload["metadata"]["name"]));
        }
    }

    fn pods(&self, app: &str) -> Vec<Value> {
        self.list(&format!("pods?labelSelector=app%3D{app}"))
    }

    #[track_caller]
    fn wait_until_well(&self, app: &str) {
        until(&format!("{app} to work"), || {
            let pods = self.pods(app);
            !pods.is_empty() && pods.iter().all(is_ready)
        });
    }

    fn cluster_ip(&self, service: &str) -> String {
        text(&self.get(&format!("services/{service}"))["spec"]["clusterIP"]).to_owned()
    }

    /// Waits for kube-proxy, so that no client fails before the shop is broken.
    fn wait_for_route(&self, service: &str, port: u16) {
        let address = format!("{}:{port}", self.cluster_ip(service));
        until(&format!("a route to {service}"), || {
            TcpStream::connect_timeout(&address.parse().unwrap(), Duration::from_millis(300))
                .is_ok()
        });
    }

    /// Rolls a workload out with these fields merged into its container.
    fn roll_out(&self, workload: &str, fields: Value) {
        let container = with(json!({"name": "app"}), fields);
        let patch = json!({"spec": {"template": {"spec": {"containers": [container]}}}});
        self.kubectl(&["patch", workload, "-p", &patch.to_string()]);
    }

    /// A rollout that makes Redis exit at its start.
    fn break_redis(&self) {
        let flags = ["--protected-mode", "no", "--maxmemory-polcy", "noeviction"];
        self.roll_out("statefulset/redis", json!({"args": flags}));
    }

    /// Deletes pods, as a drain would, so that their successors meet the fault.
    fn replace_pods(&self, apps: &[&str]) {
        let selector = format!("app in ({})", apps.join(","));
        self.kubectl(&["delete", "pods", "-l", &selector, "--wait=false"]);
    }
}

fn is_ready(pod: &Value) -> bool {
    list(&pod["status"]["conditions"]).any(|it| it["type"] == "Ready" && it["status"] == "True")
        && pod["metadata"]["deletionTimestamp"].is_null()
}
