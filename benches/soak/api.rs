//! The administrator's requests, repeated while the API server is down.

use http::Method;
use serde_json::{Value, json};

use crate::{harness::send, pause, until};

/// Null where an earlier attempt, whose answer was lost, has done it.
fn insist(method: Method, path: &str, body: &Value) -> Value {
    let mut answer = Value::Null;
    until(&format!("{method} {path}"), || {
        match send(method.clone(), path, body) {
            Ok(object) => answer = object,
            Err(kube::Error::Api(status)) => match (status.code, &method) {
                (409, &Method::POST) | (404, &Method::DELETE) => {}
                (400 | 422, _) => panic!("{method} {path}: {status}"),
                _ => return false,
            },
            Err(_) => {
                // A server that is starting needs the processor.
                pause(1);
                return false;
            }
        }
        true
    });
    answer
}

pub fn list(path: &str) -> Vec<Value> {
    let mut list = insist(Method::GET, path, &Value::Null);
    serde_json::from_value(list["items"].take()).unwrap_or_default()
}

/// Empty while the API server is down.
pub fn glance(path: &str) -> Vec<Value> {
    let mut list = send(Method::GET, path, &Value::Null).unwrap_or_default();
    serde_json::from_value(list["items"].take()).unwrap_or_default()
}

pub fn create(path: &str, object: &Value) {
    insist(Method::POST, path, object);
}

pub fn patch(path: &str, patch: &Value) -> Value {
    insist(Method::PATCH, path, patch)
}

pub fn delete(path: &str) {
    let options = json!({"propagationPolicy": "Background"});
    insist(Method::DELETE, path, &options);
}
