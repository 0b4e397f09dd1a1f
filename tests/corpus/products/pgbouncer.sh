#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=pgbouncer port=6432 config=/srv/etc/pgbouncer.ini
command=(pgbouncer "$config")
overwrite $config '[databases]' 'shop = host=db port=5433' '[pgbouncer]' 'listen_addr = 127.0.0.1' 'listen_port = 6432' \
  'unix_socket_dir =' 'auth_type = any' 'client_tls_sslmode = allow' 'client_tls_cert_file = /srv/tls/tls.crt' \
  'client_tls_key_file = /srv/tls/tls.key'

own_faults() {
  fault unknown-setting InvalidConfig append $config 'cache_flavour = mint'
  fault log-denied PermissionDenied append $config 'logfile = /srv/etc/log'
  fault pid-denied PermissionDenied append $config 'pidfile = /srv/etc/pid'
}
