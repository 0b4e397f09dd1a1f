//! The spec of a pod or a pod template.

use serde_json::{Map, Value, json};

use super::outline::Block;

pub fn pod_spec(pod: Block<'_>) -> Value {
    let containers = |key| Vec::from_iter(named(pod.get(key)).map(container));
    let spread = pod.get("Topology Spread Constraints").lines();
    let gates = pod.get("Readiness Gates").table();
    let gates = gates.map(|it| json!({"conditionType": it.split_whitespace().next()}));
    let group = pod.get("SchedulingGroup").some("PodGroupName");
    json!({
        "initContainers": containers("Init Containers"),
        "containers": containers("Containers"),
        "priority": pod.number("Priority"),
        "serviceAccountName": pod.some("Service Account"),
        "resources": resources(pod.get("Resources")),
        "volumes": Vec::from_iter(named(pod.get("Volumes")).map(volume)),
        "nodeSelector": pod.get("Node-Selectors").pairs(),
        "tolerations": Vec::from_iter(pod.get("Tolerations").lines().map(toleration)),
        "topologySpreadConstraints": Vec::from_iter(spread.filter_map(spread_constraint)),
        "readinessGates": Vec::from_iter(gates),
        "schedulingGroup": group.map(|name| json!({"podGroupName": name})),
    })
}

