# Serves on port 8080, while its readiness probe asks 8081.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: catalog
  namespace: crashlens-demo
spec:
  selector:
    matchLabels:
      app: catalog
  template:
    metadata:
      labels:
        app: catalog
    spec:
      containers:
        - name: catalog
          image: busybox:1
          command: [httpd, -f, -p, "8080"]
          ports:
            - containerPort: 8080
          readinessProbe:
            tcpSocket: {port: 8081}
            periodSeconds: 2
