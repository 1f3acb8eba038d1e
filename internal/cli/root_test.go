package cli

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"namebeta-mcp/internal/cli/logging"
)

// runWithDataDirectory runs a command on a data directory. The timeout stops a server that should have failed to start.
func runWithDataDirectory(t *testing.T, data, command string) commandResult {
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
	defer cancel()
	var stdout, stderr strings.Builder
	args := slices.Concat([]string{"namebeta-mcp"}, strings.Fields(command), []string{"--data", data})
	code := Run(ctx, args, strings.NewReader(""), &stdout, &stderr)
	return commandResult{code, stdout.String(), stderr.String()}
}

func TestServeRejectsInvalidConfiguration(t *testing.T) {
	for flags, expected := range map[string]string{
		"--allow-origin app.example.com":      "is not an origin",
		"--allow-host https://a.example.com":  "is not a host name",
		"--listen 127.0.0.1:99999":            "--listen: ",
		"--metrics-listen 9090":               "--metrics-listen: ",
		"--public-url http://a.example.com":   "in the clear",
		"--public-url https://bücher.example": "ASCII",
		"--redis localhost:6379":              "URL is malformed",
		"--issuer-audience api":               "need --issuer",
		"--default-per-day many":              "is not a limit",
		"--trusted-proxy caddy":               "is not an IP address",
	} {
		t.Run(flags, func(t *testing.T) {
			runWithDataDirectory(t, t.TempDir(), "serve --listen 127.0.0.1:0 "+flags).assertOutput(t, exitUsage, "", expected)
		})
	}
}

func TestOnlyKeyCreateCreatesAStore(t *testing.T) {
	data := filepath.Join(t.TempDir(), "mistyped")
	for _, command := range []string{"key list", "key revoke id", "key limit --per-day 0 ada", "key rotate-signing", "store backup file"} {
		runWithDataDirectory(t, data, command).assertOutput(t, exitUsage, "", "no store exists")
	}
	if _, err := os.Stat(data); err == nil {
		t.Error("the directory was created")
	}

	runWithDataDirectory(t, data, "key create ada").assertOutput(t, exitOK, "nbk_", "")
	runWithDataDirectory(t, data, "key limit --per-day unlimited ada").assertOutput(t, exitOK, "", "")
	runWithDataDirectory(t, data, "key list").assertOutput(t, exitOK, "unlimited", "")
	runWithDataDirectory(t, data, "key rotate-signing").assertOutput(t, exitOK, "now signed", "")
}

func TestUnknownCommandGetsSuggestion(t *testing.T) {
	for command, expected := range map[string]string{"lst": "did you mean list?", "zzzz": "see namebeta-mcp key --help"} {
		var stdout, stderr strings.Builder
		code := Run(t.Context(), []string{"namebeta-mcp", "key", command}, nil, &stdout, &stderr)
		commandResult{code, stdout.String(), stderr.String()}.assertOutput(t, exitUsage, "", expected)
	}
}

func TestLibrariesMayLogOnlyErrors(t *testing.T) {
	defer slog.SetDefault(slog.Default())
	var stderr strings.Builder
	e := &env{logWriter: logging.NewWriter(&stderr)}
	e.cfg.LogLevel = slog.LevelDebug
	e.newLogger()

	slog.Warn("untrusted input")
	slog.Error("a fault")
	e.logWriter.Flush(time.Minute)

	if actual := stderr.String(); strings.Contains(actual, "untrusted") || !strings.Contains(actual, `"msg":"a fault"`) {
		t.Errorf("logged %s", actual)
	}
}

func TestOwnerKeyFileIsPrivateAndNotLogged(t *testing.T) {
	var stderr strings.Builder
	e := &env{}
	e.cfg.Storage.Data = t.TempDir()
	path := filepath.Join(e.cfg.Storage.Data, ownerKeyFile)
	if err := os.WriteFile(path, []byte("an earlier attempt"), 0o644); err != nil {
		t.Fatal(err)
	}

	if err := (logNotifier{e, slog.New(slog.NewTextHandler(&stderr, nil))}).OwnerKey("", "nbk_secret"); err != nil {
		t.Fatal(err)
	}

	info, err := os.Stat(path)
	if err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile(path); string(text) != "nbk_secret\n" || info.Mode().Perm() != 0o600 {
		t.Errorf("the file holds %q, with mode %v", text, info.Mode())
	}
	if actual := stderr.String(); strings.Contains(actual, "nbk_secret") || !strings.Contains(actual, ownerKeyFile) {
		t.Errorf("logged %s", actual)
	}
}
