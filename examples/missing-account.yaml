# Names a ServiceAccount that doesn't exist, so it gets no pod.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: billing
  namespace: crashlens-demo
spec:
  selector:
    matchLabels:
      app: billing
  template:
    metadata:
      labels:
        app: billing
    spec:
      serviceAccountName: billing
      containers:
        - name: billing
          image: busybox:1
          command: [sleep, "86400"]
