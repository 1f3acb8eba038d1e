package resultsview_test

import (
	"encoding/json/v2"
	"regexp"
	"testing"

	"namebeta-mcp/internal/availability"
	"namebeta-mcp/internal/web/resultsview"
)

// The page's behavior is tested in a browser, in test/e2e.

func TestPageDescribesEveryReason(t *testing.T) {
	block := regexp.MustCompile(`<script id="reasons"[^>]*>(.*)</script>`).FindStringSubmatch(resultsview.HTML())
	if block == nil {
		t.Fatal("the page has no reasons")
	}
	var actual map[availability.Reason]string
	if err := json.Unmarshal([]byte(block[1]), &actual); err != nil {
		t.Fatal(err)
	}
	for _, e := range availability.Reasons {
		if actual[e.Reason] != e.Text {
			t.Errorf("description of %s = %q, expected %q", e.Reason, actual[e.Reason], e.Text)
		}
	}
}

func TestPageNeverParsesTextAsMarkup(t *testing.T) {
	sinks := regexp.MustCompile(`(inner|outer|Adjacent|set|parse)HTML|document\.write|DOMParser|createContextualFragment`)
	if sink := sinks.FindString(resultsview.HTML()); sink != "" {
		t.Errorf("the page uses %s; build nodes with createElement instead", sink)
	}
}
