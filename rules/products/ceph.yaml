rules:
  - kind: timeout
    any: ["authenticate timed out after"]
    source: ceph/ceph, its monitor client
    match:
      - "monclient(hunting): authenticate timed out after 300\nfailed to fetch mon config (--no-mon-config to skip)"
    no_match: ["failed to fetch mon config (--no-mon-config to skip)"]

markers:
  Summary: ["failed to fetch mon config"]
