package price_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
)

// releasedDirectory holds files that the code of commit 7e761b4 wrote at the
// start of synctest's clock. Do not regenerate them.
const releasedDirectory = "testdata/format-v1"

func TestReleasedCacheFilesLoad(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		valid, throttled, exchange := &fakeSource{err: errUnavailable}, &fakeSource{rows: comRows}, &fakeSource{err: errUnavailable}
		options := price.Options{CacheDirectory: t.TempDir(), Exchange: exchange}
		if err := os.CopyFS(options.CacheDirectory, os.DirFS(releasedDirectory)); err != nil {
			t.Fatal(err)
		}
		catalog := price.NewCatalog(tlds, []price.Source{newListSource("Valid", valid), newListSource("Throttled", throttled)}, options)

		catalog.Refresh(t.Context(), nil)

		if count := valid.getCallCount() + throttled.getCallCount() + exchange.getCallCount(); count != 0 {
			t.Errorf("%d downloads, expected none", count)
		}
		const storedError = "Throttled! is limiting requests"
		assertComparison(t, catalog, "shop.com", threeYears, "Valid list 5.25/17.11 = 27.61", storedError)
		assertComparison(t, catalog, "shop.ai", threeYears, "Valid: price is ambiguous: it may cover 1 year or the minimum term of 2 years", storedError)
		offer := mustCompare(t, catalog, "shop.com", threeYears).Offers[0]
		if offer.Transfer.String() != "12.74" || !offer.AsOf.Equal(time.Now().Add(-day)) {
			t.Errorf("transfer = %v, AsOf = %v; expected 12.74 and the previous day", offer.Transfer, offer.AsOf)
		}
		time.Sleep(2 * day) // the promotion ends
		assertBestOffer(t, catalog, "com", "Valid 10.86/17.11")
	})
}

// Releases share the cache directory, so the released code must be able to read new files.
func TestWrittenCacheFilesMatchReleasedFormat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		parse := money.ParseDecimal
		list := rows{
			"com": {
				Currency: money.EUR, Register: parse("8.49"), Renew: parse("13.49"), Transfer: parse("9.99"), Fee: parse("0.2"), MinYears: 2,
				Promo: parse("4"), PromoEnds: time.Now().Add(2 * day), AsOf: time.Now().Add(-day),
			},
			"ai":  {Currency: money.USD, Register: parse("70"), Renew: parse("90"), TermAmbiguous: true},
			"net": newUSDRow("12", "14.5"),
		}
		options := price.Options{CacheDirectory: t.TempDir(), Exchange: &fakeSource{}}

		price.NewCatalog(tlds, []price.Source{newStaticListSource("Valid", list)}, options).Refresh(t.Context(), nil)

		for _, fileName := range []string{"valid.v1.json", "valid-failures.v1.json", "ecb.v1.json"} {
			expected, actual := readWithUTCTimes(t, releasedDirectory, fileName), readWithUTCTimes(t, options.CacheDirectory, fileName)
			if actual != expected {
				t.Errorf("%s = %s, expected %s", fileName, actual, expected)
			}
		}
	})
}

var timestampPattern = regexp.MustCompile(`\d{4}-\d\d-\d\dT[^"]+`)

// readWithUTCTimes returns a file's text with its timestamps converted from the local time zone.
func readWithUTCTimes(t *testing.T, directory, fileName string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(directory, fileName))
	if err != nil {
		t.Fatal(err)
	}
	return timestampPattern.ReplaceAllStringFunc(string(data), func(text string) string {
		timestamp, err := time.Parse(time.RFC3339, text)
		if err != nil {
			t.Fatal(err)
		}
		return timestamp.UTC().Format(time.RFC3339)
	})
}
