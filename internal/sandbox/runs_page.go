package sandbox

import (
	_ "embed" // the page
	"net/http"
	"slices"

	"namebeta-mcp/internal/sandbox/report"
	"namebeta-mcp/internal/web/layout"
)

var (
	//go:embed runs_page.html
	runsPageHTML string
	runsPage     = layout.New[[]runSummary](runsPageHTML)
)

type runSummary struct {
	report.Report
	Path string
}

// serveRunsPage lists the runs that have received a request, most recently used first.
func (s *Server) serveRunsPage(w http.ResponseWriter, request *http.Request) {
	s.mu.Lock()
	runs := s.runs.Values()
	s.mu.Unlock()
	slices.Reverse(runs)
	var summaries []runSummary
	for _, run := range append(runs, s.defaultRun) {
		if r := run.recorder.Report(); r.Requests > 0 {
			summaries = append(summaries, runSummary{r, run.Path})
		}
	}
	runsPage.Write(w, request, http.StatusOK, "Runs", summaries)
}
