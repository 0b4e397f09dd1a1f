#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=unbound port=5353 config=/srv/etc/unbound.conf unfit=config-missing
command=(unbound -d -c "$config")
overwrite $config server: ' port: 5353' ' interface: 127.0.0.1' ' username: ""' ' chroot: ""' ' pidfile: ""' \
  ' use-syslog: no' ' tls-service-pem: /srv/tls/tls.crt' ' tls-service-key: /srv/tls/tls.key'

own_faults() {
  edited low-port PermissionDenied 's/5353/53/'
  edited foreign-address InvalidConfig 's/127.0.0.1/192.0.2.1/'
  fault anchor-missing FileNotFound append $config ' auto-trust-anchor-file: /srv/data/root.key'
  edited user-missing 'InvalidConfig|PermissionDenied' 's/username: ""/username: resolver/'
}
