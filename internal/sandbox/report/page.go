package report

import (
	_ "embed" // the page
	"encoding/json/jsontext"
	"encoding/json/v2"
	"net/http"

	"namebeta-mcp/internal/web/layout"
)

var (
	//go:embed report.html
	reportHTML string
	reportPage = layout.New[pageData](reportHTML)
)

type pageData struct {
	Report
	Home, Endpoint string
}

// WritePage sends the report as HTML, with a link to home and the run's endpoint URL.
func (r Report) WritePage(w http.ResponseWriter, request *http.Request, home, endpoint string) {
	reportPage.Write(w, request, http.StatusOK, "Report on "+r.Scenario, pageData{r, home, endpoint})
}

// WriteJSON sends the report as JSON.
func (r Report) WriteJSON(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	_ = json.MarshalWrite(w, r, jsontext.WithIndent("  ")) // fails only if the client has disconnected
}

// Count returns how many checks have a result.
func (r Report) Count(result Result) int {
	return len(r.filterChecks(func(c Check) bool { return c.Result == result }))
}

// ListRelevantChecks returns the checks that are required or have evidence, failures first.
func (d pageData) ListRelevantChecks() (checks []Check) {
	for _, result := range []Result{Failed, NotSeen, Passed} {
		checks = append(checks, d.filterChecks(func(c Check) bool { return c.Result == result && !isUnused(c) })...)
	}
	return checks
}

// ListUnusedChecks returns the other checks.
func (d pageData) ListUnusedChecks() []Check { return d.filterChecks(isUnused) }

func isUnused(c Check) bool { return c.Result == NotSeen && !c.Required }
