#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=redis port=6379 stores=yes config=/srv/etc/redis.conf
command=(redis-server "$config")
overwrite $config 'port 6379' 'dir /srv/data' 'appendonly yes' 'tls-port 6390' 'tls-auth-clients no' \
  'tls-cert-file /srv/tls/tls.crt' 'tls-key-file /srv/tls/tls.key'

own_faults() {
  fault data-newer BadState sed -i '1s/^REDIS00../REDIS0099/' /srv/data/appendonlydir/appendonly.aof.1.base.rdb
  fault append-log-corrupt BadState append /srv/data/appendonlydir/appendonly.aof.1.incr.aof '*2' junk junk
  flagged module-missing 'MissingLibrary|FileNotFound' --loadmodule /usr/lib/redis/search.so
  flagged primary-absent ConnectionFailed --replicaof db 6380
  signalled segfault NativeCrash SEGV
}
