// Package pricefile reads an operator's own prices from a CSV file. It rejects the
// whole file at the first invalid or ambiguous value. docs/prices.md describes the format.
package pricefile

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/price"
)

const (
	maxFileSize       = 4 << 20
	maxRegistrarCount = 100 // per suffix
)

var (
	requiredColumns = []string{"registrar", "tld", "register", "renew", "currency"}
	optionalColumns = []string{"transfer", "min_years", "url", "note"}
	columnAliases   = map[string]string{
		"suffix": "tld", "registration": "register", "renewal": "renew",
		"notes": "note", "comment": "note", "comments": "note", "remarks": "note",
	}
)

// Read returns the source for the file at path. An error names the line and the value.
func Read(path string, tlds *tld.Table) (price.Source, error) {
	file, err := os.Open(path)
	if err != nil {
		return price.Source{}, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return price.Source{}, err
	}
	rows, err := parseFile(file, rowParser{tlds, info.ModTime()})
	if err != nil {
		return price.Source{}, fmt.Errorf("%s: %w", path, err)
	}
	return price.Source{ID: "file", Registrar: "Price file", Origin: "the operator's price file", Tax: price.TaxExcluded, OperatorRows: rows}, nil
}

func parseFile(input io.Reader, parser rowParser) (map[string][]price.RegistrarRow, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(input, unicode.BOMOverride(transform.Nop)), maxFileSize+1))
	if err != nil {
		return nil, err
	}
	if len(data) > maxFileSize {
		return nil, fmt.Errorf("the file exceeds %d MiB", maxFileSize>>20)
	}
	reader, columns, err := readHeader(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	if err != nil {
		return nil, err
	}
	rows := map[string][]price.RegistrarRow{}
	for {
		fields, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return nil, err
		}
		if strings.TrimSpace(strings.Join(fields, "")) == "" {
			continue
		}
		if err := parser.addRow(rows, columns, fields); err != nil {
			line, _ := reader.FieldPos(0)
			return nil, fmt.Errorf("line %d: %w", line, err)
		}
	}
	if len(rows) == 0 {
		return nil, errors.New("the file has no prices beneath its header")
	}
	return rows, nil
}

// readHeader finds the first row that has the column "registrar" and another known column, which
// determines the separator. It returns the column names, and a reader that starts after that row.
func readHeader(text string) (*csv.Reader, []string, error) {
	for _, separator := range ",;\t" {
		reader := csv.NewReader(strings.NewReader(text))
		reader.Comma, reader.Comment, reader.FieldsPerRecord, reader.TrimLeadingSpace = separator, '#', -1, separator != '\t'
		for {
			columns, err := reader.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			for i, heading := range columns { // a row with a syntax error is a title, or has another separator
				columns[i] = normalizeHeading(heading)
			}
			if err == nil && slices.Contains(columns, requiredColumns[0]) &&
				slices.ContainsFunc(columns, func(column string) bool { return slices.Contains(requiredColumns[1:], column) }) {
				return reader, columns, validateColumns(columns)
			}
		}
	}
	return nil, nil, fmt.Errorf("no header row: expected a UTF-8 CSV file with the columns %s", strings.Join(requiredColumns, ", "))
}

func normalizeHeading(heading string) string {
	column := strings.Join(strings.Fields(strings.ToLower(strings.ReplaceAll(heading, "-", " "))), "_")
	if canonical, isAlias := columnAliases[column]; isAlias {
		return canonical
	}
	return column
}

// validateColumns rejects an unknown column, which could be a misspelled optional one.
func validateColumns(columns []string) error {
	knownColumns := slices.Concat(requiredColumns, optionalColumns)
	for i, column := range columns {
		switch {
		case column == "" || column == "note":
		case !slices.Contains(knownColumns, column):
			return fmt.Errorf("header: column %.40q is not one of %s; name it note to ignore it", column, strings.Join(knownColumns, ", "))
		case slices.Index(columns, column) < i:
			return fmt.Errorf("header: column %q appears twice", column)
		}
	}
	for _, column := range requiredColumns {
		if !slices.Contains(columns, column) {
			return fmt.Errorf("header: column %q is missing", column)
		}
	}
	return nil
}
