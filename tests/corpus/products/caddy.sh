#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=caddy port=8080 config=/srv/etc/Caddyfile
command=(caddy run --config "$config")
overwrite $config '{' 'auto_https off' '}' ':8080 {' 'tls /srv/tls/tls.crt /srv/tls/tls.key' 'reverse_proxy db:81' '}'

own_faults() {
  edited low-port PermissionDenied 's/8080/81/'
  edited unknown-directive InvalidConfig 's/reverse_proxy/rate_limit/'
  edited import-missing 'FileNotFound|InvalidConfig' 's|^reverse_proxy.*|import /srv/etc/shared|'
}
