package e2e

import (
	"path"
	"slices"
	"strings"
	"testing"

	"namebeta-mcp/internal/testenv"
)

const modulePrefix = "namebeta-mcp/"

// readLayers returns the row index of each directory in the table of docs/architecture.md.
func readLayers(t *testing.T) map[string]int {
	_, table, _ := strings.Cut(readManual(t, "docs/architecture.md"), "| Directory | Job |")
	table, _, _ = strings.Cut(table, "\n\n")
	layers := map[string]int{}
	for rowIndex, line := range strings.Split(table, "\n")[2:] {
		for directory := range strings.SplitSeq(strings.Split(line, "|")[1], ",") {
			layers[strings.Trim(directory, " `")] = rowIndex
		}
	}
	return layers
}

// findListedDirectory returns the nearest ancestor of a package that the table lists, or ".".
func findListedDirectory(layers map[string]int, importPath string) string {
	directory := strings.TrimPrefix(importPath, modulePrefix)
	for ; directory != "."; directory = path.Dir(directory) {
		if _, isListed := layers[directory]; isListed {
			break
		}
	}
	return directory
}

func TestImportsPointOneWay(t *testing.T) {
	layers := readLayers(t)
	listing := runProgram(t, testenv.FindRoot(), nil, "go", "list", "-deps", "-f",
		`{{if .Module}}{{if .Module.Main}}{{.ImportPath}} {{join .Imports " "}}{{end}}{{end}}`, "./cmd/...")
	for line := range strings.Lines(listing) {
		importPaths := strings.Fields(line)
		importer := findListedDirectory(layers, importPaths[0])
		if importer == "." {
			t.Errorf("docs/architecture.md lists no directory that holds %s", importPaths[0])
		}
		for _, importPath := range importPaths[1:] {
			if !strings.HasPrefix(importPath, modulePrefix) {
				continue
			}
			if imported := findListedDirectory(layers, importPath); imported != importer && layers[imported] <= layers[importer] {
				t.Errorf("%s imports %s, which is not in a lower layer", importPaths[0], importPath)
			}
		}
	}
}

func TestServeDoesNotImportSimulators(t *testing.T) {
	dependencies := strings.Fields(runProgram(t, testenv.FindRoot(), nil, "go", "list", "-deps", "./internal/app"))
	if slices.Contains(dependencies, modulePrefix+"internal/sandbox/simulator") {
		t.Error("internal/app depends on internal/sandbox/simulator")
	}
}
