{{- $settings := .Values.monitoring.prometheusRule }}
{{- if $settings.enabled }}
{{- $rules := .Files.Get "files/rules.yaml" }}
{{- with $settings.docsUrl }}
{{- $rules = replace "# runbook_url: \"docs/" (print "runbook_url: \"" (trimSuffix "/" .) "/") $rules }}
{{- end }}
{{- $spec := fromYaml $rules }}
{{- range $group := $spec.groups }}
{{- $kept := list }}
{{- range $group.rules }}
{{- if not (has .alert $settings.disabledAlerts) }}
{{- $kept = append $kept . }}
{{- end }}
{{- end }}
{{- $_ := set $group "rules" $kept }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  {{- include "crashlens.metadata" . | nindent 2 }}
    {{- with $settings.labels }}
    {{- toYaml . | nindent 4 }}
    {{- end }}
spec:
  {{- toYaml $spec | nindent 2 }}
{{- end }}
