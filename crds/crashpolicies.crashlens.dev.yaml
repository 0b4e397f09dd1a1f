# Generated from the code by `make generate`. Do not edit.
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    crashlens.dev/version: "0.2.0"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: crashpolicies.crashlens.dev
spec:
  group: crashlens.dev
  names:
    categories:
    - crashlens
    kind: CrashPolicy
    plural: crashpolicies
    shortNames:
    - crashpol
    singular: crashpolicy
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.matchedPods
      name: Matched
      type: integer
    - jsonPath: .status.restartingPods
      name: Restarting
      type: integer
    - jsonPath: .status.pendingPods
      name: Pending
      type: integer
    - jsonPath: .status.notReadyPods
      name: Not Ready
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          CrashPolicy selects the pods of its namespace for which crashlens writes
          annotations, Events and CrashReports.
        properties:
          spec:
            description: Which pods crashlens reports on, and how. Every field has a default.
            properties:
              ignore:
                default: []
                description: Findings that are not written. They stay in the metrics, with ignored="true".
                items:
                  properties:
                    container:
                      description: >-
                        The container to ignore. Omitted, it matches every container and the pod as a
                        whole.
                      maxLength: 63
                      minLength: 1
                      nullable: true
                      type: string
                    reason:
                      description: The reason to ignore. Omitted, it matches every reason.
                      maxLength: 63
                      nullable: true
                      pattern: ^[A-Z][A-Za-z0-9]{0,62}$
                      type: string
                    symptom:
                      description: >-
                        The symptom to ignore, such as NotReady for a standby. Omitted, it matches
                        every symptom.
                      maxLength: 63
                      nullable: true
                      pattern: ^[A-Z][A-Za-z0-9]{0,62}$
                      type: string
                    until:
                      description: >-
                        When the entry expires, in RFC 3339, such as 2030-01-31T09:00:00Z. Omitted, it
                        never does.
                      format: date-time
                      maxLength: 64
                      nullable: true
                      type: string
                  type: object
                maxItems: 32
                type: array
              logs:
                default:
                  read: true
                description: Access to container logs.
                properties:
                  read:
                    default: true
                    description: |-
                      When false, neither logs nor termination messages are read: only the cluster's own
                      signals name a cause.
                    type: boolean
                type: object
              notify:
                default: []
                description: Who is told of incidents. The administrator sets up the receivers.
                items:
                  properties:
                    reasons:
                      description: Only findings with one of these reasons. Omitted, it matches every reason.
                      items:
                        maxLength: 63
                        pattern: ^[A-Z][A-Za-z0-9]{0,62}$
                        type: string
                      maxItems: 64
                      type: array
                    receiver:
                      description: The name of a receiver that this namespace may use.
                      maxLength: 63
                      pattern: ^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$
                      type: string
                    symptoms:
                      description: |-
                        Only findings with one of these symptoms. Omitted, it matches all but Waiting, and Crashed
                        only for a failed Job.
                      items:
                        maxLength: 63
                        pattern: ^[A-Z][A-Za-z0-9]{0,62}$
                        type: string
                      maxItems: 64
                      type: array
                  required:
                  - receiver
                  type: object
                maxItems: 16
                type: array
              pending:
                default:
                  after: 2m
                  scaleUpTimeout: 15m
                description: When a pod counts as stuck.
                properties:
                  after:
                    default: 2m
                    description: How long a pod may wait to be scheduled, or a container to be started.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s, 10m, 1h30m or 7d, from 0s to 365d
                      rule: "self != '' && self.matches('^([0-9]{1,3}d)?([0-9]{1,4}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$|^[0-9]{1,4}[.][0-9]{1,3}[hms]$') && [(!self.contains('d') ? duration(self).getSeconds() : int(self.split('d')[0]) * 86400 + (self.endsWith('d') ? 0 : duration(self.split('d')[1]).getSeconds()))].all(s, s >= 0 && s <= 31536000)"
                  scaleUpTimeout:
                    default: 15m
                    description: How long a node that an autoscaler announced may take to arrive.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s, 10m, 1h30m or 7d, from 1s to 365d
                      rule: "self != '' && self.matches('^([0-9]{1,3}d)?([0-9]{1,4}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$|^[0-9]{1,4}[.][0-9]{1,3}[hms]$') && [(!self.contains('d') ? duration(self).getSeconds() : int(self.split('d')[0]) * 86400 + (self.endsWith('d') ? 0 : duration(self.split('d')[1]).getSeconds()))].all(s, s >= 1 && s <= 31536000)"
                type: object
              priority:
                default: 0
                description: >-
                  Of several policies that select a pod, the highest priority wins, then the
                  first by name.
                format: int32
                maximum: 1000000.0
                minimum: -1000000.0
                type: integer
              readiness:
                default:
                  after: 5m
                description: When a pod that runs counts as not ready, and a Service as unreachable.
                properties:
                  after:
                    default: 5m
                    description: >-
                      How long a pod may be unready past its probes' own start budget, or a Service
                      lead nowhere.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s, 10m, 1h30m or 7d, from 0s to 365d
                      rule: "self != '' && self.matches('^([0-9]{1,3}d)?([0-9]{1,4}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$|^[0-9]{1,4}[.][0-9]{1,3}[hms]$') && [(!self.contains('d') ? duration(self).getSeconds() : int(self.split('d')[0]) * 86400 + (self.endsWith('d') ? 0 : duration(self.split('d')[1]).getSeconds()))].all(s, s >= 0 && s <= 31536000)"
                type: object
              redact:
                default: []
                description: |-
                  Regular expressions whose matches are removed from log text, on top of the built-in ones.
                  They apply to every pod that this policy selects, even where another policy wins.
                items:
                  maxLength: 512
                  minLength: 1
                  type: string
                maxItems: 16
                type: array
              report:
                default:
                  annotations: true
                  crashReports: true
                  events: true
                  evidence: Everywhere
                  retention: 168h
                description: What is written, and for how long it is kept.
                properties:
                  annotations:
                    default: true
                    description: Write the crashlens.dev/ annotations on troubled pods.
                    type: boolean
                  crashReports:
                    default: true
                    description: Keep a CrashReport for each workload, container and fault.
                    type: boolean
                  events:
                    default: true
                    description: Emit Events on troubled pods and stuck claims.
                    type: boolean
                  evidence:
                    default: Everywhere
                    description: |-
                      Where text from a log may be written, summaries included: Everywhere, only in Reports,
                      or None. Tightening it scrubs what was written.
                    enum:
                    - None
                    - Reports
                    - Everywhere
                    type: string
                  retention:
                    default: 168h
                    description: How long a CrashReport is kept after its last crash.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s, 10m, 1h30m or 7d, from 1s to 365d
                      rule: "self != '' && self.matches('^([0-9]{1,3}d)?([0-9]{1,4}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$|^[0-9]{1,4}[.][0-9]{1,3}[hms]$') && [(!self.contains('d') ? duration(self).getSeconds() : int(self.split('d')[0]) * 86400 + (self.endsWith('d') ? 0 : duration(self.split('d')[1]).getSeconds()))].all(s, s >= 1 && s <= 31536000)"
                type: object
              restarts:
                default:
                  recoverAfter: 10m
                  threshold: 3
                  window: 24h
                description: When a container counts as restarting, and when as recovered.
                properties:
                  recoverAfter:
                    default: 10m
                    description: How long a container must stay up to count as recovered from a crash.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s, 10m, 1h30m or 7d, from 1s to 365d
                      rule: "self != '' && self.matches('^([0-9]{1,3}d)?([0-9]{1,4}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$|^[0-9]{1,4}[.][0-9]{1,3}[hms]$') && [(!self.contains('d') ? duration(self).getSeconds() : int(self.split('d')[0]) * 86400 + (self.endsWith('d') ? 0 : duration(self.split('d')[1]).getSeconds()))].all(s, s >= 1 && s <= 31536000)"
                  threshold:
                    default: 3
                    description: This many restarts within `window` make a container Restarting.
                    format: uint32
                    maximum: 100.0
                    minimum: 1.0
                    type: integer
                  window:
                    default: 24h
                    description: >-
                      The period in which restarts are counted, and for which a failed pod keeps its
                      finding.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s, 10m, 1h30m or 7d, from 1s to 365d
                      rule: "self != '' && self.matches('^([0-9]{1,3}d)?([0-9]{1,4}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$|^[0-9]{1,4}[.][0-9]{1,3}[hms]$') && [(!self.contains('d') ? duration(self).getSeconds() : int(self.split('d')[0]) * 86400 + (self.endsWith('d') ? 0 : duration(self.split('d')[1]).getSeconds()))].all(s, s >= 1 && s <= 31536000)"
                type: object
              rules:
                default: []
                description: Your own log rules. The first that matches wins, over the built-in ones too.
                items:
                  properties:
                    advice:
                      description: What the on-call engineer should do.
                      maxLength: 512
                      nullable: true
                      type: string
                    container:
                      description: Apply the rule only to the container of this name.
                      maxLength: 63
                      minLength: 1
                      nullable: true
                      type: string
                    name:
                      description: Names the rule in findings and errors. Unique in the policy.
                      maxLength: 63
                      minLength: 1
                      type: string
                    pattern:
                      description: >-
                        A regular expression (RE2 syntax), matched against each line of a crashed
                        container's log.
                      maxLength: 512
                      minLength: 1
                      type: string
                    reason:
                      description: "The reason to report: a built-in one, or your own in CamelCase."
                      maxLength: 63
                      pattern: ^[A-Z][A-Za-z0-9]{0,62}$
                      type: string
                    runbook:
                      description: An http or https link, added to the finding and its Event.
                      maxLength: 256
                      nullable: true
                      pattern: ^https?://[!-~]+$
                      type: string
                  required:
                  - name
                  - pattern
                  - reason
                  type: object
                maxItems: 32
                type: array
                x-kubernetes-list-map-keys:
                - name
                x-kubernetes-list-type: map
              selector:
                default: {}
                description: The pods that this policy covers. Empty selects every pod of the namespace.
                properties:
                  matchExpressions:
                    description: Requirements that a pod's labels must all meet.
                    items:
                      properties:
                        key:
                          description: The label's key.
                          maxLength: 317
                          minLength: 1
                          type: string
                        operator:
                          description: How the label is compared with `values`.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          type: string
                        values:
                          description: The values for In and NotIn.
                          items:
                            maxLength: 63
                            type: string
                          maxItems: 64
                          type: array
                      required:
                      - key
                      - operator
                      type: object
                      x-kubernetes-validations:
                      - fieldPath: .values
                        message: must be set for In and NotIn, and only for them
                        rule: >-
                          (self.operator in ['In', 'NotIn']) == (has(self.values) && size(self.values) >
                          0)
                    maxItems: 32
                    type: array
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: Labels that a pod must have, each with exactly this value.
                    maxProperties: 32
                    type: object
                type: object
              terminating:
                default:
                  after: 5m
                description: When a pod that is being deleted counts as stuck.
                properties:
                  after:
                    default: 5m
                    description: How long a pod may stay past its grace period.
                    maxLength: 32
                    type: string
                    x-kubernetes-validations:
                    - message: must be a duration such as 90s, 10m, 1h30m or 7d, from 0s to 365d
                      rule: "self != '' && self.matches('^([0-9]{1,3}d)?([0-9]{1,4}h)?([0-9]{1,6}m)?([0-9]{1,8}s)?$|^[0-9]{1,4}[.][0-9]{1,3}[hms]$') && [(!self.contains('d') ? duration(self).getSeconds() : int(self.split('d')[0]) * 86400 + (self.endsWith('d') ? 0 : duration(self.split('d')[1]).getSeconds()))].all(s, s >= 0 && s <= 31536000)"
                type: object
            type: object
          status:
            description: What the operator made of this policy.
            nullable: true
            properties:
              conditions:
                description: Ready is False, naming the field, when part of the spec can't be used.
                items:
                  description: >-
                    Condition contains details for one aspect of the current state of this API
                    Resource.
                  properties:
                    lastTransitionTime:
                      description: >-
                        lastTransitionTime is the last time the condition transitioned from one status
                        to another. This should be when the underlying condition changed.  If that is not
                        known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: >-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      type: string
                    observedGeneration:
                      description: >-
                        observedGeneration represents the .metadata.generation that the condition was
                        set based upon. For instance, if .metadata.generation is currently 12, but the
                        .status.conditions[x].observedGeneration is 9, the condition is out of date with
                        respect to the current state of the instance.
                      format: int64
                      type: integer
                    reason:
                      description: >-
                        reason contains a programmatic identifier indicating the reason for the
                        condition's last transition. Producers of specific condition types may define expected
                        values and meanings for this field, and whether the values are considered a
                        guaranteed API. The value should be a CamelCase string. This field may not be empty.
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              failingWorkloads:
                description: >-
                  Workloads whose pods it would match, and that can't create them or whose Job
                  failed.
                format: uint32
                minimum: 0.0
                nullable: true
                type: integer
              matchedPods:
                description: Pods that the selector matches.
                format: uint32
                minimum: 0.0
                nullable: true
                type: integer
              notReadyPods:
                description: Matched pods that run but are not Ready.
                format: uint32
                minimum: 0.0
                nullable: true
                type: integer
              observedGeneration:
                description: The generation of the spec that is in force.
                format: int64
                nullable: true
                type: integer
              pendingPods:
                description: Matched pods that are stuck Pending.
                format: uint32
                minimum: 0.0
                nullable: true
                type: integer
              restartingPods:
                description: Matched pods with a container in CrashLoop or Restarting.
                format: uint32
                minimum: 0.0
                nullable: true
                type: integer
              terminatingPods:
                description: Matched pods that are stuck Terminating.
                format: uint32
                minimum: 0.0
                nullable: true
                type: integer
              unreachableServices:
                description: Services whose pods it would match, and that lead to none that works.
                format: uint32
                minimum: 0.0
                nullable: true
                type: integer
              writer:
                description: The install of crashlens that wrote this status.
                nullable: true
                type: string
            type: object
        required:
        - spec
        title: CrashPolicy
        type: object
    served: true
    storage: true
    subresources:
      status: {}
