scope:
  images: ["nats$", "nats-server"]
  banners: ["^nats-server:", "starting nats-server"]

rules:
  - kind: config-syntax
    elsewhere: Guess
    any: ["parse error on line"]
    source: the strings of NATS 2.9
    match:
      - "nats-server: Parse error on line 4: 'Expected a top-level value to end with a new line'"
    no_match: ["nats-server: error in a client's message on line 4"]

  - kind: missing-variable
    any: ["variable reference for * can not be found"]
    needs: Variable
    source: the strings of NATS 2.9
    match: ["nats-server: variable reference for 'POD_NAME' on line 4 can not be found"]
    no_match: ["nats-server: the stream ORDERS_EU can not be found"]

  - kind: file-step
    rank: Exact
    any: ["storage directory is not a directory"]
    source: the strings of NATS 2.9
    match:
      - "[1] 2026/03/14 07:00:00.000000 [FTL] Can't start JetStream: storage directory is not a directory"
    no_match: ["[1] 2026/03/14 07:00:00.000000 [FTL] open /data/a: not a directory"]
