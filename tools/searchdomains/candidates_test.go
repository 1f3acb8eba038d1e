package searchdomains

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/pricetest"
)

var (
	tlds      = tld.NewTable(tld.Options{})
	noAffixes = []string{}
	tenTLDs   = []string{"com", "net", "org", "io", "ai", "co", "app", "dev", "me", "xyz"}
)

func newTestCatalog(t *testing.T) *price.Catalog {
	return pricetest.NewCatalog(t, pricetest.NewSource("Acme", pricetest.Rows{
		"com": pricetest.NewRow("10", "10"), "io": pricetest.NewRow("5", "50"), "org": pricetest.NewRow("20", "35"),
	}))
}

func newPlanningSearcher(t *testing.T) searcher {
	return searcher{tlds, availability.NewChecker(tlds, availability.Sources{}, availability.Options{}), newTestCatalog(t)}
}

func listNames(p plan) (names []string) {
	for _, c := range p.candidates {
		names = append(names, c.name.Unicode())
	}
	return names
}

func generatePhrases(format string, phraseCount int) (phrases []string) {
	for i := range phraseCount {
		phrases = append(phrases, fmt.Sprintf(format, i))
	}
	return phrases
}

func TestPlanCandidates(t *testing.T) {
	s := newPlanningSearcher(t)
	for _, c := range []struct {
		in                        Input
		first, included, excluded string
		skippedCount              int
	}{
		{Input{Name: "Delicious"}, "delicious.com", "delicious.io delicio.us getdelicious.com delicioushq.com", "getdelicious.io", 0},
		{Input{Name: "blue kettle"}, "bluekettle.com", "blue-kettle.com", "", 0},
		{Input{Name: "https://www.kettle.co.uk/x"}, "kettle.co.uk", "kettle.com getkettle.co.uk", "", 0},
		{Input{Name: "www.kettle.pg"}, "kettle.com.pg", "kettle.com", "www.com", 0},
		{Input{Name: "node.js"}, "nodejs.com", "", "", 0},
		{Input{Name: "Dr. Love"}, "drlove.com", "dr-love.com", "dr.love", 0},
		{Input{Name: "Müller", TLDs: []string{"de", "com"}}, "müller.de müller.com mueller.de mueller.com", "getmüller.de", "", 0},
		{Input{Names: []string{"café", "straße", "чай"}, TLDs: []string{"de"}}, "café.de cafe.de straße.de strasse.de чай.de", "", "чаи.de", 0},
		{Input{Name: "askgoogle"}, "askgoogle.com", "", "ask.google", 0},
		{Input{Name: "delicious", TLDs: []string{"google", ".DE", "de", "notatld", "github.io", "中国", "@nothing"}}, "delicious.de", "delicious.中国 trydelicious.de", "delicio.us delicious.com", 4},
		{Input{Name: "kettle", TLDs: []string{"fr", "@tech"}}, "kettle.fr kettle.io", "kettle.dev", "kettle.com", 0},
		{Input{Names: []string{"kettle", "!!!", "Kettle", "pot"}, TLDs: []string{"com", "io"}, LabelPrefixes: []string{"re-", "a.b", ""}, LabelSuffixes: noAffixes},
			"kettle.com kettle.io pot.com pot.io re-kettle.com re-kettle.io re-pot.com re-pot.io", "", "getkettle.com kettlehq.com abkettle.com", 0},
	} {
		p := s.planCandidates(c.in, price.Query{})
		actual := listNames(p)
		isPresent := func(name string) bool { return slices.Contains(actual, name) }
		isAbsent := func(name string) bool { return !isPresent(name) }
		if !strings.HasPrefix(strings.Join(actual, " "), c.first) || len(p.skipped) != c.skippedCount ||
			slices.ContainsFunc(strings.Fields(c.included), isAbsent) || slices.ContainsFunc(strings.Fields(c.excluded), isPresent) {
			t.Errorf("planCandidates(%+v) = %q, skipping %v", c.in, actual, p.skipped)
		}
	}
}

func TestPlanOverflowKeepsEveryName(t *testing.T) {
	p := newPlanningSearcher(t).planCandidates(Input{Names: generatePhrases("kettle%d", 100)}, price.Query{})
	names := listNames(p)
	if len(names) != maxCandidates || p.overflowCount != 500 || names[1] != "kettle0.net" || names[maxCandidates-1] != "kettle99.xyz" {
		t.Errorf("%d candidates and %d left out, expected 100 names under the first 10 of 15 suffixes", len(names), p.overflowCount)
	}
}

func TestPlanFiltersByRenewalPrice(t *testing.T) {
	p := newPlanningSearcher(t).planCandidates(Input{Name: "kettle", TLDs: []string{"io", "org", "com"}, LabelSuffixes: noAffixes}, price.Query{Currency: "EUR", MaxRenew: 30})
	if names := listNames(p); !slices.Equal(names[:3], []string{"kettle.org", "kettle.com", "getkettle.org"}) || p.overPriceCount != 1 {
		t.Errorf("candidates = %q with %d over the price, expected all but .io", names, p.overPriceCount)
	}
}

func TestCostGrowsWithEachFullHundredCandidates(t *testing.T) {
	s := newPlanningSearcher(t)
	for nameCount, expected := range map[int]int{9: 0, 10: 1, 19: 1, 100: 10} {
		in := Input{Names: generatePhrases("kettle%d", nameCount), TLDs: tenTLDs, LabelPrefixes: noAffixes, LabelSuffixes: noAffixes}
		if actual := s.computeExtraCost(in); actual != expected {
			t.Errorf("extra cost of %d candidates = %d, expected %d", nameCount*10, actual, expected)
		}
	}
}

// loadingPrices reports that a price list is still loading.
type loadingPrices struct{ Prices }

func (loadingPrices) IsLoading() bool { return true }

func TestCostExcludesCandidatesThatLoadingListsMayFilter(t *testing.T) {
	s := newPlanningSearcher(t)
	s.prices = loadingPrices{s.prices}
	in := Input{Names: generatePhrases("kettle%d", 100), TLDs: tenTLDs, LabelPrefixes: noAffixes, LabelSuffixes: noAffixes}
	for maxPrice, expected := range map[float64]int{0: 10, 15: 2} {
		in.MaxPrice = maxPrice
		if actual := s.computeExtraCost(in); actual != expected {
			t.Errorf("computeExtraCost with max_price %v = %d, expected %d", maxPrice, actual, expected)
		}
	}
}
