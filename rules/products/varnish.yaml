rules:
  - kind: config-step
    any: ["vcl compilation failed"]
    source: tests/corpus/logs/varnish
    match: ["VCL compilation failed"]
    no_match: ["Debug: VCL compiled."]

  - kind: no-module
    any: ["could not find vmod"]
    source: tests/corpus/logs/varnish
    match: ["Could not find VMOD geoip"]
    no_match: ["Could not find the backend"]

markers:
  Fatal: ["vcl compilation failed"]
  Summary: ["vcl compilation failed"]
