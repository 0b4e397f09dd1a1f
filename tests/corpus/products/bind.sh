#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=internetsystemsconsortium/bind9 port=5353 config=/srv/etc/named.conf
command=(named -g -n 1 -c "$config")
overwrite $config 'options { directory "/srv/data"; pid-file none; session-keyfile none; dnssec-validation no;' \
  'listen-on port 5353 { 127.0.0.1; }; listen-on-v6 { none; }; recursion no; };' 'controls { };'

own_faults() {
  fault data-denied PermissionDenied give_to_root /srv/data
  edited data-missing FileNotFound 's|/srv/data|/srv/absent|'
  edited acl-undefined InvalidConfig 's/recursion no;/allow-query { office; };/'
  fault include-missing FileNotFound append $config 'include "/srv/etc/zones.conf";'
}
