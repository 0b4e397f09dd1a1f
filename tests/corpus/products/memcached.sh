#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=memcached port=11211
command=(memcached -v -p 11211 -Z -o 'ssl_chain_cert=/srv/tls/tls.crt,ssl_key=/srv/tls/tls.key')

own_faults() {
  flagged item-too-large InvalidConfig -m 2 -I 100m
  flagged host-unresolvable DnsFailure -l cache-0.cache
  flagged extstore-denied PermissionDenied -o ext_path=/srv/etc/store:1G
}
