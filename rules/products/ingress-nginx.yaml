rules:
  - kind: missing-object
    any: ["no namespace with name"]
    source: kubernetes/ingress-nginx, cmd/nginx/main.go and internal/k8s/main.go
    match: ["F0314 07:00:00.000000 7 main.go:99] No namespace with name shop found"]
    no_match: ["I0314 07:00:00.000000 7 main.go:99] Watching the namespace with name shop"]

  - kind: config-step
    any: ["invalid format (namespace/name)"]
    source: kubernetes/ingress-nginx, cmd/nginx/main.go and internal/k8s/main.go
    match: ["F0314 07:00:00.000000 7 main.go:99] invalid format (namespace/name) found in 'shop'"]
    no_match: ["F0314 07:00:00.000000 7 main.go:99] Unexpected error obtaining ingress-nginx pod"]

  - kind: connect-step
    any: ["error while initiating a connection to the kubernetes api"]
    source: kubernetes/ingress-nginx, cmd/nginx/main.go and internal/k8s/main.go
    match:
      - "F0314 07:00:00.000000 7 main.go:99] Error while initiating a connection to the Kubernetes API server."
    no_match: ["I0314 07:00:00.000000 7 main.go:99] Creating API client"]

  - kind: missing-object
    any: ["no service with name"]
    source: kubernetes/ingress-nginx, cmd/nginx/main.go
    match: ["F0314 07:00:00.000000 7 main.go:99] no service with name shop found in namespace web"]
    no_match:
      - "F0314 07:00:00.000000 7 main.go:99] unexpected error searching service with name shop"

  - kind: forbidden
    any: ["restrictive authorization mode"]
    source: kubernetes/ingress-nginx, cmd/nginx/main.go
    match:
      - "F0314 07:00:00.000000 7 main.go:99] the cluster seems to be running with a restrictive Authorization mode"
    no_match: ["F0314 07:00:00.000000 7 main.go:99] the Authorization mode is Node"]

  - kind: config-words
    rank: Weak
    any: ["invalid nginx configuration"]
    source: kubernetes/ingress-nginx, internal/ingress/controller/nginx.go
    match:
      - 'F0314 07:00:00.000000 7 main.go:99] Invalid NGINX configuration template: function "shop" not defined'
    no_match: ["F0314 07:00:00.000000 7 main.go:99] NGINX configuration reloaded"]

  - kind: flag-words
    rank: Weak
    any: ["must be passed with --"]
    source: kubernetes/ingress-nginx, pkg/flags/flags.go
    match:
      - "F0314 07:00:00.000000 7 main.go:99] --metrics-per-undefined-host=true must be passed with --metrics-per-host=true"
    no_match: ["F0314 07:00:00.000000 7 main.go:99] the check was passed with --quiet"]

markers:
  Harmless: ["error obtaining endpoints for service", "does not have any active endpoint"]
