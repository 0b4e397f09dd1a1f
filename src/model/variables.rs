//! The addresses and heap sizes in a container's literal variables. Nothing else of a value is kept.

use std::borrow::Cow;

use serde::Deserialize;

use super::{HeapSetting, Pod};

/// The last word of a variable whose value only looks like an address, or isn't connected to.
const OTHER_VALUES: &[&str] = &[
    "AUTH",
    "CREDENTIALS",
    "CREDS",
    "KEY",
    "PASS",
    "PASSWD",
    "PASSWORD",
    "PWD",
    "SECRET",
    "TOKEN",
    "USER",
    "USERS",
    "TAG",
    "VERSION",
];
/// The same, anywhere in its name.
const OTHER_USES: &[&str] = &[
    "IMAGE", "NO_PROXY", "NOPROXY", "ALLOWED", "ORIGIN", "CORS", "LISTEN", "BIND", "ADVERTI",
];
/// The last word of a variable whose value is a host even without a port or a scheme.
const HOSTS: &[&str] = &[
    "HOST", "HOSTNAME", "PGHOST", "ADDR", "ADDRESS", "SERVER", "ENDPOINT",
];
/// A lower number is likelier an image's tag, as in `postgres:16`.
const LOWEST_PORT: u16 = 53;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub container: String,
    pub variable: String,
    pub host: String,
    pub port: Option<u16>,
}

/// Searching them is a quarter of the work on a pod, so that waits until the pod is tracked.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(from = "Vec<Variable>")]
pub enum Variables {
    Literal(Vec<Variable>),
    Digested(Digest),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Digest {
    /// Without their container.
    addresses: Box<[Address]>,
    pub heap: Box<[HeapSetting]>,
}

/// Its value may be a secret, so `Debug` shows only its name.
#[derive(Clone, Default, PartialEq, Deserialize)]
#[serde(default)]
pub struct Variable {
    name: String,
    value: String,
}

impl std::fmt::Debug for Variable {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.name)
    }
}

impl Default for Variables {
    fn default() -> Self {
        Self::Digested(Digest::default())
    }
}

impl From<Vec<Variable>> for Variables {
    fn from(all: Vec<Variable>) -> Self {
        Self::Literal(all)
    }
}

impl Variables {
    pub(super) fn digest(&self) -> Cow<'_, Digest> {
        match self {
            Self::Literal(all) => Cow::Owned(Digest::of(all)),
            Self::Digested(digest) => Cow::Borrowed(digest),
        }
    }
}

impl Digest {
    fn of(all: &[Variable]) -> Self {
        let mut all = Vec::from_iter(all);
        // Of two variables with one name, the later is set.
        all.reverse();
        all.sort_by(|a, b| a.name.cmp(&b.name));
        all.dedup_by(|a, b| a.name == b.name);
        let (mut addresses, mut heap) = (Vec::new(), Vec::new());
        for Variable { name, value } in all {
            heap.extend(HeapSetting::all_in(value).chain(HeapSetting::of_variable(name, value)));
            let found = endpoints(name, value).filter(|_| may_hold_an_address(name));
            addresses.extend(found.map(|(host, port)| Address {
                container: String::new(),
                variable: name.clone(),
                host,
                port,
            }));
        }
        Self {
            addresses: addresses.into(),
            heap: heap.into(),
        }
    }
}

impl Pod {
    pub fn addresses(&self) -> impl Iterator<Item = Address> {
        let containers = self
            .spec
            .init_containers
            .iter()
            .chain(&*self.spec.containers);
        containers.flat_map(|container| {
            let addresses = container.env.digest().into_owned().addresses.into_iter();
            (addresses.filter(|it| !self.has_alias(&it.host))).map(|it| Address {
                container: container.name.clone(),
                ..it
            })
        })
    }

    fn has_alias(&self, host: &str) -> bool {
        let mut names = self
            .spec
            .host_aliases
            .iter()
            .flat_map(|it| it.hostnames.iter().flatten());
        names.any(|it| it == host)
    }

    /// A pod on the host's network gets the node's resolver, unless it asks for the cluster's.
    pub fn asks_cluster_dns(&self, host: &str) -> bool {
        let by_policy = match self.spec.dns_policy.as_deref() {
            Some("Default") => false,
            Some("ClusterFirstWithHostNet" | "None") => true,
            _ => !self.spec.host_network,
        };
        by_policy && !self.has_alias(host)
    }
}

