#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=ubuntu/squid port=3128 config=/srv/etc/squid.conf slack=3
command=(squid -N -d 1 -f "$config")
overwrite $config 'http_port 3128' 'pid_filename /srv/run/pid' 'cache_log /dev/null' 'access_log stdio:/srv/run/access' \
  'shutdown_lifetime 1 second' 'pinger_enable off' 'visible_hostname app'

own_faults() {
  fault cache-not-made 'FileNotFound|BadState' append $config 'cache_dir ufs /srv/data/cache 10 1 1'
  edited log-denied PermissionDenied 's|/srv/run/access|/srv/etc/access|'
  fault acl-undefined InvalidConfig append $config 'http_access allow office'
  fault helper-missing 'FileNotFound|CommandNotFound' append $config 'url_rewrite_program /usr/bin/rewriter'
}
