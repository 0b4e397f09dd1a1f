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
