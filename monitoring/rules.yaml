# The alerts, as a Prometheus rules file. `make generate` copies them into prometheusrule.yaml
# and the chart. Each runbook_url is relative to the repository: put its address in front,
# and uncomment it.
#
# Two habits keep an alert steady:
# - max_over_time, aggregated without the replica's labels, bridges a change of leader.
# - A label set to "" is left out of the alert's identity, while annotations can still use it.
#   So a workload has one alert, which lasts when the cause changes.
groups:
  - name: crashlens-workloads
    rules:
      # The commonest cause for each workload and symptom; Unknown only where there is no other.
      - record: workload:crashlens_containers_restarting:top_cause
        expr: |
          topk by (namespace, workload_kind, workload, symptom) (1,
            max by (namespace, workload_kind, workload, symptom, container, reason) (
              max_over_time(crashlens_containers_restarting{ignored!="true", reason!="Unknown"}[5m])
              or on (namespace, workload_kind, workload, symptom)
              max_over_time(crashlens_containers_restarting{ignored!="true"}[5m])
            )
          )

      # The roots of the workloads that could raise an alert. An old eviction can't.
      - record: workload:crashlens_workload_caused_by:recent
        expr: |
          max by (namespace, workload_kind, workload, cause_kind, cause, reason) (
            max_over_time(crashlens_workload_caused_by[5m])
          )
          and on (namespace, workload_kind, workload) (
            max_over_time(crashlens_containers_restarting{ignored!="true"}[5m])
            or max_over_time(crashlens_pods_stuck_pending{ignored!="true"}[5m])
            or max_over_time(crashlens_pods_not_ready{ignored!="true"}[5m])
            or max_over_time(crashlens_pods_not_created{ignored!="true"}[5m])
            or max_over_time(crashlens_pods_stuck_terminating{ignored!="true"}[5m])
            or max_over_time(crashlens_jobs_failed{ignored!="true"}[5m])
          )

      # What has a warning, named as a cause is. A crash loop is pending for its first five minutes.
      - record: cause:crashlens_alerts:state
        expr: |
          group by (namespace, cause_kind, cause, alertstate) (
            label_replace(label_replace(
              ALERTS{alertname=~"Crashlens.+", severity!="info", workload!=""}
              or label_replace(workload:crashlens_containers_restarting:top_cause{symptom="CrashLoop"}, "alertstate", "pending", "", ""),
              "cause", "$1", "workload", "(.*)"), "cause_kind", "$1", "workload_kind", "(.*)")
            or label_replace(label_replace(ALERTS{alertname="CrashlensServiceUnreachable"},
              "cause", "$1", "service", "(.*)"), "cause_kind", "Service", "", "")
            or label_replace(label_replace(ALERTS{alertname="CrashlensStuckClaim"},
              "cause", "$1", "persistentvolumeclaim", "(.*)"), "cause_kind", "PersistentVolumeClaim", "", "")
            or ALERTS{alertname=~"CrashlensNodeIncident|CrashlensSharedCause"}
          )

      # The workloads whose every root alerts, or is about to. One that is still only about to after
      # 15 minutes holds nothing back.
      - record: workload:crashlens_held_back:by_root
        expr: |
          group by (namespace, workload_kind, workload) (workload:crashlens_workload_caused_by:recent)
          unless on (namespace, workload_kind, workload) (
            workload:crashlens_workload_caused_by:recent
            unless on (namespace, cause_kind, cause) cause:crashlens_alerts:state{alertstate="firing"}
            unless on (cause_kind, cause) cause:crashlens_alerts:state{namespace=""}
            unless (
              workload:crashlens_workload_caused_by:recent
              and on (namespace, cause_kind, cause) cause:crashlens_alerts:state
              unless workload:crashlens_workload_caused_by:recent offset 15m
            )
          )

      - alert: CrashlensNodeIncident
        expr: |
          topk by (cause_kind, cause) (1,
            count by (cause_kind, cause, reason) (
              workload:crashlens_workload_caused_by:recent{cause_kind=~"Node|Zone"}
            )
          )
        for: 10m
        labels: {severity: warning, reason: ""}
        annotations:
          reason: "{{ $labels.reason }}"
          summary: "{{ $labels.cause_kind }} {{ $labels.cause }} holds up {{ $value }} of the cluster's workloads: {{ $labels.reason }}"
          description: "For the workloads and advice: kubectl crashlens explain -A"
          # runbook_url: "docs/reasons.md#{{ $labels.reason | toLower }}"

      # For the roots that have no alert of their own. A workload that is alone with one keeps its own.
      - alert: CrashlensSharedCause
        expr: |
          topk by (namespace, cause_kind, cause) (1,
            count by (namespace, cause_kind, cause, reason) (
              workload:crashlens_workload_caused_by:recent{cause_kind=~"ConfigMap|Secret|ServiceAccount|ResourceQuota|PriorityClass|RuntimeClass|AdmissionWebhook|Image|Registry"}
              or workload:crashlens_workload_caused_by:recent{reason=~"ServiceNotFound|ServicePortMismatch|ScaledToZero|PvcNotFound"}
            ) > 1
          )
          unless on (namespace, cause_kind, cause)
          label_replace(label_replace(max_over_time(crashlens_service_unreachable{ignored!="true"}[5m]),
            "cause", "$1", "service", "(.*)"), "cause_kind", "Service", "", "")
        for: 10m
        labels: {severity: warning, reason: ""}
        annotations:
          reason: "{{ $labels.reason }}"
          summary: "{{ $labels.cause_kind }} {{ $labels.cause }} holds up {{ $value }} workloads in {{ $labels.namespace }}: {{ $labels.reason }}"
          description: "For the evidence and advice: kubectl crashlens explain -n {{ $labels.namespace }}"
          # runbook_url: "docs/reasons.md#{{ $labels.reason | toLower }}"

      # A container that stumbled at start-up keeps the symptom for restarts.recoverAfter.
      # So it takes a loop of five minutes and a fresh crash to fire, but only the loop to go on.
      - alert: CrashlensCrashLoop
        expr: |
          workload:crashlens_containers_restarting:top_cause{symptom="CrashLoop"}
          and on (namespace, workload_kind, workload)
          workload:crashlens_containers_restarting:top_cause{symptom="CrashLoop"} offset 5m
          unless on (namespace, workload_kind, workload) (
            time() - max by (namespace, workload_kind, workload) (
              max_over_time(crashlens_last_crash_timestamp_seconds{ignored!="true"}[5m])
            ) > 3 * 60
            unless on (namespace, workload_kind, workload)
            ALERTS{alertname="CrashlensCrashLoop", alertstate="firing"}
          )
          unless on (namespace, workload_kind, workload) workload:crashlens_held_back:by_root
        labels: {severity: warning, reason: "", container: "", symptom: ""}
        annotations:
          reason: "{{ $labels.reason }}"
          summary: "{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }} is in a crash loop: {{ $labels.reason }} in container {{ $labels.container }}"
          description: "For the evidence and advice: kubectl crashlens explain -n {{ $labels.namespace }}"
          # runbook_url: "docs/reasons.md#{{ $labels.reason | toLower }}"

      - alert: CrashlensFrequentRestarts
        expr: |
          workload:crashlens_containers_restarting:top_cause{symptom="Restarting"}
          unless on (namespace, workload_kind, workload)
          workload:crashlens_containers_restarting:top_cause{symptom="CrashLoop"}
          unless on (namespace, workload_kind, workload) workload:crashlens_held_back:by_root
        for: 5m
        labels: {severity: info, reason: "", container: "", symptom: ""}
        annotations:
          reason: "{{ $labels.reason }}"
          summary: "{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }} restarts often: {{ $labels.reason }} in container {{ $labels.container }}"
          description: "For the evidence and advice: kubectl crashlens explain -n {{ $labels.namespace }}"
          # runbook_url: "docs/reasons.md#{{ $labels.reason | toLower }}"

      # On the timestamp, because increase() can't see a counter's first step. It looks back the
      # whole hour, because a new leader doesn't know of a kill that the pod has recovered from.
      - alert: CrashlensOOMKilled
        expr: |
          topk by (namespace, workload_kind, workload) (1,
            max by (namespace, workload_kind, workload, container) (
              max_over_time(crashlens_last_crash_timestamp_seconds{ignored!="true", reason="OOMKilled"}[1h])
            )
          ) > time() - 60 * 60
        labels: {severity: warning, container: ""}
        annotations:
          reason: OOMKilled
          summary: "{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }} ran out of memory: OOMKilled in container {{ $labels.container }}"
          description: "Last at {{ $value | humanizeTimestamp }}. For the limit and advice: kubectl crashlens explain -n {{ $labels.namespace }}"
          # runbook_url: "docs/reasons.md#oomkilled"

      - alert: CrashlensStuckPending
        expr: |
          topk by (namespace, workload_kind, workload) (1,
            max by (namespace, workload_kind, workload, reason) (
              max_over_time(crashlens_pods_stuck_pending{ignored!="true"}[5m])
            )
          )
          unless on (namespace, workload_kind, workload) workload:crashlens_held_back:by_root
        for: 10m
        labels: {severity: warning, reason: ""}
        annotations:
          reason: "{{ $labels.reason }}"
          summary: "{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }} has {{ $value }} stuck Pending: {{ $labels.reason }}"
          description: "For the evidence and advice: kubectl crashlens explain -n {{ $labels.namespace }}"
          # runbook_url: "docs/reasons.md#{{ $labels.reason | toLower }}"

      - alert: CrashlensStuckClaim
        expr: |
          topk by (namespace, persistentvolumeclaim) (1,
            max by (namespace, persistentvolumeclaim, reason) (
              max_over_time(crashlens_pvc_stuck{ignored!="true"}[5m])
            )
          )
        for: 10m
        labels: {severity: warning, reason: ""}
        annotations:
          reason: "{{ $labels.reason }}"
          summary: "Claim {{ $labels.namespace }}/{{ $labels.persistentvolumeclaim }} is stuck: {{ $labels.reason }}"
          description: "For its Events: kubectl describe pvc -n {{ $labels.namespace }} {{ $labels.persistentvolumeclaim }}"
          # runbook_url: "docs/reasons.md#{{ $labels.reason | toLower }}"

      - alert: CrashlensNotReady
        expr: |
          topk by (namespace, workload_kind, workload) (1,
            max by (namespace, workload_kind, workload, reason) (
              max_over_time(crashlens_pods_not_ready{ignored!="true"}[5m])
            )
          )
          unless on (namespace, workload_kind, workload) workload:crashlens_held_back:by_root
        for: 10m
        labels: {severity: warning, reason: ""}
        annotations:
          reason: "{{ $labels.reason }}"
          summary: "{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }} has {{ $value }} not Ready: {{ $labels.reason }}"
          description: "For the evidence and advice: kubectl crashlens explain -n {{ $labels.namespace }}"
          # runbook_url: "docs/reasons.md#{{ $labels.reason | toLower }}"

      - alert: CrashlensPodsNotCreated
        expr: |
          topk by (namespace, workload_kind, workload) (1,
            max by (namespace, workload_kind, workload, reason) (
              max_over_time(crashlens_pods_not_created{ignored!="true"}[5m])
            )
          )
          unless on (namespace, workload_kind, workload) workload:crashlens_held_back:by_root
        for: 10m
        labels: {severity: warning, reason: ""}
        annotations:
          reason: "{{ $labels.reason }}"
          summary: "{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }} lacks {{ $value }} of its pods: {{ $labels.reason }}"
          description: "For the evidence and advice: kubectl crashlens explain -n {{ $labels.namespace }}"
          # runbook_url: "docs/reasons.md#{{ $labels.reason | toLower }}"

      - alert: CrashlensJobFailed
        expr: |
          topk by (namespace, workload_kind, workload) (1,
            max by (namespace, workload_kind, workload, reason) (
              max_over_time(crashlens_jobs_failed{ignored!="true"}[5m])
            )
          )
          unless on (namespace, workload_kind, workload) workload:crashlens_held_back:by_root
        for: 10m
        labels: {severity: warning, reason: ""}
        annotations:
          reason: "{{ $labels.reason }}"
          summary: "{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }} has failed: {{ $labels.reason }}"
          description: "For the evidence and advice: kubectl crashlens explain -n {{ $labels.namespace }}"
          # runbook_url: "docs/reasons.md#{{ $labels.reason | toLower }}"

      - alert: CrashlensStuckTerminating
        expr: |
          topk by (namespace, workload_kind, workload) (1,
            max by (namespace, workload_kind, workload, reason) (
              max_over_time(crashlens_pods_stuck_terminating{ignored!="true"}[5m])
            )
          )
          unless on (namespace, workload_kind, workload) workload:crashlens_held_back:by_root
        for: 10m
        labels: {severity: info, reason: ""}
        annotations:
          reason: "{{ $labels.reason }}"
          summary: "{{ $labels.workload_kind }} {{ $labels.namespace }}/{{ $labels.workload }} has {{ $value }} stuck Terminating: {{ $labels.reason }}"
          description: "For the evidence and advice: kubectl crashlens explain -n {{ $labels.namespace }}"
          # runbook_url: "docs/reasons.md#{{ $labels.reason | toLower }}"

      - alert: CrashlensServiceUnreachable
        expr: |
          topk by (namespace, service) (1,
            max by (namespace, service, reason) (
              max_over_time(crashlens_service_unreachable{ignored!="true"}[5m])
            )
          )
        for: 10m
        labels: {severity: warning, reason: ""}
        annotations:
          reason: "{{ $labels.reason }}"
          summary: "Service {{ $labels.namespace }}/{{ $labels.service }} leads to no working pod: {{ $labels.reason }}"
          description: "For the evidence and advice: kubectl crashlens explain -n {{ $labels.namespace }}"
          # runbook_url: "docs/reasons.md#{{ $labels.reason | toLower }}"

  - name: crashlens-operator
    rules:
      - alert: CrashlensDown
        expr: absent(crashlens_leader == 1)
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: No crashlens replica is leading, or Prometheus can't scrape it
          description: Crashing and stuck pods raise no crashlens alert meanwhile.
          # runbook_url: "docs/metrics.md#crashlensdown"

      # A watch counts as working while any replica has it. An install with only namespaced Roles
      # does without the resources outside namespaces by design.
      - alert: CrashlensBlind
        expr: |
          topk by (job) (1,
            max by (job, resource) (
              crashlens_watch_synced{resource!~"nodes|persistentvolumes|storageclasses.storage.k8s.io"}
            ) == 0
          )
        for: 5m
        labels: {severity: warning, resource: ""}
        annotations:
          summary: "crashlens can't watch {{ $labels.resource }}"
          description: Its findings are stale or incomplete. Its log says what is missing.
          # runbook_url: "docs/metrics.md#crashlensblind"

      - alert: CrashlensCannotReadLogs
        expr: |
          sum by (job) (increase(crashlens_log_reads_total{result=~"forbidden|error"}[15m])) > 0
          unless on (job)
          sum by (job) (increase(crashlens_log_reads_total{result="ok"}[15m])) > 0
        for: 20m
        labels: {severity: warning}
        annotations:
          summary: crashlens can't read the logs of crashed containers
          description: Causes that only a log shows are reported as Unknown.
          # runbook_url: "docs/metrics.md#crashlenscannotreadlogs"

      # A failed write is retried at least every two minutes. One that the confinement refuses is
      # not retried, and shows in the gauge instead.
      - alert: CrashlensCannotWrite
        expr: |
          sum by (job, operation) (increase(crashlens_errors_total{operation!="panic"}[5m])) > 0
          or
          label_replace(max by (job) (crashlens_annotations_refused) > 0, "operation", "pods", "", "")
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "crashlens can't write {{ $labels.operation }}"
          description: Some of its findings are missing or stale there. Its log says why.
          # runbook_url: "docs/metrics.md#crashlenscannotwrite"

      # A failed message is retried at least every two minutes, unless the receiver asks for longer.
      - alert: CrashlensCannotNotify
        expr: |
          (
            sum by (job, receiver) (increase(crashlens_notifications_total{result="failed"}[5m])) > 0
            unless
            sum by (job, receiver) (increase(crashlens_notifications_total{result="sent"}[5m])) > 0
          )
          or
          sum by (job, receiver) (increase(crashlens_notifications_total{result="dropped"}[30m])) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "crashlens can't notify {{ $labels.receiver }}"
          description: Its team doesn't hear of incidents. The operator's log says why.
          # runbook_url: "docs/metrics.md#crashlenscannotnotify"

      - alert: CrashlensReceiversFileRefused
        expr: max by (job) (crashlens_receivers_file_refused) > 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: crashlens refuses its receivers file
          description: The last good one stays in force until a restart. The operator's log names the line.
          # runbook_url: "docs/metrics.md#crashlensreceiversfilerefused"
