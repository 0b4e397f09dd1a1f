#!/usr/bin/env bash
# shellcheck disable=SC2034,SC2154 # Shared with faults.sh.
image=mysql port=3306 stores=yes config=/srv/etc/my.cnf slack=10
command=(/opt/mysql-server/bin/mysqld "--defaults-file=$config")
overwrite $config '[mysqld]' port=3306 datadir=/srv/data socket=/srv/run/mysql.sock pid-file=/srv/run/pid \
  mysqlx=0 performance_schema=0 innodb_redo_log_capacity=8M

prepare() { "${as_app[@]}" "${command[@]}" --initialize-insecure &>/dev/null; }

own_faults() {
  flagged data-not-empty BadState --initialize-insecure
  flagged removed-setting InvalidConfig --default-authentication-plugin=mysql_native_password
  flagged case-setting 'BadState|InvalidConfig' --lower-case-table-names=1
  fault dictionary-corrupt BadState corrupt -name mysql.ibd
  signalled segfault NativeCrash SEGV
}
