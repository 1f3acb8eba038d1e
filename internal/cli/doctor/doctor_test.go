package doctor_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	miekg "github.com/miekg/dns"

	"namebeta-mcp/internal/cli/doctor"
	"namebeta-mcp/internal/config"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/lookup/dns"
	"namebeta-mcp/internal/lookup/rdap"
	"namebeta-mcp/internal/lookup/whois"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/internal/sandbox/simulator"
	"namebeta-mcp/internal/store"
	"namebeta-mcp/internal/store/redis"
	"namebeta-mcp/internal/store/sqlite"
	"namebeta-mcp/internal/testenv"
)

type fakeLister struct{ err error }

func (l fakeLister) ListPrices(context.Context) (map[string]price.Row, error) {
	ten := money.ParseDecimal("10")
	return map[string]price.Row{"com": {Currency: money.USD, Register: ten, Renew: ten}}, l.err
}

func newCatalog(tlds *tld.Table, failures ...error) *price.Catalog {
	var sources []price.Source
	for i, err := range failures {
		sources = append(sources, price.Source{ID: fmt.Sprint("shop", i), Registrar: "Shop", Lister: fakeLister{err}})
	}
	return price.NewCatalog(tlds, sources, price.Options{})
}

// startIANAServer serves the table's own TLDs as IANA's two files.
func startIANAServer(t *testing.T, tlds *tld.Table) *httptest.Server {
	var names, services []string
	for e := range tlds.All() {
		if !strings.Contains(e.Suffix, ".") {
			names = append(names, strings.ToUpper(e.Suffix))
			services = append(services, fmt.Sprintf(`[[%q],["https://rdap.invalid/"]]`, e.Suffix))
		}
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, ".json") {
			fmt.Fprintf(w, `{"version":"1.0","services":[%s]}`, strings.Join(services, ","))
		} else {
			fmt.Fprintf(w, "# Version 1\n%s\n", strings.Join(names, "\n"))
		}
	}))
	t.Cleanup(server.Close)
	return server
}

// newDependencies returns simulated upstreams, with a fault for some protocols.
func newDependencies(t *testing.T, canaryName string, faults map[simulator.Protocol]simulator.FaultKind) (*doctor.Dependencies, *simulator.Server) {
	sim, err := simulator.Start(simulator.Options{Fault: func(q simulator.Query) simulator.Fault { return simulator.Fault{Kind: faults[q.Protocol]} }})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(sim.Close)
	tlds := tld.NewTable(tld.Options{Rewrite: func(e *tld.Entry) {
		e.RDAP, e.WHOIS, e.WHOISQuery, e.CanaryNames = sim.RDAPURL, sim.WHOISAddr, "", []string{canaryName + "." + e.Suffix}
	}})
	files := startIANAServer(t, tlds)
	deps := &doctor.Dependencies{
		TLDs: tlds, DNS: dns.New(dns.Options{Resolvers: []string{sim.DNSAddr}, ZonePort: sim.ZonePort}),
		RDAP: rdap.New(files.Client().Transport, "test"), WHOIS: whois.New(), Catalog: newCatalog(tlds, nil),
		HTTP: files.Client(), IANAOrigin: files.URL, Storage: config.Storage{Data: filepath.Join(t.TempDir(), "data")},
	}
	deps.OpenStore = func(ctx context.Context, log *slog.Logger) (store.Backend, error) {
		if deps.Storage.Redis != "" {
			return redis.Open(ctx, deps.Storage.Redis, redis.Options{Log: log})
		}
		return sqlite.Open(ctx, deps.Storage.Data, sqlite.Options{Log: log})
	}
	return deps, sim
}

func newHealthyDependencies(t *testing.T) *doctor.Dependencies {
	deps, _ := newDependencies(t, "taken-nic", nil)
	return deps
}

func runChecks(t *testing.T, deps *doctor.Dependencies) doctor.Report {
	return doctor.Run(t.Context(), doctor.NewChecks(*deps), func() {})
}

// assertFinding checks the first finding whose name starts with check.
func assertFinding(t *testing.T, r doctor.Report, check string, severity doctor.Severity, substring string) {
	t.Helper()
	i := slices.IndexFunc(r.Findings, func(f doctor.Finding) bool { return strings.HasPrefix(f.Check, check) })
	if i < 0 {
		t.Fatalf("no %s among %+v", check, r.Findings)
	}
	f := r.Findings[i]
	if f.Severity != severity || !strings.Contains(f.Detail+f.Fix, substring) || (f.Fix == "") != (severity == doctor.OK && check != registrarAdviceCheck) || strings.Contains(f.Detail, "\n") {
		t.Errorf("actual %+v, expected one line of severity %s with %q", f, severity, substring)
	}
	if severity == doctor.Failed && r.Healthy {
		t.Errorf("healthy, though %s failed", check)
	}
}

func TestHealthyNetworkPassesWithTwoQueriesPerServer(t *testing.T) {
	deps, sim := newDependencies(t, "taken-nic", nil)
	var done atomic.Int64
	checks := doctor.NewChecks(*deps)

	report := doctor.Run(t.Context(), checks, func() { done.Add(1) })

	for _, f := range report.Findings {
		assertFinding(t, report, f.Check, doctor.OK, "")
	}
	if !report.Healthy || int(done.Load()) != len(checks) {
		t.Errorf("healthy = %t after %d of %d checks", report.Healthy, done.Load(), len(checks))
	}
	for _, protocol := range []simulator.Protocol{simulator.RDAP, simulator.WHOIS} {
		if actual, expected := sim.Queries(protocol), 2*len(doctor.SampleSuffixes); actual != expected {
			t.Errorf("%d %s queries, expected %d", actual, protocol, expected)
		}
	}
	if _, err := os.Stat(deps.Storage.Data); err == nil {
		t.Error("the data directory was created")
	}
}

