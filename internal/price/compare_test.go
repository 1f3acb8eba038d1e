package price_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"namebeta-mcp/internal/domain/domaintest"
	"namebeta-mcp/internal/price"
	"namebeta-mcp/internal/price/money"
	"namebeta-mcp/internal/ratelimit"
)

func TestCompareRanksOffersByTotal(t *testing.T) {
	catalog := newLoadedCatalog(t,
		newStaticListSource("Promo", rows{"com": newUSDRow("2", "30")}),
		newStaticListSource("Flat", rows{"com": newUSDRow("11", "11")}),
		newStaticListSource("Euro", rows{"com": withCurrency("EUR", newUSDRow("8.49", "13.49"))}),
		newStaticListSource("Other", rows{"net": newUSDRow("9", "9")}))

	assertComparison(t, catalog, "shop.com", threeYears,
		"Flat list 11.00/11.00 = 33.00", "Euro list 10.61/16.86 = 44.33", "Promo list 2.00/30.00 = 62.00",
		"Other: no list price for .com")
	assertComparison(t, catalog, "shop.com", price.CompareOptions{Currency: "JPY", Years: 1},
		"Promo list 288/4320 = 288", "Euro list 1528/2428 = 1528", "Flat list 1584/1584 = 1584",
		"Other: no list price for .com")
	assertBestOffer(t, catalog, "com", "Flat 11.00/11.00")
	assertBestOffer(t, catalog, "org", "")
}

func TestTotalCoversTheMinimumTerm(t *testing.T) {
	catalog := newLoadedCatalog(t,
		newStaticListSource("Default", rows{"ai": newUSDRow("70", "90")}),
		newStaticListSource("Longer", rows{"ai": modifyRow(newUSDRow("60", "60"), func(r *price.Row) { r.MinYears = 3 })}),
		newStaticListSource("Ambiguous", rows{"ai": modifyRow(newUSDRow("1", "1"), func(r *price.Row) { r.TermAmbiguous = true })}))
	const ambiguousReason = "Ambiguous: price is ambiguous: it may cover 1 year or the minimum term of 2 years"

	assertComparison(t, catalog, "shop.ai", price.CompareOptions{Currency: money.USD, Years: 1}, "Default list 70.00/90.00 = 140.00", "Longer list 60.00/60.00 = 180.00", ambiguousReason)
	assertComparison(t, catalog, "shop.ai", threeYears, "Longer list 60.00/60.00 = 180.00", "Default list 70.00/90.00 = 230.00", ambiguousReason)
	assertBestOffer(t, catalog, "ai", "Longer 60.00/60.00")
}

func TestICANNFee(t *testing.T) {
	rowWithFee := modifyRow(newUSDRow("10", "12"), func(r *price.Row) { r.Fee = money.ParseDecimal("0.20") })
	inclusiveSource := newStaticListSource("Including", rows{"com": newUSDRow("20", "20"), "io": newUSDRow("20", "20")})
	inclusiveSource.FeeIncluded = true
	catalog := newLoadedCatalog(t, newStaticListSource("Extra", rows{"com": rowWithFee}), inclusiveSource, newStaticListSource("Unspecified", rows{"com": newUSDRow("30", "30")}))

	offers := mustCompare(t, catalog, "shop.com", threeYears).Offers
	for i, expected := range []price.Fee{price.FeeAdded, price.FeeIncluded, price.FeeUnknown} {
		if offers[i].Fee != expected {
			t.Errorf("fee at %s is %s, expected %s", offers[i].Registrar, offers[i].Fee, expected)
		}
	}
	if o := offers[0]; threeYears.ComputeTotal(o).String() != "34.60" || o.Original.Register.String() != "10.00" || !o.Transfer.IsZero() {
		t.Errorf("with an added fee: total %v, original %v, transfer %v; expected 34.60, 10.00 and none", threeYears.ComputeTotal(o), o.Original.Register, o.Transfer)
	}
	if fee := mustCompare(t, catalog, "shop.io", threeYears).Offers[0].Fee; fee != price.FeeNone {
		t.Errorf("fee for .io is %s, expected none", fee)
	}
}

