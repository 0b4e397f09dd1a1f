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
