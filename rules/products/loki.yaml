rules:
  - kind: config-step
    any:
      ["must always have periodic config", "in schemas must be distinct",
       "table period must be a multiple", "no schema config found for time"]
    source: grafana/loki, pkg/storage/config/schema_config.go and cmd/loki/main.go
    match:
      - 'level=error msg="error running loki" err="from time in schemas must be distinct and in increasing order"'
    no_match: ['level=error msg="error running loki" err="the ring is empty"']

markers:
  Fatal: ["error running loki", "error initializing loki"]
