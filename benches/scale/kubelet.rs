//! A stand-in for the log endpoint of all kubelets, behind the real API server.

use axum::{Router, http::Uri};

use crate::tls;

/// The node's address in the cluster's own network namespace.
pub const ADDRESS: &str = "10.200.0.1";

/// About 64 KiB: requests served, then a Go panic. A client of the outage panics for its database.
/// The program writes the time too, so no two logs are the same.
async fn log(request: Uri) -> String {
    let time = jiff::Timestamp::now() - jiff::SignedDuration::from_mins(5);
    let served = format!(
        "{time:.9} time={time:.3} level=info msg=\"request served\" method=GET path=/api/orders status=200\n"
    );
    let goroutine = format!("goroutine {} [running]:", time.subsec_microsecond());
    let panic = [
        match request.path().contains("/outage/service-") {
            true => "panic: dial tcp postgres:5432: connect: connection refused",
            false => "panic: runtime error: index out of range [3] with length 3",
        },
        "",
        &goroutine,
        "main.total(...)",
        "\t/src/orders.go:41 +0x1d",
    ];
    served.repeat(490) + &panic.map(|line| format!("{time:.9} {line}\n")).concat()
}

/// Returns the port. The API server doesn't check a kubelet's certificate, so its own will do.
pub async fn start() -> u16 {
    tls::serve(ADDRESS, Router::new().fallback(log)).await
}
