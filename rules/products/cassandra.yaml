rules:
  - kind: join
    rank: Weak
    any: ["cannot bootstrap while cassandra.consistent.rangemovement"]
    source: apache/cassandra, StorageService.java
    match:
      - "ERROR Other moving nodes detected, cannot bootstrap while cassandra.consistent.rangemovement is true"
    no_match: ["INFO Bootstrap completed"]

  - kind: no-such-host
    any: ["seed provider couldn't lookup host"]
    source: apache/cassandra, SimpleSeedProvider.java
    match:
      - "WARN Seed provider couldn't lookup host db-0.db\nERROR ConfigurationException: The seed provider lists no seeds."
    no_match: ["ERROR ConfigurationException: The seed provider lists no seeds."]
