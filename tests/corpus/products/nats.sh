#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=nats port=4222 stores=yes config=/srv/etc/nats.conf
command=(nats-server -c "$config")
overwrite $config 'port: 4222' 'jetstream { store_dir: /srv/data }' \
  'tls { cert_file: /srv/tls/tls.crt, key_file: /srv/tls/tls.key }'

own_faults() {
  fault unknown-setting InvalidConfig append $config 'cache_flavour: mint'
  fault wrong-type InvalidConfig append $config 'max_payload: big'
  fault variable-missing InvalidConfig append $config "server_name: \$POD_NAME"
  fault cluster-unnamed InvalidConfig append $config 'cluster { port: 6222 }'
}
