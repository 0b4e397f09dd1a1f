# Lets crashlens write its findings on every pod of this namespace.
apiVersion: crashlens.dev/v1alpha1
kind: CrashPolicy
metadata:
  name: default
  namespace: crashlens-demo
spec:
  pending:
    after: 10s # The default of 2m leaves room for slow image pulls and new nodes.
  readiness:
    after: 10s # The defaults are 5m.
  terminating:
    after: 10s
