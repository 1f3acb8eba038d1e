# Set the image, the public URL and the proxy's range here, and the host in
# ingress.yaml. See "Kubernetes" in docs/operating.md.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [server.yaml, valkey.yaml, ingress.yaml]

images:
  - name: namebeta-mcp
    newName: registry.example.com/namebeta-mcp
    newTag: dev

configMapGenerator:
  - name: namebeta-mcp
    literals:
      - NAMEBETA_PUBLIC_URL=https://domains.example.com
      - NAMEBETA_TRUSTED_PROXY=10.0.0.0/8
      - NAMEBETA_METRICS_LISTEN=:9090
      - NAMEBETA_DRAIN_DELAY=10s
      - GOMEMLIMIT=400MiB
