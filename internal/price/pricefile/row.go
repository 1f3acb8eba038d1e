package pricefile

import (
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"golang.org/x/text/currency"
	"golang.org/x/text/unicode/norm"

	"namebeta-mcp/internal/domain"
	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
)

var (
	// Repeated Unicode classes take milliseconds to compile, so this one is compiled on first use.
	getRegistrarPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^[\pL\pN][\pL\pM\pN\pP\pS ]{0,59}$`)
	})

	// Neither pattern matches "1,234" or "1.234", which may be about one or over a thousand.
	decimalPointPattern = regexp.MustCompile(`^(\d+(\.\d{1,2}|\.\d{4,})?|\d{1,3}(,\d{3})+\.\d+)$`)
	decimalCommaPattern = regexp.MustCompile(`^(\d+,\d{1,2}|\d{1,3}([. ]\d{3})+,\d+)$`)
)

// A rowParser validates the rows of one file.
type rowParser struct {
	tlds       *tld.Table
	modifiedAt time.Time
}

// addRow parses fields, which are parallel to columns, and adds the result to rows.
func (p rowParser) addRow(rows map[string][]price.RegistrarRow, columns, fields []string) error {
	cells := map[string]string{}
	for i, field := range fields {
		value := strings.Join(strings.Fields(field), " ")
		if i < len(columns) && columns[i] != "" {
			cells[columns[i]] = value
		} else if value != "" {
			return fmt.Errorf("%.40q is in column %d, which has no heading; quote a value that contains the separator", value, i+1)
		}
	}
	suffix, err := domain.ParseSuffix(cells["tld"])
	name, _ := domain.Parse("label." + suffix) // its suffix differs if the cell holds a domain name
	if _, exists := p.tlds.Lookup(suffix); err != nil || !exists || name.Suffix() != suffix {
		return fmt.Errorf("tld %.40q is not an existing suffix, such as com or co.uk", cells["tld"])
	}
	row, err := p.parseRow(cells)
	switch {
	case err != nil:
		return err
	case slices.ContainsFunc(rows[suffix], func(other price.RegistrarRow) bool { return other.ID == row.ID }):
		return fmt.Errorf("registrar %q already has a row for .%s", row.Registrar, suffix)
	case len(rows[suffix]) == maxRegistrarCount:
		return fmt.Errorf(".%s has more than %d registrars", suffix, maxRegistrarCount)
	}
	rows[suffix] = append(rows[suffix], row)
	return nil
}

func (p rowParser) parseRow(cells map[string]string) (row price.RegistrarRow, err error) {
	row.Registrar, row.URL, row.AsOf = norm.NFC.String(cells["registrar"]), cells["url"], p.modifiedAt
	if strings.ContainsRune(row.Registrar, utf8.RuneError) {
		return row, fmt.Errorf(`registrar %.60q is not valid UTF-8; save the file as "CSV UTF-8"`, row.Registrar)
	}
	if !getRegistrarPattern().MatchString(row.Registrar) {
		return row, fmt.Errorf("registrar %.60q must have 1 to 60 printable characters, and start with a letter or digit", row.Registrar)
	}
	row.ID = price.NormalizeRegistrar(row.Registrar)
	if link, err := url.Parse(row.URL); row.URL != "" && (err != nil || link.Scheme != "https" || link.Host == "") {
		return row, fmt.Errorf("url %.80q must start with https://", row.URL)
	}
	if row.Currency, err = money.ParseCurrency(cells["currency"]); err != nil {
		return row, fmt.Errorf("currency %.40q is not an ISO 4217 code, such as USD or EUR", cells["currency"])
	}
	if text := cells["min_years"]; text != "" {
		if row.MinYears, err = strconv.Atoi(strings.TrimSuffix(text, ".0")); err != nil || row.MinYears < 1 || row.MinYears > price.MaxYears {
			return row, fmt.Errorf("min_years %.40q must be an integer from 1 to %d", text, price.MaxYears)
		}
	}
	var registerErr, renewErr, transferErr error
	row.Register, registerErr = parsePrice("register", cells["register"], row.Currency)
	row.Renew, renewErr = parsePrice("renew", cells["renew"], row.Currency)
	if text := cells["transfer"]; strings.Trim(text, "0.,") != "" { // as in the feeds, a free transfer is absent
		row.Transfer, transferErr = parsePrice("transfer", text, row.Currency)
	}
	return row, errors.Join(registerErr, renewErr, transferErr)
}

// parsePrice accepts a decimal point or comma, and the code or symbol of unit on either side.
func parsePrice(column, text string, unit money.Currency) (money.Decimal, error) {
	number := text
	for _, affix := range []string{string(unit), fmt.Sprint(currency.NarrowSymbol(currency.MustParseISO(string(unit))))} {
		number = strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(number, affix), affix))
	}
	var value money.Decimal
	if decimalPointPattern.MatchString(number) {
		value = money.ParseDecimal(number)
	} else if decimalCommaPattern.MatchString(number) {
		value = money.ParseDecimal(strings.NewReplacer(".", "", " ", "", ",", ".").Replace(number))
	}
	if value.ToAmount(unit).IsZero() {
		return value, fmt.Errorf("%s %.40q is not an unambiguous price above zero in %s; write it as 1234 or 12.50", column, text, unit)
	}
	return value, nil
}
