package zoneindex_test

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"testing"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/lookup/zoneindex"
	"namebeta-mcp/internal/lookup/zoneindex/zonetest"
)

var zoneSize = flag.Int("names", 5_000_000, "the size of the synthetic zone; .com has 171000000")

// BenchmarkZone imports a streamed synthetic zone, and then looks random names up in its index, on one core.
func BenchmarkZone(b *testing.B) {
	directory := b.TempDir()
	b.Run("import", func(b *testing.B) {
		var info zoneindex.Info
		for b.Loop() {
			info = zonetest.Import(b, directory, zonetest.StreamSyntheticZone(b, *zoneSize), zoneindex.ImportOptions{})
		}
		if info.NameCount != *zoneSize {
			b.Errorf("NameCount = %d, expected %d", info.NameCount, *zoneSize)
		}
		var memory runtime.MemStats
		runtime.ReadMemStats(&memory)
		b.ReportMetric(float64(memory.HeapSys)/(1<<20), "peak-heap-MiB")
		b.ReportMetric(float64(info.SizeBytes)/float64(info.NameCount), "bytes/name")
	})
	b.Run("verify", func(b *testing.B) {
		for b.Loop() {
			if states, _ := newTestSet(directory).List(); len(states) != 1 || states[0].Err != nil {
				b.Fatalf("List() = %+v, expected the index of the import benchmark", states)
			}
		}
	})
	names := make([]domain.Name, 1<<21) // too many for their entries to stay in the processor's cache
	for i := range names {
		names[i], _ = domain.Parse(string(zonetest.AppendSyntheticName(nil, i%2**zoneSize+rand.IntN(*zoneSize))))
	}
	// A call looks its names up singly, and a search or a list in batches.
	for _, batchSize := range []int{1, zoneindex.BatchSize} {
		b.Run(fmt.Sprint("lookup-batch-of-", batchSize), func(b *testing.B) {
			set, now, matches := newTestSet(directory), time.Now(), make([]zoneindex.Match, batchSize)
			_, _ = set.List()
			for start := 0; b.Loop(); start = (start + batchSize) % len(names) {
				set.LookupAll(names[start:start+batchSize], now, matches)
				for i, match := range matches {
					if expected := [...]zoneindex.Outcome{zoneindex.Hit, zoneindex.Miss}[(start+i)%2]; match.Outcome != expected {
						b.Fatalf("the match of %s is %+v, expected outcome %d", names[start+i], match, expected)
					}
				}
			}
			b.ReportMetric(float64(b.N*batchSize)/b.Elapsed().Seconds(), "lookups/s")
		})
	}
}
