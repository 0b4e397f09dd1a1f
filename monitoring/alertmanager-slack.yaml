# An Alertmanager configuration that posts one Slack message for each failing workload.
# Merge the inner route and the receiver into your own.
route:
  receiver: default
  routes:
    - receiver: crashlens-slack
      matchers: ['alertname =~ "Crashlens.+"']
      # An OOM kill and the crash loop that it causes share a message, as do a namespace's claims.
      group_by: [namespace, workload_kind, workload, cause]

receivers:
  - name: default
  - name: crashlens-slack
    slack_configs:
      # The file holds the address of an incoming webhook.
      - api_url_file: /etc/alertmanager/secrets/slack-webhook
        channel: "#on-call"
        send_resolved: true
        title: >-
          {{ if eq .Status "resolved" }}Resolved: {{ end -}}
          {{ .GroupLabels.namespace }}{{ with .GroupLabels.workload }}/{{ . }}{{ end -}}
          {{ if not .GroupLabels.namespace }}crashlens{{ end }}
        text: |-
          {{ range .Alerts -}}
          {{ if eq .Status "resolved" -}}
          ~{{ .Annotations.summary }}~
          {{ else -}}
          *{{ .Annotations.summary }}*{{ with .Annotations.runbook_url }} (<{{ . }}|what to do>){{ end }}
          {{ .Annotations.description }}
          {{ end -}}
          {{ end }}
