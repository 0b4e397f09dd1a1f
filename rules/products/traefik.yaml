rules:
  - kind: config-step
    rank: Weak
    any:
      ["feature must be enabled to use", "is not a valid provider name",
       "with no storage location for the certificates"]
    source: traefik/traefik, pkg/config/static/static_config.go
    match:
      - 'ERR Command error error="command traefik error: unable to initialize certificates resolver \"le\" with no storage location for the certificates"'
    no_match: ['ERR Command error error="command traefik error: the storage is busy"']

  - kind: permission-words
    rank: Plain
    any: ["permissions * are too open"]
    unless: ["permissions on"]
    source: traefik/traefik, pkg/provider/acme/local_store_unix.go
    match:
      - "ERR unable to get ACME account: permissions 660 for /data/acme.json are too open, please use 600"
    no_match: ["ERR the rules are too open"]
