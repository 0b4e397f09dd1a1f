#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=eclipse-mosquitto port=1883 stores=yes config=/srv/etc/mosquitto.conf
command=(mosquitto -c "$config")
overwrite $config 'listener 1883' 'persistence true' 'persistence_location /srv/data/' \
  'certfile /srv/tls/tls.crt' 'keyfile /srv/tls/tls.key'

own_faults() {
  fault passwords-missing FileNotFound append $config 'password_file /srv/etc/passwords'
  fault plugin-missing 'MissingLibrary|FileNotFound' append $config 'plugin /usr/lib/auth.so'
  fault bridge-absent ConnectionFailed append $config 'connection up' 'address db:1884' 'topic #'
}
