package cli

import (
	"context"
	"encoding/json/v2"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"namebeta-mcp/internal/mcpserver/schema"
	"namebeta-mcp/internal/sandbox/simulator"
	"namebeta-mcp/internal/sandbox/simulator/simulatortest"
)

// A cliHarness runs the tool commands against simulated registries.
type cliHarness struct {
	t     *testing.T
	sim   *simulator.Server
	flags []string
	stdin io.Reader
}

type commandResult struct {
	code           int
	stdout, stderr string
}

// newCLIHarness points every TLD at the simulator. The fault may be nil.
func newCLIHarness(t *testing.T, fault func(simulator.Query) simulator.Fault) *cliHarness {
	w := simulatortest.Start(t, simulatortest.Options{Fault: fault})
	return &cliHarness{t: t, sim: w.Server, flags: w.Flags, stdin: strings.NewReader("")}
}

func (h *cliHarness) writeFile(name, text string) string {
	path := filepath.Join(h.t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		h.t.Fatal(err)
	}
	return path
}

// run appends the configuration flags, and so also shows that flags may follow names.
func (h *cliHarness) run(args ...string) commandResult {
	return h.runWithContext(h.t.Context(), args...)
}

func (h *cliHarness) runWithContext(ctx context.Context, args ...string) commandResult {
	var stdout, stderr strings.Builder
	code := Run(ctx, slices.Concat([]string{"namebeta-mcp"}, args, h.flags), h.stdin, &stdout, &stderr)
	return commandResult{code, stdout.String(), stderr.String()}
}

// assertOutput checks the exit code, and that each stream contains a substring. An empty substring requires an empty stream.
func (o commandResult) assertOutput(t *testing.T, code int, stdout, stderr string) {
	t.Helper()
	contains := func(actual, expected string) bool {
		return strings.Contains(actual, expected) && (expected != "" || actual == "")
	}
	if o.code != code || !contains(o.stdout, stdout) || !contains(o.stderr, stderr) {
		t.Errorf("exit %d, expected %d\nstdout, expected with %q:\n%s\nstderr, expected with %q:\n%s", o.code, code, stdout, o.stdout, stderr, o.stderr)
	}
}

func decodeOutput[T any](t *testing.T, o commandResult) (out T) {
	t.Helper()
	if err := json.Unmarshal([]byte(o.stdout), &out, json.MatchCaseInsensitiveNames(true)); err != nil {
		t.Fatalf("%v in %+v", err, o)
	}
	return out
}

func TestUsageErrorSendsNoQuery(t *testing.T) {
	h := newCLIHarness(t, nil)
	for _, tt := range []struct{ args, expected string }{
		{"check", "at least one NAME"},
		{"check !!! a.nosuchtld", "Invalid domain format"},
		{"check a.com --json --csv", "not both"},
		{"check a.com --column 2", "requires --file"},
		{"check a.com --jsn", "check --help"},
		{"check --file no-such-file", "no-such-file"},
		{"check --file -", "no names"},
		{"prices", "DOMAIN"},
		{"prices kettlory", "namebeta-mcp: domain: A full domain name is required\n"},
		{"prices a.com --years 0", "from 1 to 10"},
		{"prices a.com --currency QQQ", "namebeta-mcp: currency: Unknown currency"},
		{"search", "specify a name"},
		{"search !!!", "Invalid domain format"},
		{"search a --max-price NaN", "an amount"},
		{"whois a.com b.com", "DOMAIN"},
		{"whois a.nosuchtld", "Invalid domain format"},
		{"dns a.com --types ptr", "not one of A, AAAA"},
		{"dns localhost", "Invalid domain format"},
		{"doctor now", "no arguments"},
	} {
		t.Run(tt.args, func(t *testing.T) { h.run(strings.Fields(tt.args)...).assertOutput(t, exitUsage, "", tt.expected) })
	}
	if n := h.sim.Queries(simulator.DNS) + h.sim.Queries(simulator.RDAP); n > 0 {
		t.Errorf("%d queries were sent", n)
	}
}

func TestEachToolCommandHasExamples(t *testing.T) {
	h := newCLIHarness(t, nil)
	for _, name := range []string{"check", "prices", "search", "whois", "dns", "doctor"} {
		h.run(name, "--help").assertOutput(t, exitOK, "  namebeta-mcp "+name, "")
	}
}

func TestWhoisCommand(t *testing.T) {
	h := newCLIHarness(t, nil)
	h.run("whois", "https://www.taken-shop.com/").assertOutput(t, exitOK, "Registrar: "+simulator.Registrar, "")
	h.run("whois", "taken-shop.com", "--json").assertOutput(t, exitOK, `"created": "`+simulator.Created, "")
	h.run("whois", "kettlory.com").assertOutput(t, exitOK, "kettlory.com: available", "")
	h.run("whois", "garbled-shop.com").assertOutput(t, exitFailed, "", "No response")
}

func TestWhoisFailsIfOnlyDNSResponds(t *testing.T) {
	h := newCLIHarness(t, newOutageFault(simulator.RDAP))
	h.run("whois", "taken-shop.com").assertOutput(t, exitFailed, "taken-shop.com: taken", "no record")
}

func TestDNSCommand(t *testing.T) {
	h := newCLIHarness(t, nil)
	h.run("dns", "taken-shop.com", "--types", "mx, a").assertOutput(t, exitOK, "taken-shop.com  MX    3600  10 mail.taken-shop.com.\n", "")
	h.run("dns", "kettlory.com", "--json").assertOutput(t, exitOK, `"records": []`, "")
	h.run("dns", "kettlory.com").assertOutput(t, exitOK, "no such name", "")
	h.run("dns", "throttled-shop.com").assertOutput(t, exitFailed, "", "No response")
}

func newOutageFault(p simulator.Protocol) func(simulator.Query) simulator.Fault {
	return func(q simulator.Query) simulator.Fault {
		if q.Protocol == p {
			return simulator.Fault{Kind: simulator.FaultOutage}
		}
		return simulator.Fault{}
	}
}

func TestFormatViolationsPrintsEachOnOneLine(t *testing.T) {
	actual := formatViolations([]schema.Violation{
		{Path: "tlds[1]", Message: "expected at most\x1b 63 characters"},
		{Message: "expected object"},
	})

	if expected := "tlds[1]: expected at most\ufffd 63 characters\narguments: expected object"; actual != expected {
		t.Errorf("formatViolations = %q, expected %q", actual, expected)
	}
}