/// The containers or volumes in a list, without a line such as `...` that stands for some.
pub fn named(list: Block<'_>) -> impl Iterator<Item = Block<'_>> {
    list.children().filter(|it| !it.key().is_empty())
}

fn container(container: Block<'_>) -> Value {
    let words = |key| container.find(key).map(|it| Vec::from_iter(it.lines()));
    let variables = container.any(&["Environment", "Environment Variables"]);
    let sources = container.get("Environment Variables from").lines();
    let mounts = container.any(&["Mounts", "Volume Mounts"]).lines();
    let mut json = json!({
        "name": container.key(),
        "image": container.str("Image"),
        "command": words("Command"),
        "args": words("Args"),
        "ports": ports(container),
        "resources": resources(container),
        "livenessProbe": container.some("Liveness").map(probe),
        "readinessProbe": container.some("Readiness").map(probe),
        "startupProbe": container.some("Startup").map(probe),
        "env": Vec::from_iter(named(variables).map(variable)),
        "envFrom": Vec::from_iter(sources.filter_map(variable_source)),
        "volumeMounts": Vec::from_iter(mounts.filter_map(mount)),
    });
    // A probe of a name that no port has never passes.
    if container.is_true("Ready") {
        name_sole_port(&mut json);
    }
    json
}

/// Older versions show the name of a port only where a probe uses it.
fn name_sole_port(container: &mut Value) {
    let ports = ["httpGet", "tcpSocket"].map(|it| &container["readinessProbe"][it]["port"]);
    let name = ports.into_iter().find(|it| it.is_string()).cloned();
    if let Some([port]) = container["ports"].as_array_mut().map(Vec::as_mut_slice)
        && port["name"].is_null()
    {
        port["name"] = name.into();
    }
}

fn resources(owner: Block<'_>) -> Value {
    json!({"limits": owner.get("Limits").fields(), "requests": owner.get("Requests").fields()})
}

/// `80/TCP (http), 53/UDP`. Older versions leave the names out.
fn ports(container: Block<'_>) -> Vec<Value> {
    let list = |keys| container.any(keys).value().split(", ");
    let number = |port: &str| port.split('/').next()?.parse::<u16>().ok();
    let mut on_host = list(&["Host Port", "Host Ports"]).map(number);
    let ports = list(&["Port", "Ports"]).filter_map(|port| {
        let host_port = on_host.next().flatten();
        let mut words = port.split(['/', ' ']).skip(1);
        Some(json!({
            "containerPort": number(port)?,
            "hostPort": host_port.filter(|it| *it > 0),
            "protocol": words.next(),
            "name": words.next().map(|it| it.trim_matches(['(', ')'])),
        }))
    });
    ports.collect()
}

pub fn number_or_name(port: &str) -> Value {
    port.parse::<u16>()
        .map_or_else(|_| port.into(), Value::from)
}

/// `http-get http://:8080/healthz delay=0s timeout=1s period=10s #success=1 #failure=3`
fn probe(text: &str) -> Value {
    let (action, settings) = text.rsplit_once(" delay=").unwrap_or((text, ""));
    let (kind, target) = action.split_once(' ').unwrap_or((action, ""));
    let address = |text: &str| {
        let (host, port) = text.rsplit_once(':').unwrap_or(("", text));
        let host = Some(host.trim_matches(['[', ']'])).filter(|it| !it.is_empty());
        json!({"host": host, "port": number_or_name(port)})
    };
    let mut probe = match kind {
        "exec" => {
            let command = target.strip_prefix('[').unwrap_or(target);
            let command = command.strip_suffix(']').unwrap_or(command);
            json!({"exec": {"command": Vec::from_iter(command.split(' '))}})
        }
        "http-get" => {
            let (scheme, rest) = target.split_once("://").unwrap_or(("http", target));
            let (host, path) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
            let mut get = address(host);
            // kubectl puts the path in a URL, which escapes a query's mark.
            get["path"] = path.replace("%3F", "?").into();
            get["scheme"] = scheme.to_uppercase().into();
            json!({"httpGet": get})
        }
        "tcp-socket" => json!({"tcpSocket": address(target)}),
        "grpc" => {
            let port = target.split([':', ' ']).nth(1);
            json!({"grpc": {"port": port.and_then(|it| it.parse::<u16>().ok())}})
        }
        _ => json!({}),
    };
    // Their names have changed, but not their order.
    let keys = [
        "initialDelaySeconds",
        "timeoutSeconds",
        "periodSeconds",
        "successThreshold",
        "failureThreshold",
    ];
    for (key, setting) in keys.into_iter().zip(settings.split_whitespace()) {
        let digits = setting.trim_matches(|c: char| !c.is_ascii_digit());
        probe[key] = digits.parse::<i32>().ok().into();
    }
    probe
}

fn variable(variable: Block<'_>) -> Value {
    let (name, value) = (variable.key(), variable.value());
    let quoted = Vec::from_iter(value.split('\''));
    let field = (value.strip_suffix(')')).and_then(|it| it.rsplit_once("(v1:"));
    let source = match (&quoted[..], field) {
        (["<set to the key ", key, of, source, _], _) => {
            let kind = match of.contains("secret") {
                true => "secretKeyRef",
                false => "configMapKeyRef",
            };
            json!({kind: {"name": source, "key": key}})
        }
        (_, Some((_, path))) => json!({"fieldRef": {"fieldPath": path}}),
        _ => return json!({"name": name, "value": Vec::from_iter(variable.lines()).join("\n")}),
    };
    json!({"name": name, "valueFrom": source})
}

/// `settings  ConfigMap  Optional: false`
fn variable_source(line: &str) -> Option<Value> {
    let mut words = line.split_whitespace();
    let name = words.next()?;
    let kind = match words.next()? {
        "Secret" => "secretRef",
        _ => "configMapRef",
    };
    Some(json!({kind: {"name": name}}))
}

/// `/data from data (rw)`
fn mount(line: &str) -> Option<Value> {
    let (path, rest) = line.rsplit_once(" from ")?;
    let (name, flags) = rest.split_once(" (")?;
    Some(json!({"mountPath": path, "name": name, "readOnly": flags.starts_with("ro")}))
}

fn volume(volume: Block<'_>) -> Value {
    let source = match volume.str("Type").split(' ').next().unwrap_or_default() {
        "PersistentVolumeClaim" => volume
            .some("ClaimName")
            .map(|name| ("persistentVolumeClaim", json!({"claimName": name}))),
        "EphemeralVolume" => Some(("ephemeral", json!({}))),
        "EmptyDir" => Some(("emptyDir", json!({"medium": volume.some("Medium")}))),
        "Image" => Some(("image", json!({"reference": volume.str("Reference")}))),
        "Secret" => Some(("secret", json!({"secretName": volume.str("SecretName")}))),
        "ConfigMap" => Some(("configMap", json!({"name": volume.str("Name")}))),
        _ => None,
    };
    let fields = [("name", volume.key().into())].into_iter().chain(source);
    Value::Object(Map::from_iter(fields.map(|it| (it.0.to_owned(), it.1))))
}

/// `key=value:Effect`, of which any part can be absent.
pub fn taint(text: &str) -> Value {
    let (pair, effect) = text.split_once(':').unwrap_or((text, ""));
    let (key, value) = pair.split_once('=').unwrap_or((pair, ""));
    json!({"key": key, "value": value, "effect": effect})
}

/// A taint, then ` op=Exists` and ` for 300s`.
fn toleration(line: &str) -> Value {
    let first = line.split(' ').next().filter(|it| *it != "op=Exists");
    let mut toleration = taint(first.unwrap_or_default());
    // Older versions don't show the operator, and Equal with an empty value is rare.
    if toleration["value"] == "" {
        toleration["operator"] = "Exists".into();
    }
    toleration
}

/// `zone:DoNotSchedule when max skew 1 is exceeded for selector app=web`
fn spread_constraint(line: &str) -> Option<Value> {
    let (rule, rest) = line.split_once(" when max skew ")?;
    let (key, action) = rule.rsplit_once(':')?;
    let skew: i32 = rest.split(' ').next()?.parse().ok()?;
    Some(json!({"topologyKey": key, "whenUnsatisfiable": action, "maxSkew": skew}))
}
