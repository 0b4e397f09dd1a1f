rules:
  - kind: corrupt
    any: ["cannot create table from metadata file"]
    source: tests/corpus/logs/clickhouse
    match:
      - "<Error> Application: DB::Exception: Cannot create table from metadata file /data/metadata/default/orders.sql"
    no_match: ["<Error> Application: DB::Exception: Cannot create table from the query"]

  - kind: config-step
    any: ["there is no profile * in configuration"]
    source: tests/corpus/logs/clickhouse
    match:
      - "<Error> Application: DB::Exception: There is no profile 'default' in configuration file."
    no_match: ["<Error> Application: DB::Exception: There is no profile for this order"]
