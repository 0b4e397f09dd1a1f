//! Says what went wrong with a request, and what to do about it.

use std::error::Error;

/// `verb` and `resource` are as in RBAC: "list", "crashpolicies.crashlens.dev".
pub fn explain_error(error: &kube::Error, verb: &str, resource: &str) -> String {
    match error {
        kube::Error::Api(status) if status.code == 401 => {
            "the API server rejected the credentials; log in again, or check the kubeconfig or \
             the ServiceAccount's token"
                .to_owned()
        }
        kube::Error::Api(status) if status.code == 403 && status.message.contains(" cannot ") => {
            format!(
                "missing permission to {verb} {resource}; grant it as deploy/ does \
                 (kubectl apply -f deploy/): {}",
                status.message
            )
        }
        kube::Error::Api(status) if status.code == 404 && resource.ends_with(".crashlens.dev") => {
            format!(
                "the CRD {resource} is not installed; install it with: \
                 crashlens crds | kubectl apply -f -"
            )
        }
        kube::Error::Api(status) => {
            format!(
                "cannot {verb} {resource}: {} (HTTP {})",
                status.message, status.code
            )
        }
        other => format!("cannot {verb} {resource}: {}", root_cause(other)),
    }
}

/// The innermost error; the outer ones only name the layers of the HTTP client.
pub fn root_cause(error: &dyn Error) -> String {
    error.source().map_or_else(|| error.to_string(), root_cause)
}

pub fn status_code(error: &kube::Error) -> Option<u16> {
    match error {
        kube::Error::Api(status) => Some(status.code),
        _ => None,
    }
}
