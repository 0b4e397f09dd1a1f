#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=php port=9000 config=/srv/etc/php-fpm.conf
command=(php-fpm8.2 -n -F -y "$config")
overwrite $config '[global]' 'error_log = /dev/stderr' '[www]' 'listen = 127.0.0.1:9000' 'pm = static' 'pm.max_children = 1'

own_faults() {
  edited no-children InvalidConfig '/max_children/d'
  edited socket-denied PermissionDenied 's|127.0.0.1:9000|/srv/etc/php.sock|'
  edited socket-folder-missing FileNotFound 's|127.0.0.1:9000|/srv/absent/php.sock|'
  fault no-pool InvalidConfig sed -i 3,6d $config
}
