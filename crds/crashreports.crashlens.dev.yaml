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
