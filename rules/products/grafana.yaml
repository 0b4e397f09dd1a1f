rules:
  - kind: bad-setting
    any: ["but are exclusive"]
    source: grafana/grafana, packaging/docker/run.sh
    match:
      - "ERROR: Both GF_DATABASE_PASSWORD and GF_DATABASE_PASSWORD__FILE are set (but are exclusive)"
    no_match: ["ERROR: the dashboards are exclusive to admins"]

markers:
  Summary: ["you may have issues with file permissions"]
