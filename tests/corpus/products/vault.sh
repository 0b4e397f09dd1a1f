#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=hashicorp/vault port=8200 stores=yes config=/srv/etc/vault.hcl slack=4
command=(vault server "-config=$config")
overwrite $config 'disable_mlock = true' 'api_addr = "https://app:8300"' 'cluster_addr = "https://app:8301"' \
  'storage "raft" { path = "/srv/data" }' 'listener "tcp" {' 'address = "127.0.0.1:8200"' \
  'tls_cert_file = "/srv/tls/tls.crt"' 'tls_key_file = "/srv/tls/tls.key"' '}'

store_in() { edit "s|^storage.*|storage \"postgresql\" { connection_url = \"postgres://$1/postgres?sslmode=disable\" }|"; }

own_faults() {
  postgres_beside
  fault database-absent ConnectionFailed store_in shop:right@db:5434
  fault database-unresolvable DnsFailure store_in shop:right@pg.shop:5433
  fault database-refuses-login AuthFailed store_in shop:wrong@db:5433
  edited storage-unknown InvalidConfig 's/"raft"/"floppy"/'
  edited cannot-lock-memory 'PermissionDenied|SystemLimit' 's/mlock = true/mlock = false/'
}
