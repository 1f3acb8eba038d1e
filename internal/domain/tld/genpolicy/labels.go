package main

import (
	"fmt"
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"namebeta-mcp/internal/domain"
)

const (
	spec5Credit = `# Labels of the ICANN registry agreement, specification 5, as collected by
# github.com/gbxyz/spec5-reserved-names. BSD-2-Clause: see NOTICE.md.
`
	scowlCredit = `# Words of sizes 10 and 20 in SCOWL, Copyright 2000-2011 by Kevin Atkinson: see NOTICE.md.
`
)

// wordPattern excludes possessives, and words that the rule for short labels already covers.
var wordPattern = regexp.MustCompile(`^[a-z]{4,}$`)

// generateSpec5List returns the ASCII labels of the names in the files that match patterns.
func generateSpec5List(policyDirectory fs.FS, patterns ...string) (string, error) {
	var labels []string
	for _, pattern := range patterns {
		lines, err := readLines(policyDirectory, "spec5/"+pattern)
		if err != nil {
			return "", err
		}
		for _, line := range lines {
			// A line that is not a valid label, such as one of over 63 bytes, matches no name.
			if name, err := domain.Parse(strings.ReplaceAll(line, ".", "")); err == nil {
				labels = append(labels, name.Label())
			}
		}
	}
	return spec5Credit + joinSorted(labels), nil
}

// generateWordList returns the words of sizes 10 and 20, in every national spelling.
func generateWordList(scowlDirectory fs.FS) (string, error) {
	words, err := readLines(scowlDirectory, "*-words.[12]0")
	if err != nil {
		return "", err
	}
	return scowlCredit + joinSorted(slices.DeleteFunc(words, func(word string) bool { return !wordPattern.MatchString(word) })), nil
}

// readLines returns the lines of the files that match pattern, without blank lines and comments.
func readLines(directory fs.FS, pattern string) ([]string, error) {
	paths, err := fs.Glob(directory, pattern)
	if err != nil || len(paths) == 0 {
		return nil, fmt.Errorf("no file matches %s", pattern)
	}
	var lines []string
	for _, path := range paths {
		text, err := fs.ReadFile(directory, path)
		if err != nil {
			return nil, err
		}
		for line := range strings.Lines(string(text)) {
			if line = strings.TrimRight(line, " \r\n"); line != "" && line[0] != '#' {
				lines = append(lines, line)
			}
		}
	}
	return lines, nil
}

// joinSorted returns the distinct values of lines, sorted, one per line.
func joinSorted(lines []string) string {
	return strings.Join(sortDistinct(lines), "\n") + "\n"
}

func sortDistinct(values []string) []string {
	return slices.Compact(slices.Sorted(slices.Values(values)))
}
