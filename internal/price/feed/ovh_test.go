package feed_test

import (
	"fmt"
	"net/http"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/feed"
)

const (
	ovhPlanCount     = 950
	ovhPricingFormat = `{"mode":%q,"phase":%d,"interval":12,"intervalUnit":"month","price":849000000,"tax":195270000,"capacities":["installation","renew"],` +
		`"description":"One year of a domain name","quantity":{"min":1,"max":null},"repeat":{"min":1,"max":10},"strategy":"tiered","type":"rental","promotions":[]}`
)

var ovhPricings = strings.Repeat(fmt.Sprintf(ovhPricingFormat, "create-premium", 0)+",", 107) +
	fmt.Sprintf(ovhPricingFormat, "create-default", 0) + "," + fmt.Sprintf(ovhPricingFormat, "create-default", 1)

// startOVHServer serves a catalog with 31 MB of plans in the array memberName.
// It calls onPlan before it writes each plan.
func startOVHServer(t testing.TB, memberName string, onPlan func(index int)) price.Lister {
	return feed.NewOVH(startServer(t, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"locale":{"currencyCode":"EUR"},%q:[{}`, memberName)
		for index := range ovhPlanCount {
			onPlan(index)
			fmt.Fprintf(w, `,{"planCode":"tld%d","pricings":[%s]}`, index, ovhPricings)
		}
		fmt.Fprint(w, `]}`)
	})).Lister
}

func measureLiveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestOVHCatalogIsDecodedInBoundedMemory(t *testing.T) {
	const maxHeapGrowth = 2 << 20
	for memberName, expectedRowCount := range map[string]int{"plans": ovhPlanCount + 1, "addons": 0} {
		var heapAtLastPlan atomic.Int64
		lister := startOVHServer(t, memberName, func(index int) {
			if index == ovhPlanCount-1 {
				heapAtLastPlan.Store(measureLiveHeap())
			}
		})
		initialHeap := measureLiveHeap()

		rows, err := lister.ListPrices(t.Context())

		if err != nil || len(rows) != expectedRowCount {
			t.Errorf("%s: %d rows, %v; expected %d rows", memberName, len(rows), err, expectedRowCount)
		}
		if growth := heapAtLastPlan.Load() - initialHeap; growth > maxHeapGrowth {
			t.Errorf("%s: the live heap grew by %d bytes, expected at most %d", memberName, growth, maxHeapGrowth)
		}
	}
}

// BenchmarkOVHCatalog decodes a catalog of the real size. HeapSys is a high-water
// mark for the process, so run this benchmark alone.
func BenchmarkOVHCatalog(b *testing.B) {
	const maxHeapGrowth = 32 << 20
	lister, size := startOVHServer(b, "plans", func(int) {}), ovhPlanCount*len(ovhPricings)
	b.SetBytes(int64(size))

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	for b.Loop() {
		if rows, err := lister.ListPrices(b.Context()); err != nil || len(rows) < ovhPlanCount {
			b.Fatalf("%d rows, %v", len(rows), err)
		}
	}
	runtime.ReadMemStats(&after)

	growth := after.HeapSys - before.HeapInuse
	b.ReportMetric(float64(size)/1e6, "catalog-MB")
	b.ReportMetric(float64(growth)/1e6, "added-peak-MB")
	if growth > maxHeapGrowth {
		b.Errorf("the heap grew by %d MB, expected at most %d", growth>>20, maxHeapGrowth>>20)
	}
}
