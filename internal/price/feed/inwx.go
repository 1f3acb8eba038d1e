package feed

import (
	"context"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strconv"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
)

// NewINWX returns the source for INWX's public price list. The prices are net,
// despite the "vat/1" in its path.
func NewINWX(client Client) price.Source {
	const host = "www.inwx.de" // the host determines the currency, which the file does not specify
	return price.Source{
		ID: "inwx", Registrar: "INWX", Origin: host,
		URLTemplate: "https://www.inwx.de/en/domain/check",
		Tax:         price.TaxExcluded,
		Lister:      inwx{client.withHost(host, nil)},
	}
}

type inwx struct{ Client }

// inwxColumns are the expected headers after the first, which may start with a byte order mark.
var inwxColumns = []string{
	"New registration", "Registration (period in years)",
	"Provider switch", "Provider switch (period in years)", "Renewal",
}

func (i inwx) ListPrices(ctx context.Context) (map[string]price.Row, error) {
	rows := map[string]price.Row{}
	err := i.fetchBody(ctx, request{path: "/en/domain/pricelist/vat/1/file/csv", maxSize: maxListSize}, func(body io.Reader) error {
		reader := csv.NewReader(body)
		reader.Comma, reader.LazyQuotes = ';', true
		header, err := reader.Read()
		if err != nil || len(header) <= len(inwxColumns) || !slices.Equal(header[1:1+len(inwxColumns)], inwxColumns) {
			return errUnexpectedFormat
		}
		for len(rows) <= maxRowCount {
			record, err := reader.Read()
			if errors.Is(err, io.EOF) {
				return nil
			}
			if err != nil {
				return err
			}
			rows[record[0]] = parseINWXRow(record)
		}
		return errTooLarge
	})
	return rows, err
}

// parseINWXRow treats each price as annual: .ai is 110.19 with a period of
// two years, which is below the wholesale cost of two years.
func parseINWXRow(record []string) price.Row {
	years, err := strconv.Atoi(record[2])
	if err != nil || years < 1 {
		return price.Row{}
	}
	row := price.Row{Currency: money.EUR, Register: money.ParseDecimal(record[1]), Renew: money.ParseDecimal(record[5]), MinYears: years}
	if transferYears, err := strconv.Atoi(record[4]); err == nil {
		row.Transfer = money.ParseDecimal(record[3]).Multiply(max(1, transferYears))
	}
	return row
}
