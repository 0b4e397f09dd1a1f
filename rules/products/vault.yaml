rules:
  - kind: bad-setting
    any: ["cannot seal migrate from"]
    source: openbao/openbao, a fork of Vault, internal/vault/core.go
    match:
      - 'Error initializing core: cannot seal migrate from "transit" to Shamir, no disabled seal in configuration'
    no_match: ["Error initializing core: the seal migration failed"]

  - kind: demand
    rank: Vague
    any: ["unknown storage type", "used for both api and cluster addresses"]
    source: openbao/openbao, a fork of Vault, internal/command/server.go
    match: ["Unknown storage type floppy"]
    no_match: ["Error initializing storage of type raft"]

  - kind: locked
    any: ["storage migration in progress"]
    source: openbao/openbao, a fork of Vault, internal/command/server.go
    match: ["ERROR! Storage migration in progress (started: 2026-03-14T07:00:00Z)."]
    no_match: ["ERROR! Storage migration failed"]

  - kind: demand
    rank: Plain
    any: ["seal type of * does not match"]
    source: openbao/openbao, a fork of Vault, internal/vault/seal_autoseal.go
    match:
      - 'Error initializing core: barrier seal type of "shamir" does not match loaded type of "awskms"'
    no_match: ['Error initializing core: the seal type is "shamir"']
