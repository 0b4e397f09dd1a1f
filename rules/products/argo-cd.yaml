scope:
  images: ["^argocd$"]
  banners: ["argocd * is starting"]
  markers:
    Harmless:
      ["failed to cache app resources", "failed to cache resources tree",
       "failed to save cluster info", "failed to save clusters info"]

rules:
  - kind: config-step
    any: ["server.secretkey is missing"]
    source: argoproj/argo-cd, util/settings/settings.go
    match: ['level=fatal msg="server.secretkey is missing"']
    no_match: ['level=info msg="Initialized server signature"']

  - kind: config-words
    rank: Plain
    any: ["invalid plugin configuration file"]
    source: argoproj/argo-cd, cmpserver/plugin/config.go
    match:
      - 'level=fatal msg="invalid plugin configuration file. kind should be ConfigManagementPlugin, found Secret"'
    no_match: ['level=fatal msg="plugin configuration file loaded"']

  # The API server is slow, down or forbids the list, and only earlier lines say which.
  - kind: no-cause
    rank: Vague
    any: ["settings cache to sync", "project cache to sync"]
    with: ["timed out"]
    source: argoproj/argo-cd, util/settings/settings.go and server/server.go
    match:
      - 'level=fatal msg="error retrieving config map: timed out waiting for settings cache to sync"'
    no_match: ['level=fatal msg="settings cache to sync: connection refused"']

  - kind: config-step
    any:
      ["url must include http or https protocol",
       "failed to get app controller deployment replica count"]
    source: argoproj/argo-cd, util/settings/settings.go and controller/sharding/sharding.go
    match:
      - 'level=fatal msg="(dynamic cluster distribution) failed to get app controller deployment replica count"'
    no_match: ['level=fatal msg="failed to get app"']
