package e2e

import (
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"sync"
	"testing"
	"time"

	"namebeta-mcp/internal/store/storetest"
)

func readPeakMemoryMiB(t *testing.T, p *process) int {
	t.Helper()
	_, field, _ := strings.Cut(readTestFile(t, fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid)), "VmHWM:")
	var kibibytes int
	_, err := fmt.Sscan(field, &kibibytes)
	storetest.RequireNoError(t, err)
	return kibibytes >> 10
}

// openStalledConnections opens count connections that are silent, idle after one request, or
// stalled in their headers or their body.
func openStalledConnections(t *testing.T, address string, count int) {
	const head = "POST /mcp HTTP/1.1\r\nHost: localhost\r\n"
	padding := "X-Padding: " + strings.Repeat("a", 30_000)
	texts := []string{
		"",
		"GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n",
		head + padding,
		head + padding + "\r\nContent-Length: 65000\r\n\r\n" + strings.Repeat("a", 64_000),
	}
	var wg sync.WaitGroup
	for _, text := range texts {
		wg.Go(func() {
			for range count / len(texts) {
				conn, err := net.Dial("tcp", address)
				if err != nil {
					t.Error(err)
					return
				}
				t.Cleanup(func() { conn.Close() })
				_, _ = io.WriteString(conn, text) // It fails if the server evicts conn first.
			}
		})
	}
	wg.Wait()
}

func TestStalledConnectionsDoNotLockOutUsers(t *testing.T) {
	for descriptorLimit, maxMiB := range map[int]int{1024: 256, 16384: 384} {
		t.Run(fmt.Sprint(descriptorLimit, " descriptors"), func(t *testing.T) {
			env, data, address := newEnvironment(t), "--data="+t.TempDir(), allocateAddress(t)
			key := env.createKey(t, data, "ada", "unlimited")
			cmd := env.newCommand(t)
			// RLIMIT_DATA stands in for a container's memory limit.
			script := fmt.Sprintf(`ulimit -n %d && ulimit -d %d && exec "$@"`, descriptorLimit, 512<<10)
			cmd.Path, cmd.Args = "/bin/sh", []string{"sh", "-c", script, "sh", env.binary, "serve", data, "--listen", address}
			server := startProcess(t, cmd)
			reusing := newEndpoint(t, "http://"+address, &http.Transport{})
			reconnecting := newEndpoint(t, "http://"+address, &http.Transport{DisableKeepAlives: true})
			server.waitUntilReady(t, reusing)

			// Each call has a new name, so that it needs descriptors for upstreams.
			var callCount int
			var slowest time.Duration
			callBothWays := func() {
				for _, client := range []endpoint{reusing, reconnecting} {
					start := time.Now()
					callCount++
					if response := client.checkDomain(key, fmt.Sprintf("kettlory%d.com", callCount)); !strings.Contains(response.body, `"status":"available"`) {
						t.Errorf("call %d = %v, expected an available name", callCount, response)
					}
					slowest = max(slowest, time.Since(start))
				}
			}
			callBothWays()
			slowest = 0
			opened := make(chan struct{})
			go func() {
				defer close(opened)
				openStalledConnections(t, address, 6000)
			}()
			for laterRounds := 0; laterRounds < 10; time.Sleep(20 * time.Millisecond) {
				callBothWays()
				select {
				case <-opened:
					laterRounds++
				default:
				}
			}

			descriptors, err := os.ReadDir(fmt.Sprintf("/proc/%d/fd", server.cmd.Process.Pid))
			peakMiB := readPeakMemoryMiB(t, server)
			server.kill()
			t.Logf("%d calls, the slowest in %v; peak memory %d MiB; %d descriptors; server CPU time %v",
				callCount, slowest, peakMiB, len(descriptors), cmd.ProcessState.UserTime()+cmd.ProcessState.SystemTime())
			if err != nil || peakMiB >= maxMiB || len(descriptors) > descriptorLimit*2/3 {
				t.Errorf("peak memory = %d MiB with %d descriptors (%v); expected under %d MiB and two thirds of the limit", peakMiB, len(descriptors), err, maxMiB)
			}
			if !strings.Contains(server.readOutput(t), "closing idle and unauthenticated connections") {
				t.Error("the server logged no eviction")
			}
		})
	}
}