func TestListKeysAreNormalized(t *testing.T) {
	catalog := newLoadedCatalog(t, newStaticListSource("A", rows{
		".COM": newUSDRow("1", "1"), "中国": newUSDRow("2", "2"), "co.uk": newUSDRow("3", "3"),
		"handshakeonly": newUSDRow("4", "4"), "net": newUSDRow("0", "5"), "org": newUSDRow("6", ""),
	}))
	for suffix, expected := range map[string]string{
		"com": "A 1.00/1.00", "xn--fiqs8s": "A 2.00/2.00", "co.uk": "A 3.00/3.00",
		"uk": "", "handshakeonly": "", "net": "", "org": "",
	} {
		assertBestOffer(t, catalog, suffix, expected)
	}
}

func TestMissingRatesExcludeOnlyConvertedOffers(t *testing.T) {
	sources := []price.Source{newStaticListSource("Dollar", rows{"com": newUSDRow("11", "11")}), newStaticListSource("Euro", rows{"com": withCurrency("EUR", newUSDRow("1", "1"))})}
	for _, exchange := range []price.Exchange{nil, &fakeSource{err: errUnavailable}, &fakeSource{day: time.Now().Add(-11 * day)}} {
		catalog := price.NewCatalog(tlds, sources, price.Options{Exchange: exchange})
		catalog.Refresh(t.Context(), nil)

		mark := map[bool]string{true: "!", false: ":"}[exchange != nil]
		assertComparison(t, catalog, "shop.com", threeYears, "Dollar list 11.00/11.00 = 33.00", "Euro"+mark+" cannot convert from EUR: exchange rates are unavailable")
		assertComparison(t, catalog, "shop.com", price.CompareOptions{Currency: money.EUR, Years: 1}, "Euro list 1.00/1.00 = 1.00", "Dollar"+mark+" cannot convert from USD: exchange rates are unavailable")
		assertBestOffer(t, catalog, "com", "Dollar 11.00/11.00")
	}
}

func TestCurrencyWithoutARate(t *testing.T) {
	catalog := newLoadedCatalog(t, newStaticListSource("Naira", rows{"com": withCurrency("NGN", newUSDRow("9000", "9000"))}))

	assertComparison(t, catalog, "shop.com", threeYears, "Naira: cannot convert from NGN: no exchange rate")
	if err := catalog.CheckCurrency("RUB"); !errors.Is(err, price.ErrNoRate) {
		t.Errorf("CheckCurrency(RUB): %v, expected ErrNoRate", err)
	}
}

func TestQuoteTierControlsListPrices(t *testing.T) {
	const listed = "L list 10.00/10.00 = 30.00"
	for _, tt := range []struct {
		name     string
		tier     price.Tier
		row      price.Row
		taken    bool
		expected []string
	}{
		{"standard", price.TierStandard, newUSDRow("12", "12"), false, []string{listed, "Q quote 12.00/12.00 = 36.00"}},
		{"premium", price.TierPremium, newUSDRow("900", "50"), false, []string{
			"Q quote 900.00/50.00 = 1000.00", "L: list price does not apply: Q reports the name as premium"}},
		{"premium with no renewal", price.TierPremium, newUSDRow("900", ""), false, []string{
			"L: list price does not apply: Q reports the name as premium", "Q: premium quote of 900.00 USD has no renewal price"}},
		{"available but not for sale", price.TierNotForSale, price.Row{}, false, []string{
			"L: list price does not apply: Q reports the name as not for sale", "Q: reports the name as not for sale"}},
		{"taken, so not for sale", price.TierNotForSale, price.Row{}, true, []string{listed, "Q: reports the name as not for sale"}},
		{"unconfirmed", price.TierUnknown, newUSDRow("12", "12"), false, []string{listed, "Q list 12.00/12.00 = 36.00"}},
		{"unsold", price.TierUnknown, price.Row{}, false, []string{listed, "Q: no price for this name"}},
	} {
		t.Run(tt.name, func(t *testing.T) {
			catalog := newLoadedCatalog(t, newStaticListSource("L", rows{"com": newUSDRow("10", "10")}), newStaticQuoteSource("Q", tt.tier, tt.row))
			assertComparison(t, catalog, "shop.com", price.CompareOptions{Currency: money.USD, Years: 3, MayBeTaken: tt.taken}, tt.expected...)
		})
	}
}