func TestUpstreamFaults(t *testing.T) {
	type faults = map[simulator.Protocol]simulator.FaultKind
	tests := []struct {
		title, canaryLabel string
		faults             faults
		check              string
		severity           doctor.Severity
		substring          string
	}{
		{"resolver down", "taken-nic", faults{simulator.DNS: simulator.FaultOutage}, "Resolver", doctor.Failed, "--resolver"},
		{"WHOIS fallback", "taken-nic", faults{simulator.RDAP: simulator.FaultOutage}, "RDAP .com", doctor.Warning, "HTTPS"},
		{"both down", "taken-nic", faults{simulator.RDAP: simulator.FaultOutage, simulator.WHOIS: simulator.FaultDrop}, "WHOIS .com", doctor.Failed, ""},
		{"throttled", "taken-nic", faults{simulator.RDAP: simulator.FaultThrottle}, "RDAP .org", doctor.Warning, "slower"},
		{"corrupt response", "taken-nic", faults{simulator.RDAP: simulator.FaultCorrupt}, "RDAP .io", doctor.Warning, "responses are invalid"},
		{"not found for every name", "nic", nil, "RDAP .com", doctor.Failed, "nic.com is not found"},
	}
	for _, tt := range tests {
		t.Run(tt.title, func(t *testing.T) {
			deps, _ := newDependencies(t, tt.canaryLabel, tt.faults)
			assertFinding(t, runChecks(t, deps), tt.check, tt.severity, tt.substring)
		})
	}
}

func TestDirectDNSIsCheckedSeparatelyFromResolver(t *testing.T) {
	deps, sim := newDependencies(t, "taken-nic", nil)
	_, blocked := newDependencies(t, "taken-nic", map[simulator.Protocol]simulator.FaultKind{simulator.DNS: simulator.FaultThrottle})
	deps.DNS = dns.New(dns.Options{Resolvers: []string{sim.DNSAddr}, ZonePort: blocked.ZonePort})

	report := runChecks(t, deps)

	assertFinding(t, report, "Resolver", doctor.OK, "")
	assertFinding(t, report, "Direct DNS", doctor.Warning, "port 53")
}

func TestRewritingResolverIsDetected(t *testing.T) {
	conn, err := net.ListenPacket("udp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	go miekg.ActivateAndServe(nil, conn, miekg.HandlerFunc(func(w miekg.ResponseWriter, query *miekg.Msg) { //nolint:errcheck // it ends with conn
		q, response := query.Question[0], new(miekg.Msg).SetReply(query)
		rr, _ := miekg.NewRR(q.Name + map[uint16]string{miekg.TypeA: " A 127.0.0.1", miekg.TypeNS: " NS ns.example."}[q.Qtype])
		response.Answer = []miekg.RR{rr}
		_ = w.WriteMsg(response)
	}))
	deps, sim := newDependencies(t, "taken-nic", nil)
	deps.DNS = dns.New(dns.Options{Resolvers: []string{conn.LocalAddr().String()}, ZonePort: sim.ZonePort})

	assertFinding(t, runChecks(t, deps), "Resolver", doctor.Warning, "NXDOMAIN")
}

func TestIANAIsOnlyAWarning(t *testing.T) {
	deps, sim := newDependencies(t, "taken-nic", nil)
	deps.IANAOrigin = sim.PricesURL // which has no such files
	report := runChecks(t, deps)
	if assertFinding(t, report, "IANA", doctor.Warning, "404"); !report.Healthy {
		t.Error("a warning made the report unhealthy")
	}
}

func TestPricesFailOnlyIfEverySourceDoes(t *testing.T) {
	deps, down := newHealthyDependencies(t), errors.New("is down")
	deps.Catalog = newCatalog(deps.TLDs, down, nil)
	assertFinding(t, runChecks(t, deps), "Prices shop0", doctor.Warning, "is down")
	deps.Catalog = newCatalog(deps.TLDs, down, down)
	assertFinding(t, runChecks(t, deps), "Prices shop0", doctor.Failed, "--prices-off")
}

func TestEmbeddedStore(t *testing.T) {
	deps := newHealthyDependencies(t)
	db, err := sqlite.Open(t.Context(), deps.Storage.Data, sqlite.Options{Exclusive: true})
	if err != nil {
		t.Fatal(err)
	}
	createKey(t, db)
	assertFinding(t, runChecks(t, deps), "Store", doctor.OK, "SQLite")

	err = errors.Join(db.Close(), os.WriteFile(filepath.Join(deps.Storage.Data, sqlite.FileName), []byte(strings.Repeat("junk", 500)), 0o600))
	if err != nil {
		t.Fatal(err)
	}
	assertFinding(t, runChecks(t, deps), "Store", doctor.Failed, "backup")
}

func TestRedis(t *testing.T) {
	for _, tt := range []struct {
		args      []string
		severity  doctor.Severity
		substring string
	}{
		{[]string{"--maxmemory-policy", "volatile-lru"}, doctor.Warning, "noeviction"},
		{[]string{"--appendonly", "no", "--maxmemory-policy", "allkeys-lru"}, doctor.Failed, "appendonly yes"},
	} {
		t.Run(string(tt.severity), func(t *testing.T) {
			deps := newHealthyDependencies(t)
			deps.Storage.Redis = testenv.StartRedis(t, tt.args...).URL()
			assertFinding(t, runChecks(t, deps), "Store", tt.severity, tt.substring)
		})
	}
}
