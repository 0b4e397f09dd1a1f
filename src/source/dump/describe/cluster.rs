//! Nodes, storage and Services.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{
    conditions,
    events::Event,
    outline::Block,
    spec::{number_or_name, taint},
    terminating_for,
};

pub fn node(node: Block<'_>) -> Value {
    let addresses = node.get("Addresses").children();
    let addresses = addresses.map(|it| json!({"type": it.key(), "address": it.value()}));
    json!({
        "spec": {
            "unschedulable": node.is_true("Unschedulable"),
            "taints": Vec::from_iter(node.get("Taints").lines().map(taint)),
        },
        "status": {
            "conditions": conditions(node),
            "addresses": Vec::from_iter(addresses),
            "allocatable": node.any(&["Allocatable", "Capacity"]).fields(),
        },
    })
}

/// What claims and volumes have in common.
fn storage(object: Block<'_>, now: Timestamp) -> Value {
    let modes = object.str("Access Modes").split(',');
    let modes = modes.filter_map(|mode| match mode {
        "RWO" => Some("ReadWriteOnce"),
        "ROX" => Some("ReadOnlyMany"),
        "RWX" => Some("ReadWriteMany"),
        "RWOP" => Some("ReadWriteOncePod"),
        _ => None,
    });
    let deleted = terminating_for(object).map(|age| age.unwrap_or_default().before(now));
    let is_bound = object.some("Volume").or(object.some("Claim")).is_some();
    let phase = match deleted {
        Some(_) if is_bound => "Bound",
        Some(_) => "Pending",
        None => object.str("Status"),
    };
    json!({
        "metadata": {"deletionTimestamp": deleted},
        "spec": {
            "accessModes": Vec::from_iter(modes),
            "storageClassName": object.some("StorageClass"),
            "volumeMode": object.some("VolumeMode"),
        },
        "status": {"phase": phase},
    })
}

/// What it asks for is shown only once it is bound.
pub fn claim(claim: Block<'_>, events: &[Event<'_>], now: Timestamp) -> Value {
    let mut object = storage(claim, now);
    let first_event = events.iter().filter_map(|it| Some(it.first?.before(now)));
    object["metadata"]["creationTimestamp"] = json!(first_event.min());
    object["spec"]["volumeName"] = claim.some("Volume").into();
    object["spec"]["resources"] = json!({"requests": {"storage": claim.some("Capacity")}});
    object
}

pub fn volume(volume: Block<'_>, now: Timestamp) -> Value {
    let mut object = storage(volume, now);
    let holder = volume.str("Claim").split_once('/');
    let terms = volume.get("Node Affinity").get("Required Terms").children();
    let terms = terms.map(|it| Vec::from_iter(it.lines().filter_map(requirement)));
    let terms = Vec::from_iter(terms.map(|all| json!({"matchExpressions": all})));
    let spec = &mut object["spec"];
    spec["capacity"] = json!({"storage": volume.some("Capacity")});
    spec["claimRef"] =
        (holder.map(|(namespace, name)| json!({"namespace": namespace, "name": name}))).into();
    spec["nodeAffinity"] = json!({"required": {"nodeSelectorTerms": terms}});
    object
}

/// `zone in [a, b]`
fn requirement(line: &str) -> Option<Value> {
    let mut words = line.splitn(3, ' ');
    let (key, operator) = (words.next()?, words.next()?);
    let operators = ["In", "NotIn", "Exists", "DoesNotExist", "Gt", "Lt"];
    let operator = (operators.iter()).find(|it| it.eq_ignore_ascii_case(operator))?;
    let values = words.next().unwrap_or_default().trim_matches(['[', ']']);
    let values = Vec::from_iter(values.split_terminator(", "));
    Some(json!({"key": key, "operator": operator, "values": values}))
}

pub fn class(class: Block<'_>) -> Value {
    let is_default = class.is_true("IsDefaultClass").to_string();
    json!({
        "metadata": {"annotations": {"storageclass.kubernetes.io/is-default-class": is_default}},
        "provisioner": class.str("Provisioner"),
        "volumeBindingMode": class.some("VolumeBindingMode"),
    })
}

/// Whether it surely leads to no ready pod.
pub fn has_no_endpoints(service: Block<'_>) -> bool {
    let mut lists = service.children().filter(|it| it.key() == "Endpoints");
    service.has("Session Affinity") && lists.all(|it| it.value().is_empty())
}

pub fn names_a_target(service: Block<'_>) -> bool {
    let mut targets = service.children().filter(|it| it.key() == "TargetPort");
    targets.any(|it| !it.value().starts_with(|c: char| c.is_ascii_digit()))
}

/// `knows_port_names` is whether the pods beside it show the names of their ports.
pub fn service(service: Block<'_>, knows_port_names: bool) -> Value {
    let mut ports = Vec::<Value>::new();
    for line in service.children() {
        let (value, port) = (line.value(), ports.last_mut());
        match (line.key(), port) {
            ("Port", _) => {
                let mut words = value.split(['/', ' ', '\t']).filter(|it| !it.is_empty());
                let name = words.next().filter(|it| !it.starts_with('<'));
                let number = words.next().and_then(|it| it.parse::<u16>().ok());
                ports.push(json!({"name": name, "port": number, "protocol": words.next()}));
            }
            ("TargetPort", Some(port)) => {
                port["targetPort"] = value.split('/').next().map(number_or_name).into();
            }
            // Where it leads is surer than a name that the pods may not show.
            ("Endpoints", Some(port)) if !port["targetPort"].is_number() => {
                let first = value.split([',', ' ']).next().unwrap_or_default();
                match first.rsplit_once(':') {
                    Some((_, number)) => port["targetPort"] = number_or_name(number),
                    None if knows_port_names => {}
                    None => port["targetPort"] = Value::Null,
                }
            }
            _ => {}
        }
    }
    // One port that is missing would be blamed on the Service's clients.
    if !service.has("Session Affinity") || ports.iter().any(|it| it["targetPort"].is_null()) {
        ports.clear();
    }
    json!({"spec": {
        "type": service.some("Type"),
        "clusterIP": service.some("IP"),
        "clusterIPs": Vec::from_iter(service.str("IPs").split_terminator(',')),
        "externalName": service.some("External Name"),
        "selector": service.get("Selector").pairs(),
        "ports": ports,
    }})
}
