package sandbox_test

import (
	"strings"
	"testing"

	nberrors "namebeta-mcp/errors"
)

func TestEveryToolResultIsMarkedSimulated(t *testing.T) {
	t.Parallel()
	client := newScriptedClient(t, startSandbox(t), "plain")
	for name, got := range map[string]response{
		"success":         client.requireReason("", client.checkDomain("shop.com")),
		"error":           client.requireReason(nberrors.InvalidDomain, client.checkDomain("!!!")),
		"diagnostic tool": client.requireReason("", client.callTool("test_logging_tool", "{}")),
	} {
		if strings.Count(got.body, "Simulated: ") != 1 {
			t.Errorf("%s: expected one marker in the text: %s", name, got.body)
		}
		if expected := name == "success"; got.Result.StructuredContent.Simulated != expected || strings.Contains(got.body, "structuredContent") != expected {
			t.Errorf("%s: expected a marked structuredContent = %t: %s", name, expected, got.body)
		}
	}
}

func TestOutputSchemasRequireTheMarker(t *testing.T) {
	t.Parallel()
	client := newScriptedClient(t, startSandbox(t), "plain")
	first := client.requireReason("", client.listTools()).body
	schemaCount := strings.Count(first, `"outputSchema"`)
	if got := strings.Count(first, `"required":["simulated",`); got == 0 || got != schemaCount {
		t.Errorf("%d of %d output schemas require the marker", got, schemaCount)
	}
	client.lastID = 0
	if second := client.listTools().body; second != first {
		t.Errorf("the second tools/list differs from the first:\n%s", second)
	}
}
