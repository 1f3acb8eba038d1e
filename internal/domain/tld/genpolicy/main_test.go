package main

import (
	"os"
	"testing"

	"namebeta-mcp/internal/testenv"
)

const scowlDirectory = "/usr/share/dict/scowl"

func TestFormatCharacters(t *testing.T) {
	for expected, tags := range map[string][]string{
		"\täöü":                   {"de"},
		"Latin\t":                 {"de", "und-Latn"},
		"Cyrillic\tčšž":           {"sr-ME", "sl"},
		"Han Hiragana Katakana\t": {"ja-JP", "zh-Hant"},
		"\t":                      {"", "mul-Zyyy"},
	} {
		if actual := formatCharacters(tags); actual != expected {
			t.Errorf("formatCharacters(%q) = %q, expected %q", tags, actual, expected)
		}
	}
}

func TestEmbeddedFilesMatchTheirSources(t *testing.T) {
	policyDirectory := testenv.FindSharedFile(t, "registries/policy")
	files, err := generateFiles(os.DirFS(policyDirectory), os.DirFS(testenv.FindSystemFile(t, scowlDirectory)))
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		testenv.AssertGolden(t, "../generated/"+name, []byte(text))
	}
}
