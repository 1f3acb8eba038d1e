package bench

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"namebeta-mcp/internal/lookup/zoneindex"
	"namebeta-mcp/internal/lookup/zoneindex/zonetest"
	"namebeta-mcp/internal/sandbox/simulator"
	"namebeta-mcp/internal/sandbox/simulator/simulatortest"
	"namebeta-mcp/tools/checkavailability"
)

const indexedNameCount = 1_000_000

// BenchmarkZoneIndex runs the binary with an index of .com, and the network model's delays.
func BenchmarkZoneIndex(b *testing.B) {
	env, directory := newBenchEnvironment(b, simulatortest.Options{Latency: simulator.ModelLatency}), b.TempDir()
	zonetest.Import(b, directory, zonetest.StreamSyntheticZone(b, indexedNameCount), zoneindex.ImportOptions{})
	env.Env = append(env.Env, "NAMEBETA_ZONE_DIR="+directory)

	// measureCalls reports the median duration of calls with 20 names that were never queried.
	measureCalls := func(b *testing.B, availableCount int) {
		session, nameIndex := connectClient(b, &mcp.CommandTransport{Command: env.newCommand(b, "stdio")}), 0
		var durations []time.Duration
		for b.Loop() {
			names := make([]string, 20)
			for i := range names {
				if nameIndex++; i < availableCount {
					names[i] = fmt.Sprintf("kettle%d.com", nameIndex)
				} else {
					names[i] = string(zonetest.AppendSyntheticName(nil, nameIndex%indexedNameCount))
				}
			}
			start := time.Now()
			if err := callTool(b, session, "check_availability", checkavailability.Input{Domains: names}); err != nil {
				b.Fatal(err)
			}
			durations = append(durations, time.Since(start))
		}
		if queryCount := env.Queries(simulator.RDAP); queryCount < availableCount*b.N {
			b.Errorf("%d registry queries, expected at least %d", queryCount, availableCount*b.N)
		}
		slices.Sort(durations)
		b.ReportMetric(durations[len(durations)/2].Seconds()*1000, "median-ms")
	}
	b.Run("stdio-20-taken", func(b *testing.B) { measureCalls(b, 0) })
	b.Run("stdio-13-taken-7-free", func(b *testing.B) { measureCalls(b, 7) })

	b.Run("check-million-csv", func(b *testing.B) {
		var names []byte
		for i := range indexedNameCount {
			names = append(zonetest.AppendSyntheticName(names, i), '\n')
		}
		path := filepath.Join(b.TempDir(), "names.txt")
		if err := os.WriteFile(path, names, 0o600); err != nil {
			b.Fatal(err)
		}
		for b.Loop() {
			var gcTrace bytes.Buffer
			cmd := env.newCommand(b, "check", "--file", path, "--csv")
			cmd.Env, cmd.Stderr = append(slices.Clone(cmd.Env), "GODEBUG=gctrace=1"), &gcTrace
			output, err := cmd.Output()
			if hitCount := bytes.Count(output, []byte(",zone,")); err != nil || hitCount != indexedNameCount {
				b.Fatalf("%d rows from the zone, expected %d: %v\n%.300s", hitCount, indexedNameCount, err, output)
			}
			b.ReportMetric((cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds(), "cpu-s")
			b.ReportMetric(parsePeakHeap(gcTrace.Bytes()), "peak-heap-MiB")
		}
	})
}

// heapSizesPattern captures the heap's size at the end of a collection, and the goal that started it.
var heapSizesPattern = regexp.MustCompile(`\d+->(\d+)->\d+ MB, (\d+) MB goal`)

// parsePeakHeap returns the largest heap size, in MiB, in the output of GODEBUG=gctrace=1.
func parsePeakHeap(gcTrace []byte) (peak float64) {
	for _, match := range heapSizesPattern.FindAllSubmatch(gcTrace, -1) {
		for _, digits := range match[1:] {
			size, _ := strconv.ParseFloat(string(digits), 64)
			peak = max(peak, size)
		}
	}
	return peak
}
