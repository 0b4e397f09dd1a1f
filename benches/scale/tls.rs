//! Serves a stand-in over TLS, with the API server's certificate.

use std::{net::SocketAddr, path::Path, sync::Arc};

use axum::{Router, serve::Listener};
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

use crate::setting;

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

/// Returns the port.
pub async fn serve(address: &str, routes: Router) -> u16 {
    let pki = Path::new(&setting("CRASHLENS_CLUSTER_DIR")).join("pki");
    let certificate = CertificateDer::from_pem_file(pki.join("apiserver.crt")).unwrap();
    let key = PrivateKeyDer::from_pem_file(pki.join("apiserver.key")).unwrap();
    #[expect(deprecated, reason = "ring is the provider that kube brings")]
    let provider = ring::default_provider();
    let config = ServerConfig::builder_with_provider(provider.into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(vec![certificate], key);
    let listener = TcpListener::bind((address, 0)).await.unwrap();
    let port = listener.local_addr().unwrap().port();
    let listener = Tls(listener, Arc::new(config.unwrap()).into());
    tokio::spawn(async { axum::serve(listener, routes).await });
    port
}
