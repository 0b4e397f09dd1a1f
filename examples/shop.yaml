# A shop that works: gateway calls orders, and orders, billing and accounts query postgres.
# `make demo` then breaks it with one rollout:
#
#   kubectl -n crashlens-shop set resources statefulset/postgres --limits memory=64Mi
apiVersion: v1
kind: Namespace
metadata:
  name: crashlens-shop
---
apiVersion: crashlens.dev/v1alpha1
kind: CrashPolicy
metadata:
  name: default
  namespace: crashlens-shop
spec: {}
---
apiVersion: v1
kind: Secret
metadata:
  name: postgres
  namespace: crashlens-shop
stringData:
  POSTGRES_PASSWORD: only-for-the-demo
  PGPASSWORD: only-for-the-demo
---
apiVersion: v1
kind: Service
metadata:
  name: postgres
  namespace: crashlens-shop
spec:
  selector:
    app: postgres
  ports:
    - port: 5432
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: postgres
  namespace: crashlens-shop
spec:
  serviceName: postgres
  selector:
    matchLabels:
      app: postgres
  template:
    metadata:
      labels:
        app: postgres
    spec:
      containers:
        - name: postgres
          image: postgres:18-alpine
          args: [-c, wal_buffers=96MB] # Filled at the start, so the server needs that much at once.
          envFrom:
            - secretRef:
                name: postgres
          ports:
            - containerPort: 5432
          readinessProbe:
            exec:
              command: [pg_isready, -h, 127.0.0.1]
            periodSeconds: 2
            timeoutSeconds: 5
          resources:
            requests:
              memory: 64Mi
            limits:
              memory: 512Mi
          volumeMounts:
            - name: data
              mountPath: /var/lib/postgresql
      volumes:
        - name: data
          emptyDir: {}
---
apiVersion: v1
kind: Service
metadata:
  name: orders
  namespace: crashlens-shop
spec:
  selector:
    app: orders
  ports:
    - port: 8080
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: orders
  namespace: crashlens-shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: orders
  template:
    metadata:
      labels:
        app: orders
    spec:
      containers:
        - name: orders
          image: postgres:18-alpine
          command:
            - sh
            - -ec
            - |
              query() { psql -h postgres -U postgres -c 'select 1' >/dev/null; }
              query
              nc -ll -p 8080 -e sh -c 'grep -qx .; printf "HTTP/1.0 200 OK\r\n\r\n"' &
              while sleep 2; do query; done
          envFrom:
            - secretRef:
                name: postgres
          readinessProbe:
            httpGet: {port: 8080}
            periodSeconds: 2
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: billing
  namespace: crashlens-shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: billing
  template:
    metadata:
      labels:
        app: billing
    spec:
      containers:
        - name: billing
          image: postgres:18-alpine
          command:
            - sh
            - -ec
            - while :; do psql -h postgres -U postgres -c 'select 1' >/dev/null; sleep 2; done
          envFrom:
            - secretRef:
                name: postgres
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: accounts
  namespace: crashlens-shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: accounts
  template:
    metadata:
      labels:
        app: accounts
    spec:
      containers:
        - name: accounts
          image: postgres:18-alpine
          command:
            - sh
            - -ec
            - while :; do psql -h postgres -U postgres -c 'select 1' >/dev/null; sleep 2; done
          envFrom:
            - secretRef:
                name: postgres
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: gateway
  namespace: crashlens-shop
spec:
  replicas: 2
  selector:
    matchLabels:
      app: gateway
  template:
    metadata:
      labels:
        app: gateway
    spec:
      containers:
        - name: gateway
          image: busybox:1
          command:
            - sh
            - -ec
            - while :; do wget -q -O /dev/null http://orders:8080/; sleep 2; done
