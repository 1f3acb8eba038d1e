# The whole host goes to the server, since OAuth lives beside /mcp.
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: namebeta-mcp
spec:
  tls:
    - hosts: [domains.example.com]
      secretName: namebeta-mcp-tls
  rules:
    - host: domains.example.com
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: namebeta-mcp
                port: {name: http}
