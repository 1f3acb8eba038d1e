package cli

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/urfave/cli/v3"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"namebeta-mcp/internal/availability"
)

// The first bytes of each format that can be appended to.
const jsonlPrefix, csvPrefix = `{"input"`, "input,domain,"

// A savedRow holds the fields of an earlier run's row that --resume needs.
type savedRow struct {
	Input        string              `json:"input"`
	Domain       string              `json:"domain"`
	Status       availability.Status `json:"status"`
	Reason       availability.Reason `json:"reason"`
	Registration *struct{}           `json:"registration"`
}

// isComplete reports whether a run with options has no need to check the name again.
func (r savedRow) isComplete(options availability.ListOptions) bool {
	switch {
	case r.Status == availability.Taken && options.Details:
		return r.Registration != nil && r.Reason == ""
	case r.Reason == availability.DNSOnly:
		return options.DNSOnly
	}
	return r.Status != availability.Unknown && slices.Contains(availability.Statuses, r.Status)
}

// formatResumeKey returns asciiName or, for an invalid input, a key that equals no name.
func formatResumeKey(input, asciiName string) string {
	if asciiName == "" {
		return " " + strings.ReplaceAll(input, "'", "") // CSV output escapes a formula with an apostrophe
	}
	return asciiName
}

// readCompletedNames returns the keys of the rows in the file at path that are complete.
// It ignores a malformed line, as a killed process leaves, so that its name is checked again.
func readCompletedNames(path string, options availability.ListOptions) (map[string]bool, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	completed := map[string]bool{}
	addRow := func(row savedRow) {
		if row.isComplete(options) {
			completed[strings.Clone(formatResumeKey(row.Input, row.Domain))] = true
		}
	}
	reader := bufio.NewReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop))) // PowerShell redirects as UTF-16
	switch start, err := reader.Peek(len(csvPrefix)); {
	case len(start) == 0 && errors.Is(err, io.EOF):
		return completed, nil
	case bytes.HasPrefix(start, []byte(jsonlPrefix)):
		return completed, readSavedJSONL(reader, addRow)
	case bytes.HasPrefix(start, []byte("{")):
		return completed, readSavedJSON(reader, addRow)
	case string(start) == csvPrefix:
		return completed, readSavedCSV(reader, addRow)
	}
	return nil, fmt.Errorf("%s is not the output of check --jsonl, --csv or --json", path)
}

func readSavedJSONL(reader *bufio.Reader, addRow func(savedRow)) error {
	for {
		line, err := reader.ReadBytes('\n')
		if row := (savedRow{}); json.Unmarshal(line, &row) == nil {
			addRow(row)
		}
		if err != nil {
			return ignoreEOF(err)
		}
	}
}

func readSavedJSON(reader io.Reader, addRow func(savedRow)) error {
	var output struct {
		Results []savedRow `json:"results"`
	}
	err := json.UnmarshalRead(reader, &output)
	for _, row := range output.Results {
		addRow(row)
	}
	return err
}

func readSavedCSV(reader io.Reader, addRow func(savedRow)) error {
	records := csv.NewReader(reader)
	header, err := records.Read()
	for err == nil || errors.As(err, new(*csv.ParseError)) {
		var record []string
		if record, err = records.Read(); err != nil {
			continue
		}
		getField := func(column string) string {
			if i := slices.Index(header, column); i >= 0 {
				return record[i]
			}
			return ""
		}
		row := savedRow{Input: getField("input"), Domain: getField("domain"), Status: availability.Status(getField("status")), Reason: availability.Reason(getField("reason"))}
		if getField("current_registrar") != "" || getField("expires") != "" {
			row.Registration = &struct{}{}
		}
		addRow(row)
	}
	return ignoreEOF(err)
}

func ignoreEOF(err error) error {
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// validateAppendFormat fails if this run would append to the --resume file in a format that makes it unreadable.
func validateAppendFormat(stdout io.Writer, cmd *cli.Command) error {
	path := cmd.String("resume")
	if isAppending, _ := inspectAppendTarget(stdout, path); !isAppending {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return usageErrorf("--resume: %w", err)
	}
	defer file.Close()
	header := strings.Join(csvColumns, ",")
	start, _ := bufio.NewReader(file).Peek(len(header)) // a shorter file is compared as it is
	if cmd.Bool("jsonl") && bytes.HasPrefix(start, []byte(jsonlPrefix)) || cmd.Bool("csv") && string(start) == header {
		return nil
	}
	return usageErrorf("cannot append to %s: only --jsonl or --csv can extend a file of the same format and columns; redirect the output to another file", path)
}

// inspectAppendTarget reports whether stdout is the file at path and has content, as after
// --resume FILE >> FILE, and whether that content ends within a line.
func inspectAppendTarget(stdout io.Writer, path string) (isAppending, endsWithinLine bool) {
	output, ok := stdout.(*os.File)
	file, err := os.Open(path)
	if err != nil {
		return false, false
	}
	defer file.Close()
	info, err := file.Stat()
	if !ok || err != nil {
		return false, false
	}
	outputInfo, err := output.Stat()
	if err != nil || !os.SameFile(info, outputInfo) {
		return false, false
	}
	var last [1]byte
	_, err = file.ReadAt(last[:], info.Size()-1)
	return err == nil, err == nil && last[0] != '\n'
}
