# Once deleted, it is kept by a finalizer that no controller removes. `make demo` deletes it.
apiVersion: v1
kind: Pod
metadata:
  name: exporter
  namespace: crashlens-demo
  labels:
    app: exporter
  finalizers: [example.com/flush-buffers]
spec:
  terminationGracePeriodSeconds: 1
  containers:
    - name: exporter
      image: busybox:1
      command: [sleep, "86400"]
