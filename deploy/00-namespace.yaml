# It lacks the other objects' label, so that deleting by that label keeps it and what else is in it.
apiVersion: v1
kind: Namespace
metadata:
  name: crashlens
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
