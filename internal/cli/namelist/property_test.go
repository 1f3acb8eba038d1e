package namelist_test

import (
	"encoding/csv"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
)

func selectRandom[T any](r *rand.Rand, choices ...T) T { return choices[r.IntN(len(choices))] }

// generateSpreadsheet saves names among other columns, in one of the ways that people do.
func generateSpreadsheet(r *rand.Rand, names []string) string {
	columns := [][]string{
		{"Contact", "ann@acme.com", "bo@acme.io"},
		{"Link", "https://acme.com/a?b=1", "http://acme.io"},
		{"Cost", "12.50", "1.234,5", "$3", "7 EUR"},
		{"Due", "2027-01-02", "02.01.2027", "2 Jan 2027"},
		{"Note", "fine", "ask Ann; then, buy", `the "best"`, "two\nlines", ""},
	}
	r.Shuffle(len(columns), func(i, j int) { columns[i], columns[j] = columns[j], columns[i] })
	columns = columns[:r.IntN(len(columns)+1)]
	at := r.IntN(len(columns) + 1)
	record := func(name string, other func([]string) string) (cells []string) {
		for _, column := range columns {
			cells = append(cells, other(column))
		}
		return slices.Insert(cells, at, name)
	}
	empty := record("", func([]string) string { return "" })

	var records [][]string
	if r.IntN(3) == 0 {
		records = append(records, append([]string{selectRandom(r, "Spring launch", "Domains", "Our names, 2027")}, empty[1:]...), empty)
	}
	if r.IntN(4) > 0 {
		headings := []string{"Domain", "domain_name", "NAME", "Website"}
		if len(columns) > 0 {
			headings = append(headings, "Objekt") // in a single column, it would be a name
		}
		records = append(records, record(selectRandom(r, headings...), func(c []string) string { return c[0] }))
	}
	for _, name := range names {
		records = append(records, record(name, func(c []string) string { return selectRandom(r, c[1:]...) }))
		if r.IntN(5) == 0 {
			records = append(records, empty)
		}
	}

	var b strings.Builder
	w := csv.NewWriter(&b)
	if w.Comma = selectRandom(r, ',', ';', '\t'); r.IntN(6) == 0 {
		fmt.Fprintf(&b, "sep=%c\n", w.Comma)
	}
	_ = w.WriteAll(records) // a Builder can't fail
	text := strings.ReplaceAll(b.String(), "\n", selectRandom(r, "\n", "\r\n", "\r"))
	return selectRandom(r, text, "\ufeff"+text, utf16(unicode.LittleEndian, text))
}

func TestAnySpreadsheetGivesItsNames(t *testing.T) {
	for seed := range uint64(3000) {
		r := rand.New(rand.NewPCG(seed, 0))
		names := make([]string, 2+r.IntN(5))
		for i := range names {
			names[i] = fmt.Sprintf("%s%d.%s", selectRandom(r, "kettlory", "küche", "Blue-", ""), i, selectRandom(r, "com", "io", "de"))
		}
		text := generateSpreadsheet(r, names)
		if list, err := read(text, ""); err != nil || !slices.Equal(list.Names, names) {
			t.Fatalf("seed %d: Read(%q) = %q, %v; expected %q", seed, strings.ReplaceAll(text, "\x00", ""), list.Names, err, names)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, tt := range readable {
		f.Add(tt.text, tt.column)
	}
	f.Fuzz(func(t *testing.T, text, column string) {
		list, err := read(text, column)
		if err == nil && len(list.Names) == 0 {
			t.Fatalf("Read = %q, %v; expected names or an error", list.Names, err)
		}
		for _, name := range list.Names {
			if name == "" || strings.ContainsAny(name, "\r\n") || strings.ContainsRune(name, utf8.RuneError) {
				t.Errorf("Read gave the name %q", name)
			}
		}
	})
}

func BenchmarkReadTable(b *testing.B) {
	text := "Domain,Owner,Price\n" + strings.Repeat("kettlory.com,ann@acme.com,12.50\n", 100_000)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		if _, err := read(text, ""); err != nil {
			b.Fatal(err)
		}
	}
}
