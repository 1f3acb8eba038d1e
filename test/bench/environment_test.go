package bench

import (
	"bufio"
	"encoding/json/v2"
	"fmt"
	"io"
	"net"
	"net/http"
	"os/exec"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"namebeta-mcp/internal/sandbox/simulator/simulatortest"
	"namebeta-mcp/internal/testenv"
)

// A benchEnvironment runs the built binary on simulated registries.
type benchEnvironment struct {
	*simulatortest.Environment
	binary string
}

func newBenchEnvironment(t testing.TB, opts simulatortest.Options) *benchEnvironment {
	return &benchEnvironment{simulatortest.Start(t, opts), testenv.BuildBinary(t)}
}

func (env *benchEnvironment) newCommand(t testing.TB, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), env.binary, args...)
	cmd.Env = env.Env
	return cmd
}

func (env *benchEnvironment) runCommand(t testing.TB, args ...string) string {
	t.Helper()
	out, err := env.newCommand(t, args...).Output()
	if err != nil {
		t.Fatalf("%.60q: %v", args, err)
	}
	return strings.TrimSpace(string(out))
}

// createKey makes a key whose limits are counted, and never reached.
func (env *benchEnvironment) createKey(t testing.TB, store ...string) string {
	return env.runCommand(t, append([]string{"key", "create", "--per-minute=1000000000", "--per-day=1000000000", "bench"}, store...)...)
}

// A server is a running `serve`.
type server struct {
	*exec.Cmd
	address, metrics string
}

// startServer starts cmd, which must be `serve`, and waits until it listens.
func startServer(t testing.TB, cmd *exec.Cmd) *server {
	t.Helper()
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	listener.Close()
	s := &server{Cmd: cmd, metrics: listener.Addr().String()}
	cmd.Args = append(cmd.Args, "--listen=127.0.0.1:0", "--metrics-listen="+s.metrics)
	log, err := cmd.StderrPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.kill)
	for lines := bufio.NewScanner(log); s.address == ""; {
		var line struct{ Address string }
		if !lines.Scan() || json.Unmarshal(lines.Bytes(), &line, json.MatchCaseInsensitiveNames(true)) != nil {
			t.Fatalf("serve did not start: %s", lines.Text())
		}
		s.address = line.Address
	}
	go io.Copy(io.Discard, log) //nolint:errcheck // it ends with the process
	return s
}

func (s *server) kill() {
	// Both fail only to say that the process is dead.
	_ = s.Process.Kill()
	_ = s.Wait()
}

// readMetric returns the value of a series that has no labels.
func (s *server) readMetric(t testing.TB, name string) float64 {
	t.Helper()
	client := http.Client{Transport: &http.Transport{DisableKeepAlives: true}}
	resp, err := client.Get("http://" + s.metrics + "/metrics")
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	for lines := bufio.NewScanner(resp.Body); lines.Scan(); {
		if text, ok := strings.CutPrefix(lines.Text(), name+" "); ok {
			value, _ := strconv.ParseFloat(text, 64)
			return value
		}
	}
	t.Skipf("this system reports no %s", name)
	return 0
}

// bearerTransport is a transport that adds a key.
type bearerTransport struct {
	*http.Transport
	key string
}

func (b bearerTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+b.key)
	return b.Transport.RoundTrip(req)
}

// connect returns a client of the server, and a function that drops its connections.
func (s *server) connect(t testing.TB, key string) (session *mcp.ClientSession, closeConnections func()) {
	transport := &http.Transport{MaxIdleConnsPerHost: 64}
	return connectClient(t, &mcp.StreamableClientTransport{
		Endpoint:   "http://" + s.address + "/mcp",
		HTTPClient: &http.Client{Transport: bearerTransport{transport, key}},
	}), transport.CloseIdleConnections
}

func connectClient(t testing.TB, transport mcp.Transport) *mcp.ClientSession {
	t.Helper()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "bench", Version: "1"}, nil).Connect(t.Context(), transport, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	return session
}

// callTool calls a tool, and returns an error unless it succeeded.
func callTool(t testing.TB, session *mcp.ClientSession, tool string, arguments any) error {
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: arguments})
	if err == nil && result.IsError {
		return fmt.Errorf("%s: %s", tool, result.Content[0].(*mcp.TextContent).Text)
	}
	return err
}

var nameCounter atomic.Int64

// generateNames returns names that were never queried. Two in three are taken.
func generateNames(n int) []string {
	names := make([]string, n)
	for i := range names {
		names[i] = fmt.Sprintf("%skettle%d.%s", []string{"taken-", "", "taken-"}[i%3], nameCounter.Add(1), []string{"com", "io", "de", "co.uk"}[i%4])
	}
	return names
}
