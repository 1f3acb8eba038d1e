package sandbox

import (
	"crypto/rand"
	_ "embed" // the page
	"net/http"
	"strings"

	"namebeta-mcp/internal/sandbox/simulator"
	"namebeta-mcp/internal/web/layout"
)

var (
	//go:embed homepage.html
	homepageHTML string
	homepage     = layout.New[homepageData](homepageHTML)
)

type homepageData struct {
	Origin, RunID string
	Example       Example
	Prefixes      []simulator.PrefixBehavior
	Tokens        []Token
	Scenarios     []*Scenario
	Tools         []diagnosticTool
	ErrorExamples []ErrorExample
}

// serveHomepage gives each visit its own run ids, so that no report has another visitor's requests.
func (s *Server) serveHomepage(w http.ResponseWriter, r *http.Request) {
	id := strings.ToLower(rand.Text()[:6])
	homepage.Write(w, r, http.StatusOK, "Sandbox", homepageData{
		s.origin, id, BuildExample(s.origin, id+"-"), simulator.Prefixes, Tokens, Scenarios, diagnosticTools, ListErrorExamples(s.origin, id+"-"),
	})
}

// A span is a substring to render as text or as code.
type span struct {
	Text string
	Code bool
}

// SplitSpans splits the catalogue's Markdown at its backquotes.
func (homepageData) SplitSpans(markdown string) []span {
	var spans []span
	for i, text := range strings.Split(markdown, "`") {
		spans = append(spans, span{text, i%2 == 1})
	}
	return spans
}
