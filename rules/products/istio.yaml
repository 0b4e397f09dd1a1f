rules:
  - kind: config-step
    any: ["invalid proxy type", "failed to get proxy config"]
    source: istio/istio, tools/istio-iptables/pkg/cmd/root.go and pilot/cmd/pilot-agent/app/cmd.go
    match: ["Error: invalid proxy Type: gateway"]
    no_match: ["Error: the proxy is draining"]

  - kind: no-redirect
    any: ["workload is not ready for istio"]
    source: istio/istio, tools/istio-iptables/pkg/cmd/root.go
    match:
      - "error dial tcp 127.0.0.6:15002: connect: connection refused\nerror iptables validation failed; workload is not ready for Istio.\nWhen using Istio CNI, this can occur if a pod is scheduled before the node is ready."
    no_match: ["error the workload is not ready for traffic"]

  - kind: tls
    any: ["incomplete signing ca bundle"]
    source: istio/istio, pilot/pkg/bootstrap/istio_ca.go
    match:
      - "Error: failed to create discovery service: failed to create an istiod CA: incomplete signing CA bundle detected"
    no_match: ["Error: failed to create discovery service: incomplete mesh"]

  - kind: tls-words
    any: ["failed to create an istiod ca", "failed to find root ca cert"]
    source: istio/istio, pilot/pkg/bootstrap/istio_ca.go and pkg/istio-agent/plugins.go
    match:
      - "Error: failed to create discovery service: failed to create an istiod CA: the chain is broken"
    no_match:
      - "Error: failed to create an istiod CA: open /etc/cacerts/ca-key.pem: permission denied"

markers:
  Fatal: ["iptables validation failed", "failed to create discovery service"]
