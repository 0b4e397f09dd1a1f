//! /metrics, /healthz and /readyz.

use std::{
    io,
    net::{Ipv4Addr, Ipv6Addr, SocketAddr},
    sync::Arc,
};

use axum::{
    Router,
    extract::State,
    http::{StatusCode, header::CONTENT_TYPE},
    response::{IntoResponse, Response},
    routing::get,
};
use socket2::{Domain, Socket, Type};
use tokio::net::TcpListener;

use super::replica::Replica;

/// `[::]` stands for both IP families, or for IPv4 where the kernel has no other.
pub fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    listen_with(address, |domain| Socket::new(domain, Type::STREAM, None))
}

fn listen_with(
    mut address: SocketAddr,
    open: impl Fn(Domain) -> io::Result<Socket>,
) -> io::Result<TcpListener> {
    let is_wildcard = address.ip() == Ipv6Addr::UNSPECIFIED;
    let socket = match open(Domain::for_address(address)) {
        // Whatever net.ipv6.bindv6only says.
        Ok(socket) if is_wildcard => socket.set_only_v6(false).map(|()| socket),
        Err(_) if is_wildcard => {
            address = (Ipv4Addr::UNSPECIFIED, address.port()).into();
            open(Domain::IPV4)
        }
        opened => opened,
    }?;
    socket.set_reuse_address(true)?;
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(128)?;
    TcpListener::from_std(socket.into())
}

pub async fn serve(listener: TcpListener, replica: Arc<Replica>) -> io::Result<()> {
    let routes = Router::new()
        .route("/metrics", get(metrics))
        // All work shares this thread, and the process exits if a watch ends. So an answer proves
        // life, and no trouble of the cluster's, which a restart wouldn't mend, fails the probe.
        .route("/healthz", get(async || "ok\n"))
        .route("/readyz", get(readiness))
        .with_state(replica);
    axum::serve(listener, routes).await
}

async fn metrics(State(replica): State<Arc<Replica>>) -> Response {
    match replica.metrics.render() {
        Ok(text) => (
            [(CONTENT_TYPE, "text/plain; version=0.0.4; charset=utf-8")],
            text,
        )
            .into_response(),
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, error.to_string()).into_response(),
    }
}

async fn readiness(State(replica): State<Arc<Replica>>) -> (StatusCode, String) {
    match replica.readiness.obstacles().as_slice() {
        [] => (StatusCode::OK, "ok\n".to_owned()),
        obstacles => (StatusCode::SERVICE_UNAVAILABLE, obstacles.join("\n") + "\n"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn without_ipv6_the_wildcard_is_ipv4_and_a_named_address_an_error() {
        let only_ipv4 = |domain| match domain {
            Domain::IPV4 => Socket::new(domain, Type::STREAM, None),
            _ => Err(io::ErrorKind::Unsupported.into()),
        };
        let listener = listen_with("[::]:0".parse().unwrap(), only_ipv4).unwrap();
        assert_eq!(listener.local_addr().unwrap().ip(), Ipv4Addr::UNSPECIFIED);
        assert!(listen_with("[::1]:0".parse().unwrap(), only_ipv4).is_err());
    }
}
