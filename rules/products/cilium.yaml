rules:
  - kind: old-kernel
    any: ["minimal supported kernel version is", "not compiled in the kernel"]
    source: cilium/cilium, pkg/datapath/linux/requirements.go
    match:
      - 'level=fatal msg="kernel version: NOT OK: minimal supported kernel version is 4.8.0; kernel version that is running is: 3.10.0"'
    no_match: ['level=info msg="clang (10.0.0) and kernel (6.1.0) versions: OK!"']
