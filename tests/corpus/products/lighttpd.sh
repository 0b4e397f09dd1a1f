#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=lighttpd port=8080 config=/srv/etc/lighttpd.conf
command=(lighttpd -D -f "$config")
overwrite $config 'server.port = 8080' 'server.document-root = "/srv/data"' 'server.modules = ("mod_openssl")' \
  'ssl.engine = "enable"' 'ssl.pemfile = "/srv/tls/tls.pem"'

own_faults() {
  edited low-port PermissionDenied 's/8080/80/'
  edited module-missing MissingLibrary 's/"mod_openssl"/&, "mod_geoip"/'
  edited root-unset InvalidConfig '/document-root/d'
  fault log-denied PermissionDenied append $config 'server.errorlog = "/srv/etc/log"'
}
