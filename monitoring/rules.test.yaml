# promtool test rules monitoring/rules.test.yaml
# One sample a minute. The instances a and b are the two replicas.
rule_files: [rules.yaml]
evaluation_interval: 1m
group_eval_order: [crashlens-workloads, crashlens-operator]

tests:
  - name: a crash loop fires once, and lasts through a change of leader and of cause
    interval: 1m
    input_series:
      - series: crashlens_containers_restarting{instance="a", namespace="shop", workload_kind="Deployment", workload="api", container="app", symptom="CrashLoop", reason="DiskFull"}
        values: 3x9 stale
      - series: crashlens_containers_restarting{instance="a", namespace="shop", workload_kind="Deployment", workload="api", container="proxy", symptom="CrashLoop", reason="Unknown"}
        values: 9x9 stale
      - series: crashlens_containers_restarting{instance="a", namespace="shop", workload_kind="Deployment", workload="api", container="cache", symptom="Restarting", reason="DataRace"}
        values: 1x9 stale
      - series: crashlens_last_crash_timestamp_seconds{instance="a", namespace="shop", workload_kind="Deployment", workload="api", container="app", reason="DiskFull"}
        values: 0 60 120 120 240x5 stale
      - series: crashlens_containers_restarting{instance="b", namespace="shop", workload_kind="Deployment", workload="api", container="app", symptom="CrashLoop", reason="BadState"}
        values: _x13 3x16 stale
      - series: crashlens_last_crash_timestamp_seconds{instance="b", namespace="shop", workload_kind="Deployment", workload="api", container="app", reason="BadState"}
        values: _x13 600x30
    alert_rule_test:
      - {alertname: CrashlensCrashLoop, eval_time: 4m}
      - alertname: CrashlensCrashLoop
        eval_time: 5m
        exp_alerts:
          - exp_labels: &api {severity: warning, namespace: shop, workload_kind: Deployment, workload: api}
            exp_annotations:
              reason: DiskFull
              summary: "Deployment shop/api is in a crash loop: DiskFull in container app"
              description: &explain "For the evidence and advice: kubectl crashlens explain -n shop"
      - alertname: CrashlensCrashLoop
        eval_time: 25m
        exp_alerts:
          - exp_labels: *api
            exp_annotations:
              reason: BadState
              summary: "Deployment shop/api is in a crash loop: BadState in container app"
              description: *explain
      - {alertname: CrashlensCrashLoop, eval_time: 35m}
    promql_expr_test:
      # The only alert about the workload, firing at each of the 25 evaluations.
      - expr: count_over_time(ALERTS{workload="api"}[24m30s])
        eval_time: 29m
        exp_samples:
          - labels: '{alertname="CrashlensCrashLoop", alertstate="firing", severity="warning", namespace="shop", workload_kind="Deployment", workload="api"}'
            value: 25

  - name: a stumble at start-up is no crash loop, but a slow loop fires at its next crash
    interval: 1m
    input_series:
      - series: crashlens_containers_restarting{namespace="shop", workload_kind="Deployment", workload="stumbled", container="app", symptom="CrashLoop", reason="ConnectionFailed"}
        values: 1x11 stale
      - series: crashlens_last_crash_timestamp_seconds{namespace="shop", workload_kind="Deployment", workload="stumbled", container="app", reason="ConnectionFailed"}
        values: 0 50x30
      - series: crashlens_containers_restarting{namespace="shop", workload_kind="Deployment", workload="slow", container="app", symptom="CrashLoop", reason="Unknown"}
        values: 1x30
      - series: crashlens_last_crash_timestamp_seconds{namespace="shop", workload_kind="Deployment", workload="slow", container="app", reason="Unknown"}
        values: 0x8 540x8 1080x8
    promql_expr_test:
      - expr: sum by (workload) (count_over_time(ALERTS{namespace="shop"}[1h]))
        eval_time: 20m
        exp_samples: [{labels: '{workload="slow"}', value: 12}]

  - name: frequent restarts
    interval: 1m
    input_series:
      - series: crashlens_containers_restarting{instance="a", namespace="shop", workload_kind="Deployment", workload="api", container="app", symptom="Restarting", reason="DataRace"}
        values: 1x1 stale
      - series: crashlens_containers_restarting{instance="b", namespace="shop", workload_kind="Deployment", workload="api", container="app", symptom="Restarting", reason="DataRace"}
        values: _x4 1x10
    alert_rule_test:
      - alertname: CrashlensFrequentRestarts
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_kind: Deployment, workload: api}
            exp_annotations:
              reason: DataRace
              summary: "Deployment shop/api restarts often: DataRace in container app"
              description: *explain
      - {alertname: CrashlensCrashLoop, eval_time: 10m}

  - name: the first OOM kill fires at once, and for an hour although the next leader never saw it
    interval: 1m
    input_series:
      - series: crashlens_last_crash_timestamp_seconds{instance="a", namespace="shop", workload_kind="Deployment", workload="api", container="app", reason="OOMKilled"}
        values: _x10 590x5 stale
      - series: crashlens_last_crash_timestamp_seconds{instance="a", namespace="shop", workload_kind="Deployment", workload="api", container="proxy", reason="OOMKilled"}
        values: _x10 570x5 stale
      - series: crashlens_last_crash_timestamp_seconds{instance="a", namespace="shop", workload_kind="Deployment", workload="web", container="app", reason="DiskFull"}
        values: _x10 590x5 stale
    alert_rule_test:
      - {alertname: CrashlensOOMKilled, eval_time: 9m}
      - alertname: CrashlensOOMKilled
        eval_time: 10m
        exp_alerts: &killed
          - exp_labels: *api
            exp_annotations:
              reason: OOMKilled
              summary: "Deployment shop/api ran out of memory: OOMKilled in container app"
              description: "Last at 1970-01-01 00:09:50 +0000 UTC. For the limit and advice: kubectl crashlens explain -n shop"
      - {alertname: CrashlensOOMKilled, eval_time: 69m, exp_alerts: *killed}
      - {alertname: CrashlensOOMKilled, eval_time: 70m}

  - name: the clocks of stuck pods and claims run on through a change of leader and of cause
    interval: 1m
    input_series:
      - series: crashlens_pods_stuck_pending{instance="a", namespace="shop", workload_kind="Deployment", workload="api", reason="PvcUnbound"}
        values: 2x4 stale
      - series: crashlens_pods_stuck_pending{instance="b", namespace="shop", workload_kind="Deployment", workload="api", reason="ProvisioningFailed"}
        values: _x7 54x12 stale
      - series: crashlens_pods_stuck_pending{instance="b", namespace="shop", workload_kind="Deployment", workload="api", reason="ImageNotFound"}
        values: _x7 1x12 stale
      - series: crashlens_pvc_stuck{instance="a", namespace="shop", persistentvolumeclaim="data", reason="PvcUnbound"}
        values: 1x4 stale
      - series: crashlens_pvc_stuck{instance="b", namespace="shop", persistentvolumeclaim="data", reason="ProvisioningFailed"}
        values: _x7 1x12 stale
    alert_rule_test:
      - {alertname: CrashlensStuckPending, eval_time: 9m}
      - alertname: CrashlensStuckPending
        eval_time: 10m
        exp_alerts:
          - exp_labels: *api
            exp_annotations:
              reason: ProvisioningFailed
              summary: "Deployment shop/api has 54 stuck Pending: ProvisioningFailed"
              description: *explain
      - alertname: CrashlensStuckClaim
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, persistentvolumeclaim: data}
            exp_annotations:
              reason: ProvisioningFailed
              summary: "Claim shop/data is stuck: ProvisioningFailed"
              description: "For its Events: kubectl describe pvc -n shop data"
      - {alertname: CrashlensStuckPending, eval_time: 25m}
      - {alertname: CrashlensStuckClaim, eval_time: 25m}

  - name: nothing fires for what is ignored, waits by design or passes quickly
    interval: 1m
    input_series:
      - series: crashlens_leader{job="crashlens", instance="a"}
        values: 1x9 0x20
      - series: crashlens_leader{job="crashlens", instance="b"}
        values: 0x11 1x18
      - series: crashlens_watch_synced{job="crashlens", instance="a", resource="nodes"}
        values: 0x30
      - series: crashlens_watch_synced{job="crashlens", instance="a", resource="pods"}
        values: 1x9 0x20
      - series: crashlens_watch_synced{job="crashlens", instance="b", resource="pods"}
        values: 1x30
      - series: crashlens_log_reads_total{job="crashlens", instance="b", result="error"}
        values: 0+1x30
      - series: crashlens_log_reads_total{job="crashlens", instance="b", result="ok"}
        values: 0+1x30
      - series: crashlens_pods_waiting{namespace="shop", workload_kind="Job", workload="gated", reason="SchedulingGated"}
        values: 1x30
      - series: crashlens_pods_stuck_pending{namespace="shop", workload_kind="Job", workload="brief", reason="InsufficientResources"}
        values: 1x3 stale
      - series: crashlens_pods_stuck_pending{ignored="true", namespace="shop", workload_kind="Job", workload="a", reason="ImageNotFound"}
        values: 1x30
      - series: crashlens_containers_restarting{ignored="true", namespace="shop", workload_kind="Job", workload="b", container="app", symptom="CrashLoop", reason="OOMKilled"}
        values: 1x30
      - series: crashlens_last_crash_timestamp_seconds{ignored="true", namespace="shop", workload_kind="Job", workload="b", container="app", reason="OOMKilled"}
        values: 0+60x30
      - series: crashlens_containers_restarting{ignored="true", namespace="shop", workload_kind="Job", workload="c", container="app", symptom="Restarting", reason="Unknown"}
        values: 1x30
      - series: crashlens_pvc_stuck{ignored="true", namespace="shop", persistentvolumeclaim="data", reason="PvcUnbound"}
        values: 1x30
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertstate="firing"}[1h])
        eval_time: 30m
        exp_samples: []

  - name: the operator stops leading, and then is gone
    interval: 1m
    input_series:
      - series: crashlens_leader{job="crashlens", instance="a"}
        values: 1x4 0x9 stale
    alert_rule_test:
      - {alertname: CrashlensDown, eval_time: 9m}
      - alertname: CrashlensDown
        eval_time: 10m
        exp_alerts: &down
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: No crashlens replica is leading, or Prometheus can't scrape it
              description: Crashing and stuck pods raise no crashlens alert meanwhile.
      - {alertname: CrashlensDown, eval_time: 17m, exp_alerts: *down}

  - name: the operator has lost permissions
    interval: 1m
    input_series:
      - series: crashlens_watch_synced{job="crashlens", instance="a", resource="pods"}
        values: 1x4 0x20
      - series: crashlens_watch_synced{job="crashlens", instance="b", resource="pods"}
        values: 1x4 0x20
      - series: crashlens_log_reads_total{job="crashlens", instance="a", result="forbidden"}
        values: 0+1x30
    alert_rule_test:
      - {alertname: CrashlensBlind, eval_time: 9m}
      - alertname: CrashlensBlind
        eval_time: 10m
        exp_alerts:
          - exp_labels: {severity: warning, job: crashlens}
            exp_annotations:
              summary: crashlens can't watch pods
              description: Its findings are stale or incomplete. Its log says what is missing.
      - alertname: CrashlensCannotReadLogs
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: warning, job: crashlens}
            exp_annotations:
              summary: crashlens can't read the logs of crashed containers
              description: Causes that only a log shows are reported as Unknown.

  - name: writes keep failing, or the confinement refuses them
    interval: 1m
    input_series:
      - series: crashlens_errors_total{job="crashlens", instance="a", operation="crashreports.crashlens.dev"}
        values: 0+0.5x20 10x20
      - series: crashlens_annotations_refused{job="crashlens", instance="a"}
        values: 0 2x24 0x15
      - series: crashlens_annotations_refused{job="crashlens", instance="b"}
        values: 0x40
    alert_rule_test:
      - {alertname: CrashlensCannotWrite, eval_time: 15m}
      - alertname: CrashlensCannotWrite
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, job: crashlens, operation: crashreports.crashlens.dev}
            exp_annotations:
              summary: crashlens can't write crashreports.crashlens.dev
              description: Some of its findings are missing or stale there. Its log says why.
          - exp_labels: {severity: warning, job: crashlens, operation: pods}
            exp_annotations:
              summary: crashlens can't write pods
              description: Some of its findings are missing or stale there. Its log says why.
      - {alertname: CrashlensCannotWrite, eval_time: 27m}

  - name: writes that fail for a few minutes raise nothing
    interval: 1m
    input_series:
      - series: crashlens_errors_total{job="crashlens", instance="a", operation="pods"}
        values: 0+30x5 150x10 151x20
      - series: crashlens_annotations_refused{job="crashlens", instance="a"}
        values: 0x24 1x9 0x5
    promql_expr_test:
      - expr: count_over_time(ALERTS{alertname="CrashlensCannotWrite", alertstate="firing"}[1h])
        eval_time: 40m
        exp_samples: []

  - name: the other ways to fail fire once they last, through a change of leader, unless ignored
    interval: 1m
    input_series:
      - series: crashlens_pods_not_ready{instance="a", namespace="shop", workload_kind="Deployment", workload="api", reason="AuthFailed"}
        values: 2x5 stale
      - series: crashlens_pods_not_ready{instance="b", namespace="shop", workload_kind="Deployment", workload="api", reason="AuthFailed"}
        values: _x8 2x10 stale
      - series: crashlens_pods_not_ready{instance="a", namespace="brief", workload_kind="Deployment", workload="api", reason="AuthFailed"}
        values: 1x2 stale
      - series: crashlens_pods_not_ready{instance="a", namespace="muted", workload_kind="Deployment", workload="api", reason="AuthFailed", ignored="true"}
        values: 1x30
      - series: crashlens_pods_not_created{instance="a", namespace="shop", workload_kind="Deployment", workload="api", reason="PodCreationRejected"}
        values: 2x5 stale
      - series: crashlens_pods_not_created{instance="b", namespace="shop", workload_kind="Deployment", workload="api", reason="PodCreationRejected"}
        values: _x8 2x10 stale
      - series: crashlens_pods_not_created{instance="a", namespace="brief", workload_kind="Deployment", workload="api", reason="PodCreationRejected"}
        values: 1x2 stale
      - series: crashlens_pods_not_created{instance="a", namespace="muted", workload_kind="Deployment", workload="api", reason="PodCreationRejected", ignored="true"}
        values: 1x30
      - series: crashlens_jobs_failed{instance="a", namespace="shop", workload_kind="Deployment", workload="api", reason="DeadlineExceeded"}
        values: 2x5 stale
      - series: crashlens_jobs_failed{instance="b", namespace="shop", workload_kind="Deployment", workload="api", reason="DeadlineExceeded"}
        values: _x8 2x10 stale
      - series: crashlens_jobs_failed{instance="a", namespace="brief", workload_kind="Deployment", workload="api", reason="DeadlineExceeded"}
        values: 1x2 stale
      - series: crashlens_jobs_failed{instance="a", namespace="muted", workload_kind="Deployment", workload="api", reason="DeadlineExceeded", ignored="true"}
        values: 1x30
      - series: crashlens_pods_stuck_terminating{instance="a", namespace="shop", workload_kind="Deployment", workload="api", reason="FinalizerPending"}
        values: 2x5 stale
      - series: crashlens_pods_stuck_terminating{instance="b", namespace="shop", workload_kind="Deployment", workload="api", reason="FinalizerPending"}
        values: _x8 2x10 stale
      - series: crashlens_pods_stuck_terminating{instance="a", namespace="brief", workload_kind="Deployment", workload="api", reason="FinalizerPending"}
        values: 1x2 stale
      - series: crashlens_pods_stuck_terminating{instance="a", namespace="muted", workload_kind="Deployment", workload="api", reason="FinalizerPending", ignored="true"}
        values: 1x30
      - series: crashlens_service_unreachable{instance="a", namespace="shop", service="api", reason="ServiceSelectorMismatch"}
        values: 2x5 stale
      - series: crashlens_service_unreachable{instance="b", namespace="shop", service="api", reason="ServiceSelectorMismatch"}
        values: _x8 2x10 stale
      - series: crashlens_service_unreachable{instance="a", namespace="brief", service="api", reason="ServiceSelectorMismatch"}
        values: 1x2 stale
      - series: crashlens_service_unreachable{instance="a", namespace="muted", service="api", reason="ServiceSelectorMismatch", ignored="true"}
        values: 1x30
    alert_rule_test:
      - {alertname: CrashlensNotReady, eval_time: 9m}
      - alertname: CrashlensNotReady
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_kind: Deployment, workload: api}
            exp_annotations:
              reason: AuthFailed
              summary: "Deployment shop/api has 2 not Ready: AuthFailed"
              description: *explain
      - {alertname: CrashlensNotReady, eval_time: 25m}
      - {alertname: CrashlensPodsNotCreated, eval_time: 9m}
      - alertname: CrashlensPodsNotCreated
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_kind: Deployment, workload: api}
            exp_annotations:
              reason: PodCreationRejected
              summary: "Deployment shop/api lacks 2 of its pods: PodCreationRejected"
              description: *explain
      - {alertname: CrashlensPodsNotCreated, eval_time: 25m}
      - {alertname: CrashlensJobFailed, eval_time: 9m}
      - alertname: CrashlensJobFailed
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, workload_kind: Deployment, workload: api}
            exp_annotations:
              reason: DeadlineExceeded
              summary: "Deployment shop/api has failed: DeadlineExceeded"
              description: *explain
      - {alertname: CrashlensJobFailed, eval_time: 25m}
      - {alertname: CrashlensStuckTerminating, eval_time: 9m}
      - alertname: CrashlensStuckTerminating
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: info, namespace: shop, workload_kind: Deployment, workload: api}
            exp_annotations:
              reason: FinalizerPending
              summary: "Deployment shop/api has 2 stuck Terminating: FinalizerPending"
              description: *explain
      - {alertname: CrashlensStuckTerminating, eval_time: 25m}
      - {alertname: CrashlensServiceUnreachable, eval_time: 9m}
      - alertname: CrashlensServiceUnreachable
        eval_time: 11m
        exp_alerts:
          - exp_labels: {severity: warning, namespace: shop, service: api}
            exp_annotations:
              reason: ServiceSelectorMismatch
              summary: "Service shop/api leads to no working pod: ServiceSelectorMismatch"
              description: *explain
      - {alertname: CrashlensServiceUnreachable, eval_time: 25m}

  - name: a root holds back its dependants, even those that loop first, until they outlast it
    interval: 1m
    input_series:
      - series: crashlens_containers_restarting{namespace="shop", workload_kind="StatefulSet", workload="db", container="app", symptom="CrashLoop", reason="DiskFull"}
        values: _x2 1x18 stale
      - series: crashlens_last_crash_timestamp_seconds{namespace="shop", workload_kind="StatefulSet", workload="db", container="app", reason="DiskFull"}
        values: _x2 120+60x18
      - series: crashlens_containers_restarting{namespace="shop", workload_kind="Deployment", workload="orders", container="app", symptom="CrashLoop", reason="ConnectionFailed"}
        values: 1x60
      - series: crashlens_last_crash_timestamp_seconds{namespace="shop", workload_kind="Deployment", workload="orders", container="app", reason="ConnectionFailed"}
        values: 0+60x60
      - series: crashlens_workload_caused_by{namespace="shop", workload_kind="Deployment", workload="orders", cause_kind="StatefulSet", cause="db", reason="DiskFull"}
        values: 1x60
      - series: crashlens_containers_restarting{namespace="shop", workload_kind="Deployment", workload="billing", container="app", symptom="CrashLoop", reason="ConnectionFailed"}
        values: 1x20 stale
      - series: crashlens_last_crash_timestamp_seconds{namespace="shop", workload_kind="Deployment", workload="billing", container="app", reason="ConnectionFailed"}
        values: 0+60x60
      - series: crashlens_workload_caused_by{namespace="shop", workload_kind="Deployment", workload="billing", cause_kind="StatefulSet", cause="db", reason="DiskFull"}
        values: 1x20 stale
    promql_expr_test:
      - expr: group by (alertname, workload, cause) (max_over_time(ALERTS{alertstate="firing", alertname!="CrashlensDown"}[24m]))
        eval_time: 24m
        exp_samples:
          - {labels: '{alertname="CrashlensCrashLoop", workload="db"}', value: 1}
      - expr: group by (alertname, workload, cause) (max_over_time(ALERTS{alertstate="firing", alertname!="CrashlensDown"}[35m]))
        eval_time: 35m
        exp_samples:
          - {labels: '{alertname="CrashlensCrashLoop", workload="db"}', value: 1}
          - {labels: '{alertname="CrashlensCrashLoop", workload="orders"}', value: 1}

  - name: a root that is ignored, only informs, or is in another namespace holds nothing back
    interval: 1m
    input_series:
      - series: crashlens_containers_restarting{namespace="shop", workload_kind="Deployment", workload="db", container="app", symptom="CrashLoop", reason="DiskFull", ignored="true"}
        values: 1x20
      - series: crashlens_containers_restarting{namespace="shop", workload_kind="Deployment", workload="orders", container="app", symptom="CrashLoop", reason="ConnectionFailed"}
        values: 1x20
      - series: crashlens_last_crash_timestamp_seconds{namespace="shop", workload_kind="Deployment", workload="orders", container="app", reason="ConnectionFailed"}
        values: 0+60x60
      - series: crashlens_workload_caused_by{namespace="shop", workload_kind="Deployment", workload="orders", cause_kind="Deployment", cause="db", reason="DiskFull"}
        values: 1x20
      - series: crashlens_containers_restarting{namespace="shop", workload_kind="Deployment", workload="cache", container="app", symptom="Restarting", reason="DiskFull"}
        values: 1x20
      - series: crashlens_containers_restarting{namespace="shop", workload_kind="Deployment", workload="web", container="app", symptom="CrashLoop", reason="ConnectionFailed"}
        values: 1x20
      - series: crashlens_last_crash_timestamp_seconds{namespace="shop", workload_kind="Deployment", workload="web", container="app", reason="ConnectionFailed"}
        values: 0+60x60
      - series: crashlens_workload_caused_by{namespace="shop", workload_kind="Deployment", workload="web", cause_kind="Deployment", cause="cache", reason="DiskFull"}
        values: 1x20
      - series: crashlens_containers_restarting{namespace="data", workload_kind="Deployment", workload="queue", container="app", symptom="CrashLoop", reason="ConnectionFailed"}
        values: 1x20
      - series: crashlens_last_crash_timestamp_seconds{namespace="data", workload_kind="Deployment", workload="queue", container="app", reason="ConnectionFailed"}
        values: 0+60x60
      - series: crashlens_containers_restarting{namespace="shop", workload_kind="Deployment", workload="mailer", container="app", symptom="CrashLoop", reason="ConnectionFailed"}
        values: 1x20
      - series: crashlens_last_crash_timestamp_seconds{namespace="shop", workload_kind="Deployment", workload="mailer", container="app", reason="ConnectionFailed"}
        values: 0+60x60
      - series: crashlens_workload_caused_by{namespace="shop", workload_kind="Deployment", workload="mailer", cause_kind="Service", cause="queue.data", reason="Unknown"}
        values: 1x20
    promql_expr_test:
      - expr: group by (alertname, workload, cause) (max_over_time(ALERTS{alertstate="firing", alertname!="CrashlensDown"}[8m]))
        eval_time: 8m
        exp_samples:
          - {labels: '{alertname="CrashlensCrashLoop", workload="orders"}', value: 1}
          - {labels: '{alertname="CrashlensCrashLoop", workload="web"}', value: 1}
          - {labels: '{alertname="CrashlensCrashLoop", workload="queue"}', value: 1}
          - {labels: '{alertname="CrashlensCrashLoop", workload="mailer"}', value: 1}
          - {labels: '{alertname="CrashlensFrequentRestarts", workload="cache"}', value: 1}

  - name: a node and a shared object alert once, and an old eviction not at all
    interval: 1m
    input_series:
      - series: crashlens_pods_not_ready{namespace="shop", workload_kind="Deployment", workload="orders", reason="NodeLost"}
        values: 1x30
      - series: crashlens_workload_caused_by{namespace="shop", workload_kind="Deployment", workload="orders", cause_kind="Node", cause="n1", reason="NodeNotReady"}
        values: 1x30
      - series: crashlens_pods_not_ready{namespace="mall", workload_kind="Deployment", workload="web", reason="NodeLost"}
        values: 1x30
      - series: crashlens_workload_caused_by{namespace="mall", workload_kind="Deployment", workload="web", cause_kind="Node", cause="n1", reason="NodeNotReady"}
        values: 1x30
      - series: crashlens_workload_caused_by{namespace="shop", workload_kind="Deployment", workload="evicted", cause_kind="Node", cause="n2", reason="NodePressure"}
        values: 1x30
      - series: crashlens_pods_stuck_pending{namespace="shop", workload_kind="Deployment", workload="billing", reason="MissingConfigSource"}
        values: 1x30
      - series: crashlens_workload_caused_by{namespace="shop", workload_kind="Deployment", workload="billing", cause_kind="Secret", cause="db", reason="MissingConfigSource"}
        values: 1x30
      - series: crashlens_pods_stuck_pending{namespace="shop", workload_kind="Deployment", workload="mailer", reason="MissingConfigSource"}
        values: 1x30
      - series: crashlens_workload_caused_by{namespace="shop", workload_kind="Deployment", workload="mailer", cause_kind="Secret", cause="db", reason="MissingConfigSource"}
        values: 1x30
      - series: crashlens_containers_restarting{namespace="shop", workload_kind="Deployment", workload="lone", container="app", symptom="CrashLoop", reason="ConnectionFailed"}
        values: 1x30
      - series: crashlens_last_crash_timestamp_seconds{namespace="shop", workload_kind="Deployment", workload="lone", container="app", reason="ConnectionFailed"}
        values: 0+60x60
      - series: crashlens_workload_caused_by{namespace="shop", workload_kind="Deployment", workload="lone", cause_kind="Service", cause="cahce", reason="ServiceNotFound"}
        values: 1x30
    promql_expr_test:
      - expr: group by (alertname, workload, cause) (max_over_time(ALERTS{alertstate="firing", alertname!="CrashlensDown"}[30m]))
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="CrashlensNodeIncident", cause="n1"}', value: 1}
          - {labels: '{alertname="CrashlensSharedCause", cause="db"}', value: 1}
          - {labels: '{alertname="CrashlensCrashLoop", workload="lone"}', value: 1}

  - name: a dead receiver, a dropped message and a bad file alert, and a hiccup doesn't
    interval: 1m
    input_series:
      - series: crashlens_notifications_total{job="crashlens", receiver="dead", result="failed"}
        values: 0+0.5x30
      - series: crashlens_notifications_total{job="crashlens", receiver="dead", result="sent"}
        values: 7x30
      - series: crashlens_notifications_total{job="crashlens", receiver="flaky", result="failed"}
        values: 0+1x30
      - series: crashlens_notifications_total{job="crashlens", receiver="flaky", result="sent"}
        values: 0+1x30
      - series: crashlens_notifications_total{job="crashlens", receiver="hiccup", result="failed"}
        values: 0 3x29
      - series: crashlens_notifications_total{job="crashlens", receiver="picky", result="dropped"}
        values: 0 1x29
      - series: crashlens_receivers_file_refused{job="crashlens"}
        values: 1x30
    promql_expr_test:
      - expr: group by (alertname, receiver) (max_over_time(ALERTS{alertstate="firing", alertname!="CrashlensDown"}[30m]))
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="CrashlensCannotNotify", receiver="dead"}', value: 1}
          - {labels: '{alertname="CrashlensCannotNotify", receiver="picky"}', value: 1}
          - {labels: '{alertname="CrashlensReceiversFileRefused"}', value: 1}
