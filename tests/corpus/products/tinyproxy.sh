#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=tinyproxy port=8888 config=/srv/etc/tinyproxy.conf
command=(tinyproxy -d -c "$config")
overwrite $config 'Port 8888' 'Listen 127.0.0.1' 'LogLevel Info'

own_faults() {
  edited low-port PermissionDenied 's/8888/80/'
  edited port-unset InvalidConfig '/^Port/d'
  fault filter-missing FileNotFound append $config 'Filter "/srv/etc/filter"'
  fault pid-denied PermissionDenied append $config 'PidFile "/srv/etc/pid"'
}
