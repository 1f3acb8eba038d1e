package cli

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/urfave/cli/v3"

	"namebeta-mcp/internal/app"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/internal/sandbox/simulator"
)

// A fakePriceSource lists one price for .com, after a delay.
type fakePriceSource struct {
	name, price string
	delay       time.Duration
	err         error
	downloads   atomic.Int64
}

func (s *fakePriceSource) ListPrices(ctx context.Context) (map[string]price.Row, error) {
	s.downloads.Add(1)
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-time.After(s.delay):
	}
	amount := money.ParseDecimal(s.price)
	return map[string]price.Row{"com": {Currency: money.USD, Register: amount, Renew: amount}}, s.err
}

// runWithPriceSources is run with other price sources, which no flag can configure.
func (h *cliHarness) runWithPriceSources(priceSources []*fakePriceSource, args ...string) commandResult {
	var stdout, stderr strings.Builder
	e := &env{stdout: &stdout, stderr: &stderr}
	root := e.newRootCommand()
	action := map[string]func(context.Context, *cli.Command, *app.Services) error{"check": e.runCheck, "prices": e.runPrices, "search": e.runSearch, "tlds": e.runTLDs}[args[0]]
	root.Command(args[0]).Action = e.withServices(func(ctx context.Context, cmd *cli.Command, services *app.Services) error {
		var sources []price.Source
		for _, s := range priceSources {
			sources = append(sources, price.Source{ID: s.name, Registrar: s.name, Lister: s})
		}
		services.Catalog = price.NewCatalog(services.TLDs, sources, price.Options{CacheDirectory: e.cfg.Storage.CacheDir()})
		return action(ctx, cmd, services)
	})
	code := exitOK
	if err := root.Run(h.t.Context(), slices.Concat([]string{"namebeta-mcp"}, args, h.flags)); err != nil {
		code = exitFailed
		stderr.WriteString(err.Error())
	}
	return commandResult{code, stdout.String(), stderr.String()}
}

func TestColdPricesWaitsForASlowListAndCachesIt(t *testing.T) {
	t.Parallel()
	h := newCLIHarness(t, nil)
	slow := &fakePriceSource{name: "Slow", price: "8", delay: 3300 * time.Millisecond} // longer than a tool call waits
	priceSources := []*fakePriceSource{slow, {name: "Quick", price: "12"}}

	h.runWithPriceSources(priceSources, "prices", "kettlory").assertOutput(t, exitFailed, "", "full domain name")
	h.runWithPriceSources(priceSources, "tlds", "--sort", "name").assertOutput(t, exitFailed, "", "sort: Invalid option")
	if n := slow.downloads.Load(); n > 0 {
		t.Fatalf("%d downloads before the first valid command", n)
	}

	for range 2 { // only the first downloads
		h.runWithPriceSources(priceSources, "check", "kettlory.com").assertOutput(t, exitOK, "12.00  Quick\n", "run namebeta-mcp tlds")
	}
	h.runWithPriceSources(priceSources, "prices", "kettlory.com").assertOutput(t, exitOK, "Cheapest to keep: Slow, 24.00 USD", "minute: Slow.")
	h.runWithPriceSources(priceSources, "prices", "kettlory.com", "--years", "5", "--json").assertOutput(t, exitOK, `"total": 40.00`, "")
	h.runWithPriceSources(priceSources, "check", "kettlory.com").assertOutput(t, exitOK, "8.00     8.00  Slow\n\nList prices in USD", "")
	h.runWithPriceSources(priceSources, "tlds", "com,io").assertOutput(t, exitOK, ".com        8.00     8.00  24.00  Slow\n", "")
	if n := slow.downloads.Load(); n != 2 {
		t.Errorf("%d downloads, expected 2: one abandoned by check, and one by prices", n)
	}
}

func TestPricesFailsIfALookupDoes(t *testing.T) {
	broken := []*fakePriceSource{{name: "Broken", err: errors.New("is down")}}
	newCLIHarness(t, nil).runWithPriceSources(broken, "prices", "kettlory.com").assertOutput(t, exitFailed, "", "Broken: is down")

	healthy := []*fakePriceSource{{name: "Quick", price: "12"}}
	newCLIHarness(t, newOutageFault(simulator.RDAP)).runWithPriceSources(healthy, "prices", "kettlory.com").assertOutput(t, exitFailed, "Quick", "lookup of kettlory.com failed")
}

func TestSearchDoesNotWaitForASlowList(t *testing.T) {
	priceSources := []*fakePriceSource{{name: "Never", price: "8", delay: time.Hour}, {name: "Quick", price: "12"}}

	actual := newCLIHarness(t, nil).runWithPriceSources(priceSources, "search", "blue", "kettle", "--tlds", "com, io")

	actual.assertOutput(t, exitOK, "12.00  Quick\nbluekettle.io ", "did not wait for the price lists of Never.")
}

func TestSearchFilters(t *testing.T) {
	h, priceSources := newCLIHarness(t, nil), []*fakePriceSource{{name: "Quick", price: "12"}}

	h.runWithPriceSources(priceSources, "search", "kettlory", "--tlds", "com", "--max-price", "0.5", "--json").assertOutput(t, exitOK, `"results": []`, "")
	actual := h.runWithPriceSources(priceSources, "search", "taken-shop", "--tlds", "com", "--max-price", "12", "--only-available", "--json")

	if rows := decodeOutput[printedRows](t, actual).String(); !strings.HasPrefix(rows, "gettaken-shop.com available") || strings.Contains(rows, " taken") {
		t.Errorf("rows = %s", rows)
	}
}

func TestSearchFailsEvenIfAFilterHidesTheFailure(t *testing.T) {
	actual := newCLIHarness(t, nil).run("search", "garbled-shop", "--tlds", "com", "--only-available")

	actual.assertOutput(t, exitFailed, "try them again: garbled-shop.com", "lookups failed")
}
