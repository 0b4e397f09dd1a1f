rules:
  - kind: config-step
    any: ["server.secretkey is missing"]
    source: argoproj/argo-cd, util/settings/settings.go
    match: ['level=fatal msg="server.secretkey is missing"']
    no_match: ['level=info msg="Initialized server signature"']
