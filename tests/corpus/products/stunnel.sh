#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=stunnel port=8443 config=/srv/etc/stunnel.conf
command=(stunnel4 "$config")
overwrite $config 'foreground = yes' 'syslog = no' '[web]' 'accept = 8443' 'connect = db:81' \
  'cert = /srv/tls/tls.crt' 'key = /srv/tls/tls.key'

own_faults() {
  edited low-port PermissionDenied 's/8443/443/'
  edited target-unset InvalidConfig '/^connect/d'
  fault authority-missing 'FileNotFound|TlsFailure' append $config 'verifyChain = yes' 'CAfile = /srv/tls/ca.crt'
}
