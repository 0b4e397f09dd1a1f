{{- $name := include "crashlens.name" . }}
{{- $policy := .Values.defaultPolicy }}
{{- $annotations := deepCopy (.Values.podAnnotations | default dict) }}
{{- if $policy.enabled }}
{{- /* The operator reads the policy once, so a change must restart it. */}}
{{- $_ := set $annotations "checksum/default-policy" (toJson $policy.spec | sha256sum) }}
{{- end -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "crashlens.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "crashlens.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "crashlens.labels" . | nindent 8 }}
        {{- with .Values.podLabels }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with $annotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ include "crashlens.serviceAccount" . }}
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      {{- range $key, $value := pick .Values "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" "topologySpreadConstraints" }}
      {{- if $value }}
      {{- toYaml (dict $key $value) | nindent 6 }}
      {{- end }}
      {{- end }}
      {{- if not .Values.topologySpreadConstraints }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "crashlens.selector" . | nindent 14 }}
      {{- end }}
      securityContext:
        {{- toYaml .Values.podSecurityContext | nindent 8 }}
      containers:
        - name: crashlens
          {{- with .Values.image }}
          {{- if .digest }}
          image: {{ .repository }}@{{ .digest }}
          {{- else }}
          image: {{ .repository }}:{{ .tag | default $.Chart.AppVersion }}
          {{- end }}
          imagePullPolicy: {{ .pullPolicy }}
          {{- end }}
          args:
            - run
            - --leader-elect
            - --receivers=/etc/crashlens-receivers/receivers.yaml
            {{- if ne $name "crashlens" }}
            - --lease-name={{ $name }}
            {{- end }}
            {{- with .Values.namespaces }}
            - --namespaces={{ join "," . }}
            {{- end }}
            {{- with .Values.excludeNamespaces }}
            - --exclude-namespaces={{ join "," . }}
            {{- end }}
            {{- if $policy.enabled }}
            - --default-policy=/etc/crashlens/policy.yaml
            {{- end }}
            {{- if ne .Values.maxEvidence "Everywhere" }}
            - --max-evidence={{ .Values.maxEvidence }}
            {{- end }}
            {{- if ne .Values.logFormat "text" }}
            - --log-format={{ .Values.logFormat }}
            {{- end }}
            {{- range .Values.extraArgs }}
            - {{ quote . }}
            {{- end }}
          {{- with .Values.extraEnv }}
          env:
            {{- toYaml . | nindent 12 }}
          {{- end }}
          ports:
            - name: metrics
              containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
            initialDelaySeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            {{- toYaml .Values.resources | nindent 12 }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            {{- if $policy.enabled }}
            - name: default-policy
              mountPath: /etc/crashlens
              readOnly: true
            {{- end }}
            - name: receivers
              mountPath: /etc/crashlens-receivers
              readOnly: true
      volumes:
        {{- if $policy.enabled }}
        - name: default-policy
          configMap:
            name: {{ $name }}
        {{- end }}
        - name: receivers
          secret:
            secretName: {{ .Values.receiversSecret | default (print $name "-receivers") | quote }}
            optional: true
