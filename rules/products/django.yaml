rules:
  - kind: bad-setting
    any: ["improperlyconfigured"]
    source: the source of Django 3.2
    match: ["django.core.exceptions.ImproperlyConfigured: The SECRET_KEY is unusable."]
    no_match: ["django.core.exceptions.SuspiciousOperation: odd"]

  - kind: schema
    any: ["inconsistentmigrationhistory", "nodenotfounderror", "conflicting migrations"]
    source: the source of Django 3.2
    match:
      - "CommandError: Conflicting migrations detected; multiple leaf nodes in the migration graph"
    no_match: ["No migrations to apply."]

markers:
  Harmless:
    ["invalid http_host header", "^unauthorized: /", "^service unavailable: /",
     "^internal server error: /", "^not found: /", "^bad request: /"]
