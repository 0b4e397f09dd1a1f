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

  - kind: bad-setting
    any: ["environment does not contain a valid ipv*", "unable to convert blocksize"]
    source: projectcalico/calico, node/pkg/lifecycle/startup/startup.go
    match:
      - "[ERROR][9] startup/startup.go 700: Unable to convert blocksize to int\nCalico node failed to start"
    no_match: ["[INFO][9] startup/startup.go 700: Using IPv4 address from environment: IP=10.0.0.7"]

  - kind: connect-step
    any: ["unable to access datastore"]
    source: projectcalico/calico, node/pkg/lifecycle/startup/startup.go
    match:
      - "[WARNING][9] startup/startup.go 470: Unable to access datastore to query node configuration\nCalico node failed to start"
    no_match: ["[INFO][9] startup/startup.go 454: Datastore connection verified"]

  - kind: demand
    rank: Vague
    any: ["invalid ip autodetection method"]
    source: projectcalico/calico, node/pkg/lifecycle/startup
    match:
      - "[ERROR][9] startup/autodetection_methods.go 80: Invalid IP autodetection method: guess\nCalico node failed to start"
    no_match: ["[INFO][9] startup/autodetection_methods.go 80: Using autodetected IPv4 address"]

  - kind: unavailable
    any: ["didn't find any ready typha instances"]
    source: projectcalico/calico, typha/pkg/discovery/discovery.go
    match: ["[ERROR][70] felix/discovery.go 174: Didn't find any ready Typha instances."]
    no_match: ["[INFO][70] felix/discovery.go 174: Found ready Typha addresses."]

markers:
  # It looks for the resources of its older releases, and whoever needs one says so again.
  Harmless: ["error getting resource key="]
  Summary: ["calico node failed to start"]
