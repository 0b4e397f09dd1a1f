//! Writing: annotations, Events, reports, policy status and metrics.

pub mod annotations;
pub mod events;
pub mod metrics;
pub mod policy_status;
pub mod reports;

use std::time::Duration;

use kube::api::PatchParams;

pub const FIELD_MANAGER: &str = "crashlens";
const DEADLINE: Duration = Duration::from_secs(20);

fn patch_params() -> PatchParams {
    PatchParams {
        field_manager: Some(FIELD_MANAGER.to_owned()),
        ..PatchParams::default()
    }
}

/// Sends a request under a deadline. `None` when its object or namespace is gone or going, which
/// leaves nothing to do.
pub async fn send<T>(request: impl Future<Output = kube::Result<T>>) -> kube::Result<Option<T>> {
    match tokio::time::timeout(DEADLINE, request).await {
        Ok(Ok(answer)) => Ok(Some(answer)),
        Ok(Err(kube::Error::Api(status))) if status.code == 404 || is_terminating(&status) => {
            Ok(None)
        }
        Ok(Err(error)) => Err(error),
        Err(elapsed) => Err(kube::Error::Service(elapsed.into())),
    }
}

fn is_terminating(status: &kube::core::Status) -> bool {
    let mut causes = status.details.iter().flat_map(|details| &details.causes);
    causes.any(|cause| cause.reason == "NamespaceTerminating")
}

fn is_conflict(error: &kube::Error) -> bool {
    matches!(error, kube::Error::Api(status) if status.code == 409)
}

/// The start of `name`, cut so that a suffix can follow in an object's name or a label.
fn name_prefix(name: &str, max_bytes: usize) -> String {
    let allowed = |c: char| {
        if c.is_ascii_alphanumeric() || c == '.' {
            c
        } else {
            '-'
        }
    };
    let prefix: String = name.chars().map(allowed).take(max_bytes).collect();
    prefix.trim_matches(['-', '.']).to_owned()
}
