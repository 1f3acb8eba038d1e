# Build from the top of the repository: docker build -f deploy/Dockerfile .
FROM --platform=$BUILDPLATFORM golang:1.27 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -pgo=deploy/release/cpu.pprof \
      -ldflags "-s -w -X namebeta-mcp/internal/app.version=$VERSION" -o /out/ ./cmd/namebeta-mcp \
    && mkdir -m 700 /out/data

# There is no HEALTHCHECK, as there is no program to run one. Caddy and
# Kubernetes request /healthz and /readyz themselves.
FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/namebeta-mcp /usr/local/bin/
COPY --from=build /src/NOTICE.md /usr/share/doc/namebeta-mcp/
# A new volume takes its owner from this directory.
COPY --from=build --chown=65532:65532 /out/data /data
USER 65532:65532
WORKDIR /data
VOLUME /data
ENV NAMEBETA_LISTEN=:8080 NAMEBETA_DATA=/data
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/namebeta-mcp"]
CMD ["serve"]
