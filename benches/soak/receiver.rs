//! Each team's webhook, on one port of the cluster's loopback.

use std::{fs, path::Path};

use axum::{Router, http::Uri};
use parking_lot::Mutex;
use serde_json::{Value, json};
use tokio::{net::TcpListener, runtime::Runtime, task::JoinHandle};

use crate::{
    ledger::{Ledger, Message, now, say},
    workloads,
};

/// Below the ephemeral ports, so that it is still free after an outage.
const ADDRESS: &str = "127.0.0.1:9900";
pub const FILE: &str = "receivers.yaml";

pub struct Receiver {
    ledger: &'static Mutex<Ledger>,
    runtime: Runtime,
    server: Option<JoinHandle<()>>,
}

impl Receiver {
    /// Also writes the operator's file of receivers.
    pub fn start(ledger: &'static Mutex<Ledger>, folder: &Path) -> Self {
        let receivers = Value::from_iter(workloads::namespaces().map(|name| {
            let url = format!("http://{ADDRESS}/{name}");
            json!({"name": name, "type": "webhook", "url": url, "namespaces": [name]})
        }));
        let file = json!({"receivers": receivers}).to_string();
        fs::write(folder.join(FILE), file).unwrap();
        let mut receiver = Self {
            ledger,
            runtime: Runtime::new().unwrap(),
            server: None,
        };
        receiver.come_up();
        receiver
    }

    pub fn come_up(&mut self) {
        let ledger = self.ledger;
        let routes = Router::new().fallback(async move |uri: Uri, body: String| {
            let body: Value = serde_json::from_str(&body).unwrap();
            let (status, incident) = (&body["status"], &body["incident"]);
            let (root, reason) = (&incident["root"]["name"], &incident["reason"]);
            say(&format!("message: {status} {root} {reason}").replace('"', ""));
            ledger.lock().messages.push(Message {
                at: now(),
                receiver: uri.path()[1..].to_owned(),
                body,
            });
            // Or the connection would outlast the listener.
            [("connection", "close")]
        });
        let listener = self.runtime.block_on(TcpListener::bind(ADDRESS)).unwrap();
        let serve = async { axum::serve(listener, routes).await.unwrap() };
        self.server = Some(self.runtime.spawn(serve));
    }

    /// Connections are refused from now on.
    pub fn go_down(&mut self) {
        self.server.take().unwrap().abort();
    }
}
