#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=chrislusf/seaweedfs port=9333 stores=yes slack=4 settle=3
command=(weed master -ip=127.0.0.1 -port=9333 -mdir=/srv/data -raftHashicorp)

own_faults() {
  edited host-unresolvable DnsFailure 's/127.0.0.1/master-0.master/'
  flagged even-peers InvalidConfig -peers=127.0.0.1:9333,127.0.0.1:9334
  flagged volume-too-large InvalidConfig -volumeSizeLimitMB=90000000
}
