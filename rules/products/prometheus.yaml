rules:
  - kind: corrupt
    any: ["segments are not sequential", "invalid block sequence", "block time ranges overlap"]
    source: the strings of Prometheus 2.34
    match:
      - 'level=error err="opening storage failed: get segment range: segments are not sequential"'
    no_match: ['level=info msg="WAL segment loaded" segment=7']

  - kind: locked
    any: ["lock db directory"]
    source: the strings of Prometheus 2.34
    match: ['level=error err="opening storage failed: lock DB directory"']
    no_match:
      - 'level=error err="opening storage failed: lock DB directory: open /data/lock: permission denied"'
