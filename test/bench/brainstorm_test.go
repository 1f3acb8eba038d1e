package bench

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"namebeta-mcp/internal/sandbox/simulator"
	"namebeta-mcp/internal/sandbox/simulator/simulatortest"
	"namebeta-mcp/tools/checkavailability"
)

// brainstormSuffixes is the mix of one call, as a founder might try it.
var brainstormSuffixes = slices.Concat(
	slices.Repeat([]string{"com"}, 8), slices.Repeat([]string{"io", "ai"}, 3), []string{"dev", "dev", "app", "co", "net", "org"})

// BenchmarkBrainstorm reproduces the headline figures: calls of 20 new names, 65% of them taken,
// over stdio, with the network model's delays. Run it with -benchtime 10x.
func BenchmarkBrainstorm(b *testing.B) {
	env := newBenchEnvironment(b, simulatortest.Options{Latency: simulator.ModelLatency, HasWHOIS: true})
	session := connectClient(b, &mcp.CommandTransport{Command: env.newCommand(b, "stdio")})
	rng := rand.New(rand.NewPCG(*seed, 0))
	var durations []time.Duration
	for b.Loop() {
		var names []string
		for _, suffix := range brainstormSuffixes {
			name := fmt.Sprintf("kettle%d.%s", nameCounter.Add(1), suffix)
			if rng.Float64() < 0.65 {
				name = "taken-" + name
			}
			names = append(names, name)
		}
		start := time.Now()
		if err := callTool(b, session, "check_availability", checkavailability.Input{Domains: names}); err != nil {
			b.Fatal(err)
		}
		durations = append(durations, time.Since(start))
	}
	b.ReportMetric(float64(durations[0].Milliseconds()), "first-ms")
	slices.Sort(durations)
	b.ReportMetric(float64(durations[len(durations)/2].Milliseconds()), "median-ms")
	b.ReportMetric(float64(env.Queries(simulator.RDAP)+env.Queries(simulator.WHOIS)), "registry-queries")
}
