#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=python port=9001 config=/srv/etc/supervisord.conf
command=(/usr/bin/python3 /usr/bin/supervisord -n -c "$config")
overwrite $config '[supervisord]' 'logfile=/srv/data/log' 'pidfile=/srv/run/pid' 'childlogdir=/srv/data' \
  '[inet_http_server]' 'port=127.0.0.1:9001' '[program:shop]' 'command=sleep 600'

own_faults() {
  fault data-denied PermissionDenied give_to_root /srv/data
  fault data-read-only PermissionDenied mount -o remount,ro /srv/data
  edited variable-missing InvalidConfig 's/sleep 600/sleep %(ENV_PAUSE)s/'
  edited folder-missing 'FileNotFound|InvalidConfig' 's|/srv/data/log|/srv/absent/log|'
}
