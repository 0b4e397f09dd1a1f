//! A mutating admission webhook on loopback.

use std::{net::SocketAddr, sync::Arc};

use axum::{Router, serve::Listener};
use k8s_openapi::ByteString;
use serde_json::{Value, json};
use tokio::{
    net::{TcpListener, TcpStream},
    task::JoinHandle,
};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::CryptoProvider,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
    server::TlsStream,
};

use super::{Namespace, api::RUNTIME, try_kubectl, try_with_input};

pub struct Webhook {
    name: String,
    server: JoinHandle<()>,
}

impl Webhook {
    /// Applies the JSON patch at each update of a pod of the namespace that `user` makes.
    pub fn start(ns: &Namespace, user: &str, patch: Value) -> Self {
        let command = "req -x509 -newkey rsa:2048 -nodes -keyout - -subj /CN=webhook \
                       -addext subjectAltName=IP:127.0.0.1";
        let pem = try_with_input("openssl", &Vec::from_iter(command.split(' ')), "").unwrap();
        let certificate = CertificateDer::from_pem_slice(pem.as_bytes()).unwrap();
        let key = PrivateKeyDer::from_pem_slice(pem.as_bytes()).unwrap();
        // The cluster's client has chosen it.
        let provider = Arc::clone(CryptoProvider::get_default().unwrap());
        let config = ServerConfig::builder_with_provider(provider)
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth();
        let config = config.with_single_cert(vec![certificate], key).unwrap();
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let url = format!("https://{}/", listener.local_addr().unwrap());

        let patch = ByteString(patch.to_string().into_bytes());
        let routes = Router::new().fallback(async move |review: String| {
            let mut review: Value = serde_json::from_str(&review).unwrap();
            let uid = review["request"].take()["uid"].take();
            review["response"] =
                json!({"uid": uid, "allowed": true, "patchType": "JSONPatch", "patch": patch});
            ([("content-type", "application/json")], review.to_string())
        });
        let listener = Tls(listener, Arc::new(config).into());
        let server = RUNTIME.spawn(async { axum::serve(listener, routes).await.unwrap() });

        let authority = &pem[pem.find("-----BEGIN CERTIFICATE").unwrap()..];
        ns.apply(&[json!({
            "apiVersion": "admissionregistration.k8s.io/v1", "kind": "MutatingWebhookConfiguration",
            "metadata": {"name": ns.name},
            "webhooks": [{
                "name": "stamp.example.com", "sideEffects": "None", "admissionReviewVersions": ["v1"],
                "clientConfig": {"url": url, "caBundle": ByteString(authority.into())},
                "namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": ns.name}},
                "matchConditions": [{"name": "user", "expression": format!("request.userInfo.username == '{user}'")}],
                "rules": [{"apiGroups": [""], "apiVersions": ["v1"], "resources": ["pods"], "operations": ["UPDATE"]}],
            }],
        })]);
        let name = ns.name.clone();
        Self { name, server }
    }
}

impl Drop for Webhook {
    fn drop(&mut self) {
        let _ = try_kubectl(&["delete", "mutatingwebhookconfiguration", &self.name], "");
        self.server.abort();
    }
}

struct Tls(TcpListener, TlsAcceptor);

impl Listener for Tls {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            let (stream, address) = Listener::accept(&mut self.0).await;
            if let Ok(stream) = self.1.accept(stream).await {
                return (stream, address);
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.0.local_addr()
    }
}
