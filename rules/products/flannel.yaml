rules:
  - kind: bad-setting
    any: ["specified in the flannel net config doesn't contain"]
    source: flannel-io/flannel, its Kubernetes subnet manager
    match:
      - |-
        E0314 07:00:00.000000 1 main.go:99] Error registering network: subnet "10.1.0.0/16" specified in the flannel net config doesn't contain "10.2.0.0/24" PodCIDR of the "a" node
    no_match: ["I0314 07:00:00.000000 1 main.go:99] Found network config - Backend type: vxlan"]

  - kind: no-interface
    any: ["failed to find any valid interface to use", "failed to find interface to use"]
    source: flannel-io/flannel, main.go
    match:
      - "E0314 07:00:00.000000 1 main.go:99] Failed to find any valid interface to use: no default route"
    no_match: ["I0314 07:00:00.000000 1 main.go:99] Determining IP address of default interface"]

markers:
  Fatal: ["error registering network", "failed to create subnetmanager"]
