package app

import (
	"runtime/debug"

	"namebeta-mcp/internal/config"
)

// version is set by the linker in a release.
var version string

// Version returns the release's version, or else what the Go toolchain recorded.
func Version() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "dev"
}

// UserAgent returns the User-Agent header of upstream requests.
func UserAgent() string { return config.Program + "/" + Version() }
