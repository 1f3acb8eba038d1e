package mcpserver_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

func readFile(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

// TestGuideMatchesSource checks that the guide's Go blocks are in
// example_test.go, and that its diff applies to the list of tools.
func TestGuideMatchesSource(t *testing.T) {
	guide := readFile(t, "../../docs/adding-a-tool.md")
	for language, sourcePath := range map[string]string{"go": "example_test.go", "diff": "../app/tools.go"} {
		source := readFile(t, sourcePath)
		blocks := regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(guide, -1)
		if len(blocks) == 0 {
			t.Errorf("docs/adding-a-tool.md has no %s block", language)
		}
		for _, block := range blocks {
			code := block[1]
			if language == "diff" { // keep only the context lines
				code = regexp.MustCompile(`(?m)^(\+.*\n| )`).ReplaceAllString(code, "")
			}
			if !strings.Contains(source, code) {
				t.Errorf("docs/adding-a-tool.md has code that is not in %s:\n%s", sourcePath, code)
			}
		}
	}
}