func TestSourceWithListAndQuoteYieldsOneOffer(t *testing.T) {
	for expected, f := range map[string]*fakeSource{
		"B quote 12.00/12.00 = 36.00": {quote: price.Quote{Tier: price.TierStandard, Row: newUSDRow("12", "12")}},
		"B list 10.00/10.00 = 30.00":  {err: errUnavailable},
	} {
		source := newStaticListSource("B", rows{"com": newUSDRow("10", "10")})
		source.Quoter = f
		assertComparison(t, newLoadedCatalog(t, source), "shop.com", threeYears, expected)
	}
}

func TestNotForSaleAppliesOnlyToListedSuffix(t *testing.T) {
	source := newStaticListSource("B", rows{"com": newUSDRow("12", "12")})
	source.Quoter = &fakeSource{quote: price.Quote{Tier: price.TierNotForSale}}
	catalog := newLoadedCatalog(t, newStaticListSource("L", rows{"com": newUSDRow("10", "10"), "de": newUSDRow("5", "5")}), source)
	const excludedReason = ": list price does not apply: B reports the name as not for sale"

	assertComparison(t, catalog, "shop.com", threeYears, "L"+excludedReason, "B"+excludedReason)
	assertComparison(t, catalog, "shop.de", threeYears, "L list 5.00/5.00 = 15.00", "B: no list price for .de")
}

func TestDirectOfferOverridesAggregatedRow(t *testing.T) {
	newAggregatedRow := func(registrar, site string, row price.Row) price.RegistrarRow {
		return price.RegistrarRow{ID: site, Registrar: registrar, URL: "https://" + site + "/", Row: row}
	}
	aggregator := newSource("Aggregator")
	aggregator.Indirect = true
	aggregator.Aggregator = &fakeSource{aggregatedRows: []price.RegistrarRow{
		newAggregatedRow("Acme Domains", "acme.de", newUSDRow("1", "1")),
		newAggregatedRow("Down", "down.com", newUSDRow("20", "20")),
		newAggregatedRow("Down", "down.net", newUSDRow("2", "2")),
		newAggregatedRow("Stale", "stale.com", modifyRow(newUSDRow("3", "3"), func(r *price.Row) { r.AsOf = time.Now().Add(-31 * day) })),
	}}
	catalog := newLoadedCatalog(t, aggregator, newStaticListSource("Acme", rows{"com": newUSDRow("10", "10")}), newListSource("Down", &fakeSource{err: errUnavailable}))

	assertComparison(t, catalog, "shop.com", threeYears, "Acme list 10.00/10.00 = 30.00", "Down list 20.00/20.00 = 60.00", "Down! returned HTTP 503")
	offers := mustCompare(t, catalog, "shop.com", threeYears).Offers
	if o := offers[0]; o.Indirect || o.URL != "https://acme.test/?q=shop.com" {
		t.Errorf("direct offer: %+v", o)
	}
	if o := offers[1]; !o.Indirect || o.URL != "https://down.test/?q=shop.com" || o.Origin != "aggregator.test" {
		t.Errorf("aggregated offer: %+v", o)
	}
}

func TestQuotesAreCachedPerAccountUntilTTLOrFresh(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fakeSource{}
		catalog := newLoadedCatalog(t, newQuoteSource("Q", f))
		for i, step := range []struct {
			after   time.Duration
			account string
			isFresh bool
			calls   int
		}{{0, "ann", false, 1}, {time.Minute, "ann", false, 1}, {0, "bob", false, 2}, {5 * time.Minute, "ann", false, 3}, {0, "ann", true, 4}, {0, "ann", false, 4}} {
			time.Sleep(step.after)
			catalog.FetchQuotes(t.Context(), domaintest.MustParse(t, "shop.com"), price.FetchOptions{Account: step.account, Fresh: step.isFresh})
			if f.getCallCount() != step.calls {
				t.Errorf("step %d: %d calls, expected %d", i, f.getCallCount(), step.calls)
			}
		}
	})
}

func TestTimedOutQuoteIsCachedForNextCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := &fakeSource{delay: 5 * time.Second, quote: price.Quote{Tier: price.TierStandard, Row: newUSDRow("9", "9")}}
		catalog := newLoadedCatalog(t, newQuoteSource("Q", f))

		assertComparison(t, catalog, "shop.com", threeYears, "Q! request timed out")
		assertComparison(t, catalog, "shop.com", threeYears, "Q quote 9.00/9.00 = 27.00")
		if f.getCallCount() != 1 {
			t.Errorf("%d calls, expected 1", f.getCallCount())
		}
	})
}

