//! The `host:port` pairs in a pod's literal variables. Nothing else of a value is kept.

use serde_json::Value;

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
/// A lower number is likelier an image's tag, as in `postgres:16`.
const LOWEST_PORT: u16 = 53;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    pub container: String,
    pub variable: String,
    pub host: String,
    pub port: u16,
}

impl Address {
    pub fn all_of(pod: &Value) -> Vec<Self> {
        let spec = &pod["spec"];
        let aliases = items(&spec["hostAliases"]).flat_map(|it| items(&it["hostnames"]));
        let aliases = Vec::from_iter(aliases.filter_map(Value::as_str));
        let mut addresses = Vec::new();
        for container in items(&spec["initContainers"]).chain(items(&spec["containers"])) {
            // Of two variables with one name, the later is set.
            let variables = items(&container["env"]).map(|it| (text(&it["name"]), &it["value"]));
            for (variable, value) in std::collections::BTreeMap::from_iter(variables) {
                let found = pairs(text(value)).filter(|_| may_hold_an_address(variable));
                let found = found.filter(|(host, _)| !aliases.contains(&host.as_str()));
                addresses.extend(found.map(|(host, port)| Self {
                    container: text(&container["name"]).to_owned(),
                    variable: variable.to_owned(),
                    host,
                    port,
                }));
            }
        }
        addresses
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn may_hold_an_address(variable: &str) -> bool {
    let name = variable.to_ascii_uppercase();
    let last = name.rsplit(['_', '.', '-']).next().unwrap_or_default();
    !OTHER_VALUES.contains(&last) && !OTHER_USES.iter().any(|word| name.contains(word))
}

fn pairs(value: &str) -> impl Iterator<Item = (String, u16)> {
    // A user and a password can hold any separator, so all that comes before an @ goes.
    let words = value.split_whitespace();
    let words = words.filter_map(|word| word.rsplit('@').next());
    let parts = words.flat_map(|word| word.split([',', ';', '"', '\'', '[', ']']));
    parts.filter_map(|part| {
        let part = part.split_once("://").map_or(part, |(_, rest)| rest);
        // `tcp(db:3306)/shop`, gRPC's `dns:///cart:7070`, and `--server=db:5432`.
        let part = part.trim_start_matches("tcp(").trim_start_matches('/');
        let part = part.split(['/', '?', '#']).next()?;
        let (key, part) = part.rsplit_once('=').unwrap_or(("", part));
        let (host, port) = part.trim_end_matches(')').split_once(':')?;
        let is_host = host.starts_with(|c: char| c.is_ascii_alphabetic())
            && (host.chars()).all(|c| c.is_ascii_alphanumeric() || ".-".contains(c));
        let port = port.parse().ok().filter(|port| *port >= LOWEST_PORT)?;
        (is_host && may_hold_an_address(key)).then(|| (host.to_ascii_lowercase(), port))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn found(name: &str, value: &str) -> String {
        let spec = json!({
            "containers": [{"env": [{"name": name, "value": value}]}],
            "hostAliases": [{"hostnames": ["legacy"]}],
        });
        let all = Address::all_of(&json!({"spec": spec})).into_iter();
        Vec::from_iter(all.map(|it| format!("{}:{}", it.host, it.port))).join(" ")
    }

    #[test]
    fn an_address_is_found_alone_in_a_list_a_url_or_a_dsn() {
        for (value, expected) in [
            ("Cart:7070", "cart:7070"),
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
            assert_eq!(found("AUTH_SERVICE_ADDR", value), expected, "{value}");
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
            ("A", "http://cart/"),
            ("BASIC_AUTH", "redis:1234"),
            ("RELATED_IMAGE_DB", "db:2024"),
            ("no_proxy", "db:80"),
            ("LISTEN_ADDR", "api:9000"),
        ] {
            assert_eq!(found(name, value), "", "{name}={value}");
        }
    }
}
