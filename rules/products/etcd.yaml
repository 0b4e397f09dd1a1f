scope:
  images: ["etcd$"]
  banners: ["etcdmain", '"caller":"etcdserver/']

rules:
  - kind: membership
    any:
      ["has already been bootstrapped", "cluster id mismatch",
       "permanently removed from the cluster", "member count is unequal"]
    source: the strings of etcd 3.4
    match: ["FATAL member 8e9e05c52164694d has already been bootstrapped"]
    no_match: ["INFO member 8e9e05c52164694d has been added"]

  - kind: corrupt
    any:
      ["failed to find database snapshot", "snapshot file doesn't exist", "wal: file not found",
       "tocommit(*) is out of range"]
    source: the strings of etcd 3.4
    match: ["panic: tocommit(12) is out of range [lastIndex(0)]"]
    no_match: ["panic: index 12 is out of range"]

  - kind: join
    any: ["cannot fetch cluster info from peer urls"]
    source: the strings of etcd 3.4
    match:
      - "FATAL cannot fetch cluster info from peer urls: could not retrieve cluster information from the given URLs"
    no_match: ["FATAL cannot fetch the version"]

  - kind: file-step
    elsewhere: Guess
    any: ["error listing data dir"]
    source: the strings of etcd 3.4
    match: ["2026-03-14 07:00:00.000000 C | etcdmain: error listing data dir: /data"]
    no_match: ["2026-03-14 07:00:00.000000 C | etcdmain: error listing members"]

  - kind: config-step
    any: ["url address does not have the form"]
    source: etcd-io/etcd, client/pkg/types/urls.go
    match:
      - 'FATAL error setting up initial cluster: URL address does not have the form "host:port": http://10.0.0.7'
    no_match: ["FATAL error setting up initial cluster"]
