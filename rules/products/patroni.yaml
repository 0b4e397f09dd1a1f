rules:
  - kind: locked
    any: ["there is already a node named * running"]
    source: patroni/patroni, patroni/__main__.py
    match: ["CRITICAL: Can't start; there is already a node named 'db-0' running"]
    no_match: ["INFO: no action. I am (db-0), the leader with the lock"]

  - kind: bad-setting
    any: ["can not find suitable configuration of distributed"]
    source: patroni/patroni, patroni/dcs/__init__.py
    match:
      - "PatroniFatalException: Can not find suitable configuration of distributed configuration store"
    no_match: ["PatroniFatalException: Failed to bootstrap cluster"]
