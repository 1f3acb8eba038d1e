package namelist_test

import (
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"

	"namebeta-mcp/internal/cli/namelist"
	"namebeta-mcp/internal/domain"
)

func parseName(text string) (domain.Name, error) {
	name, err := domain.Parse(text)
	if err == nil && !slices.Contains([]string{"com", "io", "de", "net", "in", "uk"}, name.TLD()) {
		err = errors.New("unknown TLD")
	}
	return name, err
}

type readResult struct{ Names, Notes []string }

func read(text, column string) (readResult, error) {
	return readWithOptions(strings.NewReader(text), namelist.Options{Column: column})
}

func readWithOptions(source io.Reader, options namelist.Options) (result readResult, err error) {
	options.Parse = parseName
	options.OnNote = func(note string) { result.Notes = append(result.Notes, note) }
	options.OnName = func(name string) error {
		result.Names = append(result.Names, name)
		return nil
	}
	err = namelist.Read(source, options)
	return result, err
}

func utf16(order unicode.Endianness, text string) string {
	encoded, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text) // the text is valid
	return encoded
}

var readable = []struct {
	title, text, column string
	expected            string // names, with | between them
	note                string // part of a note; empty means that there is none
}{
	{title: "plain list", text: "a.com\nb.io", expected: "a.com|b.io"},
	{title: "BOM", text: "\ufeffDomain\na.com\n", expected: "a.com"},
	{title: "UTF-16LE", text: utf16(unicode.LittleEndian, "küche.de\r\nb.io\r\n"), expected: "küche.de|b.io"},
	{title: "UTF-16BE", text: utf16(unicode.BigEndian, "Domain\tPrice\r\nküche.de\t3\r\n"), expected: "küche.de"},
	{title: "mixed line ends", text: "a.com\rb.io\r\n  \n\nc.de\n", expected: "a.com|b.io|c.de"},
	{title: "comments", text: "# old: x.com, y.com\na.com # mine, z.com\n// z.io\nb.io\nc # short, nice\n", expected: "a.com|b.io|c"},
	{title: "code fence and bullets", text: "```\n- a.com\n* b.io\n3. kettlory\n```\n", expected: "a.com|b.io|kettlory"},
	{title: "check boxes and other markers", text: "- [ ] a.com\n- [x] b.io\nc) c.de\n4)d.net\n· e.in\n", expected: "a.com|b.io|c.de|d.net|e.in"},
	{title: "a section's title", text: "a.com\n\nFood:\nb.io\n", expected: "a.com|b.io", note: "Food:"},
	{title: "question marks that harm nothing", text: "a.com?\nkettlory?\nhttps://b.io/?q=c.de\n", expected: "a.com?|kettlory?|https://b.io/?q=c.de"},
	{title: "no dots", text: "kettlory\nbluekettle\n8848\n", expected: "kettlory|bluekettle|8848"},
	{title: "capitalised words", text: "Kettlory\nBluekettle\nBrand\n", expected: "Kettlory|Bluekettle|Brand"},
	{title: "phrases", text: "blue kettle\nkettlory\nred pot\n", expected: "blue kettle|kettlory|red pot"},
	{title: "a heading's word further down", text: "kettlory\nname\nlist\n", expected: "kettlory|name|list"},
	{title: "a heading's letters with a dot", text: "doma.in\nb.io\n", expected: "doma.in|b.io"},
	{title: "invalid names stay", text: "a.comm\nb.io\n-c-.com\n", expected: "a.comm|b.io|-c-.com"},
	{title: "only URLs", text: "https://a.com/x\nann@b.io\n", expected: "https://a.com/x|ann@b.io"},

	{title: "one line", text: "a.com, kettlory, b.io", expected: "a.com|kettlory|b.io"},
	{title: "spaces", text: "a.com b.io\nc.de\n", expected: "a.com|b.io|c.de"},
	{title: "a grid of names", text: "a.com,b.io\nc.de,d.net\n", expected: "a.com|b.io|c.de|d.net"},
	{title: "mixed separators", text: "a.com, b.io; c.de\n", expected: "a.com|b.io|c.de"},
	{title: "title above run-on lines", text: "Launch options\na.com, b.io\n", expected: "a.com|b.io", note: "Launch options"},
	{title: "remark", text: "a.com the best\nb.io\n", expected: "a.com|b.io", note: "the best"},

	{title: "known heading", text: "domain names\nkettlory\n", expected: "kettlory"},
	{title: "only the first word is capitalized", text: "Wishlorix\nbrewly\nsteepo\n", expected: "Wishlorix|brewly|steepo"},
	{title: "a capitalized word above dotted names", text: "Wishlorix\na.com\n", expected: "Wishlorix|a.com", note: "if it is a heading"},
	{title: "a capitalized phrase above words", text: "Blue Kettle\nbrewly\n", expected: "Blue Kettle|brewly"},
	{title: "a capitalized word in a table", text: "Wishlorix,12\nbrewly,3\n", expected: "Wishlorix|brewly", note: "column 1"},
	{title: "a check box on the first line", text: "[ ] a.com\n[x] b.io\n[] c.de\n☐ d.net\n", expected: "a.com|b.io|c.de|d.net"},
	{title: "a Markdown link on the first line", text: "[a.com](https://a.com)\nb.io\n", expected: "[a.com](https://a.com)|b.io"},
	{title: "a Punycode column", text: "Domain name;Price;Domain Name (ACE);Registrar\n\"bücher.de\";1;\"xn--bcher-kva.de\";\"Name.com, Inc.\"\n", expected: "bücher.de"},
	{title: "a sparse Punycode column", text: "Domain (ACE),Domain\n,a.com\nxn--bcher-kva.de,bücher.de\n", expected: "a.com|bücher.de"},
	{title: "TLDs as headings", text: "Name,.com,.co.uk\nkettlory,,\nblue,x,taken\n", expected: "kettlory.com|kettlory.co.uk|blue.com|blue.co.uk"},
	{title: "TLDs as the only headings", text: ";com;io\nkettlory;;\n", expected: "kettlory.com|kettlory.io"},
	{title: "a TLD column with no header", text: "kettlory,.io\nblue,.de\n", expected: "kettlory.io|blue.de", note: "column 1"},
	{title: "heading in Chinese", text: "域名\na.com\n", expected: "a.com"},
	{title: "title", text: "Spring launch\n=====\n\na.com\nkettlory\n", expected: "a.com|kettlory", note: "Spring launch"},
	{title: "title with a comma", text: "Spring launch, 2027\na.com\nb.io\n", expected: "a.com|b.io", note: "Spring launch"},
	{title: "title and heading", text: "Spring launch\nName\nkettlory\n", expected: "kettlory", note: "as a title"},
	{title: "one-word title and heading", text: "Portfolio\nDomain\na.com\n", expected: "a.com", note: "Portfolio"},
	{title: "unfamiliar heading", text: "Vorschläge\nkettlory\nb.io\n", expected: "Vorschläge|kettlory|b.io"},
	{title: "first word in doubt", text: "kettlory\nb.io\n", expected: "kettlory|b.io", note: "if it is a heading"},
	{title: "heading in doubt", text: "brand\nkettlory\n", expected: "kettlory", note: "brand"},
	{title: "title with a name in it", text: "acme.com portfolio\nDomain\na.com\n", expected: "a.com", note: "acme.com"},
	{title: "title above phrases", text: "Spring launch\n\nblue kettle\nred pot\n", expected: "blue kettle|red pot", note: "Spring launch"},
	{title: "# inside a cell", text: "Lot # 1,a.com\nLot # 2,b.io\n", expected: "a.com|b.io", note: "column 2"},
	{title: "a word above a phrase is no title", text: "kettlory\nblue kettle\na.com\nb.io\n", expected: "kettlory|blue kettle|a.com|b.io", note: "if it is a heading"},
	{title: "a heading below a name", text: "a.com\nDomain\nb.io\n", expected: "a.com|b.io", note: "Domain"},
	{title: "a footer", text: "Domain,Price\na.com,1\nb.io,2\nExported by Ann,\n", expected: "a.com|b.io", note: "Exported by Ann"},
	{title: "numbers before tabs", text: "1.\ta.com\n2.\tb.io\n", expected: "a.com|b.io", note: "column 2"},
	{title: "double-spaced phrases", text: "blue kettle\n\nred pot\n\ngreen pan\n", expected: "blue kettle|red pot|green pan"},
	{title: "a heading's word in a later phrase", text: "Red Pot\nGood Idea\nbrewly\n", expected: "Red Pot|Good Idea|brewly"},
	{title: "two spellings", text: "Domain (Unicode),Domain (ACE)\nbücher.de,xn--bcher-kva.de\n", expected: "bücher.de", note: "column 1"},
	{title: "doubt settled", text: "things\nb.io\n", column: "things", expected: "b.io"},

	{title: "other columns", text: "Owner,Link,Domain Name,Price,Due\nann@x.com,https://y.com,a.com,12.50,01.02.2027\n", expected: "a.com"},
	{title: "no header", text: "ann@x.com,https://y.com,12.50,a.com\nbo@x.com,https://z.com,3.10,kettlory\ncy@x.com,,1,b.io\n", expected: "a.com|kettlory|b.io", note: "column 4"},
	{title: "no header or dots", text: "ann@x.com,kettlory,$12\nbo@x.com,bluekettle,$3\n", expected: "kettlory|bluekettle", note: "column 2"},
	{title: "unfamiliar header", text: "thing,cost\na.com,1\nkettlory,2\nb.io,3\n", expected: "a.com|kettlory|b.io", note: "thing, cost"},
	{title: "unfamiliar header over words", text: "thing,owner\na.com,ann\nb.io,bo\n", expected: "a.com|b.io", note: "thing, owner"},
	{title: "a firm's name beside its domain", text: "Name,Domain\nAcme Ltd,a.com\n", expected: "a.com"},
	{title: "a registrar with a dot", text: "Registrar,Domain\nName.com,kettlory\n", expected: "kettlory"},
	{title: "a TLD column", text: "Domain,TLD\nkettlory,.io\nblue,de\nb.net,net\n", expected: "kettlory.io|blue.de|b.net"},
	{title: "a TLD column beside a phrase and a number", text: "Domain,Endung\nblue kettle,io\n8848,de\n", expected: "blue kettle.io|8848.de"},
	{title: "a TLD column known by its dots", text: "Domain,Where\nkettlory,.io\nblue,.de\n", expected: "kettlory.io|blue.de"},
	{title: "decimal commas", text: "Preis;Domain\n12,50;a.com\n1.234,5;b.io\n", expected: "a.com|b.io"},
	{title: "empty tab cells", text: "Note\tDomain\tPrice\n\ta.com\t1\nx\tb.io\t\n", expected: "a.com|b.io"},
	{title: "sep line", text: "sep=:\nPrice:Domain\n1:a.com\n", expected: "a.com"},
	{title: "quotes", text: "\"Note\", \"Domain\"\n\"two\nlines, x.com\", \"a.com\"\n5\" disk,b.io\n", expected: "a.com|b.io"},
	{title: "lines in a cell", text: "Domain,Price\n\"a.com\nkettlory\",1\n", expected: "a.com|kettlory"},
	{title: "Markdown table", text: "| Domain | Price |\n|---|---|\n| a.com | 1 |\n", expected: "a.com"},
	{title: "numbered with #", text: "#,Domain\n#1,a.com\n#REF!,b.io\n", expected: "a.com|b.io"},
	{title: "title over a table", text: "Domains,,\n,,\nOwner,Thing,Cost\nAnn,a.com,1\nBo,b.io,2\n", expected: "a.com|b.io", note: "Owner, Thing"},
	{title: "export details", text: "Source,x.com\nDate,2027-01-02\nDomain,Price\na.com,1\n", expected: "a.com", note: "x.com"},
	{title: "totals and gaps", text: "Domain,Price\na.com,1\n,2\nn/a,\nb.io,3\nc.de,1\nd.de,1\nTotal,6\n,\n", expected: "a.com|b.io|c.de|d.de", note: "totals"},
	{title: "joined files", text: "\ufeffDomain,Price\na.com,1\n\ufeffDomain,Price\nb.io,2\n", expected: "a.com|b.io"},
	{title: "Windows-1252 beside the names", text: "Domain;Owner\na.com;M\xfcller\n", expected: "a.com"},
	{title: "column by heading", text: "Old,New\na.com,b.io\n", column: "new", expected: "b.io"},
	{title: "column by number", text: "Old,New\na.com,b.io\n", column: "2", expected: "b.io", note: "Old, New"},
	{title: "column of addresses", text: "Domain,E-mail\na.com,ann@b.io\n", column: "E-mail", expected: "ann@b.io"},
}

