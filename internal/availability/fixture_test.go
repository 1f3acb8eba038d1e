package availability

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup"
)

const (
	dnsLatency      = 30 * time.Millisecond
	registryLatency = 100 * time.Millisecond
)

var tlds = tld.NewTable(tld.Options{})

// fakeUpstreams implements DNS, RDAP and WHOIS in memory. A label's prefix
// selects its registration state, and hook may override any response.
type fakeUpstreams struct {
	mu      sync.Mutex
	hook    func(ctx context.Context, protocol lookup.Protocol, name domain.Name) (lookup.RegistrationState, error)
	queries []string // "protocol name"
}

func (upstreams *fakeUpstreams) newChecker(options Options) *Checker {
	return NewChecker(tlds, Sources{DNS: upstreams, RDAP: fakeRegistry{upstreams, lookup.RDAP}, WHOIS: fakeRegistry{upstreams, lookup.WHOIS}}, options)
}

// override sets the response of one protocol for the names that start with prefix.
func (upstreams *fakeUpstreams) override(protocol lookup.Protocol, prefix string, state lookup.RegistrationState, err error) {
	upstreams.mu.Lock()
	defer upstreams.mu.Unlock()
	previousHook := upstreams.hook
	upstreams.hook = func(ctx context.Context, queried lookup.Protocol, name domain.Name) (lookup.RegistrationState, error) {
		switch {
		case queried == protocol && strings.HasPrefix(name.ASCII(), prefix):
			if errors.Is(err, errNoResponse) {
				<-ctx.Done()
				return 0, ctx.Err()
			}
			return state, err
		case previousHook != nil:
			return previousHook(ctx, queried, name)
		}
		return 0, nil
	}
}

func (upstreams *fakeUpstreams) clearFaults() {
	upstreams.mu.Lock()
	defer upstreams.mu.Unlock()
	upstreams.hook = nil
}

var errNoResponse = errors.New("no response")

func newLookupError(errorKind lookup.ErrorKind) error { return &lookup.Error{Kind: errorKind} }

func (upstreams *fakeUpstreams) handleQuery(ctx context.Context, protocol lookup.Protocol, name domain.Name, latency time.Duration) (lookup.RegistrationState, error) {
	upstreams.mu.Lock()
	upstreams.queries = append(upstreams.queries, string(protocol)+" "+name.ASCII())
	hook := upstreams.hook
	upstreams.mu.Unlock()
	select {
	case <-time.After(latency):
	case <-ctx.Done():
		return 0, ctx.Err()
	}
	if hook != nil {
		if state, err := hook(ctx, protocol, name); state != 0 || err != nil {
			return state, err
		}
	}
	switch prefix, _, _ := strings.Cut(name.Label(), "-"); {
	case prefix == "taken", prefix == "nic", prefix == "google", prefix == "held" && protocol != lookup.DNS:
		return lookup.Registered, nil
	case prefix == "reserved":
		return lookup.Reserved, nil
	}
	return lookup.NotFound, nil
}

// countQueries returns how many queries start with prefix.
func (upstreams *fakeUpstreams) countQueries(prefix string) (total int) {
	upstreams.mu.Lock()
	defer upstreams.mu.Unlock()
	for _, query := range upstreams.queries {
		if strings.HasPrefix(query, prefix) {
			total++
		}
	}
	return total
}

func (upstreams *fakeUpstreams) LookupDelegation(ctx context.Context, name domain.Name) ([]string, error) {
	state, err := upstreams.handleQuery(ctx, lookup.DNS, name, dnsLatency)
	if state == lookup.Registered {
		if strings.HasSuffix(name.Label(), "-sale") {
			return []string{"ns1.afternic.com"}, nil
		}
		return []string{"ns.example.net"}, nil
	}
	return nil, err
}

func (upstreams *fakeUpstreams) ScreenDelegation(ctx context.Context, name domain.Name) ([]string, error) {
	return upstreams.LookupDelegation(ctx, name)
}

func (upstreams *fakeUpstreams) LookupTXT(_ context.Context, host string) ([]string, error) {
	if host != "_for-sale.taken-sale.com" {
		return nil, errNoResponse
	}
	return []string{"v=FORSALE1;fval=EUR999"}, nil
}

type fakeRegistry struct {
	*fakeUpstreams
	protocol lookup.Protocol
}

func (r fakeRegistry) Lookup(ctx context.Context, name domain.Name, _ *tld.Entry) (lookup.Response, error) {
	state, err := r.handleQuery(ctx, r.protocol, name, registryLatency)
	response := lookup.Response{State: state}
	if strings.HasPrefix(name.Label(), "held") {
		response.Record.Phase = lookup.Hold
	}
	return response, err
}

// formatResult formats result as "status source reason", or with the phase in place of the reason.
func formatResult(result Result) string {
	return strings.TrimSpace(string(result.Status) + " " + string(result.Source) + " " + string(result.Reason) + string(result.Phase))
}

func assertResult(t *testing.T, checker *Checker, input string, options CheckOptions, expected string) Result {
	t.Helper()
	result := checker.Check(t.Context(), domaintest.MustParse(t, input), options)
	if actual := formatResult(result); actual != expected {
		t.Errorf("Check(%s) = %s, expected %s", input, actual, expected)
	}
	return result
}

// runWithFakeClock runs test under synctest, then advances the clock until background lookups have ended.
func runWithFakeClock(t *testing.T, test func(t *testing.T, upstreams *fakeUpstreams)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		defer time.Sleep(time.Hour)
		test(t, new(fakeUpstreams))
	})
}

var alice, bob = CheckOptions{Account: "alice"}, CheckOptions{Account: "bob"}

func generateNames(t *testing.T, format string, nameCount int) []domain.Name {
	names := make([]domain.Name, nameCount)
	for i := range names {
		names[i] = domaintest.MustParse(t, fmt.Sprintf(format, i))
	}
	return names
}

func countAvailable(results []Result) (total int) {
	for _, result := range results {
		if result.Status == Available {
			total++
		}
	}
	return total
}
