#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=influxdb port=8086 stores=yes config=/srv/etc/influxdb.conf
command=(influxd run -config "$config")
overwrite $config 'reporting-enabled = false' '[meta]' 'dir = "/srv/data/meta"' '[data]' 'dir = "/srv/data/data"' \
  'wal-dir = "/srv/data/wal"' '[http]' 'bind-address = ":8086"' 'https-enabled = true' \
  'https-certificate = "/srv/tls/tls.crt"' 'https-private-key = "/srv/tls/tls.key"'

own_faults() {
  edited unknown-index InvalidConfig 's/^wal-dir.*/&\nindex-version = "floppy"/'
  edited wal-unset InvalidConfig '/^wal-dir/d'
}
