package e2e

import (
	"bytes"
	"cmp"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/sandbox/simulator/simulatortest"
	"namebeta-mcp/internal/testenv"
)

// sharedBinary is the one binary that the package's tests share.
var sharedBinary struct {
	sync.Mutex
	dir, path string
}

func TestMain(m *testing.M) {
	var err error
	if sharedBinary.dir, err = os.MkdirTemp("", "e2e"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(sharedBinary.dir)
	m.Run()
}

// getSharedBinary returns the path of the binary, which the first caller builds.
func getSharedBinary(t testing.TB) string {
	t.Helper()
	sharedBinary.Lock()
	defer sharedBinary.Unlock()
	if sharedBinary.path == "" {
		from := testenv.BuildBinary(t)
		to := filepath.Join(sharedBinary.dir, filepath.Base(from))
		if err := os.Rename(from, to); err != nil {
			t.Fatal(err)
		}
		sharedBinary.path = to
	}
	return sharedBinary.path
}

// An environment runs the binary on simulated upstreams.
type environment struct {
	*simulatortest.Environment
	binary string
}

// newRateLimitedEnvironment starts the simulators. The registry takes a burst of queries at
// once, and then one each interval.
func newRateLimitedEnvironment(t testing.TB, burst int, interval time.Duration) *environment {
	t.Helper()
	return &environment{simulatortest.Start(t, simulatortest.Options{Rate: tld.Rate{Burst: burst, Interval: interval}}), getSharedBinary(t)}
}

// newEnvironment returns an environment whose registry has no rate limit.
func newEnvironment(t testing.TB) *environment {
	t.Helper()
	return newRateLimitedEnvironment(t, 0, 0)
}

func (env *environment) newCommand(t testing.TB, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(t.Context(), env.binary, args...)
	cmd.Env, cmd.Dir = env.Env, sharedBinary.dir
	return cmd
}

// runCommand runs a command that must succeed, and returns its output, trimmed.
func (env *environment) runCommand(t testing.TB, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := env.newCommand(t, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%q: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSpace(string(out))
}

// runFailingCommand runs a command that must fail, and returns its exit code and output.
func (env *environment) runFailingCommand(t testing.TB, args ...string) (int, string) {
	t.Helper()
	cmd := env.newCommand(t, args...)
	// A server that wrongly starts would never exit.
	p := startProcess(t, cmd)
	testenv.WaitUntil(t, "the command ends", p.hasExited)
	exit, ok := errors.AsType[*exec.ExitError](p.err)
	if !ok {
		t.Fatalf("%q = %v, expected a failure", args, p.err)
	}
	return exit.ExitCode(), p.readOutput(t)
}

// createKey makes a key with no limit by the minute. Store is the flag that names the store.
func (env *environment) createKey(t testing.TB, store, account, perDay string) string {
	t.Helper()
	return env.runCommand(t, "key", "create", store, "--per-minute=unlimited", "--per-day="+perDay, account)
}

// A process is a running program, which the end of its test kills.
type process struct {
	cmd  *exec.Cmd
	log  string
	done chan struct{}
	err  error // set once done is closed
}

func startProcess(t testing.TB, cmd *exec.Cmd) *process {
	t.Helper()
	log, err := os.Create(filepath.Join(t.TempDir(), "log"))
	if err != nil {
		t.Fatal(err)
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	p := &process{cmd: cmd, log: log.Name(), done: make(chan struct{})}
	go func() {
		p.err = cmd.Wait()
		close(p.done)
	}()
	t.Cleanup(func() {
		p.kill()
		if out := p.readOutput(t); t.Failed() {
			t.Logf("%q ended its output with:\n%s", cmd.Args, out[max(0, len(out)-1500):])
		}
	})
	return p
}

func (p *process) hasExited() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// readOutput returns all that the process has written.
func (p *process) readOutput(t testing.TB) string { return readTestFile(t, p.log) }

// kill sends SIGKILL and waits for the exit.
func (p *process) kill() {
	_ = p.cmd.Process.Kill() // it may have ended already
	<-p.done
}

// stop sends SIGTERM, and expects a clean exit.
func (p *process) stop(t testing.TB) {
	t.Helper()
	if err := p.cmd.Process.Signal(syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	if <-p.done; p.err != nil {
		t.Fatalf("after SIGTERM: %v", p.err)
	}
}

// waitUntilReady waits until the process is ready at an endpoint.
func (p *process) waitUntilReady(t testing.TB, e endpoint) {
	t.Helper()
	testenv.WaitUntil(t, e.origin+" is ready", func() bool {
		if p.hasExited() {
			t.Fatalf("%q ended early: %v", p.cmd.Args, p.err)
		}
		return e.get("/readyz").status == http.StatusOK
	})
}

// A node is one `serve`.
type node struct {
	*process
	endpoint
	addr string

	env  *environment
	args []string
}

// startNode starts a server with these flags, and waits until it is ready.
func (env *environment) startNode(t testing.TB, flags ...string) *node {
	t.Helper()
	addr := allocateAddress(t)
	n := &node{
		endpoint: newEndpoint(t, "http://"+addr, &http.Transport{}),
		addr:     addr,
		env:      env,
		args:     slices.Concat([]string{"serve", "--listen", addr}, flags),
	}
	n.start(t)
	return n
}

// start runs a stopped or killed node again, at the same address.
func (n *node) start(t testing.TB) {
	t.Helper()
	n.client.CloseIdleConnections()
	n.process = startProcess(t, n.env.newCommand(t, n.args...))
	n.waitUntilReady(t, n.endpoint)
}

// An endpoint is a server as a client sees it. It follows no redirect.
type endpoint struct {
	origin string
	client *http.Client
}

func newEndpoint(t testing.TB, origin string, transport *http.Transport) endpoint {
	transport.MaxIdleConnsPerHost = 256
	t.Cleanup(transport.CloseIdleConnections)
	return endpoint{origin, &http.Client{
		Transport:     transport,
		Timeout:       time.Minute,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// An httpResponse is a buffered response. Status 0 means a transport error, whose text is in body.
type httpResponse struct {
	status int
	header http.Header
	body   string
}

func (a httpResponse) String() string { return fmt.Sprintf("%d %s", a.status, a.body) }

// isToolSuccess reports whether a tool gave a result that is no error.
func (a httpResponse) isToolSuccess() bool {
	var message struct{ Result *struct{ IsError bool } }
	return a.status == http.StatusOK && json.Unmarshal([]byte(a.body), &message, json.MatchCaseInsensitiveNames(true)) == nil && message.Result != nil && !message.Result.IsError
}

// sendRequest makes one request. Headers are pairs of name and value.
func (e endpoint) sendRequest(method, path, body string, headers ...string) httpResponse {
	request, err := http.NewRequest(method, e.origin+path, strings.NewReader(body))
	if err != nil {
		return httpResponse{body: err.Error()}
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := e.client.Do(request)
	if err != nil {
		return httpResponse{body: err.Error()}
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return httpResponse{body: err.Error()}
	}
	return httpResponse{response.StatusCode, response.Header, string(text)}
}

func (e endpoint) get(path string) httpResponse { return e.sendRequest(http.MethodGet, path, "") }

// callTool calls a tool. Arguments are JSON.
func (e endpoint) callTool(token, tool, arguments string, headers ...string) httpResponse {
	return e.sendRequest(http.MethodPost, "/mcp",
		fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":%q,"arguments":%s}}`, tool, cmp.Or(arguments, "{}")),
		slices.Concat([]string{
			"Authorization", "Bearer " + token,
			"Content-Type", "application/json",
			"Accept", "application/json, text/event-stream",
		}, headers)...)
}

// checkDomain calls check_availability on one name.
func (e endpoint) checkDomain(token, domain string, headers ...string) httpResponse {
	return e.callTool(token, "check_availability", fmt.Sprintf(`{"domains":[%q]}`, domain), headers...)
}

func assertSuccess(t testing.TB, description string, got httpResponse) {
	t.Helper()
	if !got.isToolSuccess() {
		t.Fatalf("%s: got %v, expected a successful tool result", description, got)
	}
}

func assertStatusCode(t testing.TB, description string, got httpResponse, status int) {
	t.Helper()
	if got.status != status {
		t.Fatalf("%s: got %v, expected status %d", description, got, status)
	}
}

// allocateAddress returns a free port on loopback. It lies below the range that
// the system assigns to ephemeral ports, so no connection takes it while its server restarts.
func allocateAddress(t testing.TB) string {
	t.Helper()
	for range 100 {
		addr := fmt.Sprintf("127.0.0.1:%d", 20000+rand.N(12000))
		if _, allocated := allocatedAddresses.LoadOrStore(addr, true); allocated {
			continue
		}
		if listener, err := net.Listen("tcp", addr); err == nil {
			listener.Close()
			return addr
		}
	}
	t.Fatal("no port is free")
	return ""
}

var allocatedAddresses sync.Map

func readTestFile(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func writeTestFile(t testing.TB, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}
