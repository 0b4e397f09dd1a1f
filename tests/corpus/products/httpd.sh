#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=httpd port=8080 config=/srv/etc/httpd.conf
command=(apache2 -DFOREGROUND -f "$config")
overwrite $config 'ServerRoot /usr/lib/apache2' 'LoadModule mpm_event_module modules/mod_mpm_event.so' \
  'LoadModule authz_core_module modules/mod_authz_core.so' 'LoadModule ssl_module modules/mod_ssl.so' \
  'Listen 8080' 'PidFile /srv/run/pid' 'DefaultRuntimeDir /srv/run' 'ErrorLog /dev/stderr' 'DocumentRoot /srv/data' \
  'SSLEngine on' 'SSLCertificateFile /srv/tls/tls.crt' 'SSLCertificateKeyFile /srv/tls/tls.key'

own_faults() {
  edited low-port PermissionDenied 's/8080/80/'
  edited module-missing 'MissingLibrary|FileNotFound' 's/mod_ssl.so/mod_tls.so/'
  edited no-mpm InvalidConfig '/mpm_event/d'
  edited pid-denied PermissionDenied 's|/srv/run/pid|/srv/etc/pid|'
}
