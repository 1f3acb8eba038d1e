package searchdomains

import (
	"context"
	"iter"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain"
)

// A fakeChecker has the production policy, and takes each name's state from its label or suffix.
type fakeChecker struct {
	*availability.Checker
	checkCount atomic.Int64
}

func (c *fakeChecker) Screen(_ context.Context, names iter.Seq2[int, domain.Name], onResult func(int, availability.Result)) {
	for i, name := range names {
		if strings.HasPrefix(name.Label(), "taken") {
			onResult(i, availability.Result{Status: availability.Taken})
		} else {
			onResult(i, availability.Result{Status: availability.Unconfirmed, Reason: availability.DNSOnly})
		}
	}
}

func (c *fakeChecker) Check(ctx context.Context, name domain.Name, _ availability.CheckOptions) availability.Result {
	c.checkCount.Add(1)
	time.Sleep(100 * time.Millisecond)
	switch {
	case name.Suffix() == "net":
		<-ctx.Done()
		fallthrough
	case name.Suffix() == "org":
		return availability.Result{Status: availability.Unknown, Reason: availability.RegistryTimeout}
	case strings.HasPrefix(name.Label(), "held"):
		return availability.Result{Status: availability.Taken}
	}
	return c.ClassifyUnregistered(name)
}

// runSearch calls the tool under a fake clock, and returns the number of registry lookups.
func runSearch(t *testing.T, in Input) (out Output, checkCount int64, elapsed time.Duration) {
	t.Helper()
	in.LabelPrefixes, in.LabelSuffixes = noAffixes, noAffixes
	synctest.Test(t, func(t *testing.T) {
		checker, start := &fakeChecker{Checker: availability.NewChecker(tlds, availability.Sources{}, availability.Options{})}, time.Now()
		var err error
		if out, err = New(tlds, checker, newTestCatalog(t)).Call(t.Context(), in); err != nil {
			t.Fatal(err)
		}
		checkCount, elapsed = checker.checkCount.Load(), time.Since(start)
	})
	return out, checkCount, elapsed
}

func listDomains(out Output) (domains []string) {
	for _, row := range out.Results {
		domains = append(domains, row.Domain)
	}
	return domains
}

func TestSearchQueriesOnlyTheBestCandidates(t *testing.T) {
	names := slices.Concat(generatePhrases("taken%d", 80), generatePhrases("held%d", 2), generatePhrases("kettle%d", 18))
	out, checkCount, _ := runSearch(t, Input{Names: names, TLDs: []string{"com", "io"}, Limit: 3})
	if expected := []string{"kettle0.com", "kettle0.io", "kettle1.com"}; !slices.Equal(listDomains(out), expected) || checkCount != 7 {
		t.Errorf("results = %q after %d lookups, expected %q after 7", listDomains(out), checkCount, expected)
	}
	if out.Checked != 200 || out.Unavailable != 164 || out.NotConfirmed != 33 {
		t.Errorf("counts do not add up:\n%s", formatText(out))
	}
}

func TestSearchAbandonsFailingAndSlowSuffixes(t *testing.T) {
	out, checkCount, elapsed := runSearch(t, Input{Names: generatePhrases("kettle%d", 100), TLDs: []string{"org", "net", "com"}, Limit: 20, OnlyAvailable: true})
	if len(out.Results) != 20 || out.FailedCount == 0 || checkCount > 50 || elapsed > 5*time.Second {
		t.Errorf("%d lookups in %v, expected 20 available names from at most 50 in 5 s:\n%s", checkCount, elapsed, formatText(out))
	}
}

func TestSearchPassesOverSaturatedRegistry(t *testing.T) {
	out, _, _ := runSearch(t, Input{Names: generatePhrases("kettle%d", 30), TLDs: []string{"shop", "com"}, Limit: 10})
	shopNames := slices.DeleteFunc(listDomains(out), func(name string) bool { return !strings.HasSuffix(name, ".shop") })
	if len(out.Results) != 10 || !slices.Equal(shopNames, []string{"kettle0.shop"}) {
		t.Errorf("results = %q, expected the one .shop name that its registry's burst permits", listDomains(out))
	}
}

func TestSearchReportsTimeoutsAtTheDeadline(t *testing.T) {
	out, _, elapsed := runSearch(t, Input{Name: "kettlory", TLDs: []string{"net", "com"}})
	if !slices.Equal(out.Failed, []string{"kettlory.net"}) || len(out.Results) != 2 || elapsed != 8*time.Second {
		t.Errorf("after %v:\n%s", elapsed, formatText(out))
	}
}

func TestSearchQueriesUnconfirmableNamesLast(t *testing.T) {
	in := Input{Names: append(generatePhrases("q%d", 10), "kettlory"), TLDs: []string{"com"}, Limit: 3, OnlyAvailable: true}
	out, checkCount, _ := runSearch(t, in)
	if !slices.Equal(listDomains(out), []string{"kettlory.com"}) || !slices.Equal(out.Unconfirmed, []string{"q0.com", "q1.com"}) || out.NotConfirmed != 8 || checkCount != 3 {
		t.Errorf("after %d lookups:\n%s", checkCount, formatText(out))
	}
}
