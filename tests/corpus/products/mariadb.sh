#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=mariadb port=3306 stores=yes config=/srv/etc/my.cnf slack=35
command=(mariadbd "--defaults-file=$config")
overwrite $config '[mysqld]' port=3306 datadir=/srv/data socket=/srv/run/mysql.sock pid-file=/srv/run/pid \
  innodb_log_file_size=8M ssl_cert=/srv/tls/tls.crt ssl_key=/srv/tls/tls.key

prepare() { "${as_app[@]}" mariadb-install-db "--defaults-file=$config" &>/dev/null; }

own_faults() {
  fault tables-lost BadState rm -r /srv/data/mysql
  fault redo-log-corrupt BadState corrupt -name ib_logfile0
  flagged memory OutOfMemory --innodb-buffer-pool-size=4000G
  signalled segfault NativeCrash SEGV
}
