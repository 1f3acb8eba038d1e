package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"namebeta-mcp/internal/sandbox/simulator"
	"namebeta-mcp/internal/testenv"
)

func TestProcessesOfOneUserShareRegistryBudget(t *testing.T) {
	t.Parallel()
	const burst = 7
	env := newRateLimitedEnvironment(t, burst, time.Hour)
	var group sync.WaitGroup
	for i := range 3 {
		group.Go(func() {
			args := []string{"check", "--data", t.TempDir()}
			for j := range 5 {
				args = append(args, fmt.Sprintf("held-shop-%d-%d.com", i, j))
			}
			_ = env.newCommand(t, args...).Run() // it fails unless this process gets five permits
		})
	}
	group.Wait()

	storeFlag := "--data=" + t.TempDir()
	key := env.createKey(t, storeFlag, "ada", "unlimited")
	response := env.startNode(t, storeFlag).callTool(key, "check_availability", `{"domains":["taken-shop.com","kettlory.com"]}`)

	if actual := env.Queries(simulator.RDAP); actual != burst {
		t.Errorf("the registry got %d queries, expected its one budget of %d", actual, burst)
	}
	for _, expected := range []string{`"reason":"registry_busy"`, `"delegated":false`, `"retry_after_seconds":35`, "DNS did not find it", "try again in 35"} {
		if actual := strings.Replace(response.String(), "3600", "3599", 2); !strings.Contains(actual, expected) {
			t.Errorf("response lacks %s: %s", expected, actual)
		}
	}
}

// startDelayingProxy forwards connections to address, and delays each response by *latency.
func startDelayingProxy(t *testing.T, address string, latency *atomic.Int64) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			go func() {
				defer client.Close()
				server, err := net.Dial("tcp", address)
				if err != nil {
					return
				}
				defer server.Close()
				go io.Copy(delayedWriter{client, latency}, server) //nolint:errcheck // it ends when either side closes
				_, _ = io.Copy(server, client)
			}()
		}
	}()
	return listener.Addr().String()
}

type delayedWriter struct {
	writer  io.Writer
	latency *atomic.Int64
}

func (w delayedWriter) Write(data []byte) (int, error) {
	time.Sleep(time.Duration(w.latency.Load()))
	return w.writer.Write(data)
}

func TestSlowRedisFailsNoLookup(t *testing.T) {
	t.Parallel()
	env, redis := newEnvironment(t), testenv.StartRedis(t)
	warmKey, coldKey := env.createKey(t, "--redis="+redis.URL(), "ada", "unlimited"), env.createKey(t, "--redis="+redis.URL(), "bob", "unlimited")
	var latency atomic.Int64
	node := env.startNode(t, "--redis=redis://"+startDelayingProxy(t, redis.Addr, &latency), "--deadline=2s")
	assertSuccess(t, "a call before the latency", node.checkDomain(warmKey, "kettlory.com"))

	latency.Store(int64(800 * time.Millisecond))
	for i, key := range []string{warmKey, coldKey, warmKey, coldKey} {
		start := time.Now()
		assertSuccess(t, fmt.Sprint("call ", i), node.checkDomain(key, fmt.Sprintf("kettlory%d.com", i)))
		t.Logf("call %d took %v", i, time.Since(start))
	}
}

func TestPauseIsLoggedAndCounted(t *testing.T) {
	t.Parallel()
	env, data, metricsAddress := newEnvironment(t), "--data="+t.TempDir(), allocateAddress(t)
	key := env.createKey(t, data, "ada", "unlimited")
	node := env.startNode(t, data, "--metrics-listen", metricsAddress, "--deadline=2s")
	node.checkDomain(key, "throttled-zanzibar.com")

	scrape := newEndpoint(t, "http://"+metricsAddress, &http.Transport{}).get("/metrics").body
	node.stop(t)
	output := scrape + node.readOutput(t)
	for _, pattern := range []string{
		`namebeta_registry_pauses_total\{cause="throttled",host="[^"]+",protocol="rdap"\} [1-9]`,
		`namebeta_registry_pause_end_timestamp_seconds\{host="[^"]+",protocol="rdap"\} [1-9][.\d]*e\+09`,
		`WARN.*registry host paused.*protocol\W+rdap\W+host\W+\w.*cause\W+throttled\W+duration\W+\d`,
	} {
		if !regexp.MustCompile(pattern).MatchString(output) {
			t.Errorf("no match for %s in the metrics and the log:\n%s", pattern, output)
		}
	}
	if strings.Contains(output, "zanzibar") {
		t.Errorf("the metrics or the log contain the name:\n%s", output)
	}
}
