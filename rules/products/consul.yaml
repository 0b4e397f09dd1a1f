rules:
  - kind: state-words
    any: ["failed to setup node id: uuid"]
    source: tests/corpus/logs/consul
    match:
      - '[ERROR] agent: Error creating agent: error="Failed to setup node ID: uuid string is wrong length"'
    no_match:
      - '[ERROR] agent: Error creating agent: error="Failed to setup node ID: open /data/node-id: permission denied"'

markers:
  Harmless: ["cluster leadership lost"]
