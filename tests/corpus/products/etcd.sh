#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=registry.k8s.io/etcd port=2379 stores=yes config=/srv/etc/etcd.yaml settle=2
command=(etcd "--config-file=$config")
overwrite $config 'name: a' 'data-dir: /srv/data' 'listen-client-urls: https://127.0.0.1:2379' \
  'advertise-client-urls: https://127.0.0.1:2379' \
  'client-transport-security: {cert-file: /srv/tls/tls.crt, key-file: /srv/tls/tls.key}'

join() {
  rm -r /srv/data/member
  append $config "initial-cluster: $1" 'initial-cluster-state: existing'
}

own_faults() {
  fault wal-corrupt BadState corrupt -name '*.wal'
  fault peers-absent 'ConnectionFailed|ClusterJoinFailed' join a=http://localhost:2380,b=http://127.0.0.1:2480
  fault peers-unresolvable 'DnsFailure|ClusterJoinFailed' join a=http://localhost:2380,b=http://etcd-1.etcd:2380
  fault name-not-listed InvalidConfig join b=http://127.0.0.1:2480
}
