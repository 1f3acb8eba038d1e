apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: namebeta-valkey
spec:
  serviceName: namebeta-valkey
  replicas: 1
  selector:
    matchLabels: {app.kubernetes.io/name: namebeta-valkey}
  template:
    metadata:
      labels: {app.kubernetes.io/name: namebeta-valkey}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 999
        runAsGroup: 999
        fsGroup: 999
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: valkey
          image: valkey/valkey:9-alpine
          command: [valkey-server]
          args: [--dir, /data, --requirepass, $(PASSWORD), --appendonly, "yes", --maxmemory, 1gb, --maxmemory-policy, noeviction]
          env:
            - name: PASSWORD
              valueFrom:
                secretKeyRef: {name: namebeta-mcp, key: VALKEY_PASSWORD}
          ports:
            - {name: valkey, containerPort: 6379}
          readinessProbe:
            tcpSocket: {port: valkey}
            periodSeconds: 2
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {cpu: "1", memory: 2Gi} # rewriting the append-only file can double its memory
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 5Gi}
---
apiVersion: v1
kind: Service
metadata:
  name: namebeta-valkey
spec:
  selector: {app.kubernetes.io/name: namebeta-valkey}
  ports:
    - {name: valkey, port: 6379, targetPort: valkey}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: namebeta-valkey
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/name: namebeta-valkey}
  policyTypes: [Ingress]
  ingress:
    - from:
        - podSelector:
            matchLabels: {app.kubernetes.io/name: namebeta-mcp}
      ports:
        - port: valkey
