# See docs/releasing.md.
version: 2
project_name: namebeta-mcp

builds:
  - main: ./cmd/namebeta-mcp
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -pgo=deploy/release/cpu.pprof]
    ldflags: ["-s -w -X namebeta-mcp/internal/app.version={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

# An MCPB bundle can choose a binary by system, but not by processor.
universal_binaries:
  - id: universal
    ids: [namebeta-mcp]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - ids: [namebeta-mcp]
    formats: [tar.gz]
    format_overrides:
      - goos: windows
        formats: [zip]
    files:
      - README*
      - LICENSE*
      - NOTICE.md
      - docs/*
      - deploy/systemd/*

checksum:
  name_template: checksums.txt

# The forge, owner and repository come from the git remote. The release stays a
# draft until the bundle is attached.
release:
  draft: true
