#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=varnish port=8080 config=/srv/etc/default.vcl slack=5
command=(varnishd -F -a :8080 -n /srv/data/work -f "$config")
overwrite $config 'vcl 4.1;' 'backend api { .host = "db"; .port = "81"; }'

own_faults() {
  fault data-denied PermissionDenied give_to_root /srv/data
  fault data-full DiskFull fill_disk
  edited backend-unresolvable DnsFailure 's/"db"/"api.shop"/'
  fault module-missing MissingLibrary append $config 'import geoip;'
  edited low-port PermissionDenied 's/8080/80/'
}