func TestQuotesEnforceRateLimitAndRetryAfter(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const unpriced, limited = "Q: no price for this name", "Q! rate limit exceeded"
		f := &fakeSource{}
		source := newQuoteSource("Q", f)
		source.RateLimit = ratelimit.Limit{Interval: time.Second, Burst: 1}
		catalog := newLoadedCatalog(t, source)

		assertComparison(t, catalog, "a.com", threeYears, unpriced)
		assertComparison(t, catalog, "b.com", threeYears, limited)

		time.Sleep(time.Second)
		f.runLocked(func() { f.err = &price.ThrottledError{RetryAfter: 30 * time.Second} })
		assertComparison(t, catalog, "b.com", threeYears, limited)
		f.runLocked(func() { f.err = nil })
		time.Sleep(29 * time.Second)
		assertComparison(t, catalog, "b.com", threeYears, limited)
		time.Sleep(time.Second)
		assertComparison(t, catalog, "b.com", threeYears, unpriced)
		if f.getCallCount() != 3 {
			t.Errorf("%d calls, expected 3", f.getCallCount())
		}
	})
}

func TestFindBestOfferSkipsExpiredOffers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		promotedRow := modifyRow(newUSDRow("30", "6"), func(r *price.Row) { r.Promo, r.PromoEnds = money.ParseDecimal("1"), time.Now().Add(day) })
		olderRow := modifyRow(newUSDRow("8", "8"), func(r *price.Row) { r.AsOf = time.Now().Add(-10 * day) })
		catalog := newLoadedCatalog(t, newStaticListSource("Sale", rows{"com": promotedRow}), newStaticListSource("Euro", rows{"com": withCurrency("EUR", newUSDRow("4", "4"))}), newStaticListSource("Aging", rows{"com": olderRow}))

		assertBestOffer(t, catalog, "com", "Sale 1.00/6.00")
		time.Sleep(day) // the promotion ends
		assertBestOffer(t, catalog, "com", "Euro 5.00/5.00")
		time.Sleep(9 * day) // the exchange rates expire
		assertBestOffer(t, catalog, "com", "Aging 8.00/8.00")
		time.Sleep(10 * day) // that row expires
		assertBestOffer(t, catalog, "com", "Sale 30.00/6.00")
		time.Sleep(10 * day)
		assertBestOffer(t, catalog, "com", "")
	})
}

func TestFindBestOfferDoesNotAllocate(t *testing.T) {
	catalog := newLoadedCatalog(t, newStaticListSource("A", rows{"com": newUSDRow("1", "1")}))
	var match price.Match
	if n := testing.AllocsPerRun(100, func() { _, match = catalog.FindBestOffer("com", price.Query{}) }); n != 0 || match != price.Matched {
		t.Errorf("%v allocations, match = %v; expected 0 and Matched", n, match)
	}
}

func BenchmarkFindBestOffer(b *testing.B) {
	catalog := newLoadedCatalog(b, newStaticListSource("A", rows{"com": newUSDRow("1", "1")}), newStaticListSource("B", rows{"com": newUSDRow("2", "2")}))
	b.ReportAllocs()
	for b.Loop() {
		catalog.FindBestOffer("com", price.Query{})
	}
}

func TestOneYearPriceDoesNotCoverLongerMinimumTerm(t *testing.T) {
	oneYear, promotion, twoYears := newUSDRow("80", "140"), newUSDRow("150", "150"), newUSDRow("90", "140")
	oneYear.MinYears, promotion.Promo, twoYears.MinYears = 1, oneYear.Register, 2
	catalog := newLoadedCatalog(t, newStaticListSource("A", rows{"ai": oneYear}), newStaticListSource("B", rows{"ai": promotion}), newStaticListSource("C", rows{"ai": twoYears}))
	assertComparison(t, catalog, "shop.ai", threeYears, "C list 90.00/140.00 = 320.00", "A list 110.00/140.00 = 360.00", "B list 115.00/150.00 = 380.00")
}
