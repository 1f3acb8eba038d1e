package cli

import (
	"os/exec"
	"strings"
	"testing"

	"namebeta-mcp/internal/cli/doctor"
	"namebeta-mcp/internal/sandbox/simulator/simulatortest"
	"namebeta-mcp/internal/testenv"
)

// The binary runs behind a proxy that rejects every request, since no flag overrides IANA's origin.
func TestDoctorCommand(t *testing.T) {
	t.Parallel()
	binary, w := testenv.BuildBinary(t), simulatortest.Start(t, simulatortest.Options{})
	run := func(args ...string) commandResult {
		var stdout, stderr strings.Builder
		cmd := exec.CommandContext(t.Context(), binary, args...)
		cmd.Env, cmd.Stdout, cmd.Stderr = w.Env, &stdout, &stderr
		if err := cmd.Run(); cmd.ProcessState == nil {
			t.Fatal(err)
		}
		return commandResult{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
	}

	// The simulated resolver returns no TLD name servers, which is a failure.
	actual := run("doctor")
	actual.assertOutput(t, exitFailed, "\n[1] Check the system's DNS settings", "some checks failed")
	if strings.Count(actual.stdout, "Check the system's DNS") != 1 {
		t.Errorf("a fix is repeated:\n%s", actual.stdout)
	}

	report := decodeOutput[doctor.Report](t, run("doctor", "--json"))
	severities := map[string]doctor.Severity{}
	for _, f := range report.Findings {
		severities[f.Check] = f.Severity
	}
	if report.Healthy || severities["RDAP .com"] != doctor.OK || severities["IANA files"] != doctor.Warning || severities["Store"] != doctor.OK {
		t.Errorf("report = %+v", report)
	}
}
