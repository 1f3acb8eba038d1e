package main

import (
	"bytes"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"namebeta-mcp/internal/testenv"
)

func TestGenerateTable(t *testing.T) {
	directory := fstest.MapFS{
		"tlds-alpha-by-domain.txt": {Data: []byte("# Version 1\nACME\nSHOP\nZZ\n")},
		"dns.json":                 {Data: []byte(`{"services":[[["acme","shop"],["http://r.test","https://r.test"]]]}`)},
		"tld-servers.tsv": {Data: []byte("tld\ttype\twhois_server\ticann_agreement_types\n" +
			"acme\tgtld\t\tbase,brand\nshop\tgtld\tw.test\tbase\nzz\tcctld\t\t\n")},
	}
	var out strings.Builder
	if err := generateTable(&out, directory); err != nil {
		t.Fatal(err)
	}
	expected := header + "acme\tbrand\thttps://r.test/\t\nshop\tgeneric\thttps://r.test/\tw.test\nzz\tcountry\t\t\n"
	if out.String() != expected {
		t.Errorf("generateTable wrote\n%s\nexpected\n%s", &out, expected)
	}
}

func TestEmbeddedTableMatchesItsSource(t *testing.T) {
	var out bytes.Buffer
	if err := generateTable(&out, os.DirFS(testenv.FindSharedFile(t, "registries/iana"))); err != nil {
		t.Fatal(err)
	}
	testenv.AssertGolden(t, "../root.tsv", out.Bytes())
}
