package zoneindex

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"namebeta-mcp/internal/lookup/aftermarket"
)

func TestSorterMergesDuplicatesAcrossSpilledChunks(t *testing.T) {
	spillFile, err := os.Create(filepath.Join(t.TempDir(), "spill"))
	if err != nil {
		t.Fatal(err)
	}
	defer spillFile.Close()
	sorter, rng, expected := &hashSorter{spillFile: spillFile}, rand.New(rand.NewPCG(1, 2)), map[uint64]aftermarket.Class{}
	for range 100_000 {
		hash, class := rng.Uint64N(2)<<63|rng.Uint64N(20_000), aftermarket.Class(rng.IntN(13))
		expected[hash] = aftermarket.Merge(expected[hash], class)
		if err := sorter.add(hash, class); err != nil {
			t.Fatal(err)
		}
	}
	count, previous := 0, uint64(0)
	err = sorter.visitSorted(t.Context(), func(hash uint64, class aftermarket.Class) {
		if expectedClass, ok := expected[hash]; !ok || class != expectedClass || count > 0 && hash <= previous {
			t.Fatalf("visit(%x, %d) after %x, expected class %d", hash, class, previous, expectedClass)
		}
		count, previous = count+1, hash
	})
	if err != nil || count != len(expected) || sorter.spillSize == 0 {
		t.Errorf("visited %d of %d hashes, spilled %d bytes: %v", count, len(expected), sorter.spillSize, err)
	}
}

func FuzzParseZone(f *testing.F) {
	const soa = "com. 1 IN SOA a. b. 1 2 3 4 5\n"
	f.Add(soa + "a.com. 1 IN NS ns1.dan.com.\n; comment\nb.a.com. 1 IN NS b.\n" + soa)
	f.Add(gzipMagic)
	f.Fuzz(func(t *testing.T, zone string) {
		var parser zoneParser
		parser.onName = func(asciiName string, _ aftermarket.Class) error {
			if _, parent, _ := strings.Cut(asciiName, "."); parent != parser.suffix {
				t.Errorf("name %q is not directly below %q", asciiName, parser.suffix)
			}
			return nil
		}
		if parser.parseZone(t.Context(), strings.NewReader(zone)) == nil && (!filepath.IsLocal(parser.suffix+fileExtension) || strings.ContainsAny(parser.suffix, `/\`)) {
			t.Errorf("suffix %q is not a file name", parser.suffix)
		}
	})
}
