package cli

import (
	"context"
	"errors"
	"log"
	"os"
	"os/exec"
	"strings"
	"testing"
)

// TestMain keeps the registry budgets of in-process commands out of the user's cache directory.
func TestMain(m *testing.M) {
	// Under another home directory, go build would start with empty caches.
	for _, variable := range []string{"GOCACHE", "GOPATH", "GOENV"} {
		value, err := exec.CommandContext(context.Background(), "go", "env", variable).Output()
		if err := errors.Join(err, os.Setenv(variable, strings.TrimSpace(string(value)))); err != nil {
			log.Fatal(err)
		}
	}
	home, err := os.MkdirTemp("", "namebeta-home")
	if err != nil {
		log.Fatal(err)
	}
	defer os.RemoveAll(home)
	for _, variable := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		if err := os.Setenv(variable, home); err != nil {
			log.Panic(err)
		}
	}
	m.Run()
}
