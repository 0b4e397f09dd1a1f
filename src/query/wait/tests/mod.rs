//! Builders that the tests of `wait` share.

mod manifests;
mod objects;
mod status;
mod verdict;

use serde_json::{Value, json};

use super::{
    Named, Targets,
    objects::{Objects, Scope},
};
use crate::{api::Selector, model::testing::now};

/// `base`, with `more` merged into it at every depth.
fn merged(mut base: Value, more: Value) -> Value {
    let Value::Object(fields) = more else {
        return more;
    };
    for (key, value) in fields {
        base[&key] = merged(base[&key].take(), value);
    }
    base
}

fn metadata(name: &str, owner: Option<(&str, &str)>) -> Value {
    let owners = Vec::from_iter(owner.map(|(kind, name)| {
        json!({"apiVersion": "v1", "kind": kind, "name": name, "uid": name, "controller": true})
    }));
    json!({"name": name, "namespace": "shop", "uid": name, "generation": 2, "ownerReferences": owners})
}

fn template(image: &str) -> Value {
    json!({"metadata": {"labels": {"app": "api"}}, "spec": {"containers": [{"name": "app", "image": image}]}})
}

/// One whose controller has seen its spec, with the image `new`.
fn controller(kind: &str, name: &str, more: Value) -> Value {
    let base = json!({
        "kind": kind, "metadata": metadata(name, None),
        "spec": {"selector": {"matchLabels": {"app": name}}, "template": template("new")},
        "status": {"observedGeneration": 2},
    });
    merged(base, more)
}

/// Named `DEPLOYMENT-IMAGE`.
fn replica_set(deployment: &str, image: &str) -> Value {
    let hash = json!({"metadata": {"labels": {"pod-template-hash": image}}});
    json!({
        "kind": "ReplicaSet",
        "metadata": metadata(&format!("{deployment}-{image}"), Some(("Deployment", deployment))),
        "spec": {"template": merged(template(image), hash)},
    })
}

/// A Ready one.
fn pod(name: &str, owner: Option<(&str, &str)>, more: Value) -> Value {
    let base = json!({
        "kind": "Pod", "metadata": metadata(name, owner),
        "spec": {"containers": [{"name": "app"}]},
        "status": {"phase": "Running", "conditions": [{"type": "Ready", "status": "True"}]},
    });
    merged(base, more)
}

fn awaiting(names: &[&str], selector: Option<Selector>) -> Objects {
    let named = Vec::from_iter(names.iter().map(|it| Named::parse(it).unwrap()));
    Objects::new(Targets::new("shop", &named, selector), now())
}

/// Answers each watch with all that is of its kind, as a list would.
fn list(objects: &mut Objects, cluster: &[Value]) {
    use kube::runtime::watcher::Event;
    objects.retain(|_| false);
    let next = |objects: &Objects| -> Option<Scope> {
        objects
            .scopes()
            .into_iter()
            .find(|it| !objects.is_current(it))
    };
    while let Some(scope) = next(objects) {
        for object in cluster.iter().filter(|it| it["kind"] == scope.kind) {
            let object = serde_json::from_value(object.clone()).unwrap();
            objects.take(&scope, Event::InitApply(object)).unwrap();
        }
        objects.take(&scope, Event::InitDone).unwrap();
    }
}
