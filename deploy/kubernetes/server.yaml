apiVersion: apps/v1
kind: Deployment
metadata:
  name: namebeta-mcp
spec:
  replicas: 3
  strategy:
    rollingUpdate: {maxUnavailable: 0, maxSurge: 1}
  selector:
    matchLabels: {app.kubernetes.io/name: namebeta-mcp}
  template:
    metadata:
      labels: {app.kubernetes.io/name: namebeta-mcp}
      annotations:
        prometheus.io/scrape: "true"
        prometheus.io/port: "9090"
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      terminationGracePeriodSeconds: 45 # the drain delay, then 30 for calls in flight
      dnsConfig:
        options: [{name: ndots, value: "1"}] # or each registry's host is first sought in the cluster
      securityContext:
        runAsNonRoot: true
        runAsUser: 65532
        runAsGroup: 65532
        fsGroup: 65532
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: namebeta-mcp}
      containers:
        - name: server
          image: namebeta-mcp
          envFrom:
            - configMapRef: {name: namebeta-mcp}
            - secretRef: {name: namebeta-mcp} # VALKEY_PASSWORD, and any registrar's key
          env:
            - {name: NAMEBETA_REDIS, value: "redis://:$(VALKEY_PASSWORD)@namebeta-valkey:6379"}
          ports:
            - {name: http, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          # Only a new pod must reach Redis. Later, /readyz would take every pod
          # out together in an outage, when they can still serve recent callers.
          # A terminating pod leaves the Service whatever its probes say.
          startupProbe:
            httpGet: {path: /readyz, port: http}
            periodSeconds: 2
            timeoutSeconds: 3
            failureThreshold: 30
          readinessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          resources:
            requests: {cpu: 100m, memory: 128Mi}
            limits: {cpu: "2", memory: 512Mi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
      volumes:
        - name: data # price lists, which a new pod fetches again
          emptyDir: {sizeLimit: 256Mi}
---
apiVersion: v1
kind: Service
metadata:
  name: namebeta-mcp
spec:
  selector: {app.kubernetes.io/name: namebeta-mcp}
  ports:
    - {name: http, port: 80, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: namebeta-mcp
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: namebeta-mcp}
