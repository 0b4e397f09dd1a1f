rules:
  - kind: config-step
    any:
      ["must always have periodic config", "in schemas must be distinct",
       "table period must be a multiple", "no schema config found for time"]
    source: grafana/loki, pkg/storage/config/schema_config.go and cmd/loki/main.go
    match:
      - 'level=error msg="error running loki" err="from time in schemas must be distinct and in increasing order"'
    no_match: ['level=error msg="error running loki" err="the ring is empty"']

  # BoltDB says no more than "timeout" of a file that another process holds.
  - kind: locked
    any: ["error creating index client"]
    with: ["timeout"]
    unless: ["dial*", "i/o timeout", "connect*", "http*", "request*"]
    source: grafana/loki, its storage factory
    match: ['level=error msg="error running loki" err="timeout\nerror creating index client"']
    no_match:
      - 'level=error msg="error running loki" err="dial tcp 10.0.0.7:9042: i/o timeout\nerror creating index client"'

  - kind: demand
    rank: Vague
    any: ["unrecognized storage client"]
    source: grafana/loki, pkg/storage/factory.go
    match:
      - 'level=error msg="error running loki" err="Unrecognized storage client floppy, choose one of: aws, gcs"'
    no_match: ['level=error msg="error running loki" err="the storage client is closed"']

markers:
  Fatal: ["error running loki", "error initializing loki"]
