scope:
  images: ["postgres$", "postgresql$", "postgis", "timescaledb", "spilo", "pgvector"]
  banners:
    ["] log:  ", "] fatal:  ", "] error:  ", "] statement:  ", "database system is",
     "utc [*@* fatal:  "]
  markers:
    Harmless:
      ["] fatal:  password authentication failed", "] fatal:  role * does not exist",
       "] fatal:  the database system is", "] fatal:  terminating connection", "] error:  ",
       "] statement:  ", "] fatal:  database * does not exist", "^fatal:  the database system is",
       ".fatal:  the database system is", "] fatal:  no pg_hba.conf", "] fatal:  sorry, too many",
       "] fatal:  remaining connection slots", "] fatal:  unsupported frontend",
       "utc [*@* fatal:  "]

rules:
  - kind: data-version
    any: ["database files are incompatible", "data directory was initialized by"]
    source: the strings of PostgreSQL 15
    match: ["FATAL:  database files are incompatible with server"]
    no_match: ["FATAL:  database files are missing"]

  - kind: corrupt
    any:
      ["could not locate a valid checkpoint", "is not a valid data directory",
       "invalid primary checkpoint", "invalid checkpoint record", "invalid page in block",
       "could not access status of transaction", "invalid resource manager id",
       "could not read block"]
    source: the strings of PostgreSQL 15
    match: ["PANIC:  could not locate a valid checkpoint record"]
    no_match: ["LOG:  checkpoint complete"]

  - kind: membership
    any: ["system identifier differs", "is not in this server's history"]
    source: the strings of PostgreSQL 15
    match: ["FATAL:  database system identifier differs between the primary and standby"]
    no_match: ["FATAL:  could not read the system identifier"]

  - kind: open-files
    any: ["insufficient file descriptors"]
    source: the strings of PostgreSQL 15
    match: ["FATAL:  insufficient file descriptors available to start server process"]
    no_match: ["FATAL:  insufficient privilege"]

  - kind: permission-denied
    any: ["has wrong ownership", "has invalid permissions", "has group or world access"]
    source: the strings of PostgreSQL 15
    match: ['FATAL:  data directory "/data" has invalid permissions']
    no_match: ['FATAL:  data directory "/data" does not exist']

  - kind: login-rejected
    any:
      ["password authentication failed", "no pg_hba.conf entry", "ident authentication failed",
       "peer authentication failed"]
    source: the strings of PostgreSQL 15
    match: ['pq: password authentication failed for user "shop"']
    no_match: ['07:00:00 UTC [31] FATAL:  password authentication failed for user "shop"']

  - kind: no-shared-library
    elsewhere: Vague
    any: ['fatal:  could not access file "*": no such file']
    source: the strings of PostgreSQL 15
    match: ['FATAL:  could not access file "timescaledb": No such file or directory']
    no_match: ['FATAL:  could not open file "global/pg_control": No such file or directory']

markers:
  Harmless:
    ["could not receive data from client", "possibly corrupted shared memory",
     "this probably means that some data is corrupted", "incomplete startup packet",
     "invalid length of startup packet"]
  Signalled: ["received fast shutdown request", "received smart shutdown request"]
  Fatal: ["immediate shutdown because"]
  Summary: ["configuration file * contains errors"]

jvm_packages: ["org.postgresql."]
