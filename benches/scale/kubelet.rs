//! A stand-in for the log endpoint of a hundred kubelets, behind the real API server.

use std::{net::SocketAddr, path::Path, sync::Arc};

use axum::{Router, http::Uri, serve::Listener};
use serde_json::json;
use tokio::net::{TcpListener, TcpStream};
use tokio_rustls::{
    TlsAcceptor,
    rustls::{
        ServerConfig,
        crypto::ring,
        pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
    },
    server::TlsStream,
};

use crate::{api::Api, fleet::NODES};

/// The node's address in the cluster's own network namespace.
const ADDRESS: &str = "10.200.0.1";

struct Tls(TcpListener, TlsAcceptor);

impl Listener for Tls {
    type Io = TlsStream<TcpStream>;
    type Addr = SocketAddr;

    async fn accept(&mut self) -> (Self::Io, SocketAddr) {
        loop {
            let (stream, peer) = self.0.accept().await.unwrap();
            stream.set_nodelay(true).unwrap();
            if let Ok(stream) = self.1.accept(stream).await {
                return (stream, peer);
            }
        }
    }

    fn local_addr(&self) -> std::io::Result<SocketAddr> {
        self.0.local_addr()
    }
}

/// About 64 KiB: requests served, then a Go panic. A client of the outage panics for its database.
async fn log(request: Uri) -> String {
    let stamp = format!(
        "{:.9} ",
        jiff::Timestamp::now() - jiff::SignedDuration::from_mins(5)
    );
    let served = format!(
        "{stamp}level=info msg=\"request served\" method=GET path=/api/orders status=200 took=12ms\n"
    );
    let panic = [
        match request.path().contains("/outage/service-") {
            true => "panic: dial tcp postgres:5432: connect: connection refused",
            false => "panic: runtime error: index out of range [3] with length 3",
        },
        "",
        "goroutine 1 [running]:",
        "main.total(...)",
        "\t/src/orders.go:41 +0x1d",
    ];
    served.repeat(580) + &panic.map(|line| format!("{stamp}{line}\n")).concat()
}

/// Serves logs, and registers the nodes that point at it.
pub async fn start(api: &Api) {
    // The API server doesn't check a kubelet's certificate, so its own will do.
    let pki = Path::new(&std::env::var("CRASHLENS_CLUSTER_DIR").unwrap()).join("pki");
    let certificate = CertificateDer::from_pem_file(pki.join("apiserver.crt")).unwrap();
    let key = PrivateKeyDer::from_pem_file(pki.join("apiserver.key")).unwrap();
    #[expect(deprecated, reason = "ring is the provider that kube brings")]
    let provider = ring::default_provider();
    let config = ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], key);
    let listener = TcpListener::bind((ADDRESS, 0)).await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let listener = Tls(listener, Arc::new(config.unwrap()).into());
    tokio::spawn(async { axum::serve(listener, Router::new().fallback(log)).await });

    for number in 0..NODES {
        let node = json!({
            "metadata": {"name": format!("node-{number}")},
            "status": {
                "allocatable": {"cpu": "64", "memory": "256Gi", "pods": "1000"},
                "addresses": [{"type": "InternalIP", "address": ADDRESS}],
                "daemonEndpoints": {"kubeletEndpoint": {"Port": port}},
            },
        });
        api.send("POST", "/api/v1/nodes", &node).await;
    }
}
