package pricefile

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"namebeta-mcp/internal/domain/tld"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
)

const header = "registrar,tld,register,renew,currency\n"

var parser = rowParser{tlds: tld.NewTable(tld.Options{})}

func formatRows(rows map[string][]price.RegistrarRow) string {
	var lines []string
	for _, suffix := range slices.Sorted(maps.Keys(rows)) {
		for _, row := range rows[suffix] {
			line := fmt.Sprintf("%s %s %s %s/%s/%s %d %s", suffix, row.Registrar, row.Currency, row.Register, row.Renew, row.Transfer, row.MinYears, row.URL)
			lines = append(lines, strings.TrimSpace(line))
		}
	}
	return strings.Join(lines, "\n")
}

func TestReadReturnsEveryColumn(t *testing.T) {
	source, err := Read("testdata/prices.csv", parser.tlds)
	const expected = `ai Müller Domains EUR 1250.5/75/0 2 https://domains.example/
co.uk Müller Domains EUR 4.2/6.9/4.2 0 https://domains.example/
com Porkbun USD 9.5/10.25/0 0`
	if actual := formatRows(source.OperatorRows); err != nil || actual != expected {
		t.Errorf("Read = %v\n%s\nexpected\n%s", err, actual, expected)
	}
}

func TestFormsOfOneFileGiveTheSameRows(t *testing.T) {
	const plain = header + "Acme,com,9.5,1234.50,EUR\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	for _, text := range []string{
		plain,
		utf16,
		"\ufeff" + strings.ReplaceAll(plain, "\n", "\r\n"),
		strings.ReplaceAll(plain, ",", "\t"),
		"registrar;tld;register;renew;currency;remarks;note\nAcme;com;9,5;1\u00a0234,50;EUR;a;b",
		"sep=;\nRegistrar;TLD;Registration;Renewal;Currency\nAcme;.COM;9,50 €;1.234,50;eur\n;;;;\n",
		"Our \"best\" prices, 2027\n\nCurrency, Renew, Register, Suffix, Registrar, Note,\n# negotiated\nEUR, \"1,234.50\", EUR 9.50, com , Acme, until May,",
	} {
		rows, err := parseFile(strings.NewReader(text), parser)
		if actual, expected := formatRows(rows), "com Acme EUR 9.5/1234.5/0 0"; err != nil || actual != expected {
			t.Errorf("parseFile(%q) = %q, %v; expected %q", text, actual, err, expected)
		}
	}
}

func TestInvalidFileIsRejectedWithItsCause(t *testing.T) {
	const extendedHeader = "registrar,tld,register,renew,currency,min years,url\n"
	for text, expected := range map[string]string{
		"":                                         "no header row",
		"Acme,com,9,9,USD\n":                       "no header row",
		header:                                     "no prices",
		"registrar,tld,register,renew\n":           `column "currency" is missing`,
		"registrar,tld,min_year\n":                 `column "min_year" is not one of`,
		"registrar,tld,renew,renewal\n":            `column "renew" appears twice`,
		header + "Acme,com,9,50,12,00,EUR":         `line 2: "00" is in column 6`,
		header + "Acme,com,1.234,9,EUR":            `line 2: register "1.234" is not an unambiguous price`,
		header + "Acme,com,9,\"1,234\",USD":        `line 2: renew "1,234" is not an unambiguous price`,
		header + "Acme,com,€9,9,USD":               `line 2: register "€9"`,
		header + "Acme,com,0,9,USD":                `line 2: register "0"`,
		header + "Acme,com,-9,9,USD":               `line 2: register "-9"`,
		header + "Acme,com,9,,USD":                 `line 2: renew ""`,
		header + "Acme,com,9,9,$":                  `line 2: currency "$"`,
		header + "Acme,cmo,9,9,USD":                `line 2: tld "cmo"`,
		header + "Acme,com net,9,9,USD":            `line 2: tld "com net"`,
		header + "Acme,example.com,9,9,USD":        `line 2: tld "example.com"`,
		header + "M\xfcller,com,9,9,USD":           "not valid UTF-8",
		header + "A\x1b[2J,com,9,9,USD":            "printable characters",
		header + "\"Acme,com,9,9,USD\n":            "line 2",
		header + "A,com,9,9,USD\na,.com,8,8,USD":   `line 3: registrar "a" already has a row for .com`,
		extendedHeader + "A,com,9,9,USD,11":        `min_years "11"`,
		extendedHeader + "A,com,9,9,USD,1,ftp://a": "must start with https://",
		strings.Repeat(" ", maxFileSize+1):         "exceeds 4 MiB",
	} {
		if _, err := parseFile(strings.NewReader(text), parser); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("parseFile(%.80q) = %v, expected an error with %q", text, err, expected)
		}
	}
}

func TestPriceIsReadInEnglishAndGermanNotation(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 500 {
		cents := 1 + random.Int64N(1<<random.IntN(30))
		for _, locale := range []language.Tag{language.English, language.German} {
			text := message.NewPrinter(locale).Sprintf("%.2f", float64(cents)/100)
			if actual, err := parsePrice("renew", text, money.EUR); err != nil || actual.String() != money.NewDecimal(cents, 2).String() {
				t.Fatalf("parsePrice(%q) = %s, %v; expected %d cents", text, actual, err, cents)
			}
		}
	}
}

func FuzzParseFile(f *testing.F) {
	f.Add(header + "Acme,com,9.50,\"1,234.50\",USD\n")
	f.Add("registrar;tld;register;renew;currency;transfer;min_years;url\nA;中国;9,5 €;9;EUR;0;2;https://a.test")
	f.Fuzz(func(t *testing.T, text string) {
		rows, _ := parseFile(strings.NewReader(text), parser)
		for _, row := range slices.Concat(slices.Collect(maps.Values(rows))...) {
			if row.Register.ToAmount(row.Currency).IsZero() || row.Renew.ToAmount(row.Currency).IsZero() || row.ID == "" {
				t.Errorf("accepted an incomplete row: %+v", row)
			}
		}
	})
}
