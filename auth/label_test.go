package auth_test

import (
	"strings"
	"testing"

	"namebeta-mcp/auth"
)

func TestSanitizeLabel(t *testing.T) {
	for name, expected := range map[string]string{
		"  Visual\tStudio\nCode ": "Visual Studio Code",
		"Cla\u200bude\u202e\x00":  "Claude",
		"域名 <b>":                  "域名 <b>",
		strings.Repeat("é", 81):   strings.Repeat("é", 79) + "…",
	} {
		if got := auth.SanitizeLabel(name); got != expected {
			t.Errorf("SanitizeLabel(%q) = %q, expected %q", name, got, expected)
		}
	}
}
