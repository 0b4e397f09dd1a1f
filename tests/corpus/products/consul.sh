#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=hashicorp/consul port=8500 stores=yes config=/srv/etc/consul.hcl slack=4 settle=2
command=(consul agent "-config-file=$config")
overwrite $config 'server = true' 'bootstrap = true' 'bind_addr = "127.0.0.1"' 'data_dir = "/srv/data"' \
  'disable_update_check = true' 'ports { http = 8500 }' \
  'cert_file = "/srv/tls/tls.crt"' 'key_file = "/srv/tls/tls.key"'

own_faults() {
  flagged peers-absent 'ConnectionFailed|ClusterJoinFailed' -retry-join=127.0.0.1:8401 -retry-max=2 -retry-interval=1s
  flagged peers-unresolvable 'DnsFailure|ClusterJoinFailed' -retry-join=consul-1.consul -retry-max=2 -retry-interval=1s
  flagged gossip-key InvalidConfig -encrypt=c2hvcnQ=
  edited no-address InvalidConfig '/^bind_addr/d'
}
