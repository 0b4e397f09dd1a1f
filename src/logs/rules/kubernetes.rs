//! The Kubernetes API, as its clients report it.

use super::{Rank::*, Rule, row};
use crate::{api::Reason::*, logs::target::TargetKind::*};

#[rustfmt::skip]
pub static ROWS: &[Rule] = &[
    row("forbidden", RbacDenied, Exact, "RBAC denied a request").naming(Request).any(&[
        "is forbidden: user", "forbidden: user * cannot", "user \"system:* cannot",
        "rbac: access denied", "attempting to grant rbac permissions",
        "attempt to grant extra privileges", "does not allow access to the requested resource",
        "restrictive authorization mode", "service account doesn't have access",
        "serviceaccount * not have permission*", "service account * not have permission*",
        "service account * not allowed", "unknown (get *)", "missing * permission on secret*",
        "missing * permission on pod*",
    ]),
    row("api-403", RbacDenied, Exact, "The Kubernetes API forbade a request").any(&[
        "forbidden", "(403)", ": 403$",
    ]).with(&[
        "/apis/", ":443/api", ":6443/", "/api/v1/namespaces", "kubernetes*", "k8s*", "kubeclient*",
        "apiexception", "*s is forbidden", "*.io is forbidden", "error from server", "rbac",
        "cannot list", "cannot watch",
    ])
        .unless(&["user * cannot", "exceeded quota", "violates", "admission", "forbidden: updates", "being terminated"]),
    row("rbac-words", RbacDenied, Exact, "RBAC denied a request").any(&[
        "rbac", "clusterrole*", "rolebinding*",
    ]).with(&[
        "lacks", "insufficient", "denied", "missing permission*", "not have permission*",
        "not allowed to", "check * permissions",
    ]).unless(&["user * cannot", "kube-rbac-proxy", "connection refused", "i/o timeout"]),
    row("no-such-kind", ApiNotServed, Exact, "The API doesn't serve a kind that the program needs").naming(Kind).any(&[
        "no matches for kind", "no matches for */*, resource=",
        "could not find the requested resource", "if kind is a crd", "doesn't have a resource type",
        "ensure crds are installed", "unable to retrieve the complete list of server apis",
        "resourcenotfounderror: no matches found", "server does not support api version",
        "failed to get api group resources*not found", "resource mapping not found",
        "failed to find api group", "custom resources not found", "unable to find * crds",
        "requires kubernetes v*", "kubernetes version * not supported",
        "unsupported kubernetes version", "api * is not served", "no longer served",
        "resource type * is not registered", "kubernetes version * too old",
        "minimum * kubernetes version",
    ]).unless(&["connection refused", "i/o timeout", "no such host", "x509: ", "forbidden", "unauthorized"]),
    row("api-404", ApiNotServed, Plain, "The Kubernetes API doesn't serve a path that the program needs").any(&[
        "/apis/*message: not found", "/apis/*404 page not found", "/apis/*404 not found",
        "initial object list*404", "404 client error*/apis/", "failed to list *404 page not found",
        "http response body: 404 page not found", "api(errorresponse*404 page not found",
    ]).unless(&["connection refused", "i/o timeout", "no such host", "x509: ", "forbidden", "unauthorized"]),
    row("leader-lost", LeaderElectionLost, Conclusive, "The leader lease was lost").naming(Lease).any(&[
        "leader election lost", "leaderelection lost", "lost leader election", "leadership lost",
        "lost leadership", "lost leader lease", "lost lease", "lost master", "leader lost",
        "stopped leading", "lost the leader*", "leader lease lost", "no longer the leader",
        "no longer leader", "leader election failed", "leader lock lost", "lost leader lock",
        "lease lost", "lost election", "lease was lost", "leadership was lost", "lost its lease",
        "lost the lease", "lost the lock, exit*", "lost leader", "lost the election",
        "lost leader status", "leadership has been lost", "leader lease expired",
        "failed to renew leader*", "lost its leadership", "leadership revoked",
        "stopped being leader", "stopped being the leader", "not leader anymore",
        "no longer leading", "stopped being a leader",
    ]).unless(&["raft*"]),
    row("lease-renewal", LeaderElectionLost, Exact, "The leader lease could not be renewed").naming(Lease).any(&[
        "failed to renew lease", "leader election cancelled", "leader election canceled",
    ]),
    row("crd-words", ApiNotServed, Weak, "The API doesn't serve what the program needs").any(&[
        "crd", "crds", "customresourcedefinition*", "custom resource definition*", "api group",
        "cannot be handled as a", "no kind * is registered",
    ]).with(&["install*", "missing", "not found", "not exist", "not registered", "not available", "in version", "for version"]),
];
