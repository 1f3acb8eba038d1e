package rdap

import (
	"encoding/json/jsontext"
	"os"
	"path/filepath"
	"testing"

	"namebeta-mcp/internal/testenv"
)

// A registry attaches the same notices to a 404 as to a record.
func TestRecordedNoticesDoNotContradictNotFound(t *testing.T) {
	paths, err := filepath.Glob(filepath.Join(testenv.FindSharedFile(t, "registries/rdap"), "*.json"))
	if err != nil {
		t.Fatal(err)
	}
	testedCount := 0
	for _, path := range paths {
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		var recording struct {
			Notices jsontext.Value `json:"notices"`
		}
		if !decodeJSON(data, &recording) || recording.Notices == nil {
			continue
		}
		testedCount++
		body := `{"errorCode":404,"notices":` + string(recording.Notices) + `}`
		if actual := formatOutcome(parseTestResponse(t, "kettle.com", 404, mediaType, body, "")); actual != "not found" {
			t.Errorf("a 404 with the notices of %s = %s, expected not found", filepath.Base(path), actual)
		}
	}
	if testedCount == 0 {
		t.Error("no recording has notices")
	}
}

func TestAnnotationsOfNotFoundResponse(t *testing.T) {
	for member, expected := range map[string]string{
		`"notices":[{"title":"Registry Policy","description":["Reserved by the registry"]}]`:                                         "reserved",
		`"notices":[{"title":"Reserved for registry use"}]`:                                                                          "reserved",
		`"remarks":[{"title":"Blocked by policy"}]`:                                                                                  "reserved",
		`"remarks":[{"title":"Registry reservation"}]`:                                                                               "reserved",
		`"remarks":[{"type":"object reserved"}]`:                                                                                     "reserved",
		`"remarks":["This name is reserved"]`:                                                                                        "reserved",
		`"notices":{"title":"Reserved name"}`:                                                                                        "reserved",
		`"notices":"Reserved name"`:                                                                                                  "reserved",
		`"variants":{"relation":["blocked"]}`:                                                                                        "reserved",
		`"notices":[{"title":"Usage limit exceeded"}]`:                                                                               "throttled",
		`"remarks":[{"description":["This domain name is awaiting allocation"]}]`:                                                    "unreadable",
		`"remarks":[{"description":["The name is a premium name held by the registry"]}]`:                                            "unreadable",
		`"remarks":[{"description":["This domain is available for registration"]}]`:                                                  "not found",
		`"remarks":[{"description":["The domain name has not been registered"]}]`:                                                    "not found",
		`"notices":null,"variants":[]`:                                                                                               "not found",
		`"notices":[{"title":"Prohibited uses","description":["See the terms."]}]`:                                                   "not found",
		`"notices":[{"title":"Terms","description":["Access is blocked by default.","Reuse prohibited.","Copyright is reserved."]}]`: "not found",
	} {
		body := `{"errorCode":404,"title":"Not found",` + member + `}`
		if actual := formatOutcome(parseTestResponse(t, "kettle.com", 404, mediaType, body, "")); actual != expected {
			t.Errorf("a 404 with %s = %s, expected %s", member, actual, expected)
		}
	}
}
