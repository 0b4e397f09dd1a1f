#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=mongo port=27017 stores=yes config=/srv/etc/mongod.yaml slack=6 settle=2
command=(mongod --config "$config")
overwrite $config 'storage: {dbPath: /srv/data}' 'net:' '  port: 27017' '  unixDomainSocket: {enabled: false}' \
  '  tls: {mode: allowTLS, certificateKeyFile: /srv/tls/tls.pem, CAFile: /srv/tls/other.crt}'

own_faults() {
  fault catalog-corrupt BadState corrupt -name _mdb_catalog.wt
  edited data-missing FileNotFound 's|/srv/data|/srv/absent|'
  flagged key-open-to-all PermissionDenied --replSet shop --keyFile /srv/tls/other.crt
  signalled segfault NativeCrash SEGV
}
