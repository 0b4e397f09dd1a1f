//! Completes an object that was trimmed for a ticket, written by hand or saved by a client library.
//! What the API server serves passes unchanged.

use serde_json::{Map, Value, json};

const CLUSTER_SCOPED: [&str; 3] = ["Node", "PersistentVolume", "StorageClass"];

/// Fields that hold text, or a map or list of texts, which YAML reads as numbers or booleans
/// when the quotes are left out.
const TEXTS: [&str; 10] = [
    "annotations",
    "labels",
    "matchLabels",
    "name",
    "namespace",
    "nodeSelector",
    "resourceVersion",
    "uid",
    "value",
    "values",
];

/// Every kubelet reports these, so a node without one has lost it to trimming.
const BASIC_RESOURCES: [&str; 3] = ["cpu", "memory", "pods"];
/// So much that the resource is never blamed.
const PLENTY: &str = "1P";

/// `serial` must differ for each object of the dump.
pub fn complete(kind: &str, object: &mut Value, serial: usize) {
    tidy(object);
    let subject = object.get("involvedObject").or(object.get("regarding"));
    let namespace = subject.and_then(|subject| subject.get("namespace"));
    let namespace = namespace.cloned().unwrap_or_else(|| "default".into());
    if let Some(metadata) = part(object, "metadata") {
        if !CLUSTER_SCOPED.contains(&kind) {
            metadata.entry("namespace").or_insert(namespace);
        }
        // Objects of one name would replace each other.
        let name = || format!("unnamed-{serial}").into();
        metadata.entry("name").or_insert_with(name);
    }
    match kind {
        "Pod" => complete_pod(object),
        "Node" => complete_node(object),
        "Service" => object
            .pointer_mut("/spec/selector")
            .into_iter()
            .for_each(quote),
        _ => {}
    }
}

/// The map under `key`, made if it is absent. `None` where the types are wrong: the parser says so.
fn part<'a>(value: &'a mut Value, key: &str) -> Option<&'a mut Map<String, Value>> {
    let entry = value.as_object_mut()?.entry(key);
    entry.or_insert_with(|| json!({})).as_object_mut()
}

fn tidy(value: &mut Value) {
    match value {
        Value::Object(fields) => {
            // Client libraries write every field that is unset as null.
            fields.retain(|_, field| !field.is_null());
            for (key, field) in fields {
                match field {
                    Value::Bool(true) if key == "status" => *field = "True".into(),
                    Value::Bool(false) if key == "status" => *field = "False".into(),
                    // A CrashPolicy's switch.
                    Value::Bool(_) if key == "annotations" => {}
                    // Its `values` are numbers.
                    _ if key == "exitCodes" => {}
                    _ if TEXTS.contains(&key.as_str()) => quote(field),
                    _ => tidy(field),
                }
            }
        }
        Value::Array(items) => items.iter_mut().for_each(tidy),
        _ => {}
    }
}

fn quote(value: &mut Value) {
    match value {
        Value::Bool(_) | Value::Number(_) => *value = value.to_string().into(),
        Value::Array(items) => items.iter_mut().for_each(quote),
        Value::Object(fields) => {
            fields.retain(|_, field| !field.is_null());
            fields.values_mut().for_each(quote);
        }
        _ => {}
    }
}

fn items<'a>(value: &'a Value, key: &str) -> &'a [Value] {
    value[key].as_array().map_or(&[], Vec::as_slice)
}

fn complete_pod(pod: &mut Value) {
    complete_containers(pod, "initContainers", "initContainerStatuses");
    complete_containers(pod, "containers", "containerStatuses");
    let has_run = items(&pod["status"], "containerStatuses")
        .iter()
        .flat_map(|status| [&status["state"], &status["lastState"]])
        .any(|state| state.get("running").or(state.get("terminated")).is_some());
    // A manifest that was never applied has no status, and gets no phase.
    if let Some(status) = part(pod, "status").filter(|status| !status.is_empty()) {
        let phase = if has_run { "Running" } else { "Pending" };
        status.entry("phase").or_insert_with(|| phase.into());
    }
}

fn complete_containers(pod: &mut Value, field: &str, statuses: &str) {
    let of_status = |status: &Value| {
        let text = |key| status[key].as_str().unwrap_or_default();
        json!({"name": text("name"), "image": text("image")})
    };
    let known: Value = items(&pod["status"], statuses)
        .iter()
        .map(of_status)
        .collect();
    let Some(Value::Array(containers)) =
        part(pod, "spec").map(|spec| spec.entry(field).or_insert(known))
    else {
        return;
    };
    for resources in containers.iter_mut().filter_map(|c| c.get_mut("resources")) {
        // As the API server does: a limit without a request is the request too.
        let limits = resources["limits"].as_object().cloned().unwrap_or_default();
        if let Some(requests) = part(resources, "requests") {
            for (resource, limit) in limits {
                requests.entry(resource).or_insert(limit);
            }
        }
    }
}

fn complete_node(node: &mut Value) {
    let Some(status) = part(node, "status") else {
        return;
    };
    let capacity = status.remove("capacity").unwrap_or_else(|| json!({}));
    if let Value::Object(allocatable) = status.entry("allocatable").or_insert(capacity) {
        for resource in BASIC_RESOURCES {
            allocatable.entry(resource).or_insert_with(|| PLENTY.into());
        }
    }
}
