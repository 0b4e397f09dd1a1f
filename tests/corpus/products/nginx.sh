#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=nginx port=8080 config=/srv/etc/nginx.conf unfit=port-is-a-word
command=(nginx -e stderr -c "$config")
overwrite $config 'daemon off; pid /srv/run/pid; error_log stderr notice; events {}' 'http { access_log /dev/stdout;' \
  'client_body_temp_path /srv/data/a; proxy_temp_path /srv/data/b; fastcgi_temp_path /srv/data/c;' \
  'uwsgi_temp_path /srv/data/d; scgi_temp_path /srv/data/e;' \
  'server { listen 8080; listen 8443 ssl; location / { proxy_pass http://db:81; }' \
  'ssl_certificate /srv/tls/tls.crt; ssl_certificate_key /srv/tls/tls.key; } }'
slack=4

own_faults() {
  edited upstream-unresolvable DnsFailure 's/db:81/api.shop:81/'
  edited low-port PermissionDenied 's/8080/80/'
  edited cache-denied PermissionDenied 's|/srv/data/a|/srv/etc/cache|'
  edited module-missing 'MissingLibrary|FileNotFound' 's|^daemon|load_module /usr/lib/geo.so; &|'
}
