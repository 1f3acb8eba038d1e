package e2e

import (
	"encoding/json/v2"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"namebeta-mcp/internal/testenv"
)

func getDeployPath(name string) string { return filepath.Join(testenv.FindRoot(), "deploy", name) }

// The binary ignores a variable that it doesn't know, so nothing else would detect a misspelling.
func TestDeployFilesNameRealSettings(t *testing.T) {
	docs := filepath.Join(testenv.FindRoot(), "docs")
	settings := readTestFile(t, filepath.Join(docs, "settings.md"))
	files := []string{filepath.Join(docs, "operating.md")}
	err := filepath.WalkDir(getDeployPath(""), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	variable := regexp.MustCompile(`NAMEBETA_\w+`)
	for _, file := range files {
		for _, name := range variable.FindAllString(readTestFile(t, file), -1) {
			if !strings.Contains(settings, "`"+name+"`") {
				t.Errorf("%s names %s, which is no setting", file, name)
			}
		}
	}
}

func TestImageBuildSeesEveryPackage(t *testing.T) {
	ignore := readTestFile(t, filepath.Join(testenv.FindRoot(), ".dockerignore"))
	for path := range strings.FieldsSeq(runProgram(t, testenv.FindRoot(), nil, "go", "list", "-deps", "./cmd/namebeta-mcp")) {
		if own, ok := strings.CutPrefix(path, "namebeta-mcp/"); ok {
			if top, _, _ := strings.Cut(own, "/"); !strings.Contains(ignore, "!"+top+"\n") {
				t.Errorf(".dockerignore hides %s", own)
			}
		}
	}
}

// Compose only resolves its files here, which needs no container engine.
func TestComposeFilesResolve(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"compose.yaml", "compose.replicas.yaml"} {
		writeTestFile(t, filepath.Join(dir, name), readTestFile(t, getDeployPath(name)))
	}
	for files, redis := range map[string]string{"compose.yaml": "", "compose.yaml:compose.replicas.yaml": "redis://valkey:6379"} {
		writeTestFile(t, filepath.Join(dir, ".env"), "DOMAIN=domains.example.com\nNAMEBETA_DEFAULT_PER_DAY=7\nCOMPOSE_FILE="+files+"\n")
		var project struct {
			Services map[string]struct {
				Environment map[string]string
				Ports       []struct{}
				Volumes     []struct{ Source string }
			}
		}
		if err := json.Unmarshal([]byte(runProgram(t, dir, nil, "docker-compose", "config", "--format=json")), &project, json.MatchCaseInsensitiveNames(true)); err != nil {
			t.Fatal(err)
		}
		var servers, volumes []string
		for name, s := range project.Services {
			if published := len(s.Ports) > 0; published != (name == "caddy") {
				t.Errorf("%s: %s publishes %d ports, and Caddy alone should", files, name, len(s.Ports))
			}
			if !strings.HasPrefix(name, "app") {
				continue
			}
			servers = append(servers, name+":8080")
			if env := s.Environment; env["NAMEBETA_PUBLIC_URL"] != "https://domains.example.com" ||
				env["NAMEBETA_DEFAULT_PER_DAY"] != "7" || env["NAMEBETA_REDIS"] != redis {
				t.Errorf("%s: %s has the settings %v", files, name, env)
			}
			if len(s.Volumes) != 1 || slices.Contains(volumes, s.Volumes[0].Source) {
				t.Fatalf("%s: %s has the volumes %v, expected one of its own", files, name, s.Volumes)
			}
			volumes = append(volumes, s.Volumes[0].Source)
		}
		slices.Sort(servers)
		upstreams := slices.Sorted(strings.FieldsSeq(project.Services["caddy"].Environment["UPSTREAMS"]))
		if len(servers) == 0 || !slices.Equal(upstreams, servers) {
			t.Errorf("%s: Caddy knows %q, and the servers are %q", files, upstreams, servers)
		}
	}
}

func TestSystemdUnitIsValidAndHardened(t *testing.T) {
	const name = "namebeta-mcp.service"
	dir := t.TempDir()
	// Verifying looks for the program.
	unit := strings.ReplaceAll(readTestFile(t, getDeployPath("systemd/"+name)), "/usr/local/bin/namebeta-mcp", getSharedBinary(t))
	writeTestFile(t, filepath.Join(dir, name), unit)
	if err := os.Chmod(filepath.Join(dir, name), 0o644); err != nil {
		t.Fatal(err)
	}

	// A misspelled directive causes only a warning.
	if out := runProgram(t, dir, nil, "systemd-analyze", "verify", "./"+name); strings.Contains(out, name) {
		t.Error(out)
	}
	runProgram(t, dir, nil, "systemd-analyze", "security", "--offline=true", "--threshold=20", "./"+name)
}
