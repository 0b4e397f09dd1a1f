rules:
  - kind: unavailable
    any: ["webhook deployment is not ready yet", "webhook service is not created yet"]
    source: cert-manager/cert-manager, pkg/util/cmapichecker/cmapichecker.go
    match: ["error: the cert-manager webhook deployment is not ready yet"]
    no_match: ["The cert-manager API is ready"]

  - kind: untrusted-certificate
    any: ["webhook ca bundle is not injected yet"]
    source: cert-manager/cert-manager, pkg/util/cmapichecker/cmapichecker.go
    match: ["error: the cert-manager webhook CA bundle is not injected yet"]
    no_match: ["error: the cert-manager CRDs are not yet installed on the Kubernetes API server"]
