package bench

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"namebeta-mcp/internal/sandbox/simulator"
	"namebeta-mcp/internal/sandbox/simulator/simulatortest"
	"namebeta-mcp/internal/testenv"
	"namebeta-mcp/tools/checkavailability"
)

var (
	soakDuration = flag.Duration("soak", 2*time.Second, "how long TestSoak runs")
	killCount    = flag.Int("kills", 3, "how many times TestStoreSurvivesSIGKILL kills the server")
)

// startLoad makes calls with uncached names until stop, which returns the counts of successful and failed calls.
func startLoad(t *testing.T, session *mcp.ClientSession) (stop func() (succeeded, failed int64)) {
	ctx, cancel := context.WithCancel(t.Context())
	var (
		wg                         sync.WaitGroup
		successCount, failureCount atomic.Int64
	)
	for range 4 {
		wg.Go(func() {
			for ticker := time.Tick(40 * time.Millisecond); ctx.Err() == nil; <-ticker {
				if callTool(t, session, "check_availability", checkavailability.Input{Domains: generateNames(20)}) == nil {
					successCount.Add(1)
				} else {
					failureCount.Add(1)
				}
			}
		})
	}
	return func() (int64, int64) {
		cancel()
		wg.Wait()
		return successCount.Load(), failureCount.Load()
	}
}

func TestSoak(t *testing.T) {
	env := newBenchEnvironment(t, simulatortest.Options{})
	key, s := env.createKey(t), startServer(t, env.newCommand(t, "serve"))
	goroutines, files := s.readMetric(t, "go_goroutines"), s.readMetric(t, "process_open_fds")
	session, closeConnections := s.connect(t, key)

	stop := startLoad(t, session)
	var megabytes, heapMegabytes [10]int
	for i := range megabytes {
		time.Sleep(*soakDuration / 10)
		megabytes[i] = int(s.readMetric(t, "process_resident_memory_bytes") / 1e6)
		// The collector's goal is twice the live heap. Unlike resident memory, it excludes the binary's pages.
		heapMegabytes[i] = int(s.readMetric(t, "go_memstats_next_gc_bytes") / 2e6)
	}
	succeeded, failed := stop()
	closeConnections()

	// What may stay is the pool of connections to the one registry: a file and two goroutines each.
	const maxPooledConnections, tolerance = 64, 8
	var extraGoroutines, extraFiles float64
	for range 100 {
		time.Sleep(100 * time.Millisecond)
		extraGoroutines, extraFiles = s.readMetric(t, "go_goroutines")-goroutines, s.readMetric(t, "process_open_fds")-files
		if extraGoroutines <= 2*maxPooledConnections+tolerance && extraFiles <= maxPooledConnections+tolerance {
			break
		}
	}
	t.Logf("%d calls of 20 new names; resident MB at each tenth: %v; live heap MB: %v; afterwards %+v goroutines and %+v files",
		succeeded, megabytes, heapMegabytes, extraGoroutines, extraFiles)
	if succeeded == 0 || failed > 0 || extraGoroutines > 2*maxPooledConnections+tolerance || extraFiles > maxPooledConnections+tolerance {
		t.Errorf("%d calls failed, or something leaked", failed)
	}
	// The heap may grow only with the result cache, and so stops when that is full.
	const baseBytes, bytesPerEntry, maxCacheEntries = 21e6, 800, 50_000
	maxMegabytes := int(baseBytes+bytesPerEntry*min(succeeded*20, maxCacheEntries)) / 1e6
	if peak := slices.Max(heapMegabytes[:]); peak > maxMegabytes {
		t.Errorf("the live heap reached %d MB after %d names, expected at most %d MB", peak, succeeded*20, maxMegabytes)
	}
}

func TestStoreSurvivesSIGKILL(t *testing.T) {
	env := newBenchEnvironment(t, simulatortest.Options{})
	keys, rng := []string{env.createKey(t)}, rand.New(rand.NewPCG(*seed, 0))
	for round := range *killCount + 1 {
		s := startServer(t, env.newCommand(t, "serve"))
		var session *mcp.ClientSession
		for i, key := range keys {
			session, _ = s.connect(t, key)
			if err := callTool(t, session, "check_availability", checkavailability.Input{Domains: generateNames(1)}); err != nil {
				t.Fatalf("after %d kills, key %d: %v", round, i, err)
			}
		}
		stop := startLoad(t, session)
		keys = append(keys, env.createKey(t))
		time.Sleep(time.Duration(rng.IntN(700)) * time.Millisecond)
		s.kill()
		stop()
	}
}

func TestOversizedInputIsRejectedUnderMemoryLimit(t *testing.T) {
	env := newBenchEnvironment(t, simulatortest.Options{Fault: func(q simulator.Query) simulator.Fault {
		if q.Protocol == simulator.RDAP && strings.HasPrefix(q.Name, "endless") {
			return simulator.Fault{Kind: simulator.FaultInfiniteBody}
		}
		return simulator.Fault{}
	}})
	key, cmd := env.createKey(t), env.newCommand(t, "serve")
	cmd.Path = testenv.FindProgram(t, "prlimit")
	cmd.Args = append([]string{cmd.Path, "--data=" + fmt.Sprint(384<<20)}, cmd.Args...)
	s := startServer(t, cmd)
	session, _ := s.connect(t, key)

	// send claims a body of some length, sends what it has, and returns the response's status.
	send := func(length int, body io.Reader) int {
		conn, err := net.Dial("tcp", s.address)
		if err != nil {
			return 0
		}
		defer conn.Close()
		fmt.Fprintf(conn, "POST /mcp HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\n"+
			"Accept: application/json, text/event-stream\r\nContent-Length: %d\r\n\r\n", key, length)
		go io.Copy(conn, body) //nolint:errcheck // the server is expected to close the connection
		resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
		if err != nil {
			return 0
		}
		resp.Body.Close()
		return resp.StatusCode
	}
	var wg sync.WaitGroup
	assertStatusConcurrently := func(description string, count, expected int, status func() int) {
		for range count {
			wg.Go(func() {
				if got := status(); got != expected {
					t.Errorf("%s: status %d, expected %d", description, got, expected)
				}
			})
		}
	}
	assertStatusConcurrently("a 1 GiB body", 20, http.StatusRequestEntityTooLarge, func() int { return send(1<<30, rand.NewChaCha8([32]byte{})) })
	assertStatusConcurrently("deep nesting", 20, http.StatusBadRequest, func() int { return send(60_000, strings.NewReader(strings.Repeat(`{"a":`, 12_000))) })
	assertStatusConcurrently("a slow sender", 200, http.StatusRequestTimeout, func() int { return send(60_000, strings.NewReader("{")) })
	var endless []string
	for _, name := range generateNames(20) {
		endless = append(endless, "endless"+name)
	}
	if err := callTool(t, session, "check_availability", checkavailability.Input{Domains: endless}); err == nil || !strings.Contains(strings.ToLower(err.Error()), "try again") {
		t.Errorf("endless responses gave %v", err)
	}
	if err := callTool(t, session, "check_availability", checkavailability.Input{Domains: generateNames(20)}); err != nil {
		t.Errorf("an ordinary call among the floods: %v", err)
	}
	t.Logf("resident: %.0f MB", s.readMetric(t, "process_resident_memory_bytes")/1e6)
	wg.Wait()
}