func TestReadFindsTheNames(t *testing.T) {
	for _, tt := range readable {
		t.Run(tt.title, func(t *testing.T) {
			list, err := read(tt.text, tt.column)
			if actual := strings.Join(list.Names, "|"); err != nil || actual != tt.expected {
				t.Errorf("Read(%q) = %q, %v; expected %q", tt.text, actual, err, tt.expected)
			}
			notes := strings.Join(list.Notes, "\n")
			if !strings.Contains(notes, tt.note) || tt.note == "" && notes != "" {
				t.Errorf("notes = %q, expected %q", notes, tt.note)
			}
		})
	}
}

func TestReadErrorNamesTheCause(t *testing.T) {
	tests := []struct{ title, text, column, expected string }{
		{"empty", "", "", "no names"},
		{"only a header", "Domain,Price\n", "", "no names"},
		{"two columns of names", "Old,New\na.com,b.io\nc.de,d.net\n", "", `--column 1 ("a.com, c.de") or 2 ("b.io,`},
		{"ragged lines of words", "one, two\nthree, four, five\n", "", "--column 1"},
		{"two columns of words", "kettlory,ann\nblue,bo\n", "", "--column 1"},
		{"a stray name among words", "kettlory,Porkbun\nblue,Name.com\nred,INWX\n", "", "--column 1"},
		{"a company beside its URL", "Name,Website\nAcme,https://a.com/\n", "", "more than one column"},
		{"a name beside the column of names", "a.com, b.io\nc.de, nice\n", "", "more than one column"},
		{"names or a registrar", "Name,Registrar\nkettlory,Name.com\n", "", "--column 1"},
		{"only addresses and prices", "ann@x.com,12.50\nbo@y.com,3\n", "", "no column looks like"},
		{"words under an unfamiliar heading", "Owner,Price\nAnn,12\nBo,3\n", "", `--column 1 ("Owner`},
		{"no such heading", "Domain\na.com\n", "Host", `no column is headed "Host"`},
		{"no such number", "a.com,1\n", "3", "--column 1"},
		{"column zero", "a.com,1\n", "0", "--column 1"},
		{"open quote", "Domain,Note\na.com,\"oops\nb.io,fine\n", "", "line 2: a quote"},
		{"Windows-1252", "a.com\nk\xfcche.de\n", "", "line 2: \"k\ufffdche.de\" is not valid UTF-8"},
		{"Windows-1252 in a table", "1,\xc4rzte\n2,k\xfcche\n", "", "not valid UTF-8"},
		{"damaged earlier", "k\ufffdche.de\n", "", "not valid UTF-8"},
		{"a letter lost by Excel", "a.com\n?ódka.de\n", "", "line 2: " + `"?ódka.de" has a question mark`},
		{"words before a name", "a.com\nmaybe b.io\n", "", "line 2: " + `"maybe b.io" could be one name`},
		{"bare numbers before names", "1 a.com\n2 b.io\n", "", "could be one name"},
		{"two TLDs in a cell", "Domain,TLD\nblue,.de .net\n", "", "line 2: " + `".de .net" is not one TLD`},
		{"the flag for a legacy encoding", "k\xfcche.de\n", "", "--encoding windows-1252"},
		{"gzip", "\x1f\x8b\x08\x00\x00", "", "gunzip"},
		{"zstd", "\x28\xb5\x2f\xfd\x00", "", "compressed"},
		{"two columns headed Domain", "Domain (old),Domain (new)\na.com,b.io\n", "", "more than one column"},
		{"workbook", "PK\x03\x04\x14\x00\x06\x00", "", ".xlsx"},
		{"RTF", `{\rtf1\ansi a.com}`, "", "plain text"},
		{"JSON", `["a.com"]`, "", "not a plain list"},
		{"too long a line", strings.Repeat("a ", namelist.MaxLineBytes), "", "a line exceeds 1 MiB"},
	}
	for _, tt := range tests {
		t.Run(tt.title, func(t *testing.T) {
			if list, err := read(tt.text, tt.column); err == nil || !strings.Contains(err.Error(), tt.expected) {
				t.Errorf("Read = %.100q, %v; expected an error with %q", list.Names[:min(5, len(list.Names))], err, tt.expected)
			}
		})
	}
}

