package e2e

import (
	"strings"
	"testing"
)

func TestRegistrarCheckRejectsUnusableRegistrar(t *testing.T) {
	for value, expected := range map[string]string{
		"vercel, Name.com": "--registrar-check namecom requires --namecom-user and --namecom-token",
		"porkbun":          `"porkbun" is not one of godaddy, namecheap, namecom, spaceship, vercel`,
	} {
		exitCode, output := newEnvironment(t).runFailingCommand(t, "check", "--registrar-check", value, "!!!")
		if exitCode != 2 || !strings.Contains(output, expected) {
			t.Errorf("--registrar-check %q: exit code %d and output %q, expected 2 and %q", value, exitCode, output, expected)
		}
	}
}
