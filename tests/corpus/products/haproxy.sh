#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=haproxy port=8080 config=/srv/etc/haproxy.cfg
command=(haproxy -W -db -f "$config")
overwrite $config global ' log stdout format raw daemon' ' maxconn 100' defaults ' mode http' ' log global' \
  ' timeout connect 1s' ' timeout client 5s' ' timeout server 5s' 'frontend web' ' bind :8080' \
  ' bind :8443 ssl crt /srv/tls/tls.pem' ' default_backend api' 'backend api' ' server a db:81 check'

own_faults() {
  edited backend-unresolvable DnsFailure 's/db:81/api.shop:81/'
  edited backend-undefined InvalidConfig 's/default_backend api/default_backend cart/'
  edited low-port PermissionDenied 's/8080/80/'
}