func TestReadReportsAFailedRead(t *testing.T) {
	r := iotest.TimeoutReader(strings.NewReader("a.com\n"))
	if list, err := readWithOptions(r, namelist.Options{}); err == nil {
		t.Errorf("Read = %q from half a file", list.Names)
	}
}

func TestReadDecodesTheSpecifiedEncoding(t *testing.T) {
	for encoding, text := range map[string]string{"windows-1252": "k\xfcche.de\r\n", "macintosh": "k\x9fche.de\r", "cp1250": "\ufeffküche.de"} {
		if result, err := readWithOptions(strings.NewReader(text), namelist.Options{Encoding: encoding}); err != nil || !slices.Equal(result.Names, []string{"küche.de"}) {
			t.Errorf("%s: Read = %q, %v", encoding, result.Names, err)
		}
	}
	if _, err := readWithOptions(strings.NewReader("a.com"), namelist.Options{Encoding: "ansi"}); err == nil || !strings.Contains(err.Error(), "windows-1252") {
		t.Errorf("error for an unknown encoding = %v", err)
	}
}

func TestReadContinuesAfterTheSample(t *testing.T) {
	result, err := read("Domain,Note\r"+strings.Repeat("a.com,\"two\rlines\"\r", 5000)+"b.io,x", "")
	if err != nil || len(result.Names) != 5001 || result.Names[5000] != "b.io" {
		t.Errorf("Read = %d names, %v; expected 5001", len(result.Names), err)
	}
}

func TestLetterCaseDoesNotChangeTheNames(t *testing.T) {
	for _, tt := range readable {
		if !utf8.ValidString(tt.text) || strings.Contains(tt.text, "#REF") {
			continue
		}
		if result, _ := read(strings.ToLower(tt.text), tt.column); !strings.EqualFold(strings.Join(result.Names, "|"), tt.expected) {
			t.Errorf("%s in lower case: Read = %q, expected %q", tt.title, result.Names, tt.expected)
		}
	}
}
