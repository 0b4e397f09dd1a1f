//! The shop's manifests.

use serde_json::{Value, json};

use crate::{harness::*, stuck::merged};

pub const HTTP: u16 = 8080;

#[derive(Clone, Copy)]
pub enum Database {
    Postgres,
    /// The cheaper of the two to start.
    Redis,
}

pub use Database::*;

impl Database {
    pub fn name(self) -> &'static str {
        match self {
            Postgres => "postgres",
            Redis => "redis",
        }
    }

    pub fn port(self) -> u16 {
        match self {
            Postgres => 5432,
            Redis => 6379,
        }
    }

    fn image(self) -> &'static str {
        match self {
            Postgres => "postgres:18-alpine",
            Redis => "redis:8-alpine",
        }
    }

    /// A plain Service of the database's name, and the headless `NAME-pods`.
    pub fn services(self) -> [Value; 2] {
        let plain = service(self.name(), self.port());
        let name = format!("{}-pods", self.name());
        let headless = json!({"metadata": {"name": name}, "spec": {"clusterIP": "None"}});
        [plain.clone(), merged(plain, headless)]
    }

    pub fn stateful_set(self) -> Value {
        let own = match self {
            // PostgreSQL fills its WAL buffers as it starts, so it needs that much at once.
            Postgres => json!({
                "args": ["-c", "wal_buffers=96MB"],
                "env": [secret_variable("POSTGRES_PASSWORD")],
                "volumeMounts": [{"name": "data", "mountPath": "/var/lib/postgresql"}],
            }),
            Redis => json!({
                "args": ["--protected-mode", "no"],
                "workingDir": "/data",
                "volumeMounts": [{"name": "data", "mountPath": "/data"}],
            }),
        };
        let container = json!({
            "name": "app", "image": self.image(), "ports": [{"containerPort": self.port()}],
            "readinessProbe": port_probe(self.port()),
            "resources": {"requests": {"cpu": "50m", "memory": "16Mi"}, "limits": {"memory": "512Mi"}},
        });
        let volume = json!({"name": "data", "emptyDir": {}});
        let spec = json!({"containers": [with(container, own)], "volumes": [volume]});
        merged(
            deployment(self.name(), 1, spec),
            json!({"kind": "StatefulSet", "spec": {"serviceName": format!("{}-pods", self.name())}}),
        )
    }

    /// A Deployment that works for as long as the database at `host` answers.
    pub fn client(self, name: &str, host: &str) -> Value {
        let query = match self {
            Postgres => r#"psql -h "$DB_HOST" -p "$DB_PORT" -U postgres -c 'select 1'"#,
            Redis => r#"redis-cli -e -t 3 -h "$DB_HOST" -p "$DB_PORT" incr visits"#,
        };
        let variables = [
            variable("DB_HOST", host),
            variable("DB_PORT", &self.port().to_string()),
            secret_variable("PGPASSWORD"),
        ];
        let settings = json!({"configMapRef": {"name": "settings"}});
        let fields = json!({"image": self.image(), "env": variables, "envFrom": [settings]});
        server(name, query, fields)
    }
}

pub fn gateway() -> Value {
    let fields = json!({"env": [variable("ORDERS_URL", "http://orders:8080/")]});
    server("gateway", r#"wget -q -O - "$ORDERS_URL""#, fields)
}

/// Serves HTTP once `query` has worked, repeats it each second, and exits when it fails.
pub fn server(name: &str, query: &str, fields: Value) -> Value {
    let script = format!(
        "set -e; ask() {{ {query} >/dev/null; }}; echo starting; ask
         echo ok >/tmp/index.html; httpd -p {HTTP} -h /tmp; while sleep 1; do ask; done"
    );
    let serving = json!({"ports": [{"containerPort": HTTP}], "readinessProbe": port_probe(HTTP)});
    let container = with(with(shell("app", &script), serving), fields);
    // Without a surge, a bad rollout is an outage.
    let strategy = json!({"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}});
    merged(
        deployment(name, 1, json!({"containers": [container]})),
        json!({"spec": {"strategy": strategy}}),
    )
}

/// `workload` with these fields merged into its pods' spec.
pub fn with_spec(workload: Value, spec: Value) -> Value {
    merged(workload, json!({"spec": {"template": {"spec": spec}}}))
}

pub fn service(app: &str, port: u16) -> Value {
    let spec = json!({"selector": {"app": app}, "ports": [{"port": port}]});
    object("Service", app, json!({"spec": spec}))
}

pub fn settings() -> Value {
    let data = json!({"PGCONNECT_TIMEOUT": "10"});
    object("ConfigMap", "settings", json!({"data": data}))
}

pub const PASSWORD: &str = "tulip-harbour";

pub fn password() -> Value {
    let data = json!({"password": PASSWORD});
    object("Secret", "database", json!({"stringData": data}))
}

pub fn policy() -> Value {
    let spec = json!({"pending": {"after": "1s"}, "readiness": {"after": "5s"}});
    let fields = json!({"apiVersion": "crashlens.dev/v1alpha1", "spec": spec});
    object("CrashPolicy", "default", fields)
}

pub fn object(kind: &str, name: &str, fields: Value) -> Value {
    let head = json!({"apiVersion": "v1", "kind": kind, "metadata": {"name": name}});
    with(head, fields)
}

pub fn variable(name: &str, value: &str) -> Value {
    json!({"name": name, "value": value})
}

fn secret_variable(name: &str) -> Value {
    json!({"name": name, "valueFrom": {"secretKeyRef": {"name": "database", "key": "password"}}})
}

pub fn port_probe(port: u16) -> Value {
    json!({"tcpSocket": {"port": port}, "periodSeconds": 1, "timeoutSeconds": 10})
}
