# The operator applies its CRDs when it starts (--install-crds). They are not in this folder, so
# that `kubectl delete -f deploy/` keeps every policy and report.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: crashlens-crds
  labels:
    app.kubernetes.io/name: crashlens
rules:
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames:
      - crashpolicies.crashlens.dev
      - crashreports.crashlens.dev
      - notificationrecords.crashlens.dev
    verbs: [get, create, patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: crashlens-crds
  labels:
    app.kubernetes.io/name: crashlens
roleRef:
  apiGroup: rbac.authorization.k8s.io
  kind: ClusterRole
  name: crashlens-crds
subjects:
  - kind: ServiceAccount
    name: crashlens
    namespace: crashlens
