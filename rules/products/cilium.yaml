rules:
  - kind: old-kernel
    any: ["minimal supported kernel version is", "not compiled in the kernel"]
    source: cilium/cilium, pkg/datapath/linux/requirements.go
    match:
      - 'level=fatal msg="kernel version: NOT OK: minimal supported kernel version is 4.8.0; kernel version that is running is: 3.10.0"'
    no_match: ['level=info msg="clang (10.0.0) and kernel (6.1.0) versions: OK!"']

  - kind: old-kernel
    any: ["require support for", "please enable kernel configuration item"]
    with: ["(linux * or newer)", "config_*"]
    source: cilium/cilium, pkg/datapath/linux/requirements.go
    match:
      - 'level=fatal msg="requirements failed: Require support for tcx links (Linux 6.6 or newer)"'
      - 'level=fatal msg="requirements failed: Require support for bpf() (CONFIG_BPF_SYSCALL=y)"'
    no_match: ["FATAL the clients require support for compression"]

  - kind: flag-words
    rank: Weak
    any: ["unable to determine direct routing device"]
    source: cilium/cilium, its detection of devices
    match:
      - 'level=fatal msg="failed to detect devices: unable to determine direct routing device. Use --direct-routing-device to specify it"'
    no_match: ['level=fatal msg="unable to determine the routing table"']
