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
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    crashlens.dev/version: "0.2.0"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: crashreports.crashlens.dev
spec:
  group: crashlens.dev
  names:
    categories:
    - crashlens
    kind: CrashReport
    plural: crashreports
    shortNames:
    - crashrep
    singular: crashreport
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.workload.name
      name: Workload
      type: string
    - jsonPath: .status.container
      name: Container
      type: string
    - jsonPath: .status.finding.reason
      name: Reason
      type: string
    - jsonPath: .status.count
      name: Count
      type: integer
    - jsonPath: .status.lastSeen
      name: Last Seen
      type: date
    - jsonPath: .status.finding.summary
      name: Summary
      type: string
    - jsonPath: .status.firstSeen
      name: First Seen
      priority: 1
      type: date
    - jsonPath: .status.firstImage
      name: First Image
      priority: 1
      type: string
    - jsonPath: .status.previousImage
      name: Previous Image
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          CrashReport records one fault of one container of a workload. The operator
          writes it, and it outlives the pods.
        properties:
          spec:
            description: "Empty: a report is all status."
            type: object
          status:
            description: The fault, and how often and where it was seen.
            nullable: true
            properties:
              bookkeeping:
                description: The operator's own records.
                properties:
                  counted:
                    description: The last crash counted for each of the latest pods, newest first.
                    items:
                      properties:
                        at:
                          description: When it last did.
                          format: date-time
                          type: string
                        deaths:
                          description: How many times the container had died.
                          format: uint32
                          minimum: 0.0
                          type: integer
                        pod:
                          description: The pod's UID.
                          type: string
                      required:
                      - at
                      - deaths
                      - pod
                      type: object
                    type: array
                  countedUntil:
                    description: For pods that no longer fit in `counted`, crashes up to this time are counted.
                    format: date-time
                    nullable: true
                    type: string
                  podLabels:
                    default: ""
                    description: >-
                      The labels of the latest pod, by which a policy still applies once the pods are
                      gone.
                    type: string
                  redaction:
                    description: Identifies the redact patterns that the text has been through.
                    type: string
                  summaryWithoutLog:
                    description: "Present while the finding holds log text: the summary that replaces it when scrubbed."
                    nullable: true
                    type: string
                type: object
              container:
                description: The container that crashed; absent when the pod was ended as a whole.
                nullable: true
                type: string
              count:
                description: Crashes with this fault, over all pods of the workload.
                format: uint32
                minimum: 0.0
                type: integer
              excerpt:
                description: The redacted log around the decisive line.
                type: string
              finding:
                description: The diagnosis of the latest crash.
                properties:
                  advice:
                    description: The next step.
                    type: string
                  causedBy:
                    description: The root of the chain that leads here, when that is another object.
                    nullable: true
                    properties:
                      confidence:
                        default: High
                        description: How firmly the evidence supports the weakest link.
                        enum:
                        - Low
                        - Medium
                        - High
                        type: string
                      kind:
                        description: A Kubernetes kind, or Zone, Registry, Image or ClusterDNS.
                        type: string
                      name:
                        description: The object's name.
                        type: string
                      namespace:
                        description: Absent for what is in no namespace, such as a node.
                        type: string
                      reason:
                        description: What is wrong with it. Unknown where that is another namespace's business.
                        type: string
                      recovered:
                        description: Whether what the container depends on works again.
                        type: boolean
                      summary:
                        description: One line that names the specifics.
                        type: string
                      via:
                        description: The links between, the nearest first.
                        items:
                          type: string
                        type: array
                    required:
                    - kind
                    - name
                    - reason
                    - summary
                    type: object
                  change:
                    description: The rollout that brought the fault.
                    nullable: true
                    properties:
                      at:
                        description: When it was rolled out.
                        format: date-time
                        nullable: true
                        type: string
                      fields:
                        default: []
                        description: Up to five, the likeliest cause first.
                        items:
                          properties:
                            from:
                              description: >-
                                Absent where the field was added. An ellipsis stands for a value that may be a
                                secret.
                              nullable: true
                              type: string
                            path:
                              default: ""
                              description: Within the pod's spec or metadata. List items go by their names.
                              type: string
                            to:
                              description: Absent where the field was removed.
                              nullable: true
                              type: string
                          type: object
                        type: array
                      managedBy:
                        description: "The tool that would put a `kubectl rollout undo` back: Helm, Argo CD, Flux or an owner."
                        nullable: true
                        type: string
                      note:
                        description: What the fields alone don't tell.
                        nullable: true
                        type: string
                      previousRevision:
                        description: The last one that worked.
                        nullable: true
                        type: string
                      revision:
                        description: >-
                          As `kubectl rollout history` numbers it, or a Job's name. Absent where only a
                          tag moved.
                        nullable: true
                        type: string
                      undo:
                        description: Shell lines that take it back. A step that is no command is a comment.
                        items:
                          type: string
                        type: array
                    type: object
                  claim:
                    description: The claim at the root of a storage finding.
                    nullable: true
                    type: string
                  confidence:
                    description: How firmly the evidence supports the reason.
                    enum:
                    - Low
                    - Medium
                    - High
                    type: string
                  container:
                    description: The container concerned; absent when the finding is about the whole pod.
                    nullable: true
                    type: string
                  evidence:
                    description: Up to five redacted lines, the decisive one first.
                    items:
                      type: string
                    type: array
                  exitCode:
                    description: The exit code of the instance that died.
                    format: int32
                    nullable: true
                    type: integer
                  fingerprint:
                    description: The same for one fault in every replica and cluster.
                    type: string
                  frame:
                    description: The first stack frame that isn't the runtime's own.
                    nullable: true
                    properties:
                      file:
                        nullable: true
                        type: string
                      function:
                        type: string
                      line:
                        format: uint32
                        minimum: 0.0
                        nullable: true
                        type: integer
                    required:
                    - function
                    type: object
                  reason:
                    description: The cause, or Unknown when the evidence doesn't show it.
                    type: string
                  runbook:
                    description: The runbook that the policy's rule links to.
                    nullable: true
                    type: string
                  runtime:
                    description: The language runtime that wrote the trace.
                    nullable: true
                    type: string
                  since:
                    description: When this episode began.
                    format: date-time
                    nullable: true
                    type: string
                  summary:
                    description: One line that names the specifics.
                    type: string
                  symptom:
                    description: "How the trouble shows: Disrupted, CrashLoop, Restarting, Crashed, Pending, Waiting, NotReady, Terminating or Unreachable."
                    nullable: true
                    type: string
                  target:
                    description: The host, file, variable, module, image or object that the fault is about.
                    nullable: true
                    properties:
                      kind:
                        description: >-
                          Endpoint, Port, Path, Variable, Flag, Module, Image, User, Permission,
                          APIResource, Finalizer, or a Kubernetes kind.
                        type: string
                      name:
                        description: Such as postgres:5432. An ellipsis stands for a part that looked generated.
                        type: string
                    required:
                    - kind
                    - name
                    type: object
                required:
                - advice
                - confidence
                - evidence
                - fingerprint
                - reason
                - summary
                type: object
              firstImage:
                description: The image of the first crash.
                type: string
              firstSeen:
                description: The first crash that the operator saw.
                format: date-time
                type: string
              lastImage:
                description: The image of the latest crash.
                type: string
              lastSeen:
                description: The latest crash.
                format: date-time
                type: string
              nodes:
                description: The nodes of those pods, newest first.
                items:
                  type: string
                type: array
              pods:
                description: The pods that crashed last, newest first.
                items:
                  type: string
                type: array
              previousImage:
                description: "Set when the fault first appeared within a day of a new image: the image that ran before."
                nullable: true
                type: string
              workload:
                description: The top owner of the pods.
                properties:
                  kind:
                    description: Such as Deployment, CronJob or Pod.
                    type: string
                  name:
                    description: Its name, or the common stem of generated names.
                    type: string
                required:
                - kind
                - name
                type: object
            required:
            - count
            - finding
            - firstSeen
            - lastSeen
            - workload
            type: object
        required:
        - spec
        title: CrashReport
        type: object
    served: true
    storage: true
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    crashlens.dev/version: "0.2.0"
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  name: notificationrecords.crashlens.dev
spec:
  group: crashlens.dev
  names:
    kind: NotificationRecord
    plural: notificationrecords
    singular: notificationrecord
  scope: Namespaced
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: >-
          NotificationRecord keeps a new leader from repeating what one receiver was
          told. The operator writes it, in its own namespace.
        properties:
          spec:
            description: What one receiver has been told. It holds no log text and no URL.
            properties:
              open:
                default: []
                description: The incidents that it was told of, and whose end it is owed.
                items:
                  properties:
                    calmSince:
                      description: Since when its findings tell only of earlier crashes.
                      format: date-time
                      nullable: true
                      type: string
                    faults:
                      default: []
                      description: A hash of each workload and fault that has been part of it.
                      items:
                        type: string
                      type: array
                    id:
                      description: The incident's id.
                      type: string
                    listed:
                      default: false
                      description: Whether it was told only in a list with others.
                      type: boolean
                    reason:
                      description: Its reason, as it was told.
                      type: string
                    root:
                      description: Its root, as it was told.
                      properties:
                        kind:
                          description: A Kubernetes kind, or Zone, Registry, Image or ClusterDNS.
                          type: string
                        name:
                          description: The object's name.
                          type: string
                        namespace:
                          description: Absent for what is in no namespace, such as a node.
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    since:
                      description: When it began.
                      format: date-time
                      type: string
                    symptom:
                      default: ""
                      description: Its worst symptom, when it was last seen.
                      type: string
                  required:
                  - id
                  - reason
                  - root
                  - since
                  type: object
                type: array
              recent:
                default: []
                description: The messages of the last hour, for the caps.
                items:
                  properties:
                    at:
                      description: When it was delivered.
                      format: date-time
                      type: string
                    cap:
                      description: The cap that it counts towards.
                      type: string
                  required:
                  - at
                  - cap
                  type: object
                type: array
            type: object
        required:
        - spec
        title: NotificationRecord
        type: object
    served: true
    storage: true
