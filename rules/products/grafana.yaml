rules:
  - kind: bad-setting
    any: ["but are exclusive"]
    source: grafana/grafana, packaging/docker/run.sh
    match:
      - "ERROR: Both GF_DATABASE_PASSWORD and GF_DATABASE_PASSWORD__FILE are set (but are exclusive)"
    no_match: ["ERROR: the dashboards are exclusive to admins"]

  - kind: exec-format
    any: ["is not compatible with your system architecture"]
    source: grafana/grafana, pkg/plugins/repo/errors.go
    match: ["Error: image-renderer is not compatible with your system architecture: linux-arm64"]
    no_match: ["Error: the panel is not compatible with your dashboard"]

markers:
  Signalled: ["system signal: terminated", "system signal: interrupt"]
  Summary: ["you may have issues with file permissions"]
