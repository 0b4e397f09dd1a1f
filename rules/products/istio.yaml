rules:
  - kind: config-step
    any: ["invalid proxy type", "failed to get proxy config"]
    source: istio/istio, tools/istio-iptables/pkg/cmd/root.go and pilot/cmd/pilot-agent/app/cmd.go
    match: ["Error: invalid proxy Type: gateway"]
    no_match: ["Error: the proxy is draining"]
