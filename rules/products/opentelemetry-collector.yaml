rules:
  - kind: config-step
    any: ["failed to build pipelines"]
    source: open-telemetry/opentelemetry-collector, its service package
    match: ['Error: failed to build pipelines: failed to create "filter" processor']
    no_match: ["Error: failed to build pipelines: open /etc/ca.pem: no such file or directory"]

markers:
  Signalled: ["received signal from os"]
