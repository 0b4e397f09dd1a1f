# The pod is well, but the Service's selector has a typo.
apiVersion: v1
kind: Service
metadata:
  name: checkout
  namespace: crashlens-demo
spec:
  selector:
    app: chekout
  ports:
    - port: 8080
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: checkout
  namespace: crashlens-demo
spec:
  selector:
    matchLabels:
      app: checkout
  template:
    metadata:
      labels:
        app: checkout
    spec:
      containers:
        - name: checkout
          image: busybox:1
          command: [httpd, -f, -p, "8080"]
