scope:
  images: ["^cert-manager"]
  banners: ['logger="cert-manager*']
  markers:
    Fatal: ["error executing command"]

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

  - kind: config-step
    any:
      ["error validating flags", "failed to set feature gates from", "logging flags:",
       "failed to configure pem size limits"]
    source: cert-manager/cert-manager, cmd/controller/app
    match:
      - 'E0314 07:00:00.000000 1 main.go:43] "error executing command" err="error validating flags: controllers[0]: shop" logger="cert-manager"'
    no_match:
      - 'E0314 07:00:00.000000 1 main.go:43] "error executing command" err="error creating leader election lock" logger="cert-manager"'

  - kind: demand
    rank: Vague
    any: ["error parsing acmehttp01solver*"]
    source: cert-manager/cert-manager, cmd/controller/app/controller.go
    match:
      - 'E0314 07:00:00.000000 1 main.go:43] "error executing command" err="error parsing ACMEHTTP01SolverResourceLimitsCPU: quantities must match the regular expression" logger="cert-manager"'
    no_match:
      - 'E0314 07:00:00.000000 1 main.go:43] "error executing command" err="error getting hostname"'
