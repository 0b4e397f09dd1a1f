//! What all writes share: a deadline, and the errors that leave nothing to do.

use std::time::Duration;

use kube::api::PatchParams;

pub const FIELD_MANAGER: &str = "crashlens";
const DEADLINE: Duration = Duration::from_secs(20);

pub fn patch_params() -> PatchParams {
    PatchParams {
        field_manager: Some(FIELD_MANAGER.to_owned()),
        ..PatchParams::default()
    }
}

/// Sends a request under a deadline. `None` when its object or namespace is gone or going.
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

pub fn is_conflict(error: &kube::Error) -> bool {
    matches!(error, kube::Error::Api(status) if status.code == 409)
}
