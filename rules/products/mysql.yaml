scope:
  images: ["mysql$", "mysql-server", "mariadb$", "percona-server$"]
  banners: ["mysqld", "mariadbd", "innodb:", "[innodb]"]

rules:
  - kind: login-rejected
    any: ["access denied for user", "is not allowed to connect to this"]
    source: the strings of MySQL 9.6 and MariaDB 10.11
    match: ["ERROR 1045 (28000): Access denied for user 'shop'@'10.0.0.7'"]
    no_match: ["07:00:00 8 [Warning] Access denied for user 'shop'@'10.0.0.7'"]

  - kind: data-version
    any:
      ["invalid mysql server downgrade", "upgrade after a crash is not supported",
       "unsupported redo log format"]
    source: the strings of MySQL 9.6 and MariaDB 10.11
    match: ["[ERROR] InnoDB: Upgrade after a crash is not supported."]
    no_match: ["[Note] InnoDB: Starting crash recovery"]

  - kind: corrupt
    any: ["can't init tc log", "is marked as crashed"]
    source: the strings of MySQL 9.6 and MariaDB 10.11
    match: ["[ERROR] Can't init tc log"]
    no_match: ["[Note] Recovering after a crash using tc.log"]

  - kind: locked
    any: ["can't lock aria control file"]
    source: the strings of MySQL 9.6 and MariaDB 10.11
    match:
      - "[ERROR] mariadbd: Can't lock aria control file '/data/aria_log_control' for exclusive use, error: 11"
    no_match: ["[ERROR] mariadbd: Can't open aria control file"]

  - kind: corrupt
    any: ["space id in fsp header is", "could not find a valid tablespace file"]
    source: tests/corpus/logs/mysql
    match: ["[ERROR] [InnoDB] Could not find a valid tablespace file for `mysql`."]
    no_match: ["[ERROR] [InnoDB] Could not find a valid option file"]

markers:
  Harmless:
    ["aborted connection * to db", "[warning] access denied for user",
     "[note] access denied for user", "mbind: operation not permitted"]
  Signalled: ["received shutdown from"]

crash_reports:
  - opening: mysqld got signal
    runtime: native
  - opening: mariadbd got signal
    runtime: native

jvm_packages: ["com.mysql."]
