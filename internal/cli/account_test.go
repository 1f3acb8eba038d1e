package cli

import (
	"os"
	"path/filepath"
	"testing"
)

func writePlansFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "plans.toml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestAccountCommands(t *testing.T) {
	data, plansFlag := t.TempDir(), " --plans "+writePlansFile(t, "\ufeff[plans.pro]\r\nper_day = 5_000\r\n")
	for _, step := range []struct {
		command        string
		code           int
		stdout, stderr string
	}{
		{"key create --label laptop --expires 90d --per-day 7 ada", exitOK, "nbk_", ""},
		{"key create --expires 2001-01-01 ada", exitUsage, "", "not a time in the future"},
		{"key create --expires 90 ada", exitUsage, "", "not a time in the future"},
		{"key create sub:ada", exitUsage, "", "not an account name"},
		{"key list --json", exitOK, `"label": "laptop"`, ""},
		{"key label unknown text", exitUsage, "", "no such key"},
		{"account list --json", exitOK, `"per_day": 7,`, ""},
		{"key limit --per-day default ada", exitOK, "", ""},
		{"account list --json", exitOK, `"per_day": 1000,`, ""},
		{"key limit --plan pro ada", exitUsage, "", "not among the plans"},
		{"key limit --plan pro ada" + plansFlag, exitOK, "", ""},
		{"key limit --per-day 0 ada@corp.example", exitUsage, "", "--create"},
		{"key limit --create --per-day unlimited sub:bob", exitOK, "", ""},
		{"account list --json", exitOK, `"per_day": "unlimited",`, ""},
		{"account suspend nobody", exitUsage, "", "no account"},
		{"account suspend ada", exitOK, "", ""},
		{"account list", exitOK, "suspended", ""},
		{"invite create ada", exitUsage, "", "--public-url"},
		{"invite create --public-url https://domains.example ada", exitOK, "https://domains.example/invite/nbi_", ""},
		{"invite list --json", exitOK, `"account": "ada"`, ""},
		{"account delete ada", exitOK, "", ""},
		{"invite list --json", exitOK, `"invitations": []`, ""},
		{"key list --json", exitOK, `"keys": []`, ""},
		{"account delete ada", exitUsage, "", "no account"},
	} {
		t.Log(step.command)
		runWithDataDirectory(t, data, step.command).assertOutput(t, step.code, step.stdout, step.stderr)
	}
}

func TestServeRejectsInvalidAccountSettings(t *testing.T) {
	const provider = "--login-issuer https://id.example --login-client-id a "
	for flags, expected := range map[string]string{
		provider: "needs --login-allow",
		provider + "--login-allow *.corp.example":                                 "list each subdomain",
		provider + "--login-allow * --issuer https://id.example":                  "set one of them",
		"--login-issuer http://id.example --login-client-id a --login-allow *":    "must be an https URL",
		"--login-allow corp.example":                                              "need --login-issuer",
		"--terms-url javascript:void(0)":                                          "not an http or https URL",
		"--plans " + writePlansFile(t, "[plans.a]\nperday = 1"):                   "unknown key",
		"--plans " + writePlansFile(t, "[plans.a]\nper_day = -1"):                 "is not a limit",
		"--plans " + writePlansFile(t, "default = 'b'\n[plans.a]"):                "has no [plans.b] table",
		"--plans " + writePlansFile(t, "[[groups]]\ngroup = 'staff'\nplan = 'b'"): "a defined plan",
	} {
		runWithDataDirectory(t, t.TempDir(), "serve --listen 127.0.0.1:0 "+flags).assertOutput(t, exitUsage, "", expected)
	}
}
