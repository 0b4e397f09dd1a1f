rules:
  - kind: membership
    any: ["is already using the ipv4 address", "is already using the ipv6 address"]
    source: projectcalico/calico, node/pkg/lifecycle/startup/startup.go
    match:
      - "[WARNING][9] startup/startup.go 984: Calico node 'a' is already using the IPv4 address 10.0.0.7.\nCalico node failed to start"
    no_match:
      - "[INFO][9] startup/startup.go 701: Using autodetected IPv4 address on interface eth0: 10.0.0.7/24"

  - kind: config-step
    any:
      ["invalid cidr specified in", "unrecognized ipip mode", "unrecognized vxlan mode",
       "invalid blocksize"]
    source: projectcalico/calico, node/pkg/lifecycle/startup/startup.go
    match: ["[ERROR][9] startup/startup.go 800: Invalid blocksize 40 for version 4"]
    no_match:
      - "[INFO][9] startup/startup.go 800: Ensure default IPv4 pool is created. IPIP mode: Always"