fn may_hold_an_address(variable: &str) -> bool {
    let name = variable.to_ascii_uppercase();
    let last = name.rsplit(['_', '.', '-']).next().unwrap_or_default();
    !OTHER_VALUES.contains(&last) && !OTHER_USES.iter().any(|word| name.contains(word))
}

fn endpoints(variable: &str, value: &str) -> impl Iterator<Item = (String, Option<u16>)> {
    let last = variable.rsplit(['_', '.', '-']).next().unwrap_or_default();
    let needs_no_port = HOSTS.iter().any(|it| it.eq_ignore_ascii_case(last))
        || value.contains("://") && !value.contains([' ', ',', ';']);
    // A user and a password can hold any separator, so all that comes before an @ goes.
    let words = value.split_whitespace();
    let words = words.filter_map(|word| word.rsplit('@').next());
    let parts = words.flat_map(|word| word.split([',', ';', '"', '\'', '[', ']']));
    parts.filter_map(move |part| {
        let part = part.split_once("://").map_or(part, |(_, rest)| rest);
        // `tcp(db:3306)/shop`, gRPC's `dns:///cart:7070`, and `--server=db:5432`.
        let part = part.trim_start_matches("tcp(").trim_start_matches('/');
        let part = part.split(['/', '?', '#']).next()?;
        let (key, part) = part.rsplit_once('=').unwrap_or(("", part));
        let (host, port) = match part.trim_end_matches(')').split_once(':') {
            Some((host, port)) => (
                host,
                Some(port.parse().ok().filter(|it| *it >= LOWEST_PORT)?),
            ),
            None => (needs_no_port.then_some(part)?, None),
        };
        let is_host = host.starts_with(|c: char| c.is_ascii_alphabetic())
            && (host.chars()).all(|c| c.is_ascii_alphanumeric() || ".-".contains(c));
        (is_host && may_hold_an_address(key)).then(|| (host.to_ascii_lowercase(), port))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::model::testing::pod;

    fn found(name: &str, value: &str) -> String {
        let spec = json!({
            "containers": [{"env": [{"name": name, "value": value}]}],
            "hostAliases": [{"hostnames": ["legacy"]}],
        });
        let show = |it: Address| {
            it.port
                .map_or(it.host.clone(), |port| format!("{}:{port}", it.host))
        };
        Vec::from_iter(pod(json!({"spec": spec})).addresses().map(show)).join(" ")
    }

    #[test]
    fn an_address_is_found_alone_in_a_list_a_url_or_a_dsn() {
        for (value, expected) in [
            ("Cart:7070", "cart:7070"),
            ("cart", "cart"),
            ("http://cart/", "cart"),
            ("a:9092,b.data.svc:9093", "a:9092 b.data.svc:9093"),
            ("http://cart:80/v1/x:99?next=web:81", "cart:80"),
            ("postgres://db:1234,x@y:99@db:5432/shop", "db:5432"),
            ("jdbc:postgresql://db:5432/shop?ssl=true", "db:5432"),
            ("root:pw@tcp(mysql:3306)/shop", "mysql:3306"),
            ("mongodb://u:p@a:27017,b:27017/x", "a:27017 b:27017"),
            ("dns:///cart:7070", "cart:7070"),
            ("-Xmx1g -Dbroker=mq:5672", "mq:5672"),
            ("cache:6379,password=redis:1234", "cache:6379"),
            (r#"["es:9200"]"#, "es:9200"),
        ] {
            assert_eq!(
                found(
                    if value == "cart" {
                        "DB_HOST"
                    } else {
                        "AUTH_SERVICE"
                    },
                    value
                ),
                expected,
                "{value}"
            );
        }
    }

    #[test]
    fn what_only_looks_like_one_is_not() {
        for (name, value) in [
            ("A", "postgres:16"),
            ("A", "redis:70.2"),
            ("A", "team/redis:700"),
            ("A", "10.0.0.1:80"),
            ("A", ":8080"),
            ("A", "[::1]:80"),
            ("A", "db:99999"),
            ("A", "$(RELEASE)-db:5432"),
            ("A", "$(HOST):5432"),
            ("A", "db:$(PORT)"),
            ("A", "legacy:80"),
            ("A", "cart"),
            ("BASIC_AUTH", "redis:1234"),
            ("RELATED_IMAGE_DB", "db:2024"),
            ("no_proxy", "db:80"),
            ("LISTEN_ADDR", "api:9000"),
        ] {
            assert_eq!(found(name, value), "", "{name}={value}");
        }
    }
}
