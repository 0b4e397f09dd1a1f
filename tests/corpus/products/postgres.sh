#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=postgres port=5432 stores=yes config=/srv/etc/postgresql.conf
command=(postgres -D /srv/data "--config-file=$config")
overwrite $config 'port = 5432' "unix_socket_directories = '/srv/run'" 'ssl = on' \
  "ssl_cert_file = '/srv/tls/tls.crt'" "ssl_key_file = '/srv/tls/tls.key'"

prepare() { "${as_app[@]}" initdb -N -D /srv/data &>/dev/null; }

own_faults() {
  fault data-newer BadState overwrite /srv/data/PG_VERSION 17
  fault control-corrupt BadState corrupt -name pg_control
  fault wal-lost BadState find /srv/data/pg_wal -type f -delete
  fault hba-syntax InvalidConfig append /srv/data/pg_hba.conf 'host all all everywhere magic'
  fault data-open-to-all PermissionDenied chmod 777 /srv/data
  fault key-open-to-all PermissionDenied chmod 644 /srv/tls/tls.key
  flagged library-missing MissingLibrary -c shared_preload_libraries=timescaledb
  flagged memory OutOfMemory -c shared_buffers=4000GB
}
