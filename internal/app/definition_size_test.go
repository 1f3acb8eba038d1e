package app

import (
	"encoding/json/v2"
	"testing"
)

// A host sends these with every request to its model. The estimate is conservative: common
// tokenizers average about four bytes a token on such a mix of English and compact JSON.
func TestToolDescriptionsAndInputSchemasFitTokenBudget(t *testing.T) {
	const maxTokens, bytesPerToken = 1500, 3.5
	byteCount := 0
	for _, tool := range listDefinitions(t) {
		inputSchema, err := json.Marshal(tool.InputSchema)
		if err != nil {
			t.Fatal(err)
		}
		byteCount += len(tool.Name) + len(tool.Description) + len(inputSchema)
	}
	t.Logf("%d bytes", byteCount)
	if tokenCount := float64(byteCount) / bytesPerToken; tokenCount > maxTokens {
		t.Errorf("about %.0f tokens, expected at most %d", tokenCount, maxTokens)
	}
}
