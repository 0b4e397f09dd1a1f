apiVersion: apps/v1
kind: Deployment
metadata:
  name: crashlens
  namespace: crashlens
  labels:
    app.kubernetes.io/name: crashlens
spec:
  replicas: 2
  selector:
    matchLabels:
      app.kubernetes.io/name: crashlens
  template:
    metadata:
      labels:
        app.kubernetes.io/name: crashlens
    spec:
      serviceAccountName: crashlens
      enableServiceLinks: false
      terminationGracePeriodSeconds: 10
      nodeSelector:
        kubernetes.io/os: linux
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: crashlens
      securityContext:
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: crashlens
          image: crashlens:0.2.0
          imagePullPolicy: IfNotPresent
          args:
            - run
            - --leader-elect
            - --receivers=/etc/crashlens-receivers/receivers.yaml
            - --install-crds
          ports:
            - name: metrics
              containerPort: 8080
          livenessProbe:
            httpGet:
              path: /healthz
              port: metrics
            initialDelaySeconds: 10
            timeoutSeconds: 5
            failureThreshold: 6
          readinessProbe:
            httpGet:
              path: /readyz
              port: metrics
            periodSeconds: 5
            timeoutSeconds: 5
          resources:
            requests:
              cpu: 10m
              memory: 48Mi
            limits:
              memory: 256Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: receivers
              mountPath: /etc/crashlens-receivers
              readOnly: true
      volumes:
        # See docs/notifications.md. It can be made at any time, or never.
        - name: receivers
          secret:
            secretName: crashlens-receivers
            optional: true
---
apiVersion: v1
kind: Service
metadata:
  name: crashlens
  namespace: crashlens
  labels:
    app.kubernetes.io/name: crashlens
spec:
  selector:
    app.kubernetes.io/name: crashlens
  ports:
    - name: metrics
      port: 8080
      targetPort: metrics
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: crashlens
  namespace: crashlens
  labels:
    app.kubernetes.io/name: crashlens
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      app.kubernetes.io/name: crashlens
