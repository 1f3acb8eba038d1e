package simulator

import (
	"encoding/json/v2"
	"fmt"
	"hash/crc32"
	"net/http"
	"slices"
	"strings"
	"time"
)

// priceOffsets are a fictional registrar's differences from a suffix's base price, in cents.
type priceOffsets struct{ register, renew int }

// The lowest registration price has the highest renewal, so the ranking depends on the term.
var (
	bargain  = priceOffsets{register: -400, renew: 700}
	steady   = priceOffsets{register: 0, renew: 0}
	european = priceOffsets{register: -50, renew: 50} // in euros
	quoting  = priceOffsets{register: 200, renew: 200}
)

const (
	premiumFactor      = 100
	maxQuoteQueryBytes = 4096
)

// computeCents returns the deterministic yearly prices of suffix.
func (t priceOffsets) computeCents(suffix string) (register, renew int) {
	base := 999 + 100*int(crc32.ChecksumIEEE([]byte(suffix))%20)
	return base + t.register, base + t.renew
}

func formatCents(cents int) string { return fmt.Sprintf("%d.%02d", cents/100, cents%100) }

// registerPriceRoutes serves the formats of real sources, each at its own path: the
// lists of Porkbun, Cloudflare and INWX, Vercel's quotes and the ECB's rates.
func (s *Server) registerPriceRoutes(mux *http.ServeMux) {
	mux.HandleFunc("GET /api/json/v3/pricing/get", func(w http.ResponseWriter, r *http.Request) {
		rows := s.formatRows(bargain, `%[1]q:{"registration":"%[2]s","renewal":"%[3]s","transfer":"%[3]s"}`, ",")
		s.writePrices(w, r, "", "application/json", `{"status":"SUCCESS","pricing":{`+rows+`}}`)
	})
	mux.HandleFunc("GET /prices.json", func(w http.ResponseWriter, r *http.Request) {
		s.writePrices(w, r, "", "application/json", "{"+s.formatRows(steady, `%q:{"registration":%s,"renewal":%s}`, ",")+"}")
	})
	mux.HandleFunc("GET /en/domain/pricelist/vat/1/file/csv", func(w http.ResponseWriter, r *http.Request) {
		const header = "TLD;New registration;Registration (period in years);Provider switch;Provider switch (period in years);Renewal\n"
		s.writePrices(w, r, "", "text/csv", header+s.formatRows(european, "%[1]s;%[2]s;1;%[3]s;1;%[3]s", "\n"))
	})
	mux.HandleFunc("POST /v1/registrar/domains/search", s.serveQuote)
	mux.HandleFunc("GET /v1/registrar/tlds/{suffix}/price", func(w http.ResponseWriter, r *http.Request) {
		register, renew := quoting.computeCents(r.PathValue("suffix"))
		s.writePrices(w, r, "", "application/json",
			fmt.Sprintf(`{"years":1,"purchasePrice":%s,"renewalPrice":%[2]s,"transferPrice":%[2]s}`, formatCents(register), formatCents(renew)))
	})
	mux.HandleFunc("GET /stats/eurofxref/eurofxref-daily.xml", func(w http.ResponseWriter, r *http.Request) {
		s.writePrices(w, r, "", "text/xml", fmt.Sprintf(ratesTemplate, time.Now().UTC().Format(time.DateOnly)))
	})
}

// ratesTemplate takes today's date, because the catalog rejects outdated rates.
const ratesTemplate = `<Envelope><Cube><Cube time="%s">
<Cube currency="USD" rate="1.25"/><Cube currency="GBP" rate="0.8"/><Cube currency="JPY" rate="160"/>
<Cube currency="CHF" rate="1"/><Cube currency="CNY" rate="8"/><Cube currency="INR" rate="100"/>
<Cube currency="CAD" rate="1.5"/><Cube currency="AUD" rate="1.6"/><Cube currency="BRL" rate="6"/>
</Cube></Cube></Envelope>`

// formatRows formats each suffix with its two prices.
func (s *Server) formatRows(t priceOffsets, format, separator string) string {
	if s.opts.Suffixes == nil {
		return ""
	}
	var rows []string
	for _, suffix := range s.opts.Suffixes() {
		register, renew := t.computeCents(suffix)
		rows = append(rows, fmt.Sprintf(format, suffix, formatCents(register), formatCents(renew)))
	}
	return strings.Join(rows, separator)
}

func (s *Server) serveQuote(w http.ResponseWriter, r *http.Request) {
	var query struct {
		Domains []string `json:"domains"`
	}
	if json.UnmarshalRead(http.MaxBytesReader(w, r.Body, maxQuoteQueryBytes), &query) != nil || len(query.Domains) != 1 {
		http.Error(w, "one domain is required", http.StatusBadRequest)
		return
	}
	name := normalizeHost(query.Domains[0])
	_, suffix, _ := strings.Cut(name, ".")
	prefix, _ := matchPrefix(name)
	register, renew := quoting.computeCents(suffix)
	if prefix == Premium {
		register, renew = register*premiumFactor, renew*premiumFactor
	}
	s.writePrices(w, r, name, "application/json", fmt.Sprintf(
		`{"results":[{"domain":%q,"available":%t,"premium":%t,"years":1,"price":%s,"renewalPrice":%s}]}`,
		name, !slices.Contains([]Prefix{Taken, Held, Reserved}, prefix), prefix == Premium, formatCents(register), formatCents(renew)))
}

func (s *Server) writePrices(w http.ResponseWriter, r *http.Request, name, contentType, body string) {
	s.writeResponse(w, r, Query{Prices, name}, httpResponse{http.StatusOK, contentType, []byte(body)})
}
